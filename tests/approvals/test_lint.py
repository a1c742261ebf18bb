import tomllib
from pathlib import Path

import pytest

from agent_core.approvals.policy.lint import warnings
from agent_core.tools.tool import Tool
from bots.config import parse_settings

PAY = {
    "properties": {"amount": {"type": "number"}, "memo": {"type": "string"}, "payee": {"$ref": "#/$defs/payee"}},
    "required": ["amount", "payee"],
    "$defs": {"payee": {"properties": {"iban": {}, "country": {}}, "required": ["iban"]}},
}
TOOLS = [
    Tool("bank", "pay", "", PAY, run=None),
    Tool("bank", "balance", "", {"properties": {}}, run=None, read_only=True),
    Tool("countersign", "calculator", "", {}, run=None),
]
TEAM = {
    "model": {"name": "m", "api_key": "k"},
    "people": {"cfo": {"slack": "U1"}},
    "groups": {"finance": ["slack:U1", "slack:U2"]},
    "default_rule": {"approvers": ["finance"]},
}
PETTY = 'name = "petty", action = "allow", when = "args.amount < 50", budget = { limit = 3, per = "1d" }'


def lint(*rules, **sections):
    """Each rule is the inside of an inline table, and is about `pay` unless it says otherwise."""
    tables = [{"tools": ["pay"]} | tomllib.loads(f"rule = {{ {keys} }}")["rule"] for keys in rules]
    return warnings(parse_settings(TEAM | {"rules": tables} | sections, Path("/nowhere")), TOOLS)


@pytest.mark.parametrize(
    ("rules", "warning"),
    [
        (['tools = ["pay", "balanse"]'], "rules[1].tools: `balanse` matches no tool; did you mean `balance`?"),
        (['tools = ["calc*"]'], "rules[1].tools: `calc*` matches no tool"),
        (
            ['tools = ["bank.*"], name = "all"', 'action = "deny"'],
            'rules[2]: can never be reached, because its calls all meet rules[1] ("all") first; move it higher',
        ),
        (
            ['when = "args.amount > 100"', 'when = "args.amount >= 1000 && channel.is_dm"'],
            "rules[2]: can never be reached, because its calls all meet rules[1] first; move it higher",
        ),
        (
            ['when = "args.amont > 1"'],
            "rules[1].when: reads args.amont, which `pay` does not have; did you mean `amount`?",
        ),
        (['when = "has(args.urgent)"'], "rules[1].when: reads args.urgent, which `pay` does not have"),
        (
            ['tools = ["bank.*"], when = "args.amount > 1"'],
            "rules[1].when: reads args.amount, which `balance` does not have",
        ),
        (
            ['money = { amount = "args.payee.sum", currency = "\'EUR\'" }'],
            "rules[1].money.amount: reads args.payee.sum, which `pay` does not have",
        ),
        (
            ['approvers = ["finance"], escalate_after = "1h", escalate_to = ["cfo"]'],
            "rules[1].escalate_to: adds nobody who is not already among the approvers",
        ),
        (
            [PETTY, ""],
            (
                'rules[1].budget ("petty"): once it is spent, calls to `pay` fall to rules[2], '
                "where requesters may approve their own; name approvers there"
            ),
        ),
        (
            [PETTY, 'action = "allow"'],
            'rules[1].budget ("petty"): once it is spent, calls to `pay` fall to rules[2], which lets them run unasked',
        ),
        (
            ["when = \"channel.id == 'C0GENERAL'\""],
            "rules[1].when: channel.id is never `C0GENERAL`; write an id with its platform, such as slack:C024BE91L",
        ),
        (
            ["when = \"!(user.id in ['slack:U2', 'cfo'])\""],
            "rules[1].when: user.id is never `cfo`; write an id with its platform, such as slack:U024BE7LH",
        ),
        (['preview = { tool = "get_invoice" }'], "rules[1].preview.tool: there is no tool `get_invoice`"),
    ],
)
def test_a_doubtful_rule_gets_one_warning_with_its_place(rules, warning):
    assert lint(*rules) == [warning]


def test_a_spent_budget_is_followed_past_rules_that_may_not_match_to_the_default():
    (warning,) = lint(PETTY, 'when = "args.amount > 1000", action = "deny"', default_rule=None)
    assert "fall to the default rule, where requesters may approve their own" in warning


@pytest.mark.parametrize("earlier", [[], ['tools = ["p*"], action = "allow"'], [PETTY]])
def test_a_preview_tool_that_may_change_things_is_pointed_out(earlier):
    (warning,) = lint(*earlier, default_rule={"approvers": ["finance"], "preview": {"tool": "bank.pay"}})
    assert warning.startswith("default_rule.preview.tool: `bank.pay` is not known to be read-only")


def test_the_default_rule_is_checked_too():
    assert lint(default_rule={"preview": {"tool": "nothing"}}) == [
        "default_rule.preview.tool: there is no tool `nothing`"
    ]


@pytest.mark.parametrize(
    "rules",
    [
        ['when = "args.amount > 1000"', 'when = "args.amount > 100"', 'when = "args.amount >= 100"', ""],
        ['when = "args.amount > 100"', 'when = "args.amount > 1000 && true || channel.is_dm"'],
        ["", 'tools = ["*"]', 'tools = ["calculator"]'],
        [PETTY, 'when = "args.amount < 50", approvers = ["cfo"]', ""],
        ["when = \"has(args.memo) && args.memo.size() > 1 && args.payee.iban != 'args.nothing'\""],
        ["when = \"'country' in args.payee && args.payee.country == 'NO'\""],
        ['tools = ["bank.*"], when = "has(args.amount) && args.amount > 1", action = "deny"'],
        ['tools = ["pay"], action = "allow"', 'tools = ["balance"], preview = { tool = "pay" }'],
        ['when = "has(args.memo)", preview = { tool = "bank.balance", args = { id = "args.memo" } }'],
        ["when = \"user.id != 'http:ci' && channel.id in ['slack:C1'] && args.payee.iban == 'DE1'\""],
        ['approvers = ["cfo"], escalate_after = "1h", escalate_to = ["finance"]'],
    ],
)
def test_sound_rules_get_no_warning(rules):
    assert lint(*rules) == []


@pytest.mark.parametrize(
    ("rule", "agent", "is_warned"),
    [
        ('approvers = ["cfo"]', {}, True),
        ('approvers = ["cfo"]', {"owner": "cfo"}, True),
        ('approvers = ["finance"], quorum = 2', {}, True),
        ("", {}, False),
        ('approvers = ["finance"]', {}, False),
        ('approvers = ["cfo", "slack-group:S1"], quorum = 2', {}, False),
        ('approvers = ["cfo"], self_approval = true', {}, False),
        ('approvers = ["cfo"]', {"tools": ["balance"]}, False),
    ],
)
def test_a_rule_that_needs_the_signature_of_an_agents_owner_is_warned_of(rule, agent, is_warned):
    agents = {"helper": {"token": "t" * 32, "owner": "slack:U1"} | agent}
    cause = "too few can sign for the agent `helper`, since its owner may not; name another approver"

    assert lint(rule, gateway={"port": 8081}, agents=agents) == [f"rules[1].approvers: {cause}"] * is_warned
