import asyncio
import logging
from unittest.mock import ANY

import pytest
from discord.backoff import ExponentialBackoff
from discord.gateway import DiscordWebSocket

from agent_core.content import Answer
from agent_core.errors import ConfigError, TryLaterError
from agent_core.events import Attachment, Message, Origin, Place
from agent_core.storage.database import DatabaseUnavailableError
from tests.support.chat import until
from tests.support.discord_server.world import VIEW


def raw_say(discord, content, by="asker", where="general", **more):
    return discord.server.messages.say(discord.ids[by], discord.places[where], content, **more)


async def has_received(handler, *texts):
    await until(lambda: len(handler.received) >= len(texts), lambda: handler.texts)
    assert handler.texts == list(texts)


@pytest.mark.parametrize("where", ["general", "dm:asker"])
async def test_a_mention_or_a_dm_arrives_as_plain_text(discord, bot, handler, where):
    sent = await discord.say("Pay the invoice", where=where, files={"invoice.pdf": b"%PDF-"})
    await has_received(handler, "Pay the invoice")

    channel, is_dm = discord.channel(where), where != "general"
    link = f"https://discord.com/channels/{'@me' if is_dm else discord.guild.id}/{discord.places[where].id}/{sent}"
    origin = Origin(channel, Place(channel), is_dm, sent, link)
    file = Attachment(ANY, "invoice.pdf", 5, discord.user("asker"), sent, ANY, link)
    assert handler.received == [Message(discord.user("asker"), origin, "Pay the invoice", files=(file,))]
    assert bot.messenger.link(origin.place, sent) == link


async def test_a_forwarded_message_is_read_apart_from_the_senders_words(discord, bot, handler):
    original = raw_say(discord, "Invoice 17 is due", by="colleague")
    reference = {"type": 1, "message_id": original["id"], "channel_id": original["channel_id"]}
    raw_say(discord, "", where="dm:asker", message_reference=reference, message_snapshots=[{"message": original}])
    await has_received(handler, "")

    assert (handler.received[0].forwarded, handler.received[0].attachments) == ("Invoice 17 is due", ())


async def test_a_thread_is_a_conversation_of_its_own(discord, bot, handler):
    first = await discord.say("one")
    await discord.say("two", thread=first)
    await has_received(handler, "one", "two")

    origin = handler.received[1].origin
    assert (origin.conversation, origin.place, origin.is_dm) == (f"discord:{first}", Place(f"discord:{first}"), False)


@pytest.mark.parametrize("is_announced", [True, False])
async def test_a_thread_names_its_channel_even_if_the_gateway_never_described_it(discord, bot, handler, is_announced):
    discord.server.gateway.repeat = int(is_announced)
    discord.places["thread"] = discord.server.messages.start_thread(discord.places["general"])
    discord.server.gateway.repeat = 1
    for where in ("thread", "general", "dm:asker"):
        await discord.say(where, where=where)
    await has_received(handler, "thread", "general", "dm:asker")

    parents = [(await bot.directory.complete(message)).origin.parent for message in handler.received]

    assert parents == [discord.channel("general"), None, None]


async def test_a_message_whose_channel_cannot_be_found_does_not_go_on(discord, platform):
    message = Message(discord.user("asker"), Origin("discord:1", Place("discord:1"), False), "pay")

    with pytest.raises(TryLaterError, match="which channel"):
        await platform.directory.complete(message)


async def test_a_long_wait_inside_the_library_does_not_keep_the_bot_away(discord, bot, handler, monkeypatch):
    monkeypatch.setattr(ExponentialBackoff, "delay", lambda _: 1024)
    discord.server.fail("GET /gateway", 503)
    discord.server.gateway.cut()

    await until(lambda: discord.server.gateway.identifies == 2)
    await discord.say("back?")

    await has_received(handler, "back?")


async def test_only_people_who_address_the_bot_are_heard(discord, bot, handler, post):
    mention = f"<@{discord.world.bot}>"
    discord.ids["robot"] = discord.world.add_user("Robot", bot=True)
    discord.guild.members[discord.ids["robot"]] = set()

    raw_say(discord, "just chatting")
    raw_say(discord, "@everyone lunch", mention_everyone=True)
    raw_say(discord, f"{mention} beep", by="robot")
    raw_say(discord, f"{mention} hook", webhook_id="1")
    raw_say(discord, "pinned a message", where="dm:asker", type=6)
    await post(Answer("my own words"), "dm:asker")
    raw_say(discord, f"<@!{discord.world.bot}> hello")

    await has_received(handler, "hello")


