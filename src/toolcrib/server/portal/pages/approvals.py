"""Calls that wait for a person."""

from starlette.responses import Response

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.records import Approval
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, view


def _may_decide(request: PageRequest, approval: Approval) -> bool:
    if approval.user_id == request.me.name:
        return approval.self_approval
    return request.sees(approval)


@view("/approvals")
def approvals(request: PageRequest) -> Response:
    page = paged(request.waiting, request.query("page"), 20)
    rows = [(each, parse_json(each.arguments), _may_decide(request, each)) for each in page.items]
    decided = [each for each in request.approvals(None) if each.status != "pending"][:20]
    return request.page("approvals.html", page=page, rows=rows, decided=decided)


@action("/approvals/{id}")
def decide(request: PageRequest, id: str) -> Response:
    approval, is_accepted = request.services.approvals.get(id), request.form()["do"] == "accept"
    if not request.sees(approval):
        raise NotFoundError("There is no such approval of yours.")
    if is_accepted and not _may_decide(request, approval):
        raise ForbiddenError("You made this call, so someone else must accept it.")
    request.services.approvals.decide(id, approve=is_accepted, by=request.me.name)
    request.audit("approval.approve" if is_accepted else "approval.deny", id, {"tool": approval.tool})
    outcome = "Accepted. It runs when the agent repeats the call." if is_accepted else "Refused."
    return request.redirect("/approvals", outcome)
