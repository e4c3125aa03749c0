"""The record of calls. A member sees their own, and an admin everyone's."""

import time
from typing import Any

from starlette.responses import Response

from toolcrib.core.documents import parse_json
from toolcrib.core.toolkit import scoped
from toolcrib.server.portal.chart import chart_of
from toolcrib.server.portal.rendering import PAGE_SIZE
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import view

# By name: the label, the seconds in one step of the chart, and the number of steps.
PERIODS = {
    "hour": ("Last hour", 120, 30),
    "day": ("Last 24 hours", 3600, 24),
    "week": ("Last 7 days", 6 * 3600, 28),
    "month": ("Last 30 days", 86400, 30),
}


@view("/activity")
def activity(request: PageRequest) -> Response:
    period = request.query("period") if request.query("period") in PERIODS else "day"
    _, step, steps = PERIODS[period]
    since, catalog = (time.time() // step + 1 - steps) * step, request.catalog
    tool = catalog.view(None, request.me.name).get(request.query("tool").lower())
    filters: dict[str, Any] = {
        "tool": tool.slug if tool else request.query("tool") or None,
        "agent": request.query("agent") or None,
        "user_id": request.query("user") or None,
        "successful": {"succeeded": True, "failed": False}.get(request.query("outcome")),
    }
    records = request.app.records
    calls = records.calls(
        request.principal, **filters, since=since, before=request.query("before") or None, limit=PAGE_SIZE + 1
    )
    return request.page(
        "activity.html",
        calls=calls[:PAGE_SIZE],
        has_more=len(calls) > PAGE_SIZE,
        chart=chart_of(records.series(request.principal, since, step, **filters)),
        period=period,
        periods={name: label for name, (label, _, _) in PERIODS.items()},
        agents=sorted(agent.id for agent in catalog.agents_of(request.me.name)),
        is_filtered=any(map(request.query, ("tool", "agent", "user", "outcome", "before"))),
    )


@view("/activity/{id}")
def call_steps(request: PageRequest, id: str) -> Response:
    call = request.app.records.call(request.principal, id)
    is_private = call.private_to not in (None, request.me.name)
    toolkit = request.catalog.toolkits.get(scoped(call.private_to, call.toolkit or ""))
    texts = {name: getattr(call, name) for name in ("arguments", "request", "reply", "result")}
    steps = {name: parse_json(text) for name, text in texts.items() if text}
    is_linked = toolkit and not is_private and any(tool.slug == call.tool for tool in toolkit.tools)
    return request.page(
        "call.html", call=call, steps=steps, is_private=is_private, toolkit=toolkit if is_linked else None
    )
