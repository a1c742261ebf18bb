import os

import pytest

from agent_core.storage.database import open_database
from tests.support.postgres import Postgres


@pytest.fixture(autouse=True, scope="session")
def _loopback_only():
    """Clients adopt these from the environment, and would then leave loopback or change mode."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().endswith("_PROXY") or name.startswith(("SLACK_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/countersign.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
async def database(database_url):
    async with open_database(database_url) as opened:
        yield opened
