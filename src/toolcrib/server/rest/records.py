"""The log of calls, and the audit trail. Both are read from the newest backwards."""

import re
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query
from pydantic import BaseModel

from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import bad_cursor

router = APIRouter(tags=["records"], route_class=Route)

Limit = Annotated[int, Query(ge=1, le=1000)]
Since = Annotated[float | None, Query(ge=0, le=1e11, description="Seconds since the epoch.")]


class Records(BaseModel):
    items: list[Json]
    next_cursor: str | None


def _checked(cursor: str | None, pattern: str) -> str | None:
    if cursor and not re.fullmatch(pattern, cursor):
        raise bad_cursor()
    return cursor or None


def _records(items: list[Json], limit: int) -> Records:
    return Records(
        items=items[:limit], next_cursor=str(items[limit - 1]["id"]) if len(items) > limit else None
    )


@router.get("/logs")
def list_logs(
    api: Api,
    tool: str | None = None,
    agent: str | None = None,
    user_id: str | None = None,
    successful: bool | None = None,
    since: Since = None,
    limit: Limit = 50,
    cursor: str | None = None,
) -> Records:
    """Recorded calls. A user's key sees only that user's."""
    found = api.app.records.calls(
        api.principal,
        tool=tool,
        agent=agent,
        user_id=user_id,
        successful=successful,
        since=since,
        before=_checked(cursor, "log_[0-9a-f]{24}"),
        limit=limit + 1,
    )
    return _records(msgspec.to_builtins(found), limit)


@router.get("/logs/{id}")
def get_log(api: Api, id: str) -> Json:
    """One recorded call, by a result's `log_id`."""
    return msgspec.structs.asdict(api.app.records.call(api.principal, id))


@router.get("/audit")
def list_changes(
    api: Api,
    actor: str | None = None,
    action: str | None = None,
    target: str | None = None,
    since: Since = None,
    limit: Limit = 50,
    cursor: str | None = None,
) -> Records:
    """Who changed what."""
    before = _checked(cursor, "[0-9]{1,9}")
    found = api.app.records.changes(
        api.principal,
        actor=actor,
        action=action,
        target=target,
        since=since,
        before=int(before) if before else None,
        limit=limit + 1,
    )
    return _records(msgspec.to_builtins(found), limit)
