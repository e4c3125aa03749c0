"""What is published: the catalog of today, every version of each toolkit, and their files by hash."""

import time
from collections.abc import Callable, Collection

from msgspec import Struct
from sqlalchemy import ColumnElement, delete, func, select, tuple_, update

from toolcrib.core.errors import StoreError
from toolcrib.core.records import Version
from toolcrib.store.database import Database
from toolcrib.store.tables import blobs, catalogs, retired_versions, state, versions

_IN_ONE_QUERY = 500
_IS_LIVE = tuple_(versions.c.toolkit, versions.c.version).not_in(select(retired_versions))


class Signed(Struct, frozen=True):
    body: bytes
    signature: str | None


class Catalogs:
    def __init__(self, database: Database) -> None:
        self.database = database

    def generation(self) -> int:
        """Rises with each publication. 0 before the first."""
        with self.database.read() as connection:
            return connection.scalar(select(func.max(catalogs.c.generation))) or 0

    def latest(self) -> tuple[int, Signed] | None:
        with self.database.read() as connection:
            row = connection.execute(select(catalogs).order_by(catalogs.c.generation.desc()).limit(1)).first()
        return (row.generation, Signed(row.body, row.signature)) if row else None

    def publish(self, catalog: Signed) -> None:
        with self.database.transaction() as connection:
            generation = self.generation() + 1
            row = {"body": catalog.body, "signature": catalog.signature, "created_at": time.time()}
            connection.execute(catalogs.insert().values(generation=generation, **row))
            connection.execute(delete(catalogs).where(catalogs.c.generation < generation))
            self.database.note_change()

    def versions(self, toolkit: str | None = None) -> list[Version]:
        """Newest first."""
        return self._versions(_IS_LIVE, *([versions.c.toolkit == toolkit] if toolkit else []))

    def retired(self) -> list[Version]:
        """The versions of deleted toolkits."""
        return self._versions(~_IS_LIVE)

    def _versions(self, *where: ColumnElement[bool]) -> list[Version]:
        query = select(*(versions.c[name] for name in Version.__struct_fields__)).where(*where)
        with self.database.read() as connection:
            rows = connection.execute(query.order_by(versions.c.created_at.desc(), versions.c.version.desc()))
            return [Version(*row) for row in rows]

    def retire(self, toolkit: str) -> None:
        """Its versions are kept, and can no longer be listed or run."""
        live = select(versions.c.toolkit, versions.c.version).where(versions.c.toolkit == toolkit, _IS_LIVE)
        with self.database.transaction() as connection:
            connection.execute(retired_versions.insert().from_select(["toolkit", "version"], live))

    def version(self, toolkit: str, version: str) -> Signed | None:
        query = select(versions.c.body, versions.c.signature).filter_by(toolkit=toolkit, version=version)
        with self.database.read() as connection:
            row = connection.execute(query.where(_IS_LIVE)).first()
        return Signed(*row) if row else None

    def add_version(self, toolkit: str, version: str, digest: str, content: Signed) -> None:
        row = {
            "body": content.body,
            "signature": content.signature,
            "created_at": time.time(),
            "withdrawn": False,
        }
        with self.database.transaction() as connection:
            for table in (retired_versions, versions):  # a lock file may ask for a retired one again
                connection.execute(delete(table).filter_by(toolkit=toolkit, version=version))
            connection.execute(versions.insert().values(toolkit=toolkit, version=version, hash=digest, **row))

    def set_withdrawn(self, toolkit: str, version: str, withdrawn: bool) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                update(versions).filter_by(toolkit=toolkit, version=version).values(withdrawn=withdrawn)
            )

    def blob(self, digest: str) -> bytes:
        with self.database.read() as connection:
            content: bytes | None = connection.scalar(select(blobs.c.content).where(blobs.c.hash == digest))
        if content is None:
            raise StoreError(f"The store lacks the file {digest}. Run `toolcrib sync`, or restore a backup.")
        return content

    def add_blobs(self, digests: Collection[str], read: Callable[[str], bytes]) -> None:
        """Only those that are not stored yet are read."""
        wanted = sorted(set(digests))
        with self.database.transaction() as connection:
            for start in range(0, len(wanted), _IN_ONE_QUERY):
                some = wanted[start : start + _IN_ONE_QUERY]
                stored = set(connection.scalars(select(blobs.c.hash).where(blobs.c.hash.in_(some))))
                if rows := [
                    {"hash": digest, "content": read(digest)} for digest in some if digest not in stored
                ]:
                    connection.execute(self.database.insert(blobs).on_conflict_do_nothing(), rows)

    def workspace(self) -> str | None:
        """The id of the workspace that this store belongs to."""
        return self._state("workspace")

    def environment(self) -> str | None:
        """The one under which it is published."""
        return self._state("environment")

    def belong_to(self, **values: str | None) -> None:
        """A `workspace`, an `environment` or both."""
        with self.database.transaction() as connection:
            for name, value in values.items():
                insert = self.database.insert(state).values(name=name, value=value or "")
                connection.execute(
                    insert.on_conflict_do_update(index_elements=["name"], set_={"value": value or ""})
                )

    def _state(self, name: str) -> str | None:
        with self.database.read() as connection:
            found: str | None = connection.scalar(select(state.c.value).where(state.c.name == name))
        return found or None
