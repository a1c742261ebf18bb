"""Reminders, escalation and expiry. A deadline is a time in a row, so it outlives the process and fires once."""

from agent_core.approvals.books import Books, Transaction
from agent_core.approvals.lookups import Lookups
from agent_core.approvals.request import Deadline, Request
from agent_core.approvals.request_rows import find
from agent_core.events import Place
from agent_core.runtime.outbox import NudgeLetter, dm_with
from agent_core.storage.tables import requests

BATCH = 100


async def fire_due(books: Books, lookups: Lookups) -> None:
    for request in await books.database.read(find, requests.c.due_at <= books.clock(), limit=BATCH):
        copies: tuple[str, ...] = ()
        if (deadline := _due(request, books.clock())) == "escalate":
            copies = (await lookups.audience(request.model_copy(update={"escalated": True}))).copies
        await books.change(_fire, request, deadline, copies)


def _due(request: Request, now: float) -> Deadline | None:
    return next((deadline for deadline, at in request.deadlines().items() if at <= now), None)


def _fire(tx: Transaction, seen: Request, deadline: Deadline | None, copies: tuple[str, ...]) -> None:
    request = tx.load(seen.id)
    if deadline is None or deadline != _due(request, tx.now) or request.revision != seen.revision:
        return  # decided, edited or fired elsewhere in the meantime
    if deadline == "expire":
        tx.settle(request, "expired")
        tx.tell_agent(request)
        return
    if deadline == "escalate":
        request.escalated = True
        tx.record(request, "escalated", to=request.approvers)
    else:
        tx.record(request, "reminded")
    tx.refresh_cards(request)  # which also posts a card again if someone deleted it
    # After downtime both may be overdue, and one nudge is enough.
    request.reminded |= _due(request, tx.now) == "remind"
    cards = tx.open_cards(request)
    for card_id, role, destination in cards:
        if role == "main" or (role, deadline) == ("copy", "remind"):
            tx.send(destination, NudgeLetter(card=card_id, is_escalation=deadline == "escalate"))
    for destination in {dm_with(user) for user in copies} - {destination for _, _, destination in cards}:
        tx.post_card(request, "copy", Place(destination))
