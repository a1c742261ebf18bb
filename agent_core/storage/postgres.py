"""Connecting to PostgreSQL, directly or through a pooler."""

from typing import Any

import psycopg
from sqlalchemy import URL, Engine, NullPool, create_engine, event

from agent_core.errors import ConfigError
from agent_core.storage.postgres_driver import PostgresConnection, PostgresCursor

# The URL's own parameters win. These notice a host that has vanished; `patience` covers one that only keeps quiet.
_DEFAULTS = {
    "application_name": "countersign",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "10000",
}


def postgres_engine(url: URL, patience: float) -> Engine:
    if "@" in f"{url.host}{url.database}":  # the rest of the password, which any other message would show
        raise ConfigError("The database's address has a second @. In a password, write it as %40.")
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query}),
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        poolclass=NullPool,
        use_native_hstore=False,
    )

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, args: list[Any], params: dict[str, Any]) -> PostgresConnection:
        try:
            # No prepared statements: PgBouncer in transaction mode loses them.
            connection = PostgresConnection.connect(
                *args, **params, prepare_threshold=None, cursor_factory=PostgresCursor
            )
        except psycopg.ProgrammingError as error:
            raise ConfigError(f"Cannot use the database's address: {str(error).strip()}.") from None
        connection.patience = patience
        return connection

    return engine
