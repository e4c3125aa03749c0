"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "state",
        Column("name", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
    op.create_table(
        "blobs",
        Column("hash", Text, primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "versions",
        Column("toolkit", Text, primary_key=True),
        Column("version", Text, primary_key=True),
        Column("hash", Text, nullable=False),
        Column("signature", Text),
        Column("created_at", Double, nullable=False),
        Column("withdrawn", Boolean, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_table(
        "catalogs",
        Column("generation", Integer, primary_key=True, autoincrement=False),
        Column("signature", Text),
        Column("created_at", Double, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_table(
        "documents",
        Column("kind", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("owner", Text),
        Column("revision", Integer, nullable=False),
        Column("updated_at", Double, nullable=False),
        Column("updated_by", Text),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "audit",
        Column("id", Integer, primary_key=True),
        Column("at", Double, nullable=False),
        Column("actor", Text),
        Column("action", Text, nullable=False),
        Column("target", Text),
        Column("detail", Text),
    )
    op.create_index("audit_by_time", "audit", ["at"])
    op.create_table(
        "tickets",
        Column("kind", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("expires_at", Double, nullable=False),
        Column("value", LargeBinary, nullable=False),
    )
    op.create_index("tickets_by_expiry", "tickets", ["expires_at"])
    op.create_table(
        "calls",
        Column("id", Text, primary_key=True),
        Column("at", Double, nullable=False),
        Column("tool", Text, nullable=False),
        Column("toolkit", Text),
        Column("version", Text),
        Column("agent", Text),
        Column("user_id", Text),
        Column("key_id", Text),
        Column("account_id", Text),
        Column("via", Text),
        Column("parent", Text),
        Column("successful", Boolean, nullable=False),
        Column("code", Text),
        Column("error", Text),
        Column("status", Integer),
        Column("duration_ms", Double, nullable=False),
        Column("output_bytes", BigInteger, nullable=False),
        Column("approved_by", Text),
        Column("arguments", Text),
        Column("request", Text),
        Column("reply", Text),
        Column("result", Text),
        Column("lot", Double, nullable=False),
    )
    op.create_index(
        "calls_by_time", "calls", ["at", "tool", "agent", "user_id", "successful", "lot", "duration_ms"]
    )
    op.create_index(
        "calls_by_tool",
        "calls",
        ["tool", "at", "agent", "user_id", "successful", "lot", "duration_ms", "output_bytes"],
    )
    op.create_table(
        "secrets",
        Column("id", Text, primary_key=True),
        Column("owner", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("toolkit", Text),
        Column("auth_config_id", Text),
        Column("alias", Text),
        Column("status", Text, nullable=False),
        Column("status_reason", Text),
        Column("callback_url", Text),
        Column("allow_private", Boolean, nullable=False),
        Column("expires_at", Double),
        Column("created_at", Double, nullable=False),
        Column("updated_at", Double, nullable=False),
        Column("sealed", LargeBinary),
    )
    op.create_index("secrets_by_name", "secrets", ["owner", "name"], unique=True)
    op.create_table(
        "tokens",
        Column("secret_id", Text, primary_key=True),
        Column("sealed", LargeBinary),
        Column("lease", Text),
        Column("lease_until", Double),
    )
    op.create_table(
        "approvals",
        Column("id", Text, primary_key=True),
        Column("fingerprint", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("tool", Text, nullable=False),
        Column("version", Text),
        Column("agent", Text, nullable=False),
        Column("user_id", Text),
        Column("account_id", Text),
        Column("self_approval", Boolean, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("expires_at", Double, nullable=False),
        Column("decided_by", Text),
        Column("decided_at", Double),
        Column("arguments", Text, nullable=False),
    )
    op.create_index("approvals_by_call", "approvals", ["fingerprint"])
    op.create_index("approvals_by_expiry", "approvals", ["expires_at"])
    op.create_table(
        "rate_hits",
        Column("bucket", Text, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_index("rate_hits_by_bucket", "rate_hits", ["bucket", "expires_at"])
