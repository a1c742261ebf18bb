"""The Events API: which events the app is sent, and how they are retried."""

import asyncio
import contextlib
import random
import time
from collections.abc import Sequence

from agent_core.text import Json
from bots.sandbox.slack.records import Records
from bots.sandbox.slack.transports import HttpMode, SocketMode
from bots.sandbox.slack.workspace import APP, BOT_USER, TEAM, Channel, Message, Signal, Workspace

_SUBSCRIPTIONS = {"channel": "message.channels", "group": "message.groups", "im": "message.im", "mpim": "message.mpim"}


class Events:
    """Sends subscribed events from the conversations that the app is in.

    A socket that opens cuts the wait before a retry short, so a test of a restart need not sit out Slack's minutes.
    """

    def __init__(
        self,
        workspace: Workspace,
        sockets: SocketMode,
        records: Records,
        chance: random.Random,
        subscribed: set[str],
        retry_delays: Sequence[float],
    ) -> None:
        self.transport: SocketMode | HttpMode = sockets
        self.subscribed = subscribed
        self.duplicate_rate = 0.0
        self._workspace = workspace
        self._records = records
        self._chance = chance
        self._retry_delays = retry_delays
        self._retry = Signal()
        self._deliveries: set[asyncio.Task[bool]] = set()
        sockets.on_open = self.retry_now

    def retry_now(self) -> None:
        self._retry.fire()

    async def settled(self) -> None:
        """Wait until every event so far has been acknowledged or given up."""
        while self._deliveries:
            await asyncio.wait(self._deliveries)

    async def close(self) -> None:
        for delivery in self._deliveries:
            delivery.cancel()
        await self.settled()

    def posted(self, message: Message) -> list[asyncio.Task[bool]]:
        return self._about(message, message.payload() | {"event_ts": message.ts})

    def changed(self, message: Message, previous: Json) -> list[asyncio.Task[bool]]:
        change = {"subtype": "message_changed", "message": message.payload(), "previous_message": previous}
        return self._about(message, self._hidden(change))

    def deleted(self, message: Message) -> list[asyncio.Task[bool]]:
        change = {"subtype": "message_deleted", "deleted_ts": message.ts, "previous_message": message.payload()}
        return self._about(message, self._hidden(change))

    def send(self, subscription: str, event: Json, channel: Channel) -> list[asyncio.Task[bool]]:
        """Start delivering an event. Each task tells whether the app acknowledged its copy."""
        if subscription not in self.subscribed or BOT_USER not in channel.members:
            return []
        callback = {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": APP,
            "event_id": self._workspace.new_id("Ev"),
            "event_time": int(time.time()),
            "is_ext_shared_channel": channel.is_ext_shared,
            "authorizations": [{"enterprise_id": None, "team_id": TEAM, "user_id": BOT_USER, "is_bot": True}],
            "event": {**event, "channel": channel.id},
        }
        copies = 2 if self._chance.random() < self.duplicate_rate else 1
        deliveries = [asyncio.create_task(self._deliver(callback)) for _ in range(copies)]
        for delivery in deliveries:
            self._deliveries.add(delivery)
            delivery.add_done_callback(self._deliveries.discard)
        return deliveries

    def _hidden(self, change: Json) -> Json:
        ts = self._workspace.new_ts()
        return {"type": "message", "hidden": True, "ts": ts, "event_ts": ts, **change}

    def _about(self, message: Message, event: Json) -> list[asyncio.Task[bool]]:
        channel = self._workspace.channels[message.channel]
        events = [(_SUBSCRIPTIONS[channel.kind], event | {"channel_type": channel.kind})]
        if f"<@{BOT_USER}>" in message.text and channel.kind != "im" and not message.deleted:
            events.append(("app_mention", message.payload() | {"type": "app_mention", "event_ts": message.ts}))
            self._chance.shuffle(events)
        return [delivery for subscription, payload in events for delivery in self.send(subscription, payload, channel)]

    async def _deliver(self, callback: Json) -> bool:
        for attempt, delay in enumerate([0, *self._retry_delays]):
            if delay:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(delay):
                        await self._retry.wait()
            if await self.transport.send("events_api", callback, attempt) is not None:
                return True
        self._records.lost_events.append(callback["event_id"])
        return False
