"""Procrastinate's queue, through the versioned SQL functions of the schema that `schema.migrate` installs.

Each statement commits on its own. So a frozen replica holds no lock here, and when one replica releases a key while
another defers it, at least one of them sees the other's change and takes the new job.
"""

from collections.abc import Collection

from sqlalchemy import Connection

from agent_core.runtime.jobs import Job
from agent_core.storage.database import driver_of

# `procrastinate_defer_jobs_v1` would refuse a whole batch for one job that is queued already, which is the usual case.
_DEFER = """
    INSERT INTO procrastinate_jobs (queue_name, task_name, lock, queueing_lock)
    SELECT split_part(name, ' ', 1), 'advance', name, name FROM unnest(%s::text[]) AS name
    ON CONFLICT (queueing_lock) WHERE status = 'todo' DO NOTHING
"""
_FETCH = "SELECT id, lock FROM procrastinate_fetch_job_v2(%s::varchar[], %s)"
_RELEASE = "DELETE FROM procrastinate_jobs WHERE status = 'doing' AND worker_id = %s AND id <> ALL(%s::bigint[])"
_ORPHANS = "DELETE FROM procrastinate_jobs WHERE status = 'doing' AND worker_id IS NULL RETURNING lock"
_BEAT = "SELECT procrastinate_update_heartbeat_v1(id) FROM procrastinate_workers WHERE id = %s"


def register(connection: Connection) -> int:
    return int(driver_of(connection).execute("SELECT * FROM procrastinate_register_worker_v1()").fetchone()[0])


def beat(connection: Connection, worker: int) -> bool:
    """Record a heartbeat. False if the worker has been given up for dead."""
    return bool(driver_of(connection).execute(_BEAT, [worker]).rowcount)


def unregister(connection: Connection, worker: int) -> None:
    driver_of(connection).execute("SELECT procrastinate_unregister_worker_v1(%s)", [worker])
    defer(connection, _take_orphans(connection))


def take_over(connection: Connection, silent_for: float) -> list[Job]:
    """Give up on silent workers, and return the jobs that they held."""
    driver_of(connection).execute("SELECT * FROM procrastinate_prune_stalled_workers_v1(%s)", [silent_for])
    return _take_orphans(connection)


def defer(connection: Connection, jobs: Collection[Job]) -> None:
    """Queue each job unless it is queued already."""
    if jobs:  # in one order everywhere, so that two batches cannot deadlock
        driver_of(connection).execute(_DEFER, [sorted(" ".join(job) for job in jobs)])


def fetch(connection: Connection, worker: int, kinds: list[str], limit: int) -> dict[Job, int]:
    """Take the oldest jobs whose keys nobody holds, and return them with their ids."""
    taken: dict[Job, int] = {}
    while kinds and len(taken) < limit:
        job_id, lock = driver_of(connection).execute(_FETCH, [kinds, worker]).fetchone()
        if job_id is None:
            break
        taken[_job(lock)] = job_id
    return taken


def release(connection: Connection, worker: int, *, keeping: list[int]) -> None:
    """Delete a worker's finished jobs, and with them any that it took in a fetch whose answer was lost."""
    driver_of(connection).execute(_RELEASE, [worker, keeping])


def _take_orphans(connection: Connection) -> list[Job]:
    # Procrastinate's own retry would collide with the queueing lock of the job that waits behind an orphan.
    return [_job(lock) for (lock,) in driver_of(connection).execute(_ORPHANS)]


def _job(lock: str) -> Job:
    return Job._make(lock.split(" ", 1))
