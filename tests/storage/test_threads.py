"""The order in which the database takes work."""

import asyncio
import threading

from tests.support.team import sqlite_only


@sqlite_only
async def test_an_acknowledgement_goes_ahead_of_queued_turns_and_cancelled_work_is_not_begun(database):
    begun, busy, done = threading.Event(), threading.Event(), []
    blocking = asyncio.create_task(database.write(lambda _: (begun.set(), busy.wait())))
    await asyncio.to_thread(begun.wait)

    def queue(name):
        return asyncio.create_task(database.write(lambda _: done.append(name)))

    with database.patiently():
        turns = [queue("first turn"), queue("cancelled"), queue("second turn")]
    click = queue("click")
    await asyncio.sleep(0)
    turns[1].cancel()
    busy.set()
    await asyncio.wait([blocking, click, *turns])

    assert done == ["click", "first turn", "second turn"]
