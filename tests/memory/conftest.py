import itertools
from contextlib import AsyncExitStack

import psycopg
import pytest

from agent_core.memory.memory import open_memory
from agent_core.settings.root import Settings
from tests.memory.desk import Desk
from tests.memory.embeddings import FakeEmbeddings


@pytest.fixture(scope="session")
def shared_postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """Emptying one PostgreSQL database after each test is much quicker than migrating a new one."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/countersign.db"
        return
    yield (url := request.getfixturevalue("shared_postgres_url"))
    with psycopg.connect(url) as connection:
        for table in ("store", "scratch", "transcript", "episodes", "episode_terms", "vectors"):
            connection.execute(f"DELETE FROM {table}")


@pytest.fixture
async def endpoint():
    async with FakeEmbeddings() as server:
        yield server


@pytest.fixture
async def start(database):
    """Start a replica on the test's database, with these sections of the config."""
    numbers = itertools.count(1)
    async with AsyncExitStack() as stack:

        async def start(**sections):
            settings = Settings.model_validate({"model": {"name": "m", "base_url": "http://127.0.0.1/v1"}, **sections})
            desk = Desk(database, numbers)
            desk.memory = await stack.enter_async_context(
                open_memory(settings, database, clock=desk.clock, ids_of=desk.ids_of, tell=desk.tell)
            )
            return desk

        yield start


@pytest.fixture
async def desk(start):
    return await start()
