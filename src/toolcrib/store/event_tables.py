"""The tables of triggers and events. A change here needs the same change in a migration."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from toolcrib.store.tables import metadata

# On SQLite only an INTEGER key is the row's own number, which saves an index.
_POSITION = BigInteger().with_variant(Integer, "sqlite")

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

enabled_triggers = Table(
    "enabled_triggers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("identity", Text, nullable=False),  # a hash of the trigger, user, account and arguments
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
    Column("lease", Text),  # whoever polls it, or talks to the service about its hook, now
    Column("lease_until", Double),
    Column("sealed", LargeBinary),
    Index("enabled_triggers_by_identity", "identity", unique=True),
    Index("enabled_triggers_by_path", "path", unique=True),
    Index("enabled_triggers_by_user", "user_id"),
    Index("enabled_triggers_by_next_poll", "next_poll_at"),
)

# Apart from its trigger's row, which is written at every poll.
poll_memories = Table(
    "poll_memories",
    metadata,
    Column("trigger_id", Text, primary_key=True),
    Column("since", Double, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("position", _POSITION, primary_key=True, autoincrement=False),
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
    Index("events_by_repeat_key", "repeat_key", unique=True),
    Index("events_by_user", "user_id", "position"),
    Index("events_by_time", "at"),
)
FAILED = events.c.error.is_not(None)
Index("events_failed", events.c.position, sqlite_where=FAILED)

subscriptions = Table(
    "subscriptions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text),
    Column("enabled", Boolean, nullable=False),
    Column("body", Text, nullable=False),
    Column("sealed", LargeBinary),
    Index("subscriptions_by_user", "user_id"),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("subscription_id", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("due_at", Double),  # of one that is pending. Whoever sends it moves this past the attempt's end.
    Column("begun_at", Double, nullable=False),
    Column("tries", Integer, nullable=False),  # since it was begun
    Column("attempts", Text, nullable=False),
    Index("deliveries_by_due_time", "subscription_id", "status", "due_at"),
)
