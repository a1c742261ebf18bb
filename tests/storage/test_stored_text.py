"""What the whole bot puts in PostgreSQL."""

import json

import pytest
from sqlalchemy import inspect, text

from tests.support.team import slack_only

pytestmark = [slack_only, pytest.mark.parametrize("database_url", ["postgres"], indirect=True)]


async def test_nul_is_survived_in_a_message_arguments_an_edit_a_result_and_a_memory(team, chat, model, bank):
    await team.start()
    await chat.say("a\0b")
    await chat.expect("Noted: Asker: a\ufffdb")

    bank.reply("send_payment", "sent c\0d")
    card = await team.ask(payee="e\0f", amount=1)
    refused = await chat.submit((await chat.click(card, "Edit")).form, {"memo": "g\0h"})
    assert "cannot be stored" in refused.errors["memo"]
    await chat.submit(refused.form, {"memo": "gh"})
    await chat.changed(card, "sent c")
    await team.settled()
    [(_, args)] = bank.calls
    assert args == {"payee": "e\0f", "amount": 1, "memo": "gh"}

    model.will_call("remember", text="I like i\0j")
    await chat.say("Remember it")
    await team.still_talks()
    assert "I like i\ufffdj" in (await chat.command("memories")).text
    assert await team.audit()


async def test_half_an_emoji_is_replaced_and_whole_ones_survive(team, chat, model):
    tools = ["tests.storage.halves:half_emoji"]
    await team.start('[[rules]]\ntools = ["half_emoji"]\naction = "allow"', agent={"tools": tools})
    model.will_call("half_emoji")
    model.will_say("model \ud83d 🎉")

    await chat.say("Go on")

    await chat.expect("model \ufffd 🎉")
    await team.still_talks()
    assert "tool \ufffd 🎉" in team.sent()
    assert "model \ufffd 🎉" in team.sent()


async def test_checkpoint_rows_stay_flat_and_history_and_a_waiting_card_survive_pruning(team, chat, bank):
    await team.start(agent={"history": "window", "history_messages": 6})
    card, counts = await team.ask(), []

    for batch in range(3):
        for turn in range(10):
            await chat.say(f"turn {batch}.{turn}")
        await team.settled()
        counts.append([await team.count(table) for table in ("checkpoints", "checkpoint_blobs", "checkpoint_writes")])

    assert counts[0] == counts[1] == counts[2]
    assert counts[0][0] == 1
    assert "turn 2.8" in team.sent()
    await chat.click(card, "Approve")
    await bank.received()


async def test_a_dump_of_every_table_holds_no_key_or_token(team, chat, model):
    await team.start()
    await chat.click(await team.ask(), "Approve")
    await team.still_talks()

    def dump(connection):
        tables = inspect(connection).get_table_names()
        return json.dumps([repr(connection.execute(text(f"SELECT * FROM {name}")).all()) for name in tables])

    everything = await team.service.database.read(dump)
    assert "Acme" in everything
    for secret in (model.api_key, chat.server.bot_token, chat.server.app_token):
        assert secret not in everything
