"""One interface to SQLite and PostgreSQL.

A transaction is a plain function that runs on a database thread. It cannot await, so no network call can hold one
open, and cancelling its caller never leaves it half done.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, inspect, make_url

from agent_core.errors import ConfigError, CountersignError
from agent_core.storage.connections import Connections, driver_of
from agent_core.storage.moved import refuse_if_moved
from agent_core.storage.sqlite import existing, sqlite_engine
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

            engine = postgres_engine(self.url, patience)
            self._threads = Threads(connections, places=POSTGRES_PLACES)
        else:
            engine = sqlite_engine(self.url)
            # SQLite has one writer anyway. One thread queues for it fairly, where busy connections would poll.
            self._threads = Threads(1, places=SQLITE_PLACES)
        self._connections = Connections(engine)
        self.patiently = self._threads.patiently

    def __str__(self) -> str:
        """The address, without its password."""
        return str(self.url.set(query={}))

    @property
    def file(self) -> Path:
        return Path(str(self.url.database))

    async def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` with each statement on its own: for reads, and for libraries that commit by themselves."""
        return await self._threads.run(lambda: self._connected(work, *args, **kwargs))

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` as one transaction."""

        def atomically(connection: Connection) -> T:
            driver = driver_of(connection)
            driver.begin()
            try:
                result = work(connection, *args, **kwargs)
                driver.commit()
            except Exception:
                with suppress(Exception):  # the first error is the one that says why
                    driver.rollback()
                raise
            return result

        return await self.read(atomically)

    async def aclose(self) -> None:
        await asyncio.to_thread(self._threads.close)
        self._connections.close()

    def _connected(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            with self._connections.borrowed() as connection:
                return work(connection, *args, **kwargs)
        except Exception as error:
            if not (cause := self._connections.outage_behind(error)):
                raise
            reason = str(cause).strip().partition("\n")[0]
            raise DatabaseUnavailableError(f"Cannot use the database {self}: {reason}") from error


@asynccontextmanager
async def open_database(url: str | URL, *, must_exist: bool = False) -> AsyncIterator[Database]:
    """Connect, and bring the schema up to date."""
    from agent_core.storage.schema import migrate

    async with aclosing(Database(url)) as database:
        if not database.is_postgres:
            refuse_if_moved(existing(database.file) if must_exist else database.file)
        try:
            if must_exist and not await database.read(lambda connection: inspect(connection).has_table("head")):
                raise ConfigError(f"No bot has used the database {database}. Check [database] url.")
            await migrate(database)
        except DatabaseUnavailableError as error:
            raise ConfigError(f"{error}. Check [database] url.") from None
        yield database
