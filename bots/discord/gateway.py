"""Keeping a gateway session open, and handing its events on."""

import asyncio
import logging
import time
from contextlib import suppress

import discord
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential, wait_random

from agent_core.background import Background
from agent_core.errors import ConfigError, RefusedError, TryLaterError, UndeliverableError
from agent_core.platform import Handler, Messenger
from bots.discord import internals
from bots.discord.connection import Connection
from bots.discord.directory import DiscordDirectory
from bots.discord.errors import REFUSED_LOGIN
from bots.discord.intake import Intake
from bots.discord.interactions import COMMAND, Interactions

logger = logging.getLogger(__name__)

_LONGEST_WAIT = 120  # Discord resets the token of a bot that identifies 1,000 times in a day
_SHUTDOWN_SECONDS = 3


class Gateway:
    """The gateway connection for one call of `serve`. The `on_…` methods are discord.py's events."""

    def __init__(
        self,
        connection: Connection,
        directory: DiscordDirectory,
        messenger: Messenger,
        handler: Handler,
        *,
        defer_after: float,
        backoff: float,
    ) -> None:
        self._connection = connection
        self._directory = directory
        self._backoff = backoff
        self._retry = AsyncRetrying(
            retry=retry_if_exception(_is_transient),
            wait=wait_exponential(multiplier=backoff, max=_LONGEST_WAIT) + wait_random(0, backoff),
            before_sleep=_log_retry,
        )
        self._intake = Intake(connection, directory, messenger, handler, self._retry)
        self._interactions = Interactions(handler, defer_after)
        self._bot = 0
        self._handlers = Background()  # given a moment to finish on the way out
        self._startup_tasks = Background()
        self._outage: asyncio.Timeout | None = None

    async def run(self) -> None:
        lost: Exception | None
        try:
            while lost := await self._retry.copy()(self._run_session):
                logger.warning("Discord: the connection was lost. %s", lost)
        finally:
            try:
                await self._handlers.close(_SHUTDOWN_SECONDS)
            finally:
                await self._startup_tasks.close()

    async def _run_session(self) -> Exception | None:
        """Listen until a failure. After a long session it is returned, not raised, so the back-off starts over."""
        began = time.monotonic()
        try:
            await self._listen()
        except Exception as error:
            if not _is_transient(error) or time.monotonic() - began < _LONGEST_WAIT:
                raise
            return error
        return None

    async def _listen(self) -> None:
        """discord.py mends most breaks by itself, but not a failed first connection or an event it cannot read."""
        client = await self._connection.log_in()
        assert client.user
        self._bot = client.user.id
        events = (self.on_connect, self.on_resumed, self.on_disconnect, self.on_message, self.on_interaction)
        for handler in (*events, self.before_identify_hook):
            setattr(client, handler.__name__, handler)
        try:
            async with asyncio.timeout(None) as self._outage:
                await _connect(client)
        except TimeoutError:
            raise TryLaterError("Discord's gateway has not come back.") from None
        except discord.ConnectionClosed as error:
            refusal = f"Discord's gateway refused the bot with code {error.code}. Check `discord.gateway_url`."
            raise ConfigError(REFUSED_LOGIN if error.code == 4004 else refusal) from None
        except AttributeError:
            if internals.has_socket(client):
                raise
            # This is how discord.py 2.7 reports that its first socket did not open.
            raise TryLaterError("The bot could not reach Discord's gateway.") from None
        finally:
            self._outage = None
            self._connection.is_live = False
            # Only the socket is closed: the messenger still needs the client while the outbox drains.
            with suppress(TimeoutError):
                async with asyncio.timeout(_SHUTDOWN_SECONDS):
                    await internals.close_socket(client)

    async def before_identify_hook(self, _shard: int | None, *, initial: bool) -> None:
        if not initial:
            await asyncio.sleep(5 * self._backoff)  # Discord takes one IDENTIFY every five seconds

    async def on_connect(self) -> None:
        self._set_live(True)
        self._startup_tasks.start(self._intake.catch_up())
        self._startup_tasks.start(self._retry.copy()(self._register_command))

    async def on_resumed(self) -> None:
        self._set_live(True)

    async def on_disconnect(self) -> None:
        self._set_live(False)

    async def on_message(self, message: discord.Message) -> None:
        if not message.author.bot:
            self._handlers.start(self._intake.take(message, self._bot))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        assert interaction.channel_id
        self._directory.note_event(interaction.user, interaction.channel_id, interaction.guild_id)
        self._handlers.start(self._interactions.answer(interaction))

    def _set_live(self, is_live: bool) -> None:
        """discord.py's own waits between tries grow to 17 minutes, so it is given only so long to reconnect."""
        self._connection.is_live = is_live
        if self._outage is None or self._outage.expired():
            return
        if is_live:
            self._outage.reschedule(None)
        elif self._outage.when() is None:
            self._outage.reschedule(asyncio.get_running_loop().time() + _LONGEST_WAIT * self._backoff)

    async def _register_command(self) -> None:
        async with self._connection.attempt("register /countersign") as client:
            await internals.register_command(client, COMMAND)


async def _connect(client: discord.Client) -> None:
    """On Python 3.11 the client's `wait_for` drops a cancellation that comes just as the socket opens."""
    connecting = asyncio.create_task(client.connect())
    try:
        await asyncio.shield(connecting)
    finally:
        while connecting.cancel():
            await asyncio.wait([connecting], timeout=0.1)


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, ConfigError | RefusedError | UndeliverableError)


def _log_retry(state: RetryCallState) -> None:
    error = state.outcome.exception() if state.outcome else None
    unexpected = None if isinstance(error, TryLaterError) else error
    logger.warning("Discord: %s Next try in %.0f s.", error, state.upcoming_sleep, exc_info=unexpected)
