"""A turn is `done` once the bot has nothing more to do for its message until a person acts."""

import math
from dataclasses import replace

import pytest

from agent_core.approvals import request_rows
from agent_core.approvals.lookups import Lookups
from agent_core.errors import TryLaterError
from agent_core.queue.timings import Timings
from bots.http.turns import read_turn
from bots.sandbox.slack.faults import ServerError
from tests.support.chat import until
from tests.support.team import BRISK, OPERATOR, slack_only, sqlite_only

pytestmark = slack_only

KEY = {"Idempotency-Key": "invoice-17"}
INVOICE = '{ tool = "get_invoice", args = { id = "args.payee" } }'
PREVIEW = f"default_rule.preview = {INVOICE}\n"
LOOKUP = f"tools.send_payment.lookup = {INVOICE}\n"
ALLOW = 'rules = [{ tools = ["send_payment"], action = "allow" }]'


async def end_of_a_held_turn(api, tool):
    """Hold a tool until the model's part has ended, see that the turn is not done, and return the turn once it is."""
    bank, team = api.team.bank, api.team
    answering = bank.hold(tool)
    await api.say("Pay", headers=KEY, params={"wait": 0})

    async def is_only_the_tool_left():
        return tool in dict(bank.calls) and not await team.count("inbox WHERE state = 'open'") + await team.count(
            "outbox"
        )

    await until(is_only_the_tool_left)
    early = await api.say("Pay", headers=KEY, params={"wait": 0})
    assert (early.status, early.body["done"]) == (202, False)
    answering.set()
    whole = await api.say("Pay", headers=KEY)
    assert (whole.status, whole.body["done"]) == (200, True)
    return whole.body


@pytest.mark.parametrize("config", [PREVIEW, LOOKUP], ids=["preview", "lookup"])
@pytest.mark.parametrize("calls", [1, 5], ids=["one call", "a run"])
async def test_it_waits_for_a_card_that_needs_another_tool(api, model, config, calls):
    await api.start(config)
    model.will_call_many(*(("send_payment", {"payee": f"Firm {n}", "amount": 120}) for n in range(calls)))

    (card,) = (await end_of_a_held_turn(api, "get_invoice"))["messages"]

    assert card["text"].startswith("Approval needed")


@pytest.mark.parametrize("slow_tool", ["get_invoice", "send_payment"])
async def test_it_waits_for_the_answer_to_a_call_that_is_allowed_after_its_lookup(api, model, slow_tool):
    await api.start(LOOKUP + ALLOW)
    model.will_call("send_payment", payee="Acme", amount=120)

    assert "Paid 120 to Acme." in (await end_of_a_held_turn(api, slow_tool))["answer"]


@sqlite_only
async def test_it_waits_while_a_job_is_to_be_tried_again(api, bank, chat, model):
    config = LOOKUP + """rules = [{ tools = ["send_payment"], when = "'finance' in user.groups", action = "deny" }]"""
    sections = {
        "people": {"asker": {"slack": chat.bare_id("asker")}},
        "groups": {"finance": [chat.finance_group()]},
        "timings": replace(BRISK, first_retry=Timings.longest_retry, longest_retry=Timings.longest_retry),
    }
    await api.start(config, **sections)
    answering = bank.hold("get_invoice")
    model.will_call("send_payment", payee="Acme", amount=120)
    await api.say("Pay", headers=KEY, params={"wait": 0})
    await bank.received()
    await api.team.stop()
    answering.set()
    chat.server.faults.inject("usergroups.users.list", ServerError(), times=math.inf)
    await api.start(config, **sections)  # with nothing cached
    await until(lambda: api.team.count("requests WHERE due_at > 1 AND state = 'checking'"))
    await api.team.settled()

    assert (await api.say("Pay", headers=KEY, params={"wait": 0})).status == 202
    database = api.team.service.database
    (request,) = await database.read(request_rows.find)
    on_a_slower_clock = request.retry_at - Timings.longest_retry - 5
    assert not (await database.read(read_turn, request.origin, on_a_slower_clock)).is_done

    chat.server.faults.clear()
    api.team.skip(hours=1)
    (card,) = (await api.say("Pay", headers=KEY)).body["messages"]
    assert (await api.read(card["request"]))["state"] == "waiting"


@sqlite_only
async def test_it_does_not_wait_for_the_work_of_another_message(api, bank, model):
    await api.start(PREVIEW)
    bank.hold("get_invoice")
    model.will_call("send_payment", payee="Acme", amount=120)
    await api.say("Pay", params={"wait": 0})
    await bank.received()

    other = await api.say("Hello")

    assert (other.status, other.body["answer"]) == (200, "Noted: asker: Hello")
    assert [each["kind"] for each in (await api.messages())["messages"]] == ["answer"]


@sqlite_only
async def test_it_does_not_wait_for_a_later_message_that_names_it(api, bank, model):
    await api.start(PREVIEW)
    first = (await api.say("Hello", headers=KEY)).body
    thinking, _ = model.will_hold(), bank.hold("get_invoice")
    model.will_call("send_payment", payee=first["id"], amount=120)
    await api.say(f"Pay for {first['id']}", params={"wait": 0})
    assert (await api.say("Hello", headers=KEY, params={"wait": 0})).body == first

    thinking.set()
    await bank.received()
    assert (await api.say("Hello", headers=KEY)).body == first


async def test_it_waits_for_a_call_that_a_resume_has_queued_behind_another_message(api, bank, model):
    await api.start(LOOKUP + ALLOW)
    await api.team.service.approvals.pause(OPERATOR)
    for payee, key in [("Acme", {}), ("Bolt", KEY)]:
        model.will_call("send_payment", payee=payee, amount=120)
        assert (await api.say("Pay", headers=key)).status == 200
    answering = bank.hold("send_payment")
    await api.team.service.approvals.resume(OPERATOR)
    await until(lambda: "send_payment" in dict(bank.calls))

    assert (await api.say("Pay", headers=KEY, params={"wait": 0})).status == 202
    answering.set()
    assert "Paid 120 to Bolt." in str((await api.say("Pay", headers=KEY)).body["messages"])


@sqlite_only
async def test_it_does_not_wait_for_a_deadline_even_if_a_job_has_failed_before(api, monkeypatch):
    async def fail_once(*_):
        monkeypatch.setattr(Lookups, "preview", preview)
        raise TryLaterError("Not now.")

    preview = Lookups.preview
    monkeypatch.setattr(Lookups, "preview", fail_once)
    await api.start(PREVIEW + 'default_rule.expires_after = "50s"')
    request = await api.ask()
    assert (await api.read(request))["state"] == "waiting"
