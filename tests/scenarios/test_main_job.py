"""Ask, sign, and the tool runs once."""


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
