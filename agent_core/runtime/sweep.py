"""The sweep: wakes whatever is ready and was not woken, fires deadlines, and throws out what has lapsed."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import filterfalse

from sqlalchemy import Connection

from agent_core.approvals import deadlines
from agent_core.approvals.books import Books
from agent_core.approvals.judge import Judge
from agent_core.approvals.request_rows import waiting_after
from agent_core.errors import CountersignError
from agent_core.runtime import inbox, outbox
from agent_core.runtime.jobs import Job
from agent_core.runtime.pace import Pace
from agent_core.runtime.retention import Retention
from agent_core.storage import scratch

logger = logging.getLogger(__name__)

TIDY_SECONDS = 600


@dataclass(frozen=True)
class Sweep:
    books: Books
    judge: Judge
    retention: Retention
    holds: Callable[[Job], bool]
    pace: Pace

    async def run(self) -> None:
        """Each chore has its own loop, so that a slow look-up for one delays no other."""
        await asyncio.gather(
            _every(self.pace.sweep, self._wake_ready),
            _every(self.pace.sweep, lambda: deadlines.fire_due(self.judge)),
            _every(TIDY_SECONDS, lambda: self.books.database.write(_tidy, self.books.clock())),
            _every(TIDY_SECONDS, self.retention.apply),
            self._apply_new_rules(),
        )

    async def _wake_ready(self) -> None:
        ready = await self.books.database.read(_ready, self.books.clock())
        self.books.wake(*filterfalse(self.holds, ready))  # what a running job leaves is found the next time

    async def _apply_new_rules(self) -> None:
        """Bring the waiting cards into line, once. A click, a deadline or a run checks for itself anyway."""

        async def review_all() -> None:
            last = None
            while page := await self.books.database.read(waiting_after, last):
                last = page[-1]
                for request in page:
                    if not self.judge.is_current(request):
                        await self.judge.review(request)

        while not await _succeeds(review_all):  # noqa: ASYNC110
            await asyncio.sleep(self.pace.longest_retry)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await _succeeds(chore)
        await asyncio.sleep(seconds)


async def _succeeds(chore: Callable[[], Awaitable[None]]) -> bool:
    try:
        await chore()
    except CountersignError as error:
        logger.warning("%s", error)
    except Exception:
        logger.exception("The sweep failed")
    else:
        return True
    return False


def _ready(connection: Connection, now: float) -> list[Job]:
    return [*inbox.ready(connection, now), *outbox.ready(connection, now)]


def _tidy(connection: Connection, now: float) -> None:
    inbox.purge(connection, now)
    scratch.purge(connection, now)
