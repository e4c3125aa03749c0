"""Each subscription's deliveries, and every attempt at them."""

import time
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, func, select, update

from toolcrib.core.events import Delivery, DeliveryAttempt, DeliveryStatus, Event
from toolcrib.store.database import Database
from toolcrib.store.event_tables import deliveries, events, subscriptions
from toolcrib.store.events import event_of

KEPT_ATTEMPTS = 60

_ATTEMPTS = msgspec.json.Decoder(tuple[DeliveryAttempt, ...])
_IS_PENDING = deliveries.c.status == "pending"
_IS_THEIRS = deliveries.c.subscription_id == bindparam("subscription")
_NEXT_DUE = (
    select(func.min(deliveries.c.due_at))
    .where(deliveries.c.subscription_id == subscriptions.c.id, _IS_PENDING)
    .scalar_subquery()
)
_WITH_WORK = (
    select(subscriptions.c.id)
    .where(subscriptions.c.enabled, bindparam("now") >= _NEXT_DUE)
    .order_by(_NEXT_DUE)
)
_DUE = (
    select(*deliveries.c["begun_at", "tries", "attempts"], events)
    .join_from(deliveries, events, deliveries.c.position == events.c.position)
    .where(_IS_THEIRS, _IS_PENDING, deliveries.c.due_at <= bindparam("now"))
    .order_by(deliveries.c.due_at)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True, of=deliveries)
)
_LEASE = update(deliveries).where(_IS_THEIRS, deliveries.c.position.in_(bindparam("all", expanding=True)))
# One that was sent again meanwhile has begun anew, and stays pending.
_SETTLE = update(deliveries).where(
    _IS_THEIRS,
    _IS_PENDING,
    deliveries.c.position == bindparam("one"),
    deliveries.c.begun_at == bindparam("begun"),
)


class DueDelivery(Struct, frozen=True):
    position: int
    event: Event  # without its data
    data: str
    begun_at: float
    tries: int
    attempts: str


class Settled(Struct, frozen=True):
    owed: DueDelivery
    attempt: DeliveryAttempt
    status: DeliveryStatus
    due_at: float | None = None


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def with_work(self) -> list[str]:
        """Subscriptions, the one that has waited longest first."""
        with self._database.read() as connection:
            return list(connection.scalars(_WITH_WORK, {"now": time.time()}))

    def exchange(self, id: str, settled: Sequence[Settled], most: int, lease: float) -> list[DueDelivery]:
        """Notes what was attempted, and takes more that is due. Nobody else is given those for `lease` seconds."""
        now, whose = time.time(), {"subscription": id}
        with self._database.transaction(fsync=False) as connection:
            if settled:
                connection.execute(_SETTLE, [whose | _values(each) for each in settled])
            rows = connection.execute(_DUE, whose | {"now": now, "most": most}).all() if most else []
            if rows:
                connection.execute(
                    _LEASE, whose | {"all": [row.position for row in rows], "due_at": now + lease}
                )
        return [
            DueDelivery(
                row.position, event_of(row, with_data=False), row.data, row.begun_at, row.tries, row.attempts
            )
            for row in rows
        ]

    def find(
        self,
        *,
        subscription_id: str | None = None,
        position: int | None = None,
        status: str | None = None,
        before: int | None = None,
        limit: int | None = None,
    ) -> list[Delivery]:
        """Newest first."""
        given = {"subscription_id": subscription_id, "position": position, "status": status}
        query = (
            select(deliveries, events.c.id)
            .join_from(deliveries, events, deliveries.c.position == events.c.position)
            .where(*(deliveries.c[name] == value for name, value in given.items() if value is not None))
            .where(*[deliveries.c.position < before] if before else ())
            .order_by(deliveries.c.position.desc())
            .limit(limit)
        )
        with self._database.read() as connection:
            return [
                Delivery(
                    subscription_id=row.subscription_id,
                    event_id=row.id,
                    status=row.status,
                    next_attempt_at=row.due_at,
                    attempts=_ATTEMPTS.decode(row.attempts),
                )
                for row in connection.execute(query)
            ]

    def begin_again(self, subscription_id: str, position: int | None) -> int:
        """That one, or with no position each that has failed."""
        which = deliveries.c.status == "failed" if position is None else deliveries.c.position == position
        again = update(deliveries).filter_by(subscription_id=subscription_id).where(which)
        now = time.time()
        with self._database.transaction() as connection:
            return connection.execute(
                again.values(status="pending", due_at=now, begun_at=now, tries=0)
            ).rowcount

    def backlog(self) -> dict[tuple[str, str], tuple[int, float]]:
        """For each subscription and each of `pending` and `failed`: how many, and when the oldest was begun."""
        by = deliveries.c["subscription_id", "status"]
        query = (
            select(*by, func.count(), func.min(deliveries.c.begun_at))
            .where(deliveries.c.subscription_id.in_(select(subscriptions.c.id)))
            .where(deliveries.c.status.in_(("pending", "failed")))
            .group_by(*by)
        )
        with self._database.read() as connection:
            return {(row[0], row[1]): (row[2], row[3]) for row in connection.execute(query)}


def _values(settled: Settled) -> dict[str, object]:
    owed = settled.owed
    attempts = (*_ATTEMPTS.decode(owed.attempts), settled.attempt)[-KEPT_ATTEMPTS:]
    return {
        "one": owed.position,
        "begun": owed.begun_at,
        "status": settled.status,
        "due_at": settled.due_at,
        "tries": owed.tries + 1,
        "attempts": msgspec.json.encode(attempts).decode(),
    }
