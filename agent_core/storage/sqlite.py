"""Connecting to a SQLite file, which one process serves."""

import fcntl
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, NullPool, create_engine, event

from agent_core.errors import ConfigError


class SqliteConnection(sqlite3.Connection):
    """Has the methods of `PostgresConnection`, though with no round trips to save it holds nothing back."""

    def begin(self) -> None:
        self.execute("BEGIN IMMEDIATE")

    def tell(self, query: str, params: Mapping[str, object]) -> None:
        self.execute(query, params)

    def ask(self, query: str, params: Mapping[str, object]) -> list[Any]:
        return self.execute(query, params).fetchall()

    def only_telling(self) -> AbstractContextManager[None]:
        return nullcontext()

    def is_spent(self) -> bool:
        return self.in_transaction


def sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        poolclass=NullPool,
        connect_args={"timeout": 30, "check_same_thread": False, "factory": SqliteConnection},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    return engine


def existing(file: Path) -> Path:
    """Pausing, or verifying, a database made a moment ago for want of the right one would look like success."""
    if not file.exists():
        raise ConfigError(f"There is no database at {file}. The bot creates it when it first runs.")
    return file


@contextmanager
def exclusive(file: Path) -> Iterator[None]:
    """Be the only process that serves a file. Commands such as `pause` still get in."""
    with Path(f"{file.resolve()}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConfigError(
                f"Another Countersign process is already using {file}. Stop it, or move to PostgreSQL to run several."
            ) from None
        yield
