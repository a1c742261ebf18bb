"""Making a platform's messages match some content, without posting anything twice."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agent_core.errors import MessageGoneError, TryLaterError, UndeliverableError
from agent_core.events import Place
from agent_core.platform import Messenger
from agent_core.queue.outbox import CardUpdate, Row, Shown
from agent_core.text import Json, fingerprint

UNKNOWN = ""  # in place of a fingerprint, where nobody knows what a message shows


def stale(shown: Shown) -> Shown:
    """The same messages, each to be written again."""
    return shown.model_copy(update={"messages": [(message_id, UNKNOWN) for message_id, _ in shown.messages]})


@dataclass
class Posting:
    """One try at one item. `shown` follows each step, so that an interrupted try can be taken up again."""

    messenger: Messenger
    place: Place
    row: Row
    shown: Shown
    is_ours: Callable[[], bool]
    # `repairs` needs these three if the try is overtaken.
    posted: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unanswered: str | None = None
    _abandoned: set[str] = field(default_factory=set)

    async def show(self, parts: Sequence[Json]) -> None:
        try:
            await self.amend(parts)
        except MessageGoneError:
            self.abandon()
            await self.amend(parts)

    def abandon(self) -> None:
        """Start afresh, since one of the messages can no longer be changed."""
        self._abandoned.update(message_id for message_id, _ in self.shown.messages)
        self.shown.messages = []

    async def left_by_a_crash(self) -> list[tuple[str, str]]:
        """The messages posted by an earlier try that crashed before it stored their ids."""
        messages: list[tuple[str, str]] = []
        if self.row.tries > 1 and self.row.shown is None:
            while found := await self._find(self._key(len(messages))):
                messages.append((found, UNKNOWN))
        return messages

    async def retire(self, old: Sequence[str], notice: Json) -> None:
        """Close the old messages that an interrupted try replaced: the first gets `notice`, the others are deleted."""
        first, *others = old
        self._abandoned.update(others)
        try:
            await self.change(first, notice)
            self.shown.replaced = first
        except MessageGoneError:
            self._abandoned.add(first)

    async def delete_abandoned(self) -> None:
        """Call it last: only a new post opens an archived thread, and one may yet be refused."""
        for message_id in self._abandoned.difference(dict(self.shown.messages)):
            with suppress(UndeliverableError):
                await self.messenger.delete(self.place, message_id)

    async def amend(self, parts: Sequence[Json]) -> None:
        messages = self.shown.messages
        may_be_there = self.row.tries > 1
        for number, part in enumerate(parts):
            mark = fingerprint(part)[:12]
            if number == len(messages):
                key = self._key(number)
                found = await self._find(key) if may_be_there else None
                may_be_there = found is not None
                is_stale = found and isinstance(self.row.item, CardUpdate)  # only a card changes between tries
                messages.append((found or await self._post(key, part), UNKNOWN if is_stale else mark))
            message_id, present = messages[number]
            if present != mark:
                messages[number] = message_id, UNKNOWN
                self.changed.append(message_id)
                await self.change(message_id, part)
                messages[number] = message_id, mark
        while len(messages) > len(parts):
            with suppress(MessageGoneError):
                await self.messenger.delete(self.place, messages[-1][0])
            messages.pop()

    async def change(self, message_id: str, part: Json) -> None:
        self._require_job()
        await self.messenger.update(self.place, message_id, part)

    async def find(self, key: str, since: float, besides: Collection[str]) -> str | None:
        with suppress(UndeliverableError):  # a bot that may post but not read back should still go on
            return await self.messenger.find(self.place, key, since, besides)
        return None

    def _key(self, number: int) -> str:
        return f"{int(self.row.created_at):x}-{self.row.id}-{number}"

    async def _post(self, key: str, part: Json) -> str:
        self._require_job()
        self.unanswered = key
        self.posted.append(await self.messenger.post(self.place, key, part))
        self.unanswered = None
        return self.posted[-1]

    def _require_job(self) -> None:
        """Send nothing once another replica has the job, since this one might die before it repairs a duplicate."""
        if not self.is_ours():
            raise TryLaterError("Another replica may have taken this over.")

    async def _find(self, key: str) -> str | None:
        return await self.find(key, self.row.created_at, besides=self._abandoned)
