"""A request is routed by the rules in force when it runs, and nothing runs while calls are paused."""

import pytest

from tests.support.team import OPERATOR, slack_only, sqlite_only

pytestmark = slack_only


async def test_a_waiting_request_that_new_rules_deny_is_closed(team, chat, bank):
    await team.start()
    card = await team.ask()

    await team.start('rules = [{ name = "freeze", tools = ["send_*"], action = "deny" }]')

    await chat.changed(card, "Refused. It did not run.\nThe rule “freeze” forbids this call.")
    assert (await chat.click(card, "Approve")).note == "This request was refused by the rules, so nothing was changed."
    assert bank.calls == []


async def test_a_vote_counts_only_if_its_voter_is_an_approver_under_the_new_rules(team, chat, bank):
    await team.start('default_rule = { approvers = ["<approver>", "<second>"], quorum = 2 }')
    card = await team.ask()
    await chat.click(card, "Approve", by="approver")

    await team.start('default_rule = { approvers = ["<colleague>", "<second>"], quorum = 2 }')
    await chat.click(card, "Approve", by="second")

    await chat.changed(card, "Can sign: @Colleague, @Second\nSigned: 1 of 2 · @Second")
    assert bank.calls == []


async def test_a_new_allow_rule_does_not_run_what_people_were_asked_about(team, chat, bank):
    await team.start()
    card = await team.ask()
    await team.start('rules = [{ tools = ["*"], action = "allow" }]')
    await team.still_talks()
    assert bank.calls == []

    await chat.click(card, "Approve")
    await chat.changed(card, "Done.")


async def test_a_pause_holds_every_call_and_loses_none(team, chat, model, bank):
    await team.start('rules = [{ tools = ["get_*"], action = "allow" }]')
    card = await team.ask()
    await team.service.approvals.pause(OPERATOR)

    await chat.click(card, "Approve")
    await chat.changed(card, "Approved by @Asker. Tool calls are paused. It will run when they are resumed.")
    model.will_call("get_balance")
    await chat.say("Balance?")
    await chat.expect("Not executed yet: an operator has paused all tool calls.")
    await team.still_talks()
    assert bank.calls == []

    assert await team.service.approvals.resume(OPERATOR) == 2

    await chat.changed(card, "Done.")
    await chat.expect("Balance: 1000 EUR.")
    assert sorted(name for name, _ in bank.calls) == ["get_balance", "send_payment"]


async def test_a_signed_call_that_was_held_meets_stricter_rules_before_it_runs(team, chat, bank):
    await team.start()
    card = await team.ask()
    await team.service.approvals.pause(OPERATOR)
    await chat.click(card, "Approve")
    await chat.changed(card, "paused")

    await team.start('default_rule.approvers = ["<approver>"]')
    await team.service.approvals.resume(OPERATOR)

    card = await chat.changed(card, "Can sign: @Approver\nSigned: 0 of 1")
    assert bank.calls == []
    await chat.click(card, "Approve", by="approver")
    await chat.changed(card, "Approved by @Approver. Done.")


async def test_an_allowed_call_that_was_held_gets_a_card_under_stricter_rules(team, chat, model, bank):
    await team.start('rules = [{ tools = ["*"], action = "allow" }]')
    await team.service.approvals.pause(OPERATOR)
    model.will_call("send_payment", payee="Acme", amount=1)
    await chat.say("Pay")
    await team.settled()

    await team.start()
    await team.service.approvals.resume(OPERATOR)

    await chat.card()
    assert bank.calls == []


async def test_a_lower_quorum_does_not_run_a_request_that_is_past_its_new_deadline(team, chat, bank):
    await team.start('default_rule = { approvers = ["<approver>", "<second>"], quorum = 2 }')
    card = await team.ask()
    await chat.click(card, "Approve", by="approver")
    team.skip(days=2)

    await team.start('default_rule = { approvers = ["<approver>", "<second>"], expires_after = "1h" }')

    await chat.changed(card, "Expired")
    assert bank.calls == []


async def test_a_preview_that_the_pause_stopped_is_made_on_resume(team, chat):
    await team.start('default_rule.preview = { tool = "get_invoice", args = { id = "args.payee" } }')
    await team.service.approvals.pause(OPERATOR)
    card = await team.ask()
    assert "Tool calls are paused." in card.text

    await team.service.approvals.resume(OPERATOR)

    await chat.changed(card, "Invoice Acme: Acme Ltd.")


@sqlite_only
async def test_a_grant_stays_with_its_rule_when_another_takes_its_number(team, chat):
    def rules(*conditions):
        offer = {"tools": "send_payment", "buttons": ["approve", "always"]}
        return [offer | {"when": condition} for condition in conditions]

    await team.start(rules=rules("args.amount < 200"))
    form = (await chat.click(await team.ask(), "Always allow")).form
    await chat.submit(form, {"Hold amount fixed": "false"})
    await team.settled()

    await team.start(rules=rules("args.amount >= 200", "args.amount < 200"))

    assert [await team.fate(payee="Acme", amount=amount) for amount in (90_000, 90)] == ["waits", "ran"]


