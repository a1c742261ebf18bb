"""Putting the core together."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from agent_core.agent.acting import Acting
from agent_core.agent.allowance import Allowance
from agent_core.agent.graph import Agent
from agent_core.agent.later import later_tool
from agent_core.agent.questions import question_tool
from agent_core.agent.sheets import sheet_tool
from agent_core.agent.thinking import Thinking
from agent_core.agent.tool_offer import ToolOffer, byte_limit
from agent_core.approvals.api import Approvals, open_approvals
from agent_core.approvals.direct import DirectCalls
from agent_core.approvals.people import People
from agent_core.approvals.policy import lint
from agent_core.approvals.transaction import Transactions
from agent_core.background import Background
from agent_core.cards.listings import Listings
from agent_core.chat.admission import Admission
from agent_core.chat.commands import Commands
from agent_core.chat.connections import ConnectionButtons
from agent_core.chat.conversations import Conversations
from agent_core.chat.delivery.sending import Delivery
from agent_core.chat.elicitations import Elicitations
from agent_core.chat.handler import ChatHandler
from agent_core.chat.notifications import notify
from agent_core.chat.progress import ProgressMessages
from agent_core.chat.reports import ReportPoster
from agent_core.chat.schedules import Schedules
from agent_core.chat.sign_ins import SignIns
from agent_core.chat.summaries import Summaries
from agent_core.content import Notice
from agent_core.events import Origin, Place
from agent_core.files.copies import Copies
from agent_core.files.intake import FileIntake
from agent_core.files.reader import Reader
from agent_core.files.store import Files
from agent_core.log_context import concerning
from agent_core.memory.memory import Memory, open_memory
from agent_core.metrics import Metrics
from agent_core.model.client import open_model
from agent_core.operations.reloading import Reloader, adopt
from agent_core.operations.retention import Retention
from agent_core.operations.sweep import Sweep
from agent_core.platform import Platform
from agent_core.queue import outbox
from agent_core.queue.deaths import Deaths
from agent_core.queue.jobs import DELIVERY, Job, Runner, Step, Wake
from agent_core.queue.local_runner import LocalRunner
from agent_core.queue.replica_runner import ReplicaRunner
from agent_core.queue.stops import Stops
from agent_core.queue.timings import Timings
from agent_core.reports.tool import RecordSearch
from agent_core.schedules.tool import schedule_tool
from agent_core.settings import Settings
from agent_core.storage.checkpoints import Checkpoints
from agent_core.storage.database import Database
from agent_core.storage.moved import refuse_if_moved
from agent_core.storage.sqlite import exclusive
from agent_core.tools.mcp.elicitation import Ask, decline
from agent_core.tools.mcp.oauth.vault import Vault
from agent_core.tools.registry import Registry, open_registry

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    """The running core, as its front ends see it."""

    database: Database
    approvals: Approvals
    direct: DirectCalls
    handler: ChatHandler
    sign_ins: SignIns
    metrics: Metrics
    platforms: Sequence[Platform]
    reloader: Reloader


@asynccontextmanager
async def open_tools(
    settings: Settings,
    database: Database,
    clock: Callable[[], float] = time.time,
    wake: Wake = lambda *_: None,
    people: People | None = None,
    record: RecordSearch | None = None,
    *,
    ask: Ask = decline,
    vault: Vault | None = None,
) -> AsyncIterator[tuple[Memory, Registry]]:
    """Everything that the model can call."""

    async def tell(user: str, origin: Origin | None, notice: Notice) -> None:
        place = origin.place if origin else Place(outbox.dm_with(user))
        item = outbox.TextMessage(content=notice, thread=place.thread, reader=user)
        wake(await database.write(outbox.add, place.channel, item, clock()))

    async with (
        open_memory(settings, database, clock=clock, ids_of=(people or People(settings)).ids_of, notify=tell) as memory,
        open_registry(
            settings,
            [
                *memory.tools,
                question_tool(),
                later_tool(),
                schedule_tool(database, people or People(settings), clock),
                sheet_tool(),
                Files(database, settings.model, settings.redact).tool(),
                (record or RecordSearch()).tool(),
            ],
            vault=vault or Vault(settings, database, clock),
            ask=ask,
        ) as registry,
    ):
        yield memory, registry


@asynccontextmanager
async def open_service(
    settings: Settings,
    database: Database,
    platforms: Sequence[Platform],
    *,
    clock: Callable[[], float] = time.time,
    timings: Timings | None = None,
) -> AsyncIterator[Service]:
    """Start working through the inbox and outbox. On leaving, the steps under way get some time to end."""
    timings, limits = timings or Timings(), settings.limits
    directories = {platform.name: platform.directory for platform in platforms}
    messengers = {platform.name: platform.messenger for platform in platforms}
    file_hosts = {platform.name: platform.files for platform in platforms}
    metrics, background, redact = Metrics(), Background(), settings.redact

    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        runner = await enter(_open_runner(database, timings))
        transactions = Transactions(database, clock, runner.wake, notify)
        elicitations = Elicitations(settings, transactions, redact)
        people, record = People(settings), RecordSearch()
        memory, registry = await enter(
            open_tools(settings, database, clock, runner.wake, people, record, ask=elicitations.ask)
        )
        await adopt(transactions, settings, "start")
        approvals = await enter(open_approvals(settings, transactions, directories, registry, metrics, timings, people))
        record.approvals = approvals
        reloader = Reloader(settings, approvals, metrics, runner.stand_by)
        for warning in (*registry.warnings, *lint.warnings(settings, registry.tools)):
            logger.warning("%s", warning)

        agent = summaries = None
        stops = Stops(database)
        if settings.model:
            model = await enter(
                open_model(
                    settings.model,
                    concurrency=limits.model_calls,
                    redact=redact,
                    count_tokens=metrics.count_tokens,
                    backoff=timings.first_retry / 2,
                )
            )
            offer = ToolOffer(registry, byte_limit(settings))
            allowance = Allowance(limits.tokens_per_day, database, people.person, clock, settings.zone)
            files = Files(database, settings.model, redact)
            thinking = Thinking(settings, model, registry, offer, allowance, memory, files, stops, metrics, clock)
            acting = Acting(registry, approvals, stops, limits, offer, files)
            agent = Agent(settings.agent, thinking, acting, Checkpoints(database))
            summaries = Summaries(settings.agent, model, allowance, transactions, background)
        stack.push_async_callback(background.close)

        progress = ProgressMessages(database, messengers, timings)
        reader = Reader(settings.files, keeps_pictures=bool(settings.model and settings.model.images))
        intake = FileIntake(database, reader, file_hosts, settings.files.megabytes, redact, clock, timings.first_retry)
        schedules = Schedules(approvals, directories)
        conversations = Conversations(
            transactions=transactions,
            admission=Admission(limits, transactions, people, approvals.users, directories, intake, stops, redact),
            approvals=approvals,
            schedules=schedules,
            agent=agent,
            memory=memory,
            summaries=summaries,
            progress=progress,
            metrics=metrics,
            holds=runner.holds,
            timings=timings,
            deaths=Deaths(database, clock),
        )
        copies = Copies(database, file_hosts, clock)
        delivery = Delivery(
            transactions,
            messengers,
            copies,
            ReportPoster(approvals, file_hosts),
            approvals.policy,
            approvals.users,
            progress,
            metrics,
            timings,
            runner.holds,
            Deaths(database, clock),
        )
        sign_ins = SignIns(approvals, background)
        handler = ChatHandler(
            transactions=transactions,
            approvals=approvals,
            commands=Commands(approvals, Listings(approvals), memory, ConnectionButtons(sign_ins), schedules),
            memory=memory,
            elicitations=elicitations,
            messengers=messengers,
            background=background,
            message_chars=limits.message_chars,
            file_megabytes=settings.files.megabytes,
            redact=redact,
        )

        async def step(job: Job) -> bool:
            if database.unwritable.is_set() or (transactions.held.is_outdated and job.kind != DELIVERY):
                return False
            with concerning({job.kind: job.key}):
                if job.kind == "request":
                    await approvals.run_job(job.key, partial(runner.holds, job))
                    return False
                with database.low_priority():
                    return await (conversations if job.kind == "conversation" else delivery).step(job.key)

        await enter(_working(runner, step, timings.drain))
        retention = Retention(transactions, memory, settings.database.retention)
        background.start(Sweep(transactions, approvals, reloader, retention, schedules, runner.holds, timings).run())
        yield Service(
            database, approvals, DirectCalls(approvals, redact), handler, sign_ins, metrics, platforms, reloader
        )


@asynccontextmanager
async def _open_runner(database: Database, timings: Timings) -> AsyncIterator[Runner]:
    if database.is_postgres:
        yield ReplicaRunner(database.url, timings)
    else:
        with exclusive(database.file):
            refuse_if_moved(database.file)  # a move may have ended since the database was opened
            yield LocalRunner()


@asynccontextmanager
async def _working(runner: Runner, step: Step, seconds: float) -> AsyncIterator[None]:
    serving = asyncio.create_task(runner.serve(step))
    try:
        yield
    finally:
        runner.drain()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await serving
