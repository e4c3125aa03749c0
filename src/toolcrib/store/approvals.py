"""Calls that wait for a person.

pending → approved → used, or pending → denied. One that is pending or approved past its time is expired.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from secrets import token_hex
from typing import Any

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, case, delete, func, select, tuple_, update

from toolcrib.core.clock import latest_end
from toolcrib.core.errors import CallError, ConflictError, NotFoundError
from toolcrib.core.records import Approval, Signature
from toolcrib.policy.approvals import approval_event
from toolcrib.store.database import Database
from toolcrib.store.events import Events, NewEvent
from toolcrib.store.tables import approvals, calls, state

KEPT_SECONDS = 30 * 86400  # after it has expired
MOST_WAITING = 1000  # of one user through one agent. They use up no rate limit, so this is their only bound.
PAGE = 100

_AS_JSON = ("requests", "rules", "approvers", "signatures")
_ERASED = {"arguments": "null", "requests": None}
_SALT = "approval_webhook_salt"


def _is_in_time() -> ColumnElement[bool]:
    return (approvals.c.expires_at > time.time()) & (approvals.c.created_at <= latest_end(0))


def _status() -> ColumnElement[str]:
    has_lapsed = approvals.c.status.in_(("pending", "approved")) & ~_is_in_time()
    return case((has_lapsed, "expired"), else_=approvals.c.status)


def _is_live() -> ColumnElement[bool]:
    return (approvals.c.status != "used") & _is_in_time()


def _is_over() -> ColumnElement[bool]:
    return _status().not_in(("pending", "approved"))


def _columns() -> list[ColumnElement[Any]]:
    outcome = select(func.coalesce(calls.c.code, "succeeded")).where(calls.c.id == approvals.c.log_id)
    is_due = ~approvals.c.log_payloads & _is_over()  # to be erased
    derived: dict[str, ColumnElement[Any]] = {
        "status": _status(),
        "agent": func.nullif(approvals.c.agent, ""),
        "outcome": outcome.scalar_subquery(),
        **{name: case((is_due, erased), else_=approvals.c[name]) for name, erased in _ERASED.items()},
    }
    return [
        derived[name].label(name) if name in derived else approvals.c[name]
        for name in Approval.__struct_fields__
    ]


def _from_row(values: Iterable[Any]) -> Approval:
    row = dict(zip(Approval.__struct_fields__, values, strict=True))
    lists = {name: msgspec.json.decode(text) for name in _AS_JSON if (text := row.pop(name))}
    return msgspec.convert(row | lists, Approval)


def _as_row(approval: Approval) -> dict[str, Any]:
    row = {name: value for name, value in asdict(approval).items() if name != "outcome"}
    return (
        row
        | {"agent": approval.agent or ""}
        | {name: msgspec.json.encode(row[name]).decode() for name in _AS_JSON}
    )


class Approvals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _select(self, *where: ColumnElement[bool], limit: int = 1) -> list[Approval]:
        query = (
            select(*_columns()).where(*where).order_by(approvals.c.created_at.desc(), approvals.c.id.desc())
        )
        with self._database.read() as connection:
            return [_from_row(row) for row in connection.execute(query.limit(limit))]

    def _save(self, connection: Connection, approval: Approval) -> Approval:
        is_erased = approval.status in ("used", "denied") and not approval.log_payloads
        values = _as_row(approval) | (_ERASED if is_erased else {})
        connection.execute(update(approvals).where(approvals.c.id == approval.id).values(**values))
        return self.get(approval.id)

    def _announced(self, approval: Approval) -> Approval:
        """In the transaction that made it so."""
        Events(self._database).add([NewEvent.of(approval_event(approval))])
        return approval

    def find(
        self,
        status: str | None = None,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        log_id: str | None = None,
        before: Approval | None = None,
        concerning: str | None = None,
    ) -> Iterator[Approval]:
        """Newest first. `decided` is any status but `pending`. `concerning` keeps one's own, and any with names."""
        wanted = (
            (_status(), None if status == "decided" else status),
            (approvals.c.agent, agent),
            (approvals.c.user_id, user_id),
            (approvals.c.log_id, log_id),
        )
        where = [column == value for column, value in wanted if value is not None]
        if status == "decided":
            where.append(_status() != "pending")
        if concerning:
            where.append((approvals.c.user_id == concerning) | (approvals.c.approvers != "[[]]"))
        order = tuple_(approvals.c.created_at, approvals.c.id)
        while page := self._select(
            *where, *([order < (before.created_at, before.id)] if before else ()), limit=PAGE
        ):
            yield from page
            if len(page) < PAGE:
                return
            before = page[-1]

    def get(self, id: str) -> Approval:
        for approval in self._select(approvals.c.id == id) if id.isprintable() else ():
            return approval
        raise NotFoundError(f"There is no approval {id[:80]!r}. Look for it in the list of approvals.")

    def pending(self, connection: Connection, id: str) -> Approval:
        """Nobody else decides or uses it until the transaction ends."""
        self._database.lock(connection, "approvals")
        if (approval := self.get(id)).status != "pending":
            raise ConflictError(f"The approval {id} is {approval.status}, so there is nothing to decide.")
        return approval

    def sign(
        self, connection: Connection, approval: Approval, signature: Signature, *, is_last: bool
    ) -> Approval:
        signed = replace(approval, signatures=(*approval.signatures, signature))
        if is_last:
            by = ", ".join(dict.fromkeys(each.by for each in signed.signatures))
            signed = replace(signed, status="approved", decided_by=by, decided_at=time.time())
        saved = self._save(connection, signed)
        return self._announced(saved) if is_last else saved

    def deny(self, connection: Connection, approval: Approval, by: str, reason: str | None) -> Approval:
        denied = replace(approval, status="denied", decided_by=by, decided_at=time.time(), reason=reason)
        return self._announced(self._save(connection, denied))

    def live_agents(self) -> set[str]:
        with self._database.read() as connection:
            return set(connection.scalars(select(approvals.c.agent).where(_is_live()).distinct())) - {""}

    def expire(self, **whose: str) -> None:
        """Ends all that is open or was denied for an `agent`, `toolkit` or `user_id`, whatever the clock does."""
        is_open = (approvals.c.status != "used") & (approvals.c.expires_at > time.time())
        with self._database.transaction() as connection:
            connection.execute(
                update(approvals).filter_by(**whose).where(is_open).values(expires_at=approvals.c.created_at)
            )

    def present(
        self,
        fingerprint: str,
        asked: Approval,
        seconds: float,
        stands: Callable[[Approval], bool],
        log_id: str,
    ) -> tuple[Approval, bool]:
        """Where this exact call stands under today's rules, and whether it has just begun to wait.

        Of any number who race, one is told `used`. An approval that no longer `stands` waits anew.
        """
        with self._database.transaction() as connection:
            self._database.lock(connection, "approvals")
            for found in self._select(approvals.c.fingerprint == fingerprint, _is_live()):
                if found.status == "denied":
                    return found, False
                kept = ("id", "status", "created_at", "expires_at", "decided_by", "decided_at", "signatures")
                today = replace(asked, **{name: getattr(found, name) for name in kept})
                if today.signatures and stands(today):
                    by = found.decided_by or today.signatures[-1].by
                    return self._save(
                        connection, replace(today, status="used", decided_by=by, log_id=log_id)
                    ), False
                if found.status == "approved":
                    today = replace(today, status="pending", decided_by=None, decided_at=None, signatures=())
                    return self._announced(self._save(connection, today)), True
                return found if today == found else self._save(connection, today), False
            return self._announced(self._add(connection, fingerprint, asked, seconds)), True

    def _add(self, connection: Connection, fingerprint: str, asked: Approval, seconds: float) -> Approval:
        now, id = time.time(), f"apr_{token_hex(8)}"
        theirs = (
            select(func.count())
            .select_from(approvals)
            .filter_by(agent=asked.agent or "", user_id=asked.user_id, status="pending")
        )
        if (connection.scalar(theirs.where(_is_in_time())) or 0) >= MOST_WAITING:
            message = (
                f"This caller already has {MOST_WAITING:,} calls waiting for approval, so this call was not "
                "added."
            )
            raise CallError(message, "rate_limited", {"retry_after": 60})
        connection.execute(delete(approvals).where(approvals.c.expires_at < now - KEPT_SECONDS))
        is_due = (
            ~approvals.c.log_payloads & (approvals.c.expires_at < now) & (approvals.c.arguments != "null")
        )
        connection.execute(update(approvals).where(is_due).values(**_ERASED))
        row = _as_row(replace(asked, id=id, created_at=now, expires_at=now + seconds))
        connection.execute(approvals.insert().values(fingerprint=fingerprint, **row))
        return self.get(id)

    def webhook_salt(self) -> str:
        with self._database.read() as connection:
            return connection.scalar(select(state.c.value).filter_by(name=_SALT)) or ""

    def renew_webhook_salt(self) -> None:
        insert = self._database.insert(state).values(name=_SALT, value=token_hex(16))
        with self._database.transaction() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=["name"], set_={"value": insert.excluded.value})
            )
