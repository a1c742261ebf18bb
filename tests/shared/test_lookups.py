import asyncio

import pytest

from agent_core.errors import TryLaterError
from bots.shared.lookups import cached_lookup
from tests.support.chat import until


async def test_callers_share_one_look_up_until_its_lifetime_ends():
    asked = []

    async def fetch(key):
        asked.append(key)
        return len(asked)

    look_up = cached_lookup(fetch, lifetime=0.05, platform="Slack")

    assert await asyncio.gather(look_up("a"), look_up("a"), look_up("b")) == [1, 1, 2]

    async def asked_again():
        return await look_up("a") > 1

    await until(asked_again)
    assert asked == ["a", "b", "a"]


async def test_a_look_up_past_its_deadline_says_try_later_and_is_not_remembered():
    answering = asyncio.Event()

    async def fetch(key):
        await answering.wait()
        return key

    look_up = cached_lookup(fetch, lifetime=60, platform="Slack", deadline=0.01)

    with pytest.raises(TryLaterError, match="Slack did not answer in time"):
        await look_up("a")
    answering.set()
    assert await look_up("a") == "a"
