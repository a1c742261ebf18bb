"""Storing and finding requests. Only `Transaction` writes them."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, exists, select, tuple_

from agent_core.approvals.request import UNDER_WAY, Request
from agent_core.clock import SKEW_SECONDS
from agent_core.errors import RefusedError
from agent_core.events import Origin
from agent_core.queue.jobs import Job
from agent_core.queue.timings import Timings
from agent_core.storage.sql import Sql
from agent_core.storage.tables import requests
from agent_core.text import Json, to_json

_HAS_FAILED = requests.c.body.contains('"failed_tries"')  # the row leaves out a count of 0
_LOAD = Sql("SELECT body FROM requests WHERE id = :request")
_IN_RUN = Sql("SELECT body FROM requests WHERE run_id = :run")
_ONE_OF_RUN = Sql("SELECT body FROM requests WHERE run_id = :run ORDER BY state != 'waiting' LIMIT 1")
_STATES_IN_RUN = Sql("SELECT state, count(*) FROM requests WHERE run_id = :run GROUP BY state")
_DUE = Sql("SELECT id FROM requests WHERE due_at <= :now ORDER BY due_at LIMIT 500")
_ADD = Sql("""
    INSERT INTO requests (id, key, requester, state, revision, digest, sent_at, due_at, created_at, run_id, body)
    VALUES (:id, :key, :requester, :state, :revision, :digest, :sent_at, :due_at, :created_at, :run_id, :body)""")
_SAVE = Sql("""
    UPDATE requests SET key = :key, state = :state, revision = :revision, digest = :digest, sent_at = :sent_at,
        due_at = :due_at, run_id = :run_id, body = :body
    WHERE id = :id""")


def load(connection: Connection, request_id: str) -> Request:
    body = _LOAD.scalar(connection, request=request_id)
    if body is None:
        raise RefusedError(f"There is no request {request_id}.")
    return Request.stored_as(body)


def load_all(connection: Connection, ids: Sequence[str]) -> list[Request]:
    return [load(connection, each) for each in ids]


def find(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Request]:
    """The requests that meet the conditions, newest first."""
    query = select(requests.c.body).where(*conditions).order_by(requests.c.created_at.desc()).limit(limit)
    return [Request.stored_as(body) for body in connection.scalars(query)]


def waiting_after(connection: Connection, last: Request | None) -> list[Request]:
    """The next page of waiting requests, oldest first."""
    order = (requests.c.created_at, requests.c.id)
    later = tuple_(*order) > ((last.created_at, last.id) if last else (0.0, ""))
    query = select(requests.c.body).where(requests.c.state == "waiting", later).order_by(*order).limit(500)
    return [Request.stored_as(body) for body in connection.scalars(query)]


def scheduled(connection: Connection) -> list[Request]:
    """The calls that are signed or allowed and have a date, the earliest first."""
    approved = find(connection, requests.c.state == "approved")
    return sorted((request for request in approved if request.is_scheduled), key=lambda request: request.not_before)


def retried_after(connection: Connection, moment: float) -> list[Request]:
    """The requests whose job has failed, and is not to be tried again until after a moment."""
    have_failed = find(connection, requests.c.due_at > moment, _HAS_FAILED)
    return [request for request in have_failed if request.retry_at > moment and not request.awaits_connection]


def has_work_of(origin: Origin, now: float) -> ColumnElement[bool]:
    """Whether a request that a message led to is being worked on, or is queued behind one that is."""
    is_retried_soon = _HAS_FAILED & (requests.c.due_at <= now + Timings.longest_retry + SKEW_SECONDS)
    is_busy, is_its_own = (requests.c.due_at <= now) | is_retried_soon, _has("message_id", origin.message_id)
    is_queued = exists().where(requests.c.state.in_(UNDER_WAY), is_its_own, _has("queued", True))
    queue_moves = exists().where(is_busy, _has("channel", origin.place.channel))
    return exists().where(is_busy, is_its_own) | (queue_moves & is_queued)


def in_run(connection: Connection, run_id: str) -> list[Request]:
    """The rows that share a card, in their step's order."""
    rows = (Request.stored_as(body) for (body,) in _IN_RUN.rows(connection, run=run_id))
    return sorted((row for row in rows if not row.is_gathering), key=lambda row: row.row)


def one_of_run(connection: Connection, run_id: str) -> Request | None:
    """A row that waits, if any does."""
    body = _ONE_OF_RUN.scalar(connection, run=run_id)
    return Request.stored_as(body) if body else None


def states_in_run(connection: Connection, run_id: str) -> dict[str, int]:
    return dict(_STATES_IN_RUN.rows(connection, run=run_id))


def ready(connection: Connection, now: float) -> list[Job]:
    return [Job("request", request_id) for (request_id,) in _DUE.rows(connection, now=now)]


def add(connection: Connection, request: Request) -> None:
    _ADD.run(connection, **_columns(request))


def save(connection: Connection, request: Request) -> None:
    _SAVE.run(connection, **_columns(request))


def _has(field: str, value: object) -> ColumnElement[bool]:
    """Whether a row has this field at any depth. No text can pass for it, since its quotes would be escaped."""
    return requests.c.body.contains(f'"{field}":{to_json(value)}', autoescape=True)


def _columns(request: Request) -> Json:
    return {
        "id": request.id,
        "key": request.key,
        "requester": request.requester.user,
        "created_at": request.created_at,
        "state": request.state,
        "revision": request.revision,
        "digest": request.digest,
        "sent_at": request.sent_at,
        "due_at": request.due_at,
        "run_id": request.run_id,
        "body": to_json(request.model_dump(mode="json", exclude_defaults=True)),
    }
