"""The outbox: everything that has yet to reach a platform, in order for each destination. A stored format."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from sqlalchemy import Connection, Exists, exists

from agent_core.content import Answer, Notice
from agent_core.queue.jobs import Job
from agent_core.storage.sql import Claim, Sql
from agent_core.storage.tables import outbox

_DM = "dm/"


def dm_with(user: str) -> str:
    """The destination for someone's DM, whose channel is only known once it has been opened."""
    return _DM + user


def addressee(destination: str) -> str | None:
    return destination.removeprefix(_DM) if destination.startswith(_DM) else None


class CardUpdate(BaseModel):
    """Bring a card into line with its request, as that stands at the time of sending."""

    kind: Literal["card"] = "card"
    card: int


class Reminder(BaseModel):
    kind: Literal["nudge"] = "nudge"
    card: int
    is_escalation: bool
    is_new_turn: bool = False
    turn: tuple[str, ...] = ()  # the stages that it calls, since the rows of a run may be at different ones


class TextMessage(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # an alias is the stored name

    kind: Literal["text"] = "text"
    content: Answer | Notice | None  # None only removes the progress message
    thread: str | None = None
    # The progress message that this one replaces.
    replaces: str | None = Field(default=None, validation_alias="draft", serialization_alias="draft")
    reader: str | None = None  # who gets it by DM if the channel refuses it


class Report(BaseModel):
    """A report for someone's DM. It is made when it is sent, from what they may see by then."""

    kind: Literal["report"] = "report"
    reader: str
    since: float | None
    until: float | None
    format: Literal["csv", "xlsx"]


class Repair(BaseModel):
    """What a replica posted or changed after another had taken over its row, so that it can be undone."""

    kind: Literal["repair"] = "repair"
    row: int
    card: int | None
    thread: str | None
    posted: list[str]
    changed: list[str]
    unanswered: str | None = None  # the key of a post that may have arrived, though its id never came back
    since: float = 0  # a time before that post


Item = Annotated[CardUpdate | Reminder | TextMessage | Report | Repair, Field(discriminator="kind")]
_ITEMS: TypeAdapter[Item] = TypeAdapter(Item)


class Shown(BaseModel):
    """What a platform has of a card or item."""

    channel: str
    revision: int = 0
    messages: list[tuple[str, str]] = []  # the id of each, and a fingerprint of what it shows
    replaced: str | None = None  # the message that says the card was replaced, until it links to the new one


@dataclass(frozen=True)
class Row:
    id: int
    destination: str
    item: Item
    tries: int
    shown: Shown | None
    created_at: float
    is_last: bool  # no item was behind it, and any that is added later is woken by its writer or the sweep


_ADD = Sql("""
    INSERT INTO outbox (destination, letter, card_id, tries, not_before, created_at)
    VALUES (:destination, :item, :card, 0, 0, :now)""")
_TAKE = Sql("""
    UPDATE outbox SET tries = tries + 1
    WHERE id = (SELECT id FROM outbox WHERE destination = :destination ORDER BY id LIMIT 1) AND not_before <= :now
    RETURNING id, letter, tries, shown, created_at, EXISTS (
        SELECT 1 FROM outbox AS other
        WHERE other.destination = :destination AND other.id > outbox.id
            AND coalesce(other.card_id != outbox.card_id, true)
    )""")
_MERGE = Sql("DELETE FROM outbox WHERE destination = :destination AND card_id = :card AND id > :row")
# `tries` is the compare-and-set: a runner that was overtaken changes nothing.
_REMOVE = Claim("DELETE FROM outbox WHERE id = :row AND tries = :tries RETURNING id")
_POSTPONE = Claim(
    "UPDATE outbox SET not_before = :until, shown = :shown WHERE id = :row AND tries = :tries RETURNING id"
)
_END_WAITS = Sql("UPDATE outbox SET not_before = 0 WHERE not_before > :beyond")
_READY = Sql("SELECT destination FROM outbox GROUP BY destination HAVING max(not_before) <= :now")


def add(connection: Connection, destination: str, item: Item, now: float) -> Job:
    card = item.card if isinstance(item, CardUpdate) else None
    _ADD.run(connection, destination=destination, item=item.model_dump_json(), card=card, now=now)
    return Job("destination", destination)


def take(connection: Connection, destination: str, now: float) -> Row | None:
    """Count a new try at the oldest item, and return it."""
    if not (found := _TAKE.first(connection, destination=destination, now=now)):
        return None
    row_id, stored, tries, progress, created_at, has_others = found
    item = _ITEMS.validate_json(stored)
    if isinstance(item, CardUpdate):  # one rendering serves every change that has been committed so far
        _MERGE.run(connection, destination=destination, card=item.card, row=row_id)
    shown = progress and Shown.model_validate_json(progress)
    return Row(row_id, destination, item, tries, shown, created_at, is_last=not has_others)


def remove(connection: Connection, row: Row) -> None:
    _REMOVE.make(connection, row=row.id, tries=row.tries)


def postpone(connection: Connection, row: Row, shown: Shown | None, until: float) -> None:
    _POSTPONE.make(connection, row=row.id, tries=row.tries, until=until, shown=shown and shown.model_dump_json())


def end_waits(connection: Connection, *, beyond: float) -> None:
    _END_WAITS.run(connection, beyond=beyond)


def has_items(destination: str) -> Exists:
    return exists().where(outbox.c.destination == destination)


def ready(connection: Connection, now: float) -> list[Job]:
    return [Job("destination", key) for (key,) in _READY.rows(connection, now=now)]
