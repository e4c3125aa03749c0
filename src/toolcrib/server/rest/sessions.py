"""Composio's tool-router sessions: the meta tools, on its routes and under its names."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, Body
from msgspec.structs import replace
from pydantic import Field
from starlette.responses import Response

from toolcrib.core.call import Call, Result
from toolcrib.core.errors import ConflictError, ForbiddenError, NotFoundError, UsageError
from toolcrib.core.meta import MOST_AT_ONCE, client_tools, described
from toolcrib.core.principal import Principal
from toolcrib.core.selection import Selection
from toolcrib.core.tool import PROXY, Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.connect import with_connect_link
from toolcrib.server.errors import result_response
from toolcrib.server.rest.accounts import Link, NewLink, create_connect_link
from toolcrib.server.rest.execute import refusal_for
from toolcrib.server.rest.proxy import ProxyRequest, proxy_reply
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.session_config import NewSession, patched
from toolcrib.server.rest.shapes import Commas, Name, Page, Paged, Strict, Url, iso
from toolcrib.server.rest.tools import ToolShown, shown_tool
from toolcrib.server.sessions import Session, change_session, end_session, open_session, save_session
from toolcrib.server.transfers import with_uploads

router = APIRouter(prefix="/tool_router/session", tags=["sessions"], route_class=Route)


class _Extras(Strict):
    experimental: Json | None = Field(None, description="Accepted for Composio's clients, and ignored.")


class MetaCall(_Extras):
    slug: Name
    arguments: Any = Field(None, json_schema_extra={"type": "object"})


class SessionCall(_Extras):
    tool_slug: Name
    arguments: Any = Field(None, json_schema_extra={"type": "object"})
    account: Name | None = Field(None, description="A connected account's id.")
    enable_auto_workbench_offload: bool | None = Field(
        None, description="Accepted for Composio's clients, and ignored."
    )


class Queries(_Extras):
    queries: list[Json] = Field(min_length=1, max_length=MOST_AT_ONCE)
    model: Name | None = Field(None, description="Accepted for Composio's clients, and ignored.")


class SessionLink(Strict):
    toolkit: Name
    callback_url: Url | None = None
    alias: Name | None = None


async def _tools(api: ApiRequest, principal: Principal, *, for_model: bool) -> list[Tool]:
    return await api.app.list_tools(Selection(principal=principal, for_model=for_model))


async def _toolkits(api: ApiRequest, principal: Principal) -> dict[str, Toolkit]:
    return {
        tool.toolkit: api.app.catalog.toolkit_of(tool)
        for tool in await _tools(api, principal, for_model=False)
    }


async def _shown(api: ApiRequest, id: str) -> Json:
    session, principal = await open_session(api, id)
    return {
        "session_id": id,
        "config_version": session.version,
        "mcp": {"type": "http", "url": f"{api.base_url}/mcp?session={id}"},
        "config": session.config,
        "tool_router_tools": [tool.slug for tool in await _tools(api, principal, for_model=True)],
        "experimental": session.experimental,
    }


async def _session(api: ApiRequest, principal: Principal, asked: NewSession) -> Session:
    # A misspelt name in `disable` would leave open what it was meant to close.
    visible = await _tools(api, principal, for_model=False)
    toolkits, slugs = {tool.toolkit for tool in visible}, {tool.slug.lower() for tool in visible}
    named = [*(asked.toolkits.enable or ()), *(asked.toolkits.disable or ()), *asked.tools]
    disabled = [slug for choice in (*asked.tools.values(), asked.tool_slugs) for slug in choice.disable or ()]
    for known, names in ((toolkits, named), (slugs, disabled)):
        if unknown := [name for name in names if name.lower() not in known]:
            raise NotFoundError(f"This key has no toolkit or tool {unknown[0]!r}.")
    return Session(
        agent=principal.agent,
        user_id=principal.user_id,
        scope=asked.scope(),
        auth_configs={name.lower(): id for name, id in asked.auth_configs.items()},
        callback_url=asked.manage_connections.callback_url,
        config=asked.echoed(principal.user_id),
        experimental=asked.experimental.echoed(),
    )


@router.post("", status_code=201)
async def create_session(api: Api, asked: NewSession) -> Json:
    """Create a session, which lasts 30 days. A session can only narrow what its key may do."""
    session = await _session(api, api.acting_as(asked.user_id, asked.agent), asked)
    return await _shown(api, await save_session(api, session))


@router.patch("/{id}")
async def update_session(api: Api, id: str, changes: Annotated[Json, Body()]) -> Json:
    """Change a session. Each block in the body replaces the stored block, and null removes it.

    The user and the agent cannot change. With `expected_config_version`, the reply is 409 if the session has
    changed since that version.
    """
    old, _ = await open_session(api, id)
    if changes.pop("expected_config_version", None) not in (None, old.version):
        raise ConflictError(
            f"The session's config is now at version {old.version}. Read it again, and retry."
        )
    if changes.keys() & {"user_id", "agent"}:
        raise UsageError("A session's user and agent cannot be changed. Create another session.")
    new = await _session(api, api.acting_as(old.user_id, old.agent), patched(old.config, changes))
    if "experimental" not in changes:
        new = replace(
            new, experimental=old.experimental, scope=replace(new.scope, own_tools=old.scope.own_tools)
        )
    await change_session(api, id, replace(new, version=old.version + 1))
    return await _shown(api, id)


@router.get("/{id}")
async def get_session(api: Api, id: str) -> Json:
    """Get a session's settings and its MCP URL."""
    return await _shown(api, id)


