"""Ask, sign, and the tool runs once."""

import asyncio
import re
from datetime import UTC, datetime

import pytest

from tests.support.chat import until
from tests.support.team import slack_only

pytestmark = pytest.mark.both_apis

PAYMENT = ("send_payment", {"payee": "Acme", "amount": 120})


async def test_a_payment_waits_for_approval_and_then_runs_once(team, chat, model, bank):
    await team.start()
    model.will_call_many(PAYMENT, text="The invoice is due today.")
    await chat.say("Pay Acme 120")
    card = await chat.card()

    assert card.buttons == ["Approve", "Edit", "Reply", "Reject"]
    for words in ("Approval needed: send_payment", "Asked by @Asker in #general", "The invoice is due today."):
        assert words in card.text
    assert 'payee: "Acme"\namount: 120' in card.text
    assert bank.calls == []

    model.will_say("Acme has been paid.")
    await chat.click(card, "Approve")

    await chat.expect("Acme has been paid.")
    settled = await chat.changed(card, "Approved by @Asker. Done. The tool replied:\nPaid 120 to Acme.")
    assert settled.buttons == []
    assert 'payee: "Acme"' in settled.text
    assert bank.calls == [PAYMENT]
    assert bank.metas[0]["idempotencyKey"] in card.text
    assert (bank.metas[0]["requester"], bank.metas[0]["signers"]) == (chat.user("asker"), [chat.user("asker")])
    assert team.told() == "Paid 120 to Acme."
    records = await team.audit()
    assert [record["event"] for record in records] == ["asked", "voted", "approved", "sent", "ran"]


async def test_a_dm_needs_no_mention_and_the_model_knows_who_speaks_and_when(team, chat, model):
    await team.start('agent.instructions = "You pay invoices."')
    model.will_say("**Hello** there.")
    await chat.say("你好", by="colleague", where="dm:colleague")

    assert (await chat.expect("Hello", "dm:colleague")).text == "Hello there."
    system, said = model.requests[0]["messages"]
    assert said == {"role": "user", "content": "Colleague: 你好"}
    assert "You pay invoices." in system["content"]
    assert f"{datetime.now(UTC):%Y-%m-%d}" in system["content"]


async def test_many_requests_wait_while_the_channel_talks_and_are_decided_in_any_order(team, chat, model, bank):
    await team.start()
    cards = [await team.ask(payee="Acme", amount=amount) for amount in (1, 2, 3)]
    await team.still_talks()

    await chat.click(cards[2], "Approve")
    await bank.received()
    await chat.click(cards[0], "Reject")
    await chat.click(cards[1], "Approve")
    await team.settled()

    assert [args["amount"] for _, args in bank.calls] == [3, 2]
    await chat.changed(cards[0], "Withdrawn by @Asker. It did not run.")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
async def test_calls_of_one_reply_are_decided_apart_and_the_safe_one_runs_once(team, chat, model, bank, order):
    await team.start('rules = [{ tools = ["get_*"], action = "allow" }]')
    model.will_call_many(PAYMENT, ("get_balance", {}), ("book_hotel", {"hotel": "Ritz", "nights": 2}))
    await chat.say("Pay, check and book")
    cards = [await chat.card(), await chat.card()]
    await team.settled()
    assert [message["content"][:35] for message in model.requests[1]["messages"][-3:]] == [
        "Waiting for approval, not executed ",
        "Balance: 1000 EUR.",
        "Waiting for approval, not executed ",
    ]

    for index in order:
        await chat.click(cards[index], ["Reject", "Approve"][index], by="colleague")
    await team.settled()

    assert [name for name, _ in bank.calls] == ["get_balance", "book_hotel"]
    assert "Not executed. It was rejected by Colleague." in team.sent()


async def test_of_two_decisions_at_once_one_wins_and_the_other_person_is_told(team, chat, bank):
    await team.start()
    card = await team.ask()

    responses = await asyncio.gather(chat.click(card, "Approve"), chat.click(card, "Approve", by="colleague"))
    await team.settled()

    (refusal,) = [response.note for response in responses if response.note]
    assert refusal.startswith("This request has already ")
    assert bank.calls == [PAYMENT]


