import asyncio
from importlib.resources import files

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

import agent_core.memory.tables  # noqa: F401
from agent_core.errors import ConfigError
from agent_core.storage.database import open_database
from agent_core.storage.schema import QUEUE_VERSION
from agent_core.storage.tables import metadata

LIBRARIES = ("checkpoint", "writes", "store", "procrastinate_", "queue_migrations")


async def open_and_close(url):
    async with open_database(url):
        pass


async def test_the_migrations_make_exactly_the_declared_tables(database):
    def is_ours(name, kind, _):
        return kind != "table" or not name.startswith(LIBRARIES)

    def compare(connection):
        return compare_metadata(MigrationContext.configure(connection, opts={"include_name": is_ours}), metadata)

    assert {"requests", "transcript"} <= set(metadata.tables)
    assert await database.read(compare) == []


async def test_four_copies_migrate_an_empty_database_once(postgres):
    url = postgres.new_database(empty=True)

    await asyncio.gather(*(open_and_close(url) for _ in range(4)))

    assert postgres.sql("SELECT count(*) FROM head", url) == [(1,)]
    assert postgres.sql("SELECT count(*) FROM pg_index WHERE NOT indisvalid", url) == [(0,)]


def test_the_queue_is_pinned_to_a_migration_that_procrastinate_ships():
    assert files("procrastinate.sql.migrations").joinpath(QUEUE_VERSION).is_file()


async def test_a_database_from_a_newer_version_is_refused(database, database_url):
    await database.write(lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = '9999'")))

    with pytest.raises(ConfigError, match="A newer Countersign has used this database"):
        await open_and_close(database_url)


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("guarded:hunter2-wrong@{server}/postgres", "password authentication failed"),
        ("guarded:hunter2@{server}/absent", 'database "absent" does not exist'),
        ("guarded@{server}/absent?password=hunter2", 'database "absent" does not exist'),
        ("guarded:hunter2@{server}/postgres", "permission denied for schema public. Give the bot a database"),
        ("guarded:hunter2@{server}/postgres?colour=red", 'invalid connection option "colour"'),
        ("guarded:hunter2@{server}/latin", "encoding is LATIN1"),
        ("guarded:my@hunter2@{server}/postgres", "write it as %40"),
        ("guarded:hunter2@{closed}/postgres", "Connection refused"),
    ],
)
async def test_a_wrong_address_is_one_line_without_the_password(guarded, closed_port, address, words):
    url = "postgresql://" + address.format(server=f"127.0.0.1:{guarded.port}", closed=f"127.0.0.1:{closed_port}")

    with pytest.raises(ConfigError) as caught:
        await open_and_close(url)

    assert words in str(caught.value)
    assert "hunter2" not in str(caught.value)
    assert "\n" not in str(caught.value)
