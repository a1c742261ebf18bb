"""Finding the best source of each value in the conversation."""

from collections.abc import Sequence
from decimal import Decimal

import regex

from agent_core.approvals.checks import arithmetic
from agent_core.approvals.checks.call import Call
from agent_core.approvals.checks.findings import Value
from agent_core.approvals.checks.matching import accounts, addresses, amounts, names, references
from agent_core.approvals.checks.matching.words import squeezed, words
from agent_core.approvals.checks.sources import Source, open_messages

_RANKS = {"typed": 0, "record": 1, "file": 2, "untrusted": 3}
_WORDS = {"typed": "as {} typed", "record": "from {}", "file": "from {}", "untrusted": "only in {}"}
_MOST_ADDED = 5  # invoices, and numbers in each that could be its amount
_LABELLED = regex.compile(rf"{references.LABEL}[ .:]*$")


def traced(value: Value, call: Call, sources: Sequence[Source]) -> Value:
    best = next((source for source in _best_first(sources, value) if vouches_for(source, value, call)), None)
    if best is None:
        is_needed = value.role not in {"currency", "reference"}
        return value.model_copy(update={"trust": "none", "source": "no source found" if is_needed else ""})
    return found_in(best, value)


def _best_first(sources: Sequence[Source], value: Value) -> list[Source]:
    """What was typed for an earlier payment, or as not to be paid, ranks below the records and the files."""
    if value.role == "payee":  # the requester knows a name that they typed, whatever they typed it for
        return sorted(sources, key=lambda source: (_RANKS[source.trust], source.age))
    asked_now = [message.wanted for message in open_messages(sources)]
    others = (source for source in sources if not any(source is each for each in asked_now))
    order = ("record", "file", "typed", "untrusted")
    return [*asked_now, *sorted(others, key=lambda source: (order.index(source.trust), source.age))]


def found_in(source: Source, value: Value) -> Value:
    label = _WORDS[source.trust].format(source.label)
    if source.document and source.document.is_recognised:
        label += ", read from a picture"
    return value.model_copy(update={"trust": source.trust, "source": label})


def is_better(source: Source, value: Value) -> bool:
    return _RANKS[source.trust] < _RANKS.get(value.trust, len(_RANKS))


def vouches_for(source: Source, value: Value, call: Call) -> bool:
    """Whether a source gives the value. A tool's echo of its arguments does not."""
    if not gives(source, value, call):
        return False
    if not (source.asked and gives(source.asked, value, call)):
        return True
    # A tool that was asked for a name and answered with that payee's account does know them.
    account = call.value("account")
    return bool(value.role == "payee" and call.payee and account) and any(
        gives(entry, value, call) and vouches_for(entry, account, call) for entry in source.entries_for(call) if account
    )


def gives(source: Source, value: Value, call: Call) -> bool:
    if value.role in {"address", "payee", "account"} and addresses.is_address(value.text):
        return addresses.address_key(value.text) in source.addresses
    match value.role:
        case "payee" if call.payee:
            return (names.is_named_in_a_sentence if source.trust == "typed" else names.is_named)(
                value.text, source.names
            )
        case "amount":
            return _gives_amount(source, call) or _is_spelt_out(source, call) or _adds_up(source, call)
        case "currency":
            return value.text in source.currencies
        case "reference":
            return _gives_reference(source, value.text)
        case _:
            return accounts.is_given(value.text, source.words)


def is_amount_of(call: Call, amount: amounts.Amount) -> bool:
    if amount.as_two and amount.as_two[1] == call.amount:
        is_labelled = bool(_LABELLED.search(amount.before[-20:]))
        return is_labelled or amount.as_two[0] in words(f"{call.payee} {call.text('reference')}")
    return call.amount is not None and amount.means(call.amount, call.decimals)


def _gives_amount(source: Source, call: Call) -> bool:
    if call.amount is not None and call.in_minor_units and call.decimals and source.trust in {"record", "untrusted"}:
        in_cents = call.amount.scaleb(call.decimals)  # as the tool's own server writes it
        if any(each.value == in_cents and not each.currencies for each in source.amounts):
            return True
    parts = call.amount_parts
    return any(is_amount_of(call, each) for each in source.amounts) or (
        bool(parts) and all(any(part in each.readings for each in source.amounts) for part in parts)
    )


def _adds_up(source: Source, call: Call) -> bool:
    """Whether a tool lists the invoices that one payment settles, with amounts that add up to its own."""
    invoices = references.listed_in(call.text("reference"))
    if not (source.asked and len(source.entries) > 1 and 1 < len(invoices) <= _MOST_ADDED):
        return False
    sums = {Decimal(0)}
    for invoice in invoices:
        entry = next((each for each in source.entries_for(call) if _gives_reference(each, invoice)), None)
        found = [each.value for each in entry.amounts[:_MOST_ADDED]] if entry else []
        sums = {so_far + amount for so_far in sums for amount in found}
    return call.amount in sums


def _is_spelt_out(source: Source, call: Call) -> bool:
    """Whether the requester gave the amount in words, or as a sum such as 3 x 40."""
    if source.trust != "typed":
        return False
    return _is_worked_out(source, call) or any(is_amount_of(call, amount) for amount in source.amounts_in_words)


def _is_worked_out(message: Source, call: Call) -> bool:
    few = message.amounts if len(message.amounts) < 10 else []
    numbers = [amount.value for amount in few if not is_reference(amount, call)]
    return arithmetic.is_combined(call, message.text, numbers) or any(
        arithmetic.is_adjusted(call, number, message.text) for number in numbers
    )


def is_reference(amount: amounts.Amount, call: Call) -> bool:
    """Whether a number is an invoice's, and no amount at all."""
    return amount.written.isdigit() and bool(
        references.is_meant_by(call.text("reference"), amount.written) or _LABELLED.search(amount.before[-20:])
    )


def _gives_reference(source: Source, reference: str) -> bool:
    if source.trust == "typed" and any(references.is_meant_by(reference, each) for each in source.references):
        return True
    return squeezed(reference) in source.words or any(
        references.is_same(code, found)
        for invoice in (reference, *references.listed_in(reference))
        for code in references.codes_in(invoice)[:1]
        for found in source.codes.get(references.reference_key(code), ())
    )
