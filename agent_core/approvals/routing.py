"""Putting a request under its rule: when it is made, when it is edited, and when the rules or its facts change."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from agent_core.approvals import lifecycle
from agent_core.approvals.checking import Checking, has_unwarned_duplicate
from agent_core.approvals.checks.findings import Checks
from agent_core.approvals.checks.sources import Source
from agent_core.approvals.connections import Connections
from agent_core.approvals.directory import UserDirectory
from agent_core.approvals.events import Called
from agent_core.approvals.leaves import too_long_to_show
from agent_core.approvals.people import Identity, People
from agent_core.approvals.policy import budgets, grants
from agent_core.approvals.policy.rules import Policy, Verdict
from agent_core.approvals.request import Request
from agent_core.approvals.revisions import GrantedVote, Revision, Vote
from agent_core.approvals.staffing import Staffing, staff
from agent_core.approvals.terms import SpentBudget, Terms
from agent_core.approvals.tool_ref import ToolRef
from agent_core.approvals.transaction import Transaction, Transactions
from agent_core.errors import CountersignError, RefusedError
from agent_core.limited import in_thread_if_slow
from agent_core.settings.rules import RuleSettings

T = TypeVar("T")


@dataclass(frozen=True)
class Route:
    """Where a request goes, with all that the platforms had to be asked, so that a transaction can send it there."""

    verdict: Verdict | None  # None until the tool's look-up has been made
    requester: Identity
    basis: str
    checks: Checks | None
    staffing: Staffing | None = None  # if people are asked
    # Those who have signed, and how they stand under the new terms.
    voters: dict[Identity, Identity] = field(default_factory=dict)
    refusal: str = ""
    spent_budgets: Sequence[SpentBudget] = ()

    @property
    def rule_name(self) -> str:
        return self.verdict.name if self.verdict else ""

    @property
    def terms(self) -> Terms | None:
        return self.staffing.terms if self.staffing else None

    @property
    def will_wait(self) -> bool:
        return self.verdict is None or self.terms is not None


class _OtherVerdictError(CountersignError):
    """The budgets, as they stand in a transaction, call for a verdict whose route has yet to be prepared."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class _NewDuplicateError(CountersignError):
    """A request with the same payee and reference was made while this one was being checked."""


class _ReloadedError(CountersignError):
    """The policy was reloaded while a route was being prepared."""


