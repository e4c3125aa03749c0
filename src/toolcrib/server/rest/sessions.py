"""Composio's tool-router sessions: the meta tools, on its routes and under its names."""

import asyncio
import time
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from toolcrib.core.call import Call, Result
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.meta import MOST_AT_ONCE
from toolcrib.core.selection import Selection
from toolcrib.core.tool import PROXY, Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.auth_configs import AuthConfigs
from toolcrib.pipeline.listing import connection_of
from toolcrib.pipeline.meta import described, own_tools
from toolcrib.server.asker import Asker, Asking
from toolcrib.server.rest.accounts import Link, NewLink, create_connect_link
from toolcrib.server.rest.execute import caller_of, refusal_for
from toolcrib.server.rest.proxy import ProxyRequest, proxy_reply
from toolcrib.server.rest.session_config import NewSession
from toolcrib.server.rest.shapes import Commas, Name, Page, Paged, Strict, Url, iso
from toolcrib.server.rest.tools import ToolShown, shown_tool
from toolcrib.server.sessions import Session, end_session, open_session, save_session
from toolcrib.server.transfers import with_uploads

router = APIRouter(prefix="/tool_router/session", tags=["sessions"])


class _Extras(Strict):
    experimental: Json | None = Field(None, description="It has no effect.")


class MetaCall(_Extras):
    slug: Name
    arguments: Any = Field(None, json_schema_extra={"type": "object"})


class SessionCall(_Extras):
    tool_slug: Name
    arguments: Any = Field(None, json_schema_extra={"type": "object"})
    account: Name | None = Field(None, description="A connected account's id.")
    enable_auto_workbench_offload: bool | None = Field(None, description="It has no effect.")


class Queries(_Extras):
    queries: list[Json] = Field(min_length=1, max_length=MOST_AT_ONCE)
    model: Name | None = Field(None, description="It has no effect.")


class SessionLink(Strict):
    toolkit: Name
    callback_url: Url | None = None
    alias: Name | None = None


def _call(caller: Caller, slug: str, arguments: Any = None, **more: Any) -> Call:
    who: Json = {
        "agent": caller.agent,
        "user_id": caller.user_id,
        "key_id": caller.key_id,
        "scope": caller.scope,
    }
    return Call(slug=slug, arguments=arguments, via="session", discovery=True, **who, **more)


async def _tools(asker: Asker, caller: Caller, *, for_model: bool) -> list[Tool]:
    selection = Selection(
        agent=caller.agent,
        user_id=caller.user_id,
        scope=caller.scope,
        for_model=for_model,
        discovery=for_model,
    )
    return await asker.runtime.list_tools(selection)


async def _toolkits(asker: Asker, caller: Caller) -> dict[str, Toolkit]:
    slugs = dict.fromkeys(tool.toolkit for tool in await _tools(asker, caller, for_model=False))
    return {slug: asker.runtime.catalog.toolkit(slug, caller.user_id) for slug in slugs}


async def _shown(asker: Asker, id: str) -> Json:
    session, caller = await open_session(asker, id)
    return {
        "session_id": id,
        "config_version": 1,
        "mcp": {"type": "http", "url": f"{asker.base_url}/mcp?session={id}"},
        "config": session.config,
        "tool_router_tools": [tool.slug for tool in await _tools(asker, caller, for_model=True)],
        "experimental": session.experimental,
    }


@router.post("", status_code=201)
async def create_session(asker: Asking, asked: NewSession) -> Json:
    """A session only narrows what its key may do. It lasts 30 days."""
    caller = asker.caller(asked.user_id, asked.agent)
    # A misspelt name in `disable` would leave open what it was meant to close.
    visible = await _tools(asker, caller, for_model=False)
    toolkits, slugs = {tool.toolkit for tool in visible}, {tool.slug.lower() for tool in visible}
    named = [*(asked.toolkits.enable or ()), *(asked.toolkits.disable or ()), *asked.tools]
    disabled = [slug for choice in (*asked.tools.values(), asked.tool_slugs) for slug in choice.disable or ()]
    for known, names in ((toolkits, named), (slugs, disabled)):
        if unknown := [name for name in names if name.lower() not in known]:
            raise NotFoundError(f"This key has no toolkit or tool {unknown[0]!r}.")
    session = Session(
        agent=caller.agent,
        user_id=caller.user_id,
        scope=asked.scope(),
        auth_configs={name.lower(): id for name, id in asked.auth_configs.items()},
        callback_url=asked.manage_connections.callback_url,
        config=asked.echoed(caller.user_id),
        experimental=asked.experimental.echoed(),
    )
    return await _shown(asker, await save_session(asker, session))


@router.get("/{id}")
async def get_session(asker: Asking, id: str) -> Json:
    """Its settings and its MCP URL."""
    return await _shown(asker, id)


@router.delete("/{id}")
async def delete_session(asker: Asking, id: str) -> Json:
    """End it."""
    await end_session(asker, id)
    return {"session_id": id, "deleted": True}


@router.get("/{id}/tools")
async def list_session_tools(asker: Asking, id: str, paging: Paged) -> Page[ToolShown]:
    """The meta tools, and those that are preloaded."""
    tools = await _tools(asker, (await open_session(asker, id))[1], for_model=True)
    return await asyncio.to_thread(paging.page, tools, None, lambda tool: shown_tool(asker, tool))


