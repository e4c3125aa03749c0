"""Every table. Times are seconds since the epoch. A change here needs the same change in a migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    literal_column,
    true,
)

REVISION = "0008"  # the newest migration

metadata = MetaData()

state = Table(
    "state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

blobs = Table(
    "blobs",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("toolkit", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("hash", Text, nullable=False),
    Column("signature", Text),
    Column("created_at", Double, nullable=False),
    Column("withdrawn", Boolean, nullable=False, default=False),
    Column("body", LargeBinary, nullable=False),  # last, so that SQLite reads the rest without it
)

# The numbers that deleted toolkits used. None is given again, so an old pin never runs another toolkit.
retired_versions = Table(
    "retired_versions",
    metadata,
    Column("toolkit", Text, primary_key=True),
    Column("version", Text, primary_key=True),
)

catalogs = Table(
    "catalogs",
    metadata,
    Column("generation", Integer, primary_key=True, autoincrement=False),
    Column("signature", Text),
    Column("created_at", Double, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("owner", Text),
    Column("revision", Integer, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("updated_by", Text),
    Column("body", Text, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    Column("actor", Text),
    Column("action", Text, nullable=False),
    Column("target", Text),
    Column("detail", Text),
    Column("name", Text),
    Column("via", Text),
    Column("changes", Text),
    Index("audit_by_time", "at"),
)

tickets = Table(
    "tickets",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("expires_at", Double, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Index("tickets_by_expiry", "expires_at"),
)

# The two indexes hold all that filters and figures read, so that neither touches the wide rows.
calls = Table(
    "calls",
    metadata,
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
    Column("lot", Double, nullable=False),  # random in [0, 1): `lot < share` is an even sample
    Column("private_to", Text),
    Column("environment", Text),
    Column("failed_inside", Integer),
)
_OTHERS = calls.c["agent", "user_id", "successful", "code", "failed_inside", "parent"]
_FILTERS = [*calls.c["at", "tool"], *_OTHERS]
Index("calls_by_time", *_FILTERS, *calls.c["lot", "duration_ms"])
Index("calls_by_tool", *calls.c["tool", "at"], *_OTHERS, *calls.c["lot", "duration_ms", "output_bytes"])
# A query gets one of these small indexes only if it holds the same condition, with no parameter in it.
# The migrations give PostgreSQL the same conditions. Naming that database here would load its dialect for everyone.
SAMPLED_SHARE = 0.125
SAMPLED, INNER = calls.c.lot < literal_column(str(SAMPLED_SHARE)), calls.c.parent.is_not(None)
TROUBLED = ~calls.c.successful | calls.c.failed_inside.is_not(None)
Index("calls_failed", *_FILTERS, sqlite_where=TROUBLED)
Index(
    "calls_inner",
    *calls.c["parent", "at", "tool", "agent", "user_id"],
    sqlite_where=INNER,
)
Index(
    "calls_sampled",
    *_FILTERS,
    *calls.c["lot", "duration_ms", "output_bytes"],
    sqlite_where=SAMPLED,
)

# A row with an owner is that user's. One with a toolkit too is a connected account, named by its id.
secrets = Table(
    "secrets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),  # empty for the organization, so that the index is unique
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
    Column("personal", Boolean, nullable=False, server_default=false()),
    Column("variables", Text),  # a JSON object
    Column("rejected_at", Double),
    Index("secrets_by_name", "owner", "name", unique=True),
    Index("secrets_by_toolkit", "toolkit", "owner"),
    Index("secrets_by_time", "created_at"),
    Index("secrets_by_expiry", "expires_at"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("secret_id", Text, primary_key=True),
    Column("sealed", LargeBinary),
    Column("lease", Text),  # whoever is asking for a new token now
    Column("lease_until", Double),
)

approvals = Table(
    "approvals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("version", Text),
    Column("agent", Text, nullable=False),  # empty where the call had none
    Column("user_id", Text),
    Column("account_id", Text),
    Column("self_approval", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("decided_by", Text),
    Column("decided_at", Double),
    Column("arguments", Text, nullable=False),
    Column("toolkit", Text),
    Column("requests", Text),
    Column("rules", Text),
    Column("by_toolkit", Boolean, nullable=False, server_default=false()),
    Column("approvers", Text),
    Column("signatures", Text),
    Column("reason", Text),
    Column("log_id", Text),
    Column("log_payloads", Boolean, nullable=False, server_default=true()),
    Index("approvals_by_time", "created_at"),
    Index("approvals_by_call", "fingerprint"),
    Index("approvals_by_expiry", "expires_at"),
)

rate_hits = Table(
    "rate_hits",
    metadata,
    Column("bucket", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index("rate_hits_by_bucket", "bucket", "expires_at"),
)
