"""The app's ways to write in a conversation: the `chat.*` methods, reactions and response URLs."""

import re
import secrets
import time
from dataclasses import dataclass
from typing import Any

from agent_core.text import Json
from bots.sandbox.slack.arguments import Arguments
from bots.sandbox.slack.errors import ApiError, PayloadError
from bots.sandbox.slack.events import Events
from bots.sandbox.slack.records import Records
from bots.sandbox.slack.text import linked, notified
from bots.sandbox.slack.validation import accept_blocks
from bots.sandbox.slack.workspace import BOT_USER, Channel, Message, Workspace

MAX_TEXT, MAX_POST = 4_000, 40_000
RESPONSE_USES, RESPONSE_LIFETIME = 5, 30 * 60


@dataclass
class _ResponseUrl:
    channel: Channel
    user: str
    clicked: Message | None
    expiry: float
    uses: int = RESPONSE_USES


class Messages:
    """Stores what the app writes, and records whom it would notify and which URLs Slack would fetch."""

    def __init__(self, workspace: Workspace, events: Events, records: Records) -> None:
        # Slack does not document whether an edit previews links, so the stricter reading is the default.
        self.edits_unfurl = True
        self._workspace = workspace
        self._events = events
        self._records = records
        self._response_urls: dict[str, _ResponseUrl] = {}

    def post(self, arguments: Arguments) -> Json:
        channel = self._writable(arguments)
        text, blocks = _content(arguments)
        fields = {"blocks": blocks, "thread_ts": _thread(channel, arguments), "metadata": _metadata(arguments)}
        parts = [text] if blocks else [text[at : at + MAX_TEXT] for at in range(0, min(len(text), MAX_POST), MAX_TEXT)]
        for part in parts:
            message = self._workspace.post(channel, BOT_USER, part, **fields)
            self._events.posted(message)
        unfurls = arguments.flag("unfurl_links", default=True) or arguments.flag("unfurl_media", default=True)
        self._record(text, blocks, arguments, unfurls=unfurls)
        return {"channel": channel.id, "ts": message.ts, "message": message.payload()}

    def post_ephemeral(self, arguments: Arguments) -> Json:
        channel, user = self._writable(arguments), arguments.required("user")
        if user not in channel.members:
            raise ApiError("user_not_in_channel")
        thread_ts = _thread(channel, arguments)
        if thread_ts and not (thread_ts in channel.messages and channel.messages[thread_ts].replies):
            self._records.violations.append("chat.postEphemeral: nobody sees a note in a thread that has no replies")
        return {"message_ts": self.whisper(channel, user, arguments, thread_ts).ts}

    def update(self, arguments: Arguments) -> Json:
        message = self._own(arguments, "cant_update_message")
        if self._workspace.channels[message.channel].is_archived:
            raise ApiError("is_inactive")
        self._rewrite(message, arguments)
        return {"channel": message.channel, "ts": message.ts, "text": message.text, "message": message.payload()}

    def delete(self, arguments: Arguments) -> Json:
        message = self._own(arguments, "cant_delete_message")
        self._workspace.delete(message)
        self._events.deleted(message)
        return {"channel": message.channel, "ts": message.ts}

    def react(self, arguments: Arguments) -> Json:
        message, name = self._writable(arguments).find(arguments.required("timestamp")), arguments.required("name")
        if not re.fullmatch(r"[a-z0-9_+-]+", name):
            raise PayloadError("invalid_name")
        if name in message.reactions:
            raise ApiError("already_reacted")
        message.reactions.append(name)
        self._workspace.announce(message)
        return {}

    def whisper(self, channel: Channel, user: str, arguments: Arguments, thread_ts: str | None = None) -> Message:
        text, blocks = _content(arguments)
        if len(text) > MAX_POST:
            raise PayloadError("msg_too_long")
        return self._workspace.post(channel, BOT_USER, text, blocks=blocks, thread_ts=thread_ts, only_for=user)

    def new_response_token(self, channel: Channel, user: str, clicked: Message | None = None) -> str:
        token = secrets.token_hex(16)
        self._response_urls[token] = _ResponseUrl(channel, user, clicked, time.monotonic() + RESPONSE_LIFETIME)
        return token

    def respond(self, token: str, arguments: Arguments) -> Json:
        """Take a post to a response URL. After a click it replaces the message unless it says otherwise."""
        url = self._response_urls.get(token)
        if url is None or time.monotonic() > url.expiry:
            raise PayloadError("expired_url")
        if not url.uses:
            raise PayloadError("used_url")
        url.uses -= 1
        if url.clicked and arguments.flag("replace_original", default=True):
            self._rewrite(url.clicked, arguments)
        elif arguments.get("response_type") == "in_channel":
            self.post(Arguments(arguments, channel=url.channel.id))
        else:
            self.whisper(url.channel, url.user, arguments)
        return {}

    def _rewrite(self, message: Message, arguments: Arguments) -> None:
        previous = message.payload()
        keeps_content = not arguments.keys() & {"text", "blocks"}
        text, blocks = (message.text, message.blocks) if keeps_content else _content(arguments)
        if len(text.encode()) > MAX_TEXT:
            raise PayloadError("msg_too_long", f"text is {len(text.encode())} bytes")
        if "metadata" in arguments:
            message.metadata = _metadata(arguments)
        message.text, message.blocks = text, blocks
        message.extra["edited"] = {"user": BOT_USER, "ts": self._workspace.new_ts()}
        self._record(text, blocks, arguments, unfurls=self.edits_unfurl)
        self._workspace.announce(message)
        if not message.only_for:
            self._events.changed(message, previous)

    def _record(self, text: str, blocks: list[Json], arguments: Arguments, *, unfurls: bool) -> None:
        link_names = arguments.flag("link_names") or arguments.get("parse") == "full"
        self._records.notified.update(notified(text, blocks, link_names=link_names))
        if unfurls:
            self._records.fetched |= linked(text, blocks)

    def _writable(self, arguments: Arguments) -> Channel:
        target = arguments.required("channel")
        if target in self._workspace.users:
            return self._workspace.dm(target)
        channel = self._workspace.visible(target)
        if channel.is_archived:
            raise ApiError("is_archived")
        if BOT_USER not in channel.members:
            raise ApiError("not_in_channel")
        return channel

    def _own(self, arguments: Arguments, error: str) -> Message:
        message = self._workspace.visible(arguments.required("channel")).find(arguments.required("ts"))
        if message.user != BOT_USER:
            raise PayloadError(error)
        return message


def _content(arguments: Arguments) -> tuple[str, list[Json]]:
    text, blocks = arguments.get("text", ""), arguments.json("blocks")
    if not blocks and not text.strip():
        raise PayloadError("no_text")
    return text, accept_blocks(blocks) if blocks else []


def _thread(channel: Channel, arguments: Arguments) -> str | None:
    ts = arguments.get("thread_ts")
    if ts is None:
        return None
    if not isinstance(ts, str) or not re.fullmatch(r"\d+\.\d{6}", ts):
        raise PayloadError("invalid_thread_ts")
    parent = channel.find(ts, "cannot_reply_to_message")
    return parent.thread_ts or parent.ts


def _metadata(arguments: Arguments) -> Json | None:
    metadata: Any = arguments.json("metadata")
    if not metadata:
        return None
    if not isinstance(metadata, dict) or metadata.keys() != {"event_type", "event_payload"}:
        raise PayloadError("invalid_metadata_format")
    if not all(isinstance(value, str | int | float) for value in metadata["event_payload"].values()):
        raise PayloadError("invalid_metadata_schema")
    # Slack drops such metadata and lets the post succeed.
    return None if "." in metadata["event_type"] else metadata
