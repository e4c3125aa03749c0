"""The log and the audit trail as text to save, a page at a time."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from toolcrib.core.log_records import AuditRecord, CallRecord
from toolcrib.core.tool import Json

Format = Literal["csv", "jsonl"]
MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}
CALL_COLUMNS = (*CallRecord.__struct_fields__, "outcome")
AUDIT_COLUMNS = AuditRecord.__struct_fields__

_PAYLOADS = ("arguments", "request", "reply", "result")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _moment(at: float, zone: tzinfo | None) -> str:
    return datetime.fromtimestamp(at, UTC).astimezone(zone).isoformat(timespec="milliseconds")


def call_fields(call: CallRecord, zone: tzinfo | None = UTC) -> Json:
    """With no zone, the time is local."""
    payloads = {name: msgspec.Raw(text) for name in _PAYLOADS if (text := getattr(call, name))}
    return (
        asdict(call)
        | payloads
        | {"at": _moment(call.at, zone), "duration_ms": round(call.duration_ms, 1), "outcome": call.outcome}
    )


def audit_fields(change: AuditRecord, zone: tzinfo | None = UTC) -> Json:
    return asdict(change) | {"at": _moment(change.at, zone)}


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if value is None or isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode() if value != () else ""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def exported(
    pages: Iterable[Iterable[Any]], fields: Callable[[Any], Json], columns: Sequence[str], format: Format
) -> Iterator[bytes]:
    if format == "csv":
        yield _csv([columns])
    for page in pages:
        rows = map(fields, page)
        yield (
            _csv(row.values() for row in rows)
            if format == "csv"
            else msgspec.json.Encoder().encode_lines(rows)
        )
