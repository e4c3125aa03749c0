"""Approval by rule, an audit trail that says what changed, and a log that knows of failed inner calls."""

import json

from alembic import op
from sqlalchemy import Boolean, Column, Integer, Text, column, false, text, true

revision = "0006"
down_revision = "0005"

_TEXTS = {
    "audit": ("name", "via", "changes"),
    "approvals": ("toolkit", "requests", "rules", "approvers", "signatures", "reason", "log_id"),
    "people": ("email", "private_origins"),
    "api_keys": ("created_by",),
}
_BACKFILL = (
    """UPDATE api_keys SET created_by = COALESCE(made_by,
    (SELECT MIN(actor) FROM audit WHERE action = 'key.create' AND target = api_keys.id))""",
    """UPDATE audit SET name = (SELECT name FROM api_keys WHERE api_keys.id = audit.target)
    WHERE action LIKE 'key.%'""",
    """UPDATE calls SET failed_inside = (SELECT COUNT(*) FROM calls AS inside WHERE inside.parent = calls.id
    AND NOT inside.successful AND inside.code <> 'approval_required') WHERE id IN (SELECT parent FROM calls
    WHERE parent IS NOT NULL AND NOT successful AND code <> 'approval_required')""",
)


def upgrade() -> None:
    for table, names in _TEXTS.items():
        for name in names:
            op.add_column(table, Column(name, Text))
    op.add_column("approvals", Column("by_toolkit", Boolean, nullable=False, server_default=false()))
    op.add_column("approvals", Column("log_payloads", Boolean, nullable=False, server_default=true()))
    op.create_index("approvals_by_time", "approvals", ["created_at"])
    op.add_column("calls", Column("failed_inside", Integer))
    _rebuild_log_indexes()
    for statement in _BACKFILL:
        op.execute(statement)
    approved = op.get_bind().execute(
        text("SELECT id, decided_by, decider FROM approvals WHERE status = 'approved'")
    )
    for id, by, decider in approved.all():
        signed = {"id": id, "signatures": json.dumps([{"by": by or "", "decider": decider}])}
        op.get_bind().execute(text("UPDATE approvals SET signatures = :signatures WHERE id = :id"), signed)
    op.drop_column("approvals", "decider")


def _rebuild_log_indexes() -> None:
    for name in ("calls_by_time", "calls_by_tool", "calls_failed", "calls_sampled"):
        op.drop_index(name, "calls")
    others = ["agent", "user_id", "successful", "code", "failed_inside", "parent"]
    filters, measures = ["at", "tool", *others], ["lot", "duration_ms", "output_bytes"]
    op.create_index("calls_by_time", "calls", [*filters, *measures[:2]])
    op.create_index("calls_by_tool", "calls", ["tool", "at", *others, *measures])
    partial = {
        "calls_failed": (filters, ~column("successful", Boolean) | column("failed_inside").is_not(None)),
        "calls_sampled": ([*filters, *measures], text("lot < 0.125")),
        "calls_inner": (["parent", "at", "tool", "agent", "user_id"], text("parent IS NOT NULL")),
    }
    for name, (columns, where) in partial.items():
        op.create_index(name, "calls", columns, sqlite_where=where, postgresql_where=where)
