"""One interface to SQLite and PostgreSQL.

A transaction is a plain function that runs on a database thread. It cannot await, so no network call can hold one
open, and cancelling its caller never leaves it half done.
"""

import asyncio
import fcntl
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, NullPool, Table, create_engine, event, inspect, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError

from agent_core.errors import ConfigError, CountersignError
from agent_core.storage.moved import refuse_if_moved
from agent_core.storage.threads import Threads

P = ParamSpec("P")
T = TypeVar("T")

POSTGRES_CONNECTIONS = 6
# For turns and deliveries at once. On PostgreSQL that leaves two connections free for messages and clicks.
POSTGRES_PLACES, SQLITE_PLACES = 4, 16
PATIENCE_SECONDS = 30  # with a statement that gets no answer


class DatabaseUnavailableError(CountersignError):
    """The database cannot be reached just now. A write that ends this way may still have been committed."""


class Database:
    def __init__(
        self, url: str | URL, *, connections: int = POSTGRES_CONNECTIONS, patience: float = PATIENCE_SECONDS
    ) -> None:
        self.url = make_url(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        if self.is_postgres:
            from agent_core.storage.postgres import postgres_engine

            self._engine = postgres_engine(self.url, patience)
        else:
            self._engine = self._sqlite_engine()
        self._driver = self._engine.dialect.loaded_dbapi
        # At most one for each thread. Checking one out of SQLAlchemy's pool and back in costs more than most work does.
        self._idle: list[Connection] = []
        # SQLite has one writer anyway. One thread queues for it fairly, where busy connections would poll.
        self._threads = (
            Threads(connections, places=POSTGRES_PLACES) if self.is_postgres else Threads(1, places=SQLITE_PLACES)
        )
        self.patiently = self._threads.patiently

    def __str__(self) -> str:
        """The address, without its password."""
        return str(self.url.set(query={}))

    @property
    def file(self) -> Path:
        return Path(str(self.url.database))

    def existing_file(self) -> Path:
        """Pausing, or verifying, a database made a moment ago for want of the right one would look like success."""
        if not self.file.exists():
            raise ConfigError(f"There is no database at {self.file}. The bot creates it when it first runs.")
        return self.file

    async def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` with each statement on its own: for reads, and for libraries that commit by themselves."""
        return await self._threads.run(lambda: self._connected(work, *args, **kwargs))

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` as one transaction."""

        def atomically(connection: Connection) -> T:
            driver = driver_of(connection)
            if self.is_postgres:
                driver.begin()
            else:
                driver.execute("BEGIN IMMEDIATE")
            try:
                result = work(connection, *args, **kwargs)
                driver.commit()
            except Exception:
                with suppress(self._driver.Error):  # the first error is the one that says why
                    driver.rollback()
                raise
            return result

        return await self.read(atomically)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Be the only process that serves this SQLite file. Commands such as `pause` still get in."""
        with Path(f"{self.file.resolve()}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ConfigError(
                    f"Another Countersign process is already using {self.url.database}. "
                    "Stop it, or move to PostgreSQL to run several."
                ) from None
            yield

    async def aclose(self) -> None:
        await asyncio.to_thread(self._threads.close)
        while self._idle:
            self._idle.pop().invalidate()

    def _connected(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        connection = None
        try:
            connection = self._kept_connection() or self._engine.connect()
            return work(connection, *args, **kwargs)
        except (DBAPIError, self._driver.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if isinstance(cause, self._driver.IntegrityError | self._driver.ProgrammingError | self._driver.DataError):
                raise
            if connection:
                connection.invalidate()
            reason = str(cause).strip().partition("\n")[0]
            raise DatabaseUnavailableError(f"Cannot use the database {self}: {reason}") from error
        finally:
            if connection and not connection.invalidated:
                self._idle.append(connection)

    def _kept_connection(self) -> Connection | None:
        with suppress(IndexError):
            while True:
                connection = self._idle.pop()
                if not (self.is_postgres and driver_of(connection).is_spent()):
                    return connection
                connection.invalidate()
        return None

    def _sqlite_engine(self) -> Engine:
        engine = create_engine(
            self.url,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            poolclass=NullPool,
            connect_args={"timeout": 30, "check_same_thread": False},
        )

        @event.listens_for(engine, "connect")
        def configure(connection: sqlite3.Connection, _: object) -> None:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

        return engine


@asynccontextmanager
async def open_database(url: str | URL, *, must_exist: bool = False) -> AsyncIterator[Database]:
    """Connect, and bring the schema up to date."""
    from agent_core.storage.schema import migrate

    async with aclosing(Database(url)) as database:
        if not database.is_postgres:
            refuse_if_moved(database.existing_file() if must_exist else database.file)
        try:
            if must_exist and not await database.read(lambda connection: inspect(connection).has_table("head")):
                raise ConfigError(f"No bot has used the database {database}. Check [database] url.")
            await migrate(database)
        except DatabaseUnavailableError as error:
            raise ConfigError(f"{error}. Check [database] url.") from None
        yield database


def driver_of(connection: Connection) -> Any:
    """The sqlite3 or psycopg connection underneath."""
    return connection.connection.driver_connection


@contextmanager
def unhurried(connection: Connection) -> Iterator[None]:
    """Let a PostgreSQL connection's statements take as long as they need, as building an index may."""
    driver = driver_of(connection)
    patience, driver.patience = driver.patience, None
    try:
        yield
    finally:
        driver.patience = patience


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)
