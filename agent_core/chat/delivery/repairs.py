"""Undoing what a deliverer did after it was overtaken, as a replica is when it freezes in the middle of an item.

It queues a repair behind the item. By the time that is sent, the deliverer that overtook it has finished, and has
noted which messages it kept: it may have adopted the very ones that the first had posted.
"""

from contextlib import suppress

from sqlalchemy import Connection

from agent_core.chat.delivery import card_rows
from agent_core.chat.delivery.posting import Posting, stale
from agent_core.errors import MessageGoneError
from agent_core.queue import outbox
from agent_core.queue.outbox import CardUpdate, Repair, Row, Shown
from agent_core.storage import expiring
from agent_core.storage.database import Database

KEPT_SECONDS = 7 * 86400


def note_kept(connection: Connection, row: Row, shown: Shown, now: float) -> None:
    if row.tries > 1:  # a first try has overtaken nobody
        kept = {"messages": [message_id for message_id, _ in shown.messages]}
        expiring.put(connection, f"kept:{row.id}", kept, now=now, lifetime=KEPT_SECONDS)


def ask(connection: Connection, posting: Posting, now: float) -> None:
    row = posting.row
    card = row.item.card if isinstance(row.item, CardUpdate) else None
    if posting.posted or posting.unanswered or (card and posting.changed):
        item = Repair(
            row=row.id,
            card=card,
            thread=posting.place.thread,
            posted=posting.posted,
            changed=posting.changed,
            unanswered=posting.unanswered,
            since=row.created_at,
        )
        outbox.add(connection, row.destination, item, now)


async def delete_duplicates(database: Database, posting: Posting, item: Repair, now: float) -> None:
    note = await database.read(expiring.get, f"kept:{item.row}", now)
    if not note:  # the other deliverer gave up, so these are the only copy
        return
    kept = note["messages"]
    found = item.unanswered and await posting.find(item.unanswered, item.since, besides=kept)
    for message_id in [*item.posted, found]:
        if message_id and message_id not in kept:
            with suppress(MessageGoneError):
                await posting.messenger.delete(posting.place, message_id)


def redraw(connection: Connection, card: int, destination: str, now: float) -> None:
    """Have a card drawn again, whatever we believe that it shows."""
    if shown := card_rows.shown_of(connection, card):
        card_rows.save_shown(connection, card, stale(shown))
        outbox.add(connection, destination, CardUpdate(card=card), now)
