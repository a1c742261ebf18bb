"""The threads that talk to the database, and the order in which they take work."""

import asyncio
import heapq
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class Threads:
    """A pool in which an acknowledgement, which has three seconds, never queues behind the turns of busy channels.

    Patient work is let in only while little else is under way, the oldest task's first. So a crowd of turns does not
    move in step, all wanting the processor and then all waiting for the model.
    """

    def __init__(self, count: int, *, places: int) -> None:
        self._seniority: ContextVar[int | None] = ContextVar("seniority", default=None)
        self._numbers = itertools.count()
        self._free_places = places  # below zero while urgent work, which never waits, has taken more
        self._line: list[tuple[int, int, asyncio.Future[None]]] = []
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads = [Thread(target=self._serve, name="database", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @contextmanager
    def patiently(self) -> Iterator[None]:
        """Let all other work go ahead of what this task, and any that it starts, asks for."""
        token = self._seniority.set(next(self._numbers))
        try:
            yield
        finally:
            self._seniority.reset(token)

    async def run(self, work: Callable[[], T]) -> T:
        """Work whose caller is cancelled is either not begun or done to its end."""
        await self._take_place(self._seniority.get())
        try:
            return await self._hand_over(work)
        finally:
            self._give_up_place()

    def close(self) -> None:
        """Finish what is queued."""
        threads, self._threads = self._threads, []
        for _ in threads:
            self._queue.put(None)
        for thread in threads:
            thread.join()

    async def _take_place(self, seniority: int | None) -> None:
        if seniority is None or self._free_places > 0:
            self._free_places -= 1
            return
        called = asyncio.get_running_loop().create_future()
        heapq.heappush(self._line, (seniority, next(self._numbers), called))
        try:
            await called
        except asyncio.CancelledError:
            if not called.cancelled():
                self._give_up_place()
            raise

    def _give_up_place(self) -> None:
        while self._line and self._free_places == 0:
            if not (called := heapq.heappop(self._line)[2]).cancelled():
                called.set_result(None)
                return
        self._free_places += 1

    def _hand_over(self, work: Callable[[], T]) -> asyncio.Future[T]:
        assert self._threads, "the database has been closed"
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[T] = loop.create_future()

        def deliver(settle: Callable[[Any], None], value: object) -> None:
            if not outcome.cancelled():
                settle(value)

        def perform() -> None:
            if outcome.cancelled():
                return
            with suppress(RuntimeError):  # the loop has closed
                try:
                    result = work()
                except BaseException as error:  # noqa: BLE001 - it is raised again in the caller
                    loop.call_soon_threadsafe(deliver, outcome.set_exception, error)
                else:
                    loop.call_soon_threadsafe(deliver, outcome.set_result, result)

        self._queue.put(perform)
        return outcome

    def _serve(self) -> None:
        while perform := self._queue.get():
            perform()
