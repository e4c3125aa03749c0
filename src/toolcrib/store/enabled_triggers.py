"""The triggers that someone turned on, with the leases by which only one process works on each."""

import hashlib
import time
from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, bindparam, delete, func, select, update

from toolcrib.core.events import EnabledTrigger
from toolcrib.store.database import Database
from toolcrib.store.event_tables import enabled_triggers as table
from toolcrib.store.event_tables import poll_memories
from toolcrib.store.tables import state

_STORED = [name for name in EnabledTrigger.__struct_fields__ if name in table.c]
_COLUMNS = [table.c[name] for name in _STORED]
_AS_JSON = ("arguments", "hook_id")
_URL = "public_url"
_IS_FREE = table.c.lease_until.is_(None) | (table.c.lease_until < bindparam("now"))
_IS_DUE = table.c.enabled & (table.c.next_poll_at <= bindparam("due")) & _IS_FREE
_DUE = select(table.c.id).where(_IS_DUE).order_by(table.c.next_poll_at).limit(bindparam("most"))
_ONE = update(table).where(table.c.id == bindparam("one"))
_LEASED = _ONE.where(table.c.lease == bindparam("held"))
_STILL_ENABLED = select(table.c.id, table.c.error).where(
    table.c.enabled, table.c.id.in_(bindparam("ids", expanding=True))
)
_MEMORY = select(poll_memories).where(poll_memories.c.trigger_id == bindparam("one"))
_SINCE = update(poll_memories).where(poll_memories.c.trigger_id == bindparam("one"))


def _identity(one: EnabledTrigger) -> str:
    parts = (one.toolkit, one.trigger.lower(), one.kind, one.user_id, one.account_id, one.arguments)
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


def _from_row(row: Row[Any]) -> EnabledTrigger:
    fields = dict(zip(_STORED, row, strict=True))
    return EnabledTrigger(**fields | {name: msgspec.json.decode(fields[name] or "null") for name in _AS_JSON})


def _as_row(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {name: msgspec.json.encode(fields[name]).decode() for name in _AS_JSON if name in fields}


class EnabledTriggers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _find(self, *where: ColumnElement[bool]) -> list[EnabledTrigger]:
        with self._database.read() as connection:
            query = select(*_COLUMNS).where(*where).order_by(table.c.created_at, table.c.id)
            return [_from_row(row) for row in connection.execute(query)]

    def find(self, **wanted: Any) -> list[EnabledTrigger]:
        """Oldest first."""
        return self._find(*(table.c[name] == value for name, value in wanted.items()))

    def one(self, **wanted: str) -> EnabledTrigger | None:
        is_sane = all(value.isprintable() for value in wanted.values())
        return next(iter(self.find(**wanted)), None) if is_sane else None

    def like(self, wanted: EnabledTrigger) -> EnabledTrigger | None:
        return self.one(identity=_identity(wanted))

    def count(self, user_id: str | None) -> int:
        with self._database.read() as connection:
            return connection.scalar(select(func.count()).where(table.c.user_id == user_id)) or 0

    def add(self, one: EnabledTrigger) -> None:
        row = _as_row({name: getattr(one, name) for name in _STORED}) | {"identity": _identity(one)}
        with self._database.transaction() as connection:
            connection.execute(table.insert(), row)

    def change(self, id: str, held: str | None = None, /, **fields: Any) -> bool:
        """With `held`, only if that is still its lease."""
        with self._database.transaction() as connection:
            values = {"one": id} | ({"held": held} if held else {}) | _as_row(fields)
            return bool(connection.execute(_LEASED if held else _ONE, values).rowcount)

    def switch_off(self, id: str, **fields: Any) -> None:
        """Unless `fields` name a lease, a poll that is under way loses its own, and so stores nothing."""
        off = {
            "enabled": False,
            "next_poll_at": None,
            "lease": None,
            "lease_until": None,
            "updated_at": time.time(),
        }
        self.change(id, **off | fields)

    def delete(self, id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(table).filter_by(id=id))
            self.forget_polls(id)

    def sealed(self, id: str) -> bytes | None:
        with self._database.read() as connection:
            sealed: bytes | None = connection.scalar(select(table.c.sealed).filter_by(id=id))
        return sealed

    def still_enabled(self, ids: Collection[str]) -> dict[str, str | None]:
        """Each with its last error."""
        with self._database.read() as connection:
            return {id: error for id, error in connection.execute(_STILL_ENABLED, {"ids": list(ids)})}  # noqa: C416

    def take(self, id: str, lease: str, seconds: float) -> bool:
        now = time.time()
        with self._database.transaction() as connection:
            values = {"one": id, "now": now, "lease": lease, "lease_until": now + seconds}
            return bool(connection.execute(_ONE.where(_IS_FREE), values).rowcount)

    def take_due(self, lease: str, seconds: float, most: int, overdue: float) -> list[EnabledTrigger]:
        now = time.time()
        times = {"now": now, "due": now - overdue}
        with (
            self._database.read() as connection
        ):  # most looks find nothing, and should not take the write lock
            ids = list(connection.scalars(_DUE, times | {"most": most}))
        if not ids:
            return []
        free = select(table.c.id).where(table.c.id.in_(ids), _IS_DUE).with_for_update(skip_locked=True)
        taking = update(table).where(table.c.id.in_(free)).values(lease=lease, lease_until=now + seconds)
        with self._database.transaction(fsync=False) as connection:
            return [_from_row(row) for row in connection.execute(taking.returning(*_COLUMNS), times)]

    def renew(self, id: str, lease: str, seconds: float) -> None:
        self.change(id, lease, lease_until=time.time() + seconds)

    def memory(self, id: str) -> tuple[float, bytes] | None:
        """When its last good poll began, and what it has seen."""
        with self._database.read() as connection:
            row = connection.execute(_MEMORY, {"one": id}).first()
        return (row.since, row.body) if row else None

    def remember(self, id: str, since: float, body: bytes | None) -> None:
        """With no `body`, what it has seen stays."""
        with self._database.transaction() as connection:
            if body is None:
                connection.execute(_SINCE, {"one": id, "since": since})
            else:
                self.forget_polls(id)
                connection.execute(poll_memories.insert(), {"trigger_id": id, "since": since, "body": body})

    def forget_polls(self, id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(poll_memories).filter_by(trigger_id=id))

    def poll_health(self) -> tuple[int, float]:
        """How many polls are failing, and by how many seconds the latest one is overdue."""
        now, polls = time.time(), table.c.enabled & (table.c.kind == "poll")
        with self._database.read() as connection:
            failing = connection.scalar(select(func.count()).where(polls, table.c.failures > 0))
            due = connection.scalar(select(func.min(table.c.next_poll_at)).where(polls))
        return failing or 0, max(0.0, now - (due or now))

    def server_url(self) -> str | None:
        """Of the server that started last."""
        with self._database.read() as connection:
            url: str | None = connection.scalar(select(state.c.value).filter_by(name=_URL))
        return url

    def note_server_url(self, url: str) -> None:
        insert = self._database.insert(state).values(name=_URL, value=url)
        with self._database.transaction() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": url}))
