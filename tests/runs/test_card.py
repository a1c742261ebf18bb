"""Four or more calls share a card, and each stays a request of its own."""

import asyncio
import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest

from agent_core.approvals import deadlines
from tests.support.chat import until
from tests.support.runs import CHECKED, FINANCE, MAPPED, MONEY, paid, payment, payments, propose, sheet, upload
from tests.support.team import slack_only, sqlite_only


def everything(chat, where="general"):
    return "\n".join(seen.text for seen in chat.messages(where))


async def fill_in(chat, card, button, by="approver", **values):
    return await chat.submit((await chat.click(card, button, by=by)).form, values)


@sqlite_only
@pytest.mark.parametrize(("memo", "gap"), [("A", "\n"), ("Rent for the second quarter", "\n\n")])
async def test_rows_that_would_wrap_on_a_phone_stand_apart(team, chat, memo, gap):
    await team.start(FINANCE + MONEY)
    await propose(team, [payment(number, memo=memo) for number in range(1, 5)])

    assert f'"{memo}"{gap}2 | "Vendor 2"' in (await chat.card(button="Approve all")).text


async def test_a_run_of_30_takes_few_messages_one_click_and_one_answer(team, chat, model, bank):
    await team.start("limits.waiting_per_person = 2\n" + FINANCE + MONEY)
    rows = [*payments(29), payment(30, currency="USD")]
    await propose(team, rows)

    card = await chat.card(button="Approve all")
    shown = everything(chat)
    assert "Approval needed: 30 calls to send_payment" in shown
    assert "Total: 3,335.00 EUR and 130.00 USD" in shown
    assert '7 | "Vendor 7" | 107 | "EUR" | "INV-7007"' in shown
    assert all(row["memo"] in shown for row in rows)
    assert (await chat.click(card, "Approve all")).note == "You asked for this, so someone else must approve it."

    model.will_say("All paid.")
    await chat.click(card, "Approve all", by="approver")
    await chat.expect("All paid.")
    await team.settled()

    assert paid(bank) == rows
    assert "Done: 30 calls to send_payment" in everything(chat)
    assert "Ran: 30 (rows 1-30), 3,335.00 EUR and 130.00 USD" in everything(chat)
    assert len(chat.messages()) <= 4
    assert len(model.requests) == 2
    assert "call_for_each_row" not in json.dumps(model.requests[0])
    assert "30 of 30 ran (rows 1-30, 3,335.00 EUR and 130.00 USD)" in team.sent()
    assert sum(record["event"] == "voted" for record in await team.audit()) == 30
    assert "already run" in (await chat.click(card, "Approve all", by="second")).note


@sqlite_only
async def test_a_long_sheet_is_carded_with_its_rows_in_a_file_and_the_model_is_told_little(team, chat, model, bank):
    await team.start(FINANCE + CHECKED)
    rows = [payment(1, payee="=Vendor"), *payments(120)[1:]]
    await upload(team, rows)

    card = await chat.card(button="Approve all")
    assert model.requests[0]["tools"][-1]["function"]["name"] == "call_for_each_row"
    assert "From the file march.csv" in card.text
    assert "Warning" not in card.text
    name = next(word for word in card.text.split() if word.startswith("run_") and ".csv" in word).rstrip(".")
    listed = list(csv.DictReader(io.StringIO(chat.open_file(card, name, "approver").decode("utf-8-sig"))))
    assert [row["memo"] for row in listed] == [row["memo"] for row in rows]
    assert listed[0]["payee"] == "'=Vendor"

    await chat.click(card, "Approve all", by="approver")
    await chat.changed(card, "Ran: 120 (rows 1-120)")
    await team.settled()
    assert paid(bank) == rows
    assert sum(len(each["content"]) for each in model.requests[-1]["messages"] if each["role"] == "tool") < 2500
    assert len(chat.messages()) <= 4


@slack_only
@sqlite_only
async def test_calls_are_grouped_by_rule_and_three_get_a_card_each(team, chat):
    large = '[[rules]]\ntools = ["send_payment"]\nwhen = "args.amount > 104"\napprovers = ["<second>"]\n'
    await team.start(FINANCE + large)
    await propose(team, payments(7))
    await team.settled()

    assert [seen.buttons[0] for seen in chat.messages()] == ["Approve all", "Approve", "Approve", "Approve"]


