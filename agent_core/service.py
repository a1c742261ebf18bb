"""Putting the core together."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass

from agent_core.agent.acting import Acting
from agent_core.agent.graph import Agent
from agent_core.agent.thinking import Thinking
from agent_core.approvals import lint
from agent_core.approvals.books import Books
from agent_core.approvals.gate import Gate
from agent_core.approvals.judge import Judge
from agent_core.approvals.ledger import Ledger
from agent_core.approvals.listings import Listings
from agent_core.approvals.lookups import Lookups
from agent_core.approvals.people import People
from agent_core.approvals.previews import Previews
from agent_core.approvals.questions import question_tool
from agent_core.approvals.rules import Rulebook
from agent_core.approvals.signing import Signing
from agent_core.commands import Commands
from agent_core.content import Notice
from agent_core.desk import Desk
from agent_core.events import Origin
from agent_core.log_context import concerning
from agent_core.memory.memory import Memory, open_memory
from agent_core.metrics import Metrics
from agent_core.model.client import open_model
from agent_core.platform import Platform
from agent_core.runtime import outbox
from agent_core.runtime.admission import Admission
from agent_core.runtime.background import Background
from agent_core.runtime.conversations import Conversations
from agent_core.runtime.delivery import Delivery
from agent_core.runtime.drafts import Drafts
from agent_core.runtime.jobs import Job, Runner, Step
from agent_core.runtime.local_runner import LocalRunner
from agent_core.runtime.pace import Pace
from agent_core.runtime.replica_runner import ReplicaRunner
from agent_core.runtime.retention import Retention
from agent_core.runtime.stops import Stops
from agent_core.runtime.summaries import Summaries
from agent_core.runtime.sweep import Sweep
from agent_core.settings import Settings
from agent_core.storage.checkpoints import Checkpoints
from agent_core.storage.database import Database
from agent_core.storage.moved import refuse_if_moved
from agent_core.storage.sqlite import exclusive
from agent_core.text import Redactor
from agent_core.tools.registry import Registry, open_registry

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """The running core, as its front ends see it."""

    database: Database
    desk: Desk
    metrics: Metrics
    platforms: Sequence[Platform]


@asynccontextmanager
async def open_tools(settings: Settings, books: Books, people: People) -> AsyncIterator[tuple[Memory, Registry]]:
    """Everything that the model can call."""

    async def tell(user: str, origin: Origin, notice: Notice) -> None:
        letter = outbox.TextLetter(content=notice, thread=origin.place.thread, reader=user)
        await books.change(lambda tx: tx.send(origin.place.channel, letter))

    async with (
        open_memory(settings, books.database, clock=books.clock, ids_of=people.ids_of, tell=tell) as memory,
        open_registry(settings, [*memory.tools, question_tool()]) as registry,
    ):
        yield memory, registry


@asynccontextmanager
async def open_service(
    settings: Settings,
    database: Database,
    platforms: Sequence[Platform],
    *,
    clock: Callable[[], float] = time.time,
    pace: Pace | None = None,
) -> AsyncIterator[Service]:
    """Start working through the inbox and outbox. On leaving, the steps under way get some time to end."""
    pace, limits = pace or Pace(), settings.limits
    directories = {platform.name: platform.directory for platform in platforms}
    couriers = {platform.name: platform.courier for platform in platforms}
    people, metrics, background, redact = People(settings), Metrics(), Background(), Redactor(settings.secrets())

    async with AsyncExitStack() as stack:
        runner = await stack.enter_async_context(_open_runner(database, pace))
        books = Books(database, clock, runner.wake)
        memory, registry = await stack.enter_async_context(open_tools(settings, books, people))
        model = await stack.enter_async_context(
            open_model(
                settings.model,
                concurrency=limits.model_calls,
                redact=redact,
                count_tokens=metrics.count_tokens,
                backoff=pace.first_retry / 2,
            )
        )
        stack.push_async_callback(background.close)
        for warning in (*registry.warnings, *lint.warnings(settings, registry.tools)):
            logger.warning("%s", warning)

        rulebook = Rulebook(settings, people)
        lookups = Lookups(settings, people, directories)
        judge = Judge(books, rulebook, people, lookups)
        ledger = Ledger(books, judge, people, registry, background, metrics)
        gate = Gate(judge, people, limits.waiting_per_person)
        drafts = Drafts(database, couriers, pace, clock)
        stops = Stops(database)
        conversations = Conversations(
            books=books,
            admission=Admission(limits, books, people, lookups, directories, redact),
            ledger=ledger,
            agent=Agent(
                settings.agent,
                Thinking(settings, model, registry, memory, stops, metrics, clock),
                Acting(registry, gate, ledger, books, stops, limits.argument_chars),
                Checkpoints(database),
            ),
            memory=memory,
            people=people,
            summaries=Summaries(settings.agent, model, books, background),
            drafts=drafts,
            metrics=metrics,
            holds=runner.holds,
            pace=pace,
        )
        delivery = Delivery(
            books, couriers, people, rulebook, Previews(books, rulebook, registry), drafts, metrics, pace, runner.holds
        )
        desk = Desk(
            books=books,
            signing=Signing(books, judge, rulebook, people, lookups, registry, limits.argument_chars, redact),
            commands=Commands(books, Listings(books, rulebook, people, lookups), memory, people, lookups, rulebook),
            memory=memory,
            lookups=lookups,
            couriers=couriers,
            background=background,
            message_chars=limits.message_chars,
            redact=redact,
        )

        async def step(job: Job) -> bool:
            with concerning({job.kind: job.key}), database.patiently():
                return await (conversations if job.kind == "conversation" else delivery).step(job.key)

        await stack.enter_async_context(_working(runner, step, pace.drain))
        retention = Retention(books, memory, settings.database.retention)
        background.start(Sweep(books, judge, retention, runner.holds, pace).run())
        yield Service(database, desk, metrics, platforms)


@asynccontextmanager
async def _open_runner(database: Database, pace: Pace) -> AsyncIterator[Runner]:
    if database.is_postgres:
        async with aclosing(Database(database.url, connections=1)) as own:
            yield ReplicaRunner(own, pace)
    else:
        with exclusive(database.file):
            refuse_if_moved(database.file)  # a move may have ended since the database was opened
            yield LocalRunner()


@asynccontextmanager
async def _working(runner: Runner, step: Step, patience: float) -> AsyncIterator[None]:
    serving = asyncio.create_task(runner.serve(step))
    try:
        yield
    finally:
        runner.drain()
        with suppress(TimeoutError):
            await asyncio.wait_for(serving, patience)
