"""Draining the outbox: at least once, in order for each destination, and apart from the conversations."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from agent_core.approvals.directory import UserDirectory
from agent_core.approvals.policy.rules import Policy
from agent_core.approvals.transaction import Transactions
from agent_core.cards.card import Card
from agent_core.cards.mentions import Mentions
from agent_core.cards.runs.card import RunCard
from agent_core.chat.delivery import card_rows, cards, repairs, run_files, undelivered
from agent_core.chat.delivery.card_rows import CardRow
from agent_core.chat.delivery.posting import UNKNOWN, Posting, stale
from agent_core.chat.progress import ProgressMessages
from agent_core.chat.reports import ReportPoster
from agent_core.content import MOST_ANSWER_PARTS, Answer
from agent_core.errors import MessageGoneError, OvertakenError, TryLaterError, UndeliverableError
from agent_core.events import Place, platform_of
from agent_core.files.copies import Copies
from agent_core.metrics import Metrics
from agent_core.platform import Messenger
from agent_core.queue import outbox
from agent_core.queue.deaths import DeadlyError, Deaths
from agent_core.queue.jobs import Job
from agent_core.queue.outbox import CardUpdate, Reminder, Repair, Report, Row, Shown, TextMessage, addressee
from agent_core.queue.timings import Timings
from agent_core.storage.database import DatabaseUnavailableError

logger = logging.getLogger(__name__)

RETRY_SECONDS = 86400  # how long a platform may keep saying "later"
TRIES_AT_A_FAULT = 5  # a fault in the bot, as against an outage


@dataclass(frozen=True)
class Delivery:
    transactions: Transactions
    messengers: Mapping[str, Messenger]
    copies: Copies
    reports: ReportPoster
    policy: Policy
    users: UserDirectory
    progress: ProgressMessages
    metrics: Metrics
    timings: Timings
    holds: Callable[[Job], bool]
    deaths: Deaths

    async def step(self, destination: str) -> bool:
        """Send a destination's oldest item, and return whether another may be ready."""
        row, card = await self.transactions.database.write(_take, destination, self.policy, self.transactions.clock())
        if row is None:
            return False
        if card and card.is_early and row.tries == 1 and isinstance(row.item, CardUpdate):
            await self.transactions.database.write(outbox.remove, row)
            return True
        posting = None
        try:
            async with nullcontext() if row.tries == 1 else self.deaths.counted("destination", row.id):
                posting = await self._begin(row, card)
                await self._send(posting, card)
        except DatabaseUnavailableError:
            raise
        except Exception as error:  # noqa: BLE001 - no item may block its destination for good
            return await self._unless_overtaken(self._failed(row, card, posting, error), posting)
        self.metrics.seconds.labels("delivery").observe(self.transactions.clock() - row.created_at)
        return await self._unless_overtaken(
            self.transactions.database.write(_sent, posting, card, self.transactions.clock()), posting
        )

    async def _unless_overtaken(self, ending: Awaitable[bool], posting: Posting | None) -> bool:
        try:
            return await ending
        except (OvertakenError, DatabaseUnavailableError) as error:
            if posting:  # a lost connection may hide that we were overtaken, and a needless repair is harmless
                await self.transactions.database.write(repairs.ask, posting, self.transactions.clock())
            if isinstance(error, DatabaseUnavailableError):
                raise
            return True

    async def _begin(self, row: Row, card: CardRow | None) -> Posting:
        item, user = row.item, addressee(row.destination)
        platform = platform_of(user or row.destination)
        if (messenger := self.messengers.get(platform)) is None:
            raise UndeliverableError(f"This bot is not connected to {platform}.")
        thread = item.thread if isinstance(item, TextMessage | Repair) else card.thread if card else None
        place = await messenger.direct(user) if user else Place(row.destination, thread)
        shown = Shown(channel=place.channel)
        if isinstance(item, TextMessage) and item.replaces:
            shown.messages = [(item.replaces, UNKNOWN)]
        elif isinstance(item, CardUpdate) and card and card.shown:
            shown = stale(card.shown) if row.tries > 1 else card.shown.model_copy(deep=True)
        return Posting(
            messenger, place, row, row.shown or shown, partial(self.holds, Job("destination", row.destination))
        )

    async def _send(self, posting: Posting, card: CardRow | None) -> None:
        item, messenger = posting.row.item, posting.messenger
        if isinstance(item, TextMessage) and isinstance(item.content, Answer):
            await self._show_answer(posting, item.content)
            return
        if isinstance(item, TextMessage):
            await posting.show(messenger.lay_out(item.content) if item.content else ())
            return
        if isinstance(item, Report):
            await posting.show(messenger.lay_out(await self.reports.post(item, posting.place)))
            return
        if isinstance(item, Repair):
            await repairs.delete_duplicates(self.transactions.database, posting, item, self.transactions.clock())
        if card:
            await self._send_of_card(posting, card)

    async def _send_of_card(self, posting: Posting, card: CardRow) -> None:
        item, messenger, request = posting.row.item, posting.messenger, card.request
        mentions = Mentions(self.policy.people, platform_of(posting.place.channel))
        view: Card | RunCard
        if card.run:
            view = RunCard(card.run, card.role, mentions)
        else:
            money, template = self.policy.money(request), self.policy.declared(request.tool).headline
            view = Card(request, card.role, mentions, money, card.identical, template=template)
        if isinstance(item, CardUpdate):
            reader = card.reader_in(posting.row.destination)
            visible = await self.users.visible_among(card.other_channels, there=posting.place.channel, reader=reader)
            view = replace(view, copies=await self._copies(posting, card), visible_channels=visible)
            if isinstance(view, RunCard):
                link = await run_files.link(self.copies, view, posting.place, may_wait=posting.row.tries == 1)
                view = replace(view, file_link=link)
            await cards.show(posting, view, card, visible)
        elif isinstance(item, Repair):  # it may have brought back to life a card that was closed since
            current = dict(card.shown.messages) if card.shown else {}
            for message_id in set(item.changed) - set(current):
                with suppress(MessageGoneError):
                    closed = messenger.lay_out(view.replaced())[0]
                    await messenger.update(posting.place, message_id, closed)
        elif isinstance(item, Reminder) and request.state == "waiting" and card.role != "closed":
            link = (
                messenger.link(posting.place, card.shown.messages[0][0]) if card.shown and card.shown.messages else None
            )
            await posting.show(messenger.lay_out(view.reminder(link, item)))

    async def _show_answer(self, posting: Posting, answer: Answer) -> None:
        parts = await asyncio.to_thread(posting.messenger.lay_out, answer)  # the longest take a second or two
        await posting.show(parts)
        if len(parts) > MOST_ANSWER_PARTS:
            await self.copies.post(posting.place, "whole-answer.txt", answer.markdown.encode(), may_wait=True)

    async def _copies(self, posting: Posting, card: CardRow) -> dict[str, str | None]:
        """Those who are asked to sign get a copy of the request's files, if they may not see the originals."""
        request = card.request
        if not (card.files and request.origin) or request.is_question:
            return {}
        is_asking = card.role in {"main", "copy"} and request.state == "waiting"
        may_wait = posting.row.tries == 1
        return await self.copies.links(card.files, request.origin, posting.place, may_post=is_asking, may_wait=may_wait)

    async def _failed(self, row: Row, card: CardRow | None, posting: Posting | None, error: Exception) -> bool:
        now, pause = self.transactions.clock(), self.timings.retry(row.tries)
        if isinstance(error, TryLaterError):
            logger.info("Sending to %s must wait: %s", row.destination, error)
            pause = error.retry_after or pause
            self.progress.hold_back(platform_of(addressee(row.destination) or row.destination), pause)
            is_final = now - row.created_at > RETRY_SECONDS and row.tries > TRIES_AT_A_FAULT
        elif not (is_final := isinstance(error, UndeliverableError | DeadlyError)):
            logger.error("Sending to %s failed", row.destination, exc_info=error)
            is_final = row.tries >= TRIES_AT_A_FAULT
        if not is_final:
            await self.transactions.database.write(
                outbox.postpone, row, posting.shown if posting else row.shown, now + pause
            )
            return False
        is_explained = isinstance(error, TryLaterError | UndeliverableError | DeadlyError)
        cause = str(error) if is_explained else "The bot's log says why."
        logger.warning(
            "Gave up on a message to %s. %s", row.destination, cause, extra={"request": card and card.request.id}
        )
        self.metrics.errors.labels("delivery").inc()
        if card and isinstance(row.item, CardUpdate):
            await self.transactions.change(
                undelivered.give_up_on_card, row, card.request.id, card.role, bool(card.shown), cause
            )
        else:
            await self.transactions.change(undelivered.give_up_on_text, row, cause)
        return True


def _take(connection: Connection, destination: str, policy: Policy, now: float) -> tuple[Row | None, CardRow | None]:
    row = outbox.take(connection, destination, now)
    if row is None or isinstance(row.item, TextMessage | Report) or row.item.card is None:
        return row, None
    return row, card_rows.load(connection, row.item.card, policy, now)


def _sent(connection: Connection, posting: Posting, card: CardRow | None, now: float) -> bool:
    """Note that an item has gone out, and return whether another follows it."""
    row, item = posting.row, posting.row.item
    outbox.remove(connection, row)
    repairs.note_kept(connection, row, posting.shown, now)
    if isinstance(item, CardUpdate):
        card_rows.save_shown(connection, item.card, posting.shown)
        if card and posting.shown.messages and not (card.shown and card.shown.messages):
            for earlier in card.closed:  # each can now link to this one
                outbox.add(connection, earlier.destination, CardUpdate(card=earlier.id), now)
            return not row.is_last or bool(card.closed)
    elif isinstance(item, Repair) and item.card and item.changed:
        repairs.redraw(connection, item.card, row.destination, now)
        return True
    return not row.is_last
