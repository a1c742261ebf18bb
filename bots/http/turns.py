"""How far the reply to one message has got."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from agent_core.approvals import request_rows
from agent_core.events import Origin
from agent_core.queue import inbox, outbox
from agent_core.text import Json
from bots.http import mailbox


@dataclass(frozen=True)
class Turn:
    id: str
    is_done: bool  # the bot has nothing more to do for the message until a person acts or a date comes
    messages: list[Json]

    def view(self) -> Json:
        messages = mailbox.without_progress(self.messages)
        answer = next((message["text"] for message in messages if message["kind"] == "answer"), None)
        return {"id": self.id, "done": self.is_done, "answer": answer, "messages": messages}


def read_turn(connection: Connection, origin: Origin, now: float) -> Turn:
    """Work passes back and forth between these tables, so one statement reads them all, or it could slip between."""
    has_work = (
        inbox.has_events_of(origin) | request_rows.has_work_of(origin, now) | outbox.has_items(origin.place.channel)
    )
    is_done = not connection.scalar(select(has_work))
    return Turn(origin.message_id, is_done, mailbox.replies(connection, origin.place))
