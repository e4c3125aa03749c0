"""Runs the meta tools. They show only the caller's own view, and each call inside one is authorized by itself."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from toolcrib.core.call import Call, Result
from toolcrib.core.errors import CallError, NotFoundError, did_you_mean
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.pipeline.cap import output_limit
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.kept import read_kept
from toolcrib.pipeline.listing import connection_of, select

SUMMARY_CHARACTERS = 300


def without_extras(value: Any, schema: Json) -> Any:
    """Models that know Composio's meta tools add arguments such as `thought`."""
    if isinstance(value, list) and "items" in schema:
        return [without_extras(item, schema["items"]) for item in value]
    if isinstance(value, dict) and (known := schema.get("properties")):
        return {name: without_extras(item, known[name]) for name, item in value.items() if name in known}
    return value


def own_tools(call: Call) -> list[Tool]:
    declared = call.scope.own_tools if call.scope else ()
    return [
        Tool(slug=t.slug, description=t.description, input_parameters=t.input_schema, toolkit="custom")
        for t in declared
    ]


async def _visible(flight: Flight, search: str | None = None, limit: int | None = None) -> list[Tool]:
    call = flight.call
    selection = Selection(
        agent=call.agent,
        user_id=call.user_id,
        scope=call.scope,
        toolkit_versions=call.toolkit_versions,
        search=search,
        limit=limit,
    )
    tools, own = await select(flight.catalog, flight.services, selection), own_tools(call)
    if own and search:
        from toolcrib.search.tools import ToolIndex

        return ToolIndex([*own, *tools]).rank(search, limit or len(own) + len(tools))
    return [*tools, *own]


async def _search_tools(flight: Flight) -> Json:
    asked = flight.arguments
    if "query" in asked:
        found = await _visible(flight, asked["query"], asked.get("limit") or 5)
        if not found:
            return {"tools": [], "advice": "Nothing matches. Try other words."}
        return {"tools": [_summary(tool) for tool in found]}
    results = []
    for index, query in enumerate(asked["queries"], 1):
        found = await _visible(flight, query["use_case"], 5)
        results.append(
            {
                "index": index,
                "use_case": query["use_case"],
                "primary_tool_slugs": [tool.slug for tool in found],
                "related_tool_slugs": [],
                "toolkits": sorted({tool.toolkit for tool in found}),
                "tools": [_summary(tool) for tool in found],
            }
        )
    return {"results": results}


def _summary(tool: Tool) -> Json:
    return {
        "tool_slug": tool.slug,
        "toolkit": tool.toolkit,
        "description": tool.description[:SUMMARY_CHARACTERS],
    }


def described(tool: Tool) -> Json:
    return _summary(tool) | {"description": tool.description, "input_schema": tool.input_parameters}


async def _get_tool_schemas(flight: Flight) -> Json:
    visible = {tool.slug.lower(): tool for tool in await _visible(flight)}
    slugs = flight.arguments["tool_slugs"]
    schemas = {
        visible[slug.lower()].slug: described(visible[slug.lower()])
        for slug in slugs
        if slug.lower() in visible
    }
    missing = [slug for slug in slugs if slug.lower() not in visible]
    if not schemas:
        advice = (
            did_you_mean(missing[0], [tool.slug for tool in visible.values()]) or " Search for one first."
        )
        raise CallError(f"There is no tool {missing[0][:80]!r}.{advice}", "invalid_arguments")
    return {"tool_schemas": schemas, "not_found": missing} if missing else {"tool_schemas": schemas}


async def _call_tools(flight: Flight) -> Json:
    asked = flight.arguments["tools"]
    calls = [flight.call.inner(one["tool_slug"], one.get("arguments"), flight.log_id) for one in asked]
    results: list[Result] = await asyncio.gather(*map(flight.run, calls))
    flight.content = tuple(content for result in results for content in result.content)
    entries = [
        {
            "tool_slug": call.slug,
            "index": index,
            "response": {
                "successful": one.successful,
                "data": one.without_file_data().data,
                "error": one.error,
            },
            "error": one.error,
        }
        for index, (call, one) in enumerate(zip(calls, results, strict=True))
    ]
    only = results[0]
    if len(results) == 1 and only.code in ("approval_required", "not_connected"):
        # A front door can ask the user and repeat the call, since there is no other call to repeat with it.
        raise CallError(only.error or "", only.code, only.data | {"results": entries})
    return {"results": entries}


async def _connect_account(flight: Flight) -> Json:
    from toolcrib.core.records import user_flag

    call, make_link = flight.call, flight.services.connect_link
    usable = {tool.toolkit for tool in await _visible(flight) if tool not in own_tools(call)}
    results: Json = {}
    for name in dict.fromkeys(name.lower() for name in flight.arguments["toolkits"]):
        if name not in usable:
            results[name] = {
                "status": "unknown",
                "message": f"There is no such toolkit.{did_you_mean(name, usable)}",
            }
            continue
        toolkit = flight.catalog.toolkit(name, call.user_id)
        is_ready, message = await connection_of(flight.services, toolkit, call)
        if is_ready:
            results[name] = {"status": "active", "message": message}
        elif make_link and call.user_id and (toolkit.per_user or toolkit.oauth):
            link = await make_link(toolkit, call)
            results[name] = {
                "status": "initiated",
                "redirect_url": link,
                "message": "Give the user this link.",
            }
        elif call.user_id and toolkit.per_user:
            advice = f"The user can connect with: toolcrib connect {toolkit.slug}{user_flag(call.user_id)}"
            results[name] = {"status": "not_connected", "message": advice}
        else:
            results[name] = {"status": "not_connected", "message": message}
    return {"results": results}


async def _read_result(flight: Flight) -> Json:
    return await asyncio.to_thread(
        read_kept, flight, output_limit(flight) or flight.catalog.settings.max_output_bytes
    )


_CODE: dict[str | None, Callable[[Flight], Awaitable[Json]]] = {
    "search_tools": _search_tools,
    "get_tool_schemas": _get_tool_schemas,
    "call_tools": _call_tools,
    "connect_account": _connect_account,
    "read_result": _read_result,
}


async def run_meta(flight: Flight) -> None:
    try:
        flight.value = await _CODE[flight.tool.function](flight)
    except NotFoundError as error:  # a pin that names no version
        raise CallError(str(error), "unknown_version") from None
