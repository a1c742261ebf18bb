"""The inbox: everything that a conversation has yet to handle, in order. Its events are a stored format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import Connection, Exists, delete, exists, func, literal_column, select, update

from agent_core.clock import SKEW_SECONDS
from agent_core.events import Message, Origin
from agent_core.queue.jobs import Job
from agent_core.storage.sql import Claim, Sql
from agent_core.storage.tables import conversations, inbox

KEPT_SECONDS = 8 * 86400  # longer than any platform delivers an event again, or is read back after downtime


class Said(BaseModel):
    kind: Literal["message"] = "message"
    message: Message

    @property
    def origin(self) -> Origin:
        return self.message.origin


class Decision(BaseModel):
    kind: Literal["decision"] = "decision"
    request: str
    revision: int
    state: str | None = None  # that it had entered; format 2 did not store this
    run: str | None = None  # set if this is news of all rows of a run, of which `request` is one
    origin: Origin


class Summarised(BaseModel):
    kind: Literal["summary"] = "summary"
    text: str
    after: int  # the summary that it builds on ended with this event
    through: int
    origin: Origin


class Reset(BaseModel):
    kind: Literal["reset"] = "reset"
    origin: Origin


class Scheduled(BaseModel):
    kind: Literal["schedule"] = "schedule"
    schedule: str
    owner: str
    task: str
    next_at: float  # the schedule's `due_at` once this run was queued
    origin: Origin


Event = Annotated[Said | Decision | Scheduled | Summarised | Reset, Field(discriminator="kind")]
_EVENTS: TypeAdapter[Event] = TypeAdapter(Event)


@dataclass(frozen=True)
class Row:
    id: int
    event: Event
    sender: str | None
    failures: int
    stop: bool
    has_progress_message: bool
    created_at: float
    is_last: bool  # no row was behind it, and any that is added later wakes the job again


_IS_OPEN = inbox.c.state == literal_column("'open'")  # a literal, to match the partial index
_TOUCH = Sql("""
    INSERT INTO conversations (id, channel, last_message_id, last_event_at) VALUES (:id, :channel, :message, :now)
    ON CONFLICT (id) DO UPDATE SET last_event_at = excluded.last_event_at,
        last_message_id = coalesce(excluded.last_message_id, conversations.last_message_id)""")
_ADD = Sql("""
    INSERT INTO inbox (key, conversation, sender, event, state, failures, stop, not_before, created_at)
    VALUES (:key, :conversation, :sender, :event, 'open', 0, false, 0, :now)
    ON CONFLICT (key) DO NOTHING RETURNING id""")
_OLDEST = Sql("""
    SELECT id, event, sender, failures, stop, has_draft, created_at, not_before FROM inbox
    WHERE state = 'open' AND conversation = :conversation ORDER BY id LIMIT 2""")
_CLOSE = Claim("UPDATE inbox SET state = 'done', event = NULL WHERE id = :row AND state = 'open' RETURNING id")
_SET_ASIDE = Claim("UPDATE inbox SET state = 'set_aside' WHERE id = :row AND state = 'open' RETURNING id")
_POSTPONE = Sql("UPDATE inbox SET not_before = :until, failures = :failures WHERE id = :row AND state = 'open'")
_NOTE_PROGRESS = Sql("UPDATE inbox SET has_draft = true WHERE id = :row")
_STOPPED = Sql("SELECT id FROM inbox WHERE state = 'open' AND stop")
_READY = Sql("SELECT conversation FROM inbox WHERE state = 'open' GROUP BY conversation HAVING max(not_before) <= :now")


def add(connection: Connection, event: Event, *, sender: str | None, now: float) -> list[Job]:
    """Queue an event and return the job for it, or none if it is a message that was queued before."""
    origin, conversation = event.origin, event.origin.conversation
    message_id = origin.message_id if isinstance(event, Said) else None
    # This locks the conversation's row, so its events commit in the order of their ids.
    _TOUCH.run(connection, id=conversation, channel=origin.place.channel, message=message_id, now=now)
    row = {"conversation": conversation, "sender": sender, "event": event.model_dump_json(), "now": now}
    if message_id is None:
        _ADD.run(connection, key=None, **row)
    elif not _ADD.rows(connection, key=_key(origin), **row):
        return []
    return [Job("conversation", conversation)]


def oldest(connection: Connection, conversation: str, now: float) -> Row | None:
    match _OLDEST.rows(connection, conversation=conversation):
        case [(row_id, stored, sender, failures, stop, has_shown, created_at, not_before), *more] if not_before <= now:
            event = _EVENTS.validate_json(stored)
            return Row(row_id, event, sender, failures, bool(stop), bool(has_shown), created_at, is_last=not more)
    return None


def close(connection: Connection, row: Row) -> None:
    _CLOSE.make(connection, row=row.id)


def set_aside(connection: Connection, row: Row) -> None:
    _SET_ASIDE.make(connection, row=row.id)


def postpone(connection: Connection, row: Row, *, until: float, failures: int) -> None:
    _POSTPONE.run(connection, row=row.id, until=until, failures=failures)


def end_waits(connection: Connection, *, beyond: float) -> None:
    connection.execute(update(inbox).where(_IS_OPEN, inbox.c.not_before > beyond).values(not_before=0))


def note_progress_message(connection: Connection, row: Row) -> None:
    _NOTE_PROGRESS.run(connection, row=row.id)


def spoken_command(message: Message) -> str | None:
    """The word "stop" or "reset" said on its own, however it is stressed. Slack has no slash commands in threads."""
    word = message.text.strip(' .,!*_`"“”').lower()
    return word if word in {"stop", "reset"} else None


def ask_to_stop(connection: Connection, origin: Origin, senders: Sequence[str]) -> int:
    """Flag someone's unfinished turns, and return how many there are. Said outside a thread, it reaches every one."""
    threads = select(conversations.c.id).where(conversations.c.channel == origin.place.channel)
    there = inbox.c.conversation == origin.conversation if origin.is_in_thread else inbox.c.conversation.in_(threads)
    others = inbox.c.key.is_distinct_from(_key(origin))
    return connection.execute(
        update(inbox).where(_IS_OPEN, inbox.c.sender.in_(senders), there, others).values(stop=True)
    ).rowcount


