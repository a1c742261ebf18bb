"""The job queue's connection to PostgreSQL."""

import asyncio

import pytest
from sqlalchemy import make_url

from agent_core.queue import connector
from tests.support.chat import until


@pytest.mark.parametrize("turns_of_the_loop", range(5))
async def test_a_statement_is_cancelled_even_as_its_connection_comes_free(database_url, turns_of_the_loop):
    """A supervisor that missed its cancellation would keep its replica from ever stopping."""
    queue = connector.Connector(make_url(database_url))
    async with queue.connections as pool:
        await queue.open_async(pool)
        taken = [await pool.getconn() for _ in range(connector.CONNECTIONS)]
        statement = asyncio.create_task(queue.execute_query_all_async("SELECT pg_sleep(0.05)"))
        await until(lambda: pool.get_stats()["requests_waiting"])

        await pool.putconn(taken.pop())
        for _ in range(turns_of_the_loop):
            await asyncio.sleep(0)
        statement.cancel()

        await asyncio.wait([statement])
        for connection in taken:
            await pool.putconn(connection)
    assert (statement.cancelled(), queue.has_failed) == (True, False)
