"""The lists of what waits for someone, what they asked for, and their grants."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from more_itertools import constrained_batches

from agent_core.approvals.actions import Action
from agent_core.approvals.api import Approvals
from agent_core.approvals.policy import grants
from agent_core.approvals.request import Request
from agent_core.cards import arguments
from agent_core.cards.card import title_of
from agent_core.cards.mentions import Mentions
from agent_core.cards.runs.card import FATES, calls
from agent_core.content import Block, Button, Buttons, Code, Heading, Link, Moment, Span, Strong, line
from agent_core.errors import RefusedError
from agent_core.events import platform_of
from agent_core.text import shorten, to_json, visible

SHOWN = 8
REVOKE = "revoke:"
MORE = "more:"
_MOST_NEWCOMERS = 100  # that may have come before a page's first item since its button was made
_QUESTION_CHARS = 150
_ITEM_BYTES, _BYTES_AROUND_ARGUMENTS = 1100, 900

Item = TypeVar("Item", Request, grants.Grant)


@dataclass(frozen=True)
class Start:
    """Where a page begins: at an item, since its position changes as people sign and revoke those before it."""

    position: int = 0
    item: str = ""
    size: int = SHOWN

    @property
    def reach(self) -> int:
        """How many items to fetch."""
        return self.position + self.size + 1 + (_MOST_NEWCOMERS if self.item else 0)

    def index_in(self, found: Sequence[Item]) -> int:
        """If the item has gone, the list starts again, so that nothing is skipped."""
        return next((index for index, each in enumerate(found) if each.id == self.item), 0)

    def page_of(self, found: Sequence[Item]) -> Sequence[Item]:
        """Fewer items if they are long, or Slack would cut off the page's end, and its More button."""
        pages = constrained_batches(
            found[self.index_in(found) :], self.size * _ITEM_BYTES, self.size, _bytes, strict=False
        )
        return next(pages, ())


