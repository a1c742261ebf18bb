"""How tools are presented to a model: under names, and with schemas, that every provider takes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agent_core.text import Json, fingerprint, storable
from agent_core.tools.tool import BUILT_IN, Tool, sanitised

Aliases = Mapping[tuple[str, str], str]

_ACCEPTED = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_HOLD_SCHEMAS = {"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"}
_HOLD_NAMED_SCHEMAS = {"properties", "patternProperties", "$defs", "definitions"}


def with_aliases(tools: Sequence[Tool], given: Aliases) -> Aliases:
    """Add an alias for each tool that has none yet. The order of the tools makes no difference."""
    aliases, taken = dict(given), set(given.values())
    uses = Counter(tool.name for tool in tools)

    def precedence(tool: Tool) -> tuple[bool, bool, str, str]:
        needs_change = uses[tool.name] > 1 or not _ACCEPTED.fullmatch(tool.name)
        return tool.server != BUILT_IN, needs_change, tool.server, tool.name

    for tool in sorted(tools, key=precedence):
        if (tool.server, tool.name) not in aliases:
            names = _names(tool, is_shared=uses[tool.name] > 1 and tool.server != BUILT_IN)
            alias = next(name for name in names if _ACCEPTED.fullmatch(name) and name not in taken)
            aliases[tool.server, tool.name] = alias
            taken.add(alias)
    return aliases


def _names(tool: Tool, *, is_shared: bool) -> Iterator[str]:
    plain = sanitised(tool.name)
    if plain == tool.name or plain.strip("_"):
        if not is_shared:
            yield plain
        yield sanitised(f"{tool.server}_{plain}")
    digest = fingerprint([tool.server, tool.name])
    yield f"{plain[:55]}_{digest[:8]}"
    yield digest


def spec(tool: Tool) -> Json:
    """The tool as an entry of an OpenAI request's `tools`."""
    # A changed name may no longer say which tool this is, and the operator's instructions use the real one.
    description = tool.description if tool.alias == tool.name else f"({tool.key}) {tool.description}".strip()
    parameters = _mended({**tool.schema, "type": "object"})
    parameters.pop("$schema", None)
    return {
        "type": "function",
        "function": {"name": tool.alias, "description": storable(description), "parameters": parameters},
    }


def _mended(schema: Any) -> Any:
    """A copy with the `properties` and `items` that JSON Schema lets one omit and providers insist on."""
    if isinstance(schema, list):
        return [_mended(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    mended = dict(schema)
    for keyword in _HOLD_SCHEMAS & schema.keys():
        mended[keyword] = _mended(schema[keyword])
    for keyword in _HOLD_NAMED_SCHEMAS & schema.keys():
        if isinstance(schema[keyword], dict):
            mended[keyword] = {name: _mended(inner) for name, inner in schema[keyword].items()}
    kinds = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
    if "object" in kinds:
        mended.setdefault("properties", {})
    if "array" in kinds:
        mended.setdefault("items", {})
    return mended