async def _execute(asker: Asker, id: str, slug: str, arguments: Any, account: str | None = None) -> Json:
    _, caller = await open_session(asker, id)
    arguments = await asyncio.to_thread(with_uploads, asker, arguments)
    result = await asker.runtime.execute(
        _call(caller, slug, arguments, capped=True, connected_account_id=account)
    )
    return result.to_dict() | {
        "result_type": "completed" if result.successful else "failed",
        "code": result.code,
    }


@router.post("/{id}/execute")
async def execute_in_session(asker: Asking, id: str, asked: SessionCall) -> Json:
    """Run a tool or a meta tool. A model reads the result, so it is capped, and a refusal is a result too."""
    return await _execute(asker, id, asked.tool_slug, asked.arguments, asked.account)


@router.post("/{id}/execute_meta")
async def execute_meta_in_session(asker: Asking, id: str, asked: MetaCall) -> Json:
    """The same, for a meta tool."""
    return await _execute(asker, id, asked.slug, asked.arguments)


@router.post("/{id}/proxy_execute")
async def proxy_in_session(asker: Asking, id: str, asked: ProxyRequest) -> Json:
    """A raw request to a toolkit that the session has whole."""
    _, caller = await open_session(asker, id)
    if asked.custom_connection_data or caller_of(asker, asked, caller.user_id).agent not in (
        None,
        caller.agent,
    ):
        raise ForbiddenError("A session has its own agent and credentials.")
    account = asked.connected_account_id or (
        caller.scope and caller.scope.accounts.get(str(asked.toolkit_slug).lower())
    )
    call = _call(
        caller,
        PROXY,
        proxy=asked.as_proxied(asked.toolkit_slug or ""),
        connected_account_id=account,
        dry_run=asked.dry_run,
    )
    return await proxy_reply(asker, await asker.runtime.execute(call), file_links=asked.file_links)


def _data(result: Result) -> Json:
    if not result.successful:
        raise refusal_for(result, 400)
    return result.data


@router.post("/{id}/search")
async def search_in_session(asker: Asking, id: str, asked: Queries) -> Json:
    """The tools for each need, with their schemas and whether their toolkits are connected."""
    _, caller = await open_session(asker, id)
    call = _call(caller, "COMPOSIO_SEARCH_TOOLS", {"queries": asked.queries})
    results = _data(await asker.runtime.execute(call)).get("results", [])
    slugs = {slug for result in results for slug in result.get("primary_tool_slugs", ())}
    tools = [
        tool
        for tool in (*await _tools(asker, caller, for_model=False), *own_tools(call))
        if tool.slug in slugs
    ]
    statuses = []
    for slug, toolkit in (await _toolkits(asker, caller)).items():
        if any(tool.toolkit == slug for tool in tools):
            is_ready, message = await connection_of(asker.services, toolkit, call)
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
async def link_in_session(asker: Asking, id: str, asked: SessionLink) -> Link:
    """A page where the session's user connects an account."""
    session, caller = await open_session(asker, id)
    if (slug := asked.toolkit.lower()) not in await _toolkits(asker, caller):
        raise NotFoundError(f"This session has no toolkit {asked.toolkit!r}.")
    config = session.auth_configs.get(slug)
    link = NewLink.model_validate(
        {
            **({"auth_config_id": config} if config else {"toolkit_slug": slug}),
            "user_id": caller.user_id,
            "alias": asked.alias,
            "callback_url": asked.callback_url or session.callback_url,
        }
    )
    return await asyncio.to_thread(create_connect_link, asker, link)


@router.get("/{id}/toolkits")
async def list_session_toolkits(
    asker: Asking,
    id: str,
    paging: Paged,
    toolkits: Commas = None,
    is_connected: bool | None = None,
    search: str = "",
) -> Page[Json]:
    """Its toolkits, each with the user's account if there is one."""
    _, caller = await open_session(asker, id)
    keeper, found = asker.services.keeper, await _toolkits(asker, caller)

    def shown(toolkit: Toolkit) -> Json:
        accounts = keeper.accounts.list(
            user_ids=[caller.user_id or ""], toolkits=[toolkit.id], statuses=["ACTIVE"]
        )
        connected = [
            {
                "id": account.id,
                "status": account.status,
                "auth_config": {
                    "id": account.auth_config_id or "",
                    "auth_scheme": AuthConfigs(keeper).way_for(account, toolkit)[0],
                    "is_composio_managed": False,
                },
            }
            for account in accounts[:1]
        ]
        return {
            "slug": toolkit.slug,
            "name": toolkit.name or toolkit.slug,
            "enabled": True,
            "is_no_auth": toolkit.no_auth,
            "meta": {"logo": "", "description": toolkit.description},
            "connected_account": next(iter(connected), None),
        }

    wanted = [
        toolkit
        for slug, toolkit in found.items()
        if slug in map(str.lower, toolkits or [slug]) and search.lower() in f"{slug} {toolkit.name}".lower()
    ]
    items = await asyncio.to_thread(lambda: [shown(toolkit) for toolkit in wanted])
    kept = [item for item in items if is_connected in (None, item["connected_account"] is not None)]
    return paging.page(kept, lambda item: str(item["slug"]), lambda item: item)
