"""Connections that stay open between pieces of work."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError


def driver_of(connection: Connection) -> Any:
    """The `SqliteConnection` or `PostgresConnection` underneath."""
    return connection.connection.driver_connection


class Connections:
    """Keeps SQLAlchemy's `Connection` objects whole. Its pools make one for each use, which costs as much as a query.

    There is no limit here: each of the database's threads borrows one at a time.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._idle: list[Connection] = []

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        """After an outage the connection is not lent again: it may lead to a server that has been demoted."""
        connection = self._kept() or self._engine.connect()
        try:
            yield connection
        except Exception as error:
            if self.outage_behind(error):
                connection.invalidate()
            raise
        finally:
            if not connection.invalidated:
                self._idle.append(connection)

    def outage_behind(self, error: Exception) -> BaseException | None:
        """The driver's own error, unless the fault lies with the statement."""
        dbapi = self._engine.dialect.loaded_dbapi
        cause = error.orig if isinstance(error, DBAPIError) else error
        is_our_fault = isinstance(cause, dbapi.IntegrityError | dbapi.ProgrammingError | dbapi.DataError)
        return cause if isinstance(cause, dbapi.Error) and not is_our_fault else None

    def close(self) -> None:
        while self._idle:
            self._idle.pop().invalidate()

    def _kept(self) -> Connection | None:
        with suppress(IndexError):  # between a look and a `pop`, another thread might take the last
            while driver_of(connection := self._idle.pop()).is_spent():
                connection.invalidate()
            return connection
        return None
