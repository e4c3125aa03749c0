"""The audit trail: who changed what. It is only ever added to."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, func, insert, select

from toolcrib.core.log_records import AuditFilter, AuditRecord, FieldChange
from toolcrib.store.database import Database
from toolcrib.store.log_filters import in_any_case
from toolcrib.store.tables import audit

PAGE_ROWS = 250
MOST_OFFERED = 20_000  # rows, from which a filter's values are taken
EVERY_CHANGE = AuditFilter()


def _conditions(connection: Connection, wanted: AuditFilter) -> Iterator[ColumnElement[bool]]:
    def starts(name: str, text: str) -> ColumnElement[bool]:
        return func.lower(audit.c[name]).startswith(text.lower(), autoescape=True)

    if actor := wanted.actor:
        yield (
            in_any_case(connection, audit.c.actor, actor)
            | starts("actor", f"{actor} (")
            | starts("actor", f"key {actor} (")
        )
    if action := wanted.action:
        yield (audit.c.action == action.lower()) | starts("action", f"{action}.")
    if target := wanted.target:
        yield in_any_case(connection, audit.c.target, target) | in_any_case(connection, audit.c.name, target)
    if wanted.via:
        yield audit.c.via == wanted.via.lower()
    if wanted.since is not None:
        yield audit.c.at >= wanted.since
    if wanted.until is not None:
        yield audit.c.at < wanted.until


def _storable(text: str | None) -> str | None:
    return text and text.encode(errors="replace").decode().replace("\0", "\ufffd")


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        actor: str | None,
        action: str,
        target: str | None = None,
        detail: Any = None,
        *,
        name: str | None = None,
        via: str | None = None,
        changes: Sequence[FieldChange] = (),
    ) -> None:
        """`detail` is anything JSON, and never a secret's value."""
        row = {
            "actor": _storable(actor),
            "action": action,
            "target": _storable(target),
            "name": _storable(name),
            "via": via,
        }
        texts = {"detail": detail, "changes": changes or None}
        row |= {
            key: None if value is None else msgspec.json.encode(value).decode()
            for key, value in texts.items()
        }
        with self._database.transaction() as connection:
            connection.execute(insert(audit).values(at=time.time(), **row))

    def find(
        self, wanted: AuditFilter = EVERY_CHANGE, *, before: int | None = None, limit: int = 50
    ) -> list[AuditRecord]:
        """Newest first. `before` is the last id of the page before."""
        with self._database.read() as connection:
            older = () if before is None else (audit.c.id < before,)
            query = select(audit).where(*_conditions(connection, wanted), *older)
            rows = connection.execute(query.order_by(audit.c.id.desc()).limit(limit)).all()
        return [
            AuditRecord(
                *(
                    row.id,
                    row.at,
                    row.actor,
                    row.action,
                    row.target,
                    msgspec.json.decode(row.detail or "null"),
                ),
                *(row.name, row.via, msgspec.json.decode(row.changes or "[]", type=tuple[FieldChange, ...])),
            )
            for row in rows
        ]

    def pages(self, wanted: AuditFilter) -> Iterator[list[AuditRecord]]:
        before = None
        while page := self.find(wanted, before=before, limit=PAGE_ROWS):
            yield page
            before = page[-1].id

    def values(self) -> dict[str, list[str]]:
        """Those of the newest rows, for a filter to offer."""
        target = func.coalesce(audit.c.name, audit.c.target).label("target")
        newest = (
            select(audit.c.actor, audit.c.action, target, audit.c.via)
            .order_by(audit.c.id.desc())
            .limit(MOST_OFFERED)
        )
        with self._database.read() as connection:
            rows = connection.execute(select(newest.subquery()).distinct()).all()
        return {
            name: sorted({row[index] for row in rows if row[index]}, key=str.lower)
            for index, name in enumerate(("actor", "action", "target", "via"))
        }
