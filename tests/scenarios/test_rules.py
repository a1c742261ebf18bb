"""Which calls run unasked, which wait and which are refused."""

import asyncio

import pytest

from tests.support.bank import Bank
from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only

PETTY_CASH = """
[[rules]]
name = "petty cash"
tools = ["send_payment"]
when = "args.amount <= 50"
action = "allow"
"""


async def fate(team, tool="send_payment", /, by="asker", at="general", **args):
    """Propose a call and say what became of it."""
    before, asked = len(team.bank.calls), len(team.model.requests)
    team.model.will_call(tool, **args)
    await team.chat.say("Go on", by=by, where=at)
    await team.settled()
    if len(team.bank.calls) > before:
        return "ran"
    return "waits" if len(team.model.requests) == asked + 1 else team.told()


@sqlite_only
async def test_the_first_matching_rule_wins_and_conditions_read_arguments_user_and_channel(team, chat):
    await team.start("""
        groups.finance = ["<finance-group>"]
        rules = [
            { tools = ["bank.book_*"], when = "!('finance' in user.groups)", action = "deny" },
            { tools = ["price_query"], when = "channel.is_dm && tool.server == 'bank'", action = "allow" },
            { tools = ["send_payment"], when = "args.amount < 10 && user.id == '<asker>'", action = "allow" },
            { tools = ["book_hotel"], action = "allow" },
        ]
    """)

    assert (
        await fate(team, "book_hotel", hotel="Ritz", nights=1) == "Not executed. The rule “rule 1” forbids this call."
    )
    await chat.expect("book_hotel was not run. The rule “rule 1” forbids this call.")
    assert await fate(team, "book_hotel", by="approver", hotel="Ritz", nights=1) == "ran"
    assert await fate(team, "price_query", at="dm:asker", item="tea") == "ran"
    assert await fate(team, "price_query", item="tea") == "waits"
    assert await fate(team, payee="Acme", amount=9.99) == "ran"
    assert await fate(team, payee="Acme", amount=9.99, by="colleague") == "waits"


@sqlite_only
@pytest.mark.parametrize(
    ("args", "why"),
    [({}, "reads 'amount', which is missing"), ({"amount": "5000"}, "met a value of the wrong type")],
)
async def test_a_condition_that_cannot_be_evaluated_refuses_and_never_falls_to_a_weaker_rule(team, bank, args, why):
    bank.add("wire", {"type": "object", "properties": {"amount": {}}})
    await team.start("""
        rules = [{ name = "large", tools = ["wire"], when = "args.amount > 1000" }, { tools = ["*"], action = "allow" }]
    """)
    told = await fate(team, "wire", **args)
    assert told == f"Not executed. The rule “large” cannot judge this call: `args.amount > 1000` {why}."


@sqlite_only
async def test_a_read_only_hint_counts_only_from_a_trusted_server(team):
    await team.start()
    assert await fate(team, "get_balance") == "waits"
    await team.start("mcp.bank.trust_read_only = true")
    assert await fate(team, "get_invoice", id="1") == "ran"
    assert await fate(team, "price_query", item="tea") == "waits"


@sqlite_only
async def test_a_rule_holds_under_a_tools_alias_and_arguments_never_choose_the_tool(team, chat, bank):
    bank.add("files.delete", {"type": "object"})
    bank.add("get_thing", {"type": "object", "properties": {"tool_name": {"type": "string"}}})
    await team.start('rules = [{ tools = ["files.delete"] }, { tools = ["*"], action = "allow" }]')

    assert await fate(team, "get_thing", tool_name="files.delete") == "ran"
    (alias,) = [name for tool in team.model.requests[0]["tools"] if "delete" in (name := tool["function"]["name"])]
    assert await fate(team, alias) == "waits"
    assert bank.calls == [("get_thing", {"tool_name": "files.delete"})]
    await chat.click(await chat.card(), "Approve")
    await bank.received(2)
    assert bank.calls[1] == ("files.delete", {})


@sqlite_only
async def test_a_built_in_tool_runs_unasked_unless_a_rule_names_it(team):
    await team.start('rules = [{ tools = ["*"], action = "deny" }]')
    assert "0.3" in await fate(team, "calculator", expression="0.1 + 0.2")
    await team.start('rules = [{ tools = ["calculator"] }]')
    assert await fate(team, "calculator", expression="1 + 1") == "waits"


async def test_a_budget_is_exact_per_requester_and_rolls(team):
    await team.start(PETTY_CASH + 'budget = { sum = "args.amount", limit = 0.3, per = "24h" }')

    assert await fate(team, payee="A", amount=0.1) == "ran"
    assert await fate(team, payee="B", amount=0.2) == "ran"  # as floats, the two would be over
    assert await fate(team, payee="C", amount=-40) == "ran"
    assert await fate(team, payee="D", amount=0.01) == "waits"
    assert await fate(team, payee="D", amount=0.01, by="colleague") == "ran"
    team.skip(hours=25)
    assert await fate(team, payee="E", amount=0.3) == "ran"


