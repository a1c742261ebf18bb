"""The stand-in's rules, on what people type instead of the suggested prompts."""

from datetime import date

import pytest

from bots.sandbox.script import next_step


def first_step(text):
    messages = [{"role": "system", "content": ""}, {"role": "user", "content": f"Requester: {text}"}]
    return next_step(messages, date(2030, 1, 1))


@pytest.mark.parametrize(
    ("text", "payment"),
    [
        ("Pay Northwind Freight 12,500 EUR for invoice 7730", ["Northwind Freight", 12500, "EUR", "invoice 7730"]),
        ("please send $19.90 to Studio 54.", ["Studio 54", 19.9, "USD", ""]),
        ("pay Studio 54 20 euros", ["Studio 54", 20, "EUR", ""]),
        ("Pay 300 to Acme for 2 signs", ["Acme", 300, "EUR", "2 signs"]),
        ("Can you pay Acme 480€?", ["Acme", 480, "EUR", ""]),
        ("Hi,\nPay Acme 40 dollars, please", ["Acme", 40, "USD", ""]),
        ("Pay Acme GBP 40", ["Acme", 40, "GBP", ""]),
        ("Pay Acme 40", ["Acme", 40, "EUR", ""]),
    ],
)
def test_a_payment_is_understood_in_its_usual_wordings(text, payment):
    step = first_step(text)
    assert (step.tool, list(step.arguments.values())) == ("send_payment", payment)


@pytest.mark.parametrize(
    ("text", "words"),
    [("Pay Acme", "how much"), ("Pay Acme 12,50 EUR", "how much"), ("Pay Acme -5 EUR", "how much"), ("Hi", "--config")],
)
def test_what_is_not_understood_calls_nothing_and_says_what_would_work(text, words):
    step = first_step(text)
    assert step.tool is None
    assert words in step.text


@pytest.mark.parametrize(
    "text",
    [
        "Don't pay Acme 40 EUR",
        "Did we pay Acme 40 EUR?",
        "Pay Acme 40 CHF",
        "Pay Acme CHF 40",
        "Pay 40 CHF to Acme",
        "Pay Acme 2 million",
        "Pay Acme 1 200 EUR",
        "Pay invoice 41",
        "Pay Acme 40 EUR and Beta 30 EUR",
    ],
)
def test_no_payment_is_guessed_at(text):
    assert first_step(text).tool is None
