"""The command line, against the database of a bot that is running."""

import asyncio
import csv
import io
import json
import re
import subprocess
import sys

import pytest
from sqlalchemy import text
from typer.testing import CliRunner

from agent_core.errors import CountersignError
from agent_core.settings import load_settings
from bots.cli import application
from tests.support.process import countersign, write_config
from tests.support.team import slack_only, sqlite_only

RULES = """
people.cfo.slack = "U0SECOND"
groups.finance = ["<approver>", "cfo"]
default_rule.approvers = ["<approver>"]
[[rules]]
name = "petty cash"
tools = ["send_payment"]
when = "args.amount <= 50"
action = "allow"
budget = { sum = "args.amount", limit = 200, per = "24h" }
[[rules]]
name = "large"
tools = ["send_payment"]
when = "args.amount > 1000"
approvers = ["finance"]
quorum = 2
channel = "<#finance>"
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, which saves seconds of imports each time. Returns its exit code and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bots.logs.configure_logging", lambda *_, **__: None)

    async def run(*args):
        result = await asyncio.to_thread(CliRunner().invoke, application(), args)
        if isinstance(result.exception, CountersignError):
            return 1, str(result.exception)
        assert isinstance(result.exception, SystemExit | None), result.exception
        return result.exit_code, result.output

    return run


@pytest.fixture
async def started(team, tmp_path):
    write_config(tmp_path, team.document(RULES))
    await team.start(RULES)


def test_help_imports_neither_langchain_nor_a_chat_library():
    command = [sys.executable, "-X", "importtime", "-m", "bots.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "demo" in done.stdout
    assert not re.search(r"\| +(lang\w+|openai|slack_\w+|discord|sqlalchemy)$", done.stderr, re.MULTILINE)


async def test_init_writes_a_config_that_loads_also_with_its_examples_switched_on(run, tmp_path):
    code, output = await run("init", "--discord-app-id", "42")
    assert code == 0
    assert "https://discord.com/oauth2/authorize?client_id=42&" in output
    assert "app_mentions:read" in (tmp_path / "manifest.yml").read_text()

    config = tmp_path / "countersign.toml"
    names = ("OPENAI_API_KEY", "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN", "POSTGRES_PASSWORD")
    (tmp_path / ".env").write_text("".join(f"{name}=x\n" for name in names))
    assert load_settings(config).slack
    config.write_text(re.sub(r"^# (\[|\w+ = )", r"\1", config.read_text(), flags=re.MULTILINE))
    assert len(load_settings(config).rules) == 2

    assert await run("init") == (
        1,
        "countersign.toml already exists. Move it away, or name another file with --config.",
    )


@slack_only
@sqlite_only
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("agent.max_step = 3", "agent.max_step"),
        ('slack.bot_token = "xoxb-not-the-right-one"', "bot_token"),
        ('database.url = "sqlite:///no/such/folder/bot.db"', "Check [database] url."),
    ],
)
async def test_a_bad_start_is_one_message_without_a_traceback(team, tmp_path, change, words):
    write_config(tmp_path, team.document(change))
    code, output = await countersign("run", cwd=tmp_path)
    assert code == 1
    assert words in output
    assert len(output.splitlines()) <= 2
    assert "not-the-right-one" not in output


@slack_only
@sqlite_only
async def test_tools_and_rules_check_explain_the_config_and_run_nothing(team, run, tmp_path, bank):
    write_config(tmp_path, team.document(RULES))

    code, output = await run("tools")
    assert code == 0
    assert (
        "send_payment\n  server: bank\n  arguments: payee, amount, [currency], [memo]\n"
        "  rules: petty cash (allow when args.amount <= 50); large (ask when args.amount > 1000)\n"
    ) in output

    assert (await run("rules", "check", "send_payment", '{"payee": "A", "amount": 5000}'))[1] == (
        "ask by the rule “large”\n  Signatures needed: 2\n  Can sign: finance\n  That is: slack:U0APPROVER, cfo\n"
        "  Whoever asks or edits may not sign\n  The card goes to: slack:C0FINANCE\n"
    )
    _, output = await run("rules", "check", "bank.send_payment", '{"payee": "A", "amount": 5}')
    assert output.startswith(
        "allow by the rule “petty cash”\n  Budget: takes 5 of 200 in 24 h\n"
        "If that budget does not cover it: ask by the rule “default”"
    )
    assert (
        "`amount` must be a number" in (await run("rules", "check", "send_payment", '{"payee": "A", "amount": "5"}'))[1]
    )
    _, output = await run("rules", "check", "pay", "{}")
    assert output.startswith("Warning: No single tool is called pay just now")
    assert "ask by the rule “default”" in output
    assert (await run("rules", "check", "send_payment", "{amount: 5}"))[0] == 1
    assert bank.calls == []
    assert not (tmp_path / "countersign.db").exists()
    assert (await run("pause"))[1].startswith("There is no database at ")


@slack_only
async def test_an_operator_lists_shows_and_cancels_a_request(team, chat, run, started):
    card = await team.ask(payee="Acme\x1b[2J", amount=120)
    _, listing = await run("requests", "list")
    request_id = listing.split()[0]
    assert request_id in card.text

    _, page = await run("requests", "show", request_id)
    assert "Signed: 0 of 1\nCan sign: slack:U0APPROVER" in page
    assert 'payee: "Acme‹U+001B›[2J"' in page

    assert await run("requests", "cancel", request_id) == (0, f"{request_id} is withdrawn.\n")
    await chat.changed(card, "Withdrawn by an operator. It did not run.")
    assert await run("requests", "list") == (0, "No requests.\n")
    assert (await run("requests", "cancel", request_id))[0] == 1
    assert await run("requests", "show", "req_nope") == (1, "There is no request req_nope.")


@slack_only
async def test_pause_and_resume_reach_the_running_bot(team, chat, bank, run, started):
    card = await team.ask()
    await run("pause")
    await chat.click(card, "Approve", by="approver")
    await chat.changed(card, "Tool calls are paused.")
    await team.settled()
    assert bank.calls == []

    assert await run("resume") == (0, "Tool calls are resumed. Held calls that will now run: 1.\n")
    await chat.changed(card, "Done.")


@slack_only
@sqlite_only
async def test_an_operator_without_a_login_name_can_pause_as_in_a_container(team, run, started, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("os.getuid", lambda: 1000680000)

    assert (await run("pause"))[0] == 0
    assert [(each["event"], each["actor"]) for each in await team.audit()] == [("paused", "operator:1000680000")]


@slack_only
@sqlite_only
async def test_an_operator_lists_and_revokes_grants(team, chat, run, tmp_path):
    rule = 'default_rule.buttons = ["approve", "always"]'
    write_config(tmp_path, team.document(rule))
    await team.start(rule)
    await chat.submit((await chat.click(await team.ask(), "Always allow")).form)

    _, listing = await run("grants", "list")
    assert "bank.send_payment for slack:U0ASKER" in listing
    assert (await run("grants", "revoke", listing.split()[0]))[0] == 0
    assert await run("grants", "list") == (0, "No grants.\n")


@slack_only
async def test_the_record_is_exported_filtered_and_held_to_the_hash_on_a_card(team, chat, run, started):
    card = await team.ask()
    await chat.click(card, "Approve", by="second")
    await chat.click(card, "Approve", by="approver")
    seal = re.search(r"Record (\w+)", (await chat.changed(card, "Done.")).text)[1]
    await team.settled()

    assert (await run("audit", "verify", seal))[0] == 0
    _, table = await run("audit", "export", "--format", "csv")
    assert [row["event"] for row in csv.DictReader(io.StringIO(table))] == [
        "asked", "refused", "voted", "approved", "sent", "ran",
    ]  # fmt: skip
    _, lines = await run("audit", "export", "--person", "cfo", "--since", "2020-01-01")
    (line,) = lines.splitlines()
    assert "You are not an approver" in json.dumps(json.loads(line))
    assert await run("audit", "export", "--until", "2020-01-01") == (0, "")
    assert (await run("audit", "export", "--since", "01/02/2026"))[0] == 2

    def cut_the_last_record(connection):
        connection.execute(text("DELETE FROM audit WHERE seq = 6"))
        connection.execute(text("UPDATE head SET seq = 5, hash = (SELECT hash FROM audit WHERE seq = 5)"))

    await team.service.database.write(cut_the_last_record)
    assert (await run("audit", "verify"))[0] == 0
    assert (await run("audit", "verify", seal))[0] == 1


@slack_only
async def test_a_database_that_no_bot_has_used_is_not_verified_or_paused(team, run, tmp_path, request):
    if team.database_url.startswith("postgresql"):
        team.database_url = request.getfixturevalue("postgres").new_database(empty=True)
    write_config(tmp_path, team.document())
    (tmp_path / "countersign.db").touch()
    for command in (["audit", "verify"], ["pause"]):
        code, output = await run(*command)
        assert (code, output.partition(" database ")[0]) == (1, "No bot has used the")
