"""What is written in the portal: one document a toolkit or agent, with a revision against lost updates."""

import time

import msgspec
from sqlalchemy import ColumnElement, delete, select

from toolcrib.core.drafts import Document, DocumentKind, Draft
from toolcrib.store.database import Database
from toolcrib.store.tables import documents


def _named(kind: DocumentKind, id: str) -> ColumnElement[bool]:
    return (documents.c.kind == kind) & (documents.c.id == id)


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: DocumentKind, id: str) -> Document | None:
        return next(iter(self._find(_named(kind, id))), None) if id.isprintable() else None

    def all(self, kind: DocumentKind) -> list[Document]:
        return self._find(documents.c.kind == kind)

    def put(
        self, kind: DocumentKind, id: str, owner: str | None, draft: Draft, revision: int, by: str
    ) -> None:
        row = {
            "revision": revision,
            "updated_at": time.time(),
            "updated_by": by,
            "body": msgspec.json.encode(draft).decode(),
        }
        insert = self._database.insert(documents).values(kind=kind, id=id, owner=owner, **row)
        with self._database.transaction() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["kind", "id"], set_=row))

    def delete(self, kind: DocumentKind, id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(documents).where(_named(kind, id)))

    def _find(self, where: ColumnElement[bool]) -> list[Document]:
        query = select(documents).where(where).order_by(documents.c.id)
        with self._database.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
        return [Document(draft=msgspec.json.decode(row.pop("body"), type=Draft), **row) for row in rows]
