"""Saying something to the agent, and reading what it says."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field
from sqlalchemy import Connection

from agent_core.approvals.request import new_id
from agent_core.chat.handler import ChatHandler
from agent_core.events import Attachment, Message, Origin, Place
from agent_core.files import rows
from agent_core.storage import expiring
from agent_core.storage.database import DatabaseUnavailableError
from agent_core.text import Json, fingerprint
from bots.http import mailbox
from bots.http.files import FORM, Upload, read_form
from bots.http.turns import Turn, read_turn
from bots.http.wire import LONGEST_WAIT, USER, ApiError, Input, body_of, idempotency_key, invalid, query_of, unavailable

MOST_OPEN = 50  # for each token, in each process
KEY_SECONDS = 86400  # well within the time for which the inbox recognises a message
HEARTBEAT_SECONDS = 15  # proxies cut a stream that stays silent


class _MessageBody(Input):
    text: str = Field(pattern=r"\S")


class _WaitQuery(Input):
    wait: int = Field(default=60, ge=0, le=LONGEST_WAIT)


class _Reading(Input):
    after: int = Field(default=0, ge=0, lt=2**53)
    wait: int = Field(default=0, ge=0, le=LONGEST_WAIT)


@dataclass(frozen=True)
class Conversations:
    handler: ChatHandler
    _open: Counter[str] = field(default_factory=Counter)

    def routes(self) -> list[web.RouteDef]:
        path = "/conversations/{conversation}/messages"
        return [web.post(path, self._counted(self._send)), web.get(path, self._counted(self._read), allow_head=False)]

    def _counted(self, handler: Handler) -> Handler:
        """Limit each token's waiting calls: they poll the database, which would slow everyone's clicks."""

        async def handle(call: web.Request) -> web.StreamResponse:
            if self._open[call[USER]] >= MOST_OPEN:
                raise ApiError(
                    429, "rate_limited", f"A token can have {MOST_OPEN} calls waiting.", {"Retry-After": "1"}
                )
            self._open[call[USER]] += 1
            try:
                return await handler(call)
            finally:
                self._open[call[USER]] -= 1

        return handle

    async def _send(self, call: web.Request) -> web.StreamResponse:
        channel, wait = _channel(call), query_of(call, _WaitQuery).wait
        if call.content_type == FORM:
            text, uploads = await read_form(call, self.handler.file_megabytes)
        else:
            text, uploads = (await body_of(call, _MessageBody)).text, []
        if len(text) > self.handler.message_chars:
            raise ApiError(413, "too_large", f"A message can have {self.handler.message_chars:,} characters.")
        said = [text, *((each.name, each.size, each.sha256) for each in uploads)] if uploads else text
        message_id = await self._message_id(channel, idempotency_key(call), said)
        origin = Origin(channel, Place(channel, thread=message_id), is_dm=True, message_id=message_id)
        files = await self._keep(uploads, call[USER], origin)
        await self.handler.receive(Message(call[USER], origin, text, files=files))
        if "text/event-stream" in call.headers.get("Accept", ""):
            return await self._stream(call, origin, wait)
        async for _ in _polls(call, wait):
            if (turn := await self._turn(origin)).is_done:
                break
        return web.json_response(turn.view(), status=200 if turn.is_done else 202)

    async def _turn(self, origin: Origin) -> Turn:
        transactions = self.handler.transactions
        return await transactions.database.read(read_turn, origin, transactions.clock())

    async def _keep(self, uploads: Sequence[Upload], user: str, origin: Origin) -> tuple[Attachment, ...]:
        transactions, message_id = self.handler.transactions, origin.message_id
        for each in uploads:
            contents = {each.sha256: each.content}
            await transactions.database.write(rows.add_contents, origin.conversation, contents, transactions.clock())
        return tuple(
            Attachment(f"{message_id}-{index}", each.name, each.size, user, message_id, url=each.sha256)
            for index, each in enumerate(uploads)
        )

    async def _message_id(self, channel: str, key: str | None, said: object) -> str:
        """A retry gets the id of its first try, and the inbox takes each id once."""
        if key is None:
            return new_id("msg")
        transactions, sending = self.handler.transactions, {"id": new_id("msg"), "text": fingerprint(said)}
        first = await transactions.database.write(_first_try, f"sent:{channel}/{key}", sending, transactions.clock())
        if first["text"] != sending["text"]:
            raise ApiError(409, "key_reused", "This Idempotency-Key was used for another text. Choose a new one.")
        return str(first["id"])

    async def _stream(self, call: web.Request, origin: Origin, wait: int) -> web.StreamResponse:
        headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        stream = web.StreamResponse(headers=headers)
        with suppress(ConnectionError):  # the turn continues if the client disconnects
            await stream.prepare(call)
            await stream.write(_event("accepted", {"id": origin.message_id}))
            async for event in self._events(call, origin, wait):
                await stream.write(event)
        return stream

    async def _events(self, call: web.Request, origin: Origin, wait: int) -> AsyncIterator[bytes]:
        cursor, last_heartbeat = 0, 0.0
        async for waited in _polls(call, wait):
            try:
                turn = await self._turn(origin)
            except DatabaseUnavailableError:
                yield _event("error", unavailable().body())
                return
            for message in turn.messages:
                if message["cursor"] > cursor:
                    cursor = message["cursor"]
                    yield _event("progress" if message["kind"] == "progress" else "message", message)
            if turn.is_done:
                break
            if waited - last_heartbeat > HEARTBEAT_SECONDS:
                last_heartbeat = waited
                yield b": waiting\n\n"
        yield _event("end", turn.view())

    async def _read(self, call: web.Request) -> web.Response:
        channel, reading = _channel(call), query_of(call, _Reading)
        cursor = reading.after
        async for _ in _polls(call, reading.wait):
            page = await self.handler.transactions.database.read(mailbox.after, channel, cursor)
            cursor = page[-1]["cursor"] if page else cursor
            if messages := mailbox.without_progress(page):
                break
        return web.json_response({"messages": messages, "cursor": cursor})


def _channel(call: web.Request) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name := call.match_info["conversation"]):
        raise invalid("A conversation's name has 1 to 64 letters, digits, hyphens or underscores.")
    return mailbox.channel_of(call[USER], name)


async def _polls(call: web.Request, seconds: float) -> AsyncIterator[float]:
    """Yield the time waited: at once, then ever less often, until the time is up or the client has gone."""
    clock = asyncio.get_running_loop().time
    start = clock()
    yield 0
    while (waited := clock() - start) < seconds and call.transport is not None:
        await asyncio.sleep(min(0.02 + waited / 10, 0.5))
        yield clock() - start


def _first_try(connection: Connection, key: str, sending: Json, now: float) -> Json:
    expiring.put(connection, key, sending, now=now, lifetime=KEY_SECONDS)
    return expiring.get(connection, key, now) or sending


def _event(name: str, data: Json) -> bytes:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()  # escaped, so that it is one line to any reader
