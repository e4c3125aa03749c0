"""Calls that wait for a person."""

from starlette.responses import Response

from toolcrib.core.documents import parse_json
from toolcrib.policy.records import may_approve
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, view


@view("/approvals")
def approvals(request: PageRequest) -> Response:
    page = paged(request.waiting, request.query("page"), 20)
    rows = [
        (
            each,
            parse_json(each.arguments),
            may_approve(request.principal, each, request.me.name, request.catalog),
        )
        for each in page.items
    ]
    decided = [
        each
        for each in request.app.approvals.list(request.principal, None, limit=500)
        if each.status != "pending"
    ][:20]
    return request.page("approvals.html", page=page, rows=rows, decided=decided)


@action("/approvals/{id}")
def decide(request: PageRequest, id: str) -> Response:
    is_accepted = request.form()["do"] == "accept"
    request.app.approvals.decide(request.principal, id, approve=is_accepted)
    return request.redirect(
        "/approvals", "Accepted. It runs when the agent repeats the call." if is_accepted else "Refused."
    )