def stopped(connection: Connection) -> set[int]:
    """The open rows whose turns have been asked to stop."""
    return {row_id for (row_id,) in _STOPPED.rows(connection)}


def has_events_of(origin: Origin) -> Exists:
    """Whether a message has yet to be handled, or the news of a call that it led to."""
    event = inbox.c.event
    is_news = event.startswith('{"kind":"decision"') & event.contains(origin.message_id, autoescape=True)
    return exists().where(
        _IS_OPEN, inbox.c.conversation == origin.conversation, (inbox.c.key == _key(origin)) | is_news
    )


def count_before(connection: Connection, row: Row, senders: Sequence[str], seconds: float) -> int:
    """How many messages someone sent in the seconds ahead of a row."""
    lately = inbox.c.created_at.between(row.created_at - seconds, row.created_at + SKEW_SECONDS)
    theirs = (lately, inbox.c.sender.in_(senders), inbox.c.key.is_not(None), inbox.c.id < row.id)
    return connection.execute(select(func.count()).where(*theirs)).scalar_one()


def ready(connection: Connection, now: float) -> list[Job]:
    return [Job("conversation", key) for (key,) in _READY.rows(connection, now=now)]


def last_messages(connection: Connection, platform: str) -> dict[str, str]:
    known = select(conversations.c.channel, conversations.c.last_message_id).where(
        conversations.c.channel.startswith(f"{platform}:"), conversations.c.last_message_id.is_not(None)
    )
    return {channel: message_id for channel, message_id in connection.execute(known)}  # noqa: C416


def purge(connection: Connection, now: float) -> None:
    connection.execute(delete(inbox).where(inbox.c.created_at < now - KEPT_SECONDS, inbox.c.state == "done"))


def _key(origin: Origin) -> str:
    return f"{origin.place.channel}/{origin.message_id}"
