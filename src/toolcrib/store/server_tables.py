"""The server's tables. A change here needs the same change in a migration."""

from sqlalchemy import Boolean, Column, Double, Index, Table, Text

from toolcrib.store.tables import metadata

keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text, nullable=False),
    Column("hint", Text, nullable=False),  # its last characters, to tell it from others
    Column("name", Text, nullable=False),
    Column("owner", Text),
    Column("agent", Text),
    Column("user_id", Text),
    Column("admin", Boolean, nullable=False),
    Column("approver", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("revoked_at", Double),
    Column("made_by", Text),
    Column("created_by", Text),
    Index("api_keys_by_hash", "hash", unique=True),
)

auth_configs = Table(
    "auth_configs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("toolkit", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("scheme", Text, nullable=False),
    Column("managed", Boolean, nullable=False),
    Column("oauth", Text),  # the secret that holds its own OAuth application
    Column("enabled", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
)
