"""Nobody can use up the bot for everyone else."""

import pytest

from agent_core.events import native_id
from agent_core.memory.memory import Memory
from tests.support.api import Api
from tests.support.chat import until
from tests.support.team import slack_only, sqlite_only

pytestmark = slack_only

TOO_MANY = "You have sent me more than 2 messages in a minute, so I did not read this one."


async def test_a_persons_rate_counts_all_their_accounts_and_nobody_elses(team, chat, model):
    async with Api(team) as api:
        await api.start("limits.messages_per_minute = 2", people={"asker": {"slack": native_id(chat.user("asker"))}})
        await api.say("one")
        await chat.say("two")
        await chat.say("three", where="private")

        await chat.expect(TOO_MANY, "private")
        assert [message["text"] for message in (await api.say("four")).body["messages"]] == [TOO_MANY]
    await chat.say("stop")
    await chat.expect("I am doing nothing more for you here.")
    await chat.say("five", by="colleague")
    await chat.expect("Noted: Colleague: five")
    assert len(model.requests) == 3

    team.skip(hours=1)
    await team.still_talks()


@pytest.fixture
def in_line(monkeypatch):
    """The conversations whose turns have got as far as asking for the model. Recall comes just before that."""
    conversations, recall = set(), Memory.recall

    async def noting(self, user, origin, query):
        recalled = await recall(self, user, origin, query)
        conversations.add(origin.conversation)
        return recalled

    monkeypatch.setattr(Memory, "recall", noting)
    return conversations


@sqlite_only
async def test_a_busy_channel_starves_nobody_of_the_model(team, chat, model, in_line):
    await team.start("limits.model_calls = 1")
    answering = model.will_hold()
    for number in range(10):
        await chat.say(f"busy {number}")
    await until(lambda: model.requests)
    await chat.say("quiet", by="colleague", where="private")
    await until(lambda: len(in_line) == 2)
    assert len(model.requests) == 1

    answering.set()

    await team.settled()
    asked = [request["messages"][-1]["content"] for request in model.requests]
    assert len(asked) == 11
    assert asked.index("Colleague: quiet") <= 2


@sqlite_only
async def test_the_threads_of_one_channel_leave_places_for_other_channels(team, chat, model, in_line):
    await team.start('limits.model_calls = 4\nslack.conversation = "thread"')
    model.will_hold()
    for number in range(6):
        await chat.say(f"busy {number}")
    await until(lambda: len(in_line) == 6)

    await chat.say("quiet", where="private")

    await chat.expect("Noted: Asker: quiet", "private")
    assert len(model.requests) == 2
