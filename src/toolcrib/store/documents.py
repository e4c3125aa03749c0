"""What is written in the portal: one document a toolkit or agent, with a revision against lost updates."""

import time
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, delete, select

from toolcrib.core.tool import Json
from toolcrib.store.database import Database
from toolcrib.store.tables import documents

# An edition is a toolkit's document as it stood when a version was made. Its id is `toolkit@version`.
Kind = Literal["toolkit", "agent", "edition"]


class Draft(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A tool file or agent file, with what a workspace would keep beside it."""

    file: Json
    attachments: dict[str, str] = {}  # the description and the logo: name -> content hash
    slugs: dict[str, str] = {}  # as in the lock file
    origins: tuple[str, ...] = ()  # likewise
    private_origins: tuple[str, ...] = ()  # those that an admin allowed
    personal_secret: bool = False  # `secret` and `oauth` name the owner's, not the organization's
    by_admin: bool = False


class Document(Struct, frozen=True, kw_only=True):
    kind: Kind
    id: str
    owner: str | None
    revision: int
    updated_at: float
    updated_by: str | None
    draft: Draft

    @property
    def slug(self) -> str:
        return self.id.rpartition("/")[2]


def _named(kind: Kind, id: str) -> ColumnElement[bool]:
    return (documents.c.kind == kind) & (documents.c.id == id)


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: Kind, id: str) -> Document | None:
        return next(iter(self._find(_named(kind, id))), None) if id.isprintable() else None

    def all(self, kind: Kind) -> list[Document]:
        return self._find(documents.c.kind == kind)

    def put(self, kind: Kind, id: str, owner: str | None, draft: Draft, revision: int, by: str) -> None:
        row = {
            "revision": revision,
            "updated_at": time.time(),
            "updated_by": by,
            "body": msgspec.json.encode(draft).decode(),
        }
        insert = self._database.insert(documents).values(kind=kind, id=id, owner=owner, **row)
        with self._database.transaction() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["kind", "id"], set_=row))

    def delete(self, kind: Kind, id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(documents).where(_named(kind, id)))

    def _find(self, where: ColumnElement[bool]) -> list[Document]:
        query = select(documents).where(where).order_by(documents.c.id)
        with self._database.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
        return [Document(draft=msgspec.json.decode(row.pop("body"), type=Draft), **row) for row in rows]
