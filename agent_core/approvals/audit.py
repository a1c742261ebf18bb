"""Appending to the audit chain."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection, insert, select, update

from agent_core.storage.tables import audit, head
from agent_core.text import Json, to_json

GENESIS = "0" * 64
SHOWN_HASH_CHARS = 24  # how much of a hash a card shows

_LOCK_HEAD = select(head.c.seq, head.c.hash, head.c.paused).with_for_update()
_MOVE_HEAD = update(head)
_APPEND = insert(audit)


def chain_hash(previous: str, record: str) -> str:
    return hashlib.sha256(f"{previous}\n{record}".encode()).hexdigest()


@dataclass
class Chain:
    """The end of the chain, locked for the length of one transaction."""

    seq: int
    hash: str
    paused: bool
    _new: list[Json] = field(default_factory=list)

    @classmethod
    def lock(cls, connection: Connection) -> "Chain":
        return cls(*connection.execute(_LOCK_HEAD).one())

    def append(self, now: float, event: str, actor: str | None, **details: object) -> None:
        """Add a record. One about a request has `request`, `revision`, `tool` and `requester` among its details."""
        self.seq += 1
        at = datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds")
        record = to_json({"seq": self.seq, "at": at, "event": event, "actor": actor, **details})
        previous, self.hash = self.hash, chain_hash(self.hash, record)
        self._new.append({"seq": self.seq, "record": record, "previous": previous, "hash": self.hash})

    def save(self, connection: Connection) -> None:
        if self._new:
            connection.execute(_APPEND, self._new)
            connection.execute(_MOVE_HEAD, {"seq": self.seq, "hash": self.hash, "paused": self.paused})
