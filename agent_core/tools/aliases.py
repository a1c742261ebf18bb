"""The names under which a model knows the tools: distinct, stable, and in characters that every provider takes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from agent_core.text import fingerprint
from agent_core.tools.tool import BUILT_IN, Tool, sanitised

Aliases = Mapping[tuple[str, str], str]

_ACCEPTED = re.compile(r"[a-zA-Z0-9_-]{1,64}")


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
