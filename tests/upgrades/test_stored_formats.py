"""What any released version stored opens whole, and its waiting card can be finished."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support.chat import Seen
from tests.support.team import slack_only

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


def restore(folder, url):
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            connection.executescript((folder / "sqlite.sql").read_text(encoding="utf-8"))
        return "sqlite"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        connection.execute((folder / "postgres.sql").read_text(encoding="utf-8"))
    return "postgres"


@slack_only
@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
async def test_a_stored_database_opens_and_its_work_is_finished(team, chat, model, bank, database_url, folder):
    facts = json.loads((folder / "facts.json").read_text(encoding="utf-8"))[restore(folder, database_url)]
    team.skip(hours=(facts["at"] - time.time()) / 3600 + 0.1)
    await team.start(facts["config"])

    await chat.expect("Noted: Asker: unsent", "private")
    await chat.expect("Noted: Colleague: unfinished", "private")

    await chat.click(Seen(**facts["card"]), "Approve", by="second")
    await chat.expect("Approved by @Approver, @Second. Done.")
    await team.settled()
    assert bank.calls == [("send_payment", {"payee": "Acme 北京", "amount": 4999.5})]
    for remembered in ("Asker: four", facts["summary"], "a room with a window"):
        assert remembered in team.sent()

    model.will_call("search_history", query="door code")
    await chat.say("What was it?")
    await chat.expect("4711")

    model.will_call("book_hotel", hotel="Ritz", nights=1)
    await chat.say("The same again, under the grant")
    await chat.expect("Noted: Booked Ritz")
    assert "Rule: large" in (await team.ask(payee="Bakery", amount=30)).text  # the budget remembers the first 40

    events = [record["event"] for record in await team.audit()]
    assert events[:3] == ["asked", "sent", "ran"]
