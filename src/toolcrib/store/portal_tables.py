"""The tables of people and their sign-ins. A change here needs the same change in a migration."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text

from toolcrib.store.tables import metadata

# Nobody is ever deleted, so a name never passes to someone else with its toolkits, secrets and calls.
people = Table(
    "people",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("enabled", Boolean, nullable=False),
    Column("password", Text),  # an Argon2 hash
    Column("subject", Text),  # the OpenID provider's issuer and subject
    Column("epoch", Integer, nullable=False),  # raising it signs the person out everywhere
    Column("created_at", Double, nullable=False),
    Column("signed_in_at", Double),
    Column("email", Text),
    Column("private_origins", Text),  # with spaces between them
    Index("people_by_subject", "subject", unique=True),
)

# A person's consent to one MCP client for one agent, with the hashes of its tokens.
consents = Table(
    "consents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", Text, nullable=False),
    Column("agent", Text, nullable=False),
    Column("resource", Text, nullable=False),
    Column("client_id", Text, nullable=False),
    Column("client_name", Text, nullable=False),
    Column("access", Text),
    Column("access_until", Double),
    Column("refresh", Text),
    Column("spent_refresh", Text),
    Column("expires_at", Double, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("renewed_at", Double, nullable=False),
    Index("consents_by_person", "person"),
)
