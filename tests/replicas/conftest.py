from contextlib import AsyncExitStack

import pytest

from tests.support.slack import SlackChat
from tests.support.team import Team


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture
async def chat():
    async with SlackChat() as platform:
        yield platform
    assert platform.violations() == []


@pytest.fixture
async def replica(chat, model, bank, database_url, tmp_path):
    """Makes another copy of the bot, not yet started."""
    async with AsyncExitStack() as stack:

        def make(url=database_url):
            team = Team([chat], model, bank, url, tmp_path)
            stack.push_async_callback(team.stop)
            return team

        yield make
