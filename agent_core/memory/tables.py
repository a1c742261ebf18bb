"""Memory's tables. Facts are not here: they live in LangGraph's store."""

from sqlalchemy import BigInteger, Column, Double, Index, LargeBinary, Table, Text

from agent_core.storage.tables import Serial, metadata

transcript = Table(
    "transcript",
    metadata,
    Column("event", Serial, primary_key=True, autoincrement=False),  # the inbox id that started the turn
    Column("conversation", Text, nullable=False, index=True),
    Column("channel", Text, nullable=False),
    Column("messages", Text, nullable=False),  # JSON, which a search parses away from the database's threads
    Column("created_at", Double, nullable=False),
    Index("ix_transcript_channel", "channel", "event"),
)

episodes = Table(
    "episodes",
    metadata,
    Column("event", Serial, primary_key=True, autoincrement=False),
    Column("conversation", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("owner", Text, nullable=False),  # who asked
    Column("task", Text, nullable=False),
    Column("result", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("ix_episodes_channel", "channel", "event"),
)

episode_terms = Table(
    "episode_terms",
    metadata,
    Column("term", BigInteger, primary_key=True),  # a hash of the channel and one word
    Column("event", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

vectors = Table(
    "vectors",
    metadata,
    Column("key", Text, primary_key=True),  # of a fact, an episode or a passage
    Column("owner", Text, nullable=False, index=True),  # a user, or "knowledge"
    Column("version", Text, nullable=False),  # a digest of the model and the text
    Column("vector", LargeBinary, nullable=False),  # unit length, in half precision
)
