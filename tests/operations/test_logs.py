"""What a real process writes down."""

import json
import signal
import sqlite3
from contextlib import closing

from bots.sandbox.slack.faults import ErrorCode
from tests.support.api import ROLES, Api, token_of
from tests.support.process import Processes, write_config
from tests.support.team import slack_only, sqlite_only

pytestmark = [slack_only, sqlite_only]

BANK_KEY = "bank-key-5f1c9d2e7a"
BROKEN_TOOL = f'''
def check_rates() -> str:
    """Look up exchange rates."""
    raise RuntimeError("refused: {BANK_KEY}")
'''


async def test_lines_name_their_subjects_and_no_secret_reaches_the_log_or_the_database(
    team, chat, model, bank, tmp_path
):
    secrets = [BANK_KEY, model.api_key, chat.server.bot_token, chat.server.app_token, *map(token_of, ROLES)]
    everything = " ".join(secrets)
    (tmp_path / "rates.py").write_text(BROKEN_TOOL)
    config = f"""
        agent.tools = ["rates:check_rates"]
        mcp.bank.headers.Authorization = "Bearer {BANK_KEY}"
        rules = [{{ tools = ["check_rates", "get_balance"], action = "allow" }}]
    """
    async with Api(team) as api, Processes(tmp_path) as processes:
        write_config(tmp_path, team.document(config, http=api.section()))
        bot = await processes.start()
        request = await api.ask()
        await api.decide(request, "approve")
        await api.reaches(request, "ran")
        await api.say(f"Someone pasted {everything}")

        bank.fail("get_balance", f"Bad credentials: {everything}")
        model.will_call_many(("get_balance", {}), ("check_rates", {}))
        assert "refused: [secret]" in (await api.say("Look")).body["answer"]
        model.will_fail(400, f"Not a key: {everything}")
        assert "Not a key: [secret]" in (await api.say("Hello")).body["answer"]
        chat.server.faults.inject("chat.postMessage", ErrorCode(f"refused_{chat.server.bot_token}"))
        await chat.say("Hello")
        await chat.expect("Noted", "dm:asker")
        await api.call("POST", "/memories", data=f"{{{everything}")
        assert await bot.end(signal.SIGTERM) == 0

    with closing(sqlite3.connect(tmp_path / "countersign.db")) as database:
        dump = "\n".join(database.iterdump())
    log = bot.log.read_text()
    assert "[secret]" in log
    assert "[secret]" in dump
    for secret in secrets:
        assert secret not in log
        assert secret not in dump
        assert secret.encode().hex().upper() not in dump  # checkpoints are dumped in hexadecimal
    lines = {line["message"].split(".\n")[0]: line for line in map(json.loads, log.splitlines())}
    call = lines["Calling bank.send_payment"]
    assert (call["request"], call["conversation"]) == (request, "http:asker/main")
    assert lines["http:asker chose approve"]["request"] == request
    assert lines["The tool python.check_rates raised an exception"]["request"].startswith("req_")
