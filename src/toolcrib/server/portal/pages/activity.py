"""The record of calls. A member sees their own, and an admin everyone's."""

from collections import defaultdict
from typing import Any

from msgspec.structs import replace
from starlette.responses import Response

from toolcrib.core.documents import parse_json
from toolcrib.core.log_records import CallFilter
from toolcrib.core.toolkit import scoped
from toolcrib.server.downloads import calls_download
from toolcrib.server.portal.chart import chart_of
from toolcrib.server.portal.periods import Period, export_url, format_of, labels, period_of
from toolcrib.server.portal.rendering import PAGE_SIZE
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import view

MOST_INSIDE = 1000  # inner calls on one page
_OUTCOMES: dict[str, Any] = {name: name for name in ("succeeded", "waiting", "failed")}


def _wanted(request: PageRequest, period: Period) -> CallFilter:
    names: dict[str, Any] = {name: request.query(name) or None for name in ("tool", "agent", "user")}
    return CallFilter(
        **names, outcome=_OUTCOMES.get(request.query("outcome")), since=period.since, until=period.until
    )


@view("/activity")
def activity(request: PageRequest) -> Response:
    records, me, period = request.app.records, request.principal, period_of(request, "day")
    wanted = replace(_wanted(request, period), is_counted=True)
    found = records.calls(me, wanted, before=request.query("before") or None, limit=PAGE_SIZE + 1)
    calls, series, inside = found[:PAGE_SIZE], records.series(me, wanted, period.steps), defaultdict(list)
    for call in records.calls_inside(me, calls, MOST_INSIDE + 1):
        inside[call.parent].append(call)
    values = records.call_values(me, CallFilter(since=period.since))
    values["agent"] = sorted(
        {*values["agent"], *(agent.id for agent in request.catalog.agents_of(me.name))}, key=str.lower
    )
    return request.page(
        "activity.html",
        calls=calls,
        inside=inside,
        is_inside_cut=sum(map(len, inside.values())) > MOST_INSIDE,
        last=calls[-1] if len(found) > PAGE_SIZE else None,
        total=series.total,
        chart=chart_of(series.steps),
        period=period.name,
        periods=labels("day"),
        export_url=export_url(request, period),
        values=values,
        is_filtered=any(map(request.query, ("tool", "agent", "user", "outcome", "before"))),
    )


@view("/activity/export")
def export(request: PageRequest) -> Response:
    pages = request.app.records.call_pages(request.principal, _wanted(request, period_of(request, "day")))
    return calls_download(pages, format_of(request), is_for_excel=True)


@view("/activity/{id}")
def call_steps(request: PageRequest, id: str) -> Response:
    call = request.app.records.call(request.principal, id)
    is_private = call.private_to not in (None, request.me.name)
    toolkit = request.catalog.toolkits.get(scoped(call.private_to, call.toolkit or ""))
    texts = {name: getattr(call, name) for name in ("arguments", "request", "reply", "result")}
    steps = {name: parse_json(text) for name, text in texts.items() if text}
    is_linked = toolkit and not is_private and any(tool.slug == call.tool for tool in toolkit.tools)
    inside = request.app.records.calls_inside(request.principal, [call], MOST_INSIDE + 1)
    return request.page(
        "call.html",
        inside=inside[:MOST_INSIDE],
        is_inside_cut=len(inside) > MOST_INSIDE,
        call=call,
        steps=steps,
        is_private=is_private,
        toolkit=toolkit if is_linked else None,
    )