async def test_calls_at_the_same_moment_cannot_share_the_last_of_a_budget(team, chat, model, bank):
    await team.start(PETTY_CASH + 'budget = { limit = 3, per = "1h" }', slack={"conversation": "thread"})

    def pay_whoever_is_named(body):
        last = body["messages"][-1]
        if last["role"] == "tool":
            return {"content": "Paid."}
        return {"tool_calls": [model.call("send_payment", {"payee": last["content"], "amount": 1})]}

    model.respond = pay_whoever_is_named
    await asyncio.gather(*(chat.say(f"payee {number}") for number in range(12)))
    await team.settled()

    assert len(bank.calls) == 3
    assert sum("Approve" in seen.buttons for seen in chat.messages()) == 9


@sqlite_only
async def test_budgets_are_kept_per_currency(team):
    await team.start(
        PETTY_CASH
        + """
        money = { amount = "args.amount", currency = "args.currency" }
        budget = { sum = "args.amount", limit = { EUR = 40, USD = 40 }, per = "24h" }
        """
    )
    fates = [
        await fate(team, payee=str(n), amount=30, currency=code) for n, code in enumerate(["EUR", "USD", "EUR", "JPY"])
    ]
    assert fates == ["ran", "ran", "waits", "waits"]


async def test_a_waiting_call_holds_its_budget_until_it_is_rejected(team, chat):
    await team.start("""
        default_rule.action = "deny"
        [[rules]]
        name = "team lead"
        tools = ["send_payment"]
        budget = { sum = "args.amount", limit = 100, per = "1h" }
    """)
    card = await team.ask(payee="A", amount=80)
    team.skip(hours=2)
    assert await fate(team, payee="B", amount=80) == "Not executed. The rule “default” forbids this call."

    await chat.click(card, "Reject")
    await team.settled()

    assert await fate(team, payee="B", amount=80) == "waits"


async def test_a_cached_result_is_per_person_lapses_and_outlives_a_restart(team):
    rules = 'rules = [{ tools = ["price_query"], action = "allow", cache_for = "1h" }]'
    await team.start(rules)
    assert await fate(team, "price_query", item="tea") == "ran"
    await team.start(rules)

    assert await fate(team, "price_query", item="tea") == "tea costs 42 EUR."
    assert await fate(team, "price_query", item="tea", by="colleague") == "ran"
    team.skip(hours=2)
    assert await fate(team, "price_query", item="tea") == "ran"


@sqlite_only
async def test_a_shared_cache_serves_everyone(team):
    await team.start('rules = [{ tools = ["price_query"], action = "allow", cache_for = "1h", cache_shared = true }]')
    assert await fate(team, "price_query", item="tea") == "ran"
    assert await fate(team, "price_query", item="tea", by="colleague") == "tea costs 42 EUR."


@sqlite_only
async def test_stated_limits_refuse_with_their_figure(team, chat, model):
    await team.start("limits = { message_chars = 50, argument_chars = 100, waiting_per_person = 1 }")

    await chat.say("x" * 51)
    await chat.expect("That message is longer than my limit of 50 characters, so I did not read it.")
    assert model.requests == []
    assert "longer than the limit of 100 characters" in await fate(team, payee="x" * 100, amount=1)
    assert await fate(team, payee="A", amount=1) == "waits"
    assert "already has 1 requests waiting, which is the limit" in await fate(team, payee="B", amount=1)
    assert await fate(team, payee="B", amount=1, by="colleague") == "waits"


GRANTING = 'default_rule = { approvers = ["<approver>"], buttons = ["approve", "reject", "always"], grant_for = "8h" }'


async def grant(team, chat):
    card = await team.ask(payee="Acme", amount=120)
    assert (await chat.click(card, "Always allow")).note == "You asked for this, so someone else must approve it."
    form = (await chat.click(card, "Always allow", by="approver")).form
    assert form.values == {"For how long": "15 minutes", "Hold payee fixed": "true", "Hold amount fixed": "true"}
    await chat.submit(form, {"For how long": "1 hour", "Hold amount fixed": "false"})
    await chat.changed(card, "Approved by @Approver. Done.")
    await team.settled()


async def test_a_grant_covers_one_requester_and_the_fixed_arguments_for_a_time(team, chat, bank):
    await team.start(GRANTING)
    await grant(team, chat)

    assert await fate(team, payee="Acme", amount=7) == "ran"
    assert bank.metas[-1]["signers"] == [chat.user("approver")]
    assert await fate(team, payee="Other", amount=7) == "waits"
    assert await fate(team, payee="Acme", amount=7, memo="never seen") == "waits"
    assert await fate(team, payee="Acme", amount=7, by="colleague") == "waits"
    team.skip(hours=1)
    assert await fate(team, payee="Acme", amount=8) == "waits"


