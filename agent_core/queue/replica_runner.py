"""The runner for replicas: Procrastinate's workers run the jobs, and its locks keep each key with one replica.

Each kind of job has a queue and a worker of its own, so that no kind crowds out another. A supervisor replaces the
workers after a database failure, and takes over the jobs of replicas that have gone silent.
"""

import asyncio
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, get_args

import procrastinate
from procrastinate.exceptions import AlreadyEnqueued
from procrastinate.jobs import Job as QueuedJob
from procrastinate.jobs import Status
from sqlalchemy import URL

from agent_core.background import Background, log_failure
from agent_core.queue.connector import Connector
from agent_core.queue.jobs import DELIVERY, Job, Kind, Step, try_step
from agent_core.queue.timings import Timings
from agent_core.storage.database import DatabaseUnavailableError

logger = logging.getLogger(__name__)

TASK = "advance"  # a stored name, like a job's queue (its kind) and its lock (its kind and key)
MOST_AT_ONCE = 500  # of each kind
HANDOVER_SECONDS = 2


@dataclass
class _Running:
    """A job that one of this replica's workers has taken."""

    queued: QueuedJob
    task: asyncio.Task[Any]
    confirmed_at: float  # when the queue last showed that it is ours
    woken: asyncio.Event = field(default_factory=asyncio.Event)