async def test_a_mention_of_the_bots_role_gets_one_hint(discord, running, handler):
    async with running(), running():
        raw_say(discord, f"<@&{discord.guild.bot_role}> pay")
        await discord.expect("You mentioned my role")

    assert len(discord.messages()) == 1
    assert handler.received == []


async def test_mentions_get_names_and_a_reply_brings_what_it_answers(discord, bot, handler, post):
    (answer,) = await post(Answer("It costs 900."))
    text = f"ask <@{discord.ids['approver']}> or <@&{discord.finance_role}> in <#{discord.places['finance'].id}> <#1>"
    raw_say(discord, text, reply_to=answer.raw)
    await has_received(handler, text)

    completed = await bot.directory.complete(handler.received[0])

    assert completed.text == "ask @Approver or @finance in #finance <#1>"
    assert completed.quoted == "Countersign: It costs 900."


@pytest.mark.parametrize("words", ["From Acme", ""])
async def test_a_reply_brings_the_names_of_the_files_that_it_answers(discord, bot, handler, words):
    invoice = raw_say(discord, words, by="colleague", where="dm:colleague", files={"invoice.pdf": b"%PDF-"})
    raw_say(discord, "pay this", by="colleague", where="dm:colleague", reply_to=invoice)
    await has_received(handler, words, "pay this")

    assert handler.received[1].quoted == f"Colleague: {words}\n(Attached: invoice.pdf)"


@pytest.mark.parametrize("where", ["general", "dm:asker"])
async def test_messages_sent_during_downtime_come_first_and_in_order(discord, running, handler, where):
    async with running():
        await discord.say("before", where=where)
        await has_received(handler, "before")
    await discord.say("missed 1", where=where)
    for _ in range(150):
        raw_say(discord, "chatter")
    await discord.say("missed 2", where=where)
    discord.server.fail("GET .*/messages", delay=0.1)

    async with running():
        await discord.say("live", where=where)
        await has_received(handler, "before", "missed 1", "missed 2", "live")

    assert {message.origin.is_dm for message in handler.received} == {where != "general"}
    assert len({message.origin.link.rpartition("/")[0] for message in handler.received}) == 1


async def test_a_live_message_does_not_move_the_mark_before_it_is_read(discord, running, handler):
    async with running():
        await discord.say("before")
    await discord.say("missed")
    read_marks, may_read = handler.last_messages, asyncio.Event()

    async def slowly(platform):
        await may_read.wait()
        return await read_marks(platform)

    handler.last_messages = slowly
    async with running():
        await discord.say("live")
        may_read.set()
        await has_received(handler, "before", "missed", "live")


async def test_catching_up_outlasts_an_outage_and_skips_a_channel_it_has_lost(discord, running, handler):
    async with running():
        await discord.say("one")
        await discord.say("two", where="private")
    await discord.say("missed")
    discord.server.messages.overwrite(discord.places["private"], discord.world.bot, deny=VIEW)
    discord.server.fail(f"GET /channels/{discord.places['general'].id}/messages", 503, times=3)

    async with running():
        await has_received(handler, "one", "two", "missed")


async def test_a_gap_that_a_live_message_also_failed_to_fill_is_tried_again(discord, running, handler):
    async with running():
        await discord.say("before")
    await discord.say("missed")
    discord.server.fail("GET .*/messages", 503, times=2, delay=0.2)

    async with running():
        await discord.say("live")
        await until(lambda: "missed" in handler.texts, lambda: handler.texts)

    assert sorted(handler.texts) == ["before", "live", "missed"]


@pytest.mark.parametrize(("resumable", "identifies"), [(True, 1), (False, 2)])
async def test_nothing_is_lost_when_the_socket_breaks(discord, bot, handler, resumable, identifies):
    await discord.say("before")
    await has_received(handler, "before")

    discord.server.gateway.cut(resumable=resumable)
    await discord.say("meanwhile")

    await has_received(handler, "before", "meanwhile")
    assert discord.server.gateway.identifies == identifies
    await until(lambda: bot.is_ready)


OUTAGE, FAULT = DatabaseUnavailableError("no database"), OSError("no room")


