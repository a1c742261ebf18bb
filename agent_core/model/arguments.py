"""Reading a call's arguments strictly: a person may sign them, so nothing is repaired or rounded."""

import json
import math
from decimal import Decimal
from typing import Any, NoReturn

from agent_core.errors import CountersignError
from agent_core.text import Json, shorten

MAX_DEPTH = 32


class ArgumentsError(CountersignError):
    """Why a call's arguments cannot be used, worded for the model."""


def parse_arguments(text: str) -> Json:
    try:
        value = _checked(
            json.loads(text, object_pairs_hook=_object, parse_float=_exact_float, parse_constant=_refuse_constant)
        )
    except json.JSONDecodeError as error:
        raise ArgumentsError(f"The arguments are not valid JSON ({error}).") from None
    except (ValueError, ArithmeticError):
        raise ArgumentsError("A number in the arguments has too many digits.") from None
    except RecursionError:
        raise _too_deep() from None
    if not isinstance(value, dict):
        raise ArgumentsError("The arguments must be one JSON object, keyed by parameter name.")
    return value


def well_formed(text: str) -> str:
    """Rejoin surrogate pairs that a stream split between chunks, and replace lone ones."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _object(pairs: list[tuple[str, Any]]) -> Json:
    result: Json = {}
    for raw_key, value in pairs:
        if (key := well_formed(raw_key)) in result:
            raise ArgumentsError(f"The key {shorten(key, 60)!r} appears twice in the arguments.")
        result[key] = value
    return result


def _exact_float(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number) or Decimal(repr(number)) != Decimal(literal):
        raise ArgumentsError(f"The number {shorten(literal, 60)} cannot be kept exactly: it would become {number}.")
    return number


def _refuse_constant(literal: str) -> NoReturn:
    raise ArgumentsError(f"{literal} is not a JSON number.")


def _checked(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, dict):
        return {key: _checked(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_checked(item, depth + 1) for item in value]
    return well_formed(value) if isinstance(value, str) else value


def _too_deep() -> ArgumentsError:
    return ArgumentsError(f"The arguments are nested more than {MAX_DEPTH} levels deep.")
