"""Listing and reading tools."""

import asyncio
import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from toolcrib.core.agent import Agent
from toolcrib.core.call import Call
from toolcrib.core.pins import EVERY_TOOLKIT, LATEST, wanted_version
from toolcrib.core.scope import with_code_mode
from toolcrib.core.selection import Selection, names
from toolcrib.core.tool import Json, Tool, hint_tags
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.policy.identity import agent_of
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import AsAgent, AsUser, Commas, Page, Paged, scope_of

router = APIRouter(tags=["tools"], route_class=Route)

NO_VERSION = "00000000_00"  # Composio's word for "none was chosen"
_PIN = re.compile(r"toolkit_versions\[(.+)\]")


class ToolkitName(BaseModel):
    slug: str
    name: str
    logo: str = ""


class ToolShown(BaseModel):
    slug: str
    name: str
    description: str
    input_parameters: Json
    output_parameters: Json
    toolkit: ToolkitName
    version: str
    available_versions: list[str]
    tags: list[str]
    scopes: list[str]
    no_auth: bool
    important: bool
    is_pinned: bool = Field(description="Whether the agent or the server pins the tool's version.")
    unlisted_arguments: list[str] = Field(
        description="Optional arguments that the tool accepts, but that its schema does not show."
    )
    is_deprecated: bool
    deprecated: Json


def chosen_version(version: str | None) -> str | None:
    return LATEST if version == NO_VERSION else version


async def _pins(
    request: Request,
    toolkit_versions: Annotated[
        str | None,
        Query(
            description="The version to use for every toolkit. "
            "To pin one toolkit, use `toolkit_versions[slug]=version`."
        ),
    ] = None,
) -> dict[str, str]:
    given = request.query_params.items()
    pins = {found[1].lower(): version for name, version in given if (found := _PIN.fullmatch(name))}
    # Composio's clients send `latest` when they were told nothing, and that must not undo an agent's pins.
    return pins | (
        {EVERY_TOOLKIT: toolkit_versions} if toolkit_versions and toolkit_versions != LATEST else {}
    )


Pins = Annotated[dict[str, str], Depends(_pins)]


def _reply_schema(tool: Tool) -> Json:
    """Composio's `output_parameters` describes the whole reply, where ours describes `data`."""
    data = dict(tool.output_parameters)
    definitions = {"$defs": data.pop("$defs")} if "$defs" in data else {}
    file = data.get("properties", {}).get("result")
    if isinstance(file, dict) and "content_base64" in file.get("properties", ()):
        data["properties"] = data["properties"] | {"result": file | {"file_downloadable": True}}
    properties = {"data": data, "error": {"type": ["string", "null"]}, "successful": {"type": "boolean"}}
    return {"type": "object", "properties": properties, "required": ["data", "successful"], **definitions}


def shown_tool(api: ApiRequest, tool: Tool, agent: Agent | None = None) -> ToolShown:
    """It blocks. No field is ever null: one null fails the whole list in Composio's TypeScript client."""
    id = scoped(tool.owner, tool.toolkit)
    toolkit = api.app.catalog.toolkits.get(id) or Toolkit(slug=tool.toolkit)
    versions = [each.version for each in api.app.toolkits.recent_versions(id) if not each.withdrawn]
    name = tool.name or tool.slug
    deprecation: dict[str, Any] = {
        "is_deprecated": tool.deprecated,
        "displayName": name,
        "version": tool.version,
        "available_versions": versions,
        "toolkit": {"logo": ""},
    }
    return ToolShown(
        slug=tool.slug,
        name=name,
        description=tool.description,
        # That SDK checks a call against this schema itself, and knows no `unlisted_arguments`.
        input_parameters=tool.accepted_parameters
        if tool.unlisted and api.user_agent == "toolcrib/1.0.0"
        else tool.input_parameters,
        output_parameters=_reply_schema(tool),
        toolkit=ToolkitName(slug=toolkit.slug, name=toolkit.name or toolkit.slug),
        version=tool.version,
        available_versions=versions,
        tags=[*tool.tags, *hint_tags(tool)],
        scopes=list(tool.scopes),
        no_auth=toolkit.no_auth,
        important=tool.important,
        is_pinned=wanted_version(tool.toolkit, None, {}, agent.toolkit_versions if agent else {}) != LATEST,
        unlisted_arguments=list(tool.unlisted),
        is_deprecated=tool.deprecated,
        deprecated=deprecation,
    )


@router.get("/tools", response_model=Page[ToolShown])
async def list_tools(
    api: Api,
    paging: Paged,
    pins: Pins,
    tool_slugs: Commas = None,
    toolkit_slug: Commas = None,
    query: Annotated[
        str | None, Query(description="Search for tools that fit this task, in plain language.")
    ] = None,
    search: Annotated[str | None, Query(description="An older name for `query`.")] = None,
    scopes: Commas = None,
    tags: Commas = None,
    auth_config_ids: Commas = None,
    important: bool = False,
    include_deprecated: bool = True,
    for_model: Annotated[
        bool, Query(description="List the tools as a model gets them, including `read_result`.")
    ] = False,
    discovery: Annotated[
        bool, Query(description="With `for_model`: list the meta tools instead of the tools.")
    ] = False,
    code_mode: Annotated[
        bool, Query(description="With `for_model`: list the meta tools and `run_code`.")
    ] = False,
    within: Annotated[
        str | None, Query(description="A session's scope as JSON, as Toolcrib's SDK sends it.")
    ] = None,
    agent: AsAgent = None,
    user_id: AsUser = None,
) -> Response:
    """List the tools that match every filter, ordered by slug. A search gives the best match first."""
    principal = api.acting_as(
        user_id, agent, discovery=discovery, scope=with_code_mode(scope_of(within), code_mode)
    )
    selection = Selection(
        principal=principal,
        toolkit_versions=pins,
        slugs=names(tool_slugs),
        toolkits=names(toolkit_slug),
        tags=names(tags),
        scopes=names(scopes),
        important=important,
        include_deprecated=include_deprecated,
        search=query or search or None,
        for_model=for_model,
    )
    tools = await api.app.list_tools(selection)
    if auth_config_ids:
        toolkits = await asyncio.to_thread(api.app.auth_configs.toolkits_of, auth_config_ids)
        tools = [tool for tool in tools if scoped(tool.owner, tool.toolkit) in toolkits]
    order = None if selection.search or for_model else lambda tool: tool.slug.lower()
    acting = agent_of(principal, api.app.catalog)
    return await paging.response(tools, order, lambda tool: shown_tool(api, tool, acting))


@router.get("/tools/enum")
async def list_tool_slugs(api: Api) -> list[str]:
    """List the slug of every tool that the key may call."""
    return [tool.slug for tool in await api.app.list_tools(Selection(principal=api.principal))]


@router.get("/tools/{slug}")
async def get_tool(
    api: Api,
    slug: str,
    pins: Pins,
    version: str | None = None,
    agent: AsAgent = None,
    user_id: AsUser = None,
) -> ToolShown:
    """Get one tool, with its schemas and versions."""
    principal = api.acting_as(user_id, agent)
    tool = await api.app.get_tool(
        Call(principal=principal, slug=slug, version=chosen_version(version), toolkit_versions=pins)
    )
    return await asyncio.to_thread(shown_tool, api, tool, agent_of(principal, api.app.catalog))
