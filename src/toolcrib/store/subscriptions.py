"""The URLs that events are sent to."""

import time
from collections.abc import Collection
from functools import lru_cache

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, bindparam, delete, select, update

from toolcrib.core.events import Subscription
from toolcrib.store.database import Database
from toolcrib.store.event_tables import deliveries, subscriptions

_CONCERNING = select(subscriptions.c.body).where(
    subscriptions.c.user_id.is_(None) | subscriptions.c.user_id.in_(bindparam("users", expanding=True))
)


@lru_cache(maxsize=1024)
def _decoded(body: str) -> Subscription:
    return msgspec.json.decode(body, type=Subscription)


class Subscriptions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _find(self, *where: ColumnElement[bool]) -> list[Subscription]:
        with self._database.read() as connection:
            found = map(_decoded, connection.scalars(select(subscriptions.c.body).where(*where)))
            return sorted(found, key=lambda each: each.created_at)

    def all(self, user_id: str | None = None) -> list[Subscription]:
        return self._find(*[subscriptions.c.user_id == user_id] * bool(user_id))

    def get(self, id: str) -> Subscription | None:
        return next(iter(self._find(subscriptions.c.id == id)), None) if id.isprintable() else None

    def concerning(self, users: Collection[str | None]) -> list[Subscription]:
        """Also those that are paused, whose deliveries wait."""
        with self._database.read() as connection:
            return list(map(_decoded, connection.scalars(_CONCERNING, {"users": list(filter(None, users))})))

    def put(self, subscription: Subscription) -> Subscription:
        subscription = replace(subscription, updated_at=time.time(), secret=None)
        values = {"enabled": subscription.enabled, "body": msgspec.json.encode(subscription).decode()}
        insert = self._database.insert(subscriptions).values(
            id=subscription.id, user_id=subscription.user_id, **values
        )
        with self._database.transaction() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
            self._database.note_change()
        return subscription

    def sealed(self, id: str) -> bytes | None:
        with self._database.read() as connection:
            sealed: bytes | None = connection.scalar(select(subscriptions.c.sealed).filter_by(id=id))
        return sealed

    def set_sealed(self, id: str, sealed: bytes) -> None:
        with self._database.transaction() as connection:
            connection.execute(update(subscriptions).filter_by(id=id).values(sealed=sealed))

    def delete(self, id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(subscriptions).filter_by(id=id))
            connection.execute(delete(deliveries).filter_by(subscription_id=id))
