"""The API's messages. They are delivered to a table, since the caller may be waiting on another replica."""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select

from agent_core.content import Content
from agent_core.errors import MessageGoneError
from agent_core.events import Origin, Place
from agent_core.storage.database import Database
from agent_core.storage.tables import conversations, mailbox
from agent_core.text import Json
from bots.http import rendering
from bots.http.wire import timestamp

PAGE = 100

_BY_ID = mailbox.c.id == bindparam("message")
_IN_CONVERSATION = mailbox.c.conversation == bindparam("there")
_ADD = insert(mailbox)
_REMOVE = delete(mailbox).where(_BY_ID)
_FIND = select(mailbox.c.id).where(_BY_ID)
_LOCK = select(conversations.c.id).where(conversations.c.id == bindparam("there")).with_for_update()
_AFTER = select(mailbox).where(_IN_CONVERSATION, mailbox.c.seq > bindparam("after")).order_by(mailbox.c.seq).limit(PAGE)
_REPLIES = select(mailbox).where(_IN_CONVERSATION, mailbox.c.in_reply_to == bindparam("thread")).order_by(mailbox.c.seq)


def channel_of(user: str, conversation: str) -> str:
    """The channel id includes the owner, so nobody can reach another person's conversation by its name."""
    return f"{user}/{conversation}"


def owner_of(channel: str) -> str:
    return channel.rpartition("/")[0]


def after(connection: Connection, channel: str, cursor: int) -> list[Json]:
    """The next page of a conversation's new and changed messages."""
    return [_message(*row) for row in connection.execute(_AFTER, {"there": channel, "after": cursor})]


def replies(connection: Connection, place: Place) -> list[Json]:
    return [_message(*row) for row in connection.execute(_REPLIES, {"there": place.channel, "thread": place.thread})]


def without_progress(messages: list[Json]) -> list[Json]:
    return [message for message in messages if message["kind"] != "progress"]


class MailboxMessenger:
    """Implements `agent_core.platform.Messenger`. A place's thread is the message that is being answered."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database = database
        self._clock = clock

    def lay_out(self, content: Content) -> Sequence[Json]:
        return rendering.lay_out(content)

    async def post(self, place: Place, key: str, part: Json) -> str:
        await self._database.write(self._put, place, key, part, is_new=True)
        return key

    async def find(self, place: Place, key: str, since: float, besides: Collection[str] = ()) -> str | None:  # noqa: ARG002
        is_there = await self._database.read(lambda connection: connection.scalar(_FIND, {"message": key}))
        return key if is_there and key not in besides else None

    async def update(self, place: Place, message_id: str, part: Json) -> None:
        await self._database.write(self._put, place, message_id, part, is_new=False)

    async def delete(self, place: Place, message_id: str) -> None:  # noqa: ARG002
        await self._database.write(lambda connection: connection.execute(_REMOVE, {"message": message_id}).close())

    async def direct(self, user: str) -> Place:
        return Place(channel_of(user, "direct"))

    async def mark_seen(self, origin: Origin) -> None:
        """Nothing to do: the HTTP response already confirms receipt."""

    def link(self, place: Place, message_id: str) -> None:
        """There is no page to link to."""

    def _put(self, connection: Connection, place: Place, message_id: str, part: Json, *, is_new: bool) -> None:
        # Under this lock a conversation's messages commit in the order of their `seq`, so no cursor passes one by.
        connection.execute(_LOCK, {"there": place.channel})
        if not connection.execute(_REMOVE, {"message": message_id}).rowcount and not is_new:
            raise MessageGoneError("The message is past its retention.")
        row = {"id": message_id, "conversation": place.channel, "in_reply_to": place.thread, "body": part}
        connection.execute(_ADD, {**row, "created_at": self._clock()})


def _message(seq: int, message_id: str, _: str, in_reply_to: str | None, body: Json, at: float) -> Json:
    return {"id": message_id, "cursor": seq, "in_reply_to": in_reply_to, "at": timestamp(at), **body}
