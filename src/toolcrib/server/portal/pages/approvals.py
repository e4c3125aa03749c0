"""Calls that wait for a person."""

from starlette.responses import Response

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.routing import action, view
from toolcrib.server.portal.visit import Visit
from toolcrib.store.approvals import Approval


def _may_decide(visit: Visit, approval: Approval) -> bool:
    if approval.user_id == visit.me.name:
        return approval.self_approval
    return visit.sees(approval)


@view("/approvals")
def approvals(visit: Visit) -> Response:
    page = paged(visit.waiting, visit.query("page"), 20)
    rows = [(each, parse_json(each.arguments), _may_decide(visit, each)) for each in page.items]
    decided = [each for each in visit.approvals(None) if each.status != "pending"][:20]
    return visit.page("approvals.html", page=page, rows=rows, decided=decided)


@action("/approvals/{id}")
def decide(visit: Visit, id: str) -> Response:
    approval, is_accepted = visit.services.approvals.get(id), visit.form()["do"] == "accept"
    if not visit.sees(approval):
        raise NotFoundError("There is no such approval of yours.")
    if is_accepted and not _may_decide(visit, approval):
        raise ForbiddenError("You made this call, so someone else must accept it.")
    visit.services.approvals.decide(id, approve=is_accepted, by=visit.me.name)
    visit.audit("approval.approve" if is_accepted else "approval.deny", id, {"tool": approval.tool})
    outcome = "Accepted. It runs when the agent repeats the call." if is_accepted else "Refused."
    return visit.redirect("/approvals", outcome)
