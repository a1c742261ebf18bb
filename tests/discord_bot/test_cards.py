"""Cards whose messages or channels change under them, with the real core."""

import pytest

from bots.discord.rendering import ROOM
from tests.support.chat import until
from tests.support.discord_server.world import VIEW

pytestmark = [
    pytest.mark.parametrize("chat", ["discord"], indirect=True),
    pytest.mark.parametrize("database_url", ["sqlite"], indirect=True),
]

TWO_SIGN = '[default_rule]\napprovers = ["<approver>", "<second>"]\nquorum = 2\n'


def with_buttons(chat, where="general"):
    return [seen for seen in chat.messages(where) if seen.buttons]


async def test_a_lost_channel_does_not_bring_its_look_up_to_the_requester(team, chat, bank):
    await team.start(TWO_SIGN + 'channel = "<#finance>"\npreview = { tool = "get_balance" }\nremind_after = "1h"')
    assert "Balance: 1000 EUR." in (await team.ask(card_in="finance")).text
    await team.settled()

    chat.server.messages.overwrite(chat.places["finance"], chat.world.bot, deny=VIEW)
    team.skip(hours=2)

    assert "Balance" not in (await chat.card("dm:asker", "Reject")).text
    await chat.expect("Approvers can get it with /countersign waiting.", "dm:asker")
    await chat.click(await chat.command("waiting", by="approver"), "Send me the card", by="approver")
    assert "Balance: 1000 EUR." in (await chat.card("dm:approver")).text


async def test_a_card_that_outgrows_its_message_keeps_its_buttons_under_its_arguments(team, chat):
    await team.start(TWO_SIGN)
    sample = await team.ask(payee="Acme", amount=120, memo="x" * 100)
    full = await team.ask(payee="Beta", amount=900, memo="x" * (100 + ROOM - len(sample.raw["content"])))
    other = await team.ask(payee="Gamma", amount=5)
    assert chat.messages() == [sample, full, other]

    await chat.click(full, "Approve", by="approver")
    await team.settled()

    _, old, _, *fresh = chat.messages()
    assert ('payee: "Beta"' in fresh[0].text, "Approve" in fresh[-1].buttons) == (True, True)
    assert "has been replaced by a newer one" in old.text


@pytest.mark.parametrize("button", ["Reject", "Edit"])
async def test_a_long_card_that_lost_a_message_leaves_none_of_the_others_behind(team, chat, button):
    await team.start(TWO_SIGN)
    card = await team.ask(payee="Acme", amount=120, memo="x" * 4000)
    await team.settled()
    first, *others = chat.messages()
    chat.delete(first)

    if form := (await chat.click(card, button)).form:
        await chat.submit(form, {"amount": "5"})
    await team.settled()

    assert not {seen.id for seen in others} & {seen.id for seen in chat.messages()}
    assert "".join(seen.text for seen in chat.messages()).count("payee") == 1


async def test_a_fresh_card_stays_whole_if_it_is_edited_before_the_old_one_is_cleared_away(team, chat):
    await team.start(TWO_SIGN)
    card = await team.ask(payee="Acme", amount=120, memo="x" * 4000)
    await team.settled()
    chat.delete(chat.messages()[0])
    chat.server.fail("DELETE /channels", 429, retry_after=60)
    await chat.submit((await chat.click(card, "Edit")).form, {"amount": "5"})
    fresh = await chat.card()
    await until(lambda: team.count("outbox WHERE not_before > 0"))

    await chat.submit((await chat.click(fresh, "Edit")).form, {"amount": "7"})
    team.skip(hours=1)
    await team.settled()

    text = "".join(seen.text for seen in chat.messages())
    assert (text.count("payee"), "amount: 7" in text, len(with_buttons(chat))) == (1, True, 1)


async def test_a_card_in_an_archived_thread_gives_way_to_a_fresh_one(team, chat, model, bank):
    await team.start(TWO_SIGN)
    thread = chat.server.messages.start_thread(chat.places["general"])
    model.will_call("send_payment", payee="Acme", amount=120)
    await chat.say("Pay Acme", thread=thread.id)
    card = await chat.card()
    chat.server.messages.archive(thread)

    await chat.click(card, "Approve", by="approver")
    fresh = await chat.card()
    await chat.click(fresh, "Approve", by="second")

    await chat.changed(fresh, "Done. The tool replied")
    assert (fresh.thread, len(bank.calls), with_buttons(chat)) == (thread.id, 1, [])


async def test_a_restart_while_a_card_in_an_archived_thread_gives_way_leaves_one_card(team, chat, model):
    await team.start(TWO_SIGN)
    thread = chat.server.messages.start_thread(chat.places["general"])
    model.will_call("send_payment", payee="Acme", amount=120)
    await chat.say("Pay Acme", thread=thread.id)
    card = await chat.card()
    await team.settled()
    chat.server.messages.archive(thread)
    chat.server.fail("DELETE /channels", 503, delay=1)

    await chat.click(card, "Approve", by="approver")
    fresh = await chat.card()  # which opens the thread, so that the old card can be changed again
    await team.start(TWO_SIGN)
    await team.settled()

    assert [seen.id for seen in with_buttons(chat)] == [fresh.id]


async def test_a_closed_dm_is_reported_once_and_by_name_and_is_tried_again(team, chat):
    chat.world.closed_dms.add(chat.ids["approver"])
    await team.start(TWO_SIGN + 'remind_after = "1h"')
    card = await team.ask(at="dm:asker", card_in="dm:second")
    await team.settled()
    await chat.click(card, "Approve", by="second")
    await team.settled()

    (report,) = [seen.text for seen in chat.messages("dm:asker") if "does not accept DMs" in seen.text]
    assert "to the approver @Approver by DM" in report

    chat.world.closed_dms.clear()
    team.skip(hours=2)
    await chat.card("dm:approver")
