"""Calls that wait for a person."""

from typing import Literal

import msgspec
from fastapi import APIRouter
from pydantic import Field

from toolcrib.core.records import Approval
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api
from toolcrib.server.rest.records import Limit, Records, checked_cursor, page_of
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Strict

router = APIRouter(tags=["approvals"], route_class=Route)


class Decision(Strict):
    by: Name | None = Field(
        None,
        description="The approver's name, for the log. A key that is bound to a user decides as that user.",
    )
    reason: str | None = Field(None, description="The reason for a denial. The model sees this text.")


def _shown(approval: Approval) -> Json:
    shown: Json = msgspec.to_builtins(approval)
    return shown


@router.get("/approvals")
def list_approvals(
    api: Api,
    status: Literal["pending", "approved", "denied", "used", "expired", "all"] = "pending",
    agent: str | None = None,
    user_id: str | None = None,
    limit: Limit = 100,
    cursor: str | None = None,
) -> Records:
    """List approvals, newest first."""
    found = api.app.approvals.list(
        api.principal,
        None if status == "all" else status,
        agent=agent,
        user_id=user_id,
        before=checked_cursor(cursor, "apr_[0-9a-f]{16}"),
        limit=limit + 1,
    )
    return page_of(msgspec.to_builtins(found), limit)


@router.get("/approvals/webhook-secret")
def get_webhook_secret(api: Api) -> Json:
    """Get the secret that signs the messages sent to `approval_webhook`. This needs an admin key."""
    return {"secret": api.app.approvals.webhook_secret(api.principal)}


@router.post("/approvals/webhook-secret")
def renew_webhook_secret(api: Api) -> Json:
    """Replace the webhook's signing secret. The old secret is no longer used."""
    return {"secret": api.app.approvals.webhook_secret(api.principal, renew=True)}


@router.get("/approvals/{id}")
def get_approval(api: Api, id: str) -> Json:
    """Get one approval, with the arguments as they will be sent."""
    return _shown(api.app.approvals.get(api.principal, id))


@router.post("/approvals/{id}/{decision}")
def decide_approval(api: Api, id: str, decision: Literal["approve", "deny"], asked: Decision) -> Json:
    """Approve or deny a call. An approved call runs when its caller repeats it."""
    return _shown(
        api.app.approvals.decide(
            api.principal, id, approve=decision == "approve", by=asked.by, reason=asked.reason
        )
    )