async def test_a_card_still_works_after_a_restart(team, chat, bank):
    await team.start()
    card = await team.ask()
    await team.start()

    await chat.click(card, "Approve")

    await chat.changed(card, "Done.")
    assert bank.calls == [PAYMENT]


async def test_a_reply_of_yes_runs_nothing_and_the_model_gets_the_words(team, chat, model, bank):
    await team.start()
    card = await team.ask()
    form = (await chat.click(card, "Reply", by="colleague")).form
    assert "The call will not run." in form.text

    await chat.submit(form, {"Your reply": "yes"})

    assert (await chat.changed(card, "It did not run. @Colleague replied:\nyes")).buttons == []
    await team.settled()
    assert team.told() == "Not executed. Instead of approving, Colleague replied: yes"
    assert bank.calls == []


async def test_a_signed_call_does_not_wait_for_a_colleagues_turn(team, chat, model, bank):
    await team.start()
    card = await team.ask()
    thinking, paying = model.will_hold(), bank.hold("send_payment")
    await chat.say("Think hard", by="colleague")
    await until(lambda: len(model.requests) == 2)

    assert (await chat.click(card, "Edit")).form.title == "Edit request"
    await chat.click(card, "Approve")
    await chat.changed(card, "Approved by @Asker. Running…")
    paying.set()
    await chat.changed(card, "Done.")

    thinking.set()
    await chat.expect("Noted: Paid 120")


async def test_a_model_that_repeats_a_waiting_call_is_pointed_to_it(team, chat, model):
    await team.start()
    card = await team.ask()
    model.will_call("send_payment", amount=120.0, payee="Acme")
    await chat.say("Did you pay them?")

    answer = await chat.expect("An identical call is already waiting, as request req_")

    assert re.search(r"req_\w+", answer.text)[0] in card.text
    assert await team.count("requests") == 1


async def test_a_card_warns_of_an_identical_call_from_anyone(team, chat):
    await team.start()
    first = await team.ask()
    second = await team.ask(by="colleague")
    assert "Warning: an identical call is also waiting" in second.text
    await chat.changed(first, "Warning: an identical call is also waiting")
    team.skip(days=6.9)

    await chat.click(first, "Approve")

    await chat.changed(second, "Warning: an identical call already ran")
    team.skip(days=1)
    await chat.changed(second, "Expired")
    await team.settled()
    assert "Warning: an identical call already ran" in (await team.ask()).text


@slack_only
async def test_the_warning_comes_and_goes_as_the_other_call_is_edited_or_rejected(team, chat):
    await team.start('default_rule.approvers = ["<approver>"]')
    first, other = await team.ask(), await team.ask(by="colleague", payee="Acme", amount=12)

    async def is_first_warned():
        await team.settled()
        return "an identical call" in (await chat.changed(first, "Acme")).text

    for amount, is_identical in (("120", True), ("121", False), ("120", True)):
        await chat.submit((await chat.click(other, "Edit", by="colleague")).form, {"amount": amount})
        assert await is_first_warned() == is_identical
        other = await chat.changed(other, "Edited")

    await chat.click(other, "Reject", by="approver")
    assert not await is_first_warned()


async def test_someone_who_may_not_talk_is_refused_once_and_reaches_no_model(team, chat, model):
    await team.start()
    for _ in range(2):
        await chat.say("Pay me", by="outsider", where="dm:outsider")
        await until(lambda: chat.messages("dm:outsider"))
    await team.still_talks()

    assert [seen.text for seen in chat.messages("dm:outsider")] == [
        "Sorry, I am not set up to work with you. Whoever runs this bot can add you to its allow list."
    ]
    assert len(model.requests) == 1


async def test_someone_who_may_not_talk_cannot_sign_either(team, chat, bank):
    await team.start()
    card = await team.ask()

    assert (await chat.click(card, "Approve", by="outsider")).note == "You are not an approver for this request."
    for label in ("Edit", "Reply", "Reject"):
        refusal = (await chat.click(card, label, by="outsider")).note
        assert refusal == "Only the person who asked, or an approver, can do that."
    assert bank.calls == []
    assert [record["tried"] for record in await team.audit() if record["event"] == "refused"] == [
        "approve", "edit", "reply", "reject",
    ]  # fmt: skip
