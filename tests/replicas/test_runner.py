"""The runner on a real queue, with steps that the test holds and lets go."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import get_args

import pytest
from sqlalchemy import make_url

from agent_core.queue import connector, replica_runner
from agent_core.queue.jobs import Job, Kind
from agent_core.queue.replica_runner import ReplicaRunner
from agent_core.queue.timings import Timings
from agent_core.storage import postgres as settings
from tests.replicas.network import Cable
from tests.support.chat import until
from tests.support.outage import database_refusing

TALK, POST, CALL = Job("conversation", "slack:T1:C1"), Job("destination", "slack:C1"), Job("request", "r1")
NO_TAKEOVER = Timings(heartbeat=0.1, poll=0.05, linger=0.01, takeover=3600, first_retry=0.02)
QUICK_TAKEOVER = replace(NO_TAKEOVER, takeover=1.5)


class Replica:
    def __init__(self, url, timings):
        self.runner = ReplicaRunner(make_url(url), timings)
        self.steps, self.go, self.has_more = [], asyncio.Event(), False
        self.serving = asyncio.create_task(self.runner.serve(self._step))

    async def take(self, job):
        self.runner.wake(job)
        await until(lambda: job in self.steps)

    async def cancel(self):
        self.serving.cancel()
        await asyncio.wait([self.serving])

    async def _step(self, job):
        self.steps.append(job)
        await self.go.wait()
        return self.has_more


@pytest.fixture
async def start(database_url):
    async with AsyncExitStack() as stack:

        def make(timings=NO_TAKEOVER, url=database_url):
            stack.push_async_callback((started := Replica(url, timings)).cancel)
            return started

        yield make


@pytest.fixture
def sql(postgres, database_url):
    return lambda query: [value for (value,) in postgres.sql(query, database_url)]


STATUSES = "SELECT status::text FROM procrastinate_jobs ORDER BY id"
WORKERS = "SELECT id FROM procrastinate_workers"
HOLDERS = "SELECT worker_id FROM procrastinate_jobs"
LISTENERS = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query ~ '\\nLISTEN |^LISTEN '"


async def test_any_number_of_wakes_leave_one_job_waiting_and_finished_jobs_leave_no_rows(start, sql):
    first = start()
    await first.take(TALK)
    others = [start(), start()]

    for other in others * 10:
        other.go.set()
        other.runner.wake(TALK)
        await asyncio.sleep(0.01)

    await until(lambda: sql(STATUSES) == ["doing", "todo"])
    others[0].runner.wake(TALK, POST)  # a job that is queued already does not hold up the rest of its batch
    await until(lambda: any(POST in each.steps for each in (first, *others)))
    assert not any(TALK in other.steps for other in others)
    first.go.set()
    await until(lambda: sql(STATUSES) == [])
    assert sum(each.steps.count(TALK) for each in (first, *others)) == 2
    assert sql("SELECT id FROM procrastinate_events") == []


async def test_a_job_is_taken_without_waiting_for_a_poll_and_its_steps_share_it(start, sql):
    only = start(replace(NO_TAKEOVER, poll=3600, pooled_poll=3600))
    await until(lambda: len(sql(LISTENERS)) == len(get_args(Kind)))
    await only.take(TALK)

    only.runner.wake(TALK)
    only.go.set()

    await until(lambda: only.steps == [TALK, TALK] and sql(STATUSES) == [])
    assert sql("SELECT last_value FROM procrastinate_jobs_id_seq") == [1]


async def test_a_finished_job_serves_a_row_that_follows_at_once(start, sql):
    only = start(replace(NO_TAKEOVER, linger=3600))
    only.go.set()
    await only.take(TALK)

    only.runner.wake(TALK)

    await until(lambda: only.steps == [TALK, TALK])
    assert sql("SELECT id FROM procrastinate_jobs") == [1]


@pytest.mark.parametrize(("crowd", "others"), [("conversation", [POST, CALL]), ("request", [POST, TALK])])
async def test_one_kind_at_its_limit_keeps_no_other_waiting(start, monkeypatch, crowd, others):
    monkeypatch.setattr(replica_runner, "MOST_AT_ONCE", 5)
    only = start()
    only.runner.wake(*(Job(crowd, str(number)) for number in range(12)))
    await until(lambda: len(only.steps) == 5)

    for job in others:
        await only.take(job)

    assert len(only.steps) == 7
    only.go.set()
    await until(lambda: len(only.steps) == 14)


async def test_jobs_that_the_released_version_left_are_done(start, postgres, database_url, sql):
    postgres.sql(
        """
        INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now() - interval '1 hour');
        INSERT INTO procrastinate_jobs (queue_name, task_name, lock, queueing_lock, status, worker_id) VALUES
            ('conversation', 'advance', 'conversation slack:T1:C1', 'conversation slack:T1:C1', 'doing', 1),
            ('conversation', 'advance', 'conversation slack:T1:C1', 'conversation slack:T1:C1', 'todo', NULL),
            ('destination', 'advance', 'destination slack:C1', 'destination slack:C1', 'todo', NULL)""",
        database_url,
    )

    only = start(QUICK_TAKEOVER)
    only.go.set()

    await until(lambda: set(only.steps) == {TALK, POST} and sql(STATUSES) == [])


async def test_a_dead_replica_loses_its_job_though_the_servers_clock_was_put_back(start, postgres, database_url):
    postgres.sql(
        """
        INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now() + interval '2 hours');
        INSERT INTO procrastinate_jobs (queue_name, task_name, lock, queueing_lock, status, worker_id)
        VALUES ('request', 'advance', 'request r1', 'request r1', 'doing', 1)""",
        database_url,
    )

    only = start(replace(QUICK_TAKEOVER, takeover=1))

    await until(lambda: only.steps == [CALL])


async def test_a_replica_that_comes_back_late_leaves_the_job_to_its_new_holder(start, postgres, database_url, sql):
    async with Cable(postgres) as cable:
        late = start(QUICK_TAKEOVER, cable.carry(database_url))
        await late.take(TALK)
        cable.is_alive.clear()
        other = start(QUICK_TAKEOVER)
        await until(lambda: other.steps == [TALK])
        assert not late.runner.holds(TALK)

        late.has_more = True
        late.go.set()
        cable.is_alive.set()

        await until(lambda: sql(STATUSES) == ["doing", "todo"])
        assert late.steps == [TALK]
        await until(lambda: other.runner.holds(TALK))
        await other.cancel()
        await until(lambda: late.steps.count(TALK) > 1)
        await late.cancel()


async def test_a_draining_replica_keeps_its_jobs_and_sends_but_begins_nothing_else(start, sql):
    leaving = start()
    await leaving.take(TALK)
    await leaving.take(CALL)

    leaving.runner.drain()
    leaving.runner.wake(Job("conversation", "new"), Job("request", "new"))
    await leaving.take(POST)

    oldest_beat = f"SELECT min(last_heartbeat) FROM procrastinate_workers WHERE id IN ({HOLDERS})"
    for _ in range(2):
        beat = sql(oldest_beat)
        await until(lambda beat=beat: sql(oldest_beat) > beat)
    leaving.go.set()
    await leaving.serving
    assert leaving.steps == [TALK, CALL, POST]
    assert sql("SELECT lock FROM procrastinate_jobs ORDER BY lock") == ["conversation new", "request new"]
    assert sql(WORKERS) == []


async def test_what_the_last_turn_leaves_in_the_outbox_is_still_sent(start):
    leaving = start()
    await leaving.take(TALK)
    leaving.runner.drain()

    leaving.go.set()
    leaving.runner.wake(POST)

    await leaving.serving
    assert leaving.steps == [TALK, POST]


async def test_a_replica_that_is_stopped_mid_step_hands_its_job_over_at_once(start):
    leaving = start()
    await leaving.take(TALK)

    await leaving.cancel()

    other = start()
    await until(lambda: other.steps == [TALK])


async def test_a_step_that_outlived_a_takeover_ends_before_its_key_runs_here_again(
    start, postgres, database_url, sql, caplog
):
    only = start()
    await only.take(TALK)
    postgres.sql("DELETE FROM procrastinate_jobs; DELETE FROM procrastinate_workers", database_url)
    await until(lambda: not only.runner.holds(TALK))

    only.runner.wake(TALK)
    await until(lambda: sql(STATUSES) == ["doing"])
    await only.take(POST)
    assert only.steps == [TALK, POST]

    only.go.set()
    only.go = asyncio.Event()
    await until(lambda: only.steps == [TALK, POST, TALK])
    await until(lambda: "taken over by another replica" in caplog.text)
    assert only.runner.holds(TALK)
    assert sql("SELECT status::text FROM procrastinate_jobs WHERE queue_name = 'conversation'") == ["doing"]


async def test_after_an_outage_new_jobs_run_and_one_that_was_running_stays_with_its_replica(
    start, postgres, database_url, sql, monkeypatch, caplog
):
    monkeypatch.setattr(connector, "CONNECT_SECONDS", 0.2)
    first = start(timings := replace(NO_TAKEOVER, takeover=4))
    await first.take(CALL)
    other = start(timings)

    with database_refusing(postgres, database_url):
        await until(lambda: not first.runner.holds(CALL))
        await asyncio.sleep(timings.takeover / 2)
    assert "Cannot use the job queue" in caplog.text

    first.runner.wake(TALK)
    await until(lambda: TALK in first.steps + other.steps)
    await until(lambda: not sql(f"{WORKERS} WHERE last_heartbeat < now() - interval '4s'"))
    assert first.runner.holds(CALL)
    assert (first.steps + other.steps).count(CALL) == 1


async def test_a_silent_server_is_noticed(start, postgres, database_url, monkeypatch, caplog):
    monkeypatch.setattr(settings, "TIMEOUT_SECONDS", 0.5)
    async with Cable(postgres) as cable:
        only = start(url=cable.carry(database_url))
        await only.take(TALK)

        cable.is_alive.clear()
        await asyncio.sleep(1)
        cable.is_alive.set()

        await until(lambda: "no answer within 0.5 seconds" in caplog.text)
        await only.take(POST)
        await only.cancel()


async def test_a_replica_with_nothing_under_way_stops_without_its_database(
    start, postgres, database_url, monkeypatch, caplog
):
    monkeypatch.setattr(connector, "CONNECT_SECONDS", 0.2)
    only = start()
    await only.take(TALK)

    with database_refusing(postgres, database_url):
        await until(lambda: "Cannot use the job queue" in caplog.text)
        only.runner.drain()
        only.go.set()

        await until(only.serving.done)
