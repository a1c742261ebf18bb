"""How the stand-in reads a typed payment. Small ones run unasked, so every word must be accounted for."""

import re
from decimal import Decimal

from agent_core.approvals.checks.matching import currencies
from agent_core.text import Json
from bots.sandbox.stand_in.step import Step

IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b"
CURRENCIES = {"€": "EUR", "euro": "EUR", "$": "USD", "dollar": "USD", "£": "GBP", "pound": "GBP"}

_UNIT = "[€$£]|EUR|USD|GBP|euros?|dollars?|pounds?"
_MONEY = (
    rf"(?:(?P<before>{_UNIT}) ?)?(?P<amount>\d{{1,3}}(?:,\d{{3}}){{1,4}}(?:\.\d\d?)?|\d{{1,15}}(?:\.\d\d?)?)"
    rf" ?(?P<after>{_UNIT})?"
)
_WORDINGS = [rf"{_MONEY} to (?P<payee>.+)", rf"(?:to )?(?P<payee>.+?) {_MONEY}"]
_ACCOUNT = re.compile(rf",? (?:(?i:to|into|at|their|account|iban):? )*({IBAN})")
# Two amounts, a sum to work out, thousands set off by a space, or an invoice's number.
_UNCLEAR_AMOUNT = re.compile(rf"(?i)\d ?(?:{_UNIT}).*\d|\d ?(?:[x×*+/]|times) ?\W?\d|\d \d{{3}}\b|invoice")
# These would otherwise pass for part of the payee or the reference, and the payment would go at once.
_DATE_OR_CONDITION = re.compile(
    r"(?i)\b(on|by|at|in|next|every|each|per|tomorrow|tonight|later|(?:mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"daily|weekly|monthly|yearly|twice|if|unless|when|once|after|before|until|but|not|except|then|plus|minus)\b"
)


def pay(order: str) -> Step:
    order = re.sub(r"(,? (please|now|today))*[.!?]?$", "", order)
    account = _ACCOUNT.search(order)
    order = _ACCOUNT.sub("", order, count=1)
    what, _, reference = order.partition(" for ")
    money = next(filter(None, (re.fullmatch(wording, what, re.IGNORECASE) for wording in _WORDINGS)), None)
    if word := _DATE_OR_CONDITION.search(order):
        return Step(f"I cannot follow “{word[0]}” there, and have paid nothing. I take no dates or conditions.")
    rest = f"{money['payee']} {reference}" if money else what
    # In "Acme SEK 45", the currency would otherwise pass for the end of the payee's name.
    if (others := currencies.codes_in(rest)) and others.isdisjoint(CURRENCIES.values()):
        return Step("I can pay only in EUR, USD or GBP, and have paid nothing.")
    if not money or others or _UNCLEAR_AMOUNT.search(what) or re.search(IBAN, order):
        return Step("Tell me whom to pay and how much, such as: Pay Acme Print 480 EUR for invoice 2041.")
    unit = (money["before"] or money["after"] or "EUR").lower().removesuffix("s")
    amount, currency = Decimal(money["amount"].replace(",", "")), CURRENCIES.get(unit, unit.upper())
    arguments = payment(money["payee"], account[1] if account else "", amount, currency, reference)
    return Step("I will pay this from the company account.", "send_payment", arguments)


def payment(payee: str, iban: str, amount: Decimal, currency: str, reference: str) -> Json:
    number = int(amount) if amount == int(amount) else float(amount)
    arguments = {"payee": payee, "iban": iban, "amount": number, "currency": currency, "reference": reference}
    return {name: value for name, value in arguments.items() if value != ""}
