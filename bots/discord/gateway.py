"""Keeping a gateway session open, and handing its events on."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import discord
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential, wait_random

from agent_core.errors import ConfigError, RefusedError, TryLaterError, UndeliverableError
from agent_core.platform import Courier, FrontDesk
from bots.discord.connection import Connection
from bots.discord.directory import DiscordDirectory
from bots.discord.errors import REFUSED_LOGIN
from bots.discord.intake import Intake
from bots.discord.interactions import COMMAND, Interactions

log = logging.getLogger(__name__)

_LONGEST_WAIT = 120  # Discord resets the token of a bot that identifies 1,000 times in a day
_PARTING_SECONDS = 3


class Gateway:
    """One call of `serve`. The `on_…` methods are discord.py's events."""

    def __init__(
        self,
        connection: Connection,
        directory: DiscordDirectory,
        courier: Courier,
        desk: FrontDesk,
        *,
        patience: float,
        backoff: float,
    ) -> None:
        self._connection = connection
        self._directory = directory
        self._backoff = backoff
        self._retry = AsyncRetrying(
            retry=retry_if_exception(_may_pass),
            wait=wait_exponential(multiplier=backoff, max=_LONGEST_WAIT) + wait_random(0, backoff),
            before_sleep=_log_retry,
        )
        self._intake = Intake(connection, directory, courier, desk, self._retry)
        self._interactions = Interactions(desk, patience)
        self._bot = 0
        self._handlers: set[asyncio.Task[None]] = set()  # given a moment to finish on the way out
        self._chores: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        lost: Exception | None
        try:
            while lost := await self._retry.copy()(self._spell):
                log.warning("Discord: the connection was lost. %s", lost)
        finally:
            try:
                if self._handlers:
                    await asyncio.wait(self._handlers, timeout=_PARTING_SECONDS)
            finally:
                unfinished = self._handlers | self._chores
                for task in unfinished:
                    task.cancel()
                await asyncio.gather(*unfinished, return_exceptions=True)

    async def _spell(self) -> Exception | None:
        """Listen until a failure. One that ends a long spell is returned, not raised, so the back-off starts over."""
        began = time.monotonic()
        try:
            await self._listen()
        except Exception as error:
            if not _may_pass(error) or time.monotonic() - began < _LONGEST_WAIT:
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
            await client.connect()
        except discord.ConnectionClosed as error:
            refusal = f"Discord's gateway refused the bot with code {error.code}. Check `discord.gateway_url`."
            raise ConfigError(REFUSED_LOGIN if error.code == 4004 else refusal) from None
        except AttributeError:
            if client.ws:
                raise
            # This is how discord.py 2.7 reports that its first socket did not open.
            raise TryLaterError("The bot could not reach Discord's gateway.") from None
        finally:
            self._connection.is_live = False
            # Only the socket is closed: the courier still needs the client while the outbox drains.
            if client.ws:
                with suppress(TimeoutError):
                    await asyncio.wait_for(client.ws.close(code=1000), _PARTING_SECONDS)

    async def before_identify_hook(self, _shard: int | None, *, initial: bool) -> None:
        if not initial:
            await asyncio.sleep(5 * self._backoff)  # Discord takes one IDENTIFY every five seconds

    async def on_connect(self) -> None:
        self._connection.is_live = True
        _start(self._intake.catch_up(), self._chores)
        _start(self._retry.copy()(self._register_command), self._chores)

    async def on_resumed(self) -> None:
        self._connection.is_live = True

    async def on_disconnect(self) -> None:
        self._connection.is_live = False

    async def on_message(self, message: discord.Message) -> None:
        if not message.author.bot:
            _start(self._intake.take(message, self._bot), self._handlers)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._directory.heard_from(interaction.user)
        _start(self._interactions.answer(interaction), self._handlers)

    async def _register_command(self) -> None:
        async with self._connection.attempt("register /countersign") as client:
            assert client.application_id
            await client.http.bulk_upsert_global_commands(client.application_id, [COMMAND])


def _start(work: Coroutine[Any, Any, None], tasks: set[asyncio.Task[None]]) -> None:
    def finished(task: asyncio.Task[None]) -> None:
        tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("A Discord event could not be handled.", exc_info=task.exception())

    tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(finished)


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, ConfigError | RefusedError | UndeliverableError)


def _log_retry(state: RetryCallState) -> None:
    error = state.outcome.exception() if state.outcome else None
    unexpected = None if isinstance(error, TryLaterError) else error
    log.warning("Discord: %s Next try in %.0f s.", error, state.upcoming_sleep, exc_info=unexpected)
