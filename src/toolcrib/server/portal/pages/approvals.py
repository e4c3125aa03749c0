"""Calls that wait for a person, and what became of them."""

from starlette.responses import Response

from toolcrib.core.records import Approval
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view

SHOWN = 20


def _page(request: PageRequest, status: str | None, cursor: str) -> tuple[list[Approval], Approval | None]:
    """With its last one, if there are more."""
    found = request.app.approvals.list(
        request.principal, status, before=request.query(cursor) or None, limit=SHOWN + 1
    )
    return found[:SHOWN], found[SHOWN - 1] if len(found) > SHOWN else None


@view("/approvals")
def approvals(request: PageRequest) -> Response:
    (waiting, last), (decided, last_decided) = (
        _page(request, "pending", "before"),
        _page(request, "decided", "earlier"),
    )
    rows = list(zip(waiting, request.app.approvals.standings(request.principal, waiting), strict=True))
    return request.page("approvals.html", rows=rows, last=last, decided=decided, last_decided=last_decided)


@action("/approvals/webhook-secret", "admin")
def webhook_secret(request: PageRequest) -> Response:
    renews = request.form()["do"] == "renew" and not request.is_repeat()
    return request.page(
        "approval_webhook.html", secret=request.app.approvals.webhook_secret(request.principal, renew=renews)
    )


@form_page("/approvals/{id}")
def approval(request: PageRequest, id: str) -> Response:
    approvals, form = request.app.approvals, request.form()
    if not request.posted:
        found = approvals.get(request.principal, id)
        return request.page(
            "approval.html", approval=found, standing=approvals.standings(request.principal, [found])[0]
        )
    is_accepted = form["do"] == "accept"
    decided = approvals.decide(
        request.principal, id, approve=is_accepted, reason=None if is_accepted else form["reason"]
    )
    notices = {
        "approved": "Approved. The call runs when the agent repeats it.",
        "pending": "Your approval is recorded. The call also needs another person's approval.",
    }
    return request.redirect("/approvals", notices.get(decided.status, "Denied."))