class ReplicaRunner:
    def __init__(self, url: URL, timings: Timings) -> None:
        self._timings = timings
        self._connector = Connector(url)
        self._app = procrastinate.App(connector=self._connector)
        self._queue = self._app.job_manager
        self._workers: dict[Kind, asyncio.Task[None]] = {}
        self._worker_tasks = Background()  # also those that have been told to stop
        self._running: dict[Job, _Running] = {}
        self._to_defer: set[Job] = set()
        self._has_jobs_to_defer = asyncio.Event()
        self._draining = asyncio.Event()
        self._is_standing_by = False
        self._checked_at = self._back_at = -math.inf

    def wake(self, *jobs: Job) -> None:
        for job in jobs:
            if self._may_step(job):
                self._running[job].woken.set()
            else:
                self._to_defer.add(job)
                self._has_jobs_to_defer.set()

    def holds(self, job: Job) -> bool:
        running = self._running.get(job)
        return running is not None and time.monotonic() < running.confirmed_at + self._timings.takeover / 2

    async def serve(self, step: Step) -> None:
        @self._app.task(name=TASK, pass_context=True)
        async def advance(context: procrastinate.JobContext) -> None:
            await self._run(context.job, step)

        chores = Background()
        async with self._connector.connections as pool, self._app.open_async(pool):
            try:
                chores.start(self._supervise())
                chores.start(self._keep_deferring())
                await self._draining.wait()
                await self._finish()
            finally:
                await chores.close()
                await self._hand_over()

    def stand_by(self, is_standing_by: bool) -> None:
        self._is_standing_by = is_standing_by
        self._stop_workers(*(kind for kind in self._workers if not self._takes(kind)))

    def drain(self) -> None:
        self._draining.set()

    def _may_step(self, job: Job) -> bool:
        return self.holds(job) and self._takes(job.kind)

    def _takes(self, kind: Kind) -> bool:
        return kind == DELIVERY or not (self._draining.is_set() or self._is_standing_by)

    async def _run(self, queued: QueuedJob, step: Step) -> None:
        """Step through a job's rows, and those that arrive meanwhile."""
        job, task = _job_of(queued), asyncio.current_task()
        assert task
        while earlier := self._running.get(job):  # a step from before a takeover has yet to end
            earlier.confirmed_at = -math.inf
            await asyncio.wait([earlier.task])
        running = self._running[job] = _Running(queued, task, self._checked_at)
        has_more = True
        try:
            while has_more and self._may_step(job):
                running.woken.clear()
                if not await try_step(step, job):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(self._timings.linger):
                            await running.woken.wait()
                    has_more = running.woken.is_set()
        finally:
            del self._running[job]
            if has_more:
                self.wake(job)

    async def _keep_deferring(self) -> None:
        while await self._has_jobs_to_defer.wait():
            try:
                await self._defer()
            except Exception as error:  # noqa: BLE001 - the jobs are kept for the next try
                log_failure(error)
                await asyncio.sleep(self._timings.first_retry)

    async def _defer(self) -> None:
        """Queue the jobs that were woken. The queueing lock lets at most one wait behind a running one."""
        self._has_jobs_to_defer.clear()
        jobs, self._to_defer = self._to_defer, set()
        try:
            while jobs:
                try:
                    # Sorted, so that the batches of two replicas cannot deadlock.
                    await self._queue.batch_defer_jobs_async([_queued(job) for job in sorted(jobs)])
                    jobs.clear()
                except AlreadyEnqueued:  # which refuses the whole batch
                    jobs -= set(map(_job_of, await self._queue.list_jobs_async(status=Status.TODO.value)))
        finally:
            self.wake(*jobs)

    async def _supervise(self) -> None:
        while True:
            try:
                if self._connector.has_failed or any(worker.done() for worker in self._workers.values()):
                    self._connector.has_failed = False
                    self._stop_workers(*self._workers)
                await self._check_jobs()
                if self._missing_workers():
                    is_pooled = await self._connector.is_pooled()
                    for kind in self._missing_workers():
                        self._start_worker(kind, listen=not is_pooled)
            except Exception as error:  # noqa: BLE001 - the supervisor must outlast any failure
                log_failure(error)
            await asyncio.sleep(self._timings.heartbeat)

    def _missing_workers(self) -> list[Kind]:
        kinds = () if self._draining.is_set() else get_args(Kind)
        return [kind for kind in kinds if kind not in self._workers and self._takes(kind)]

    async def _check_jobs(self) -> None:
        """Confirm that the jobs running here are still ours, and take over those of silent replicas."""
        started, takeover, running = time.monotonic(), self._timings.takeover, [*self._running.values()]
        # A worker that has been told to stop sends no more heartbeats, though its jobs go on.
        for worker in {each.queued.worker_id for each in running}:
            assert worker is not None
            await self._queue.update_heartbeat(worker)
        # After an outage every heartbeat is old, so the other replicas get time to renew theirs.
        if time.monotonic() > self._checked_at + takeover / 2:
            self._back_at = time.monotonic()
        if started > self._back_at + takeover / 2:
            await self._connector.redate_future_heartbeats()
            await self._queue.prune_stalled_workers(takeover)
        doing = await self._queue.list_jobs_async(status=Status.DOING.value)
        owned = {queued.id for queued in doing if queued.worker_id is not None}
        for each in running:
            if each.queued.id not in owned:
                each.confirmed_at = -math.inf
            elif not self._connector.has_failed:  # or the heartbeat may not have been stored
                each.confirmed_at = started
        self._checked_at = started
        for queued in doing:
            if queued.id not in owned:  # Procrastinate's own retry would collide with a job that waits behind it
                await self._queue.finish_job(queued, Status.ABORTED, delete_job=True)
                self.wake(_job_of(queued))
        await self._connector.end_frozen_sessions()

    def _start_worker(self, kind: Kind, *, listen: bool, wait: bool = True) -> None:
        worker = self._app.run_worker_async(
            name=kind,
            queues=[kind],
            concurrency=MOST_AT_ONCE,
            wait=wait,
            listen_notify=listen,
            fetch_job_polling_interval=self._timings.poll if listen else self._timings.pooled_poll,
            update_heartbeat_interval=self._timings.heartbeat,
            stalled_worker_timeout=86400,  # so that `_check_jobs` alone decides who is silent
            delete_jobs="always",
            install_signal_handlers=False,
        )
        self._workers[kind] = self._worker_tasks.start(worker)

    def _stop_workers(self, *kinds: Kind) -> None:
        """A worker that is cancelled takes no more jobs, and ends once those that it has are done."""
        for kind in kinds:
            self._workers.pop(kind).cancel()

    async def _finish(self) -> None:
        """Let the steps under way end, then deliver what they left in the outbox."""
        self._stop_workers(*(kind for kind in self._workers if kind != DELIVERY))
        while busy := [each.task for job, each in self._running.items() if job.kind != DELIVERY]:
            await asyncio.wait(busy)
        self._stop_workers(*self._workers)
        with suppress(DatabaseUnavailableError):
            await self._defer()
            self._start_worker(DELIVERY, listen=False, wait=False)
            await asyncio.wait([self._workers[DELIVERY]])
        while self._running:
            await asyncio.wait([each.task for each in self._running.values()])

    async def _hand_over(self) -> None:
        """Break off what still runs, and queue it again. Should that fail, a takeover or a sweep finds it."""
        self._stop_workers(*self._workers)
        self._checked_at = -math.inf  # a job that is being fetched just now must not begin
        for running in self._running.values():
            running.task.cancel()
        await self._worker_tasks.close(grace=HANDOVER_SECONDS)
        with suppress(DatabaseUnavailableError, TimeoutError):
            async with asyncio.timeout(HANDOVER_SECONDS):
                await self._defer()


def _queued(job: Job) -> QueuedJob:
    lock = " ".join(job)
    return QueuedJob(queue=job.kind, task_name=TASK, lock=lock, queueing_lock=lock)


def _job_of(queued: QueuedJob) -> Job:
    assert queued.lock
    return Job._make(queued.lock.split(" ", 1))
