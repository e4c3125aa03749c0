"""People and their sign-ins."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "people",
        Column("name", Text, primary_key=True),
        Column("role", Text, nullable=False),
        Column("enabled", Boolean, nullable=False),
        Column("password", Text),
        Column("subject", Text),
        Column("epoch", Integer, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("signed_in_at", Double),
    )
    op.create_index("people_by_subject", "people", ["subject"], unique=True)
    op.create_table(
        "consents",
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
    )
    op.create_index("consents_by_person", "consents", ["person"])
