"""Schemas as servers really write them, respelled with the same meaning."""

from collections.abc import Callable
from typing import Any

from agent_core.text import Json

_HOLD_SCHEMAS = {
    *("items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
}
_HOLD_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_MAY_BE_NULL = {"const", "default"}


def rewritten(schema: Any, change: Callable[[Json], None]) -> Any:
    """A copy in which `change` has been applied to the schema, and then to each schema within it."""
    if isinstance(schema, list):
        return [rewritten(inner, change) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    change(copy := dict(schema))
    for keyword, value in copy.items():
        if keyword in _HOLD_SCHEMAS:
            copy[keyword] = rewritten(value, change)
        elif keyword in _HOLD_NAMED_SCHEMAS and isinstance(value, dict):
            copy[keyword] = {name: rewritten(inner, change) for name, inner in value.items()}
    return copy


def respelled(schema: Any) -> Any:
    """Without null keywords, and with older drafts' spellings put as in the draft it names, or else the newest."""
    draft = str(schema.get("$schema")) if isinstance(schema, dict) else ""

    def respell(part: Json) -> None:
        if part.get("properties", {}) is None:
            part["properties"] = {}  # how some servers say "no arguments"
        for keyword in [keyword for keyword, value in part.items() if value is None and keyword not in _MAY_BE_NULL]:
            del part[keyword]
        if "draft-03" not in draft:
            _list_required(part)
        if "draft-03" not in draft and "draft-04" not in draft:
            _number_exclusive_limits(part)
        if "draft-0" not in draft and "2019-09" not in draft and isinstance(part.get("items"), list):
            part["prefixItems"], part["items"] = part["items"], part.pop("additionalItems", {})

    return rewritten(schema, respell)


def _list_required(part: Json) -> None:
    """Move each property's own `"required": true` to its object's list."""
    if not isinstance(part.get("properties"), dict) or not isinstance(part.get("required", []), list):
        return
    part["properties"] = properties = dict(part["properties"])
    for name, inner in properties.items():
        if isinstance(inner, dict) and isinstance(inner.get("required"), bool):
            properties[name] = {keyword: value for keyword, value in inner.items() if keyword != "required"}
            if inner["required"] and name not in part.get("required", []):
                part["required"] = [*part.get("required", []), name]


def _number_exclusive_limits(part: Json) -> None:
    for limit, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(part.get(exclusive), bool) and part.pop(exclusive) and limit in part:
            part[exclusive] = part.pop(limit)
