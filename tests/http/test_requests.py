"""Deciding requests over HTTP, under the same rules as in chat."""

import math
import re

import pytest

from agent_core.events import native_id
from bots.sandbox.slack.faults import ServerError
from tests.support.api import token_of
from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only

FINANCE = '[default_rule]\napprovers = ["http:approver", "http:second"]\n'


async def test_a_payment_runs_once_its_quorum_has_signed(api, bank):
    await api.start(FINANCE + "quorum = 2")
    request = await api.ask()
    assert [await api.listed(role) for role in ("approver", "asker", "colleague")] == [[request], [], []]
    assert await api.listed("asker", "mine") == [request]
    assert (await api.read(request))["actions"] == ["edit", "reply", "reject"]

    assert (await api.decide(request, "approve")).words == "You asked for this, so someone else must approve it."
    assert (await api.decide(request, "approve", by="approver")).body == {"id": request, "state": "waiting"}
    assert (await api.decide(request, "approve", by="approver")).failure == (409, "refused")
    assert bank.calls == []
    await api.decide(request, "approve", by="second")

    ran = await api.reaches(request, "ran")
    assert (ran["signers"], ran["outcome"]["text"]) == (["http:approver", "http:second"], "Paid 120 to Acme.")
    assert bank.calls == [("send_payment", {"payee": "Acme", "amount": 120})]
    assert [each["actor"] for each in await api.team.audit() if each["event"] == "voted"] == ran["signers"]
    await api.team.settled()
    assert (await api.read(await api.ask()))["identical_to"] == {"id": request, "state": "ran"}


@sqlite_only
@pytest.mark.parametrize("rules", [FINANCE, ""])
async def test_someone_elses_request_looks_like_none_at_all(api, bank, rules):
    await api.start(rules)
    request = await api.ask()

    replies = [
        await api.call("GET", f"/requests/{request}", "colleague"),
        await api.decide(request, "approve", by="colleague"),
        await api.decide(request, "reject", by="colleague"),
        await api.call("GET", "/requests/req_000000000000", "colleague"),
        await api.call("GET", "/requests/req_%00", "colleague"),
    ]

    assert {(reply.status, reply.words) for reply in replies} == {
        (404, "There is no such request, or it is not yours to see.")
    }
    assert await api.listed("colleague") == await api.listed("colleague", "mine") == []
    assert (await api.read(request))["state"] == "waiting"


@sqlite_only
async def test_the_preview_is_for_approvers(api):
    await api.start(FINANCE + 'preview = { tool = "get_invoice", args = { id = "args.payee" } }')
    request = await api.ask()

    assert (await api.read(request, "approver"))["preview"] == {"text": "Invoice Acme: Acme Ltd.", "failed": False}
    assert "Acme Ltd" not in str([await api.read(request), await api.messages()])


async def test_an_edit_voids_the_revision_that_others_have_read(api, bank):
    await api.start(FINANCE)
    request = await api.ask()

    wrong = await api.decide(request, "edit", arguments={"payee": "Acme", "amount": "90"})
    assert (wrong.failure, "`amount` must be a number" in wrong.words) == ((409, "refused"), True)
    await api.decide(request, "edit", by="second", arguments={"payee": "Acme\x00", "amount": 90.5})

    assert (await api.decide(request, "approve", by="approver")).failure == (409, "stale_revision")
    assert (await api.decide(request, "approve", by="second", revision=2)).words.startswith("You edited this")
    edited = await api.read(request, "approver")
    assert (edited["editors"], edited["earlier_arguments"]) == (["http:second"], [{"payee": "Acme", "amount": 120}])
    await api.decide(request, "approve", by="approver", revision=edited["revision"])
    await bank.received()
    assert bank.calls == [("send_payment", {"payee": "Acme\x00", "amount": 90.5})]


@sqlite_only
async def test_a_call_that_is_rejected_withdrawn_or_replied_to_does_not_run(api, bank):
    await api.start(FINANCE)
    for by, action, more, state in [
        ("approver", "reject", {}, "rejected"),
        ("asker", "reject", {}, "withdrawn"),
        ("approver", "reply", {"text": "Ask for a discount"}, "replied"),
    ]:
        assert (await api.decide(await api.ask(), action, by, **more)).body["state"] == state
        await api.team.settled()

    assert "Ask for a discount" in api.team.told()
    assert bank.calls == []


