"""The threads that talk to the database, and the order in which they take work."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class Threads:
    """A pool in which an acknowledgement, which has three seconds, never queues behind the turns of busy channels."""

    def __init__(self, count: int) -> None:
        self._is_patient = ContextVar("is_patient", default=False)
        self._urgent: deque[Callable[[], None]] = deque()
        self._patient: deque[Callable[[], None]] = deque()
        self._tickets: SimpleQueue[bool] = SimpleQueue()  # one for each piece of work, then a false one for each thread
        self._threads = [Thread(target=self._serve, name="database", daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @contextmanager
    def patiently(self) -> Iterator[None]:
        """Let all other work go ahead of what this task, and any that it starts, asks for."""
        token = self._is_patient.set(True)
        try:
            yield
        finally:
            self._is_patient.reset(token)

    async def run(self, work: Callable[[], T]) -> T:
        """Work whose caller is cancelled is either not begun or done to its end."""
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

        (self._patient if self._is_patient.get() else self._urgent).append(perform)
        self._tickets.put(True)
        return await outcome

    def close(self) -> None:
        """Finish what is queued."""
        threads, self._threads = self._threads, []
        for _ in threads:
            self._tickets.put(False)
        for thread in threads:
            thread.join()

    def _serve(self) -> None:
        while self._tickets.get():
            try:
                perform = self._urgent.popleft()
            except IndexError:
                perform = self._patient.popleft()
            perform()
