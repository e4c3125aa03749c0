"""Short-lived values that every server must see. An expired one is as good as absent."""

import time

from sqlalchemy import ColumnElement, delete, func, select

from toolcrib.core.clock import latest_end
from toolcrib.store.database import Database
from toolcrib.store.tables import tickets

PRUNE_EVERY_SECONDS = 300


def _named(kind: str, id: str) -> ColumnElement[bool]:
    return (tickets.c.kind == kind) & (tickets.c.id == id)


class ExpiringValues:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._prune_at = 0.0

    def put(self, kind: str, id: str, value: bytes, ttl: float) -> None:
        self._write(kind, id, value, ttl, replace_if=None)

    def put_surely(self, kind: str, id: str, value: bytes, ttl: float, what: str) -> None:
        """If the store fails, the value is stored when it is back."""
        self._database.pending.write(lambda: self.put(kind, id, value, ttl), what, len(value))

    def delete_surely(self, kind: str, id: str, what: str) -> None:
        self._database.pending.write(lambda: self.delete(kind, id), what)

    def claim(self, kind: str, id: str, value: bytes, ttl: float) -> bool:
        """Store the value unless a live one is there. Of any number who race, one gets True."""
        return self._write(kind, id, value, ttl, replace_if=tickets.c.expires_at <= time.time())

    def get(self, kind: str, id: str, ttl: float | None = None) -> bytes | None:
        """Give the `ttl` that it was stored with, if it must not last longer when the clock is set back."""
        query = select(tickets.c.value).where(_named(kind, id), tickets.c.expires_at > time.time())
        if ttl is not None:
            query = query.where(tickets.c.expires_at <= latest_end(ttl))
        with self._database.read() as connection:
            value: bytes | None = connection.scalar(query)
        return value

    def size(self, kind: str, id: str) -> int | None:
        query = select(func.length(tickets.c.value)).where(
            _named(kind, id), tickets.c.expires_at > time.time()
        )
        with self._database.read() as connection:
            size: int | None = connection.scalar(query)
        return size

    def ids(self, kind: str) -> list[str]:
        query = select(tickets.c.id).where(tickets.c.kind == kind, tickets.c.expires_at > time.time())
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def count(self, kind: str, prefix: str) -> int:
        """Of the live values whose id begins so."""
        query = select(func.count()).where(
            tickets.c.kind == kind, tickets.c.id.startswith(prefix), tickets.c.expires_at > time.time()
        )
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def take(self, kind: str, id: str) -> bytes | None:
        """Remove the value and return it. Of any number who race, one gets it."""
        live = delete(tickets).where(_named(kind, id), tickets.c.expires_at > time.time())
        with self._database.transaction() as connection:
            value: bytes | None = connection.scalar(live.returning(tickets.c.value))
        return value

    def delete(self, kind: str, id: str | None = None) -> None:
        """With no id, all of the kind."""
        with self._database.transaction() as connection:
            connection.execute(
                delete(tickets).where(tickets.c.kind == kind if id is None else _named(kind, id))
            )

    def prune(self) -> int:
        """Remove what has expired. Writing does so too, now and then."""
        self._prune_at = time.monotonic() + PRUNE_EVERY_SECONDS
        with self._database.transaction() as connection:
            return connection.execute(delete(tickets).where(tickets.c.expires_at <= time.time())).rowcount

    def _write(
        self, kind: str, id: str, value: bytes, ttl: float, replace_if: ColumnElement[bool] | None
    ) -> bool:
        if time.monotonic() >= self._prune_at:
            self.prune()
        insert = self._database.insert(tickets).values(
            kind=kind, id=id, value=value, expires_at=time.time() + ttl
        )
        upsert = insert.on_conflict_do_update(
            index_elements=["kind", "id"],
            set_={"value": insert.excluded.value, "expires_at": insert.excluded.expires_at},
            where=replace_if,
        )
        with self._database.transaction() as connection:
            return connection.scalar(upsert.returning(tickets.c.id)) is not None
