"""LangGraph's savers for either database, run on the database's threads and guarded against late runners."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    empty_checkpoint,
)
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection

from agent_core.errors import OvertakenError
from agent_core.storage.connections import driver_of
from agent_core.storage.database import Database
from agent_core.storage.sql import Claim, Sql

_READ_AHEAD = "__read_ahead"
_NEWEST = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :thread AND checkpoint_ns = ''"
_LOCK = Sql("SELECT pg_advisory_xact_lock(1, hashtext(:thread))")
_FOLLOW = Claim(f"SELECT 1 WHERE coalesce(({_NEWEST}), '') = :parent")
_OLDER = f"thread_id = :thread AND checkpoint_id < ({_NEWEST})"
_PRUNE = Sql(
    f"DELETE FROM checkpoints WHERE {_OLDER}",  # noqa: S608
    # One statement, so one snapshot: what another runner stores meanwhile is neither seen nor deleted.
    postgres=f"""
        WITH old_checkpoints AS (DELETE FROM checkpoints WHERE {_OLDER})
        DELETE FROM checkpoint_blobs WHERE thread_id = :thread AND version IS DISTINCT FROM (
            SELECT checkpoint -> 'channel_versions' FROM checkpoints
            WHERE thread_id = :thread AND checkpoint_ns = '' ORDER BY checkpoint_id DESC LIMIT 1
        ) ->> channel""",  # noqa: S608
)


def saver_on(connection: Connection) -> PostgresSaver | SqliteSaver:
    saver: PostgresSaver | SqliteSaver | None = connection.info.get("saver")
    if saver is None:
        if connection.dialect.name == "postgresql":
            saver = PostgresSaver(driver_of(connection))
        else:
            saver = SqliteSaver(driver_of(connection))
            saver.is_setup = True  # by `schema.migrate`
        connection.info["saver"] = saver
    return saver


def newest(connection: Connection, thread: str) -> CheckpointTuple | None:
    return saver_on(connection).get_tuple({"configurable": {"thread_id": thread}})


def prune(connection: Connection, thread: str) -> None:
    """Keep only a conversation's newest checkpoint."""
    _PRUNE.run(connection, thread=thread)


def is_before(saved: CheckpointTuple, node: str) -> bool:
    return _trigger(node) in saved.checkpoint["channel_values"]


def first_checkpoint(state: Mapping[str, Any], *, before: str) -> CheckpointTuple:
    """Where a new thread starts. It is never stored, and spares a run of the graph that would only get it there."""
    checkpoint = empty_checkpoint()
    checkpoint["channel_values"] = {**state, _trigger(before): None}
    checkpoint["channel_versions"] = dict.fromkeys(checkpoint["channel_values"], f"{0:032}.0")
    return CheckpointTuple({}, checkpoint, {"step": 0})


def starting_from(saved: CheckpointTuple | None, config: RunnableConfig) -> RunnableConfig:
    """Have a run start from a checkpoint that was just read. If that is no longer the newest, `aput` stops the run."""
    return {**config, "configurable": {**config["configurable"], _READ_AHEAD: saved}}


def _trigger(node: str) -> str:
    """The channel in which LangGraph stores that a node comes next."""
    return f"branch:to:{node}"


class Checkpoints(BaseCheckpointSaver[str]):
    get_next_version = SqliteSaver.get_next_version  # the same as PostgresSaver's

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        known: CheckpointTuple | None = config["configurable"].get(_READ_AHEAD)
        return known or await self._database.read(newest, config["configurable"]["thread_id"])

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread, parent = config["configurable"]["thread_id"], config["configurable"].get("checkpoint_id") or ""
        if checkpoint["id"] <= parent:
            raise OvertakenError(f"This machine's clock is behind the last checkpoint of {thread}.")
        versions = new_versions if parent else checkpoint["channel_versions"]  # `first_checkpoint` was never stored

        def put(connection: Connection) -> RunnableConfig:
            if self._database.is_postgres:
                _LOCK.run(connection, thread=thread)
            _FOLLOW.make(connection, thread=thread, parent=parent)
            with driver_of(connection).only_telling():
                return saver_on(connection).put(config, checkpoint, metadata, versions)

        return await self._database.write(put)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """These would add nothing.

        One node runs at a time, and the checkpoint with its writes is stored before the next node starts. A resume
        value is in the inbox already, and the one interrupt is wherever a checkpoint comes before `wait`.
        """
