"""The checks, from a message to the card and the record."""

import asyncio

import pytest

from tests.checks.labelled import iban
from tests.checks.paying import (
    APPROVER,
    CONFIG,
    DECLARED,
    NEW,
    OLD,
    RULES,
    grouped,
    offer_pay,
    paid,
    pay,
    propose,
    warnings,
)
from tests.support.api import Api, described
from tests.support.team import OPERATOR, slack_only, sqlite_only


@pytest.fixture(autouse=True)
def _tool(bank):
    offer_pay(bank)


async def test_a_changed_account_stands_at_the_top_of_the_card_and_stays_on_the_record(team, chat):
    await team.start(CONFIG)
    first = await pay(team)
    assert warnings(first) == []
    assert "\npayee, iban, amount: as the requester typed\n" in first.text
    assert "Note: payee is new" in first.text
    usual = await pay(team, said="Pay ACME 130 €", amount=130)
    assert (warnings(usual), "same as the last payment" in usual.text) == ([], True)

    settled = await pay(team, iban=NEW)

    top = settled.text.split("\n")[1]
    assert top.startswith(f"Warning: iban {grouped(NEW)} is not the account on record for “Acme GmbH”.")
    assert f"The records have {grouped(OLD)}, last paid on " in top
    seen = [record["checks"] for record in await team.audit() if record["event"] == "approved"][-1]
    assert [(each["kind"], each["argument"]) for each in seen["warnings"]] == [("new_account", "iban")]


@sqlite_only
async def test_a_reminder_says_which_payment_waits(team, chat):
    await team.start(APPROVER.replace(" }", ', remind_after = "1h" }') + DECLARED)
    await propose(team)

    team.skip(hours=2)

    assert (await chat.expect("Reminder: pay")).text.endswith("\nPay 120.00 EUR to Acme GmbH")


@slack_only
@sqlite_only
async def test_the_list_of_what_waits_marks_a_call_with_a_warning(team, chat):
    await team.start(CONFIG)
    await propose(team)
    await propose(team, "Pay Acme GmbH 70", amount=700)

    listed = [line for line in (await chat.home("approver")).text.split("\n") if "payee:" in line]

    assert {"amount: 700" in line: line.startswith("⚠️") for line in listed} == {False: False, True: True}


async def test_a_second_payment_of_an_invoice_names_the_first_and_its_signer(team, chat):
    await team.start(CONFIG)
    await pay(team, invoice="INV-0041, INV-0042")
    first = (await team.audit())[-1]["request"]
    team.skip(days=400)

    card = await propose(team, payee="ACME", amount=125, invoice="Invoice 42")

    (warning,) = warnings(card)
    assert warning.startswith("Warning: invoice “Invoice 42” is also in another request for this payee, which ran.")
    assert first in warning
    assert "for 120.00 EUR, signed by Approver" in warning


@slack_only
async def test_signers_who_were_not_warned_of_a_duplicate_sign_again(team, chat, bank):
    await team.start(CONFIG)
    first = await propose(team, invoice="42")
    await pay(team, amount=121, invoice="42")

    await chat.click(first, "Approve", by="approver")

    first = await chat.changed(first, "so it needs fresh signatures")
    assert "is also in another request" in warnings(first)[0]
    assert len(paid(bank)) == 1
    await chat.click(first, "Approve", by="approver")
    await chat.changed(first, "Done")
    assert len(paid(bank)) == 2


@slack_only
async def test_of_small_payments_of_one_invoice_at_once_none_runs_twice(team, bank):
    async with Api(team) as api:
        await api.start(CONFIG, model=None)
        await team.service.approvals.import_payees([("Acme", OLD)], OPERATOR, file="a.csv", sha256="")

        calls = (api.submit("pay", payee="Acme", iban=OLD, amount=10 + more, invoice="42") for more in range(5))
        replies = await asyncio.gather(*calls)
        await team.settled()

        found = [described(await api.read(reply.body["id"]), "Request") for reply in replies]
    assert len(paid(bank)) <= 1
    waiting = [each for each in found if each["state"] == "waiting"]
    assert len(waiting) == 5 - len(paid(bank))
    assert all([each["kind"] for each in request["warnings"]] == ["duplicate"] for request in waiting)


@slack_only
async def test_the_record_is_built_from_earlier_calls_once_they_are_declared(team, chat):
    await team.start(APPROVER + RULES)
    await pay(team, invoice="42")
    waiting = await propose(team, payee="Globex", iban=iban("NL1"), invoice="7")
    model_calls = len(team.model.requests)

    await team.start(CONFIG)

    card = await propose(team, iban=NEW, invoice="42")
    assert [warning.split()[1] for warning in warnings(card)] == ["iban", "invoice"]
    assert len(team.model.requests) == model_calls + 1
    await chat.click(waiting, "Reject", by="approver")
    await team.settled()
    assert warnings(await propose(team, payee="Globex", iban=iban("NL1"), invoice="7")) == []


