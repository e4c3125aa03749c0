"""Running a tool."""

import asyncio
import math
from base64 import b64decode
from typing import Any

from fastapi import APIRouter
from msgspec.structs import replace
from pydantic import BaseModel, Field
from starlette.responses import Response

from toolcrib.core.call import BroughtCredential, Call, Result
from toolcrib.core.errors import StoreError
from toolcrib.core.pins import as_pins
from toolcrib.core.tool import Json
from toolcrib.policy.calls import tools_of
from toolcrib.policy.identity import agent_of
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.connect import with_connect_link
from toolcrib.server.errors import Refusal
from toolcrib.server.rest.idempotency import IdempotencyKey, once
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Strict, scope_of
from toolcrib.server.rest.tools import chosen_version
from toolcrib.server.transfers import offer_download, with_uploads

router = APIRouter(tags=["tools"], route_class=Route)

# These failures are the request's and not the tool's, so they get a status. Every other is a 200.
REFUSED = {"unknown_tool": 404, "unknown_version": 404, "forbidden": 403, "rate_limited": 429, "busy": 503}


class Calling(Strict):
    """What a call to a tool and a proxy call share."""

    user_id: Name | None = None
    agent: Name | None = None
    connected_account_id: Name | None = None
    custom_connection_data: Json | None = Field(None, description="A credential to use for this call only.")
    dry_run: bool = Field(False, description="Show what would be sent, and send nothing.")
    file_links: bool = Field(True, description="Give each file in the result a short-lived URL.")


class Execution(Calling):
    arguments: Any = Field(None, json_schema_extra={"type": "object"})
    text: str | None = Field(
        None, description="A request in plain language. A model turns it into arguments."
    )
    entity_id: Name | None = Field(None, description="An older name for `user_id`.")
    version: Name | None = None
    toolkit_versions: dict[Name, Name] | None = None
    custom_auth_params: Json | None = Field(None, description="A credential to use for this call only.")
    capped: bool = Field(
        False,
        description="Cap the result, because a model will read it. An agent's results are always capped.",
    )
    discovery: bool = Field(False, description="The caller was shown the meta tools.")
    within: str | None = Field(
        None,
        description="A session's scope as JSON, as Toolcrib's SDK sends it. "
        "It can only narrow what the key allows.",
    )
    allow_tracing: bool | None = Field(None, description="Accepted for Composio's clients, and ignored.")


class Executed(BaseModel):
    successful: bool
    data: Json
    error: str | None
    log_id: str
    code: str | None = Field(None, description="The kind of failure.")
    content: list[Json] = Field([], description="Images, sounds and files.")


def refusal_for(result: Result, status: int) -> Refusal:
    wait = result.data.get("retry_after")
    seconds = math.ceil(wait) if isinstance(wait, int | float) else 1
    headers = {"retry-after": str(max(seconds, 1))} if status in (429, 503) else None
    return Refusal(
        status, str(result.code), str(result.error), headers=headers, log_id=result.log_id, data=result.data
    )


def _linked(api: ApiRequest, result: Result) -> Json:
    described = [
        {"type": file.type, "name": file.name, "mimetype": file.mimetype}
        | {"s3url": offer_download(api, file.name, file.mimetype, b64decode(file.content_base64))}
        for file in result.content
    ]
    data, file = result.data, result.data.get("result")
    if isinstance(file, dict) and file.get("name") == described[-1]["name"]:
        data = data | {"result": file | {"s3url": described[-1]["s3url"]}}
    return {"data": data, "content": described}


async def reply_for(api: ApiRequest, result: Result, *, file_links: bool = True) -> Json:
    reply, api.may_store_reply = result.to_dict(), result.may_be_stored
    if result.code:
        if result.code in REFUSED:
            raise refusal_for(result, REFUSED[result.code])
        reply["code"] = result.code
    if result.content:
        reply["content"] = result.content
        if file_links and result.may_be_stored:
            try:
                reply |= await asyncio.to_thread(_linked, api, result)
            except (StoreError, ValueError):  # the tool has run, and its files are in the reply as they are
                return reply
    return reply


async def run_tool(api: ApiRequest, slug: str, asked: Execution, *, has_uploads: bool) -> Json:
    principal = api.acting_as(asked.user_id or asked.entity_id, asked.agent)
    if asked.discovery or asked.within:
        principal = replace(principal, discovery=asked.discovery, scope=scope_of(asked.within))
    arguments = await with_uploads(api, asked.arguments) if has_uploads else asked.arguments
    call = Call(
        slug=slug,
        arguments=None if asked.text and not arguments else arguments,
        text=asked.text,
        principal=principal,
        version=chosen_version(asked.version),
        toolkit_versions=as_pins(asked.toolkit_versions) if asked.toolkit_versions else {},
        connected_account_id=asked.connected_account_id,
        brought=BroughtCredential.of(asked.custom_auth_params, asked.custom_connection_data),
        dry_run=asked.dry_run,
        capped=asked.capped,
    )
    if (result := await api.app.execute(call)).code == "not_connected":
        result = await with_connect_link(api, principal, result)
    return await reply_for(api, result, file_links=asked.file_links)


@router.post("/tools/execute/{slug}", response_model=Executed)
async def execute_tool(
    api: Api, slug: str, asked: Execution, idempotency_key: IdempotencyKey = None
) -> Response:
    """Run a tool. If the tool fails, the status is still 200, and `successful` is false."""
    principal, catalog = api.acting_as(asked.user_id or asked.entity_id, asked.agent), api.app.catalog
    tool = tools_of(principal, agent_of(principal, catalog), catalog).get(slug.lower())
    seconds = (tool and tool.timeout) or catalog.settings.timeout
    request = [slug.lower(), asked.model_dump(exclude={"arguments"}) | {"arguments": asked.arguments}]
    return await once(
        api, idempotency_key, request, seconds, lambda: run_tool(api, slug, asked, has_uploads=True)
    )
