"""What is particular to Discord, with the real core. The scenarios that every platform shares are elsewhere."""

import math
import re

import pytest

from bots.sandbox.slack.faults import ServerError
from tests.support.chat import until
from tests.support.discord_server.world import SEND
from tests.support.slack import SlackChat
from tests.support.team import Team

PAYMENT = ("send_payment", {"payee": "Acme", "amount": 120})
FINANCE_SIGNS = '[default_rule]\napprovers = ["<finance-group>"]\n'


@pytest.fixture
async def slack():
    async with SlackChat() as chat:
        yield chat
    assert chat.violations() == []


@pytest.fixture
async def team(discord, model, bank, tmp_path):
    team = Team([discord], model, bank, f"sqlite:///{tmp_path}/countersign.db", tmp_path)
    yield team
    await team.stop()
    assert discord.previewed() == []


@pytest.fixture
async def both(slack, team):
    team.chats.append(slack)
    yield team
    await team.stop()


async def card_by_dm(chat, role):
    waiting = await chat.command("waiting", by=role, where=f"dm:{role}")
    await chat.click(waiting, "Send me the card", by=role)
    return await chat.card(f"dm:{role}")


async def test_a_role_signs_a_request_made_by_dm_and_is_checked_at_the_click(team, discord, bank):
    await team.start(FINANCE_SIGNS + 'channel = "<#finance>"')
    card = await team.ask(at="dm:asker", card_in="finance")
    assert "finance-group" in discord.notified()

    discord.set_finance_group("second")
    assert (await discord.click(card, "Approve", by="approver")).note
    assert bank.calls == []
    await discord.click(card, "Approve", by="second")

    await discord.expect("Noted: Paid 120 to Acme.", "dm:asker")
    assert bank.calls == [PAYMENT]


async def test_a_role_holder_signs_from_their_own_dm(team, discord, bank):
    await team.start(FINANCE_SIGNS + 'channel = "<#finance>"')
    await team.ask(at="dm:asker", card_in="finance")

    assert "send_payment" not in (await discord.command("waiting", by="colleague", where="dm:colleague")).text
    card = await card_by_dm(discord, "approver")
    await discord.click(card, "Approve", by="approver")

    await discord.changed(card, "Done. The tool replied")
    assert bank.calls == [PAYMENT]


async def test_only_holders_of_an_allowed_role_are_served_and_others_are_refused_once(team, discord, model):
    await team.start(discord={"allow": [discord.finance_group()]})

    await discord.say("Hello", where="dm:asker")
    await discord.say("Hello again", where="dm:asker")
    await discord.expect("not set up to work with you", "dm:asker")
    await discord.say("Hello", by="approver", where="dm:approver")
    await discord.expect("Noted:", "dm:approver")
    await team.settled()

    assert len(discord.messages("dm:asker")) == len(model.requests) == 1


async def test_what_was_sent_during_downtime_is_answered_once(team, discord, model):
    places = ("general", "dm:asker")
    await team.start()
    for where in places:
        await discord.say("Before", where=where)
        await discord.expect("Before", where)
    await team.stop()
    for where in places:
        await discord.say("Meanwhile", where=where)

    await team.start()
    for where in places:
        await discord.expect("Meanwhile", where)
    await team.start()
    discord.server.gateway.repeat = 2
    for where in places:
        await discord.say("After", where=where)
        await discord.expect("After", where)
    await team.settled()

    assert [len(discord.messages(where)) for where in places] == [3, 3]
    assert len(model.requests) == 6


async def test_a_deleted_card_is_posted_afresh(team, discord, bank):
    await team.start(FINANCE_SIGNS + "quorum = 2")
    card = await team.ask()
    discord.delete(card)

    await discord.click(card, "Approve", by="approver")
    fresh = await discord.card()
    await discord.click(fresh, "Approve", by="second")

    await discord.changed(fresh, "Done. The tool replied")
    assert bank.calls == [PAYMENT]


async def test_an_approvers_closed_dm_is_reported_and_another_can_still_sign(team, discord, bank):
    discord.world.closed_dms.add(discord.ids["approver"])
    await team.start('[default_rule]\napprovers = ["<approver>", "<second>"]')

    card = await team.ask(at="dm:asker", card_in="dm:second")
    await discord.expect("does not accept DMs from the bot", "dm:asker")
    await discord.click(card, "Approve", by="second")

    await discord.expect("Noted: Paid 120 to Acme.", "dm:asker")
    assert bank.calls == [PAYMENT]


async def test_without_permission_to_post_the_card_goes_to_the_requester(team, discord, bank):
    await team.start()
    discord.server.messages.overwrite(discord.places["general"], discord.world.bot, deny=SEND)

    card = await team.ask(card_in="dm:asker")
    await discord.expect("Give it Send Messages", "dm:asker")
    await discord.click(card, "Approve")

    await discord.changed(card, "Done. The tool replied")
    assert bank.calls == [PAYMENT]


