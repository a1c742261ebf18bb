"""Which cards a request has, and where. They follow the engine's events, and reach the platforms by the outbox."""

from collections.abc import Sequence
from typing import Literal

from sqlalchemy import select, update

from agent_core.approvals.events import (
    Called,
    Event,
    Overdue,
    ReasonAdded,
    Revised,
    RunChanged,
    StateSet,
    TakenOut,
    Updated,
)
from agent_core.approvals.request import UNDER_WAY, Request
from agent_core.approvals.transaction import Transaction
from agent_core.events import Place
from agent_core.queue import outbox
from agent_core.queue.jobs import Job
from agent_core.queue.outbox import CardUpdate, Reminder, addressee, dm_with
from agent_core.storage import expiring
from agent_core.storage.sql import Sql
from agent_core.storage.tables import cards
from agent_core.text import fingerprint

# main: where the rule asks. copy: an approver's DM. status: for the requester, if the main card is elsewhere.
Role = Literal["main", "copy", "status", "closed"]

_ADD = Sql("""
    INSERT INTO cards (request_id, role, destination, thread) VALUES (:request, :role, :there, :thread) RETURNING id""")
_OPEN = Sql("SELECT id, role, destination FROM cards WHERE request_id = :request AND role != 'closed'")
_OF_IDENTICAL = Sql("""
    SELECT id, destination FROM cards WHERE role != 'closed' AND request_id IN (
        SELECT coalesce(run_id, id) FROM requests
        WHERE digest = :digest AND id != :request AND state = 'waiting' LIMIT 10)""")


def follow(tx: Transaction, event: Event) -> None:
    match event:
        case StateSet(request, before):
            if not request.run_id or tx.is_first((request.run_id, request.state, request.turn)):
                _follow_state(tx, event)
            if request.state not in {before, *UNDER_WAY}:
                _refresh_identical(tx, request, request.digest)
        case Updated(request) | ReasonAdded(request):
            _refresh_all(tx, request)
        case Revised(request, earlier_digest):
            _refresh_identical(tx, request, earlier_digest)
            _refresh_identical(tx, request, request.digest)
        case Called(request) | Overdue(request) if _has_run_been_called(tx, event):
            _refresh_all(tx, request)
        case Called() | Overdue():
            _call_approvers(tx, event)
        case RunChanged(run_id=run_id, has_ended=has_ended):
            for card_id, _, destination in _OPEN.rows(tx.connection, request=run_id):
                _refresh(tx, card_id, destination, at_once=has_ended)
        case TakenOut(request, run_id) if request.state != "waiting":  # a waiting one's job calls its approvers
            shared = select(cards).where(cards.c.request_id == run_id, cards.c.role != "closed")
            for card in tx.connection.execute(shared).all():
                post(tx, request, card.role, Place(card.destination, card.thread))


def open_cards(tx: Transaction, request: Request) -> Sequence[tuple[int, Role, str]]:
    """The id, role and destination of each card that is kept up to date."""
    return [] if tx.is_new(request) else _OPEN.rows(tx.connection, request=request.run_id or request.id)


def askers_place(request: Request) -> Place:
    return request.place or Place(dm_with(request.contact))


def post(tx: Transaction, request: Request, role: Role, place: Place) -> None:
    shows = request.run_id or request.id
    card_id = _ADD.scalar(tx.connection, request=shows, role=role, there=place.channel, thread=place.thread)
    send(tx, place.channel, CardUpdate(card=card_id))


def post_by_dm(tx: Transaction, request_id: str, user: str, role: Role) -> None:
    """Post a fresh card to someone, in place of any that they have."""
    request, destination = tx.load(request_id), dm_with(user)
    for card_id, _, there in open_cards(tx, request):
        if there == destination:
            _close(tx, card_id, there)
    post(tx, request, role, Place(destination))


def send(tx: Transaction, destination: str, item: outbox.Item) -> None:
    tx.jobs.append(outbox.add(tx.connection, destination, item, tx.now))


def _follow_state(tx: Transaction, event: StateSet) -> None:
    request = event.request
    if event.before == "expired" and request.state != "ran" and not request.run_id:
        # An expired card is far up the channel by now.
        for card_id, _, destination in open_cards(tx, request):
            _close(tx, card_id, destination)
    if event.before == "waiting" and request.is_scheduled and request.run_id:
        # If the run loses a signature before its date, the same people must be called anew.
        expiring.remove_under(tx.connection, _calls_of(request.run_id))
    match request.state:
        case "running":
            pass
        case "approved" if request.run_at and request.place and not open_cards(tx, request):
            post(tx, request, "main", request.place)  # nobody was asked, but its requester must be able to withdraw it
        case "checking" | "approved" if tx.now >= request.not_before:
            # These states are brief, so no job is woken, and this update merges with the next.
            for card_id, _, destination in open_cards(tx, request):
                _refresh(tx, card_id, destination, at_once=False)
        case "waiting":
            _place_for_signing(tx, request, event.copies)
        case "unknown" if not open_cards(tx, request):
            place, terms = askers_place(request), request.terms
            is_signed_elsewhere = terms and any(stage.channel not in {None, place.channel} for stage in terms.path)
            post(tx, request, "status" if is_signed_elsewhere else "main", place)
        case _:
            _refresh_all(tx, request)


