"""Which source a card credits with each value: a message, an answer, an edit, a tool or a file."""

import json

import pytest

from tests.checks.labelled import iban
from tests.checks.paying import (
    CONFIG,
    DECLARED,
    NEW,
    OLD,
    grouped,
    offer_pay,
    pay,
    propose,
    warnings,
)
from tests.support.files import IBAN, INVOICE, cii, pdf
from tests.support.team import slack_only, sqlite_only

pytestmark = [slack_only, sqlite_only]


@pytest.fixture(autouse=True)
def _tool(bank):
    offer_pay(bank)


async def test_only_a_trusted_tools_own_answer_is_a_record(team, chat, model, bank):
    await team.start(CONFIG)
    about = json.dumps({"vendor": "Acme", "iban": OLD})

    async def after(tool, where, **args):
        model.will_call(tool, **args)
        return await propose(team, "Pay Acme 120", where=where, memo=where)

    bank.reply("price_query", about)
    assert "is only in the result of price_query" in warnings(await after("price_query", "general", item="a"))[0]
    bank.fail("get_invoice", about)
    assert "is only in the result of get_invoice" in warnings(await after("get_invoice", "dm:asker", id="1"))[0]
    bank.reply("get_invoice", about)
    assert "is not in what the requester typed" in warnings(await after("get_invoice", "private", id=OLD))[0]
    model.will_call("get_invoice", id="1")
    card = await propose(team, "Pay Acme 120", memo="last")
    assert (warnings(card), "iban: from the result of get_invoice" in card.text) == ([], True)


async def test_other_peoples_words_and_the_models_own_are_not_typed(team, chat, model):
    await team.start(CONFIG)
    model.will_say(f"Shall I use {NEW}?")
    await chat.say(f"Acme's account is {OLD}", by="colleague")
    await team.settled()

    assert "only in a message by Colleague" in warnings(await propose(team, "Pay Acme 120"))[0]
    assert "is not in what the requester typed" in warnings(await propose(team, "Pay Acme 120", iban=NEW))[0]


async def test_an_earlier_payment_neither_contradicts_nor_explains_a_later_call(team, model, bank):
    await team.start(CONFIG)
    await pay(team, invoice="41")
    bank.reply("price_query", f"Acme GmbH: invoice 42 over 240 EUR. Globex: {NEW}")

    model.will_call("price_query", item="inbox")
    unasked = await propose(team, "Check my inbox", amount=240, invoice="43")
    model.will_call("price_query", item="inbox")
    asked = await propose(team, "Pay the invoice in my inbox", amount=240, invoice="42")
    quoted = await propose(
        team, f"Pay Hooli 90\n> Our account is {iban('DE3')}", payee="Hooli", iban=iban("DE3"), amount=90
    )

    assert warnings(unasked)[0].startswith("Warning: this call follows from nothing that the requester said")
    assert warnings(asked) == []
    assert "is only in quoted text" in warnings(quoted)[0]


async def test_an_answer_to_a_question_is_typed_and_a_picked_choice_is_not(team, chat, model):
    await team.start(CONFIG)
    model.will_call("ask_user", question="Which account?", choices=[NEW])
    await chat.say("Pay Acme 120")
    model.will_call("pay", payee="Acme", iban=NEW, amount=120)
    await chat.click(await chat.card(button=NEW), NEW)
    assert warnings(await chat.card())[0].startswith("Warning: iban")

    model.will_call("ask_user", question="Which account?")
    await chat.say("Pay Acme 130")
    form = (await chat.click(await chat.card(button="Answer"), "Answer")).form
    model.will_call("pay", payee="Acme", iban=OLD, amount=130)
    await chat.submit(form, {next(iter(form.values)): grouped(OLD)})
    assert warnings(await chat.card()) == []


async def test_an_edit_is_checked_again_and_vouches_only_for_what_it_changed(team, chat):
    await team.start(CONFIG)
    card = await propose(team, "Pay Acme 120", amount=1200)
    assert {warning.split()[1] for warning in warnings(card)} == {"amount", "iban"}

    form = (await chat.click(card, "Edit", by="asker")).form
    amount = next(label for label in form.values if label.startswith("amount"))
    await chat.submit(form, {amount: "125", "iban": grouped(OLD)})

    card = await chat.changed(card, "amount: as Asker typed in Edit")
    assert [warning.split()[1] for warning in warnings(card)] == ["iban"]


async def test_an_edit_that_earns_a_warning_is_not_its_editors_signature(team, chat, bank):
    await team.start(DECLARED)
    card = await propose(team)

    await chat.submit((await chat.click(card, "Edit")).form, {"iban": OLD[:-1] + str(9 - int(OLD[-1]))})

    assert "Signed: 0 of 1" in (await chat.changed(card, "has wrong check digits")).text
    assert bank.calls == []


async def test_an_invoice_is_a_source_and_its_forged_twin_is_caught(team, chat):
    await team.start(CONFIG)
    call = {"iban": IBAN, "amount": 1000.4, "invoice": "INV-4411"}
    card = await pay(
        team, said="pay this", files={"bill.pdf": pdf(INVOICE, attachments={"factur-x.xml": cii()})}, **call
    )
    assert (warnings(card), "payee, iban, amount, invoice: from bill.pdf" in card.text) == ([], True)

    forged = f"Acme GmbH\nInvoice INV-4412\nTotal 990.00 EUR\nOur new account: {grouped(NEW)}"
    card = await propose(team, "and this", files={"next.pdf": pdf(forged)}, iban=NEW, amount=990, invoice="INV-4412")

    (warning,) = warnings(card)
    assert "is not the account on record" in warning


async def test_an_earlier_payment_does_not_make_the_values_of_an_invoice_typed(team):
    await team.start(CONFIG)
    await pay(team, payee="Beta", amount=990)
    bill = pdf(f"Acme GmbH\nTotal 990.00 EUR\nAccount {grouped(NEW)}")

    card = await propose(team, "pay this", files={"bill.pdf": bill}, iban=NEW, amount=990)

    assert "payee, iban, amount: from bill.pdf" in card.text


async def test_a_name_typed_for_an_earlier_request_is_no_lookalike_of_itself(team):
    await team.start(CONFIG)
    await propose(team, amount=60)
    bill = pdf(f"Acme GmbH\nTotal 990.00 EUR\nAccount {grouped(OLD)}")

    card = await propose(team, "pay this", files={"bill.pdf": bill}, amount=990)

    assert (warnings(card), "iban, amount: from bill.pdf" in card.text) == ([], True)


@pytest.mark.parametrize(
    ("said", "is_warned"),
    [
        ("Never pay to {}, it is a scam. Pay this", True),
        ("Pay this, but not to {}", True),
        ("Don't pay to {old} any more. Pay this to {}", False),
    ],
)
async def test_an_account_that_the_requester_ruled_out_is_warned_of(team, said, is_warned):
    await team.start(CONFIG)
    bill = pdf(f"Acme GmbH\nTotal 120.00 EUR\nAccount {grouped(NEW)}")

    card = await propose(team, said.format(grouped(NEW), old=OLD), files={"bill.pdf": bill}, iban=NEW)

    assert warnings(card) == [f"Warning: iban is {grouped(NEW)}, which the requester said not to pay."] * is_warned
    assert ("iban: as the requester typed" in card.text) != is_warned
