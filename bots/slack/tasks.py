"""Work that runs beside the intake."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from agent_core.errors import CountersignError

logger = logging.getLogger(__name__)


class Tasks:
    """Unlike in a task group, one task's failure is logged and leaves the others running."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)

    async def stop(self, grace: float = 0) -> None:
        """Wait up to `grace` seconds for the tasks to end, then cancel the rest."""
        try:
            if self._running and grace:
                await asyncio.wait(self._running, timeout=grace)
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(error)


def log_failure(error: BaseException) -> None:
    """Errors raised on purpose explain themselves, so only others get a traceback."""
    logger.error("A Slack request failed: %s", error, exc_info=None if isinstance(error, CountersignError) else error)
