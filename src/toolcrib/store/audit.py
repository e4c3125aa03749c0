"""The audit trail: who changed what. It is only ever added to."""

import time
from typing import Any

import msgspec
from sqlalchemy import insert, select

from toolcrib.core.log_records import AuditRecord
from toolcrib.store.database import Database
from toolcrib.store.tables import audit


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, actor: str | None, action: str, target: str | None = None, detail: Any = None) -> None:
        """Call it in the change's own transaction. `detail` is anything JSON, and never a secret's value."""
        self._database.note_change()
        row = {"actor": actor, "action": action, "target": target}
        text = None if detail is None else msgspec.json.encode(detail).decode()
        with self._database.transaction() as connection:
            connection.execute(insert(audit).values(at=time.time(), detail=text, **row))

    def find(
        self,
        *,
        actor: str | None = None,
        action: str | None = None,
        target: str | None = None,
        since: float | None = None,
        before: int | None = None,
        limit: int = 50,
    ) -> list[AuditRecord]:
        """Newest first. `action` may be the part before the dot. `before` is the last id of the page before."""
        wanted = {"actor": actor, "target": target}
        query = select(audit).filter_by(**{name: value for name, value in wanted.items() if value})
        if action:
            within = audit.c.action.startswith(f"{action}.", autoescape=True)
            query = query.where((audit.c.action == action) | within)
        if since is not None:
            query = query.where(audit.c.at >= since)
        if before is not None:
            query = query.where(audit.c.id < before)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(audit.c.id.desc()).limit(limit)).all()
        return [
            AuditRecord(
                row.id, row.at, row.actor, row.action, row.target, msgspec.json.decode(row.detail or "null")
            )
            for row in rows
        ]