@slack_only
@sqlite_only
class TestOnOnePlatform:
    async def test_a_warning_skips_an_allow_rule_and_an_allowed_call_vouches_for_nobody(self, team, chat, model, bank):
        await team.start(CONFIG)
        model.will_call("pay", payee="Acme", iban=OLD, amount=20)
        await chat.say(f"Pay Acme 20 to {OLD}")
        await team.settled()
        assert len(paid(bank)) == 1

        card = await propose(team, "Pay Acme 30", where="private", amount=30)

        assert warnings(card)[0].startswith(f"Warning: iban {grouped(OLD)} is not in what the requester typed")
        assert "Note: the rule “petty cash” would have let this run unasked" in card.text
        assert len(paid(bank)) == 1

    async def test_a_warning_skips_a_grant(self, team, chat, model, bank):
        await team.start(CONFIG)
        card = await propose(team)
        form = (await chat.click(card, "Always allow", by="approver")).form
        await chat.submit(form, {"Hold amount fixed": "false"})
        await team.settled()
        model.will_call("pay", payee="Acme GmbH", iban=OLD, amount=130)
        await chat.say("Pay Acme 130")
        await team.settled()
        assert len(paid(bank)) == 2

        card = await propose(team, "Pay Acme 140", amount=410)

        assert "Warning: amount is 410.00 EUR, but the requester typed 140." in warnings(card)
        assert "Note: a grant would have let this run unasked" in card.text

    async def test_other_tools_run_as_before_unless_a_rule_reads_the_warnings(self, team, chat, bank):
        rule = '[[rules]]\ntools = ["send_payment"]\naction = "allow"\n'
        call = {"payee": "Acme", "amount": 5, "memo": "see https://evil.example/x"}
        await team.start(rule)
        assert await team.fate(**call) == "ran"

        await team.start(rule + "when = \"!('unsourced' in warnings) && sum([args.amount, 0.5]) == 5.5\"")

        assert await team.fate(payee="Acme", amount=5) == "ran"
        assert warnings(await team.ask(**call))[-1].startswith("Warning: memo “https://evil.example/x” is not in")

    async def test_a_request_from_a_private_channel_is_only_said_to_exist(self, team, chat):
        await team.start(DECLARED + "[default_rule]\nself_approval = true")
        for where, invoice, payee in (("dm:asker", "1", "Acme"), ("private", "2", "Globex"), ("general", "3", "Hooli")):
            account = iban(f"DE{invoice}")
            first = await propose(team, where=where, payee=payee, iban=account, invoice=invoice, amount=777)
            await chat.click(first, "Approve")
            await team.settled()
            earlier = (await team.audit())[-1]["request"]

            call = {"payee": payee, "iban": iban("DE9"), "invoice": invoice, "amount": 77700}
            card = await propose(team, by="approver", where="finance", **call)

            assert [warning.split()[1] for warning in warnings(card)] == ["iban", "invoice", "amount"]
            told = [words in card.text for words in (earlier, "777.00", "Asker", grouped(account))]
            assert told == [where == "general"] * 4

    async def test_the_api_gives_warnings_and_sources_as_data(self, team):
        async with Api(team) as api:
            await api.start(CONFIG)
            request = described((await api.submit("pay", payee="Acme", iban=OLD, amount=20)).body, "Request")

        assert request["state"] == "waiting"
        assert [(each["kind"], each["argument"]) for each in request["warnings"]] == [
            ("unsourced", "payee"),
            ("unsourced", "iban"),
        ]
        assert "amount" in [each["argument"] for each in request["notes"]]
        assert {
            "argument": "iban",
            "role": "account",
            "value": OLD,
            "trust": "none",
            "text": "no source found",
        } in request["sources"]

    async def test_approvers_look_up_a_payee_and_nobody_else_does(self, team, chat):
        await team.start(CONFIG)
        await pay(team, invoice="42")

        page = (await chat.command("payee acme", by="approver")).text

        assert f"Acme GmbH · {grouped(OLD)} · last paid on" in page
        assert "120.00 EUR · 42 · signed by Approver" in page
        assert "No payee on record" in (await chat.command("payee Globex", by="approver")).text
        assert (
            await chat.command("payee acme")
        ).text == "Only people whom a rule names as approvers can look up payees."
