"""Noticing that someone has said "stop". The wish is a flag on the turn's inbox row, which any replica may set."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from async_lru import alru_cache

from agent_core.runtime import inbox
from agent_core.storage.database import Database

POLL_SECONDS = 0.5


class Stops:
    def __init__(self, database: Database) -> None:
        async def look() -> set[int]:
            return await database.read(inbox.stopped)

        self._now = look
        self._lately = alru_cache(ttl=POLL_SECONDS / 2)(look)  # one look serves all turns that wait for the model

    def of(self, row: inbox.Row) -> "Stop":
        return Stop(row.id, self._now, self._lately)


@dataclass(frozen=True)
class Stop:
    """Implements `agent.state.Stop`."""

    row: int
    now: Callable[[], Coroutine[Any, Any, set[int]]]
    lately: Callable[[], Coroutine[Any, Any, set[int]]]

    async def is_asked(self) -> bool:
        return self.row in await self.now()

    async def comes_before(self, work: asyncio.Future[Any]) -> bool:
        while not (await asyncio.wait([work], timeout=POLL_SECONDS))[0]:
            if self.row in await self.lately():
                return True
        return False
