"""Putting a request under the rule that it deserves: when it is made, when it is edited, and when rules change."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from agent_core.approvals import budgets, grants
from agent_core.approvals.books import Books, Role, Transaction
from agent_core.approvals.lookups import Lookups
from agent_core.approvals.people import People, Standing
from agent_core.approvals.request import GrantedVote, Request, Terms, ToolRef
from agent_core.approvals.rules import Rulebook, Verdict
from agent_core.errors import CountersignError, RefusedError
from agent_core.events import Place
from agent_core.runtime.outbox import dm_with
from agent_core.settings.rules import RuleSettings

T = TypeVar("T")


@dataclass(frozen=True)
class Ruling:
    """A verdict, with all the look-ups that a transaction needs to carry it out."""

    verdict: Verdict
    requester: Standing
    basis: str
    terms: Terms | None = None
    escalate: bool = False  # at once, since too few of the first approvers could sign
    copies: Sequence[str] = ()
    standings: dict[str, Standing] = field(default_factory=dict)  # of the voters, under these terms
    refusal: str = ""


class _OtherVerdictError(CountersignError):
    """The budgets, as they stand in a transaction, call for a verdict whose look-ups have yet to be made."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


@dataclass(frozen=True)
class Judge:
    books: Books
    rulebook: Rulebook
    people: People
    lookups: Lookups

    async def rule_on(self, draft: Request, work: Callable[[Transaction, Ruling], T], *, must_ask: bool) -> T:
        """Find the ruling for a draft, and run `work` in the transaction that checked its budget."""
        draft = await self._with_present_groups(draft)
        options = self.rulebook.options(draft, must_ask=must_ask)
        accounts = self.people.ids_of(draft.requester.user)

        def attempt(tx: Transaction, ruling: Ruling) -> T:
            affordable = next(each for each in options if budgets.covers(tx.connection, draft, each, accounts, tx.now))
            if affordable is not ruling.verdict:
                raise _OtherVerdictError(affordable)
            return work(tx, ruling)

        verdict = options[0]
        while True:
            try:
                return await self.books.change(attempt, await self._prepare(draft, verdict))
            except _OtherVerdictError as other:
                verdict = other.verdict

    async def _prepare(self, draft: Request, verdict: Verdict) -> Ruling:
        ruling = Ruling(verdict, draft.requester, self.rulebook.basis(draft), refusal=verdict.cause)
        if verdict.action != "ask":
            return ruling
        terms = self.rulebook.terms(verdict.rule, draft)
        # A rule without a name may have a new number, or have taken another's.
        is_same_rule = draft.rule == self.rulebook.identity(verdict.name) or draft.terms == terms
        draft = draft.model_copy(update={"terms": terms, "escalated": draft.escalated and is_same_rule})
        audience = await self.lookups.audience(draft)
        if audience.is_complete and len(audience.signers) < terms.quorum and terms.escalate_to:
            draft.escalated = True
            audience = await self.lookups.audience(draft)
        if audience.is_complete and len(audience.signers) < terms.quorum:
            return replace(ruling, refusal=_too_few(verdict.name, terms, len(audience.signers)))
        voters = [vote.by.user for vote in draft.current.votes]
        found = await asyncio.gather(*(self._standing_now(voter, draft) for voter in voters))
        standings = {standing.user: standing for standing in found if standing}
        return replace(ruling, terms=terms, escalate=draft.escalated, copies=audience.copies, standings=standings)

    def apply(self, tx: Transaction, request: Request, ruling: Ruling, *, must_ask: bool) -> None:
        """Leave the request approved, or waiting with its cards in the right places. The ruling is no refusal."""
        rule = ruling.verdict.rule
        request.requester, request.basis, request.rule = ruling.requester, ruling.basis, ruling.verdict.name
        escalated_to = request.approvers if request.escalated else None
        request.terms, request.escalated = ruling.terms, ruling.escalate
        if request.escalated and request.approvers != escalated_to:
            tx.record(request, "escalated", to=request.approvers)
        request.grant = request.cache = request.outcome = None
        request.state = "approved"
        budgets.reserve(tx.connection, request, ruling.verdict)
        if isinstance(rule, RuleSettings) and rule.cache_for and not request.tool.is_personal:
            # By account, since a name in [people] may pass to a successor.
            owner = "" if rule.cache_shared else ",".join(self.people.ids_of(request.requester.user))
            request.cache = (f"result:{request.digest}:{rule.cache_for}:{owner}", rule.cache_for)
        if ruling.terms is None:
            return
        may_use_grant = not (must_ask or request.prompted_by)
        if may_use_grant and (grant := grants.covering(tx, request, self.rulebook.identity(request.rule), self.people)):
            request.grant = GrantedVote(by=grant.given.by, at=grant.given.at, grant=grant.id)
            return
        request.state, request.held = "waiting", False
        request.asked_at = request.asked_at or tx.now
        request.current.votes = [
            vote.model_copy(update={"by": ruling.standings[vote.by.user]})
            for vote in request.current.votes
            if vote.by.user in ruling.standings
        ]
        _route(tx, request, ruling.copies)

    def approve_if_signed(self, tx: Transaction, request: Request) -> bool:
        if request.state != "waiting" or not request.is_signed(self.people):
            return False
        request.state = "approved"
        tx.record(request, "approved", signers=[signer.user for signer in request.signers(self.people)])
        return True

    def is_current(self, request: Request) -> bool:
        """Whether the request was judged by the rules now in force."""
        return self.rulebook.basis(request) == request.basis

    async def review(self, request: Request, tool: ToolRef | None = None) -> Request:
        """Judge a waiting or approved request again, if the rules or its requester's groups have changed."""
        draft = await self._with_present_groups(request.model_copy(update={"tool": tool or request.tool}))
        if self.is_current(draft):
            return request
        # Once people have been asked, no new rule takes the decision out of their hands.
        must_ask = request.was_put_to_people

        def rejudge(tx: Transaction, ruling: Ruling) -> Request:
            stored = tx.load(request.id)
            if (stored.state, stored.revisions) != (request.state, request.revisions):
                return stored  # its basis is still the old one, so it cannot run without coming here again
            was_waiting = stored.state == "waiting"
            if (ruling.verdict.name, ruling.terms) != (stored.rule, stored.terms):
                tx.record(stored, "rejudged", rule=ruling.verdict.name)
            if stored.terms and ruling.terms and stored.terms.preview != ruling.terms.preview:
                stored.current.preview = None
            stored.tool = draft.tool
            lifetimes = (terms.expires_after for terms in (stored.terms, ruling.terms) if terms)
            if ruling.refusal:
                stored.rule = ruling.verdict.name
                if tx.open_cards(stored):
                    tx.settle(stored, "denied", ruling.refusal)
                else:
                    tx.refuse(stored, ruling.refusal)
            elif was_waiting and tx.now >= stored.asked_at + min(lifetimes):
                tx.settle(stored, "expired")
            else:
                self.apply(tx, stored, ruling, must_ask=must_ask)
                self.approve_if_signed(tx, stored)
            if was_waiting and stored.state != "waiting":
                tx.tell_agent(stored)
            return stored

        return await self.rule_on(draft, rejudge, must_ask=must_ask)

    async def _with_present_groups(self, request: Request) -> Request:
        if groups := self.rulebook.groups_read_for(request.tool):
            try:
                requester = await self.lookups.standing(request.requester.user, groups)
            except RefusedError:  # someone who has left is in no platform group
                requester = replace(request.requester, groups=())
            return request.model_copy(update={"requester": requester})
        return request

    async def _standing_now(self, user: str, draft: Request) -> Standing | None:
        with suppress(RefusedError):
            return await self.lookups.standing_for(user, draft)
        return None


def _route(tx: Transaction, request: Request, copies: Sequence[str]) -> None:
    """Keep the cards that are where they should be, close the others, and post what is missing."""
    assert request.terms
    origin = request.origin.place
    wanted: dict[tuple[Role, str], Place] = {("main", origin.channel): origin}
    if request.terms.channel != origin.channel:
        wanted = {("main", request.terms.channel): Place(request.terms.channel), ("status", origin.channel): origin}
    wanted |= {("copy", dm_with(user)): Place(dm_with(user)) for user in copies}
    for card_id, role, destination in tx.open_cards(request):
        if wanted.pop((role, destination), None):
            tx.refresh_card(card_id, destination)
        else:
            tx.close_card(card_id, destination)
    for (role, _), place in wanted.items():
        tx.post_card(request, role, place)


def _too_few(rule: str, terms: Terms, available: int) -> str:
    needed = "1 signature" if terms.quorum == 1 else f"{terms.quorum} signatures"
    able = {0: "nobody", 1: "only 1 person"}.get(available, f"only {available} people")
    why = "" if terms.authors_may_sign else " Whoever asks for or edits a call cannot sign it."
    return f"The rule “{rule}” needs {needed}, but {able} could sign this call.{why}"
