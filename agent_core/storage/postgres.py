"""Connecting to PostgreSQL, directly or through a pooler."""

from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import URL, Engine, NullPool, create_engine

from agent_core.errors import ConfigError

TIMEOUT_SECONDS = 30  # for one piece of work, after which the server counts as silent
FROZEN_SECONDS = 5  # a replica that freezes inside a transaction holds up the others for about this long

BEGIN = f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_SECONDS}s'"
# That timer does not run halfway through a pipeline, such as psycopg's `executemany` and LangGraph's saver use, nor
# after the Flush that may end one. So the replicas look for their own sessions that have frozen there.
END_FROZEN_SESSIONS = f"""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
        AND application_name = current_setting('application_name')
        AND state IN ('active', 'idle in transaction') AND wait_event = 'ClientRead'
        AND state_change < now() - interval '{FROZEN_SECONDS}s'
"""  # noqa: S608
# Exempts a transaction from both, since an upgrade or a move does long work between its statements.
MAY_PAUSE = "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL application_name = 'countersign upkeep'"

# The URL's own parameters win. These notice a host that has vanished sooner than `TIMEOUT_SECONDS` would.
_DEFAULTS = {
    "application_name": "countersign",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "tcp_user_timeout": "10000",
}


def connect_arguments(url: URL) -> dict[str, Any]:
    """The keyword arguments of `psycopg.connect` for this address."""
    if "@" in f"{url.host}{url.database}":  # the rest of the password, which any other message would show
        raise ConfigError("The database's address has a second @. In a password, write it as %40.")
    url = url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query})
    _, arguments = url.get_dialect()().create_connect_args(url)
    try:
        make_conninfo(**arguments)
    except psycopg.ProgrammingError as error:
        raise ConfigError(f"Cannot use the database's address: {str(error).strip()}.") from None
    return {**arguments, "prepare_threshold": None}  # PgBouncer in transaction mode loses prepared statements


def engine(url: URL) -> Engine:
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args=connect_arguments(url),
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        poolclass=NullPool,
        use_native_hstore=False,
    )
