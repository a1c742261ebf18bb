"""Values that lapse by themselves."""

from sqlalchemy import Connection, delete, select

from agent_core.storage.tables import scratch, upsert
from agent_core.text import Json


def put(connection: Connection, key: str, value: Json | None, *, now: float, lifetime: float) -> bool:
    """Store a value unless the key holds a live one, and return whether it was stored."""
    row = {"value": value, "expires_at": now + lifetime}
    statement = upsert(connection, scratch).values(key=key, **row)
    statement = statement.on_conflict_do_update(index_elements=["key"], set_=row, where=scratch.c.expires_at <= now)
    return connection.scalar(statement.returning(scratch.c.key)) is not None


def get(connection: Connection, key: str, now: float) -> Json | None:
    live = select(scratch.c.value).where(scratch.c.key == key, scratch.c.expires_at > now)
    value: Json | None = connection.scalar(live)
    return value


def purge(connection: Connection, now: float) -> None:
    connection.execute(delete(scratch).where(scratch.c.expires_at <= now))
