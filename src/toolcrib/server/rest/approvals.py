"""Calls that wait for a person."""

from typing import Literal

import msgspec
from fastapi import APIRouter
from pydantic import Field

from toolcrib.core.errors import ForbiddenError
from toolcrib.core.tool import Json
from toolcrib.server.asker import Asker, Asking
from toolcrib.server.rest.records import Limit, Records
from toolcrib.server.rest.shapes import Name, Strict

router = APIRouter(tags=["approvals"])


class Decision(Strict):
    by: Name | None = Field(None, description="Who decided, for the log. A user's key decides as that user.")


def _need_approver(asker: Asker) -> None:
    if not (asker.key.approver or asker.key.admin):
        raise ForbiddenError("This takes an approver's key: toolcrib key create NAME --approver")


@router.get("/approvals")
def list_approvals(
    asker: Asking,
    status: Literal["pending", "approved", "denied", "used", "expired", "all"] = "pending",
    agent: str | None = None,
    user_id: str | None = None,
    limit: Limit = 100,
) -> Records:
    """Newest first."""
    _need_approver(asker)
    found = asker.services.approvals.find(
        None if status == "all" else status, agent=agent, user_id=user_id, limit=limit
    )
    return Records(items=msgspec.to_builtins(found), next_cursor=None)


@router.get("/approvals/{id}")
def get_approval(asker: Asking, id: str) -> Json:
    """One, with the arguments as they will be sent."""
    _need_approver(asker)
    return msgspec.structs.asdict(asker.services.approvals.get(id))


@router.post("/approvals/{id}/{decision}")
def decide_approval(asker: Asking, id: str, decision: Literal["approve", "deny"], asked: Decision) -> Json:
    """Once approved, the call runs when its caller repeats it."""
    _need_approver(asker)
    by = asker.key.user_id or asked.by or asker.actor
    decided = asker.services.approvals.decide(id, approve=decision == "approve", by=by)
    asker.audit(f"approval.{decision}", id, {"by": by})
    return msgspec.structs.asdict(decided)