@pytest.mark.parametrize("asked_on", ["discord", "slack"])
async def test_a_request_made_on_one_platform_is_signed_on_the_other(both, discord, slack, model, bank, asked_on):
    here, there = (discord, slack) if asked_on == "discord" else (slack, discord)
    await both.start(default_rule={"approvers": [there.finance_group()], "channel": there.channel("finance")})
    model.will_call_many(PAYMENT)

    await here.say("Pay Acme", where="dm:asker")
    card = await there.card("finance")
    await there.click(card, "Approve", by="approver")

    await here.expect("Noted: Paid 120 to Acme.", "dm:asker")
    assert "Asked by Asker in a DM" in card.text
    assert bank.calls == [PAYMENT]


def linked(discord, slack, role):
    return {role: {"discord": discord.ids[role], "slack": slack.user(role).removeprefix("slack:")}}


async def test_a_linked_person_has_one_vote(both, discord, slack, bank):
    rule = {"approvers": [discord.finance_group(), slack.finance_group()], "quorum": 2}
    people = linked(discord, slack, "approver")
    await both.start(people=people, default_rule=rule | {"channel": discord.channel("finance")})
    card = await both.ask(card_in="finance")
    copies = {role: await card_by_dm(slack, role) for role in ("approver", "second")}

    await discord.click(card, "Approve", by="approver")
    assert "already" in (await slack.click(copies["approver"], "Approve", by="approver")).note
    await both.settled()
    assert bank.calls == []

    await slack.click(copies["second"], "Approve", by="second")
    await discord.changed(card, "Done. The tool replied")
    assert bank.calls == [PAYMENT]


async def test_a_linked_person_has_one_memory(both, discord, slack):
    await both.start(people=linked(discord, slack, "asker"))

    await discord.command("remember I fly economy", where="dm:asker")

    assert "I fly economy" in (await slack.command("memories", where="dm:asker")).text
    assert "I fly economy" not in (await slack.command("memories", by="colleague", where="dm:colleague")).text


async def test_slack_works_while_discord_is_down_and_its_card_arrives_later(both, discord, slack, model, bank):
    await both.start(default_rule={"approvers": [discord.user("approver")], "channel": discord.channel("finance")})
    discord.server.go_down()
    await until(lambda: not all(platform.is_ready for platform in both.service.platforms))

    model.will_call_many(PAYMENT)
    await slack.say("Pay Acme")
    await slack.expect("Sent for approval")
    discord.server.recover()
    await discord.click(await discord.card("finance"), "Approve", by="approver")

    await slack.expect("Noted: Paid 120 to Acme.")
    assert bank.calls == [PAYMENT]


async def test_discord_works_while_slack_is_down(both, discord, slack):
    await both.start()
    slack.server.faults.inject("*", ServerError(), times=math.inf)
    await slack.server.sockets.close()

    await both.still_talks()


def barest(kind, event):
    """An event without the fields that Discord's documentation lets it omit."""
    if kind == "MESSAGE_CREATE":
        needed = {"id", "channel_id", "type", "content", "author", "mentions", "mention_roles", "guild_id", "member"}
        author = {key: value for key, value in event["author"].items() if key != "global_name"}
        return {key: value for key, value in event.items() if key in needed} | {"author": author}
    if kind == "INTERACTION_CREATE":
        event = {key: value for key, value in event.items() if key not in {"channel_id", "message"}}
        return event if "guild_id" in event else event | {"channel": {"id": event["channel"]["id"], "type": 1}}
    return event


@pytest.mark.parametrize(("where", "signer"), [("general", "approver"), ("dm:asker", "asker")])
async def test_asking_editing_and_signing_need_only_the_barest_events_and_routes(team, discord, bank, where, signer):
    gateway, dispatch = discord.server.gateway, discord.server.gateway.dispatch
    gateway.dispatch = lambda kind, event, *intent: dispatch(kind, barest(kind, event), *intent)
    discord.server.fail("DELETE /channels", 404, times=math.inf)
    await team.start(f'[default_rule]\napprovers = ["<{signer}>"]\nself_approval = true')
    card = await team.ask(at=where)

    await discord.submit((await discord.click(card, "Edit", by=signer)).form, {"amount": "90"})

    await discord.expect("Noted: Paid 90 to Acme.", where)
    reads = {re.sub(r"\d{9,}", "N", request) for request in discord.server.requests if request.startswith("GET")}
    assert reads <= {"GET /gateway", "GET /users/@me", "GET /oauth2/applications/@me", "GET /guilds/N/members/N"}


async def test_a_rule_on_a_channel_holds_in_its_threads(team, discord, model, bank):
    rule = '[[rules]]\ntools = ["send_payment"]\n'
    await team.start(f'{rule}when = "channel.id == \'<#general>\'"\naction = "deny"\n{rule}action = "allow"')
    discord.server.gateway.repeat = 0
    thread = discord.server.messages.start_thread(discord.places["general"])
    discord.server.gateway.repeat = 1
    model.will_call("send_payment", **PAYMENT[1])
    model.will_say("That was refused.")

    await discord.say("Pay Acme", thread=thread.id)

    await discord.expect("That was refused.")
    assert bank.calls == []
