"""Reading the audit chain: verifying it, and exporting it."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Select, func, select

from agent_core.approvals.audit import GENESIS, chain_hash
from agent_core.errors import RefusedError
from agent_core.storage.database import Database
from agent_core.storage.tables import audit, head
from agent_core.text import Json, storable, to_json

BATCH = 500
MIN_WITNESS_CHARS = 12
CSV_COLUMNS = ("seq", "at", "event", "actor", "request", "revision", "tool", "requester", "signers")

_ROWS = select(audit.c.seq, audit.c.record, audit.c.previous, audit.c.hash).order_by(audit.c.seq)
_LAST_SEQ = select(func.coalesce(func.max(audit.c.seq), 0))
# One statement, and so one moment, however busy the bot is.
_END = select(head.c.seq, head.c.hash, _LAST_SEQ.scalar_subquery())
_FORMULA = r"""(?=[\s"\\]*[-=+@－＝＋＠])"""


@dataclass(frozen=True)
class Verdict:
    ok: bool
    records: int  # how many were found sound, counting from the first
    message: str


class _Row(NamedTuple):
    seq: int
    record: str
    previous: str
    hash: str

    def fields(self) -> Json:
        """What the record says: nothing, if it has been damaged past reading."""
        try:
            fields = json.loads(self.record)
        except (ValueError, TypeError, RecursionError):
            return {}
        return fields if isinstance(fields, dict) else {}


async def verify(database: Database, witness: str | None = None) -> Verdict:
    """Check the chain as it stood when the check began. `witness` is the start of a hash, read off a card."""
    prefix = None if witness is None else _hash_prefix(witness)
    ends = await database.read(lambda connection: connection.execute(_END).all())
    if len(ends) != 1:
        return Verdict(False, 0, "The row that marks the end of the chain is missing or doubled.")
    head_seq, head_hash, last_seq = ends[0]

    count, previous, witnessed = 0, GENESIS, 0
    async for row in _rows(database, last_seq):
        if fault := _fault(row, count + 1, previous, head_seq):
            return Verdict(False, count, fault)
        count, previous = row.seq, row.hash
        if prefix and row.hash.startswith(prefix):
            witnessed = count

    if count < head_seq:
        return Verdict(False, count, f"Record {count + 1} is missing: the chain should end at record {head_seq}.")
    if (count, previous) != (head_seq, head_hash):
        return Verdict(False, max(count - 1, 0), f"Record {count} is not the one that the chain should end with.")
    if prefix and not witnessed:
        return Verdict(
            False,
            count,
            f"No record has the hash {prefix}. If it was copied correctly from one of this bot's cards, "
            "the chain has been cut short or rewritten.",
        )
    message = f"The chain is whole: {count:,} record{'' if count == 1 else 's'}."
    return Verdict(True, count, message + (f" The hash {prefix} is record {witnessed}." if prefix else ""))


async def latest(database: Database, count: int) -> list[Json]:
    """The newest records with their hashes, newest first."""
    rows = await database.read(_fetch, _ROWS.order_by(None).order_by(audit.c.seq.desc()).limit(count))
    return [_entry(row) for row in rows]


async def export(
    database: Database,
    format: str,  # noqa: A002
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    people: Collection[str] | None = None,
) -> AsyncIterator[str]:
    """The log as "jsonl" or "csv", a line at a time with its line end, from `since` up to but not including `until`.

    A JSON line's `hash` is the SHA-256 of its `previous`, a line feed and its `record`, in UTF-8.
    """
    if format not in {"jsonl", "csv"}:
        raise RefusedError("The log can be exported as jsonl or csv.")
    last_seq = await database.read(lambda connection: connection.execute(_LAST_SEQ).scalar_one())
    if format == "csv":
        yield _csv_line([*CSV_COLUMNS, "details", "previous", "hash"])
    async for row in _rows(database, last_seq):
        entry = _entry(row)
        if _is_wanted(entry, since, until, people):
            yield _csv_record(entry) if format == "csv" else json.dumps(entry | {"record": str(row.record)}) + "\n"


async def _rows(database: Database, last_seq: int) -> AsyncIterator[_Row]:
    query = first = _ROWS.where(audit.c.seq <= last_seq).limit(BATCH)
    while batch := await database.read(_fetch, query):
        for row in batch:
            yield row
        query = first.where(audit.c.seq > batch[-1].seq)


def _fetch(connection: Connection, query: Select[int, str, str, str]) -> list[_Row]:
    return [_Row(*row) for row in connection.execute(query).all()]


def _hash_prefix(witness: str) -> str:
    prefix = witness.strip().strip("`….").lower()
    if not re.fullmatch(rf"[0-9a-f]{{{MIN_WITNESS_CHARS},64}}", prefix):
        raise RefusedError(f"Give the hash as a card shows it: at least {MIN_WITNESS_CHARS} characters, 0-9 and a-f.")
    return prefix


def _fault(row: _Row, seq: int, previous: str, head_seq: int) -> str | None:
    if row.seq < seq or seq > head_seq:
        return f"Record {row.seq} lies outside the chain, which should end at record {head_seq}."
    if row.seq > seq:
        return f"Record {seq} is missing."
    if row.hash != chain_hash(row.previous, row.record):
        return f"Record {seq} has been changed: it does not match its hash."
    if row.fields().get("seq") != seq:
        return f"Record {seq} is out of place: it was written under another number."
    if row.previous != previous:
        before = f"record {seq - 1}" if seq > 1 else "the start of the chain"
        return f"Record {seq} does not follow from {before}: one of them has been rewritten."
    return None


def _entry(row: _Row) -> Json:
    return (row.fields() or {"unreadable": str(row.record)}) | {
        "seq": row.seq,
        "previous": row.previous,
        "hash": row.hash,
    }


def _is_wanted(entry: Json, since: datetime | None, until: datetime | None, people: Collection[str] | None) -> bool:
    try:
        at = datetime.fromisoformat(entry["at"])
        involved = {entry["actor"], entry.get("requester"), *(entry.get("signers") or ())}
    except (KeyError, TypeError, ValueError):
        return True  # no filter hides a damaged record
    in_period = (since is None or since <= at) and (until is None or at < until)
    return in_period and (not people or not involved.isdisjoint(people))


def _csv_record(entry: Json) -> str:
    cells = [entry.pop(column, None) for column in CSV_COLUMNS]
    hashes = entry.pop("previous"), entry.pop("hash")
    # Where the list separator is a semicolon, a spreadsheet may start a new cell at one.
    details = re.sub(f";{_FORMULA}", r"\\u003b", to_json(entry)) if entry else ""
    return _csv_line([*cells, details, *hashes])


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, cells))
    return line.getvalue()


def _as_text(cell: object) -> str:
    text = " ".join(map(str, cell)) if isinstance(cell, list) else "" if cell is None else str(cell)
    return re.sub(rf"(^|[;\t\r\n]){_FORMULA}", r"\1'", storable(text))