@dataclass(frozen=True)
class Routing:
    transactions: Transactions
    policy: Policy
    people: People
    users: UserDirectory
    connections: Connections
    checking: Checking

    async def route(
        self,
        draft: Request,
        work: Callable[[Transaction, Route], T],
        *,
        must_ask: bool,
        sources: Sequence[Source] | None = None,
    ) -> T:
        """Check a draft and find its route, then run `work` in the transaction that tested its budget and duplicates.

        Only a new request has `sources`.
        """
        draft = await self._with_present_groups(draft)
        is_unchecked = draft.current.checks is None

        def unless_stale(tx: Transaction, route: Route) -> T:
            if self.transactions.held.id != held:
                raise _ReloadedError
            if is_unchecked and has_unwarned_duplicate(tx.connection, draft, route.checks):
                raise _NewDuplicateError
            return work(tx, route)

        while True:
            held = self.transactions.held.id
            checks = await (self.checking.current(draft) if sources is None else self.checking.first(draft, sources))
            checked = draft.current.model_copy(update={"checks": checks})
            with suppress(_NewDuplicateError, _ReloadedError):
                update = {"revisions": [*draft.revisions[:-1], checked]}
                return await self._route(draft.model_copy(update=update), unless_stale, must_ask=must_ask)

    async def _route(self, draft: Request, work: Callable[[Transaction, Route], T], *, must_ask: bool) -> T:
        if self.policy.needs_lookup(draft) or (draft.run and not draft.run.is_fixed):
            route = Route(None, draft.requester, self.policy.basis(draft), draft.current.checks)
            return await self.transactions.judge(work, route)
        must_ask = must_ask or self.policy.is_held_by_warnings(draft)
        options = await in_thread_if_slow(self.policy.options, draft, must_ask=must_ask)

        def attempt(tx: Transaction, route: Route) -> T:
            affordable, spent = budgets.choose(tx.connection, draft, options, self.policy, tx.now)
            if affordable is not route.verdict:
                raise _OtherVerdictError(affordable)
            return work(tx, replace(route, spent_budgets=spent))

        verdict = options[0]
        while True:
            try:
                return await self.transactions.judge(attempt, await self._prepare(draft, verdict))
            except _OtherVerdictError as other:
                verdict = other.verdict

    def apply(self, tx: Transaction, request: Request, route: Route, *, must_ask: bool) -> None:
        """Leave the request approved, or waiting for signatures or for its look-up. The route is no refusal."""
        request.requester, request.basis, request.policy = route.requester, route.basis, tx.chain.policy
        request.current.checks = route.checks
        request.target = self.policy.target(request.tool.server) or request.target
        request.account = request.account or self.connections.stamp(tx.connection, request)
        if route.verdict is None:
            request.must_ask = must_ask
            lifecycle.await_lookup(tx, request)
            return
        staffing, had_terms = route.staffing, request.terms is not None
        escalated_before = (request.escalated, request.approvers)
        # Once people have been asked, `allow` rules are not tried again, so what their budgets said is kept.
        if route.spent_budgets or request.rule != route.verdict.name:
            request.current.spent_budgets = list(route.spent_budgets)
        request.rule, request.terms = route.verdict.name, route.terms
        request.escalated, request.scarce = (staffing.escalated, staffing.scarce) if staffing else ((), {})
        if request.escalated and (request.escalated, request.approvers) != escalated_before:
            lifecycle.record_escalation(tx, request, request.escalated)
        budgets.reserve(tx.connection, request, route.verdict)
        request.cache, request.grant = self._cache(request, route.verdict), None
        if route.terms and not (must_ask or request.prompted_by):
            grant = grants.covering(tx, request, self.policy, self.people)
            request.grant = GrantedVote(by=grant.given.by, at=grant.given.at, grant=grant.id) if grant else None
        if not must_ask and self.policy.is_held_by_warnings(request):
            self._hold(tx, request)
        if not (staffing and request.was_put_to_people):
            lifecycle.allow(tx, request)
            return
        votes = request.current.votes
        request.current.votes = [
            Vote(by=route.voters[vote.by], at=vote.at) for vote in votes if vote.by in route.voters
        ]
        is_new_turn = lifecycle.follow_turn(tx, request, self.people)
        called, run_before = staffing.call(request), request.run_id
        if is_new_turn and had_terms and not run_before:
            tx.publish(Called(request, called))
        lifecycle.await_signatures(tx, request, staffing.copies(request, request.tally(self.people).reached))
        if is_new_turn and had_terms and run_before and run_before == request.run_id:
            tx.publish(Called(request, called))  # a row that moves to a new card needs no call: that card is one
        if tx.is_new(request):
            self.connections.invite(tx, request)

    def _hold(self, tx: Transaction, request: Request) -> None:
        """Keep a call with a warning from its grant, and note for its card what would have let it through."""
        assert request.current.checks
        options = self.policy.options(request, must_ask=False)
        usual, _ = budgets.choose(tx.connection, request, options, self.policy, tx.now)
        skipped = f"the rule “{usual.name}”" if usual.action == "allow" else "a grant" if request.grant else ""
        request.current.checks, request.grant = request.current.checks.model_copy(update={"skipped": skipped}), None

    def is_current(self, request: Request) -> bool:
        """Whether the request was routed by the rules now in force."""
        return self.policy.basis(request) == request.basis

    async def needs_review(self, request: Request) -> bool:
        return not self.is_current(request) or await self.connections.has_changed(request)

    async def review(self, request: Request, tool: ToolRef | None = None) -> Request:
        """Route an unsent request again, if the rules, its server or its requester's groups have changed."""
        draft = await self._with_present_groups(request.model_copy(update={"tool": tool or request.tool}))
        is_another_account = await self.connections.has_changed(request)
        if self.is_current(draft) and not is_another_account:
            return request
        if is_another_account or self.policy.is_repointed(request.tool.server, request.target):
            draft.account = ""
            draft.revisions = [*request.revisions, Revision(args=request.current.args, cause="server")]
        elif request.state == "approved" and await self.checking.is_duplicated(request):
            revision = Revision(args=request.current.args, lookup=request.current.lookup, cause="duplicate")
            draft.revisions = [*request.revisions, revision]
        return await self.reroute(request, draft)

    async def reroute(self, request: Request, draft: Request) -> Request:
        """Route a request as `draft`, which may have a new tool, look-up or revision. A revision has no signatures."""
        # Once people have been asked, a new `allow` rule or grant must not decide in their place.
        must_ask = request.must_ask or request.was_put_to_people or draft.current.cause in {"server", "late"}

        def move(tx: Transaction, route: Route) -> Request:
            stored = tx.load(request.id)
            if (stored.state, stored.revisions) != (request.state, request.revisions):
                return stored  # it has changed meanwhile, and is checked again before it is sent
            if stored.basis == route.basis and stored.escalated != request.escalated:
                return stored  # another review came first, and this older route would undo an escalation since then
            stored.tool, stored.revisions = draft.tool, [each.model_copy(deep=True) for each in draft.revisions]
            if stored.revision > request.revision:
                tx.record(
                    stored, "signatures_cancelled", changed=stored.current.cause, **lifecycle.warned_of(route.checks)
                )
                stored.account = draft.account
            if request.is_scheduled or (stored.revision > request.revision and stored.state == "approved"):
                stored.asked_at, stored.reminded = 0, False  # whoever must sign now gets fresh deadlines
            self._follow(tx, stored, route, must_ask=must_ask)
            # A scheduled call's card is far up the channel by now, and changing it notifies nobody.
            stored.must_call |= request.is_scheduled and stored.state == "waiting" and stored.run_id == request.run_id
            return stored

        return await self.route(draft, move, must_ask=must_ask)

    def _follow(self, tx: Transaction, request: Request, route: Route, *, must_ask: bool) -> None:
        if route.verdict and (route.rule_name, route.terms) != (request.rule, request.terms):
            tx.record(request, "rejudged", rule=route.rule_name)
        if request.terms and route.terms and request.terms.preview != route.terms.preview:
            request.current.preview = None
        lifetimes = (terms.expires_after for terms in (request.terms, route.terms) if terms)
        if route.refusal:
            request.rule, request.policy = route.rule_name, tx.chain.policy
            lifecycle.settle(tx, request, "denied", route.refusal)
        elif request.state == "waiting" and tx.now >= request.asked_at + min(lifetimes):
            lifecycle.settle(tx, request, "expired")
        else:
            self.apply(tx, request, route, must_ask=must_ask)
            lifecycle.count_signatures(tx, request, self.people)

    async def _prepare(self, draft: Request, verdict: Verdict) -> Route:
        route = Route(verdict, draft.requester, self.policy.basis(draft), draft.current.checks, refusal=verdict.cause)
        if verdict.action != "ask":
            return route
        if draft.terms is None and (refusal := too_long_to_show(draft.current.args, self.policy.argument_chars)):
            return replace(route, refusal=refusal)
        terms = self.policy.terms(verdict, draft)
        # A rule without a name may have a new number, or have taken another's.
        is_same_rule = draft.rule == self.policy.rule_key(verdict.name) or draft.terms == terms
        escalated = tuple(stage.name for stage in terms.path if is_same_rule and stage.name in draft.escalated)
        draft = draft.model_copy(update={"terms": terms, "escalated": escalated, "scarce": {}})
        staffing = await staff(draft, self.users, self.people)
        if refusal := staffing.refusal(verdict, draft):
            return replace(route, refusal=refusal)
        found = await asyncio.gather(*(self.users.voter_now(vote.by, draft) for vote in draft.current.votes))
        voters = {vote.by: voter for vote, voter in zip(draft.current.votes, found, strict=True) if voter}
        return replace(route, staffing=staffing, voters=voters)

    def _cache(self, request: Request, verdict: Verdict) -> tuple[str, float] | None:
        rule = verdict.rule
        if not (isinstance(rule, RuleSettings) and rule.cache_for) or request.tool.is_personal:
            return None
        # By account, since a name in [people] may pass to a successor.
        owner = "" if rule.cache_shared else ",".join(self.people.ids_of(request.requester.user))
        return f"result:{request.digest}:{request.target}{request.account}:{rule.cache_for}:{owner}", rule.cache_for

    async def _with_present_groups(self, request: Request) -> Request:
        if not self.policy.platform_groups:
            return request
        try:
            requester = await self.users.identity(request.requester.user, self.policy.platform_groups)
        except RefusedError:  # someone who has left is in no platform group
            requester = replace(request.requester, groups=())
        return request.model_copy(update={"requester": requester})
