"""Small indexes of the log, so that its summaries need not read all of it."""

from alembic import op
from sqlalchemy import Boolean, column, text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    filters = ["at", "tool", "agent", "user_id", "successful"]
    failed, sampled = ~column("successful", Boolean), text("lot < 0.125")
    op.create_index("calls_failed", "calls", filters, sqlite_where=failed, postgresql_where=failed)
    op.create_index(
        "calls_sampled",
        "calls",
        [*filters, "lot", "duration_ms", "output_bytes"],
        sqlite_where=sampled,
        postgresql_where=sampled,
    )
