"""Calls that wait for a person.

pending → approved → used, or pending → denied. One that is pending or approved past its time is expired.
"""

import time
from collections.abc import Callable
from secrets import token_hex
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, case, delete, select, update

from toolcrib.core.clock import latest_end
from toolcrib.core.errors import ConflictError, NotFoundError
from toolcrib.core.records import Approval
from toolcrib.store.database import Database
from toolcrib.store.tables import approvals

KEPT_SECONDS = 30 * 86400  # after it has expired


def _is_in_time() -> ColumnElement[bool]:
    return (approvals.c.expires_at > time.time()) & (approvals.c.created_at <= latest_end(0))


def _status() -> ColumnElement[str]:
    has_lapsed = approvals.c.status.in_(("pending", "approved")) & ~_is_in_time()
    return case((has_lapsed, "expired"), else_=approvals.c.status)


def _is_live() -> ColumnElement[bool]:
    return (approvals.c.status != "used") & _is_in_time()


class Approvals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _select(self, *where: ColumnElement[bool], limit: int = 1) -> list[Approval]:
        columns = [approvals.c[name] for name in Approval.__struct_fields__ if name != "status"]
        query = select(*columns, _status().label("status")).where(*where)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(approvals.c.created_at.desc()).limit(limit))
            return [Approval(**row._asdict()) for row in rows]

    def _set(self, id: str, **values: Any) -> Approval:
        with self._database.transaction() as connection:
            connection.execute(update(approvals).where(approvals.c.id == id).values(**values))
            return self.get(id)

    def find(
        self,
        status: str | None = None,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        limit: int = 100,
    ) -> list[Approval]:
        """Newest first."""
        wanted = ((_status(), status), (approvals.c.agent, agent), (approvals.c.user_id, user_id))
        return self._select(*(column == value for column, value in wanted if value is not None), limit=limit)

    def get(self, id: str) -> Approval:
        for approval in self._select(approvals.c.id == id) if id.isprintable() else ():
            return approval
        raise NotFoundError(
            f"There is no approval {id[:80]!r}. `toolcrib approvals list` shows those that wait."
        )

    def decide(self, id: str, *, approve: bool, by: str, decider: str | None) -> Approval:
        with self._database.transaction() as connection:
            self._database.lock(connection, "approvals")
            if (status := self.get(id).status) != "pending":
                raise ConflictError(f"The approval {id} is {status}, so there is nothing to decide.")
            outcome = "approved" if approve else "denied"
            return self._set(id, status=outcome, decided_by=by, decided_at=time.time(), decider=decider)

    def live_agents(self) -> set[str]:
        with self._database.read() as connection:
            return set(connection.scalars(select(approvals.c.agent).where(_is_live()).distinct()))

    def expire(self, agent: str) -> None:
        """Whatever waits, was approved or was denied for this agent no longer counts, whatever the clock does."""
        is_open = (approvals.c.status != "used") & (approvals.c.expires_at > time.time())
        with self._database.transaction() as connection:
            connection.execute(
                update(approvals)
                .filter_by(agent=agent)
                .where(is_open)
                .values(expires_at=approvals.c.created_at)
            )

    def present(
        self, fingerprint: str, asked: Approval, seconds: float, stands: Callable[[Approval], bool]
    ) -> tuple[Approval, bool]:
        """Where this exact call stands, and whether it is new. Of any number who race, one is told `used`.

        An approval that no longer `stands` waits anew.
        """
        now = time.time()
        with self._database.transaction() as connection:
            self._database.lock(connection, "approvals")
            for found in self._select(approvals.c.fingerprint == fingerprint, _is_live()):
                if found.status == "approved" and not stands(found):
                    return self._set(
                        found.id, status="pending", decided_by=None, decided_at=None, decider=None
                    ), True
                return (self._set(found.id, status="used") if found.status == "approved" else found), False
            connection.execute(delete(approvals).where(approvals.c.expires_at < now - KEPT_SECONDS))
            id = f"apr_{token_hex(8)}"
            row = asdict(asked) | {"id": id, "created_at": now, "expires_at": now + seconds}
            connection.execute(approvals.insert().values(fingerprint=fingerprint, **row))
            return self.get(id), True