FIRST = Start()
SHORTER = Start(size=SHOWN // 2)  # two full lists would not fit in one Slack message


def parse_more(action: str) -> tuple[str, Start]:
    """The section and the page that a More button asks for."""
    if not (found := re.fullmatch(rf"{MORE}(waiting|requests|scheduled|grants):(\d{{1,6}}):(\w+)", action, re.ASCII)):
        raise RefusedError("That button does nothing any more.")
    return found[1], Start(int(found[2]), found[3])


@dataclass(frozen=True)
class Listings:
    approvals: Approvals

    async def waiting_section(self, user: str, start: Start = FIRST) -> list[Block]:
        found = await self.approvals.search.waiting_for(user, start.reach, by_card=True)
        blocks: list[Block] = [Heading("Waiting for me")]
        for request in start.page_of(found):
            asker = Mentions(self.approvals.people, platform_of(user)).person(request.requester)
            name = request.run_id or request.id
            details = line("Asked by ", asker, " · Expires ", Moment(request.expires_at), f" · {name}", small=True)
            blocks += [line(*await self._in_brief(request)), details, _offer_card(request, 0)]
        return [*blocks, *_ending("waiting", found, start, "Nothing is waiting for you.")]

    async def requests_section(self, user: str, start: Start = FIRST) -> list[Block]:
        found = await self.approvals.search.asked_by(user, start.reach, by_card=True)
        blocks: list[Block] = [Heading("My requests")]
        for request in start.page_of(found):
            state = title_of(request)
            if request.state == "waiting" and request.terms and not request.is_question:
                state = f"Waiting, {len(request.signers(self.approvals.people))} of {request.terms.quorum} signed"
                state += f", now with {' and '.join(request.turn)}" if request.terms.stages else ""
            url = request.origin_or_blank.link
            link: list[Span] = [" · ", Link("See the message", url)] if url else []
            is_mixed = request.run_id and request.state != "waiting"  # its first line says how its rows stand
            details = line(
                f"{request.run_id}" if is_mixed else f"{state} · {request.run_id or request.id}", *link, small=True
            )
            blocks += [line(*await self._in_brief(request)), details]
            if request.state in {"waiting", "unknown"} or request.is_withdrawable:
                blocks.append(_offer_card(request, 1))
        return [*blocks, *_ending("requests", found, start, "You have made no requests.")]

    async def scheduled_section(self, user: str, start: Start = FIRST) -> list[Block]:
        found = await self.approvals.search.scheduled_for(user, start.reach)
        mentions = Mentions(self.approvals.people, platform_of(user))
        blocks: list[Block] = [Heading("Scheduled calls")]
        for request in start.page_of(found):
            withdraw = Button("Withdraw", str(Action("withdraw", request.id, request.revision)), "danger")
            name = request.run_id or request.id
            details = line("Asked by ", mentions.person(request.requester), f" · {name}", small=True)
            buttons = _offer_card(request, 2).buttons + (() if request.run_id else (withdraw,))
            blocks += [line(*await self._in_brief(request)), details, Buttons(buttons)]
        return [*blocks, *_ending("scheduled", found, start, "No call of yours waits for its date.")]

    async def grants_section(self, user: str, start: Start = FIRST) -> list[Block]:
        found = await self.approvals.search.grants_of(user)
        mentions = Mentions(self.approvals.people, platform_of(user))
        blocks: list[Block] = [Heading("Grants")]
        for grant in start.page_of(found):
            held = Code(arguments.in_brief(grant.fixed) or "nothing")
            ends = grants.term_of(grant, self.approvals.policy, self.approvals.people)
            term: list[Span] = (
                ["Ends ", Moment(ends)] if ends > self.approvals.transactions.clock() else [Strong(grants.VOID)]
            )
            blocks += [
                line(
                    mentions.person(grant.requester),
                    " may run ",
                    Strong(visible(grant.tool)),
                    " with ",
                    held,
                    " held fixed",
                ),
                line("Given by ", mentions.person(grant.given.by), " · ", *term, small=True),
                Buttons((Button("Revoke", REVOKE + grant.id, "danger"),)),
            ]
        return [*blocks, *_ending("grants", found, start, "You hold no grants and have given none.")]

    async def revoke(self, user: str, action: str) -> None:
        grant_id = action.removeprefix(REVOKE)
        if all(grant.id != grant_id for grant in await self.approvals.search.grants_of(user)):
            raise RefusedError("That grant has ended, or is not yours to revoke.")
        await self.approvals.revoke(grant_id, user)

    async def _in_brief(self, request: Request) -> list[Span]:
        if request.is_question:
            return [Strong("Question"), " ", shorten(visible(request.current.args["question"]), _QUESTION_CHARS)]
        tool = Strong(visible(request.tool.name))
        date: list[Span] = [" on ", Moment(request.run_at.timestamp())] if request.run_at else []
        if not request.run_id:
            checks = request.current.checks
            mark = ["⚠️ "] if request.state == "waiting" and checks and checks.warnings else []
            return [*mark, tool, " ", Code(arguments.in_brief(request.current.args) or "no arguments"), *date]
        states, fates = await self.approvals.search.states_in_run(request.run_id), Counter[str]()
        for state, fate in FATES.items():
            fates[fate] += states.get(state, 0)
        standing = " · ".join(f"{fate}: {count}" for fate, count in fates.items() if count)
        return [tool, f" in a run of {calls(fates.total())}", *date, f" · {standing}"]


def _bytes(item: Request | grants.Grant) -> int:
    brief = arguments.in_brief(item.current.args if isinstance(item, Request) else item.fixed)
    return len(to_json(brief).encode()) + _BYTES_AROUND_ARGUMENTS


def _offer_card(request: Request, section: int) -> Buttons:
    """The section's number keeps the action unique on a page that lists one request twice."""
    return Buttons((Button("Send me the card", str(Action("show", request.id, request.revision, section))),))


def _ending(section: str, found: Sequence[Item], start: Start, if_empty: str) -> Iterator[Block]:
    if not found:
        yield line(if_empty)
    elif (following := start.index_in(found) + len(start.page_of(found))) < len(found):
        yield Buttons((Button("More", f"{MORE}{section}:{following}:{found[following].id}"),))
