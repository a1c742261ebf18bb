"""Starts and stops the bots, each as a real process with a fresh database."""

import asyncio
import itertools
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.cycles.contender import Contender
from benchmarks.cycles.databases import Database, PostgresDatabase, SqliteDatabase
from benchmarks.cycles.room import WAIT_SECONDS
from benchmarks.cycles.services import DECLARED, BenchmarkError, Model, Payments
from bots.sandbox.slack.server import SlackSandbox
from tests.support.postgres import Postgres
from tests.support.process import COMMAND, write_config
from tests.support.slack import product_manifest

STOCK_BOT = Path(__file__).parents[1] / "stock_bot.py"
UNFINISHED_WORK = "SELECT 1 FROM inbox WHERE state = 'open' UNION ALL SELECT 1 FROM outbox LIMIT 1"


@dataclass
class Stage:
    """One scenario's surroundings. A Slack workspace holds one app, so each bot gets a workspace of its own."""

    name: str
    model: Model
    payments: Payments
    postgres: Postgres | None
    logs: Path
    wrapper: Sequence[str]
    _numbers: itertools.count = field(default_factory=lambda: itertools.count(1))

    def countersign(self, replicas: int = 1, **sections: dict):
        """With several replicas, the meters are on the last."""
        sections["tools"] = {"send_payment": DECLARED}
        run = f"{self.name}-countersign-{next(self._numbers)}"
        wrapper = [word.replace("{run}", run) for word in self.wrapper]
        return self._running(run, wrapper, [*COMMAND, "run", "--config"], sections, UNFINISHED_WORK, replicas)

    def stock(self):
        return self._running(f"{self.name}-stock", [], [sys.executable, str(STOCK_BOT)], {}, None, 1)

    @asynccontextmanager
    async def _running(
        self,
        run: str,
        wrapper: list[str],
        command: list[str],
        sections: dict,
        unfinished_work: str | None,
        replicas: int,
    ) -> AsyncIterator[Contender]:
        async with AsyncExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="countersign-bench-")))
            database = stack.enter_context(closing(self._new_database(folder)))
            # A late ack is measured, not sent again.
            slack = SlackSandbox(product_manifest(), ack_deadline=WAIT_SECONDS, retry_delays=())
            await stack.enter_async_context(slack)
            config = {
                "model": self.model.config(),
                "database": {"url": database.url},
                "mcp": {"bank": {"url": self.payments.url}},
                "slack": {"bot_token": slack.bot_token, "app_token": slack.app_token, "api_url": slack.api_url},
            }
            command = [*command, str(write_config(folder, config | sections))]
            log = self.logs / f"{run}.log"
            output = stack.enter_context(log.open("wb"))
            for count in range(1, replicas + 1):
                child = await asyncio.create_subprocess_exec(*wrapper, *command, stdout=output, stderr=output)
                stack.push_async_callback(_stop, child, command)
                await _connected(slack, count, child, log)

            bot = Contender(_find(child, command), slack, self.model, self.payments, database, unfinished_work)
            await bot.rest()
            yield bot
            if slack.records.violations:
                raise BenchmarkError(f"Slack refused what {run} sent: {slack.records.violations[:3]}")

    def _new_database(self, folder: Path) -> Database:
        if self.postgres:
            return PostgresDatabase(self.postgres.new_database(empty=True))
        return SqliteDatabase(folder / "bot.db")


async def _connected(slack: SlackSandbox, count: int, child: asyncio.subprocess.Process, log: Path) -> None:
    connected, ended = asyncio.create_task(slack.sockets.connected(count)), asyncio.create_task(child.wait())
    done, pending = await asyncio.wait([connected, ended], timeout=WAIT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    if connected not in done:
        raise BenchmarkError(f"The bot never connected to Slack. See {log}.")


def _find(child: asyncio.subprocess.Process, command: list[str]) -> psutil.Process:
    """The bot itself, which a profiler may have started as a child of its own."""
    top = psutil.Process(child.pid)
    return next((each for each in top.children(recursive=True) if each.cmdline() == command), top)


async def _stop(child: asyncio.subprocess.Process, command: list[str]) -> None:
    """End the bot and not its wrapper, which then gets to write its profile."""
    with suppress(psutil.NoSuchProcess):
        bot = _find(child, command)
        bot.terminate()
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await child.wait()
        except TimeoutError:
            child.kill()
            bot.kill()
    await child.wait()
