"""One interface to SQLite and PostgreSQL.

A transaction is a plain function that runs on a database thread. It cannot await, so no network call can hold one
open, and cancelling its caller never leaves it half done.
"""

import asyncio
import fcntl
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, StaticPool, Table, create_engine, event, inspect, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError

from agent_core.errors import ConfigError, CountersignError
from agent_core.storage.moved import refuse_if_moved
from agent_core.storage.threads import Threads

P = ParamSpec("P")
T = TypeVar("T")

POSTGRES_CONNECTIONS = 6
PATIENCE_SECONDS = 30  # with a statement that gets no answer
# A replica that freezes inside a transaction holds up the others for no longer than this.
_BEGIN_ON_POSTGRES = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'"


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

            self._engine = postgres_engine(self.url, connections, patience)
        else:
            self._engine = self._sqlite_engine()
        # SQLite has one writer anyway. One thread queues for it fairly, where busy connections would poll.
        self._threads = Threads(connections if self.is_postgres else 1)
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

        def run() -> T:
            with self._connect() as connection:
                return work(connection, *args, **kwargs)

        return await self._threads.run(run)

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` as one transaction."""

        def atomically(connection: Connection) -> T:
            driver = driver_of(connection)
            driver.execute(_BEGIN_ON_POSTGRES if self.is_postgres else "BEGIN IMMEDIATE")
            result = work(connection, *args, **kwargs)
            driver.commit()  # on an error, returning the connection to the pool rolls back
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
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        driver_errors = self._engine.dialect.loaded_dbapi
        try:
            with self._engine.connect() as connection:
                try:
                    yield connection
                except driver_errors.Error:
                    if self.is_postgres and not connection.invalidated and driver_of(connection).closed:
                        connection.invalidate()  # SQLAlchemy did not see it break, and would try to roll it back
                    raise
        except (DBAPIError, driver_errors.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if isinstance(
                cause, driver_errors.IntegrityError | driver_errors.ProgrammingError | driver_errors.DataError
            ):
                raise
            reason = str(cause).strip().partition("\n")[0]
            raise DatabaseUnavailableError(f"Cannot use the database {self}: {reason}") from error

    def _sqlite_engine(self) -> Engine:
        engine = create_engine(
            self.url,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            poolclass=StaticPool,
            connect_args={"timeout": 30, "check_same_thread": False},
        )

        @event.listens_for(engine, "connect")
        def configure(connection: sqlite3.Connection, _: object) -> None:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

        return engine


@asynccontextmanager
async def open_database(url: str, *, must_exist: bool = False) -> AsyncIterator[Database]:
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
