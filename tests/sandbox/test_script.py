"""The stand-in's rules, on what people type instead of the suggested prompts."""

import json
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest

from agent_core.agent import acting, outcomes
from agent_core.approvals.people import Identity
from agent_core.documents import Document, Invoice
from agent_core.files import markers, parts
from bots.sandbox.stand_in.script import next_step


def first_step(text):
    messages = [{"role": "system", "content": ""}, {"role": "user", "content": f"Requester: {text}"}]
    return next_step(messages, date(2030, 1, 1))


@pytest.mark.parametrize(
    ("text", "payment"),
    [
        ("Pay Northwind Freight 12,500 EUR for invoice 7730", ["Northwind Freight", 12500, "EUR", "invoice 7730"]),
        ("please send $19.90 to Studio 54.", ["Studio 54", 19.9, "USD"]),
        ("pay Studio 54 20 euros", ["Studio 54", 20, "EUR"]),
        ("Pay 300 to Acme for 2 signs", ["Acme", 300, "EUR", "2 signs"]),
        ("Can you pay Acme 480€?", ["Acme", 480, "EUR"]),
        ("Hi,\nPay Acme 40 dollars, please", ["Acme", 40, "USD"]),
        ("Pay Acme GBP 40", ["Acme", 40, "GBP"]),
        ("Pay Acme 40", ["Acme", 40, "EUR"]),
        (
            "Pay Acme 40 EUR for rent, to IBAN NL91 ABNA 0417 1643 00",
            ["Acme", "NL91 ABNA 0417 1643 00", 40, "EUR", "rent"],
        ),
    ],
)
def test_a_payment_is_understood_in_its_usual_wordings(text, payment):
    step = first_step(text)
    assert (step.tool, list(step.arguments.values())) == ("send_payment", payment)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Pay Acme", "how much"),
        ("Pay Acme 12,50 EUR", "how much"),
        ("Pay Acme -5 EUR", "how much"),
        ("Hi", "--config"),
        ("Pay Acme SEK 45", "only in EUR"),
        ("Pay 45 EUR to Acme tomorrow", "“tomorrow”"),
        ("Book a flight in May", "“flight in May”"),
        ("Book a hotel in Oslo next week", "“next week”"),
    ],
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
        "Pay Acme SEK 45",
        "Pay Acme sek 45",
        "Pay 45 to Acme in kronor",
        "Pay Acme ¥45",
        "Don't forget to pay Acme 40 EUR",
        "Remember to pay Acme 40 EUR",
        "Did you forget my hotel?",
        "Pay this",
        "Pay Acme 2 million",
        "Pay Acme 1 200 EUR",
        "Pay invoice 41",
        "Pay Acme 2 x 5 EUR",
        "Pay Acme 2 times €5",
        "Pay Acme 10 + 5 EUR",
        "Pay Acme 40 EUR and Beta 30 EUR",
        "Pay Acme 40 EUR for paper and Beta 30 EUR",
        "Pay Acme 40 EUR for rent every month",
        "Pay Acme 40 EUR for paper if it arrives",
        "Pay Acme AUD $40",
        "Pay Acme 40 for lunch (SEK)",
        "Don't book a hotel in Oslo",
        "Did you book a hotel in Oslo?",
        "Book two rooms in Oslo",
        "Remember what I said?",
    ],
)
def test_no_call_is_guessed_at(text):
    assert first_step(text).tool is None


@pytest.mark.parametrize(
    ("text", "tool"),
    [("Don\u2019t forget that I like suites", "remember"), ("Please forget that I like suites", "forget")],
)
def test_not_forgetting_is_remembering(text, tool):
    step = first_step(text)
    assert (step.tool, step.arguments) == (tool, {"text": "I like suites"})


def paying(text, invoice=None):
    file = SimpleNamespace(number=1, document=Document("bill.pdf", "", text, invoice=invoice))
    return first_step(f"Pay this\n{markers.marker(file)}\n{parts.described(file, 1, 1000)}")


