"""The Edit form: a call's arguments as fields, and a submission as arguments again."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from agent_core.approvals.inputs import Input, InputError, input_for, too_many_decimals
from agent_core.approvals.money import Money, as_decimal, decimals_in, decimals_of
from agent_core.approvals.shapes import Shape, shape_of
from agent_core.content import Field
from agent_core.errors import FormError
from agent_core.text import Json, fingerprint, shorten, to_json, visible
from agent_core.tools.schemas import problems

MAX_FIELDS = 90
_MAX_DOTTED_DEPTH = 6
_ID_PREFIX = "arg_"
_CLEARED = object()

Path = tuple[str, ...]


@dataclass(frozen=True)
class _Slot:
    """An argument, or an object that holds some."""

    path: Path
    shape: Shape
    title: str
    required: bool  # by the object that holds it
    parent: "_Slot | None"

    @property
    def id(self) -> str:
        return _ID_PREFIX + fingerprint(self.path)

    @property
    def name(self) -> str:
        return visible(".".join(key if re.fullmatch(r'[^\s."]+', key) else to_json(key) for key in self.path))

    @property
    def may_be_blank(self) -> bool:
        return self.parent is not None and (not self.required or self.shape.nullable or self.parent.may_be_blank)


Layout = list[tuple[_Slot, Input]]


def fields_for(schema: Json, args: Json, money: Money | None) -> tuple[Field, ...]:
    """One field for each argument, present or not, holding its present value."""
    layout, is_whole = _layout(schema, args, money)
    fields = [
        Field(
            id=slot.id,
            label=label,
            kind=entry.kind,
            value=entry.text,
            # A platform will not submit a blank required input, even one that was blank to begin with.
            required=not slot.may_be_blank and bool(entry.text.strip()),
            hint=_hint(slot, entry),
            choices=tuple(entry.choices),
        )
        for (slot, entry), label in zip(layout, _labels([slot for slot, _ in layout]), strict=True)
    ]
    if not is_whole:
        fields.append(Field("rest", "All other arguments", "fixed", hint="Too many for one form. They stay the same."))
    return tuple(fields)


def edited(schema: Json, args: Json, money: Money | None, values: Mapping[str, str]) -> Json:
    """The arguments after a submission. Whatever was left alone is exactly as it was."""
    layout = [(slot, entry) for slot, entry in _layout(schema, args, money)[0] if entry.kind != "fixed"]
    slots = [slot for slot, _ in layout]
    known = {slot.id for slot in slots}
    if any(key.startswith(_ID_PREFIX) and key not in known and text.strip() for key, text in values.items()):
        raise FormError({next(iter(values)): "The tool changed while this form was open. Close it and edit again."})

    touched = [(slot, entry) for slot, entry in layout if not entry.is_untouched(values.get(slot.id, entry.text))]
    if not touched:
        return args
    # The amount goes last, so that it is read in the currency that the same form chose.
    result, errors = _apply(args, [(slot, entry) for slot, entry in touched if not entry.money], values)
    blamed = [slot for slot, _ in touched] + slots
    if money and (change := _currency_change(money, args, result)):
        path, currency = change
        if money.minor_units:
            errors[_blame(path, blamed).id] = (
                f"The amount is counted in minor units of {money.currency.upper()}, so this change would alter "
                "its size. Use Reply to ask for a new request in the other currency."
            )
        elif (places := decimals_of(currency)) is not None:
            money = replace(money, currency=currency)
            amount = as_decimal(_leaves(args).get(money.path))
            if amount and decimals_in(amount) > places and not any(entry.money for _, entry in touched):
                errors[_blame(money.path, blamed).id] = too_many_decimals(currency)
    amounts = [(slot, replace(entry, money=money)) for slot, entry in touched if entry.money]
    result, amount_errors = _apply(result, amounts, values)

    errors = _schema_errors(schema, result, money, blamed) | errors | amount_errors
    if errors:
        raise FormError(errors)
    return result


def _layout(schema: Json, args: Json, money: Money | None) -> tuple[Layout, bool]:
    """The inputs, and whether they cover everything. Deep objects become JSON boxes until the form fits."""
    root = _Slot((), shape_of([schema], schema, args), "", True, None)
    for depth in range(_MAX_DOTTED_DEPTH, 0, -1):
        found = list(islice(_walk(root, args, schema, depth), MAX_FIELDS + 1))
        if is_whole := len(found) <= MAX_FIELDS:
            break
    else:
        # By name, so that the choice does not depend on the schema's order.
        found = sorted(_walk(root, args, schema, 1), key=lambda pair: (pair[0].path[0] not in args, pair[0].path))
        del found[MAX_FIELDS - 1 :]
    return [
        (slot, input_for(slot.shape, value, money if money and money.path == slot.path else None))
        for slot, value in found
    ], is_whole


def _walk(parent: _Slot, holder: Json, root: Json, depth: int) -> Iterator[tuple[_Slot, Any]]:
    for key in dict.fromkeys([*holder, *parent.shape.properties]):
        schemas, value = parent.shape.properties.get(key, []), holder.get(key)
        # Only the property's own title: that of a referenced schema names a type.
        title = next((part["title"] for part in schemas if isinstance(part, dict) and "title" in part), "")
        shape = shape_of(schemas, root, value)
        slot = _Slot((*parent.path, key), shape, str(title), key in parent.shape.required, parent)
        has_fields = depth > 1 and shape.properties and shape.type_for(value) == "object"
        if has_fields and (value is not None or not _repeats_an_ancestor(slot)):
            yield from _walk(slot, value or {}, root, depth - 1)
        else:
            yield slot, value


def _repeats_an_ancestor(slot: _Slot) -> bool:
    ancestor = slot.parent
    while ancestor and ancestor.shape.properties != slot.shape.properties:
        ancestor = ancestor.parent
    return ancestor is not None


def _labels(slots: list[_Slot]) -> list[str]:
    labels = [(visible(slot.title.strip()) if len(slot.path) == 1 else "") or slot.name for slot in slots]
    uses = Counter(labels)
    labels = [
        shorten(label if uses[label] == 1 or label == slot.name else f"{label} ({slot.name})", 150)
        for label, slot in zip(labels, slots, strict=True)
    ]
    if len(set(labels)) < len(labels):
        return [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    return labels


def _hint(slot: _Slot, entry: Input) -> str:
    notes = slot.shape.notes
    description = visible(" ".join(str(notes.get("description") or "").split()))
    shows_default = entry.value is None and notes.get("default") is not None and not entry.money
    default = f"Default: {shorten(visible(to_json(notes['default'])), 60)}" if shows_default else ""
    return " ".join(filter(None, (entry.hint, shorten(description, 300), default)))


def _apply(args: Json, touched: Layout, values: Mapping[str, str]) -> tuple[Json, dict[str, str]]:
    errors = {}
    # Clearing goes last: an object is dropped when its last value is, and would lose its position if then refilled.
    for slot, entry in sorted(touched, key=lambda pair: not values[pair[0].id].strip()):
        typed = values[slot.id]
        try:
            if not typed.strip() and not slot.may_be_blank:
                raise InputError("This is required.")
            args = _put(args, slot, entry.read(typed) if typed.strip() else _CLEARED)
        except InputError as error:
            errors[slot.id] = str(error)
    return args, errors


def _put(args: Json, slot: _Slot, value: Any) -> Json:
    """A copy of the arguments with one value set or cleared."""
    if slot.parent is None:
        return dict(value)
    holder = args
    for key in slot.parent.path:
        holder = holder.get(key) or {}
    holder = dict(holder)
    if value is not _CLEARED:
        holder[slot.path[-1]] = value
    elif slot.required and slot.shape.nullable:
        holder[slot.path[-1]] = None
    else:
        holder.pop(slot.path[-1], None)
    is_emptied = value is _CLEARED and slot.parent.may_be_blank and all(inner is None for inner in holder.values())
    return _put(args, slot.parent, _CLEARED if is_emptied else holder)


def _currency_change(money: Money, before: Json, after: Json) -> tuple[Path, str] | None:
    """An argument that seems to be the currency and now names one with other decimals, and its new value."""
    if decimals_of(money.currency) is None:
        return None
    old, new = _leaves(before), _leaves(after)
    for path in old | new:
        was, now = old.get(path), new.get(path)
        is_currency = str(was).upper() == money.currency.upper() or (was is None and decimals_of(now) is not None)
        if is_currency and decimals_of(now) != decimals_of(money.currency):
            return path, str(now)
    return None


def _leaves(value: object, path: Path = ()) -> dict[Path, object]:
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {inner: leaf for key, item in items for inner, leaf in _leaves(item, (*path, str(key))).items()}


def _schema_errors(schema: Json, args: Json, money: Money | None, slots: list[_Slot]) -> dict[str, str]:
    errors: dict[str, str] = {}
    for problem in problems(schema, args):
        path = tuple(str(step) for step in problem.path)
        slot = _blame(path, slots)
        words = f"This {problem.message}" if path == slot.path else str(problem)
        units = " (in minor units)" if money and money.minor_units and path == money.path else ""
        errors.setdefault(slot.id, shorten(visible(f"{words}{units}."), 300))
    return errors


def _blame(path: Path, slots: list[_Slot]) -> _Slot:
    """The first field that holds the value at `path` or is part of it; failing that, the first of all."""
    return next((slot for slot in slots if slot.path[: len(path)] == path[: len(slot.path)]), slots[0])
