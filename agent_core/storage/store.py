"""LangGraph's store for either database, run on the database's threads."""

from collections.abc import Iterable

from langgraph.store.base import BaseStore, Op, Result
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import Connection

from agent_core.storage.connections import driver_of
from agent_core.storage.database import Database


def store_on(connection: Connection) -> PostgresStore | SqliteStore:
    if connection.dialect.name == "postgresql":
        return PostgresStore(driver_of(connection))
    store = SqliteStore(driver_of(connection))
    store.is_setup = True  # by `schema.migrate`
    return store


class DatabaseStore(BaseStore):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await self._database.read(lambda connection: store_on(connection).batch(ops))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        raise NotImplementedError("This store is async only.")
