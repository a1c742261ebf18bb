"""What may stand between the bot and PostgreSQL: a cable that can go dead, and PgBouncer."""

import asyncio
import shutil
import socket
import subprocess
from contextlib import asynccontextmanager, suppress

from tests.support.chat import until
from tests.support.postgres import free_port, missing


class Cable:
    """Forwards a loopback port to the server. While dead it keeps connections open and passes nothing on."""

    def __init__(self, postgres):
        self._target = postgres.port
        self.is_alive = asyncio.Event()
        self.is_alive.set()
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        return self

    async def __aexit__(self, *error):
        self._server.close()
        self.is_alive.set()
        for writer in self._writers:
            writer.close()

    def carry(self, url):
        return url.replace(f":{self._target}/", f":{self._server.sockets[0].getsockname()[1]}/")

    async def _connect(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
        self._writers += [writer, far_writer]
        await asyncio.gather(self._pass(reader, far_writer), self._pass(far_reader, writer))

    async def _pass(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                await self.is_alive.wait()
                writer.write(data)
        writer.close()


@asynccontextmanager
async def pgbouncer(postgres, url):
    """Yield the URL through a pooler in transaction mode, which hands out its few connections in turn."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin") or missing("PgBouncer")
    port, config = free_port(), postgres.folder / "pgbouncer.ini"
    config.write_text(f"""
[databases]
* = host=127.0.0.1 port={postgres.port} user=countersign
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
""")

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    process = await asyncio.create_subprocess_exec(program, config, user=postgres.user, stderr=subprocess.DEVNULL)
    try:
        await until(is_listening)
        yield url.replace(f":{postgres.port}/", f":{port}/")
    finally:
        process.kill()
        await process.wait()
