"""The sizes and counts under `[limits]`."""

from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only


@sqlite_only
async def test_stated_limits_refuse_with_their_figure(team, chat, model):
    await team.start("limits = { message_chars = 50, argument_chars = 100, waiting_per_person = 1 }")

    await chat.say("x" * 51)
    await chat.expect("That message is longer than my limit of 50 characters, so I did not read it.")
    assert model.requests == []
    assert "longer than the limit of 100 characters" in await team.fate(payee="x" * 100, amount=1)
    assert await team.fate(payee="A", amount=1) == "waits"
    assert "already has 1 requests waiting, which is the limit" in await team.fate(payee="B", amount=1)
    assert await team.fate(payee="B", amount=1, by="colleague") == "waits"