@sqlite_only
async def test_a_request_does_not_escalate_again_when_its_rule_only_moves(team, chat):
    rule = {"approvers": chat.user("approver"), "escalate_after": "1h", "escalate_to": chat.user("second")}
    rules = [rule | {"tools": tool} for tool in ("book_hotel", "send_payment")]
    await team.start(rules=rules, default_rule=rule)
    card = await team.ask()
    team.skip(hours=2)
    await chat.expect("Escalated")
    await team.settled()

    await team.start(rules=rules[::-1], default_rule=rule)

    assert "(escalated)" in (await chat.changed(card, "Rule: rule 1")).text
    await chat.click(card, "Approve", by="second")
    await chat.changed(card, "Done.")
    assert [record["event"] for record in await team.audit()].count("escalated") == 1


@sqlite_only
async def test_a_form_that_was_opened_in_cents_is_not_read_in_euros(team, chat, bank):
    await team.start()
    form = (await chat.click(await team.ask(payee="Acme", amount=1250, currency="EUR"), "Edit")).form
    await team.start(
        default_rule={"money": {"amount": "args.amount", "currency": "args.currency", "minor_units": True}}
    )

    response = await chat.submit(form, {"memo": "March"})

    await team.settled()
    assert bank.calls == []
    assert "changed while this form was open" in response.words


@sqlite_only
async def test_an_escalation_that_new_rules_or_an_edit_cause_is_on_the_record(team, chat):
    def rule(approver, deputy):
        return {"approvers": chat.user(approver), "escalate_after": "8h", "escalate_to": chat.user(deputy)}

    await team.start(default_rule=rule("approver", "second"))
    card = await team.ask()
    await chat.submit((await chat.click(card, "Edit", by="approver")).form, {"amount": "130"})
    await chat.changed(card, "Can sign: @Second (escalated)")

    await team.start(default_rule=rule("approver", "colleague") | {"name": "new"})
    await chat.changed(card, "Can sign: @Colleague (escalated)")

    records = await team.audit()
    assert [record["event"] for record in records] == ["asked", "edited", "escalated", "rejudged", "escalated"]
    assert [record["to"][-1] for record in records if "to" in record] == [chat.user("second"), chat.user("colleague")]


@sqlite_only
@pytest.mark.parametrize(
    ("action", "words"),
    [("deny", "send_payment was not run. The rule “now” forbids"), ("allow", "Note: the call to send_payment failed.")],
)
async def test_the_asker_is_told_when_a_held_call_without_a_card_comes_to_nothing(team, chat, bank, action, words):
    await team.start(rules=[{"tools": "*", "action": "allow"}])
    await team.service.approvals.pause(OPERATOR)
    await team.fate(payee="Acme", amount=1)
    bank.fail("send_payment", "Insufficient funds.")

    await team.start(rules=[{"name": "now", "tools": "*", "action": action}])
    await team.service.approvals.resume(OPERATOR)
    await team.settled()

    assert any(words in seen.text for seen in chat.messages())


def escalating(chat, after="1h", to="second", **keys):
    return {"approvers": chat.user("approver"), "escalate_after": after, "escalate_to": chat.user(to)} | keys


@sqlite_only
async def test_a_rule_that_takes_anothers_number_does_not_inherit_its_escalation(team, chat):
    old = escalating(chat, tools="*")
    await team.start(rules=[old], default_rule={"action": "deny"})
    card = await team.ask()
    team.skip(hours=2)
    await chat.expect("Escalated")

    await team.start(rules=[escalating(chat, "3d", "colleague", tools="send_*"), old], default_rule={"action": "deny"})

    assert (await chat.click(card, "Approve", by="colleague")).note == "You are not an approver for this request."


@sqlite_only
async def test_a_deadline_that_passed_in_downtime_calls_on_nobody_whom_the_new_rules_dropped(team, chat):
    await team.start(default_rule=escalating(chat))
    await team.ask(at="private")
    await team.settled()
    await team.stop()
    team.skip(hours=2)

    await team.start(default_rule=escalating(chat, to="colleague"))

    await chat.changed(await chat.expect("Escalated", "private"), "by @Colleague")
    await team.settled()
    escalations = [record["to"] for record in await team.audit() if record["event"] == "escalated"]
    assert escalations == [[chat.user("approver"), chat.user("colleague")]]
    assert chat.messages("dm:second") == []


@sqlite_only
async def test_an_escalation_that_makes_a_kept_signature_count_runs_the_call(team, chat):
    await team.start(default_rule={"approvers": [chat.user("second"), chat.user("colleague")], "quorum": 2})
    card = await team.ask()
    await chat.click(card, "Approve", by="second")
    approvers = [chat.user("approver"), chat.user("colleague")]
    await team.start(default_rule=escalating(chat, approvers=approvers, quorum=2))
    await chat.click(card, "Approve", by="approver")

    team.skip(hours=2)

    await chat.changed(card, "Approved by @Second, @Approver. Done.")
