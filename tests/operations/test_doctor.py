"""`countersign doctor`."""

import pytest
from sqlalchemy import text

from agent_core.events import native_id
from bots.checkup import WarningFinding, examine
from bots.config import parse_settings
from tests.support.api import token_of
from tests.support.postgres import free_port
from tests.support.team import OPERATOR, slack_only, sqlite_only

RULES = """
    [default_rule]
    approvers = ["<approver>", "<finance-group>"]
    channel = "<#finance>"
"""


async def findings(team, toml="", **sections):
    return await examine(parse_settings(team.document(toml, **sections), team.folder))


async def failures(team, toml="", **sections):
    return [f"{each.subject}: {each.detail}" for each in await findings(team, toml, **sections) if not each.ok]


@slack_only
@sqlite_only
async def test_a_server_that_starts_beside_the_env_file_is_warned_of(team):
    (team.folder / ".env").write_text("BANK_TOKEN=hush")
    servers = {"near": {"command": "no-such"}, "far": {"command": "no-such", "cwd": "/"}}

    (warning,) = (each.detail for each in await findings(team, mcp=servers) if ".env" in each.detail)

    assert warning.startswith("The server near starts in")
    assert "`cwd`" in warning


async def test_a_sound_installation_passes_beside_the_running_bot_and_leaves_no_trace(team, chat, bank):
    await team.start(RULES)
    await team.service.approvals.pause(OPERATOR)

    found = await findings(team, 'rules = [{ tools = ["send_paymnet"] }]' + RULES)

    assert [each for each in found if not each.ok] == []
    assert {"Database", "Model", "Tools of bank", f"Person {chat.user('approver')}"} <= {each.subject for each in found}
    paused, misspelt = (each.detail for each in found if isinstance(each, WarningFinding))
    assert ("countersign resume" in paused, "did you mean `send_payment`?" in misspelt) == (True, True)
    assert (bank.calls, chat.messages(), chat.messages("finance"), len(await team.audit())) == ([], [], [], 1)
    await team.still_talks()


@slack_only
@sqlite_only
@pytest.mark.parametrize(("has_model", "servers"), [(True, ["bank", "countersign"]), (False, ["bank"])])
async def test_the_built_in_tools_are_listed_only_if_a_model_can_call_them(team, has_model, servers):
    agents = {"agent": {"token": token_of("agent"), "owner": team.chat.user("asker")}}
    document = team.document(RULES, gateway={"port": free_port()}, agents=agents)
    if not has_model:
        del document["model"]

    found = await examine(parse_settings(document, team.folder))

    assert [each.subject for each in found if "on offer" in each.detail] == [f"Tools of {name}" for name in servers]


@slack_only
@sqlite_only
@pytest.mark.parametrize(
    ("toml", "subject", "advice"),
    [
        ('model.api_key = "sk-wrong-key"', "Model", "`api_key`"),
        ('model.base_url = "http://127.0.0.1:<free>/v1"', "Model", "check [model] base_url"),
        ('database.url = "sqlite:///missing/bot.db"', "Database", "Create it"),
        ('database.url = "postgresql://bot:hunter2-hunter2@127.0.0.1:<free>/bot"', "Database", "Check [database] url"),
        ('mcp.bank.url = "http://127.0.0.1:<free>/mcp"', "Tools of bank", "Start the server"),
        ('agent.tools = ["nowhere:pay"]', "Tools", "nowhere"),
        ('embeddings = { name = "e", base_url = "http://127.0.0.1:<free>/v1" }', "Embeddings", "Check [embeddings]"),
        ('knowledge.path = "policies"', "", "policies"),
        ('database.url = "sqlite:///."', "Database", "Check [database] url"),
        ('slack.bot_token = "xoxb-wrong"' + RULES, "Slack bot token", "bot_token"),
        ('default_rule.channel = "<#closed>"', "Channel slack:C0CLOSED", "/invite"),
        ('default_rule.approvers = ["slack:U0GONE"]', "Person slack:U0GONE", "Correct the id"),
        ('default_rule.approvers = ["http:cfo"]', "Person http:cfo", "[http.tokens]"),
        ('people.cfo.discord = "80351110224678912"', "Person cfo", "can never sign"),
        ('default_rule.approvers = ["discord-role:41771983423143936"]', "Group discord-role:", "Add a [discord]"),
    ],
)
async def test_each_failure_says_what_to_do(team, toml, subject, advice):
    (failure,) = await failures(team, toml.replace("<free>", str(free_port())))
    assert failure.startswith(subject)
    assert advice in failure
    assert "hunter2" not in failure


@slack_only
@sqlite_only
async def test_a_linked_person_needs_no_token_and_a_token_needs_no_link(team, chat, tmp_path):
    people, http = {"cfo": {"slack": native_id(chat.user("approver"))}}, {"tokens": {"auditor": token_of("auditor")}}
    assert await failures(team, 'default_rule.approvers = ["cfo", "http:auditor"]', people=people, http=http) == []
    assert not (tmp_path / "countersign.db").exists()


@slack_only
@sqlite_only
async def test_a_database_from_a_newer_version_is_a_failure(team, database):
    await database.write(lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = 'next'")))
    assert await failures(team) == ["Database: A newer Countersign has used this database. Upgrade this one."]


@slack_only
@sqlite_only
@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("western", "OWNER western ENCODING 'LATIN1' TEMPLATE template0", "The database's encoding is LATIN1."),
        ("visitor", "", "Its user may not create tables."),
    ],
)
async def test_a_database_that_run_would_refuse_is_a_failure(team, postgres, name, options, words):
    postgres.sql(f"CREATE ROLE {name} LOGIN")
    postgres.sql(f"CREATE DATABASE {name} {options}")
    url = postgres.url(name).replace("countersign@", f"{name}@")
    (failure,) = await failures(team, database={"url": url})
    assert words in failure


async def about_models(team, **model):
    found = await findings(team, model=model)
    marks = [("warn" if isinstance(each, WarningFinding) else "ok" if each.ok else "FAIL", each) for each in found]
    return [f"{mark} {each.subject}: {each.detail}" for mark, each in marks if "model" in each.subject.lower()]


@slack_only
@sqlite_only
@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_the_model_makes_a_round_trip_and_its_shutdown_date_is_a_warning(team, model, api):
    model.shutdown_date = "2027-01-14"

    assert await about_models(team, api=api, fallback=model.config(name="typo")) == [
        "ok Model: fake-model calls a tool and answers with its result.",
        "warn Model: The shutdown date of fake-model is 2027-01-14. Set `name` to a current model.",
        (
            "FAIL Fallback model: The model's server does not know this model, "
            "so the operator needs to check `name` and `base_url`."
        ),
    ]
    assert [message["role"] for message in model.requests[1]["messages"]] == ["user", "assistant", "tool"]


@slack_only
@sqlite_only
async def test_each_way_to_fail_the_round_trip_is_named(team, model):
    model.will_say("I have no tools.")
    assert (await about_models(team))[0].startswith("warn Model: fake-model answers, but did not call a tool")

    model.will_call("get_check_word")
    model.will_say("Hello.")
    assert "its answer did not hold the result" in (await about_models(team))[0]

    model.will_call("get_check_word")
    model.will_fail(400, "Tool messages are not supported.")
    assert (await about_models(team))[0].startswith("FAIL Model: The model's server refused the request")
