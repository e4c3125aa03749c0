"""An account's variables, since when its token has been refused, and indexes for lists of accounts."""

from alembic import op
from sqlalchemy import Column, Double, Text

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("secrets", Column("variables", Text))
    op.add_column("secrets", Column("rejected_at", Double))
    op.create_index("secrets_by_toolkit", "secrets", ["toolkit", "owner"])
    op.create_index("secrets_by_time", "secrets", ["created_at"])
