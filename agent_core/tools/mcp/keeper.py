"""Runs a stdio server, and ends every process that it started once it, or the bot, is gone.

The MCP client ends a server's children only if the server itself outstays its welcome, and does nothing when the bot is
killed. This file is run as a script, so it imports only the standard library.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

GRACE = 1.5  # under the 2 s after which the MCP client kills this process


def main(command: list[str]) -> None:
    bot = os.getppid()
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    server = subprocess.Popen(command, process_group=0)  # noqa: S603 - the operator's own command
    try:
        # The pipes are the server's alone, so that its death closes them at once.
        os.close(0)
        os.close(1)
        threading.Thread(target=lambda: (server.wait(), over.set()), daemon=True).start()  # type: ignore[func-returns-value]
        while os.getppid() == bot and not over.wait(1):
            pass
        over.wait(GRACE)  # its input has closed, and a server should take that as the sign to leave
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_group(server.pid)


def _end_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGTERM)
        deadline = time.monotonic() + GRACE
        while time.monotonic() < deadline:
            time.sleep(0.02)
            os.killpg(group, 0)
        os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(f"Cannot start {sys.argv[1]}: {error.strerror}")