@slack_only
@sqlite_only
async def test_rows_for_one_invoice_are_both_listed_first_and_left_out(team, chat, bank):
    await team.start(FINANCE + CHECKED)
    rows = [*payments(4), payment(2, amount=555)]
    await upload(team, rows)

    card = await chat.card(button="Approve all")
    assert "Warning: row 2: memo" in card.text
    assert "Approve all leaves out rows 2, 5, for the warnings." in card.text
    assert "Approve all signs 3 of the 5 rows, for 308.00 EUR." in card.text
    assert card.text.index('5 | "Vendor 2"') < card.text.index('1 | "Vendor 1"')

    response = await chat.click(card, "Approve all", by="approver")
    assert response.note == "You signed rows 1, 3-4. Left out for the warnings: rows 2, 5."
    await chat.expect("Noted: Row 1")
    assert paid(bank) == [rows[0], *rows[2:4]]
    assert response.about.removeprefix("a run of 5 calls for 965.00 EUR · ") in card.text
    card = await chat.changed(card, "Ran: 3")
    assert ("Approve all" in card.buttons, "Approve all" in card.text) == (False, False)


@slack_only
@sqlite_only
async def test_the_same_payments_again_are_all_warned_of(team, chat):
    await team.start(FINANCE)
    await propose(team, payments(4))
    await chat.click(await chat.card(button="Approve all"), "Approve all", by="approver")
    await chat.expect("Noted: Row 1")
    await propose(team, payments(4))

    again = await chat.card(button="Open a row")
    assert "Warning: row 1: an identical call already ran" in again.text
    assert "Approve all" not in again.buttons


@sqlite_only
async def test_a_signature_covers_only_the_rows_that_were_shown(team, chat, model, bank):
    await team.start(FINANCE + MONEY)
    await propose(team, payments(6))
    first = await chat.card(button="Approve all")

    assert "such as 3, 7" in (await fill_in(chat, first, "Leave rows out", Rows="two")).words
    assert "no row 9" in (await fill_in(chat, first, "Leave rows out", Rows="2, 9")).words
    await fill_in(chat, first, "Leave rows out", Rows="2 - 3", Reason="Disputed")
    await fill_in(chat, first, "Open a row", Rows="6")
    own = await chat.card()
    await fill_in(chat, own, "Edit", amount="9000")
    assert "has changed since you saw it" in (await chat.click(first, "Approve all", by="second")).note

    card = await chat.changed(first, "5 calls")
    assert "Rejected: 2 (rows 2-3), 205.00 EUR, by @Approver" in card.text
    await chat.click(card, "Approve all", by="second")
    await chat.expect("Their reason")
    assert paid(bank) == [payment(1), payment(4), payment(5)]
    assert len(model.requests) == 2

    await chat.click(await chat.changed(own, "9000"), "Approve", by="second")
    await chat.expect("Noted: Paid 9000 to Vendor 6.")


@slack_only
@sqlite_only
async def test_rows_go_out_four_at_a_time_and_the_card_ends_with_what_failed(team, chat, bank):
    await team.start(FINANCE + MONEY)
    await propose(team, payments(9))
    card, answering = await chat.card(button="Approve all"), bank.hold("send_payment")
    bank.fail("send_payment", "No funds.")

    await chat.click(card, "Approve all", by="approver")
    await bank.received(4)
    await chat.changed(card, "Sent: 0 of 9. Running…")
    assert paid(bank) == payments(4)

    answering.set()
    ended = await chat.changed(card, "Failed: 9 (rows 1-9), 945.00 EUR")
    assert "Rows 1-9: “No funds.”" in ended.text


@slack_only
@sqlite_only
async def test_each_stage_signs_the_run_once_and_is_called_once(team, chat, bank, monkeypatch):
    fire, has_signed = deadlines.fire, asyncio.Event()

    async def fire_late(request, routing):
        """Each row calls its stage in a job of its own. In a long run, someone may sign before the last has."""
        if request.row > 1:
            await has_signed.wait()
        await fire(request, routing)

    monkeypatch.setattr(deadlines, "fire", fire_late)
    await team.start("""
        [default_rule]
        stages = [
          { name = "manager", approvers = ["<colleague>"] },
          { name = "finance", approvers = ["<approver>", "<second>"], quorum = 2, channel = "<#finance>" },
        ]""")
    await propose(team, payments(5))
    card = await chat.card(button="Approve all")
    assert "not your turn yet" in (await chat.click(card, "Approve all", by="approver")).note

    await chat.click(card, "Approve all", by="colleague")
    theirs = await chat.card("finance", "Approve all")
    await chat.click(theirs, "Approve all", by="approver")
    assert "already signed" in (await chat.click(theirs, "Approve all", by="approver")).note
    has_signed.set()
    await chat.changed(theirs, "finance: 1 of 2")
    await team.settled()
    assert (bank.calls, len(chat.messages("finance"))) == ([], 1)

    await chat.click(theirs, "Approve all", by="second")
    await chat.changed(card, "Ran: 5")
    assert paid(bank) == payments(5)


