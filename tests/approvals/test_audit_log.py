import asyncio
import csv
import hashlib
import io
import json
import tracemalloc
from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import delete, insert, select, update

from agent_core.audit import records
from agent_core.audit.chain import GENESIS, Chain, chain_hash
from agent_core.audit.exporting import export
from agent_core.audit.records import latest
from agent_core.audit.verifying import Verification, verify
from agent_core.errors import RefusedError
from agent_core.storage.database import open_database
from agent_core.storage.tables import audit, head

START = datetime(2030, 1, 1, tzinfo=UTC)
COUNT = 5


def append(connection, count=1, actor="slack:U1", **details):
    """Add records, each a day after the one before."""
    chain = Chain.lock(connection)
    for _ in range(count):
        chain.append(START.timestamp() + chain.seq * 86400, "vote", actor, **details)
    chain.save(connection)
    return chain.hash


def start_again(connection, count):
    connection.execute(delete(audit))
    connection.execute(update(head).values(seq=0, hash=GENESIS))
    return append(connection, count, args={"amount": 100})


def set_record(connection, number, /, **values):
    connection.execute(update(audit).where(audit.c.seq == number).values(**values))


def change(connection, seq):
    row = connection.execute(select(audit).where(audit.c.seq == seq)).one()
    record = row.record.replace("100", "900")
    set_record(connection, seq, record=record)
    return chain_hash(row.previous, record)


def change_and_rehash(connection, seq):
    set_record(connection, seq, hash=change(connection, seq))


def remove(connection, seq):
    connection.execute(delete(audit).where(audit.c.seq == seq))


def swap_with_the_next(connection, seq):
    other = seq % COUNT + 1
    for old, new in ((seq, -1), (other, seq), (-1, other)):
        set_record(connection, old, seq=new)


def relink(connection, seq):
    set_record(connection, seq, previous="f" * 64)


async def exported(database, format_name, **filters):
    return "".join([line async for line in export(database, format_name, **filters)])


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(records, "BATCH", 2)


async def test_an_untouched_chain_is_whole(database, small_batches):
    assert await verify(database) == Verification(True, 0, "The chain is whole: 0 records.")
    await database.write(append, COUNT, memo="ü\u2028\x00")
    assert await verify(database) == Verification(True, 5, "The chain is whole: 5 records.")


async def test_changing_removing_or_reordering_any_record_is_caught(database, small_batches):
    for tamper, named in [
        (change, [1, 2, 3, 4, 5]),
        (remove, [1, 2, 3, 4, 5]),
        (relink, [1, 2, 3, 4, 5]),
        (swap_with_the_next, [1, 2, 3, 4, 1]),
        (change_and_rehash, [2, 3, 4, 5, 5]),
    ]:
        for seq, first_bad in enumerate(named, 1):
            await database.write(start_again, COUNT)
            await database.write(tamper, seq)
            verdict = await verify(database)
            assert (verdict.ok, verdict.records) == (False, first_bad - 1), (tamper, seq)
            assert verdict.message.startswith(f"Record {first_bad} "), (tamper, seq)


async def test_a_record_outside_the_chain_or_a_lost_head_is_caught(database):
    for seq in (0, COUNT + 1):
        last, record = await database.write(start_again, COUNT), json.dumps({"seq": seq})
        forged = insert(audit).values(seq=seq, record=record, previous=last, hash=chain_hash(last, record))
        await database.write(lambda connection, statement: connection.execute(statement), forged)
        assert (await verify(database)).message.startswith(f"Record {seq} lies outside the chain")
    await database.write(lambda connection: connection.execute(delete(head)))
    assert not (await verify(database)).ok


async def test_a_hash_from_a_card_exposes_a_chain_that_was_cut_or_rewritten(database):
    on_card = (await database.write(start_again, COUNT))[:12]
    await database.write(append, 2)
    verdict = await verify(database, f" {on_card.upper()}… ")
    assert verdict == Verification(True, 7, f"The chain is whole: 7 records. The hash {on_card} is record 5.")

    await database.write(start_again, COUNT - 1)
    for rewritten in (0, 3):
        await database.write(append, rewritten, actor="slack:U2")
        assert (await verify(database)).ok
        verdict = await verify(database, on_card)
        assert not verdict.ok
        assert "cut short or rewritten" in verdict.message

    for unusable in ("", on_card[:11], "not a hash at all"):
        with pytest.raises(RefusedError, match="at least 12 characters"):
            await verify(database, unusable)


async def test_the_chain_verifies_while_the_bot_appends(database, database_url, small_batches):
    async def keep_appending():
        for _ in range(30):
            await database.write(append)

    async with open_database(database_url) as reader:
        writer = asyncio.create_task(keep_appending())
        while not writer.done():
            assert (await verify(reader)).ok
        await writer
        assert (await verify(reader)).records == 30


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)  # slow, and the batches are the same on both
async def test_verifying_100_000_records_takes_no_more_memory_than_2_000(database):
    async def peak_at(count):
        tracemalloc.start()
        try:
            verdict = await verify(database)
            assert (verdict.ok, verdict.records) == (True, count)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    await database.write(append, 2_000)
    small = await peak_at(2_000)
    for _ in range(14):
        await database.write(append, 7_000)
    assert await peak_at(100_000) < small + 500_000  # five bytes kept for each record would show


async def test_the_latest_records_come_newest_first_with_their_hashes(database):
    last = await database.write(append, COUNT)
    newest, before = await latest(database, 2)
    assert (newest["seq"], newest["event"], newest["hash"], newest["previous"]) == (5, "vote", last, before["hash"])


async def test_an_outsider_can_verify_the_json_export(database, small_batches):
    last = await database.write(append, COUNT, args={"memo": "ü\u2028\n", "amount": 1e22})
    previous = "0" * 64
    for line in map(json.loads, (await exported(database, "jsonl")).splitlines()):
        assert line["previous"] == previous
        assert json.loads(line["record"]).items() <= line.items()
        previous = hashlib.sha256(f"{previous}\n{line['record']}".encode()).hexdigest()
        assert line["hash"] == previous
    assert previous == last


async def test_an_export_is_filtered_by_date_and_person_but_never_hides_damage(database):
    await database.write(append, actor="slack:U7")
    await database.write(append, requester="slack:U7")
    await database.write(append, actor=None, signers=["slack:U2", "discord:7"])
    await database.write(append, actor="slack:U77", args={"to": "slack:U7"})

    async def seqs(**filters):
        return [json.loads(line)["seq"] for line in (await exported(database, "jsonl", **filters)).splitlines()]

    second_day = datetime(2030, 1, 2, 9, tzinfo=timezone(timedelta(hours=9)))
    assert await seqs(people={"slack:U7", "discord:7"}) == [1, 2, 3]
    assert await seqs(since=second_day, until=START + timedelta(days=3)) == [2, 3]
    await database.write(lambda connection: set_record(connection, 4, record="garbage"))
    assert await seqs(until=second_day) == [1, 4]
    assert "garbage" in await exported(database, "csv")


async def test_no_csv_cell_becomes_a_formula(database):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", "a;=1+1", 'a";"=1', "a\n=1"]
    for text in texts:
        await database.write(append, tool=text, signers=[text], args={"memo": text})
    sheet = await exported(database, "csv")

    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(sheet, newline=""), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    rows = list(csv.DictReader(io.StringIO(sheet, newline="")))
    assert rows[0]["tool"] == "'=1+1"
    assert [json.loads(row["details"])["args"]["memo"] for row in rows] == texts