@router.delete("/{id}")
async def delete_session(api: Api, id: str) -> Json:
    """End a session."""
    await end_session(api, id)
    return {"session_id": id, "deleted": True}


@router.get("/{id}/tools", response_model=Page[ToolShown])
async def list_session_tools(api: Api, id: str, paging: Paged) -> Response:
    """List the session's meta tools and preloaded tools."""
    tools = await _tools(api, (await open_session(api, id))[1], for_model=True)
    return await paging.response(tools, None, lambda tool: shown_tool(api, tool))


async def _execute(api: ApiRequest, id: str, slug: str, arguments: Any, account: str | None = None) -> Json:
    _, principal = await open_session(api, id)
    arguments = await with_uploads(api, arguments)
    result = await api.app.execute(
        Call(principal=principal, slug=slug, arguments=arguments, capped=True, connected_account_id=account)
    )
    result = await with_connect_link(api, principal, result)
    return result.to_dict() | {
        "result_type": "completed" if result.successful else "failed",
        "code": result.code,
    }


@router.post("/{id}/execute")
async def execute_in_session(api: Api, id: str, asked: SessionCall) -> Json:
    """Run a tool or a meta tool. The result is meant for a model: it is capped, and a refusal is a result
    too.
    """
    return await _execute(api, id, asked.tool_slug, asked.arguments, asked.account)


@router.post("/{id}/execute_meta")
async def execute_meta_in_session(api: Api, id: str, asked: MetaCall) -> Json:
    """Run a meta tool. The result is capped, and a refusal is a result too."""
    return await _execute(api, id, asked.slug, asked.arguments)


@router.post("/{id}/proxy_execute", response_model=Json)
async def proxy_in_session(api: Api, id: str, asked: ProxyRequest) -> Response:
    """Send a raw request to a toolkit's API. The session must include the whole toolkit."""
    _, principal = await open_session(api, id)
    if asked.custom_connection_data or api.acting_as(principal.user_id, asked.agent).agent not in (
        None,
        principal.agent,
    ):
        raise ForbiddenError("A session has its own agent and credentials.")
    call = Call(
        principal=principal,
        slug=PROXY,
        proxy=asked.as_proxied(asked.toolkit_slug or ""),
        connected_account_id=asked.connected_account_id,
        dry_run=asked.dry_run,
    )
    reply = await proxy_reply(api, await api.app.execute(call), file_links=asked.file_links)
    return await result_response(reply)


