"""MySQL and MariaDB, through PyMySQL."""

import re
import time
from collections.abc import Iterator
from typing import Any

import pymysql
from pymysql.constants import FIELD_TYPE
from pymysql.converters import conversions
from pymysql.cursors import SSCursor
from sqlalchemy import Connection, Engine, event

from toolcrib.core.errors import Failure
from toolcrib.core.tool import LONGEST_TIMEOUT
from toolcrib.sources.sql.binding import Statement
from toolcrib.sources.sql.drivers.base import CONNECT_SECONDS, Driver, Target, Use, check_host, names_of
from toolcrib.sources.sql.rows import Rows, from_json

_AS_TEXT = (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL, FIELD_TYPE.DATE, FIELD_TYPE.TIME)
_CONVERSIONS = {kind: convert for kind, convert in conversions.items() if kind not in _AS_TEXT} | {
    FIELD_TYPE.DATETIME: lambda text: text.replace(" ", "T"),
    FIELD_TYPE.TIMESTAMP: lambda text: f"{text.replace(' ', 'T')}+00:00",  # each connection is set to UTC
    FIELD_TYPE.BIT: lambda bits: int.from_bytes(bits if isinstance(bits, bytes) else bits.encode()),
    FIELD_TYPE.JSON: from_json,
}
_FAILURES: dict[int, Failure] = {
    **dict.fromkeys((1317, 1969, 3024), "timeout"),
    **dict.fromkeys((1044, 1045, 1698), "credential"),
    **dict.fromkeys((0, 2003, 2006, 2013), "unreachable"),
    1792: "forbidden",
}


class MySql(Driver):
    error = pymysql.Error
    scheme = "mysql+pymysql"

    def engine(self, target: Target) -> Engine:
        # A read-only transaction alone would not do, since a statement such as DROP commits it first.
        access = "READ WRITE" if target.writes else "READ ONLY"
        options = {
            "connect_timeout": CONNECT_SECONDS,
            "read_timeout": LONGEST_TIMEOUT + CONNECT_SECONDS,
            "charset": "utf8mb4",
            "conv": _CONVERSIONS,
            "local_infile": False,
        }
        engine = self._pooled(self._url(target), target, connect_args=options)

        def prepare(raw: Any, _: object) -> None:
            raw.query(f"SET SESSION TRANSACTION {access}")
            raw.query("SET time_zone = '+00:00'")

        event.listen(engine, "do_connect", lambda *_: check_host(target.address.host))
        event.listen(engine, "connect", prepare)
        return engine

    def begin(self, raw: Any, use: Use) -> None:
        seconds = max(use.deadline - time.monotonic(), 0.001)
        is_maria = "mariadb" in raw.get_server_info().lower()
        timeout = (
            f"max_statement_time = {seconds:.3f}"
            if is_maria
            else f"max_execution_time = {seconds * 1000:.0f}"
        )
        raw.query(
            f"SET {timeout}" if use.writes else f"SET {timeout}, sql_select_limit = {use.limits.rows + 1}"
        )
        raw.query("START TRANSACTION")

    def read(self, raw: Any, statement: Statement, use: Use) -> Rows:
        cursor = raw.cursor(SSCursor)
        cursor.execute(statement.sql, statement.values)
        stream: Iterator[Any] = iter(cursor.fetchone, None)
        rows = Rows(stream, lambda: names_of(cursor), use.limits)
        if rows.cut and next(stream, None) is not None:
            _abandon(raw, cursor)
        return rows

    def end(self, raw: Any) -> None:
        raw.rollback()

    def interrupt(self, raw: Any, engine: Engine) -> None:
        with engine.connect() as other:
            other.exec_driver_sql(f"KILL QUERY {raw.thread_id():d}")

    def explain(self, error: Exception) -> tuple[str, Failure]:
        code = error.args[0] if error.args and isinstance(error.args[0], int) else -1
        return str(error.args[-1] or "the connection was lost"), _FAILURES.get(code, "upstream_error")

    def excess(self, connection: Connection) -> str | None:
        grants = connection.exec_driver_sql("SHOW GRANTS").scalars()
        pattern = r"GRANT .*\b(ALL PRIVILEGES|SUPER|FILE)\b.* ON \*\.\*"
        return "is a superuser" if any(re.match(pattern, each) for each in grants) else None


def _abandon(raw: Any, cursor: Any) -> None:
    """The protocol cannot stop a result, and PyMySQL would read all the rest, even from a closed connection."""
    cursor._result.unbuffered_active, cursor.connection = False, None
    raw.close()


DRIVER = MySql()