@sqlite_only
async def test_a_question_is_answered_by_choice_or_in_words(api):
    await api.start()
    for action, more, words in [("answer", {"choice": 1}, "Rome"), ("reply", {"text": "Lima"}, "Lima")]:
        question = await api.ask("ask_user", question="Where?", choices=["Oslo", "Rome"])
        assert (await api.read(question))["actions"] == ["reply", "answer"]
        assert (await api.decide(question, "answer", choice=2)).failure == (409, "refused")

        await api.decide(question, action, **more)

        await api.team.settled()
        assert words in api.team.told()


@sqlite_only
@pytest.mark.parametrize(("action", "state"), [("it_ran", "ran"), ("leave", "left"), ("ask_again", "waiting")])
async def test_a_person_decides_an_unknown_outcome(api, bank, action, state):
    await api.start()
    request = await api.ask()
    bank.hold("send_payment")
    await api.decide(request, "approve")
    await bank.received()
    await bank.stop()
    unknown = await api.reaches(request, "unknown")
    assert (unknown["may_have_run"], unknown["actions"]) == (True, ["it_ran", "leave", "ask_again"])

    assert (await api.decide(request, action)).body["state"] == state
    assert len(bank.calls) == 1


@sqlite_only
async def test_an_expired_request_can_be_asked_again(api):
    await api.start()
    request = await api.ask()
    api.team.skip(days=8)
    await api.reaches(request, "expired")

    await api.decide(request, "ask_again")

    assert (await api.reaches(request, "waiting"))["revision"] == 2


@sqlite_only
async def test_a_person_has_one_vote_across_slack_and_the_api(api, chat, bank):
    people = {role: {"slack": native_id(chat.user(role))} for role in ("approver", "second")}
    await api.start('[default_rule]\napprovers = ["<finance-group>"]\nquorum = 2', people=people)
    card = await api.team.ask()
    (request,) = await api.listed("approver")
    await chat.click(card, "Approve", by="approver")

    assert (await api.decide(request, "approve", by="approver")).words.startswith("You have already signed this.")
    await api.decide(request, "approve", by="second")

    await chat.changed(card, "Approved by @Approver, @Second. Done.")
    assert len(bank.calls) == 1


@sqlite_only
async def test_a_request_made_over_http_is_signed_in_slack(api, chat):
    await api.start('[default_rule]\napprovers = ["<approver>"]\nchannel = "<#finance>"')
    request = await api.ask()

    await chat.click(await chat.card("finance"), "Approve", by="approver")

    assert (await api.reaches(request, "ran"))["signers"] == [chat.user("approver")]


@sqlite_only
async def test_nothing_is_shown_or_signed_while_slack_cannot_say_who_is_in_a_group(api, chat):
    config = '[default_rule]\napprovers = ["<finance-group>"]'
    people = {"approver": {"slack": native_id(chat.user("approver"))}}
    await api.start(config, people=people)
    request = await api.ask()
    chat.server.faults.inject("usergroups.users.list", ServerError(), times=math.inf)
    await api.start(config, people=people)  # with nothing cached

    assert (await api.decide(request, "approve", by="approver")).failure == (503, "unavailable")


@sqlite_only
async def test_a_token_that_was_removed_no_longer_signs(api):
    await api.start(FINANCE)
    request = await api.ask()
    await api.start(FINANCE, http={"tokens": {role: token_of(role) for role in ("asker", "second")}})

    assert (await api.decide(request, "approve", by="approver")).failure == (401, "unauthorized")


@sqlite_only
@pytest.mark.parametrize(
    ("role", "rules"),
    [("outsider", 'default_rule.approvers = ["<finance-group>"]'), ("second", 'slack.allow = ["<asker>"]')],
    ids=["a guest in the approving group", "in the channel but not allowed"],
)
async def test_a_token_cannot_sign_what_its_linked_account_could_not(api, chat, bank, role, rules):
    chat.set_finance_group("approver", "outsider")
    await api.start(rules, people={"second": {"slack": native_id(chat.user(role))}})
    card = await api.team.ask()

    response = await api.decide(re.search(r"req_\w+", card.text)[0], "approve", by="second")

    assert response.status == 404
    await api.team.settled()
    assert bank.calls == []


@sqlite_only
async def test_a_guest_in_the_cards_channel_cannot_sign_through_a_linked_token(api, team, chat, bank):
    guest = {"slack": native_id(chat.user("outsider"))}
    await api.start('slack.allow = ["<asker>", "<outsider>"]', people={"second": guest})
    request = re.search(r"req_\w+", (await team.ask()).text)[0]
    assert await team.service.platforms[0].directory.can_see(chat.user("outsider"), chat.channel("general"))

    assert (await api.decide(request, "approve", by="second")).status >= 400
    await team.settled()
    assert bank.calls == []
