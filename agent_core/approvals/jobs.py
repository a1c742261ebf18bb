"""A request's own job: whatever it needs next that no person does. That is a look-up, its call, or a deadline."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from agent_core.approvals import deadlines, lifecycle
from agent_core.approvals.connections import stop_waiting
from agent_core.approvals.execution import Execution, give_up, hold_if_paused
from agent_core.approvals.lookups import Lookups, PausedError
from agent_core.approvals.request import UNDER_WAY, Request
from agent_core.approvals.routing import Routing
from agent_core.approvals.runs.preparing import Preparing, abandon
from agent_core.approvals.transaction import Transaction, Transactions
from agent_core.errors import OutdatedPolicyError, TryLaterError
from agent_core.metrics import Metrics
from agent_core.queue.deaths import DeadlyError, Deaths
from agent_core.queue.timings import Timings
from agent_core.storage.database import DatabaseUnavailableError
from agent_core.tools.tool import NotConnectedError

logger = logging.getLogger(__name__)

TRIES_AT_A_FAULT = 3
TRIES_IN_AN_OUTAGE = 64  # about an hour of a platform that cannot say who someone is


@dataclass(frozen=True)
class RequestJobs:
    transactions: Transactions
    routing: Routing
    lookups: Lookups
    execution: Execution
    metrics: Metrics
    timings: Timings
    deaths: Deaths

    async def step(self, request_id: str, is_ours: Callable[[], bool]) -> None:
        request = await self.transactions.load(request_id)
        asked_at = max([request.created_at, *(vote.at for vote in request.current.votes)])
        if self.deaths.is_first_try(asked_at) or not request.is_due(self.transactions.clock()):
            return await self._try(request, is_ours)
        try:
            async with self.deaths.counted("request", f"{request_id}/{request.revision}"):
                await self._try(await self.transactions.load(request_id), is_ours)
        except DeadlyError as error:
            logger.error("%s is set aside. %s", request_id, error)
            self.metrics.errors.labels("event").inc()
            await self.transactions.change(_set_aside, request_id, str(error))

    async def _try(self, request: Request, is_ours: Callable[[], bool]) -> None:
        # A replica that has lost the job must not take the new holder's running call for an interrupted one.
        if not (request.is_due(self.transactions.clock()) and is_ours()):
            return
        try:
            if request.is_gathering:
                await Preparing(self.routing, self.lookups).prepare(request, is_ours)
            else:
                await self._advance(request)
        except (DatabaseUnavailableError, OutdatedPolicyError):
            raise
        except TryLaterError as error:
            logger.info("%s must wait: %s", request.id, error)
            await self.transactions.change(self._postpone, request.id, TRIES_IN_AN_OUTAGE)
        except Exception:
            logger.exception("The job for %s failed", request.id)
            self.metrics.errors.labels("event").inc()
            await self.transactions.change(self._postpone, request.id, TRIES_AT_A_FAULT)
        else:
            if request.failed_tries:
                await self.transactions.change(_forget_failures, request.id)

    async def _advance(self, request: Request) -> None:
        if request.awaits_connection:
            await self.transactions.change(stop_waiting, request.id)
        elif request.state == "checking":
            await self._look_up(request)
        elif request.state != "waiting":
            await self.execution.run(request)
        elif request.overdue(self.transactions.clock()) != "expire" and await self.routing.needs_review(request):
            await self.routing.review(request)  # first, or a reminder would go to former approvers
        elif request.awaits_preview:
            await self.lookups.preview(request)
        else:
            await deadlines.fire(request, self.routing)

    async def _look_up(self, request: Request) -> None:
        if await self.routing.needs_review(request):
            await self.routing.review(request)
            return
        try:
            lookup = await self.lookups.look_up(request)
        except NotConnectedError as error:
            await self.transactions.change(self.routing.connections.await_connection, request.id, error.server)
            return
        except PausedError:
            await self.transactions.change(hold_if_paused, request.id)
            return
        *earlier, current = request.revisions
        # Where it replaces a look-up made under other settings, people may have signed what that one said.
        if not (current.lookup and (draft := await self.lookups.revised_if_changed(request, lookup))):
            draft = request.model_copy(update={"revisions": [*earlier, current.model_copy(update={"lookup": lookup})]})
        await self.routing.reroute(request, draft)

    def _postpone(self, tx: Transaction, request_id: str, most_tries: int) -> None:
        request = tx.load(request_id)
        request.failed_tries += 1
        request.retry_at = tx.now + self.timings.retry(request.failed_tries)
        if request.failed_tries >= most_tries and request.run and request.is_gathering:
            abandon(tx, request.run.prepares)
        elif request.failed_tries >= most_tries and request.state in UNDER_WAY:
            give_up(tx, request, "The bot could not prepare the call. Its log says why.")


def _forget_failures(tx: Transaction, request_id: str) -> None:
    tx.load(request_id).failed_tries = 0


def _set_aside(tx: Transaction, request_id: str, cause: str) -> None:
    request = tx.load(request_id)
    if request.run and request.is_gathering:
        abandon(tx, request.run.prepares)
    elif request.state in UNDER_WAY:
        give_up(tx, request, cause)
    elif request.state == "waiting":
        lifecycle.settle(tx, request, "denied", cause)
