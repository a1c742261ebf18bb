"""Whom a rule's `cache_for` serves, and for how long."""

from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only


async def test_a_cached_result_is_per_person_lapses_and_outlives_a_restart(team):
    rules = 'rules = [{ tools = ["price_query"], action = "allow", cache_for = "1h" }]'
    await team.start(rules)
    assert await team.fate("price_query", item="tea") == "ran"
    await team.start(rules)

    assert await team.fate("price_query", item="tea") == "tea costs 42 EUR."
    assert await team.fate("price_query", item="tea", by="colleague") == "ran"
    team.skip(hours=2)
    assert await team.fate("price_query", item="tea") == "ran"


@sqlite_only
async def test_a_shared_cache_serves_everyone(team):
    await team.start('rules = [{ tools = ["price_query"], action = "allow", cache_for = "1h", cache_shared = true }]')
    assert await team.fate("price_query", item="tea") == "ran"
    assert await team.fate("price_query", item="tea", by="colleague") == "tea costs 42 EUR."


@sqlite_only
async def test_no_cache_carries_a_dm_into_a_channel(team, chat):
    await team.start('rules = [{ tools = ["search_history"], action = "allow", cache_for = "1h" }]')
    await chat.say("My salary is 99999", where="dm:asker")
    await team.settled()
    assert "99999" in await team.fate("search_history", at="dm:asker", query="salary")
    assert "99999" not in await team.fate("search_history", query="salary")


@sqlite_only
async def test_a_result_is_not_kept_past_a_shorter_lifetime_or_for_a_persons_successor(team, chat):
    async def start(lifetime, cfo):
        rule = {"tools": "price_query", "action": "allow", "cache_for": lifetime}
        await team.start(rules=[rule], people={"cfo": {"slack": chat.user(cfo)}})

    await start("1d", cfo="asker")
    assert await team.fate("price_query", item="tea") == "ran"
    team.skip(hours=2)

    await start("1h", cfo="asker")
    assert await team.fate("price_query", item="tea") == "ran"

    await start("1h", cfo="colleague")
    assert await team.fate("price_query", item="tea", by="colleague") == "ran"
