"""The people, the model and the bank of a chaos run. Each invoice is asked for once, and then signed or rejected."""

import asyncio
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from agent_core.model.client import RETRIES
from bots.sandbox.slack.people import buttons
from bots.sandbox.slack.workspace import BOT_USER
from tests.support.bank import Bank
from tests.support.slack import USERS

RULES = '[default_rule]\napprovers = ["<approver>", "<second>"]\nquorum = 2'
FAULT_RATE = 0.02  # of each kind, for the chat and for the model
DUPLICATE_RATE = 0.2


@dataclass
class Invoice:
    number: int
    channel: str
    is_good: bool
    is_asked: bool = False  # the message was acknowledged
    is_decided: bool = False  # and so was the deciding click
    signed_after: int | None = None  # how many calls the bank had when the second signature was first sent

    @property
    def payment(self):
        return payment(self.number)


def payment(number):
    return {"payee": f"Payee-{number}-Ltd", "amount": 100 + number}


class SlowBank(Bank):
    """Records a call and answers a moment later, so that some kills fall in between."""

    async def _call(self, request):
        result = await super()._call(request)
        await asyncio.sleep(0.2)
        return result


class Office:
    def __init__(self, team, chance, channels):
        self.team, self.chance, self.slack = team, chance, team.chat.server
        self.channels = [f"C1{number:05}" for number in range(channels)]
        self.cards = defaultdict(dict)  # by invoice number, every message that ever was its card
        self.model_faults, self.double_clicks = Counter(), 0
        self._has_card = defaultdict(asyncio.Event)
        for channel in self.channels:
            self.slack.workspace.add_channel(channel, channel.lower(), [*USERS.values(), BOT_USER])
        self.slack.workspace.watchers.append(self._watch)
        team.model.respond = self._respond

    async def handle(self, invoice):
        """Nothing is repeated once it has been acknowledged, so whatever the bot loses stays lost."""
        people = self.slack.people
        sent = people.say(USERS["asker"], invoice.channel, f"<@{BOT_USER}> Pay invoice {invoice.number}")
        while not await sent.acknowledged():
            sent = people.redeliver(sent.message)
        invoice.is_asked = True
        await self._has_card[invoice.number].wait()
        card, offered = next(iter(self.cards[invoice.number].values()))
        await self._click(card, offered["Approve"], "approver")
        if invoice.is_good:
            invoice.signed_after = len(self.team.bank.calls)
            await self._click(card, offered["Approve"], "second")
        else:
            await self._click(card, offered["Approve"], "asker")  # who may not sign
            await self._click(card, offered["Reject"], "second")
        invoice.is_decided = True

    async def _click(self, card, button, role):
        times = 2 if self.chance.random() < DUPLICATE_RATE else 1
        self.double_clicks += times - 1
        while not await self.slack.people.click(USERS[role], card, button, times=times):  # noqa: ASYNC110
            await asyncio.sleep(0.3)

    def _watch(self, message):
        offered = {button["text"]["text"]: button for button in buttons(message.blocks)}
        if "Approve" in offered:
            number = int(re.search(r"Payee-(\d+)-Ltd", str(message.blocks))[1])
            self.cards[number].setdefault(message.ts, (message, offered))
            self._has_card[number].set()

    def _respond(self, body):
        asked = next(message for message in reversed(body["messages"]) if message["role"] == "user")
        number = int(re.findall(r"Pay invoice (\d+)", asked["content"])[-1])
        step = number, body["messages"][-1]["role"]
        # After one fault more the bot would rightly give up, and its apology names no invoice.
        if self.model_faults[step] < RETRIES and self.chance.random() < 2 * FAULT_RATE:
            self.model_faults[step] += 1
            return self.chance.choice([429, 500])
        if body["messages"][-1]["role"] == "tool":
            return {"content": f"Dealt with invoice {number}."}
        return {"content": None, "tool_calls": [self.team.model.call("send_payment", payment(number))]}
