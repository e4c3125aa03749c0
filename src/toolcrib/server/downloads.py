"""The log and the audit trail as files to download, streamed."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain

from starlette.responses import Response, StreamingResponse

from toolcrib.core.exports import (
    AUDIT_COLUMNS,
    CALL_COLUMNS,
    MEDIA_TYPES,
    Format,
    audit_fields,
    call_fields,
    exported,
)
from toolcrib.core.log_records import AuditRecord, CallRecord


def _download(name: str, pieces: Iterator[bytes], format: Format, is_for_excel: bool) -> Response:
    """Without the mark, Excel reads UTF-8 as Latin-1."""
    start = [BOM_UTF8] if is_for_excel and format == "csv" else []
    headers = {"content-disposition": f'attachment; filename="{name}.{format}"'}
    return StreamingResponse(chain(start, pieces), headers=headers, media_type=MEDIA_TYPES[format])


def calls_download(
    pages: Iterator[list[CallRecord]], format: Format, *, is_for_excel: bool = False
) -> Response:
    return _download("calls", exported(pages, call_fields, CALL_COLUMNS, format), format, is_for_excel)


def audit_download(
    pages: Iterator[list[AuditRecord]], format: Format, *, is_for_excel: bool = False
) -> Response:
    return _download("audit", exported(pages, audit_fields, AUDIT_COLUMNS, format), format, is_for_excel)