@pytest.mark.parametrize(
    ("failures", "stored"),
    [
        pytest.param([FAULT] * 2, ["one", "two"], id="passing fault"),
        pytest.param([OUTAGE] * 100, ["one", "two"], id="long outage"),
        pytest.param([OUTAGE] * 100 + [FAULT], ["one", "two"], id="long outage that ends badly"),
        pytest.param([FAULT] * 12, ["two"], id="lasting fault"),
    ],
)
async def test_a_message_keeps_its_place_through_any_database_outage_but_not_through_a_lasting_fault(
    discord, running, handler, caplog, failures, stored
):
    receive, left, both_sent = handler.receive, iter(failures), asyncio.Event()

    async def failing(message):
        await both_sent.wait()
        if failure := next(left, None):
            raise failure
        await receive(message)

    handler.receive = failing
    async with running(backoff=0):
        await discord.say("one")
        await discord.say("two")
        both_sent.set()
        await has_received(handler, *stored)

    assert ("will not be answered" in caplog.text) == ("one" not in stored)


@pytest.mark.parametrize("broken", ["GET /users/@me", "GET /oauth2", "GET /gateway", "PUT /applications"])
async def test_an_outage_at_the_very_start_is_waited_out(discord, running, broken):
    discord.server.fail(broken, 503, times=3)

    async with running():
        assert (await discord.command("help")).text == "Done."


async def test_an_event_that_cannot_be_read_does_not_end_the_service(discord, bot, handler):
    discord.server.gateway.dispatch("INTERACTION_CREATE", {})
    await until(lambda: discord.server.gateway.identifies == 2)

    await discord.say("still there?")

    await has_received(handler, "still there?")


@pytest.mark.parametrize("refused_by", ["rest", "gateway"])
async def test_a_refused_token_is_one_clear_error(discord, new_platform, handler, caplog, refused_by):
    caplog.set_level(logging.INFO)
    token = discord.server.token
    (discord.server if refused_by == "rest" else discord.server.gateway).token = "another"

    with pytest.raises(ConfigError, match=r"Discord refused `discord\.token`\. Reset it"):
        await new_platform().serve(handler)

    assert token not in caplog.text


async def test_the_bot_stops_even_if_told_to_just_as_its_socket_opens(platform, handler, monkeypatch):
    connect = DiscordWebSocket.from_client

    async def connect_and_stop(*args, **options):
        socket = await connect(*args, **options)
        serving.cancel()
        return socket

    monkeypatch.setattr(DiscordWebSocket, "from_client", connect_and_stop)
    serving = asyncio.create_task(platform.serve(handler))

    await until(serving.done)
    assert (serving.cancelled(), platform.is_ready) == (True, False)


async def test_after_serving_the_socket_is_closed_and_the_messenger_still_works(discord, running):
    async with running() as platform:
        pass
    (part,) = platform.messenger.lay_out(Answer("Goodbye."))

    await platform.messenger.post(Place(discord.channel("general")), "key", part)

    assert [seen.text for seen in discord.messages()] == ["Goodbye."]
    assert not platform.is_ready
    await until(lambda: not discord.server.gateway.sessions)


async def test_an_apps_alert_is_read_from_its_embeds_and_components(discord, bot, handler):
    discord.world.has_content_intent = True
    embed = {"title": "Order 5521", "fields": [{"name": "Amount", "value": "95 EUR"}], "footer": {"text": "Billing"}}
    container = {"type": 17, "components": [{"type": 10, "content": "Due Friday"}]}
    alert = raw_say(discord, "New dispute", by="colleague", embeds=[embed], components=[container])
    await discord.say("refund it", thread=alert["id"])
    await has_received(handler, "refund it")

    completed = await bot.directory.complete(handler.received[0])

    assert completed.quoted == "Colleague: New dispute\n  Order 5521\n  Amount: 95 EUR\n  Billing\n  Due Friday"


async def test_the_model_is_told_of_messages_that_discord_hides(discord, bot, handler):
    first = await discord.say("Refund 900")
    discord.post("Typo, 95", thread=first)
    await discord.say("go on", thread=first)
    await has_received(handler, "Refund 900", "go on")

    completed = await bot.directory.complete(handler.received[1])

    assert completed.quoted == "Asker: @Countersign Refund 900\nAsker: (Discord does not show the bot this message.)"
