"""Connections to PostgreSQL that suit poolers, bad networks and replicas that freeze."""

import select
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import psycopg
from psycopg.errors import _WaitTimeout
from psycopg.pq import TransactionStatus
from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import DisconnectionError

from agent_core.errors import ConfigError

# The URL's own parameters win. These notice a host that has vanished; `patience` covers one that only keeps quiet.
_DEFAULTS = {
    "application_name": "countersign",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "10000",
}


class _Cursor(psycopg.Cursor[Any]):
    def executemany(self, query: Any, params_seq: Iterable[Any], *, returning: bool = False) -> None:  # noqa: ARG002
        for params in params_seq:
            self.execute(query, params)


class _Connection(psycopg.Connection[Any]):
    """Waits only so long for an answer, and uses no pipelines.

    To the server a session inside a pipeline is never idle, so `idle_in_transaction_session_timeout` would not take
    the locks from a replica that froze there.
    """

    patience: float | None = None

    def pipeline(self) -> AbstractContextManager[Any]:  # type: ignore[override]
        return self.transaction() if self.info.transaction_status == TransactionStatus.IDLE else nullcontext()

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except _WaitTimeout:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer within {self.patience} seconds") from None


def postgres_engine(url: URL, connections: int, patience: float) -> Engine:
    if "@" in f"{url.host}{url.database}":  # the rest of the password, which any other message would show
        raise ConfigError("The database's address has a second @. In a password, write it as %40.")
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query}),
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        pool_size=connections,
        pool_use_lifo=True,
        use_native_hstore=False,
    )

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, args: list[Any], params: dict[str, Any]) -> _Connection:
        try:
            # No prepared statements: PgBouncer in transaction mode loses them.
            connection = _Connection.connect(*args, **params, prepare_threshold=None, cursor_factory=_Cursor)
        except psycopg.ProgrammingError as error:
            raise ConfigError(f"Cannot use the database's address: {str(error).strip()}.") from None
        connection.patience = patience
        return connection

    @event.listens_for(engine, "checkout")
    def check(connection: _Connection, _record: object, _proxy: object) -> None:
        """An idle connection is sent nothing but its own end. Looking for that costs no round trip, as a ping would."""
        ended = select.poll()
        ended.register(connection.fileno(), select.POLLIN)
        if ended.poll(0):
            raise DisconnectionError

    return engine
