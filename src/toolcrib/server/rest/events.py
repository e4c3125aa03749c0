"""Events: a list that can wait, and a stream."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Header, Query
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from toolcrib.app.events import PAGE, EventPage, Wanted
from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import ToolcribError
from toolcrib.core.large_json import encode_json
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api
from toolcrib.server.errors import json_response
from toolcrib.server.load import PLACE
from toolcrib.server.rest.records import Limit
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import AsAgent, AsUser, Name, Strict

router = APIRouter(tags=["triggers"], route_class=Route)

HEARTBEAT_SECONDS = 15
After = Annotated[
    str | None,
    Query(
        description="Start after the event with this id, or use `now`. "
        "By default the list starts at the oldest stored event."
    ),
]


class Rerun(Strict):
    event_id: Name | None = None
    trigger: Name | None = None


async def _asked(
    api: Api,
    trigger: str | None = None,
    trigger_id: str | None = None,
    user_id: AsUser = None,
    agent: AsAgent = None,
    failed: Annotated[
        bool, Query(description="List only the payloads on which `when` or `mapping` failed.")
    ] = False,
) -> tuple[Principal, Wanted]:
    principal = api.acting_as(user_id, agent)
    if trigger:
        await asyncio.to_thread(api.app.events.check_trigger, principal, trigger)
    return principal, Wanted(trigger=trigger, trigger_id=trigger_id, failed=failed)


Asked = Annotated[tuple[Principal, Wanted], Depends(_asked)]


@router.get("/events")
async def list_events(
    api: Api,
    request: Request,
    asked: Asked,
    after: After = None,
    limit: Limit = PAGE,
    wait: Annotated[
        float, Query(ge=0, le=60, description="How many seconds to wait if there is no event yet.")
    ] = 0,
) -> Response:
    """List events, oldest first, as `{items, after, has_more}`. Pass `after` back to get the next ones."""
    if wait:
        request.scope[PLACE].become_stream()
    page = await api.app.events.wait(*asked, after, wait, limit)
    shown = {
        "items": [event.to_dict() for event in page.events],
        "after": page.after,
        "has_more": page.has_more,
    }
    return Response(await heavy(encode_json, shown), media_type="application/json")


def _frames(page: EventPage) -> bytes:
    frames = [
        b"id: %s\ndata: %s\n\n" % (each.id.encode(), encode_json(each.to_dict())) for each in page.events
    ]
    # An id with no data fires nothing, and still moves the place from which a client resumes.
    return b"".join(frames) or b"id: %s\n\n" % page.after.encode()


@router.get("/events/stream")
async def stream_events(
    api: Api,
    request: Request,
    asked: Asked,
    after: After = None,
    last_event_id: Annotated[str | None, Header(description="Takes precedence over `after`.")] = None,
) -> Response:
    """Stream events as server-sent events. Each message has the event's id, and the event as its data."""
    events = api.app.events
    first = await events.wait(*asked, last_event_id or after, 0)
    request.scope[PLACE].become_stream()

    async def frames(page: EventPage) -> AsyncIterator[bytes]:
        try:
            while True:
                yield await heavy(_frames, page)
                if events.is_closing:
                    return
                page = await events.wait(*asked, page.after, HEARTBEAT_SECONDS)
        except ToolcribError as error:
            yield b"event: error\ndata: %s\n\n" % msgspec.json.encode({"message": str(error)})

    headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
    return StreamingResponse(frames(first), media_type="text/event-stream", headers=headers)


@router.post("/events/rerun")
def rerun_events(api: Api, asked: Rerun) -> Json:
    """Retry one failed payload, or all of them. The reply is `{emitted, skipped, failed}`."""
    return api.app.events.run_again(api.principal, asked.event_id, asked.trigger)


@router.get("/events/{id}")
def get_event(api: Api, id: str) -> Response:
    """Get one event."""
    return json_response(api.app.events.get(api.principal, id).to_dict())
