"""Events, in one order that every reader sees alike.

A PostgreSQL sequence would not do: its numbers commit out of order, so a reader who has seen 8 could miss 7 for good.
Positions come from a counter's row, which stays locked until the transaction ends. So they commit in order.
"""

import time
from collections.abc import Collection, Sequence
from secrets import token_hex
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, or_, select

from toolcrib.core.documents import parse_json
from toolcrib.core.events import Event, event_id
from toolcrib.core.large_json import encode_json
from toolcrib.store.database import Database
from toolcrib.store.event_tables import FAILED, counters, deliveries, events
from toolcrib.store.subscriptions import Subscriptions

PAGE_BYTES = 8 * 1024 * 1024
_AT_ONCE = 500  # rows in one statement
_COUNTER = "events"
_PLAIN = ("trigger", "toolkit", "trigger_id", "user_id", "account_id", "agent", "private_to", "error")
_LATEST = select(counters.c.value).where(counters.c.name == _COUNTER)
_KNOWN = select(events.c.repeat_key).where(events.c.repeat_key.in_(bindparam("keys", expanding=True)))


class NewEvent(Struct, frozen=True):
    """Its data is encoded already, so that the lock is not held for that."""

    event: Event
    data: str
    repeat_key: str | None = None

    @classmethod
    def of(cls, event: Event, repeat_key: str | None = None) -> "NewEvent":
        return cls(msgspec.structs.replace(event, data={}), encode_json(event.data).decode(), repeat_key)


class EventFilter(Struct, frozen=True, kw_only=True):
    users: Collection[str | None] | None = None  # None among them is the organization
    triggers: Collection[str] | None = None  # in lower case
    trigger_id: str | None = None
    failed: bool = False

    def conditions(self) -> list[ColumnElement[bool]]:
        where: list[ColumnElement[bool]] = [FAILED if self.failed else ~FAILED]
        if self.users is not None:
            where.append(or_(*(events.c.user_id == user for user in self.users)))
        if self.triggers is not None:
            where.append(func.lower(events.c.trigger).in_(self.triggers))
        if self.trigger_id:
            where.append(events.c.trigger_id == self.trigger_id)
        return where


def event_of(row: Any, *, with_data: bool = True) -> Event:
    return Event(
        id=row.id,
        at=row.at,
        arguments=msgspec.json.decode(row.arguments),
        data=parse_json(row.data) if with_data else {},
        **{name: getattr(row, name) for name in _PLAIN},
    )


class Events:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._subscriptions = Subscriptions(database)
        insert = database.insert(counters)
        self._count = insert.on_conflict_do_update(
            index_elements=["name"], set_={"value": counters.c.value + insert.excluded.value}
        ).returning(counters.c.value)

    def add(self, new: Sequence[NewEvent]) -> set[str]:
        """Stores those that are no repeats, each with its deliveries. Gives the subscriptions that have work."""
        if not new:
            return set()
        with self._database.transaction() as connection:
            last = connection.execute(self._count, {"name": _COUNTER, "value": len(new)}).scalar_one()
            known, now = self._known_keys(connection, new), time.time()
            subscribed = self._subscriptions.concerning({each.event.user_id for each in new})
            rows, owed = [], []
            for position, each in enumerate(new, last - len(new) + 1):
                if each.repeat_key in known:
                    continue
                if each.repeat_key:
                    known.add(each.repeat_key)
                event = each.event
                rows.append(
                    {name: getattr(event, name) for name in _PLAIN}
                    | {"position": position, "id": event_id(position, token_hex(6)), "at": now}
                    | {"repeat_key": each.repeat_key, "data": each.data}
                    | {"arguments": msgspec.json.encode(event.arguments).decode()}
                )
                owed += [
                    {"position": position, "subscription_id": subscription.id, "status": "pending"}
                    | {"due_at": now, "begun_at": now, "tries": 0, "attempts": "[]"}
                    for subscription in subscribed
                    if not event.error and subscription.wants(event)
                ]
            for table, values in ((events, rows), (deliveries, owed)):
                if values:
                    connection.execute(table.insert(), values)
        return {str(each["subscription_id"]) for each in owed}

    def _known_keys(self, connection: Connection, new: Sequence[NewEvent]) -> set[str]:
        keys = [each.repeat_key for each in new if each.repeat_key]
        return {
            key
            for start in range(0, len(keys), _AT_ONCE)
            for key in connection.scalars(_KNOWN, {"keys": keys[start : start + _AT_ONCE]})
        }

    def latest(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(_LATEST) or 0

    def page(
        self, wanted: EventFilter, after: int, until: int, limit: int, *, newest_first: bool = False
    ) -> tuple[list[Event], bool]:
        """Of the positions past `after` and up to `until`. With them, whether more may follow."""
        query = (
            select(events)
            .where(events.c.position > after, events.c.position <= until, *wanted.conditions())
            .order_by(events.c.position.desc() if newest_first else events.c.position)
            .limit(limit)
        )
        if wanted.failed or limit > 101:  # PostgreSQL's driver would otherwise fetch them all at once
            query = query.execution_options(yield_per=4 if wanted.failed else 100)
        found, size = [], 0
        with self._database.read() as connection, connection.execute(query) as rows:
            for row in rows:
                found.append(event_of(row))
                if (size := size + len(row.data)) > PAGE_BYTES:
                    return found, True
        return found, len(found) == limit

    def get(self, position: int) -> Event | None:
        with self._database.read() as connection:
            row = connection.execute(select(events).where(events.c.position == position)).first()
        return event_of(row) if row else None

    def take_failed(self, position: int) -> tuple[bool, str | None]:
        """Deletes it. Gives whether it was still there, and its repeat key."""
        taken = delete(events).where(events.c.position == position, FAILED).returning(events.c.repeat_key)
        with self._database.transaction() as connection:
            row = connection.execute(taken).first()
        return row is not None, row[0] if row else None

    def note_error(self, position: int, error: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                events.update().where(events.c.position == position, FAILED).values(error=error)
            )

    def count_failed(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(select(func.count()).select_from(events).where(FAILED)) or 0

    def forget(self, *, toolkit: str | None = None, agent: str | None = None) -> None:
        """Those of a toolkit or agent that is gone are left to those who see everything. A namesake reads none."""
        column, name = (events.c.toolkit, toolkit) if toolkit else (events.c.agent, agent)
        with self._database.transaction() as connection:
            connection.execute(events.update().where(column == name).values({column: f"{name} (deleted)"}))

    def prune(self, before: float) -> int:
        """A few at a time, so that no writer waits long. One that is still being delivered stays."""
        is_owed = select(1).where(
            deliveries.c.position == events.c.position, deliveries.c.status == "pending"
        )
        is_overdue = events.c.at < before - 2 * 86400  # its subscription is paused
        old = select(events.c.position).where(events.c.at < before, is_overdue | ~is_owed.exists())
        with self._database.read() as connection:
            positions = list(connection.scalars(old.limit(_AT_ONCE)))
        if positions:
            with self._database.transaction(fsync=False) as connection:
                for table in (deliveries, events):
                    connection.execute(delete(table).where(table.c.position.in_(positions)))
        return len(positions)