@slack_only
@sqlite_only
async def test_a_run_is_listed_once_reminded_of_once_and_expires_with_one_answer(team, chat, model):
    await team.start(FINANCE + 'default_rule.remind_after = "2h"\ndefault_rule.expires_after = "2d"')
    await propose(team, payments(12))
    card = await chat.card(button="Approve all")

    waiting = await chat.command("waiting", by="approver")
    assert waiting.text.count("send_payment in a run of 12 calls · Waiting: 12") == len(waiting.buttons) == 1
    assert (await chat.command("requests")).text.count("send_payment") == 1
    await chat.click(waiting, "Send me the card", by="approver")
    await chat.card("dm:approver", "Approve all")

    team.skip(hours=3)
    await until(lambda: _count(team, "reminded", 12))
    await team.settled()
    assert everything(chat).count("Reminder: a run of 12 calls to send_payment") == 1

    team.skip(days=2)
    expired = await chat.changed(card, "Expired: 12 (rows 1-12)")
    await team.settled()
    assert len(model.requests) == 2
    assert (await chat.command("requests")).text.count("Expired: 12") == 1
    await fill_in(chat, expired, "Open a row", by="asker", Rows="3")
    assert "Vendor 3" in (await chat.card(button="Ask again")).text


async def _count(team, event, wanted):
    return sum(record["event"] == event for record in await team.audit()) == wanted


@slack_only
@sqlite_only
async def test_new_rules_move_the_whole_run_to_one_new_card(team, chat, bank):
    await team.start(FINANCE)
    await propose(team, payments(6))
    old = await chat.card(button="Approve all")

    await team.start('default_rule = { approvers = ["<second>"], reject_reason = true }')
    await chat.changed(old, "replaced by a newer one")
    new = await chat.changed(await chat.card(button="Approve all"), "6 calls")
    assert "no rows any more" in (await chat.click(old, "Approve all", by="approver")).note

    await fill_in(chat, new, "Reject all", by="second", Reason="Next month")
    await chat.changed(new, "Rows 1-6: “Next month”")
    assert bank.calls == []


@slack_only
@sqlite_only
async def test_a_run_whose_card_cannot_be_posted_is_refused_whole(team, chat):
    await team.start(FINANCE + 'default_rule.channel = "<#closed>"')
    await propose(team, payments(5))

    await chat.expect("Refused: 5 (rows 1-5)")
    await team.settled()
    assert everything(chat).count("Calls to send_payment were not run") == 1


@slack_only
@sqlite_only
async def test_a_sheet_with_a_date_is_signed_now_and_goes_out_then_a_few_at_a_time(team, chat, model, bank):
    await team.start(FINANCE + MONEY)
    due = datetime.now(UTC).replace(hour=9, minute=0) + timedelta(days=3)
    mapping = json.dumps({"file": 1, "tool": "send_payment", "arguments": MAPPED})
    model.will_call("call_later", tool="call_for_each_row", arguments=mapping, date=str(due.date()))
    await chat.say("Pay these in three days", files={"march.csv": sheet(payments(7))})
    card = await chat.card(button="Approve all")
    assert "Date: <time>" in card.text

    await chat.click(card, "Approve all", by="approver")
    await fill_in(chat, await chat.changed(card, "Scheduled: 7 calls"), "Leave rows out", Rows="1")
    assert (await chat.command("scheduled")).text.count("send_payment") == 1
    answering = bank.hold("send_payment")
    team.skip(hours=(due.timestamp() - team.now()) / 3600 + 1)
    await chat.changed(card, "Sent: 0 of 6")
    await bank.received(4)
    assert len(bank.calls) == 4

    answering.set()
    await chat.changed(card, "Ran: 6 (rows 2-7)")