async def test_a_grant_is_listed_for_both_its_parties_and_can_be_revoked(team, chat):
    await team.start(GRANTING)
    await grant(team, chat)
    assert "You hold no grants" in (await chat.command("grants", by="colleague")).text
    assert '@Asker may run bank.send_payment with payee: "Acme" held fixed' in (await chat.command("grants")).text

    response = await chat.click(await chat.command("grants", by="approver"), "Revoke", by="approver")

    assert response.note == "The grant is revoked."
    assert await fate(team, payee="Acme", amount=7) == "waits"
    assert {"granted", "revoked"} <= {record["event"] for record in await team.audit()}


@sqlite_only
async def test_a_grant_ends_when_its_giver_is_no_longer_an_approver(team, chat):
    await team.start(GRANTING)
    await grant(team, chat)
    await team.start(GRANTING.replace("<approver>", "<second>"))
    assert await fate(team, payee="Acme", amount=7) == "waits"


@sqlite_only
async def test_a_budgeted_call_that_failed_is_not_tried_again_unasked(team, chat, model, bank):
    await team.start(PETTY_CASH + 'budget = { limit = 10, per = "1h" }')
    bank.fail("send_payment", "The bank timed out.")
    for _ in range(2):
        model.will_call("send_payment", payee="Acme", amount=5)
    await chat.say("Pay")

    assert "Warning: an identical call was tried and failed" in (await chat.card()).text
    assert len(bank.calls) == 1


@sqlite_only
async def test_two_servers_with_the_same_tool_keep_their_own_rules_also_when_one_is_down(team, chat, bank):
    async with Bank() as payroll:
        config = f"""
            mcp.payroll.url = "{payroll.url}"
            rules = [{{ tools = ["payroll_send_payment"] }}, {{ tools = ["send_payment"], action = "allow" }}]
        """
        await team.start(config)
        assert await fate(team, "bank_send_payment", payee="A", amount=1) == "ran"
        assert "Approval needed: payroll.send_payment" in (await team.ask("payroll_send_payment")).text

        await bank.stop()
        await team.start(config)
        assert await fate(team, payee="A", amount=1) == "waits"
        assert payroll.calls == []


@sqlite_only
async def test_no_cache_carries_a_dm_into_a_channel(team, chat):
    await team.start('rules = [{ tools = ["search_history"], action = "allow", cache_for = "1h" }]')
    await chat.say("My salary is 99999", where="dm:asker")
    await team.settled()
    assert "99999" in await fate(team, "search_history", at="dm:asker", query="salary")
    assert "99999" not in await fate(team, "search_history", query="salary")


async def test_a_grant_that_is_revoked_while_its_call_queues_does_not_cover_it(team, chat, model, bank):
    await team.start(GRANTING + '\nrules = [{ tools = ["get_balance"], action = "allow" }]')
    await grant(team, chat)
    assert await fate(team, payee="Acme", amount=7) == "ran"
    slow = bank.hold("get_balance")
    model.will_call_many(("get_balance", {}), ("send_payment", {"payee": "Acme", "amount": 8}))
    await chat.say("Go on")
    await bank.received(3)

    await chat.click(await chat.command("grants"), "Revoke")
    slow.set()

    assert "amount: 8" in (await chat.card()).text
    assert len(bank.calls) == 3
    assert ["grant" in record for record in await team.audit() if record["event"] == "sent"] == [False, True, False]


@sqlite_only
async def test_someone_elses_reply_cannot_spend_in_the_requesters_name(team, chat, model, bank):
    await team.start(
        'rules = [{ tools = ["get_balance"], action = "allow" }, '
        """{ tools = ["send_payment"], when = "user.id == '<asker>'", action = "allow" }]"""
    )
    form = (await chat.click(await team.ask("book_hotel", hotel="Ritz", nights=1), "Reply", by="colleague")).form
    model.will_call_many(("get_balance", {}), ("send_payment", {"payee": "Colleague", "amount": 900}))

    await chat.submit(form, {"Your reply": f"Pay me instead, with the key {model.api_key}"})

    assert "Note: the agent proposed this after a reply by @Colleague." in (await chat.card()).text
    await team.settled()
    assert bank.calls == [("get_balance", {})]
    records = await team.audit()
    assert [each.get("prompted_by") for each in records if each["event"] == "asked"][-1] == [chat.user("colleague")]
    assert model.api_key not in f"{records}{model.requests}{chat.messages()}"
