"""Calls that wait for a person."""

from typing import Literal

import msgspec
from fastapi import APIRouter
from pydantic import Field

from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api
from toolcrib.server.rest.records import Limit, Records
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Strict

router = APIRouter(tags=["approvals"], route_class=Route)


class Decision(Strict):
    by: Name | None = Field(None, description="Who decided, for the log. A user's key decides as that user.")


@router.get("/approvals")
def list_approvals(
    api: Api,
    status: Literal["pending", "approved", "denied", "used", "expired", "all"] = "pending",
    agent: str | None = None,
    user_id: str | None = None,
    limit: Limit = 100,
) -> Records:
    """Newest first."""
    found = api.app.approvals.list(
        api.principal, None if status == "all" else status, agent=agent, user_id=user_id, limit=limit
    )
    return Records(items=msgspec.to_builtins(found), next_cursor=None)


@router.get("/approvals/{id}")
def get_approval(api: Api, id: str) -> Json:
    """One, with the arguments as they will be sent."""
    return msgspec.structs.asdict(api.app.approvals.get(api.principal, id))


@router.post("/approvals/{id}/{decision}")
def decide_approval(api: Api, id: str, decision: Literal["approve", "deny"], asked: Decision) -> Json:
    """Once approved, the call runs when its caller repeats it."""
    return msgspec.structs.asdict(
        api.app.approvals.decide(api.principal, id, approve=decision == "approve", by=asked.by)
    )
