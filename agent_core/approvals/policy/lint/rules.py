"""Checking each rule against the tools and the rules around it."""

import re
from collections.abc import Iterator, Sequence

from agent_core.approvals.people import People, is_group
from agent_core.approvals.policy.lint.missing_arguments import missing_argument_faults
from agent_core.approvals.policy.lint.order import later_rules, taker, takes_all
from agent_core.approvals.policy.rules import names_tool
from agent_core.settings import Settings
from agent_core.settings.checks import rules_of
from agent_core.settings.expressions import expressions_of, reads
from agent_core.settings.faults import Fault, place, suggestion
from agent_core.settings.ids import Ids
from agent_core.settings.rules import MANAGER, DefaultRuleSettings, RuleSettings
from agent_core.text import visible
from agent_core.tools.shapes import shape_of
from agent_core.tools.tool import Tool

_ID_TEST = re.compile(r"""(?<![\w.])(user|channel)\.id\s*(?:[=!]=|in)\s*('[^']*'|"[^"]*"|\[[^]]*\])""")


def warnings(settings: Settings, tools: Sequence[Tool]) -> list[str]:
    """One line for each warning, starting with its place in the file."""
    people = People(settings)
    found = []
    for index, (path, rule) in enumerate(rules_of(settings)):
        faults = [
            *_escalation(rule, people),
            *_needs_an_owner(rule, settings, people, tools),
            *_preview(rule, settings, tools),
        ]
        if isinstance(rule, RuleSettings):
            faults = [
                *_unmatched(rule, tools),
                *_bare_ids(rule, settings.ids),
                *_in_order(settings, index, tools),
                *faults,
            ]
        found += [f"{place((*path, *key), rule.name)}: {visible(cause)}" for key, cause in faults]
    if settings.gateway and not settings.agents:  # no error, or a reload could not shut out the last agent
        found.append("gateway: serves nobody; add an [agents.NAME] section with a token and an owner")
    return list(dict.fromkeys([*found, *_misspelt_declarations(settings, tools)]))


def _unmatched(rule: RuleSettings, tools: Sequence[Tool]) -> Iterator[Fault]:
    for pattern in rule.tools:
        alone = rule.model_copy(update={"tools": (pattern,)})
        if not any(names_tool(alone, tool) for tool in tools):
            close = suggestion(pattern, (name for tool in tools for name in (tool.name, tool.key)))
            yield Fault(("tools",), f"`{pattern}` matches no tool{close}")


def _bare_ids(rule: RuleSettings, ids: Ids) -> Iterator[Fault]:
    """A deny rule for an id without its platform's prefix would let everything through."""
    examples = {"user": ids.example_users, "channel": ids.example_channels}
    conditions = [(key, text) for key, text in expressions_of(rule) if key[-1] == "when"]
    for key, (variable, compared) in ((key, test) for key, text in conditions for test in _ID_TEST.findall(text)):
        for _, text in re.findall(r"""(['"])(.*?)\1""", compared):
            if text and ":" not in text:
                advice = f"write an id with its platform, such as {examples[variable][0]}"
                yield Fault(key, f"{variable}.id is never `{text}`; {advice}")


def _in_order(settings: Settings, index: int, tools: Sequence[Tool]) -> Iterator[Fault]:
    """Faults that depend on which calls get as far as a rule, and where they go after it."""
    rule = settings.rules[index]
    takers = [(tool, taker(settings, index, tool)) for tool in tools if names_tool(rule, tool)]
    reaching = [tool for tool, where in takers if where is None]
    if takers and not reaching:
        earlier = " and ".join(dict.fromkeys(str(where) for _, where in takers))
        yield Fault((), f"can never be reached, because its calls all meet {earlier} first; move it higher")
    yield from _unknown_arguments(rule, reaching)
    for tool in reaching:
        yield from missing_argument_faults(settings, index, tool)
        if rule.budget:
            yield from _after_budget(settings, index, tool)


def _after_budget(settings: Settings, index: int, tool: Tool) -> Iterator[Fault]:
    for where, later in later_rules(settings, index, tool):
        if not later.budget and (weakness := _weakness(later)):
            yield Fault(("budget",), f"once it is spent, calls to `{tool.name}` fall to {where}, {weakness}")
        if takes_all(later, settings.rules[index].when):
            return


def _weakness(rule: RuleSettings) -> str | None:
    if rule.action == "allow":
        return "which lets them run unasked"
    if rule.action == "ask" and rule.authors_may_sign and _fewest_signatures(rule) == 1:
        return "where requesters may approve their own; name approvers there"
    return None