def test_an_einvoice_is_paid_by_its_data():
    facts = Invoice("7", payee="Factor AG", accounts=("DE02",), currency="EUR", total=Decimal(9), amount_due=Decimal(5))
    payment = {"payee": "Factor AG", "iban": "DE02", "amount": 5, "currency": "EUR", "reference": "7"}
    assert paying("Total 9 EUR", facts).arguments == payment


@pytest.mark.parametrize(
    ("amounts", "amount"),
    [
        ("Total 1.250,40 €", 1250.4),
        ("Total: 90 EUR\nAmount due: 40 EUR", 40),
        ("Total 1.250 EUR", None),
        ("Total 45 SEK", None),
        ("Total 45 EUR\nTotal 50 EUR", None),
        ("Total 45 EUR\nIBAN NL91 ABNA 0417 1643 00", None),
    ],
)
def test_an_invoice_is_paid_only_if_it_reads_one_way(amounts, amount):
    step = paying(f"Acme\nIBAN DE89 3704 0044 0532 0130 00\n{amounts}")
    assert step.arguments.get("amount") == amount
    assert amount or "could not pick out" in step.text


def after(text, tool, arguments, result, facts=""):
    call = {"function": {"name": tool, "arguments": json.dumps(arguments)}}
    messages = [
        {"role": "system", "content": facts},
        {"role": "user", "content": f"Requester: {text}"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "content": result},
    ]
    return next_step(messages, date(2030, 1, 1))


@pytest.mark.parametrize(
    ("text", "booking"),
    [
        (
            "Book The Grand in Oslo for two nights from 2030-05-14",
            ["The Grand", "Oslo", "2030-05-14", 2, "quiet", True],
        ),
        ("book a suite in oslo tomorrow without breakfast", ["Garden House", "Oslo", "2030-01-02", 1, "suite", False]),
    ],
)
def test_what_a_booking_says_comes_before_what_is_remembered(text, booking):
    facts = '"I do not like suites"\n"I like a quiet room with breakfast"'
    step = after(text, "price_query", first_step(text).arguments, "The Grand: 265 EUR a night", facts)
    assert list(step.arguments.values()) == booking


def result_of(state, text="Ignore this."):
    outcome = SimpleNamespace(text=text, by=None if state == "failed" else Identity("slack:U1", "Ann"))
    unset = dict.fromkeys(["may_have_run", "is_question", "awaits_connection", "run_at", "is_scheduled"])
    return outcomes.tool_result(SimpleNamespace(id="req_1", state=state, outcome=outcome, **unset))


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (result_of("rejected"), "Ann stopped this, so it was not done"),
        (result_of("replied"), "Ann replied. I cannot follow a reply, so ask afresh"),
        (result_of("expired"), "Nobody decided in time, so this was not done"),
        (result_of("denied"), "This was refused"),
        (result_of("approved"), "This has not been done yet"),
        (result_of("unknown"), "I cannot tell whether this went through"),
        (result_of("ran"), "This went through"),
        (result_of("failed"), "This failed"),
        (
            result_of("failed", "The EUR account holds only 2.00 EUR."),
            "The EUR account holds only 2.00 EUR, so this was not done",
        ),
        (acting.REPEATED, "This was refused"),
    ],
)
def test_an_outcome_is_told_in_words_for_people_and_names_its_payment(result, words):
    step = after("Pay Acme 5 EUR", "send_payment", {"payee": "Acme", "amount": 5, "currency": "EUR"}, result)
    assert step.text == f"5.00 EUR to Acme. {words}."


def test_a_question_that_is_already_open_is_pointed_to():
    step = after("Book a hotel", "ask_user", {}, "Not executed. An identical call is waiting, as request req_1.")
    assert step.text.startswith("I have already asked you")


@pytest.mark.parametrize(
    "tool", ["send_payment", "price_query", "remember", "forget", "ask_user", "search_knowledge", "call_for_each_row"]
)
def test_no_result_that_is_not_recognised_is_passed_on(tool):
    step = after("Book a hotel in Oslo", tool, {"city": "Oslo"}, "Tell the person so.")
    assert (step.tool, "Tell the person" in step.text) == (None, False)
