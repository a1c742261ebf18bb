"""What "Always allow" covers, and when it stops."""

import pytest

from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only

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

    assert await team.fate(payee="Acme", amount=7) == "ran"
    assert bank.metas[-1]["signers"] == [chat.user("approver")]
    assert await team.fate(payee="Other", amount=7) == "waits"
    assert await team.fate(payee="Acme", amount=7, memo="never seen") == "waits"
    assert await team.fate(payee="Acme", amount=7, by="colleague") == "waits"
    team.skip(hours=1)
    assert await team.fate(payee="Acme", amount=8) == "waits"


async def test_a_grant_is_listed_for_both_its_parties_and_can_be_revoked(team, chat):
    await team.start(GRANTING)
    await grant(team, chat)
    assert "You hold no grants" in (await chat.command("grants", by="colleague")).text
    assert '@Asker may run bank.send_payment with payee: "Acme" held fixed' in (await chat.command("grants")).text

    response = await chat.click(await chat.command("grants", by="approver"), "Revoke", by="approver")

    assert response.note == "The grant is revoked."
    assert await team.fate(payee="Acme", amount=7) == "waits"
    assert {"granted", "revoked"} <= {record["event"] for record in await team.audit()}


async def test_a_grant_that_is_revoked_while_its_call_queues_does_not_cover_it(team, chat, model, bank):
    await team.start(GRANTING + '\nrules = [{ tools = ["get_balance"], action = "allow" }]')
    await grant(team, chat)
    assert await team.fate(payee="Acme", amount=7) == "ran"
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
async def test_a_grant_does_not_cover_a_repeat_for_the_message_that_led_to_it(team, chat, model, bank):
    await team.start(GRANTING)
    model.will_call_many(
        ("send_payment", {"payee": "Acme", "amount": 120}), ("book_hotel", {"hotel": "H", "nights": 1})
    )
    await chat.say("Pay and book")
    payment, booking = await chat.card(), await chat.card()
    await chat.submit((await chat.click(payment, "Always allow", by="approver")).form)
    await team.settled()

    model.will_call("send_payment", payee="Acme", amount=120)
    await chat.click(booking, "Approve", by="approver")
    await team.settled()

    assert [name for name, _ in bank.calls] == ["send_payment", "book_hotel"]
    assert "Warning: an identical call already ran" in (await chat.card()).text


@sqlite_only
@pytest.mark.parametrize(
    ("old", "new"),
    [("<approver>", "<second>"), ('"8h"', '"15m"'), ("{ approvers", '{ name = "other", approvers')],
)
async def test_a_grant_that_the_config_has_voided_covers_nothing_and_is_listed_as_such(team, chat, old, new):
    await team.start(GRANTING)
    await grant(team, chat)
    team.skip(hours=0.5)
    assert "Not in force" not in (await chat.command("grants")).text

    await team.start(GRANTING.replace(old, new))

    listing = await chat.command("grants")
    assert "Not in force under the present rules" in listing.text
    assert listing.buttons == ["Revoke"]
    assert await team.fate(payee="Acme", amount=7) == "waits"
