"""Modals and Home tabs: who has which open, and what their inputs hold."""

import time
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from agent_core.text import Json
from bots.sandbox.slack.blocks import Home, Modal
from bots.sandbox.slack.errors import ApiError, ImpossibleActionError, PayloadError
from bots.sandbox.slack.validation import accept_view
from bots.sandbox.slack.workspace import APP, TEAM, Workspace


@dataclass(eq=False)
class View:
    """A modal or a Home tab. `errors` and `entered` are by block id. A menu's entry is its option's value."""

    id: str
    user: str
    body: Json = field(default_factory=dict)
    hash: str = ""
    entered: Json = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    @property
    def blocks(self) -> list[Json]:
        return list(self.body["blocks"])

    @property
    def inputs(self) -> dict[str, Json]:
        return {block["block_id"]: block for block in self.blocks if block["type"] == "input"}

    def payload(self) -> Json:
        values = {
            block_id: {block["element"]["action_id"]: _state(block["element"], self.entered[block_id])}
            for block_id, block in self.inputs.items()
        }
        ids = {"id": self.id, "hash": self.hash, "team_id": TEAM, "app_id": APP, "app_installed_team_id": TEAM}
        return {**self.body, **ids, "state": {"values": values}}

    def fill(self, entries: Json) -> None:
        """Enter values, then make the checks that Slack's client makes before it submits."""
        if unknown := entries.keys() - self.inputs.keys():
            raise ImpossibleActionError(f"The form has no input {min(unknown)!r}.")
        self.entered |= entries
        problems = {block_id: _problem(block, self.entered[block_id]) for block_id, block in self.inputs.items()}
        self.errors = {block_id: problem for block_id, problem in problems.items() if problem}


class Views:
    """Each person's open modal and Home tab, and the triggers that let the app open a modal."""

    def __init__(self, workspace: Workspace, trigger_lifetime: float) -> None:
        self.modals: dict[str, View] = {}
        self.homes: dict[str, View] = {}
        self._workspace = workspace
        self._trigger_lifetime = trigger_lifetime
        self._triggers: dict[str, tuple[str, float]] = {}
        self._exchanged: set[str] = set()
        self._by_id: dict[str, View] = {}

    def new_trigger(self, user: str) -> str:
        trigger = self._workspace.new_id("1.2.")
        self._triggers[trigger] = (user, time.monotonic() + self._trigger_lifetime)
        return trigger

    def open(self, trigger: str, body: Any) -> View:
        if trigger not in self._triggers:
            raise PayloadError("invalid_trigger_id")
        if trigger in self._exchanged:
            raise PayloadError("exchanged_trigger_id")
        user, expiry = self._triggers[trigger]
        if time.monotonic() > expiry:
            raise PayloadError("expired_trigger_id")
        view = self._show(View(self._workspace.new_id("V"), user), accept_view(body, Modal))
        self._exchanged.add(trigger)
        self.modals[user] = view
        return view

    def update(self, view_id: str, body: Any, known_hash: str | None = None) -> View:
        view = self._by_id.get(view_id)
        if view is None:
            raise ApiError("not_found")
        return self._show(view, accept_view(body, Home if view.body["type"] == "home" else Modal), known_hash)

    def publish(self, user: str, body: Any, known_hash: str | None) -> View:
        view = self.homes.get(user) or View(self._workspace.new_id("V"), user)
        self.homes[user] = self._show(view, accept_view(body, Home), known_hash)
        return view

    def close(self, view: View) -> None:
        self._by_id.pop(view.id, None)
        if self.modals.get(view.user) is view:
            del self.modals[view.user]
        self._workspace.changed.fire()

    def answer_submission(self, view: View, ack: Json) -> None:
        match ack.get("response_action"):
            case None | "clear":
                self.close(view)
            case "update":
                self.update(view.id, ack.get("view"))
            case "errors":
                errors = ack.get("errors") or {}
                if not errors or not all(key in view.inputs and isinstance(errors[key], str) for key in errors):
                    raise PayloadError("invalid_arguments", f"errors must map input blocks to text: {errors}")
                view.errors = errors
            case other:
                raise PayloadError("invalid_arguments", f"the response_action {other!r} is not modelled")

    def _show(self, view: View, body: Json, known_hash: str | None = None) -> View:
        if known_hash and known_hash != view.hash:
            raise ApiError("hash_conflict")
        view.body, view.hash, view.errors = body, self._workspace.new_ts(), {}
        # An input that keeps its block id keeps what it held, whatever its new initial value.
        view.entered = {key: view.entered.get(key, _initial(block["element"])) for key, block in view.inputs.items()}
        self._by_id[view.id] = view
        self._workspace.changed.fire()
        return view


def _initial(element: Json) -> Any:
    return element.get("initial_value") or element.get("initial_date") or element.get("initial_option", {}).get("value")


def _state(element: Json, entry: Any) -> Json:
    options = {option["value"]: option for option in element.get("options", [])}
    match element["type"]:
        case "static_select":
            return {"type": "static_select", "selected_option": options.get(entry)}
        case "datepicker":
            return {"type": "datepicker", "selected_date": entry or None}
        case _:
            return {"type": element["type"], "value": entry or None}


def _problem(block: Json, entry: Any) -> str | None:
    element = block["element"]
    if not entry:
        return None if block.get("optional") else "Please complete this required field."
    if "options" in element:
        offered = [option["value"] for option in element["options"]]
        return None if entry in offered else "Choose one of the options."
    if element["type"] == "number_input":
        return _number_problem(element, entry)
    if element["type"] == "datepicker":
        try:
            date.fromisoformat(entry)
        except ValueError:
            return "Enter a date."
    shortest, longest = element.get("min_length", 0), element.get("max_length", 3000)
    return None if shortest <= len(entry) <= longest else f"Enter {shortest} to {longest} characters."


def _number_problem(element: Json, entry: str) -> str | None:
    try:
        number = Decimal(entry)
    except InvalidOperation:
        return "Enter a number."
    if not number.is_finite():
        return "Enter a number."
    if not element["is_decimal_allowed"] and number != number.to_integral_value():
        return "Enter a whole number."
    if number < Decimal(element.get("min_value", "-Infinity")):
        return f"Enter {element['min_value']} or more."
    if number > Decimal(element.get("max_value", "Infinity")):
        return f"Enter {element['max_value']} or less."
    return None
