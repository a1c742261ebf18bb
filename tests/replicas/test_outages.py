"""PostgreSQL as it is really run."""

import asyncio
import logging
import time
from contextlib import aclosing, nullcontext
from dataclasses import replace

import pytest
from alembic import command
from sqlalchemy import text

from agent_core.audit.chain import Chain
from agent_core.storage.connections import driver_of
from agent_core.storage.database import Database, DatabaseUnavailableError, open_database
from agent_core.storage.postgres import FROZEN_SECONDS
from tests.replicas.network import Cable, pgbouncer
from tests.support.chat import until
from tests.support.slack import SlackChat
from tests.support.team import BRISK, Team


async def test_while_the_server_is_down_nothing_is_acknowledged_and_afterwards_nothing_is_lost(
    postgres, database_url, model, bank, tmp_path
):
    async with SlackChat(ack_deadline=2, retry_delays=[3600]) as chat:
        team = Team([chat], model, bank, database_url, tmp_path)
        await team.start()
        paying = bank.hold("send_payment")
        await chat.click(card := await team.ask(), "Approve")
        await bank.received()

        await asyncio.to_thread(postgres.stop)
        try:
            paying.set()
            saying = asyncio.create_task(chat.say("Anyone there?", where="private"))
            assert "No ack" in (await until(chat.violations))[0]
            assert not saying.done()
        finally:
            await asyncio.to_thread(postgres.start)
        chat.server.events.retry_now()

        await saying
        await chat.expect("Noted: Asker: Anyone there?", "private")
        await chat.changed(card, "Paid 120")
        await team.still_talks()
        await team.stop()
    assert len(bank.calls) == 1


async def test_connections_ended_during_a_slow_model_call_do_not_even_repeat_the_call(team, postgres, chat, model):
    await team.start(timings=replace(BRISK, sweep=3600))
    thinking = model.will_hold()
    await chat.say("Hello")
    await until(lambda: model.requests)

    ours = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database()"
    assert postgres.sql(f"{ours} AND application_name = 'countersign'", team.database_url)
    thinking.set()

    await chat.expect("Noted: Asker: Hello")
    assert len(model.requests) == 1


async def test_replicas_migrate_and_work_through_pgbouncer_with_no_sweep_or_notification(
    replica, postgres, chat, model, bank, caplog
):
    async with pgbouncer(postgres, postgres.new_database(empty=True)) as url:
        teams, timings = [replica(url), replica(url)], replace(BRISK, sweep=3600, poll=3600, pooled_poll=0.02)
        await asyncio.gather(*(team.start(timings=timings) for team in teams))

        for amount in range(1, 8):  # psycopg would prepare a statement on its sixth use
            card = await teams[0].ask(payee="Acme", amount=amount)
            model.will_say("That is paid.")
            await chat.click(card, "Approve")
            await chat.expect("That is paid.")

        assert [args["amount"] for _, args in bank.calls] == [*range(1, 8)]
        assert await teams[1].audit()
        await asyncio.gather(*(team.stop() for team in teams))
    ours = [
        record
        for record in caplog.records
        if record.name.startswith(("agent_core", "sqlalchemy", "procrastinate", "psycopg"))
    ]
    assert [record.getMessage() for record in ours if record.levelno >= logging.WARNING] == []


@pytest.mark.parametrize("is_connected", [True, False])
async def test_a_connection_that_goes_silent_fails_and_is_replaced(postgres, database_url, is_connected):
    async with (
        Cable(postgres) as cable,
        aclosing(Database(cable.carry(database_url) + "?connect_timeout=2", timeout=1)) as database,
    ):

        def ask(connection):
            if is_connected:
                cable.is_alive.clear()
            return driver_of(connection).execute("SELECT 1")

        if not is_connected:
            cable.is_alive.clear()
        with pytest.raises(DatabaseUnavailableError, match="no answer within" if is_connected else "timeout"):
            await database.write(ask)

        cable.is_alive.set()
        assert await database.read(lambda connection: connection.scalar(text("SELECT 2"))) == 2


async def test_a_slow_upgrade_is_not_taken_for_a_frozen_replica(replica, database_url, monkeypatch):
    await replica().start(timings=replace(BRISK, heartbeat=0.2))
    upgrade = command.upgrade
    monkeypatch.setattr(command, "upgrade", lambda *args: time.sleep(FROZEN_SECONDS + 1) or upgrade(*args))

    async with open_database(database_url) as database:
        assert await database.read(lambda connection: connection.scalar(text("SHOW application_name"))) == "countersign"


@pytest.mark.parametrize("after", ["a statement", "half a pipeline", "a pipeline's flush"])
async def test_a_replica_that_freezes_with_the_audit_lock_loses_it(replica, postgres, database_url, database, after):
    if in_pipeline := after != "a statement":  # the server alone does not notice that
        await replica().start(timings=replace(BRISK, heartbeat=0.2))
    async with Cable(postgres) as cable, aclosing(Database(cable.carry(database_url))) as frozen:

        def freeze(connection):
            chain = Chain.lock(connection)
            chain.append(0, "paused", None)
            chain.append(0, "resumed", None)
            with driver_of(connection).pipeline() if in_pipeline else nullcontext():  # as LangGraph's saver does
                if after == "a pipeline's flush":
                    driver_of(connection).pgconn.send_flush_request()
                    driver_of(connection).pgconn.flush()
                else:
                    chain.save(connection)
                time.sleep(0.2)  # for the cable to pass that on
                cable.is_alive.clear()

        before = (await database.write(Chain.lock)).seq
        writing = asyncio.create_task(frozen.write(freeze))
        await until(lambda: not cable.is_alive.is_set())

        assert (await database.write(Chain.lock)).seq == before

        cable.is_alive.set()
        with pytest.raises(DatabaseUnavailableError):
            await writing
