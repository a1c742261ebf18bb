"""Showing a turn's progress in one message. It is best effort, skips the outbox, and pauses under a rate limit."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_fixed

from agent_core.content import Progress
from agent_core.errors import CountersignError, TryLaterError
from agent_core.events import platform_of
from agent_core.platform import Messenger
from agent_core.queue import inbox
from agent_core.queue.timings import Timings
from agent_core.storage.database import Database

logger = logging.getLogger(__name__)

# With more slow turns than this on one platform, no more show progress: each would make an answer wait for an edit,
# and edits are scarce. Askers still see that their message arrived.
MOST_AT_ONCE = 10
_SEARCHES = 3  # for a message of an earlier try, which would otherwise stay beside the answer for good


class ProgressMessages:
    """What the progress messages of one process share: each platform's rate limit."""

    def __init__(self, database: Database, messengers: Mapping[str, Messenger], timings: Timings) -> None:
        self.database = database
        self.messengers = messengers
        self.timings = timings
        self.slow_turns: Counter[str] = Counter()
        self.showing: Counter[str] = Counter()
        self._quiet_until: dict[str, float] = {}

    def hold_back(self, platform: str, seconds: float) -> None:
        """Show no progress on a platform that is rate-limiting the bot, so that cards and answers get through."""
        self._quiet_until[platform] = time.monotonic() + seconds + self.timings.between_progress_edits

    def may_write(self, platform: str) -> bool:
        return time.monotonic() >= self._quiet_until.get(platform, 0)


class ProgressMessage:
    def __init__(self, shared: ProgressMessages, row: inbox.Row, is_ours: Callable[[], bool]) -> None:
        self._shared, self._row = shared, row
        self._is_ours = is_ours  # once another replica has the turn, this message may hold its answer
        self._place, self._key = row.event.origin.place, f"{int(row.created_at):x}-{row.id}-draft"
        self._platform = platform_of(self._place.channel)
        self._messenger = shared.messengers.get(self._platform)
        self._wanted: Progress | None = None
        self._message_id: str | None = None
        self._may_exist = row.has_progress_message  # from an earlier process, another replica or a failed try
        self._closing = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def show(self, text: str, tool: str | None = None) -> None:
        self._wanted = Progress(text, f"Working… using {tool}" if tool else "Working…")
        if self._messenger and not self._task:
            self._task = asyncio.create_task(self._keep_up(self._messenger))

    async def close(self) -> str | None:
        """Let the last edit land, and return the message for the answer to replace."""
        self._closing.set()
        if self._task:
            await self._task
        if self._messenger and self._may_exist:
            patiently = AsyncRetrying(
                retry=retry_if_exception_type(TryLaterError),
                stop=stop_after_attempt(_SEARCHES),
                wait=wait_fixed(self._shared.timings.first_retry),
                reraise=True,
            )
            with suppress(CountersignError):
                await patiently(self._adopt, self._messenger)
        return self._message_id

    def abandon(self) -> None:
        if self._task:
            self._task.cancel()

    async def _keep_up(self, messenger: Messenger) -> None:
        if await self._closes_within(self._shared.timings.before_progress):
            return
        slow_turns = self._shared.slow_turns
        slow_turns[self._platform] += 1
        try:
            await (self._follow(messenger) if slow_turns[self._platform] <= MOST_AT_ONCE else self._closing.wait())
        finally:
            slow_turns[self._platform] -= 1

    async def _follow(self, messenger: Messenger) -> None:
        shared, shown = self._shared, None
        shared.showing[self._platform] += 1
        try:
            while True:
                if (
                    (wanted := self._wanted)
                    and wanted != shown
                    and shared.may_write(self._platform)
                    and self._is_ours()
                ):
                    shown = wanted if await self._write(messenger, wanted) else None
                if await self._closes_within(shared.timings.between_progress_edits * shared.showing[self._platform]):
                    return
        except CountersignError as error:
            logger.debug("No progress is shown: %s", error)
        finally:
            shared.showing[self._platform] -= 1

    async def _write(self, messenger: Messenger, progress: Progress) -> bool:
        try:
            await self._adopt(messenger)
            for part in messenger.lay_out(progress)[:1]:
                if self._message_id:
                    await messenger.update(self._place, self._message_id, part)
                    continue
                await self._shared.database.write(inbox.note_progress_message, self._row)
                if self._is_ours():
                    self._may_exist = True  # until the post is known to have worked
                    self._message_id = await messenger.post(self._place, self._key, part)
        except TryLaterError as error:
            self._shared.hold_back(self._platform, error.retry_after or 0)
            return False
        return True

    async def _adopt(self, messenger: Messenger) -> None:
        if self._may_exist and not self._message_id:
            self._message_id = await messenger.find(self._place, self._key, self._row.created_at)
            self._may_exist = False

    async def _closes_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._closing.wait()
        return self._closing.is_set()
