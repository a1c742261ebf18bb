"""Runs where they meet stages, cover, dates, budgets and reloads."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.runs.test_card import fill_in
from tests.support.chat import until
from tests.support.runs import CHECKED, FINANCE, MAPPED, MONEY, paid, payment, payments, propose, sheet, upload
from tests.support.team import slack_only, sqlite_only

pytestmark = sqlite_only

STAGES = """
[default_rule]
remind_after = "2h"
stages = [
  { name = "manager", approvers = ["<colleague>"] },
  { name = "finance", approvers = ["<approver>"], channel = "<#finance>" },
]
"""
DAY = (datetime.now(UTC) + timedelta(days=3)).date()


async def upload_for_a_date(team, rows):
    mapping = json.dumps({"file": 1, "tool": "send_payment", "arguments": MAPPED})
    team.model.will_call("call_later", tool="call_for_each_row", arguments=mapping, date=str(DAY))
    await team.chat.say("Pay these in three days", files={"march.csv": sheet(rows)})
    return await team.chat.card(button="Approve all")


async def recorded(team, event, times):
    async def is_there():
        return sum(record["event"] == event for record in await team.audit()) >= times

    await until(is_there)
    await team.settled()


def without_buttons(chat, where="general"):
    return [seen.text for seen in chat.messages(where) if not seen.buttons and "replaced" not in seen.text]


@slack_only
async def test_a_reload_that_adds_stages_gives_the_run_one_new_card_and_one_reminder(team, chat, bank):
    await team.start(FINANCE)
    await propose(team, payments(6))
    await chat.card(button="Approve all")

    await team.reload(STAGES)
    await recorded(team, "rejudged", 6)
    card = await chat.changed(await chat.card(button="Approve all"), "6 calls")
    assert without_buttons(chat) == []
    team.skip(hours=3)
    await recorded(team, "reminded", 6)
    assert sum("Reminder" in text for text in without_buttons(chat)) == 1

    await chat.click(card, "Approve all", by="colleague")
    await chat.click(await chat.card("finance", "Approve all"), "Approve all", by="approver")
    await chat.changed(card, "Ran: 6")
    assert paid(bank) == payments(6)


@slack_only
async def test_a_run_that_missed_its_date_goes_through_its_stages_again_on_one_new_card(team, chat, bank):
    await team.start(STAGES + MONEY)
    await chat.click(card := await upload_for_a_date(team, payments(6)), "Approve all", by="colleague")
    await chat.click(await chat.card("finance", "Approve all"), "Approve all", by="approver")
    await chat.changed(card, "Scheduled")

    team.skip(days=5)
    await recorded(team, "signatures_cancelled", 6)
    again = await chat.changed(await chat.card(button="Approve all"), "6 calls")
    assert (bank.calls, without_buttons(chat)) == ([], [])

    await chat.click(again, "Approve all", by="colleague")
    await chat.click(await chat.card("finance", "Approve all"), "Approve all", by="approver")
    await chat.changed(again, "Ran: 6")
    assert paid(bank) == payments(6)


async def test_rejecting_the_warned_rows_of_a_dated_run_keeps_the_signed_ones_and_every_reason(team, chat, bank):
    await team.start(FINANCE + CHECKED)
    card = await upload_for_a_date(team, [*payments(4), payment(2, amount=555)])
    await chat.click(card, "Approve all", by="approver")

    await fill_in(chat, await chat.changed(card, "Approved by"), "Reject all", Reason="Billed twice")
    await fill_in(chat, await chat.changed(card, "Billed twice"), "Leave rows out", Rows="4", Reason="Paid by hand")
    await chat.changed(card, "Paid by hand")

    team.skip(hours=(datetime(DAY.year, DAY.month, DAY.day, 10, tzinfo=UTC).timestamp() - team.now()) / 3600)
    await chat.changed(card, "Ran: 2")
    assert paid(bank) == [payment(1), payment(3)]


@slack_only
@pytest.mark.parametrize("signers", [["approver"], ["approver", "second"]], ids=["quorum 1", "quorum 2"])
async def test_a_stage_is_called_again_when_a_dated_run_loses_a_signature(team, chat, signers):
    config = (
        MONEY
        + f"""
        [default_rule]
        expires_after = "7d"
        self_approval = true
        stages = [
          {{ name = "manager", approvers = ["<colleague>"] }},
          {{ name = "finance", approvers = ["<finance-group>"], quorum = {len(signers)}, channel = "<#finance>" }},
        ]
        """
    )
    chat.set_finance_group(*signers)
    await team.start(config)
    await chat.click(card := await upload_for_a_date(team, payments(4)), "Approve all", by="colleague")
    theirs = await chat.card("finance", "Approve all")
    await team.settled()
    for signer in signers:
        await chat.click(theirs, "Approve all", by=signer)
    await chat.changed(card, "Scheduled")

    chat.set_finance_group(*signers[:-1], "asker")
    await team.start(config + '[[rules]]\ntools = ["get_invoice"]\naction = "allow"')

    await chat.expect("Your turn", "finance")
    await chat.changed(card, "Approval needed: 4 calls")
    await team.settled()
    assert sum("Your turn" in seen.text for seen in chat.messages("finance")) == 1


async def test_a_delegate_gets_a_long_run_and_its_file_by_dm_and_hears_of_it_as_one(team, chat, bank):
    await team.start(STAGES.replace('"<colleague>"', '"<second>"') + MONEY)
    await upload(team, rows := [payment(n, memo=f"INV-{n} " + "and so on " * 70 + "etc") for n in range(1, 6)])
    await chat.click(await chat.card(button="Approve all"), "Approve all", by="second")
    await chat.card("finance", "Approve all")

    await chat.command(f"away {chat.user('colleague')} {DAY}", by="approver")
    await chat.expect("1 request waits", "dm:colleague")
    await chat.click(await chat.command("waiting", by="colleague"), "Send me the card", by="colleague")
    await team.settled()  # the card that they asked for replaces the one that the cover brought
    copy = await chat.card("dm:colleague", "Approve all")
    name = next(word for word in copy.text.split() if word.startswith("run_") and ".csv" in word).rstrip(".")
    assert b"INV-5" in chat.open_file(copy, name, "colleague")
    await chat.click(copy, "Approve all", by="colleague")

    assert "in place of" in (await chat.changed(copy, "Ran: 5")).text
    assert paid(bank) == rows


@slack_only
async def test_a_run_says_which_rows_did_not_fit_a_budget(team, chat, bank):
    petty = """
        [[rules]]
        name = "petty"
        tools = ["send_payment"]
        when = "args.amount < 500"
        action = "allow"
        budget = { sum = "args.amount", limit = 150, per = "month" }"""
    await team.start(FINANCE + MONEY + petty)
    await propose(team, [payment(1, amount=900), *payments(5)[1:]])

    card = await chat.card(button="Approve all")
    assert "rows 3-5: this does not fit the budget of the rule “petty”: 48.00 EUR of 150.00 EUR" in card.text
    await bank.received()
    assert paid(bank) == [payment(2)]


@slack_only
async def test_each_stage_is_reminded_of_the_rows_that_wait_for_it(team, chat):
    await team.start(STAGES + CHECKED)
    await upload(team, [*payments(4), payment(2, amount=555)])
    await chat.click(await chat.card(button="Approve all"), "Approve all", by="colleague")
    await chat.card("finance", "Approve all")

    team.skip(hours=3)

    waits = "to send_payment for @Asker is still waiting for approval by"
    await chat.expect(f"Reminder: a run of 2 calls {waits} @Colleague.")
    await chat.expect(f"Reminder: a run of 3 calls {waits} @Approver.", "finance")


@slack_only
async def test_a_long_run_that_new_rules_move_leaves_no_trail_of_files(team, chat):
    await team.start(FINANCE + MONEY)
    await upload(team, [payment(n, memo=f"INV-{n} " + "and so on " * 40 + "etc") for n in range(1, 25)])
    await chat.card(button="Approve all")

    await team.reload(STAGES + MONEY)
    await recorded(team, "rejudged", 24)

    (card,) = [seen for seen in chat.messages() if seen.buttons]
    name = next(word for word in card.text.split() if word.startswith("run_") and ".csv" in word).rstrip(".")
    assert chat.open_file(card, name, "colleague").count(b"INV-") == 24
    assert sum(not seen.text for seen in chat.messages()) <= 3  # the old card's, and the new one's first and last
