"""Identical calls, so that a card can warn of paying the same thing twice."""

from typing import get_args

from sqlalchemy import Connection, bindparam, func, literal_column, select

from agent_core.approvals.books import Transaction
from agent_core.approvals.request import OPEN_STATES, Request, State
from agent_core.storage.tables import requests

LATELY_SECONDS = 7 * 86400

_OTHERS = requests.c.digest == bindparam("digest"), requests.c.id != bindparam("request")
_IS_OPEN = requests.c.state.in_([literal_column(f"'{state}'") for state in OPEN_STATES])
# Naming every state lets the index skip the calls that were sent long ago.
_IN_ANY_STATE = requests.c.state.in_([literal_column(f"'{state}'") for state in get_args(State)])
_SENT_LATELY = select(requests.c.body).where(*_OTHERS, _IN_ANY_STATE, requests.c.sent_at > bindparam("since")).limit(1)
_OPEN = select(requests.c.body).where(*_OTHERS, _IS_OPEN).limit(1)
_TWIN = select(func.coalesce(_SENT_LATELY.scalar_subquery(), _OPEN.scalar_subquery()))
_WAITING = select(requests.c.id).where(*_OTHERS, requests.c.state == "waiting").limit(10)


def twin_of(connection: Connection, request: Request, now: float) -> Request | None:
    """For a waiting request, an identical call that was sent lately, or else one that is open."""
    if request.state != "waiting":
        return None
    body = connection.scalar(_TWIN, {"digest": request.digest, "request": request.id, "since": now - LATELY_SECONDS})
    return Request.model_validate(body) if body else None


def warn_twins(tx: Transaction, request: Request) -> None:
    for twin_id in tx.connection.scalars(_WAITING, {"digest": request.digest, "request": request.id}).all():
        tx.refresh_cards(tx.load(twin_id))