def _fewest_signatures(rule: RuleSettings) -> int:
    always = sum(stage.quorum for stage in rule.path if stage.when is None)
    return always or min((stage.quorum for stage in rule.path), default=rule.quorum)


def _unknown_arguments(rule: RuleSettings, tools: Sequence[Tool]) -> Iterator[Fault]:
    for key, expression in expressions_of(rule):
        guarded = {read.path for text in (rule.when or "", expression) for read in reads(text) if read.is_guard}
        for path in dict.fromkeys(read.path for read in reads(expression) if read.path[0] == "args"):
            unknown = [(tool, found) for tool in tools if (found := _unknown_part(tool, path))]
            for tool, (part, advice) in unknown:
                # A guard makes up for an argument that only some of a rule's tools have, but not for a misspelt one.
                if part not in guarded or len(unknown) == len(tools):
                    yield Fault(key, f"reads {'.'.join(part)}, which `{tool.name}` does not have{advice}")


def _misspelt_declarations(settings: Settings, tools: Sequence[Tool]) -> Iterator[str]:
    """A value that cannot be read is not checked, and no card would say so."""
    for tool in tools:
        declared = settings.for_tool(tool.server, tool.name)
        for key in ("payee", "account", "reference"):
            for path in (read.path for read in reads(getattr(declared, key) or "") if read.path[0] == "args"):
                if found := _unknown_part(tool, path):
                    cause = f"reads {'.'.join(found[0])}, which `{tool.name}` does not have{found[1]}"
                    yield visible(f"{place(('tools', tool.name, key))}: {cause}")


def _unknown_part(tool: Tool, path: tuple[str, ...]) -> tuple[tuple[str, ...], str] | None:
    """The path up to the first key that the tool's schema lacks, and a suggestion for that key."""
    shape = shape_of([tool.schema], tool.schema, None)
    for length, key in enumerate(path[1:], 2):
        if key not in shape.properties and (shape.properties or (length == 2 and "properties" in tool.schema)):
            return path[:length], suggestion(key, shape.properties)
        shape = shape_of(shape.properties.get(key, []), tool.schema, None)
    return None


def _escalation(rule: DefaultRuleSettings, people: People) -> Iterator[Fault]:
    added = people.comparable(rule.escalate_to)
    if added and all(added <= people.comparable(stage.approvers) for stage in rule.path):
        yield Fault(("escalate_to",), "adds nobody who is not already among the approvers")


def _needs_an_owner(
    rule: DefaultRuleSettings, settings: Settings, people: People, tools: Sequence[Tool]
) -> Iterator[Fault]:
    """An agent's owner counts as the author of its calls."""
    if rule.authors_may_sign:
        return

    def is_short_without(owner: str, principals: Sequence[str], quorum: int) -> bool:
        named = people.comparable(principals)
        if MANAGER in named or any(map(is_group, named)):  # these cannot be counted here
            return False
        signers, author = set(map(people.person, named)), people.person(people.ids_of(owner)[0])
        return author in signers and len(signers) <= quorum

    for name, agent in settings.agents.items():
        own = (tool for tool in tools if names_tool(agent, tool))
        is_met = not isinstance(rule, RuleSettings) or any(names_tool(rule, tool) for tool in own)
        if is_met and any(
            is_short_without(agent.owner, [*stage.approvers, *rule.escalate_to], stage.quorum) for stage in rule.path
        ):
            cause = f"too few can sign for the agent `{name}`, since its owner may not; name another approver"
            yield Fault(("stages" if rule.stages else "approvers",), cause)


def _preview(rule: DefaultRuleSettings, settings: Settings, tools: Sequence[Tool]) -> Iterator[Fault]:
    if not rule.preview:
        return
    name = rule.preview.tool
    by_name = {each: tool for tool in tools for each in (tool.name, tool.key, tool.alias)}
    if name not in by_name:
        yield Fault(("preview", "tool"), f"there is no tool `{name}`{suggestion(name, sorted(by_name))}")
    elif not by_name[name].read_only and not _is_allowed_by_name(settings, by_name[name]):
        yield Fault(
            ("preview", "tool"),
            f"`{name}` is not known to be read-only, yet runs for every card before anyone signs; if it changes "
            "nothing, set trust_read_only on a server that marks it so, or name it in an allow rule",
        )


def _is_allowed_by_name(settings: Settings, tool: Tool) -> bool:
    """Whether the config says in so many words that any call to this tool may run unsigned."""
    _, rule = next(later_rules(settings, -1, tool))
    return rule.action == "allow" and takes_all(rule, None) and bool({tool.name, tool.key} & set(rule.tools))
