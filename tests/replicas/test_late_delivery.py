"""A replica stalls in the middle of a call to the chat, another does its work, and then the first goes on."""

from dataclasses import replace

import psycopg
import pytest

from agent_core.queue import outbox
from bots.sandbox.slack.faults import ErrorCode, Fault, ServerError, StoreThenDrop, StoreThenHold
from tests.replicas.network import Cable
from tests.support.chat import until
from tests.support.team import BRISK

PACE = replace(BRISK, heartbeat=0.05, takeover=1.5, drain=20)


class HoldThenStore(Fault):
    """The call takes effect only on `release`, as if its sender had frozen just before sending it."""

    async def answer(self, request, perform):
        await self._released.wait()
        return perform()


class HoldThenStoreThenDrop(StoreThenDrop):
    """The same, and the sender never learns the id, as when its time limit ran out while it was frozen."""

    async def answer(self, request, perform):
        await self._released.wait()
        return await super().answer(request, perform)


class StoreThenHoldThenFail(StoreThenHold):
    async def answer(self, request, perform):
        await super().answer(request, perform)
        return await ServerError().answer(request, perform)


@pytest.fixture
async def pair(replica, postgres, database_url):
    async with Cable(postgres) as cable:
        pair = Pair(replica(cable.carry(database_url)), replica(), cable)
        await pair.late.start(timings=PACE)
        yield pair
        cable.is_alive.set()
        await pair.late.stop()


class Pair:
    def __init__(self, late, other, cable):
        self.late, self.other, self.cable = late, other, cable

    async def overtake(self, fault):
        await until(fault.reached.is_set)
        self.cable.is_alive.clear()
        await self.other.start(timings=PACE)
        await self.other.settled()

    async def wake(self, fault):
        self.cable.is_alive.set()
        fault.release()
        await self.late.stop()  # which waits for its step


@pytest.mark.parametrize(
    ("stall", "deleted"),
    [(HoldThenStore, 1), (HoldThenStoreThenDrop, 1), (StoreThenHold, 0), (StoreThenHoldThenFail, 0)],
)
@pytest.mark.parametrize("item", ["card", "answer"])
async def test_one_copy_stays_whether_or_not_the_other_replica_adopted_it(pair, chat, model, stall, deleted, item):
    fault = chat.server.faults.inject("chat.postMessage", stall())
    model.will_call("send_payment", payee="Acme", amount=120) if item == "card" else model.will_say("Acme it is.")
    await chat.say("Pay Acme")
    await pair.overtake(fault)
    [kept] = chat.messages()

    await pair.wake(fault)

    await pair.other.settled()
    assert [seen.id for seen in chat.messages()] == [kept.id]
    assert chat.server.records.calls["chat.delete"] == deleted


async def test_a_bot_that_may_not_read_back_still_finishes_its_repair(pair, chat, model, caplog):
    fault = chat.server.faults.inject("chat.postMessage", StoreThenHoldThenFail())
    model.will_call("send_payment", payee="Acme", amount=120)
    await chat.say("Pay Acme")
    await pair.overtake(fault)
    chat.server.faults.inject("conversations.history", ErrorCode("missing_scope"))

    await pair.wake(fault)

    await pair.other.settled()
    assert len(chat.messages()) == 1
    assert "Gave up" not in caplog.text


async def test_a_replica_that_lost_an_item_before_posting_does_not_post_it(pair, chat):
    chat.server.faults.inject("chat.postMessage", ServerError())
    fault = chat.server.faults.inject("conversations.history", StoreThenHold())  # which finds no earlier copy
    await chat.say("Hello")
    await pair.overtake(fault)

    await pair.wake(fault)

    await pair.other.settled()
    assert len(chat.messages()) == 1
    assert chat.server.records.calls["chat.postMessage"] == 2


@pytest.mark.parametrize("loses_connection", [False, True])
async def test_a_card_that_was_overwritten_is_drawn_again(pair, chat, bank, monkeypatch, loses_connection):
    card = await pair.late.ask()
    await pair.late.settled()
    paying = bank.hold("send_payment")
    fault = chat.server.faults.inject("chat.update", HoldThenStore(), when=lambda call: "Paid" not in str(call))
    await chat.click(card, "Approve")
    await until(fault.reached.is_set)
    paying.set()
    await until(lambda: len(pair.late.model.requests) == 2)
    await pair.overtake(fault)
    done = await chat.changed(card, "Paid 120")
    versions = []
    chat.workspace.watchers.append(lambda message: versions.append("Paid 120" in str(message.blocks)))

    def fail_once(*_):
        monkeypatch.undo()
        raise psycopg.OperationalError("server closed the connection unexpectedly")

    if loses_connection:
        monkeypatch.setattr(outbox, "remove", fail_once)
    await pair.wake(fault)

    await pair.other.settled()
    assert versions == [False, True]
    assert chat.messages()[0].text == done.text
