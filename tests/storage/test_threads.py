"""The order in which the database takes work."""

import asyncio
import threading
from contextlib import closing

import pytest

from agent_core.storage.threads import Threads


@pytest.fixture
def threads():
    with closing(Threads(1, places=1)) as made:
        yield made


def turn(threads, *pieces):
    async def work():
        for piece in pieces:
            await threads.run(piece)

    with threads.patiently():
        return asyncio.create_task(work())


async def test_an_acknowledgement_goes_ahead_of_queued_turns_and_cancelled_work_is_not_begun(threads):
    busy, done = threading.Event(), []
    names = ["first turn", "cancelled", "second turn"]
    turns = [turn(threads, busy.wait), *(turn(threads, lambda name=name: done.append(name)) for name in names)]
    click = asyncio.create_task(threads.run(lambda: done.append("click")))
    await asyncio.sleep(0)

    turns[2].cancel()
    busy.set()
    await asyncio.wait([click, *turns])

    assert done == ["click", "first turn", "second turn"]


async def test_the_oldest_turn_ends_before_the_newest_begins(threads):
    done = []

    await asyncio.wait([turn(threads, *[lambda number=number: done.append(number)] * 3) for number in range(5)])

    assert sorted(done[:6]) == [0, 0, 0, 1, 1, 1]
    assert len(done) == 15


async def test_a_turn_that_is_cancelled_just_as_its_place_comes_passes_the_place_on(threads):
    async def first():
        await threads.run(int)
        unlucky.cancel()

    with threads.patiently():
        leading = asyncio.create_task(first())
    unlucky, last = turn(threads, int), turn(threads, int)

    await asyncio.gather(leading, last)

    assert unlucky.cancelled()


async def test_turns_wait_until_a_burst_of_acknowledgements_is_through(threads):
    done = []

    async def click():
        await threads.run(int)
        await threads.run(lambda: done.append("click"))

    clicks = [asyncio.create_task(click()) for _ in range(3)]
    await asyncio.gather(*clicks, turn(threads, lambda: done.append("turn")))

    assert done == ["click"] * 3 + ["turn"]
