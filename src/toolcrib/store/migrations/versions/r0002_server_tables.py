"""The server's tables."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "api_keys",
        Column("id", Text, primary_key=True),
        Column("hash", Text, nullable=False),
        Column("hint", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("owner", Text),
        Column("agent", Text),
        Column("user_id", Text),
        Column("admin", Boolean, nullable=False),
        Column("approver", Boolean, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("expires_at", Double),
        Column("revoked_at", Double),
    )
    op.create_index("api_keys_by_hash", "api_keys", ["hash"], unique=True)
    op.create_table(
        "auth_configs",
        Column("id", Text, primary_key=True),
        Column("toolkit", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("scheme", Text, nullable=False),
        Column("managed", Boolean, nullable=False),
        Column("oauth", Text),
        Column("enabled", Boolean, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("updated_at", Double, nullable=False),
    )
