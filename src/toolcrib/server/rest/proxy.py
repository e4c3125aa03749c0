"""A raw request to a toolkit, with its credential added."""

import asyncio
import time
from base64 import b64decode
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.responses import Response

from toolcrib.core.addresses import origin_of
from toolcrib.core.call import BroughtCredential, Call, Proxied, Result
from toolcrib.core.errors import StoreError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.tool import PROXY, Json
from toolcrib.policy.calls import may_proxy
from toolcrib.policy.identity import agent_of
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.rest.execute import REFUSED, Calling, refusal_for
from toolcrib.server.rest.idempotency import IdempotencyKey, once
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Name, Strict, iso
from toolcrib.server.transfers import LINK_SECONDS, offer_download

router = APIRouter(tags=["tools"], route_class=Route)

# Where the API gave no reply to pass on. Any other such failure is a 424.
_STATUSES = REFUSED | {"invalid_arguments": 400, "address_refused": 403}


class Parameter(Strict):
    name: str
    value: Any
    type: Literal["header", "query"]


class BinaryBody(Strict):
    base64: str
    content_type: str | None = None


class ProxyRequest(Calling):
    endpoint: str = Field(
        description="A path under the toolkit's base URL, or a full URL on one of its origins."
    )
    method: Name
    toolkit_slug: Name | None = Field(
        None,
        description="Defaults to the account's toolkit, or to the toolkit that has the endpoint's origin.",
    )
    parameters: list[Parameter] | None = None
    body: Any = None
    binary_body: BinaryBody | None = None

    def as_proxied(self, toolkit: str) -> Proxied:
        headers: Json = {}
        query: Json = {}
        for parameter in self.parameters or ():
            if parameter.type == "header":
                headers[parameter.name] = parameter.value
            elif parameter.name in query:
                earlier = query[parameter.name]
                query[parameter.name] = [
                    *(earlier if isinstance(earlier, list) else [earlier]),
                    parameter.value,
                ]
            else:
                query[parameter.name] = parameter.value
        body = self.body
        if binary := self.binary_body:
            try:
                body = b64decode(binary.base64, validate=True)
            except ValueError:
                raise UsageError("binary_body.base64 is not base64.") from None
            headers |= {"Content-Type": binary.content_type} if binary.content_type else {}
        return Proxied(
            toolkit=toolkit,
            endpoint=self.endpoint,
            method=self.method,
            headers=headers,
            query=query,
            body=body,
        )


class ProxyReply(BaseModel):
    status: int = Field(description="The HTTP status that the API returned.")
    data: Any = None
    headers: dict[str, str] = {}
    binary_data: Json | None = None
    successful: bool
    error: str | None
    log_id: str


def _toolkit(api: ApiRequest, principal: Principal, asked: ProxyRequest) -> str:
    """Empty where the account will say."""
    if named := asked.toolkit_slug or (asked.custom_connection_data or {}).get("toolkitSlug"):
        return str(named)
    if asked.connected_account_id:
        return ""
    with suppress(ValueError):
        origin, agent = origin_of(asked.endpoint), agent_of(principal, api.app.catalog)
        known = api.app.catalog.toolkits_of(principal.personal_owner)
        fitting = [
            kit.slug for kit in known if origin in kit.origins and may_proxy(principal, agent, kit.slug)
        ]
        if len(fitting) == 1:
            return fitting[0]
    raise UsageError("Say which toolkit this is for, with toolkit_slug or connected_account_id.")


def _link(api: ApiRequest, binary: Json) -> Json:
    with suppress(StoreError):  # the request has been made, and the bytes are in the reply as they are
        url = offer_download(api, "file", binary["content_type"], b64decode(binary["base64"]))
        return binary | {"url": url, "expires_at": iso(time.time() + LINK_SECONDS)}
    return binary


async def proxy_reply(api: ApiRequest, result: Result, *, file_links: bool = True) -> Json:
    api.may_store_reply = result.may_be_stored
    if result.code not in (None, "upstream_error"):
        raise refusal_for(result, _STATUSES.get(result.code, 424))
    outcome = {"successful": result.successful, "error": result.error, "log_id": result.log_id}
    reply = result.data | outcome | {"code": result.code}
    binary = reply.get("binary_data")
    # Where the cap has cut the bytes short, there is nothing whole to link to.
    if (
        file_links
        and result.may_be_stored
        and isinstance(binary, dict)
        and len(binary.get("base64", "")) * 3 >= binary.get("size", 0) * 4 > 0
    ):
        reply["binary_data"] = await asyncio.to_thread(_link, api, binary)
    return reply


@router.post("/tools/execute/proxy", response_model=ProxyReply)
async def execute_proxy(api: Api, asked: ProxyRequest, idempotency_key: IdempotencyKey = None) -> Response:
    """Send any request to a toolkit's API, with the caller's credential."""
    principal = api.acting_as(asked.user_id, asked.agent)
    call = Call(
        slug=PROXY,
        proxy=asked.as_proxied(_toolkit(api, principal, asked)),
        principal=principal,
        connected_account_id=asked.connected_account_id,
        brought=BroughtCredential.of(None, asked.custom_connection_data),
        dry_run=asked.dry_run,
    )

    async def run() -> Json:
        return await proxy_reply(api, await api.app.execute(call), file_links=asked.file_links)

    request = asked.model_dump(exclude={"body"}) | {"body": asked.body}
    return await once(api, idempotency_key, request, api.app.catalog.settings.timeout, run)
