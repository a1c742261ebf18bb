"""One person in one channel, asking for payments and approving them."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from benchmarks.cycles.services import BenchmarkError, Invoice, Payments
from bots.sandbox.slack.people import buttons
from bots.sandbox.slack.server import SlackSandbox
from bots.sandbox.slack.workspace import BOT_USER, Message

WAIT_SECONDS = 120  # seconds, for any one step


@dataclass(frozen=True)
class Delays:
    """In seconds."""

    mention_to_ack: float
    click_to_ack: float
    click_to_tool: float


class Room:
    def __init__(self, slack: SlackSandbox, payments: Payments, person: str | None = None) -> None:
        self._slack, self._payments = slack, payments
        workspace = slack.workspace
        self.person = person or workspace.add_user(workspace.new_id("U"), "Requester").id
        self._channel = workspace.add_channel(workspace.new_id("C"), "payments", [self.person, BOT_USER])
        self._asked_at = ""

    async def cycle(self) -> Delays:
        """Mention, card, click, tool call, answer."""
        invoice = self._payments.new_invoice()
        mention_to_ack = await self._ask([invoice])
        (card,) = await self._until("a card", self._cards)
        approve = next(button for button in buttons(card.blocks) if button["text"]["text"] == "Approve")

        clicked_at = time.perf_counter()
        if not await self._slack.people.click(self.person, card, approve):
            raise BenchmarkError("A click was not acknowledged.")
        click_to_ack = time.perf_counter() - clicked_at

        await self._until("the answer and a settled card", lambda: not self._cards() and self._shows(invoice.answer))
        return Delays(mention_to_ack, click_to_ack, self._payments.paid_at(invoice) - clicked_at)

    async def leave_waiting(self, count: int) -> None:
        """Ask for several payments in one message, and decide none."""
        await self._ask([self._payments.new_invoice() for _ in range(count)])
        await self._until("their card", self._cards)

    async def _ask(self, invoices: list[Invoice]) -> float:
        text = " ".join([f"<@{BOT_USER}>", *(invoice.question for invoice in invoices)])
        started = time.perf_counter()
        sent = self._slack.people.say(self.person, self._channel.id, text)
        self._asked_at = sent.message.ts
        if not await sent.acknowledged():
            raise BenchmarkError("A mention was not acknowledged.")
        return time.perf_counter() - started

    def _replies(self) -> list[Message]:
        return list(takewhile(lambda message: message.ts > self._asked_at, reversed(self._channel.messages.values())))

    def _cards(self) -> list[Message]:
        return [message for message in self._replies() if any(block["type"] == "actions" for block in message.blocks)]

    def _shows(self, answer: str) -> bool:
        contents = (json.dumps([message.text, message.blocks], ensure_ascii=False) for message in self._replies())
        return any(answer in content and "Working…" not in content for content in contents)  # progress is no answer

    async def _until(self, awaited: str, condition: Callable):
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                return await self._channel.changed.until(condition)
        except TimeoutError:
            seen = [message.text for message in self._replies()]
            raise BenchmarkError(f"Waited {WAIT_SECONDS} s for {awaited}, and saw {seen}.") from None
