"""How long a PDF takes to read, and whether a long one delays anyone else. Run: python -m benchmarks.files

The real bot runs between the Slack sandbox and a model that answers at once. Each time is from sending a DM to seeing
its answer, so it includes the download, the reading process and storing the file.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.bank import Bank
from tests.support.files import INVOICE, cii, pdf
from tests.support.model import FakeModel
from tests.support.slack import USERS, SlackChat
from tests.support.team import Team

SAMPLES = 40
ANSWER = "Done."  # one message, so that no part of an answer passes for the next
PAGE = INVOICE + "".join(f"\n{row} Consulting, on site and remote, 8 hours at 125.00 EUR" for row in range(45))
SHORT = {"short.pdf": pdf(*[PAGE] * 3, attachments={"factur-x.xml": cii()})}
LONG = {"long.pdf": pdf(*[PAGE] * 200)}
MOST_SECONDS, MOST_SLOWDOWN = 1.0, 1.5


async def exchange(chat: SlackChat, by: str, files: dict[str, bytes]) -> float:
    dm = chat.place(f"dm:{by}")
    start = time.perf_counter()
    chat.server.people.say(USERS[by], dm.id, "Read this", files=files)
    await dm.changed.until(lambda: next(reversed(dm.messages.values())).text == ANSWER)
    return time.perf_counter() - start


async def beside_long_files(chat: SlackChat, files: dict[str, bytes], long_times: list[float]) -> list[float]:
    """Time one person's messages for as long as another's 200-page file takes."""
    long, times = asyncio.create_task(exchange(chat, "colleague", LONG)), []
    while not long.done():
        times.append(await exchange(chat, "asker", files))
    long_times.append(await long)
    return times


async def measure(chat: SlackChat) -> bool:
    long_times: list[float] = []
    is_met = True
    print("| Message | Alone, median | Beside a 200-page PDF | Ratio | Slowest beside it |\n|---|---|---|---|---|")
    for label, files in {"Text only": {}, "With a 3-page e-invoice": SHORT}.items():
        alone, beside = [], []
        while len(beside) < SAMPLES or len(long_times) < 5:  # in turns, so that both meet the same machine
            beside += (times := await beside_long_files(chat, files, long_times))
            alone += [await exchange(chat, "asker", files) for _ in times]
        usual, loaded = statistics.median(alone), statistics.median(beside)
        print(f"| {label} | {usual:.3f} s | {loaded:.3f} s | {loaded / usual:.2f} | {max(beside):.3f} s |")
        is_met &= max(usual, loaded) <= MOST_SECONDS and loaded / usual <= MOST_SLOWDOWN
    print(f"\nThe 200-page PDF itself: {statistics.median(long_times):.2f} s.")
    print(f"Target, at most {MOST_SECONDS:g} s and a ratio of {MOST_SLOWDOWN}: {'met' if is_met else 'MISSED'}.")
    return is_met


async def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        async with SlackChat() as chat, FakeModel() as model, Bank() as bank:
            model.respond = lambda _: {"content": ANSWER}
            team = Team([chat], model, bank, f"sqlite:///{folder}/countersign.db", Path(folder))
            await team.start('agent = { history = "window", history_messages = 2 }')
            try:
                await exchange(chat, "asker", SHORT)
                assert "e-invoice data" in team.told()
                await exchange(chat, "colleague", LONG)
                assert "--- Page 2 ---" in team.told()
                return await measure(chat)
            finally:
                await team.stop()


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
