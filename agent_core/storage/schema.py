"""Bringing a database up to date: our migrations, then LangGraph's and Procrastinate's."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import psycopg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from agent_core.errors import ConfigError
from agent_core.storage.connections import driver_of, lift_time_limit
from agent_core.storage.outages import outage_behind
from agent_core.storage.postgres import MAY_PAUSE

_MIGRATION_LOCK = 0x636F756E7465  # any number that no other program on this database uses
# The last of Procrastinate's migrations that we apply, whatever version is installed. Moving it is a migration of ours.
QUEUE_VERSION = "03.04.00_50_post_add_retry_failed_job_procedure.sql"


def migrate(connection: Connection, address: str) -> None:
    try:
        (_migrate_postgres if connection.dialect.name == "postgresql" else _migrate_sqlite)(connection)
    except (DBAPIError, psycopg.Error, sqlite3.Error) as error:
        if outage_behind(error):
            raise
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise ConfigError(
            f"Cannot set up the database {address}: {reason}. Give the bot a database of its own, owned by its user."
        ) from None


def require_utf8(connection: Connection) -> None:
    if (encoding := driver_of(connection).info.parameter_status("server_encoding")) != "UTF8":
        raise ConfigError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")


def _migrate_sqlite(connection: Connection) -> None:
    driver = driver_of(connection)
    _upgrade(connection, "BEGIN IMMEDIATE")
    SqliteSaver(driver).setup()
    SqliteStore(driver).setup()


def _migrate_postgres(connection: Connection) -> None:
    driver = driver_of(connection)
    require_utf8(connection)
    lift_time_limit(connection)
    with _only_migrator(connection):
        _upgrade(connection, f"BEGIN; {MAY_PAUSE}")
        PostgresSaver(driver).setup()
        PostgresStore(driver).setup()
        _set_up_queue(connection)


def _set_up_queue(connection: Connection) -> None:
    driver = driver_of(connection)
    driver.execute("CREATE TABLE IF NOT EXISTS queue_migrations (name text PRIMARY KEY)")
    (applied,) = driver.execute("SELECT coalesce(max(name COLLATE \"C\"), '') FROM queue_migrations").fetchone()
    if applied >= QUEUE_VERSION:
        return
    for script in sorted(files("procrastinate.sql.migrations").iterdir(), key=lambda script: script.name):
        if applied < script.name <= QUEUE_VERSION:
            with driver.transaction():
                driver.execute(script.read_text(encoding="utf-8"))
                driver.execute("INSERT INTO queue_migrations VALUES (%s)", [script.name])


def _upgrade(connection: Connection, begin: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    driver_of(connection).execute(begin)
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise ConfigError(f"A newer Countersign has used this database ({error}). Upgrade this one.") from None
    driver_of(connection).commit()


@contextmanager
def _only_migrator(connection: Connection) -> Iterator[None]:
    """Hold a lock in a transaction on a second connection, which works through PgBouncer too.

    LangGraph builds indexes concurrently, and such a build waits for every older snapshot. So waiting copies poll
    instead of blocking, and the holder ends on a simple statement, which leaves no snapshot behind.
    """
    with connection.engine.connect() as holder:
        driver = driver_of(holder)
        driver.execute("BEGIN")
        while not holder.scalar(select(func.pg_try_advisory_xact_lock(_MIGRATION_LOCK))):
            driver.execute("ROLLBACK")
            time.sleep(0.2)
            driver.execute("BEGIN")
        driver.execute(MAY_PAUSE)
        yield
