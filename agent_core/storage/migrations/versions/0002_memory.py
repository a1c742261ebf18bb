"""The transcript, episodes with their word index, and embedding vectors."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "transcript",
        sa.Column("event", SERIAL, primary_key=True, autoincrement=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("messages", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_index("ix_transcript_conversation", "transcript", ["conversation"])
    op.create_index("ix_transcript_channel", "transcript", ["channel", "event"])
    op.create_table(
        "episodes",
        sa.Column("event", SERIAL, primary_key=True, autoincrement=False),
        sa.Column("conversation", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_index("ix_episodes_channel", "episodes", ["channel", "event"])
    op.create_table(
        "episode_terms",
        sa.Column("term", sa.BigInteger(), primary_key=True),
        sa.Column("event", sa.BigInteger(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "vectors",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_vectors_owner", "vectors", ["owner"])
