"""Values that lapse by themselves."""

from sqlalchemy import Connection, delete, select, update

from agent_core.storage.tables import expiring, upsert
from agent_core.text import Json


def put(connection: Connection, key: str, value: Json | None, *, now: float, lifetime: float) -> bool:
    """Store a value unless the key holds a live one, and return whether it was stored."""
    row = {"value": value, "expires_at": now + lifetime}
    statement = upsert(connection, expiring).values(key=key, **row)
    statement = statement.on_conflict_do_update(index_elements=["key"], set_=row, where=expiring.c.expires_at <= now)
    return connection.scalar(statement.returning(expiring.c.key)) is not None


def replace(connection: Connection, key: str, value: Json | None, *, now: float, lifetime: float) -> None:
    row = {"value": value, "expires_at": now + lifetime}
    statement = upsert(connection, expiring).values(key=key, **row)
    connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=row))


def get(connection: Connection, key: str, now: float) -> Json | None:
    live = select(expiring.c.value).where(expiring.c.key == key, expiring.c.expires_at > now)
    value: Json | None = connection.scalar(live)
    return value


def take(connection: Connection, key: str, now: float) -> Json | None:
    """Remove a value, and return it to one caller only."""
    row = connection.execute(delete(expiring).where(expiring.c.key == key).returning(expiring)).first()
    value: Json | None = row.value if row and row.expires_at > now else None
    return value


def under(connection: Connection, prefix: str, now: float) -> list[Json]:
    """The values whose keys start with a prefix, those that lapse first at the front."""
    live = select(expiring.c.value).where(expiring.c.key.startswith(prefix), expiring.c.expires_at > now)
    return list(connection.scalars(live.order_by(expiring.c.expires_at)))


def remove_under(connection: Connection, prefix: str) -> None:
    connection.execute(delete(expiring).where(expiring.c.key.startswith(prefix, autoescape=True)))


def add(connection: Connection, key: str, amount: int, *, now: float, lifetime: float) -> None:
    """Add to a counter, inside a transaction. Its lifetime runs from the first addition."""
    # Even when it stores nothing, `put` locks the row, so no other replica adds between the read and the write.
    if not put(connection, key, {"count": amount}, now=now, lifetime=lifetime):
        total = {"count": count(connection, key, now) + amount}
        connection.execute(update(expiring).where(expiring.c.key == key).values(value=total))


def count(connection: Connection, key: str, now: float) -> int:
    value = get(connection, key, now)
    return value["count"] if value else 0


def purge(connection: Connection, now: float) -> None:
    connection.execute(delete(expiring).where(expiring.c.expires_at <= now))
