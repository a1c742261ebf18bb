"""Procrastinate's connection to PostgreSQL."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, LiteralString

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.connector import Notify
from procrastinate.exceptions import ConnectorException, UniqueViolation
from psycopg.errors import ForeignKeyViolation, InsufficientPrivilege, RaiseException
from psycopg_pool import AsyncConnectionPool
from sqlalchemy import URL

from agent_core.errors import CountersignError, OvertakenError
from agent_core.storage import postgres
from agent_core.storage.connections import was_closed_by_server
from agent_core.storage.database import DatabaseUnavailableError
from agent_core.storage.outages import outage_behind

logger = logging.getLogger(__name__)

CONNECTIONS = 3  # and one for each worker that listens
CONNECT_SECONDS = 5


class Connector(PsycopgConnector):
    """Gives each statement a time limit, and notes when one fails.

    A worker does not recover from a failure: it exits, loses its heartbeat or listener, or leaves a job locked.
    Nor does it say so until its running jobs have ended, so the runner watches `has_failed` instead.
    """

    def __init__(self, url: URL) -> None:
        super().__init__()
        self.has_failed = False
        self.connections = AsyncConnectionPool(
            kwargs=postgres.connect_arguments(url),
            min_size=1,
            max_size=CONNECTIONS,
            open=False,
            configure=lambda connection: connection.set_autocommit(True),  # so a frozen replica holds no lock
            check=self._check,
            timeout=CONNECT_SECONDS,
            reconnect_timeout=CONNECT_SECONDS,  # or its pauses between tries would grow to minutes
        )

    async def is_pooled(self) -> bool:
        """A pooler such as PgBouncer greets its clients with a process id of its own invention."""
        async with self._watched(), self.pool.connection() as connection:
            cursor = await connection.execute("SELECT pg_backend_pid()")
            return await cursor.fetchone() != (connection.info.backend_pid,)

    async def redate_future_heartbeats(self) -> None:
        """After the server's clock is put back, a dead replica would keep its jobs until the clock had caught up."""
        await self.execute_query_async(
            "UPDATE procrastinate_workers SET last_heartbeat = now() WHERE last_heartbeat > now() + interval '1s'"
        )

    async def end_frozen_sessions(self) -> None:
        async with self._watched(), self.pool.connection() as connection:
            with suppress(InsufficientPrivilege):  # a host that forbids this must not keep the workers from starting
                await connection.execute(postgres.END_FROZEN_SESSIONS)

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        try:
            async with self._watched():
                await super().execute_query_async(query, **arguments)
        except (
            CountersignError
        ) as error:  # a worker's own tasks send these, such as the end of a job, and catch nothing
            logger.warning("%s", error)

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> dict[str, Any]:
        async with self._watched():
            return dict(await super().execute_query_one_async(query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        async with self._watched():
            return list(await super().execute_query_all_async(query, **arguments))

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        with suppress(DatabaseUnavailableError):
            async with self._watched(is_endless=True):
                await super().listen_notify(on_notification, channels)

    @asynccontextmanager
    async def _watched(self, *, is_endless: bool = False) -> AsyncIterator[None]:
        try:
            with _keeping_cancellation():
                async with asyncio.timeout(None if is_endless else postgres.TIMEOUT_SECONDS):
                    yield
        except (ConnectorException, psycopg.Error, TimeoutError) as error:
            if isinstance(error, UniqueViolation) and error.queueing_lock:  # the job is queued already
                raise
            self.has_failed = True
            cause = error.__cause__ if isinstance(error, ConnectorException) and error.__cause__ else error
            if isinstance(cause, ForeignKeyViolation | RaiseException):  # the worker's row or the job's has gone
                raise OvertakenError("A job or a worker here has been taken over by another replica.") from error
            if isinstance(cause, TimeoutError):
                cause = psycopg.OperationalError(f"no answer within {postgres.TIMEOUT_SECONDS} seconds")
            if reason := outage_behind(cause):
                raise DatabaseUnavailableError(f"Cannot use the job queue: {reason}") from error
            raise

    async def _check(self, connection: psycopg.AsyncConnection[Any]) -> None:
        if was_closed_by_server(connection):
            await self.connections.drain()  # the others have gone too, and the pool would pause after each
            raise psycopg.OperationalError("the server has closed the connection")


@contextmanager
def _keeping_cancellation() -> Iterator[None]:
    """On Python 3.11 the pool's `wait_for` drops a cancellation that comes just as a connection does."""
    task = asyncio.current_task()
    assert task
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError
