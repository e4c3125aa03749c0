"""PostgreSQL, through psycopg."""

import re
import time
from contextlib import closing
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from psycopg.types.json import set_json_loads
from psycopg.types.string import TextLoader
from sqlalchemy import Connection, Engine, event

from toolcrib.core.errors import Failure
from toolcrib.sources.sql.binding import Statement
from toolcrib.sources.sql.drivers.base import CONNECT_SECONDS, Driver, Target, Use, check_host, names_of
from toolcrib.sources.sql.rows import Limits, Rows, from_json

# Python's own types lose months, infinity and dates before the year 1, so these stay as the database writes them.
_AS_TEXT = re.compile(r"numeric|date|time|timetz|interval|uuid|inet|cidr|\w+range")
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d) ([\d:.]+)([+-]\d\d)?((?::\d\d)*)")
_TOO_LARGE = "toolcrib: row too large"
_CHUNK_ROWS = 100 if psycopg.capabilities.has_stream_chunked() else 1
_FAILURES: dict[str, Failure] = {
    "57014": "timeout",
    "25006": "forbidden",
    "28P01": "credential",
    "28000": "credential",
}


class _TimestampLoader(Loader):
    def load(self, data: Buffer) -> str:
        if not (found := _TIMESTAMP.fullmatch(text := str(data, "utf-8"))):
            return text
        return f"{found[1]}T{found[2]}{found[3] + (found[4] or ':00') if found[3] else ''}"


def _prepare(raw: Any, _: object) -> None:
    for kind in psycopg.postgres.types:
        if _AS_TEXT.fullmatch(kind.name):
            raw.adapters.register_loader(kind.name, TextLoader)
    for name in ("timestamp", "timestamptz"):
        raw.adapters.register_loader(name, _TimestampLoader)
    set_json_loads(from_json, raw)


class PostgreSql(Driver):
    error = psycopg.Error
    scheme = "postgresql+psycopg"

    def engine(self, target: Target) -> Engine:
        options: dict[str, Any] = {
            "connect_timeout": CONNECT_SECONDS,
            "application_name": "toolcrib",
            "keepalives_idle": 30,
        }
        options = {name: value for name, value in options.items() if name not in dict(target.address.options)}
        # Nothing is prepared on the server, so that a pooler such as PgBouncer can stand in between.
        options |= {"client_encoding": "utf8", "prepare_threshold": None}
        if not target.is_from_files:  # or libpq would try PGPASSWORD and ~/.pgpass
            options |= {"password": target.password, "passfile": "/dev/null/none"}
        engine = self._pooled(self._url(target), target, connect_args=options, use_native_hstore=False)
        event.listen(engine, "do_connect", lambda *_: check_host(target.address.host))
        event.listen(engine, "connect", _prepare)
        return engine

    def begin(self, raw: Any, use: Use) -> None:
        milliseconds = max(int((use.deadline - time.monotonic()) * 1000), 1)
        raw.execute(
            f"BEGIN {'READ WRITE' if use.writes else 'READ ONLY'}; SET LOCAL statement_timeout = {milliseconds}; "
            "SET LOCAL DateStyle = ISO; SET LOCAL standard_conforming_strings = on; "
            "SELECT"  # after its first query, a transaction cannot stop being read-only
        )

    def read(self, raw: Any, statement: Statement, use: Use) -> Rows:
        # A stream takes one statement only. Closing it early cancels the rest.
        cursor = raw.cursor()
        with closing(
            cursor.stream(statement.sql, statement.values, size=1 if use.is_free else _CHUNK_ROWS)
        ) as stream:
            rows = Rows(stream, lambda: names_of(cursor), use.limits)
            if use.is_free and len(rows.encoded) == use.limits.rows:
                next(stream, None)  # its LIMIT ends it here, with no need to cancel
            return rows

    def end(self, raw: Any) -> None:
        is_open = raw.info.transaction_status != psycopg.pq.TransactionStatus.IDLE
        raw.execute(f"{'ROLLBACK' if is_open else 'RESET ALL; RESET ROLE'}; SELECT pg_advisory_unlock_all()")

    def interrupt(self, raw: Any, engine: Engine) -> None:
        raw.cancel_safe(timeout=CONNECT_SECONDS)

    def bounded(self, query: str, limits: Limits) -> str:
        # libpq reads a whole row before anyone can look at it. A failing cast is plain SQL's only way to raise.
        row = "CAST(ROW(result.*) AS text)"
        return (
            f"SELECT result.* FROM (SELECT * FROM ({query}\n) AS query LIMIT {limits.rows + 1}) AS result "
            f"WHERE CASE WHEN octet_length({row}) <= {limits.bytes} THEN true "
            f"ELSE CAST('{_TOO_LARGE}' || left({row}, 0) AS boolean) END"
        )

    def explain(self, error: Exception) -> tuple[str, Failure]:
        assert isinstance(error, psycopg.Error)
        said = error.diag.message_primary or str(error).partition("\n")[0]
        if _TOO_LARGE in said:
            return "A row is larger than the size limit. Select fewer or shorter columns", "reply_too_large"
        if error.sqlstate is None and isinstance(error, psycopg.OperationalError):
            is_login = re.search(r"authentication failed|no password supplied|role .* does not exist", said)
            return said, "credential" if is_login else "unreachable"
        more = filter(None, (error.diag.message_detail, error.diag.message_hint))
        return ". ".join(each.rstrip(".") for each in (said, *more)), _FAILURES.get(
            error.sqlstate or "", "upstream_error"
        )

    def excess(self, connection: Connection) -> str | None:
        is_superuser = connection.exec_driver_sql("SHOW is_superuser").scalar() == "on"
        return "is a superuser" if is_superuser else None


DRIVER = PostgreSql()