def _data(result: Result) -> Json:
    if not result.successful:
        raise refusal_for(result, 400)
    return result.data


@router.post("/{id}/search")
async def search_in_session(api: Api, id: str, asked: Queries) -> Json:
    """Find the tools for each query, with their schemas and whether their toolkits are connected."""
    _, principal = await open_session(api, id)
    call = Call(principal=principal, slug="COMPOSIO_SEARCH_TOOLS", arguments={"queries": asked.queries})
    results = _data(await api.app.execute(call)).get("results", [])
    slugs = {slug for result in results for slug in result.get("primary_tool_slugs", ())}
    tools = [
        tool
        for tool in (*await _tools(api, principal, for_model=False), *client_tools(principal.scope))
        if tool.slug in slugs
    ]
    statuses = []
    for slug, toolkit in (await _toolkits(api, principal)).items():
        if any(tool.toolkit == slug for tool in tools):
            is_ready, message = await api.app.connection(principal, toolkit)
            about = {"toolkit": slug, "description": toolkit.description}
            statuses.append(about | {"has_active_connection": is_ready, "status_message": message})
    now = int(time.time())
    return {
        "success": True,
        "error": None,
        "results": results,
        "tool_schemas": {tool.slug: described(tool) for tool in tools},
        "toolkit_connection_statuses": statuses,
        "next_steps_guidance": ["Call the tools with COMPOSIO_MULTI_EXECUTE_TOOL."],
        "session": {"id": id, "generate_id": False, "instructions": ""},
        "time_info": {"current_time_utc": iso(now), "current_time_utc_epoch_seconds": now, "message": ""},
    }


@router.post("/{id}/link", status_code=201)
async def link_in_session(api: Api, id: str, asked: SessionLink) -> Link:
    """Create a link where the session's user connects an account."""
    session, principal = await open_session(api, id)
    if (slug := asked.toolkit.lower()) not in await _toolkits(api, principal):
        raise NotFoundError(f"This session has no toolkit {asked.toolkit!r}.")
    config = session.auth_configs.get(slug)
    link = NewLink.model_validate(
        {
            **({"auth_config_id": config} if config else {"toolkit_slug": slug}),
            "user_id": principal.user_id,
            "alias": asked.alias,
            "callback_url": asked.callback_url or session.callback_url,
        }
    )
    return await asyncio.to_thread(create_connect_link, api, link)


@router.get("/{id}/toolkits")
async def list_session_toolkits(
    api: Api,
    id: str,
    paging: Paged,
    toolkits: Commas = None,
    is_connected: bool | None = None,
    search: str = "",
) -> Page[Json]:
    """List the session's toolkits, each with the user's account if there is one."""
    _, principal = await open_session(api, id)
    found = await _toolkits(api, principal)

    def shown(toolkit: Toolkit) -> Json:
        connected = None
        if account := api.app.accounts.active(principal, toolkit.id):
            scheme = api.app.accounts.scheme_of(account, toolkit)
            config = {"id": account.auth_config_id or "", "auth_scheme": scheme, "is_composio_managed": False}
            connected = {"id": account.id, "status": account.status, "auth_config": config}
        return {
            "slug": toolkit.slug,
            "name": toolkit.name or toolkit.slug,
            "enabled": True,
            "is_no_auth": toolkit.no_auth,
            "meta": {"logo": "", "description": toolkit.description},
            "connected_account": connected,
        }

    wanted = [
        toolkit
        for slug, toolkit in found.items()
        if slug in map(str.lower, toolkits or [slug]) and search.lower() in f"{slug} {toolkit.name}".lower()
    ]
    items = await asyncio.to_thread(lambda: [shown(toolkit) for toolkit in wanted])
    kept = [item for item in items if is_connected in (None, item["connected_account"] is not None)]
    return paging.page(kept, lambda item: str(item["slug"]), lambda item: item)
