"""Slack at its worst, end to end."""

import math

import pytest

from bots.sandbox.slack.faults import ErrorCode, RateLimit, ServerError, StoreThenDrop, StoreThenHold
from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only

TWO_SIGN = '[default_rule]\napprovers = ["<approver>", "<second>"]\nquorum = 2\n'


async def test_a_mention_in_a_thread_brings_its_first_message_and_is_answered_there(team, chat, model):
    await team.start()
    first = chat.server.people.say("U0COLLEAGUE", "C0GENERAL", "Invoice 7 is overdue").message.ts
    await chat.say("What about this?", thread=first)

    assert (await chat.expect("Noted")).thread == first
    assert team.told() == 'Asker: What about this?\n(In reply to "Colleague: Invoice 7 is overdue")'


async def test_each_thread_can_be_its_own_conversation(team, chat):
    await team.start('slack.conversation = "thread"')
    first = await chat.say("about apples")
    assert (await chat.expect("Noted")).thread == first
    await team.still_talks()
    assert "Asker: about apples" not in [message["content"] for message in team.model.requests[-1]["messages"]]


async def test_an_allow_list_takes_people_and_groups(team, chat, model):
    await team.start('slack.allow = ["<outsider>", "<finance-group>"]')
    for role, words in [("outsider", "Noted: Outsider"), ("second", "Noted: Second"), ("asker", "Sorry, I am not")]:
        await chat.say("Hello", by=role)
        await chat.expect(words)


async def test_a_post_whose_answer_was_lost_is_found_and_not_posted_again(team, chat, bank):
    await team.start()
    chat.server.faults.inject("chat.postMessage", StoreThenDrop())
    card = await team.ask()
    await team.settled()
    assert [seen.id for seen in chat.messages()] == [card.id]

    await chat.click(card, "Approve")
    await chat.changed(card, "Done.")


async def test_rate_limits_and_server_errors_delay_messages_and_keep_their_order(team, chat, model):
    await team.start()
    chat.server.faults.inject("chat.postMessage", RateLimit(1))
    chat.server.faults.inject("chat.postMessage", ServerError(), times=2)
    chat.server.faults.inject("users.info", ServerError(), times=4)
    for text in ("one", "two"):
        await chat.say(text)
    await team.settled()

    assert [seen.text for seen in chat.messages()] == ["Noted: Asker: one", "Noted: Asker: two"]


async def test_a_failed_look_up_refuses_the_click(team, chat, bank):
    await team.start()
    card = await team.ask()
    chat.server.faults.inject("users.info", ServerError(), times=math.inf)

    refusal = (await chat.click(card, "Approve", by="colleague")).note

    assert refusal == "I could not check who may do this, so nothing was changed. Try again."
    assert bank.calls == []


async def test_a_channel_that_refuses_posts_loses_neither_answers_nor_requests(team, chat, model, bank):
    await team.start()
    in_general = lambda arguments: arguments["channel"] == "C0GENERAL"  # noqa: E731
    chat.server.faults.inject("chat.postMessage", ErrorCode("restricted_action"), times=math.inf, when=in_general)

    await chat.say("Hello")
    await chat.expect("I could not answer where you asked.", "dm:asker")
    await chat.expect("Noted: Asker: Hello", "dm:asker")

    await chat.click(await team.ask(card_in="dm:asker"), "Approve")
    await bank.received()


@sqlite_only
@pytest.mark.parametrize(("lost", "limited"), [(0, "chat.postMessage"), (0, "chat.delete"), (1, "chat.postMessage")])
async def test_a_rate_limit_leaves_nothing_of_a_card_that_is_posted_afresh(team, chat, lost, limited):
    await team.start(TWO_SIGN)
    card = await team.ask(payee="Acme", amount=120, memo="x" * 16_000)
    await team.settled()
    old = chat.messages()
    chat.delete(old[lost])
    chat.server.faults.inject(limited, RateLimit(0))

    await chat.submit((await chat.click(card, "Edit")).form, {"amount": "5"})
    await team.settled()

    left = [seen.text for seen in chat.messages() if seen.id in {each.id for each in old}]
    assert ["has been replaced by a newer one" in text for text in left] == ([True] if lost else [])
    assert sum(bool(seen.buttons) for seen in chat.messages()) == 1


@sqlite_only
async def test_a_card_past_editing_is_removed_even_if_its_successor_is_delayed(team, chat):
    await team.start(TWO_SIGN)
    card = await team.ask()
    chat.server.faults.inject("chat.update", ErrorCode("edit_window_closed"), times=math.inf)
    chat.server.faults.inject("chat.postMessage", RateLimit(0))

    await chat.submit((await chat.click(card, "Edit")).form, {"amount": "5"})
    await team.settled()

    assert ["amount: 5" in seen.text for seen in chat.messages()] == [True]


@sqlite_only
async def test_the_requester_hears_that_a_card_is_stuck_in_an_archived_channel(team, chat):
    await team.start(TWO_SIGN + 'channel = "<#finance>"\npreview = { tool = "get_balance" }\nremind_after = "1h"')
    await team.ask(card_in="finance")
    await team.settled()

    chat.place("finance").is_archived = True
    team.skip(hours=2)

    await chat.expect("The channel is archived", "dm:asker")
    assert "Balance" not in (await chat.card("dm:asker", "Reject")).text


@sqlite_only
async def test_a_restart_while_a_deleted_card_is_posted_afresh_leaves_one_card(team, chat):
    await team.start(TWO_SIGN)
    card = await team.ask()
    await team.settled()
    form = (await chat.click(card, "Edit")).form
    chat.delete(card)
    held = chat.server.faults.inject("chat.postMessage", StoreThenHold())

    await chat.submit(form, {"amount": "5"})
    await held.reached.wait()
    await team.start(TWO_SIGN)
    await team.settled()

    assert len(chat.messages()) == 1


@sqlite_only
async def test_a_restart_leaves_no_buttons_on_the_successor_of_a_card_that_has_since_been_decided(team, chat):
    await team.start(TWO_SIGN)
    card = await team.ask()
    await team.settled()
    form = (await chat.click(card, "Edit")).form
    chat.server.faults.inject("chat.update", ErrorCode("cant_update_message"))
    held = chat.server.faults.inject("chat.postMessage", StoreThenHold())

    await chat.submit(form, {"amount": "5"})
    await held.reached.wait()
    await chat.click(chat.messages()[-1], "Reject")
    await team.start(TWO_SIGN)
    await team.settled()

    assert not any("Approve" in seen.buttons for seen in chat.messages())
