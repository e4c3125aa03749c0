"""The log of calls, and the audit trail. Both are read from the newest backwards."""

import re
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel
from starlette.responses import Response

from toolcrib.core.exports import MEDIA_TYPES, Format
from toolcrib.core.log_records import AuditFilter, CallFilter
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api
from toolcrib.server.downloads import audit_download, calls_download
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import bad_cursor

router = APIRouter(tags=["records"], route_class=Route)

Limit = Annotated[int, Query(ge=1, le=1000)]
Since = Annotated[float | None, Query(ge=0, le=1e11, description="Seconds since the epoch.")]


class Records(BaseModel):
    items: list[Json]
    next_cursor: str | None


def checked_cursor(cursor: str | None, pattern: str) -> str | None:
    if cursor and not re.fullmatch(pattern, cursor):
        raise bad_cursor()
    return cursor or None


def page_of(items: list[Json], limit: int) -> Records:
    return Records(
        items=items[:limit], next_cursor=str(items[limit - 1]["id"]) if len(items) > limit else None
    )


async def _call_filter(
    tool: str | None = None,
    agent: str | None = None,
    user_id: str | None = None,
    successful: bool | None = None,
    outcome: Literal["succeeded", "waiting", "failed"] | None = None,
    since: Since = None,
    until: Since = None,
) -> CallFilter:
    return CallFilter(
        tool=tool,
        agent=agent,
        user_id=user_id,
        successful=successful,
        outcome=outcome,
        since=since,
        until=until,
    )


async def _audit_filter(
    actor: str | None = None,
    action: str | None = None,
    target: str | None = None,
    via: str | None = None,
    since: Since = None,
    until: Since = None,
) -> AuditFilter:
    return AuditFilter(actor=actor, action=action, target=target, via=via, since=since, until=until)


WantedCalls = Annotated[CallFilter, Depends(_call_filter)]
WantedChanges = Annotated[AuditFilter, Depends(_audit_filter)]
_FILE: dict[int | str, Json] = {200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}}


@router.get("/logs")
def list_logs(api: Api, wanted: WantedCalls, limit: Limit = 50, cursor: str | None = None) -> Records:
    """List recorded calls. A key that is bound to a user sees only that user's calls."""
    found = api.app.records.calls(
        api.principal, wanted, before=checked_cursor(cursor, "log_[0-9a-f]{24}"), limit=limit + 1
    )
    return page_of(msgspec.to_builtins(found), limit)


@router.get("/logs/export", response_class=Response, responses=_FILE)
def export_logs(api: Api, wanted: WantedCalls, format: Format = "jsonl") -> Response:
    """Stream every call that matches the filters."""
    return calls_download(api.app.records.call_pages(api.principal, wanted), format)


@router.get("/logs/{id}")
def get_log(api: Api, id: str) -> Json:
    """Get one recorded call, by the `log_id` of its result."""
    return msgspec.structs.asdict(api.app.records.call(api.principal, id))


@router.get("/audit")
def list_changes(api: Api, wanted: WantedChanges, limit: Limit = 50, cursor: str | None = None) -> Records:
    """List the audit trail, which says who changed what."""
    before = checked_cursor(cursor, "[0-9]{1,9}")
    found = api.app.records.changes(
        api.principal, wanted, before=int(before) if before else None, limit=limit + 1
    )
    return page_of(msgspec.to_builtins(found), limit)


@router.get("/audit/export", response_class=Response, responses=_FILE)
def export_changes(api: Api, wanted: WantedChanges, format: Format = "jsonl") -> Response:
    """Stream every change that matches the filters."""
    return audit_download(api.app.records.change_pages(api.principal, wanted), format)
