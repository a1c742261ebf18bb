"""Discord sends every event to every replica."""

from tests.support.discord import DiscordChat
from tests.support.team import Team


async def test_two_replicas_answer_once_and_a_form_opened_before_both_restarted_still_saves(
    postgres, model, bank, tmp_path
):
    async with DiscordChat() as chat:
        url = postgres.new_database()
        replicas = [Team([chat], model, bank, url, tmp_path) for _ in range(2)]
        try:
            for replica in replicas:
                await replica.start()
            card = await replicas[0].ask()
            form = (await chat.click(card, "Edit")).form
            for replica in replicas:
                await replica.start()

            assert (await chat.submit(form, {"amount": "90"})).errors == {}

            await chat.expect("Noted: Paid 90 to Acme.")
            await replicas[0].settled()
        finally:
            for replica in replicas:
                await replica.stop()

    assert bank.calls == [("send_payment", {"payee": "Acme", "amount": 90})]
    assert len(chat.messages()) == 2
    assert chat.violations() == []
