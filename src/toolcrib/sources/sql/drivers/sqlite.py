"""SQLite, which runs inside this process."""

import re
import sqlite3
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, QueuePool, event

from toolcrib.core.errors import CallError, Failure
from toolcrib.sources.sql.binding import Statement
from toolcrib.sources.sql.drivers.base import Driver, Target, Use, names_of
from toolcrib.sources.sql.reading import is_reading_pragma
from toolcrib.sources.sql.rows import Rows
from toolcrib.store import tables

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_STORE_TABLES = {tables.secrets.name, tables.catalogs.name, tables.blobs.name}
_STEPS = 20_000  # between two looks at the clock
_BUSY_SECONDS = 5
_SMALLEST_VALUE_LIMIT = 100_000
_FAILURES: dict[int, Failure] = {
    sqlite3.SQLITE_INTERRUPT: "timeout",
    sqlite3.SQLITE_AUTH: "forbidden",
    sqlite3.SQLITE_READONLY: "forbidden",
    sqlite3.SQLITE_TOOBIG: "reply_too_large",
    sqlite3.SQLITE_CANTOPEN: "unreachable",
    sqlite3.SQLITE_NOTADB: "unreachable",
}


def _may_read(action: int, first: str | None, second: str | None, *_: object) -> int:
    """The file is opened read-only too, but that would still let a statement attach or write another."""
    # SQLite asks for the last two itself, when it opens a virtual table such as json_each.
    is_pragma = action == sqlite3.SQLITE_PRAGMA and (is_reading_pragma(first or "") or second is None)
    is_own = action == sqlite3.SQLITE_UPDATE and first == "sqlite_master"
    return sqlite3.SQLITE_OK if action in _READING or is_pragma or is_own else sqlite3.SQLITE_DENY


def _may_write(action: int, *_: object) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def _text(content: bytes) -> str | bytes:
    try:
        return content.decode()
    except UnicodeDecodeError:  # SQLite stores any bytes as text
        return content


def _connect(target: Target) -> sqlite3.Connection:
    uri = f"{Path(target.address.name).as_uri()}?mode={'rw' if target.writes else 'ro'}"
    raw = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False, isolation_level=None)
    try:
        # By what it holds, so that no link or copy gets past.
        if {name for (name,) in raw.execute("SELECT name FROM sqlite_master")} >= _STORE_TABLES:
            raise CallError(
                "This is a Toolcrib store, which holds secrets and keys. It cannot be a toolkit.", "forbidden"
            )
        raw.execute("PRAGMA foreign_keys = ON")
    except BaseException:
        raw.close()
        raise
    raw.text_factory = _text
    return raw


class Sqlite(Driver):
    error = sqlite3.Error

    def engine(self, target: Target) -> Engine:
        engine = self._pooled("sqlite://", target, creator=partial(_connect, target), poolclass=QueuePool)
        # After SQLAlchemy has set the connection up, which it does with pragmas.
        event.listen(
            engine, "connect", lambda raw, _: raw.set_authorizer(_may_write if target.writes else _may_read)
        )
        return engine

    def begin(self, raw: Any, use: Use) -> None:
        raw.set_progress_handler(lambda: time.monotonic() > use.deadline, _STEPS)
        raw.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, max(use.limits.bytes, _SMALLEST_VALUE_LIMIT))
        if use.writes:
            raw.execute("BEGIN IMMEDIATE")

    def read(self, raw: Any, statement: Statement, use: Use) -> Rows:
        if use.is_free:  # it could make up a value of the largest size for every column
            share = 4 * use.limits.bytes // len(re.split(r"(?i),|\bjoin\b", statement.sql))
            raw.setlimit(
                sqlite3.SQLITE_LIMIT_LENGTH, max(min(share, use.limits.bytes), _SMALLEST_VALUE_LIMIT)
            )
        with closing(raw.execute(statement.sql, statement.values)) as cursor:
            return Rows(cursor, lambda: names_of(cursor), use.limits)

    def write(self, raw: Any, statement: Statement, use: Use) -> tuple[Rows, int]:
        before = raw.total_changes
        rows, count = super().write(raw, statement, use)
        # Python counts no rows for a statement that starts with WITH.
        return rows, count or (
            raw.execute("SELECT changes()").fetchone()[0] if raw.total_changes > before else 0
        )

    def end(self, raw: Any) -> None:
        raw.set_progress_handler(None, 0)
        raw.rollback()

    def interrupt(self, raw: Any, engine: Engine) -> None:
        raw.interrupt()

    def explain(self, error: Exception) -> tuple[str, Failure]:
        return str(error), _FAILURES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "upstream_error")


DRIVER = Sqlite()
