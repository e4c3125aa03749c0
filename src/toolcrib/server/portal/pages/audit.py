"""The audit trail."""

import re
from typing import Any

from starlette.responses import Response

from toolcrib.core.log_records import AuditFilter
from toolcrib.server.downloads import audit_download
from toolcrib.server.portal.periods import Period, export_url, format_of, labels, period_of
from toolcrib.server.portal.rendering import PAGE_SIZE
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import view


def _wanted(request: PageRequest, period: Period) -> AuditFilter:
    names: dict[str, Any] = {
        name: request.query(name) or None for name in ("actor", "action", "target", "via")
    }
    return AuditFilter(**names, since=period.since, until=period.until)


@view("/audit", "admin")
def audit_trail(request: PageRequest) -> Response:
    records, period = request.app.records, period_of(request, "all")
    before = int(request.query("before")) if re.fullmatch("[0-9]{1,9}", request.query("before")) else None
    found = records.changes(request.principal, _wanted(request, period), before=before, limit=PAGE_SIZE + 1)
    values = records.change_values(request.principal)
    values["action"] = sorted({*values["action"], *(action.partition(".")[0] for action in values["action"])})
    return request.page(
        "audit.html",
        changes=found[:PAGE_SIZE],
        last=found[PAGE_SIZE - 1] if len(found) > PAGE_SIZE else None,
        values=values,
        period=period.name,
        periods=labels("all"),
        export_url=export_url(request, period),
    )


@view("/audit/export", "admin")
def export(request: PageRequest) -> Response:
    pages = request.app.records.change_pages(request.principal, _wanted(request, period_of(request, "all")))
    return audit_download(pages, format_of(request), is_for_excel=True)
