"""Moving a SQLite installation into an empty PostgreSQL database, in one transaction."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import URL, Connection, Table, inspect, make_url, text

import agent_core.memory.tables  # noqa: F401 - declares its tables in `metadata`
from agent_core.audit import verifying
from agent_core.errors import ConfigError, RefusedError
from agent_core.storage import expiring, moved
from agent_core.storage.checkpoints import saver_on
from agent_core.storage.connections import driver_of, lift_time_limit
from agent_core.storage.database import Database, open_database
from agent_core.storage.postgres import MAY_PAUSE
from agent_core.storage.sqlite import exclusive, existing
from agent_core.storage.tables import head, metadata

RECEIPT_SECONDS = 365 * 86400


async def move(source_url: str, target_url: str) -> verifying.Verification:
    """Copy everything, block the source from further use, and return the verification of the target's audit chain."""
    if make_url(source_url).get_backend_name() != "sqlite":
        raise ConfigError("This installation is on PostgreSQL already. To change servers, use pg_dump and pg_restore.")
    async with aclosing(Database(source_url)) as source, aclosing(Database(target_url)) as target:
        path = existing(source.file)
        with exclusive(path):
            earlier = moved.read_note(path)
            if earlier and (earlier.is_done or earlier.target != str(target)):
                moved.refuse_if_moved(path)
            note = earlier or moved.MoveNote(target=str(target), receipt=f"moved:{secrets.token_hex(8)}")
            await target.read(_refuse_foreign_tables)
            async with open_database(target_url):
                has_arrived = await target.read(expiring.get, note.receipt, time.time())
            if not has_arrived:
                await target.write(_refuse_used)
                moved.write_note(path, note)  # first, so that not even `pause` changes the source after its snapshot
                try:
                    async with _snapshot(path) as snapshot:
                        await target.write(_copy_all, snapshot, note.receipt)
                except (RefusedError, ConfigError):  # after any other error, the copy may have been committed
                    moved.note_path(path).unlink()
                    raise
            moved.write_note(path, note.model_copy(update={"is_done": True}))
            return await verifying.verify(target)


@asynccontextmanager
async def _snapshot(path: Path) -> AsyncIterator[Path]:
    """A checked copy at the present schema, so that the source itself is neither migrated nor written."""

    def back_up(copy: Path) -> None:
        read_only = f"{path.resolve().as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(read_only, uri=True)) as source, closing(sqlite3.connect(copy)) as target:
                source.backup(target)
        except sqlite3.Error as error:
            raise RefusedError(f"Cannot copy {path}: {error}. Nothing was moved.") from None

    with TemporaryDirectory(prefix="countersign-move-", dir=path.parent) as folder:
        await asyncio.to_thread(back_up, copy := Path(folder, "snapshot.db"))
        async with open_database(URL.create("sqlite", database=str(copy))) as database:
            verification = await verifying.verify(database)
        if not verification.ok:
            raise RefusedError(f"The audit chain of {path} is broken, so nothing was moved. {verification.message}")
        yield copy


def _refuse_foreign_tables(target: Connection) -> None:
    if (names := set(inspect(target).get_table_names())) and not names >= {head.name, "alembic_version"}:
        raise RefusedError(f"The target holds another program's tables, such as {min(names)}. Name an empty database.")


def _refuse_used(target: Connection) -> None:
    names = [*(name for name in metadata.tables if name != head.name), "checkpoints", "store"]
    driver_of(target).execute(f"LOCK TABLE head, procrastinate_workers, {', '.join(names)} IN EXCLUSIVE MODE")
    if target.scalar(text("SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - interval '30s'")):
        raise RefusedError("A bot is running on the target. Stop it, and name an empty database.")
    for name in names:
        if target.scalar(text(f"SELECT 1 FROM {name} LIMIT 1")):  # noqa: S608
            raise RefusedError(f"The target has been used: its table {name} holds rows. Name an empty database.")


def _copy_all(target: Connection, snapshot: Path, receipt: str) -> None:
    driver_of(target).execute(f"{MAY_PAUSE}; SET LOCAL timezone = 'UTC'")
    lift_time_limit(target)
    with closing(sqlite3.connect(snapshot)) as source:
        _refuse_used(target)
        target.execute(head.delete())
        for table in metadata.sorted_tables:
            columns = ", ".join(f'"{column.name}"' for column in table.columns)
            _copy(target, table.name, columns, source.execute(f"SELECT {columns} FROM {table.name}"))  # noqa: S608
            _continue_ids(source, target, table)
        items = source.execute("SELECT prefix, key, CAST(value AS text), created_at, updated_at FROM store")
        _copy(target, "store", "prefix, key, value, created_at, updated_at", items)
        _copy_checkpoints(source, target)
        expiring.put(target, receipt, {"arrived": True}, now=time.time(), lifetime=RECEIPT_SECONDS)


def _copy(target: Connection, table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    with driver_of(target).cursor() as cursor, cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _continue_ids(source: sqlite3.Connection, target: Connection, table: Table) -> None:
    """Go past the ids of deleted rows too: checkpoints hold inbox ids, and posted messages hold outbox ids."""
    if (column := table.autoincrement_column) is not None:
        (last,) = source.execute(
            f"SELECT max(n) FROM (SELECT max({column.name}) AS n FROM {table.name} "  # noqa: S608
            "UNION SELECT seq FROM sqlite_sequence WHERE name = ?)",
            [table.name],
        ).fetchone()
        if last:
            driver_of(target).execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table.name, column.name, last]
            )


def _copy_checkpoints(source: sqlite3.Connection, target: Connection) -> None:
    """The two savers store differently, so each newest checkpoint is read by one and put by the other."""
    reader, writer = SqliteSaver(source), saver_on(target)
    for (thread,) in source.execute("SELECT DISTINCT thread_id FROM checkpoints").fetchall():
        config: RunnableConfig = {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
        newest = reader.get_tuple(config)
        assert newest
        writer.put(config, newest.checkpoint, newest.metadata, newest.checkpoint["channel_versions"])
