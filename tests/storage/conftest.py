import socket

import pytest


@pytest.fixture(scope="session")
def guarded(postgres):
    """The server, with a user who needs a password and owns nothing."""
    postgres.sql("CREATE USER guarded PASSWORD 'hunter2'")
    postgres.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    rules = postgres.folder / "data/pg_hba.conf"
    rules.write_text("host all guarded 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    postgres.sql("SELECT pg_reload_conf(), pg_sleep(0.1)")
    return postgres


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
