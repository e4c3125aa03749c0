"""Connect when needed: a call that lacks its user's account gives them a link, by elicitation where possible."""

import asyncio
import time
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import UrlElicitationRequiredError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from msgspec.structs import replace

from toolcrib.app.app import App
from toolcrib.core.call import Result
from toolcrib.core.principal import Principal
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.calls import tools_of
from toolcrib.policy.identity import agent_of
from toolcrib.server.api_request import CURRENT_REQUEST
from toolcrib.server.connect import with_connect_link
from toolcrib.server.signin.member_links import link_url, new_link, wanted_by

WAIT_SECONDS = 45.0  # under the minute after which clients commonly give a call up
_LOOK_EVERY_SECONDS = 0.3
_PREFIX = "connect:"


async def await_connection(app: App, principal: Principal, params: types.CallToolRequestParams) -> bool:
    """Says whether the user was asked already. Accepting means only that they opened the link, so this waits."""
    for key, answer in (params.input_responses or {}).items():
        if not key.startswith(_PREFIX):
            continue
        wanted = await asyncio.to_thread(wanted_by, app, key.removeprefix(_PREFIX))
        is_accepted = isinstance(answer, types.ElicitResult) and answer.action == "accept"
        deadline = time.monotonic() + WAIT_SECONDS
        while wanted and wanted.person == principal.user_id and is_accepted and time.monotonic() < deadline:
            if await asyncio.to_thread(app.accounts.active, principal, wanted.toolkit):
                break
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        return True
    return False


def _toolkit(app: App, principal: Principal, slug: str, result: Result) -> Toolkit | None:
    """Of the tool that was called, or of the one call inside a meta tool."""
    catalog = app.catalog
    view = tools_of(principal, agent_of(principal, catalog), catalog)
    slugs = [slug, *(entry.get("tool_slug", "") for entry in result.data.get("results", ())[:1])]
    tool = next((view[each.lower()] for each in slugs if each.lower() in view), None)
    return catalog.toolkit_of(tool) if tool else None


async def offer_link(
    ctx: ServerRequestContext[Any, Any],
    app: App,
    principal: Principal,
    slug: str,
    result: Result,
    may_ask: bool,
) -> types.InputRequiredResult | Result:
    """The question to return, or the failed result with the link in its text."""
    api, toolkit = CURRENT_REQUEST.get(None), _toolkit(app, principal, slug, result)
    if api is None:
        return result
    is_own = toolkit and toolkit.per_user
    if not (
        toolkit and is_own and (id := await asyncio.to_thread(new_link, app, toolkit, principal.user_id))
    ):
        return await with_connect_link(api, principal, result)
    url, offered = link_url(api.base_url, id), ctx.session.client_capabilities
    request = f"Connect your {toolkit.name} account."
    fault = f"The user has no {toolkit.name} account connected, so nothing was sent."
    if "connected_account_id" in result.data:
        fault = f"The user's {toolkit.name} account no longer works, and must be connected again."
    error = f"{fault} Give them this link, and repeat the call once they have connected: {url}"
    if not (may_ask and offered and offered.elicitation and offered.elicitation.url is not None):
        return replace(result, error=error, data={"connect_url": url})
    if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        asked = types.ElicitRequestURLParams(message=request, url=url, elicitation_id=id)
        raise UrlElicitationRequiredError([asked], error)
    question = types.ElicitRequest(params=types.ElicitRequestURLParams(message=request, url=url))
    return types.InputRequiredResult(input_requests={_PREFIX + id: question})