def _places(request: Request, copies: Sequence[str]) -> dict[tuple[Role, str], Place]:
    """A card for each stage whose turn has come, one for the requester if none is where they asked, and the copies."""
    assert request.terms
    asked_at, path = request.place, request.terms.path
    if request.terms.ordered:
        path = path[: [stage.name for stage in path].index(request.turn[0]) + 1]
    channels = [stage.channel for stage in path if stage.channel]
    places: list[tuple[Role, Place]] = [
        ("main", asked_at if asked_at and asked_at.channel == channel else Place(channel)) for channel in channels
    ]
    if asked_at and asked_at.channel not in channels:
        places.append(("status", asked_at))
    places += [("copy", Place(dm_with(user))) for user in copies]
    return {(role, place.channel): place for role, place in places}


def _place_for_signing(tx: Transaction, request: Request, copies: Sequence[str], *, keep_copies: bool = False) -> None:
    """Keep the cards that are where they should be, close the others, and post what is missing."""
    wanted = _places(request, copies)
    for card_id, role, destination in open_cards(tx, request):
        # Another row of a run may be at a later stage, whose card must stay.
        if wanted.pop((role, destination), None) or (keep_copies and addressee(destination)) or request.run_id:
            _refresh(tx, card_id, destination, at_once=not request.run_id)
        else:
            _close(tx, card_id, destination)
    for (role, _), place in wanted.items():
        post(tx, request, role, place)


def _call_approvers(tx: Transaction, event: Called | Overdue) -> None:
    """Post a card for each person whose turn it is. Where they have one, point to it, as a change notifies nobody."""
    request, deadline = event.request, event.deadline if isinstance(event, Overdue) else None
    assert request.terms
    present = open_cards(tx, request)
    _place_for_signing(tx, request, event.copies, keep_copies=True)  # which posts a deleted card again, too
    asked = {stage.channel for stage in request.terms.path if stage.name in request.turn}
    if deadline != "escalate":
        asked |= {dm_with(user) for user in event.copies}
    for card_id, role, destination in present:
        # With one stage, whoever has a copy is among those being asked, even if no platform lists them.
        is_asked = destination in asked or (role == "copy" and deadline == "remind" and not request.terms.stages)
        if is_asked and role != "status":
            is_escalation = deadline == "escalate"
            item = Reminder(card=card_id, is_escalation=is_escalation, is_new_turn=not deadline, turn=request.turn)
            send(tx, destination, item)


def _has_run_been_called(tx: Transaction, event: Called | Overdue) -> bool:
    """Each row of a run has its own deadlines and turns. The first to reach one calls people for all."""
    request, deadline = event.request, event.deadline if isinstance(event, Overdue) else None
    if not request.run_id:
        return False
    # The signature that brought the turn is the same for all rows. `turn_at` is not, since new rules or a missed date
    # reach them one by one, and nor is the latest signature, which may come between two rows' jobs.
    signed_at = [vote.at for vote in request.current.votes if vote.at <= request.turn_at][-1:]
    occasion = [deadline, request.turn, signed_at, [cover.delegate for cover in request.covers]]
    key = _calls_of(request.run_id) + fingerprint(occasion)
    return not expiring.put(tx.connection, key, None, now=tx.now, lifetime=request.expires_at - tx.now)


def _calls_of(run_id: str) -> str:
    return f"called:{run_id}:"


def _refresh(tx: Transaction, card_id: int, destination: str, *, at_once: bool) -> None:
    """An update that is not wanted at once waits for the next one or for the sweep, so that several merge."""
    if tx.is_first(("card", card_id)):
        outbox.add(tx.connection, destination, CardUpdate(card=card_id), tx.now)
    if at_once:
        tx.jobs.append(Job("destination", destination))


def _refresh_all(tx: Transaction, request: Request) -> None:
    if not request.run_id or tx.is_first(request.run_id):
        for card_id, _, destination in open_cards(tx, request):
            _refresh(tx, card_id, destination, at_once=not request.run_id)


def _refresh_identical(tx: Transaction, request: Request, digest: str) -> None:
    """The cards of identical calls warn of this one, and say how it stands."""
    for card_id, destination in _OF_IDENTICAL.rows(tx.connection, digest=digest, request=request.id):
        _refresh(tx, card_id, destination, at_once=True)


def _close(tx: Transaction, card_id: int, destination: str) -> None:
    tx.connection.execute(update(cards).where(cards.c.id == card_id).values(role="closed"))
    send(tx, destination, CardUpdate(card=card_id))
