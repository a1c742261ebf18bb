"""The card: a view of a request, in the order in which a signer needs it.

Under the title come the warnings, what happens, the arguments with their sources, who signs, and the buttons. The rest
is small print.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from agent_core.approvals.checks.findings import Checks
from agent_core.approvals.money import Money, shown_amount
from agent_core.approvals.payees.tracking import seen_in
from agent_core.approvals.request import Request
from agent_core.cards import (
    arguments,
    budgets,
    buttons,
    checks,
    dates,
    files,
    lookups,
    origin,
    outcomes,
    pointers,
    questions,
)
from agent_core.cards.headline import headline
from agent_core.cards.mentions import Mentions
from agent_core.cards.placement import Role
from agent_core.cards.signers import Signers
from agent_core.content import Block, Heading, Line, Moment, Notice, Span, Strong, Verbatim, line
from agent_core.queue.outbox import Reminder
from agent_core.text import shorten, visible

TITLES = {
    "checking": "Checking",
    "waiting": "Approval needed",
    "approved": "Approved",
    "running": "Approved",
    "ran": "Done",
    "failed": "Failed",
    "unknown": "Check needed",
    "left": "Closed",
    "denied": "Refused",
    "rejected": "Rejected",
    "replied": "Not run",
    "withdrawn": "Withdrawn",
    "expired": "Expired",
}
_QUESTION_TITLES = {"waiting": "Waiting for an answer", "replied": "Answered"}


@dataclass(frozen=True)
class Card:
    request: Request
    role: Role
    mentions: Mentions
    money: Money | None = None
    identical: Request | None = None  # an identical call that is open or ran lately
    copies: Mapping[str, str | None] = field(default_factory=dict)  # see `files.blocks`
    visible_channels: Collection[str] = ()  # those whose requests this card's readers may be told of
    template: str | None = None  # the `headline` of its `[tools.NAME]`

    @property
    def revision(self) -> int:
        return self.request.revision

    def notice(self) -> Notice:
        request = self.request
        if request.is_question:
            return questions.notice(request, self.mentions)
        state = "Sent for approval" if (self.role, request.state) == ("status", "waiting") else title_of(request)
        tool = request.tool.name if request.tool.alias == request.tool.name else request.tool.key
        title = shorten(f"{state}: {visible(tool)}", 147)
        warnings = [*self.warnings(), *self._unconfirmed()]
        is_warned = bool(warnings) and request.state == "waiting"
        blocks = (
            Heading(f"{title} ⚠️" if is_warned else title),
            *warnings,
            *self._what_happens(),
            *self._arguments(),
            *self._notes(),
            *(self._signers.waiting() if request.state == "waiting" else outcomes.blocks(self._signers)),
            *buttons.blocks(request, self.role, is_warned=is_warned),
            *origin.small_print(request, self.mentions, self.visible_channels),
            footer(request, request.id),
        )
        return Notice(title, blocks, request.id)

    def replaced(self, link: str | None = None) -> Notice:
        return pointers.replaced(visible(self.request.tool.name), self.request.id, link)

    def reminder(self, link: str | None, item: Reminder) -> Notice:
        details = self._headline or arguments.in_brief(self.request.current.args)
        return pointers.reminder(self._signers, link, item, details=details)

    @property
    def _signers(self) -> Signers:
        return Signers(self.request, self.role, self.mentions)

    @property
    def _checks(self) -> Checks:
        found = self.request.current.checks or Checks()
        is_withheld = self.role == "status" or lookups.is_withheld(self.request)
        return found.without_words() if is_withheld and self.request.current.lookup else found

    def warnings(self) -> Iterator[Line]:
        if self.request.may_have_run:
            yield line(Strong("Warning: "), "an earlier attempt at this call may have run.")
        if self.identical and seen_in(self.identical) not in self.visible_channels:
            yield line(Strong("Warning: "), f"an identical call {_fate_of(self.identical)}, in another conversation.")
        elif self.identical:
            yield line(
                Strong("Warning: "),
                f"an identical call {_fate_of(self.identical)} ({self.identical.id}, asked ",
                Moment(self.identical.created_at),
                ").",
            )
        yield from checks.warnings(self._checks, self.visible_channels)

    def _unconfirmed(self) -> Iterator[Line]:
        """The warnings that a run's card words in its own way."""
        request = self.request
        has_money = request.terms and request.terms.money and request.state != "checking"
        if has_money and not (self._amount or self._withholds_amount):
            yield line(Strong("Warning: "), "the amount or its currency could not be read. Go by the raw values.")
        yield from dates.warnings(request)
        if self.role != "status":
            yield from lookups.warnings(request)

    def notes(self) -> Iterator[Line]:
        return checks.notes(self._checks, self.visible_channels)

    @property
    def _amount(self) -> str | None:
        return shown_amount(self.money) if self.money and not self._withholds_amount else None

    @property
    def _withholds_amount(self) -> bool:
        is_looked_up = bool(self.money and self.money.is_looked_up)
        return lookups.is_withheld(self.request) or (self.role == "status" and is_looked_up)

    @property
    def _headline(self) -> str:
        return headline(self.request, self.template, self._amount, self._checks.values)

    def _what_happens(self) -> Iterator[Block]:
        if words := self._headline:
            yield line(Strong(words))
        if self._amount and self._amount not in words:  # a template may leave it out
            yield line("Amount: ", Strong(self._amount))
        yield from dates.blocks(self.request)

    def _arguments(self) -> Iterator[Block]:
        request = self.request
        yield Verbatim(arguments.listed(request.current.args))
        yield from checks.sources(self._checks, request.current.args)
        yield from files.blocks(request.files, self.copies)
        for before, after in pairwise(request.revisions):
            if after.editor:
                yield line("Edited by ", *self.mentions.actor(after.editor), ":")
                unchanged = "(only the date)" if after.moved_from else "(only the order)"
                yield Verbatim(arguments.changes(before.args, after.args) or unchanged)
        if self.role != "status":  # a rule's channel keeps look-ups from the requester
            yield from lookups.blocks(request)

    def _notes(self) -> Iterator[Block]:
        yield from self.notes()
        yield from origin.notes(self.request, self.mentions)
        if self.request.state == "waiting":
            yield from budgets.blocks(self.request)


def footer(request: Request, shown_id: str) -> Line:
    """`shown_id` is the request's own, or that of the run which it stands for."""
    spans: list[Span] = [f"Rule: {request.rule} · {request.tool.server} · {shown_id}"]
    if request.state == "waiting":
        spans += [" · Expires ", Moment(request.expires_at), " · Reminder sent" if request.reminded else ""]
    elif request.outcome and shown_id == request.id:
        spans.append(f" · Record {request.outcome.seal}")
    return line(*spans, small=True)


def title_of(request: Request) -> str:
    if request.is_question and request.state in _QUESTION_TITLES:
        return _QUESTION_TITLES[request.state]
    return "Scheduled" if request.is_scheduled else TITLES[request.state]


def _fate_of(identical: Request) -> str:
    if identical.is_scheduled:
        return "is scheduled"
    if identical.state == "ran":
        return "already ran"
    if identical.state == "failed" and not identical.may_have_run:
        return "was tried and failed"
    return "may have run" if identical.sent_at else "is also waiting"
