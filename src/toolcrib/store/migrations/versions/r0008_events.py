"""Enabled triggers, events, subscriptions and deliveries."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "counters",
        Column("name", Text, primary_key=True),
        Column("value", BigInteger, nullable=False),
    )
    op.create_table(
        "enabled_triggers",
        Column("id", Text, primary_key=True),
        Column("identity", Text, nullable=False),
        Column("trigger", Text, nullable=False),
        Column("toolkit", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("user_id", Text),
        Column("account_id", Text),
        Column("arguments", Text, nullable=False),
        Column("agent", Text),
        Column("member", Text),
        Column("privileged", Boolean, nullable=False),
        Column("enabled", Boolean, nullable=False),
        Column("is_withdrawn", Boolean, nullable=False),
        Column("path", Text),
        Column("url", Text),
        Column("hook_id", Text),
        Column("created_at", Double, nullable=False),
        Column("updated_at", Double, nullable=False),
        Column("next_poll_at", Double),
        Column("polled_at", Double),
        Column("failures", Integer, nullable=False),
        Column("error", Text),
        Column("lease", Text),
        Column("lease_until", Double),
        Column("sealed", LargeBinary),
    )
    op.create_index("enabled_triggers_by_identity", "enabled_triggers", ["identity"], unique=True)
    op.create_index("enabled_triggers_by_path", "enabled_triggers", ["path"], unique=True)
    op.create_index("enabled_triggers_by_user", "enabled_triggers", ["user_id"])
    op.create_index("enabled_triggers_by_next_poll", "enabled_triggers", ["next_poll_at"])
    op.create_table(
        "poll_memories",
        Column("trigger_id", Text, primary_key=True),
        Column("since", Double, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_table(
        "events",
        Column(
            "position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False
        ),
        Column("id", Text, nullable=False),
        Column("at", Double, nullable=False),
        Column("trigger", Text, nullable=False),
        Column("toolkit", Text),
        Column("trigger_id", Text),
        Column("user_id", Text),
        Column("account_id", Text),
        Column("agent", Text),
        Column("private_to", Text),
        Column("repeat_key", Text),
        Column("error", Text),
        Column("arguments", Text, nullable=False),
        Column("data", Text, nullable=False),
    )
    op.create_index("events_by_repeat_key", "events", ["repeat_key"], unique=True)
    op.create_index("events_by_user", "events", ["user_id", "position"])
    op.create_index("events_by_time", "events", ["at"])
    op.create_table(
        "subscriptions",
        Column("id", Text, primary_key=True),
        Column("user_id", Text),
        Column("enabled", Boolean, nullable=False),
        Column("body", Text, nullable=False),
        Column("sealed", LargeBinary),
    )
    op.create_index("subscriptions_by_user", "subscriptions", ["user_id"])
    op.create_table(
        "deliveries",
        Column("position", BigInteger, primary_key=True, autoincrement=False),
        Column("subscription_id", Text, primary_key=True),
        Column("status", Text, nullable=False),
        Column("due_at", Double),
        Column("begun_at", Double, nullable=False),
        Column("tries", Integer, nullable=False),
        Column("attempts", Text, nullable=False),
    )
    op.create_index("deliveries_by_due_time", "deliveries", ["subscription_id", "status", "due_at"])
    failed = text("error IS NOT NULL")
    op.create_index("events_failed", "events", ["position"], sqlite_where=failed, postgresql_where=failed)
    op.create_index("secrets_by_expiry", "secrets", ["expires_at"])
