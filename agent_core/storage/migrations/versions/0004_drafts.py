"""Whether an event's turn may have posted a progress message."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("inbox", sa.Column("has_draft", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE inbox SET has_draft = true WHERE state = 'open'")
