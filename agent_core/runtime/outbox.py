"""The outbox: everything that has yet to reach a platform, in order for each destination. A stored format."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from agent_core.content import Answer, Notice
from agent_core.runtime.jobs import Job
from agent_core.storage.tables import outbox

_DM = "dm/"


def dm_with(user: str) -> str:
    """The destination for someone's DM, whose channel is only known once it has been opened."""
    return _DM + user


def addressee(destination: str) -> str | None:
    return destination.removeprefix(_DM) if destination.startswith(_DM) else None


class CardLetter(BaseModel):
    """Bring a card into line with its request, as that stands at the time of sending."""

    kind: Literal["card"] = "card"
    card: int


class NudgeLetter(BaseModel):
    kind: Literal["nudge"] = "nudge"
    card: int
    is_escalation: bool


class TextLetter(BaseModel):
    kind: Literal["text"] = "text"
    content: Answer | Notice | None  # None only removes the draft
    thread: str | None = None
    draft: str | None = None  # the message that showed progress, and is now replaced
    reader: str | None = None  # who gets it by DM if the channel refuses it


class RepairLetter(BaseModel):
    """What a deliverer did with a row that another had taken from it."""

    kind: Literal["repair"] = "repair"
    row: int
    card: int | None
    thread: str | None
    posted: list[str]
    changed: list[str]


Letter = Annotated[CardLetter | NudgeLetter | TextLetter | RepairLetter, Field(discriminator="kind")]
_LETTERS: TypeAdapter[Letter] = TypeAdapter(Letter)


class Shown(BaseModel):
    """What a platform has of a card or letter."""

    channel: str
    revision: int = 0
    messages: list[tuple[str, str]] = []  # the id of each, and a fingerprint of what it shows


@dataclass(frozen=True)
class Row:
    id: int
    destination: str
    letter: Letter
    tries: int
    shown: Shown | None
    created_at: float


_THERE = outbox.c.destination == bindparam("there")
_OLDEST = select(func.min(outbox.c.id)).where(_THERE).scalar_subquery()
_TAKE = (
    update(outbox)
    .where(outbox.c.id == _OLDEST, outbox.c.not_before <= bindparam("now"))
    .values(tries=outbox.c.tries + 1)
    .returning(outbox)
)
_MERGE = delete(outbox).where(_THERE, outbox.c.card_id == bindparam("card"), outbox.c.id > bindparam("row"))
# `tries` is the compare-and-set: a runner that was overtaken changes nothing.
_STILL_OURS = (outbox.c.id == bindparam("row")) & (outbox.c.tries == bindparam("taken"))
_REMOVE = delete(outbox).where(_STILL_OURS)
_POSTPONE = update(outbox).where(_STILL_OURS)
_ADD = insert(outbox)
_ANY = select(outbox.c.id).where(_THERE).limit(1)


def add(connection: Connection, destination: str, letter: Letter, now: float) -> Job:
    card_id = letter.card if isinstance(letter, CardLetter) else None
    row = {"destination": destination, "letter": letter.model_dump(mode="json"), "card_id": card_id, "created_at": now}
    connection.execute(_ADD, row)
    return Job("destination", destination)


def take(connection: Connection, destination: str, now: float) -> Row | None:
    """Start a try at the oldest letter."""
    row = connection.execute(_TAKE, {"there": destination, "now": now}).first()
    if row is None:
        return None
    if row.card_id is not None:  # one rendering serves every change that has been committed so far
        connection.execute(_MERGE, {"there": destination, "card": row.card_id, "row": row.id})
    shown = Shown.model_validate(row.shown) if row.shown else None
    return Row(row.id, destination, _LETTERS.validate_python(row.letter), row.tries, shown, row.created_at)


def remove(connection: Connection, row: Row) -> bool:
    return bool(connection.execute(_REMOVE, {"row": row.id, "taken": row.tries}).rowcount)


def postpone(connection: Connection, row: Row, shown: Shown | None, until: float) -> bool:
    changes = {"not_before": until, "shown": shown and shown.model_dump(mode="json")}
    return bool(connection.execute(_POSTPONE, {"row": row.id, "taken": row.tries, **changes}).rowcount)


def has_more(connection: Connection, destination: str) -> bool:
    return connection.scalar(_ANY, {"there": destination}) is not None


def ready(connection: Connection, now: float) -> list[Job]:
    query = select(outbox.c.destination).group_by(outbox.c.destination).having(func.max(outbox.c.not_before) <= now)
    return [Job("destination", key) for key in connection.scalars(query)]
