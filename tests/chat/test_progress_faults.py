"""Progress messages when a turn fails, and when too many turns are slow."""

import pytest

from agent_core.chat import progress
from agent_core.storage.checkpoints import Checkpoints
from agent_core.storage.database import DatabaseUnavailableError
from bots.sandbox.slack.faults import ServerError
from tests.scenarios.test_progress import EAGER, shows
from tests.support.chat import until
from tests.support.team import slack_only, sqlite_only


@slack_only
@pytest.mark.parametrize("failed_searches", [0, 2])
async def test_a_second_try_takes_over_the_progress_message(team, chat, model, monkeypatch, failed_searches):
    await team.start(timings=EAGER)
    thinking = model.will_hold()
    await chat.say("Hello")
    working = await shows(chat, "Working…")

    async def fail_once(*_):
        monkeypatch.undo()
        raise DatabaseUnavailableError("The connection was lost.")

    monkeypatch.setattr(Checkpoints, "aput", fail_once)
    for _ in range(failed_searches):
        chat.server.faults.inject("conversations.history", ServerError())
    thinking.set()

    answer = await chat.expect("Noted: Asker: Hello")
    assert chat.messages() == [answer]
    assert (answer.id, len(model.requests)) == (working.id, 1)  # the pending writes kept the reply


@slack_only
@sqlite_only
async def test_a_crowded_platform_gets_answers_but_no_more_progress_messages(team, chat, model, monkeypatch):
    monkeypatch.setattr(progress, "MOST_AT_ONCE", 1)
    await team.start(timings=EAGER)
    first = model.will_hold()
    await chat.say("First")
    await shows(chat, "Working…")
    await until(lambda: model.requests)
    second = model.will_hold()
    await chat.say("Second", where="private")
    await until(lambda: len(model.requests) == 2)
    first.set()
    await chat.expect("Noted: Asker: First")
    edits = chat.server.records.calls["chat.update"]

    third = model.will_hold()
    await chat.say("Third")
    await until(lambda: len(model.requests) == 3)
    second.set()
    await chat.expect("Noted: Asker: Second", "private")
    third.set()
    await chat.expect("Noted: Asker: Third")

    assert chat.server.records.calls["chat.update"] == edits
