"""A chaos run: waves of asks, with a fault in the middle of each."""

import asyncio
import random
import signal
import time
from contextlib import suppress
from dataclasses import dataclass

import psycopg

from agent_core.queue.timings import Timings
from bots.sandbox.slack.faults import RateLimit, ServerError, StoreThenDrop
from tests.chaos import asks
from tests.chaos.office import DUPLICATE_RATE, FAULT_RATE, Office, SlowBank
from tests.chaos.verdict import check
from tests.support.api import token_of
from tests.support.model import FakeModel
from tests.support.postgres import Postgres, free_port
from tests.support.process import Processes, write_config
from tests.support.slack import SlackChat
from tests.support.team import Team

MOST_UNDECIDED = 150  # asks; the next wave waits, so that faults fall on work and not on a backlog
_UNFINISHED = """
    SELECT 1 FROM inbox WHERE state = 'open' UNION ALL SELECT 1 FROM outbox
    UNION ALL SELECT 1 FROM requests WHERE state IN ('approved', 'running') LIMIT 1
"""
_SILENCE = """
    SELECT coalesce(extract(epoch FROM max(now() - last_heartbeat)), 0)::float FROM procrastinate_workers
    WHERE id IN (SELECT worker_id FROM procrastinate_jobs WHERE status = 'doing')
"""


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    replicas: int = 3
    approvals: int = 10_000  # payments, of which a run has several
    rejections: int = 500
    channels: int = 100
    kills: int = 200
    freezes: int = 10
    drains: int = 10  # by SIGTERM
    restarts: int = 1  # of the database, without a clean shutdown
    # Seconds to finish in, after the last fault. Slack's errors go on, and a post that keeps meeting them is tried only
    # once a minute. The sandbox's short pages make that likely: a search for an earlier copy takes up to 14 calls.
    finish_within: int = 600


async def run(plan, folder):
    began, chance = time.monotonic(), random.Random(plan.seed)
    with Postgres(durable=True) as postgres:
        async with (
            SlackChat(ack_deadline=3, retry_delays=(0, 1, 2), all_channel_messages=True, seed=plan.seed) as chat,
            FakeModel(record=False) as model,
            SlowBank() as bank,
            Processes(folder) as processes,
        ):
            team = Team([chat], model, bank, postgres.new_database(empty=True), folder)
            office = Office(team, random.Random(plan.seed), plan.channels)
            chat.server.events.duplicate_rate = DUPLICATE_RATE
            for fault in (RateLimit(), ServerError(), StoreThenDrop()):
                for methods in ("chat.*", "conversations.history"):
                    chat.server.faults.at_random(methods, fault, FAULT_RATE)
            office.asks = asks.draw(chance, office.channels, plan.approvals, plan.rejections)
            faults = Faults(plan, chance, postgres, processes, office)
            await faults.inject()
            report = await check(office, only_clean_stops=not (plan.kills or plan.freezes or plan.restarts))
            report.facts |= {
                "longest that work stayed with a silent replica, s": round(faults.longest_silence, 1),
                "seconds in all": round(time.monotonic() - began),
            }
            report.promises["replicas that did not drain and exit 0"] = await faults.bad_exits()
            return report


class Faults:
    def __init__(self, plan, chance, postgres, processes, office):
        self.plan, self.chance, self.postgres, self.processes, self.office = plan, chance, postgres, processes, office
        self.url = office.team.database_url
        self.longest_silence = 0
        self._awake, self._thaws, self._exits, self._gateways = [], [], [], {}

    async def inject(self):
        plan, everything = self.plan, self.office.asks
        faults = [self._kill] * plan.kills + [self._freeze] * plan.freezes
        faults += [self._drain] * plan.drains + [self._restart] * plan.restarts
        self.chance.shuffle(faults)
        await asyncio.gather(*(self._start() for _ in range(plan.replicas)))
        watch, people, waves = asyncio.create_task(self._watch()), [], len(faults) + 1
        for wave in range(waves):
            await self._catch_up(people)
            people += [asyncio.create_task(self.office.handle(ask)) for ask in everything[wave::waves]]
            if faults:
                await asyncio.sleep(self.chance.uniform(0.1, 2))
                await faults.pop()()
        await asyncio.gather(*self._thaws)
        with suppress(TimeoutError):  # the verdict says what was left
            async with asyncio.timeout(plan.finish_within):
                await asyncio.gather(*people)
                await asyncio.gather(*self.office.second_tries)
                while await asyncio.to_thread(self.postgres.sql, _UNFINISHED, self.url):  # noqa: ASYNC110
                    await asyncio.sleep(0.2)
        watch.cancel()

    async def bad_exits(self):
        self._exits += await asyncio.gather(*(bot.end(signal.SIGTERM) for bot in self._awake))
        return [code for code in self._exits if code]

    async def _catch_up(self, people):
        with suppress(TimeoutError):
            async with asyncio.timeout(self.plan.finish_within):
                while len(busy := [person for person in people if not person.done()]) > MOST_UNDECIDED:
                    await asyncio.wait(busy, return_when=asyncio.FIRST_COMPLETED)

    async def _start(self):
        """Start a replica. Its config differs from the others' only in the gateway's port."""
        team, port, unlimited = self.office.team, free_port(), 1_000_000
        agent = {"token": token_of("agent"), "owner": team.chat.user("asker"), "calls_per_minute": unlimited}
        sections = {"limits": {"waiting_per_person": unlimited}, "gateway": {"port": port}, "agents": {"agent": agent}}
        config = write_config(team.folder, team.document(asks.RULES, **sections), f"{port}.toml")
        self._awake.append(bot := await self.processes.start(config))
        self._gateways[bot] = f"http://127.0.0.1:{port}/mcp"
        self.office.gateways = [url for bot, url in self._gateways.items() if bot.process.returncode is None]

    async def _victim(self):
        if not self._awake:
            await asyncio.gather(*self._thaws)
        bot = self._awake.pop(self.chance.randrange(len(self._awake)))
        assert bot.process.returncode is None, f"a replica ended by itself: see {bot.log}"
        return bot

    async def _kill(self):
        await (await self._victim()).end(signal.SIGKILL)
        await self._start()

    async def _drain(self):
        self._exits.append(await (await self._victim()).end(signal.SIGTERM))
        await self._start()

    async def _freeze(self):
        async def thaw():
            await asyncio.sleep(Timings().takeover + 3)  # long enough for others to have redone its work
            bot.process.send_signal(signal.SIGCONT)
            self._awake.append(bot)

        await asyncio.gather(*self._thaws)
        bot = await self._victim()
        bot.process.send_signal(signal.SIGSTOP)
        self._thaws.append(asyncio.create_task(thaw()))

    async def _restart(self):
        await asyncio.to_thread(self.postgres.stop)
        await asyncio.sleep(2)
        await asyncio.to_thread(self.postgres.start)

    async def _watch(self):
        while True:
            with suppress(psycopg.OperationalError):
                [(silence,)] = await asyncio.to_thread(self.postgres.sql, _SILENCE, self.url)
                self.longest_silence = max(self.longest_silence, silence)
            await asyncio.sleep(0.5)
