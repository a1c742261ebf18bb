"""LangGraph's savers for either database, run on the database's threads and guarded against late runners."""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.types import INTERRUPT
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection, text

from agent_core.errors import CountersignError
from agent_core.storage.database import Database, driver_of

_READ_AHEAD = "__read_ahead"
_NEWEST = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :thread AND checkpoint_ns = ''"
_SELECT_NEWEST = text(_NEWEST)
_LOCK = text("SELECT pg_advisory_xact_lock(1, hashtext(:thread))")
_OLDER = f"thread_id = :thread AND checkpoint_id < ({_NEWEST})"
_PRUNE = {
    "sqlite": (text(f"DELETE FROM writes WHERE {_OLDER}"), text(f"DELETE FROM checkpoints WHERE {_OLDER}")),  # noqa: S608
    # One statement, so one snapshot: what another runner stores meanwhile is neither seen nor deleted.
    "postgresql": (
        text(f"""
            WITH old_writes AS (DELETE FROM checkpoint_writes WHERE {_OLDER}),
                 old_checkpoints AS (DELETE FROM checkpoints WHERE {_OLDER})
            DELETE FROM checkpoint_blobs WHERE thread_id = :thread AND version IS DISTINCT FROM (
                SELECT checkpoint -> 'channel_versions' FROM checkpoints
                WHERE thread_id = :thread AND checkpoint_ns = '' ORDER BY checkpoint_id DESC LIMIT 1
            ) ->> channel
        """),  # noqa: S608
    ),
}


class OvertakenError(CountersignError):
    """Another runner has moved this conversation on, or this machine's clock is behind its last checkpoint."""


def saver_on(connection: Connection) -> PostgresSaver | SqliteSaver:
    if connection.dialect.name == "postgresql":
        return PostgresSaver(driver_of(connection))
    saver = SqliteSaver(driver_of(connection))
    saver.is_setup = True  # by `schema.migrate`
    return saver


def prune(connection: Connection, thread: str) -> None:
    """Keep only a conversation's newest checkpoint."""
    for statement in _PRUNE[connection.dialect.name]:
        connection.execute(statement, {"thread": thread})


def is_interrupted(saved: CheckpointTuple) -> bool:
    return any(channel == INTERRUPT for _, channel, _ in saved.pending_writes or ())


def starting_from(saved: CheckpointTuple | None, config: RunnableConfig) -> RunnableConfig:
    """Have a run start from a checkpoint that was just read. If that is no longer the newest, `aput` stops the run."""
    return {**config, "configurable": {**config["configurable"], _READ_AHEAD: saved}}


class Checkpoints(BaseCheckpointSaver[str]):
    get_next_version = SqliteSaver.get_next_version  # the same as PostgresSaver's

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        known: CheckpointTuple | None = config["configurable"].get(_READ_AHEAD)
        return known or await self._database.read(lambda connection: saver_on(connection).get_tuple(config))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        def put(connection: Connection) -> RunnableConfig:
            thread = {"thread": config["configurable"]["thread_id"]}
            if self._database.is_postgres:
                connection.execute(_LOCK, thread)
            parent = config["configurable"].get("checkpoint_id")
            if connection.scalar(_SELECT_NEWEST, thread) != parent or checkpoint["id"] <= (parent or ""):
                raise OvertakenError(f"{thread['thread']} has a newer checkpoint than this runner's.")
            return saver_on(connection).put(config, checkpoint, metadata, new_versions)

        return await self._database.write(put)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        # One node runs at a time, and the checkpoint with its other writes is stored before the next node starts.
        # A resume value is in the inbox already. So only an interrupt is news.
        if interrupts := [write for write in writes if write[0] == INTERRUPT]:
            await self._database.write(
                lambda connection: saver_on(connection).put_writes(config, interrupts, task_id, task_path)
            )
