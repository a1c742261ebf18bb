"""`differs`: the requester, or their file, gave another value than the call has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import regex

from agent_core.approvals.checks import arithmetic, documents, wording
from agent_core.approvals.checks.call import Call, one_line, quoted, shown_money
from agent_core.approvals.checks.entries import name_in
from agent_core.approvals.checks.findings import Finding, Kind, Value
from agent_core.approvals.checks.matching import accounts, addresses, currencies, names, references
from agent_core.approvals.checks.matching.amounts import Amount
from agent_core.approvals.checks.matching.words import plain, words
from agent_core.approvals.checks.sources import Source, open_messages
from agent_core.approvals.checks.tracing import gives, is_amount_of, is_reference

_NAME = r"\p{Lu}[\p{L}&'-]+(?: \p{Lu}[\p{L}&'-]+){0,4}"
_PAYEE = regex.compile(rf"{wording.BEFORE_PAYEE} ({_NAME})")
_FIRST_NAME = regex.compile(rf"^[\W\d]*+({_NAME})")
_NAME_AND_NUMBER = regex.compile(rf"^\W*+({_NAME}):? \S?\d")
# The account to pay from. Without its first characters it is no longer found as an IBAN.
_OWN_ACCOUNT = regex.compile(rf"{wording.FROM_ACCOUNT}[ :]*[A-Za-z]{{2}}\d\d")
_NO_NAME = regex.compile(f"{wording.NOT_NAMES.pattern}|{references.LABEL}|{currencies.PATTERN}")


@dataclass(frozen=True)
class Comparison:
    """A traced call beside what it was asked to be."""

    call: Call
    sources: Sequence[Source]
    named_payees: Sequence[str]  # those on record whose names the requester typed
    _parts: dict[int, Source] = field(default_factory=dict)  # of each message, the part that is about this payee

    def findings(self) -> Iterator[Finding]:
        for value in self.call.values:
            if value.role == "payee" and self._is_held_back():
                text = f"{self._is(value)}, whom the requester said not to pay."
                yield Finding(kind="differs", argument=value.argument, text=text)
            elif value.role == "account" and self._is_warned_against(value):
                text = f"{self._is(value)}, which the requester said not to pay."
                yield Finding(kind="differs", argument=value.argument, text=text)
            elif typed := self._typed_instead(value):
                yield Finding(
                    kind="differs", argument=value.argument, text=f"{self._is(value)}, but the requester typed {typed}."
                )
            elif value.role == "amount" and value.trust == "record" and (found := self._listed_for_another(value)):
                yield Finding(kind="differs", argument=value.argument, text=f"{self._is(value)}, but {found}.")
            elif found := self._filed_instead(value):
                # What the requester typed outranks their file, as for a part payment.
                kind: Kind = "note" if value.trust == "typed" and self._is_in_latest(value) else "differs"
                yield Finding(kind=kind, argument=value.argument, text=f"{self._is(value)}, but {found}.")

    @cached_property
    def files(self) -> list[Source]:
        return documents.behind(self.call, self.sources)

    @cached_property
    def worked_out(self) -> str:
        return documents.worked_out(self.call, self.files, self._typed) or documents.column_sum(
            self.call, self.files, self.sources
        )

    @cached_property
    def _typed(self) -> str:
        return "\n".join(message.text for message in self._messages)

    @cached_property
    def _messages(self) -> list[Source]:
        """The messages about this call, newest first, back to the one that names its payee or brought its file."""
        typed = open_messages(self.sources)
        starts = [source.age for source in (*filter(self._names_payee, typed), *self.files)]
        about = [source for source in typed if source.age <= min(starts, default=0)]
        return [source for source in about if source is about[-1] or not self._other_payees(source)]

    def _is(self, value: Value) -> str:
        if value.role == "amount" and self.call.amount is not None:
            return f"is {shown_money(self.call.amount, self.call.text('currency'))}"
        if value.role == "account":
            return f"is {accounts.shown_account(one_line(self.call.account))}"
        return f"is {quoted(value.text)}"

    def _is_in_latest(self, value: Value) -> bool:
        newest_file = min(file.age for file in self.files)
        return any(
            gives(each, value, self.call) for each in self.sources if each.trust == "typed" and each.age <= newest_file
        )

    def _typed_instead(self, value: Value) -> str:
        """The newest message that gives a value of this kind decides, so a correction outranks what it corrects."""
        if value.role == "payee":
            return self._other_payee(value)
        for message in self._messages:
            part = self._part_for_payee(message, value)
            if others := self._rivals(part, value):
                return "" if self._agrees(part, value) else " and ".join(others[:3])
            if gives(part, value, self.call):
                return ""
        is_whole = value.role == "amount" and value.trust == "file" and len(self.files) == 1 and not self.worked_out
        share = arithmetic.ordered_share(self._typed, self.files[0].text) if is_whole else ""
        return share and quoted(share)

    def _is_held_back(self) -> bool:
        """Whether the newest message that names the payee does so only as in "don't pay Acme" or "all but Acme"."""
        message = next(filter(self._names_payee, open_messages(self.sources)), None)
        if not message or self._names_payee(message.wanted):
            return False
        # With a number, it may be only one of their invoices that is held back.
        numbered = [each for each in self.call.values if each.role in {"amount", "reference"}]
        return any(
            not references.codes_in(clause.text) or any(gives(clause, each, self.call) for each in numbered)
            for line in message.lines
            for clause in filter(self._names_payee, line)
        )

    def _is_warned_against(self, account: Value) -> bool:
        """Whether the newest message that gives the account does so only as in "never pay to DE89…"."""
        typed = (each for each in self.sources if each.trust == "typed" and gives(each, account, self.call))
        message = min(typed, key=lambda each: each.age, default=None)
        return message is not None and not gives(message.wanted, account, self.call)

    def _agrees(self, message: Source, value: Value) -> bool:
        if value.role == "amount" and self.worked_out and arithmetic.typed_changes(message.text):
            return True
        if value.role == "amount" and (same := [each for each in message.amounts if is_amount_of(self.call, each)]):
            if any(map(_is_conclusion, message.amounts)):
                return any(map(self._follows_payee, same))
            if arithmetic.are_only_steps(same, message.text):
                return False
            # In "pay Acme 120 EUR for 12 chairs", only the first number is the amount.
            is_clear = any(each.currencies and self._follows_payee(each) for each in message.amounts)
            return any(
                self._could_be_paid(each)
                and (each.currencies or self._follows_payee(each) or not (is_clear and each.word_after))
                for each in same
            )
        if value.role == "currency" and (
            marked := [each for each in message.amounts if each.currencies and is_amount_of(self.call, each)]
        ):
            return any(value.text in each.currencies for each in marked)
        if value.role == "account":
            message = replace(message, text=_OWN_ACCOUNT.sub("", message.text))
        return gives(message, value, self.call)

    def _could_be_paid(self, amount: Amount) -> bool:
        return not (is_reference(amount, self.call) or wording.NOT_THIS.search(amount.before))

    def _rivals(self, message: Source, value: Value) -> list[str]:
        """The values of the same kind in a message."""
        match value.role:
            case "amount":
                # A bare number may be a date or a count. It is a rival only where nothing better gives the amount.
                is_open = value.trust in {"none", "typed"} and (
                    message is self._messages[-1] or wording.CORRECTION.search(message.text)
                )
                spelt_out = (each for each in message.amounts_in_words if each.currencies)
                found = [each for each in message.amounts or spelt_out if self._could_be_paid(each)]
                found = list(filter(_is_conclusion, found)) or found
                return [each.written for each in found if each.currencies or is_open or self._follows_payee(each)]
            case "currency":
                same = [each for each in message.amounts if is_amount_of(self.call, each)]
                return [each.written for each in same if each.currencies] or (
                    sorted(message.currencies) if same else []
                )
            case "account":
                given = accounts.accounts_like(self.call.account, _OWN_ACCOUNT.sub("", message.text))
                return list(map(accounts.shown_account, given))
            case "reference":
                found_references = message.references if references.codes_in(value.text) else []
                is_free = value.trust in {"none", "typed"}
                return [
                    quoted(each) for each in found_references if is_free or references.has_same_shape(each, value.text)
                ]
            case "address" if addresses.is_email(value.text) and value.trust in {"none", "untrusted"}:
                used = {each.text.lower() for each in self.call.values}
                emails = filter(addresses.is_email, addresses.addresses_in(message.text))
                return [quoted(email) for email in emails if email.lower() not in used]
            case _:
                return []

    def _follows_payee(self, amount: Amount) -> bool:
        """As in "pay Acme 120", "pay 120" and "only 120"."""
        if _is_conclusion(amount):
            return True
        last = words(amount.before)[-1:]
        is_count = amount.word_after and amount.value < 10 and not amount.currencies  # "pay 2 invoices"
        return (
            bool(last) and not is_count and (last[0] in words(self.call.payee) or bool(wording.PAY.fullmatch(last[0])))
        )

    def _part_for_payee(self, message: Source, value: Value) -> Source:
        """Of a message that asks for several payments, the clauses from this payee's name up to the next one's."""
        if value.role == "address":
            return message
        if id(message) not in self._parts:
            mine, is_mine, has_others = [], False, False
            for line in message.lines:
                # A line that starts with a name and has an amount is an item in a list.
                is_item = any(clause.amounts for clause in line) and _names_in(_FIRST_NAME.findall(line[0].text))
                for clause in line:
                    if self._names_payee(clause):
                        is_mine = True
                    elif (is_item and clause is line[0]) or self._is_for_another(clause):
                        is_mine, has_others = False, True
                    mine += [clause.text] * is_mine
            part = replace(message, text="\n".join(mine))
            self._parts[id(message)] = part if has_others and part.amounts else message
        return self._parts[id(message)]

    def _is_for_another(self, clause: Source) -> bool:
        return bool(self._other_payees(clause) or _names_in(_NAME_AND_NUMBER.findall(clause.text)))

    def _names_payee(self, source: Source) -> bool:
        if not self.call.payee:
            return bool(self.call.account) and accounts.is_given(self.call.account, source.words)
        payee = self.call.payee
        return names.is_begun(payee, source.names) or any(
            names.is_named_in_a_sentence(each, source.names) for each in (payee, *names.beginnings(payee))
        )

    def _other_payees(self, message: Source) -> list[str]:
        on_record = [name for name in self.named_payees if names.is_named(name, message.names)]
        found = on_record or _names_in(_PAYEE.findall(plain(message.text)))
        return [name for name in found if not self._may_mean_payee(name)]

    def _may_mean_payee(self, name: str) -> bool:
        payee = self.call.payee
        initials = "".join(word[0] for word in names.core_words(payee))
        if name not in self.named_payees and names.may_be_transcribed(payee, name):
            return True
        if names.is_named(
            name, names.searchable(f"{payee} {initials} {names.in_latin_letters(payee)}")
        ) or names.looks_like(name, payee):
            return not names.looks_like(name, payee) or names.is_same(name, payee) or name not in self.named_payees
        entries = (
            entry
            for source in self.sources
            if source.trust in {"file", "record"}
            for entry in source.entries_for(self.call)
        )
        return any(names.is_named(payee, entry.names) and names.is_named(name, entry.names) for entry in entries)

    def _other_payee(self, value: Value) -> str:
        for message in open_messages(self.sources):
            others = self._other_payees(message.wanted) if self.call.payee else []
            is_exact = gives(message, value, self.call)
            # In "pay Anna Maier", "Anna" is not short for Anna Meier.
            on_record = (replace(message, text=name) for name in others if name in self.named_payees)
            if is_exact or (self._names_payee(message) and not any(map(self._names_payee, on_record))):
                break
            if others and not self._is_asked_earlier(value, message):
                return " and ".join(map(quoted, others[:3]))
            if any(file.age == message.age for file in self.files):
                break
        return ""

    def _is_asked_earlier(self, payee: Value, later: Source) -> bool:
        """Whether the later message adds a payment, and does not take this one's place."""
        amount = self.call.value("amount")
        if not amount or gives(later, amount, self.call) or wording.CORRECTION.search(later.text):
            return False
        earlier = (each for each in self.sources if each.trust == "typed" and each.age > later.age)
        return any(gives(each, payee, self.call) and gives(each, amount, self.call) for each in earlier)

    def _listed_for_another(self, amount: Value) -> str:
        """Where a trusted tool lists this payee, but has the amount only under other names."""
        found = [each for each in self.sources if each.trust == "record" and gives(each, amount, self.call)]
        for source in found:
            own = [each for each in source.entries_for(self.call) if self._names_payee(each)]
            if not own or any(gives(each, amount, self.call) for each in own):
                return ""
            if not any(name_in(each.fields) and gives(each, amount, self.call) for each in source.entries):
                return ""
        return f"{found[0].label} has that amount for another payee" if found else ""

    def _filed_instead(self, value: Value) -> str:
        """What the files give instead, if none of them agrees with the call."""
        found = [(file, documents.instead_of(value, self.call, file)) for file in self.files]
        stated = [(file, other) for file, other in found if other is not None]
        if not stated or any(other == "" for _, other in stated) or (value.role == "amount" and self.worked_out):
            return ""
        return f"{stated[0][0].label} gives {stated[0][1]}"


def _is_conclusion(amount: Amount) -> bool:
    """As in "so pay 340" and "only 340", but not "only 3 chairs"."""
    return bool(wording.CONCLUSION.search(amount.before) and (amount.currencies or not amount.word_after))


def _names_in(candidates: list[str]) -> list[str]:
    return [
        name for name in candidates if not (_NO_NAME.match(name) or wording.PAY.fullmatch(name) or name.endswith("'s"))
    ]
