"""Runs the meta tools. They show only the caller's own view, and each call inside one is authorized by itself."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Raw
from msgspec.structs import replace

from toolcrib.capacity.memory import in_branch
from toolcrib.capacity.threads import heavy, heavy_if
from toolcrib.core.call import Batch
from toolcrib.core.errors import CallError, NotFoundError, did_you_mean
from toolcrib.core.meta import RUN_CODE, client_tools, described, summary
from toolcrib.core.records import user_flag
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.dialects.signatures import short_signature, signature
from toolcrib.policy.calls import has_code_mode
from toolcrib.sources.base import Output, Source
from toolcrib.sources.execution import Execution

if TYPE_CHECKING:
    from toolcrib.sources.code.sandbox import Sandbox


async def _visible(execution: Execution, search: str | None = None, limit: int | None = None) -> list[Tool]:
    call = execution.call
    tools = await execution.host.select(replace(Selection.of(call), search=search, limit=limit))
    if (own := client_tools(call.principal.scope)) and search:
        from toolcrib.search.tools import ToolIndex

        return await heavy(lambda: ToolIndex([*own, *tools]).rank(search, limit or len(own) + len(tools)))
    return [*tools, *own]


def _note_personal(execution: Execution, shown: Iterable[Tool]) -> None:
    execution.as_parent.is_private |= any(tool.owner for tool in shown)


def _is_coding(execution: Execution) -> bool:
    return has_code_mode(execution.call.principal, execution.agent)


def _with_signature(tool: Tool) -> Json:
    return summary(tool) | {"description": tool.description, "signature": signature(tool)}


async def _search_tools(execution: Execution, asked: Json) -> Json:
    if "query" in asked:
        found = await _visible(execution, asked["query"], asked.get("limit") or 5)
        _note_personal(execution, found)
        if not found:
            return {"tools": [], "advice": "Nothing matches. Try other words."}
        if _is_coding(execution):
            return {
                "tools": await heavy(lambda: [summary(t) | {"signature": short_signature(t)} for t in found])
            }
        return {"tools": [summary(tool) for tool in found]}
    results = []
    for index, query in enumerate(asked["queries"], 1):
        found = await _visible(execution, query["use_case"], 5)
        _note_personal(execution, found)
        results.append(
            {
                "index": index,
                "use_case": query["use_case"],
                "primary_tool_slugs": [tool.slug for tool in found],
                "related_tool_slugs": [],
                "toolkits": sorted({tool.toolkit for tool in found}),
                "tools": [summary(tool) for tool in found],
            }
        )
    return {"results": results}


async def _get_tool_schemas(execution: Execution, asked: Json) -> Json:
    visible = {tool.slug.lower(): tool for tool in await _visible(execution)}
    slugs = asked["tool_slugs"]
    found = [visible[slug.lower()] for slug in slugs if slug.lower() in visible]
    _note_personal(execution, found)
    shown = _with_signature if _is_coding(execution) else described
    schemas = await heavy_if(shown is _with_signature, lambda: {tool.slug: shown(tool) for tool in found})
    missing = [slug for slug in slugs if slug.lower() not in visible]
    if not schemas:
        slugs = [tool.slug for tool in visible.values()]
        advice = await heavy(did_you_mean, missing[0], slugs) or " Search for one first."
        raise CallError(f"There is no tool {missing[0][:80]!r}.{advice}", "invalid_arguments")
    return {"tool_schemas": schemas, "not_found": missing} if missing else {"tool_schemas": schemas}


async def _check_brought(execution: Execution, slugs: set[str] | None) -> None:
    """`slugs` are those that will be called. Code could call any."""
    if (brought := execution.call.brought) and not brought.toolkit_slug:
        tools = await execution.host.select(Selection.of(execution.call))  # at the versions that will run
        if (
            len({(tool.owner, tool.toolkit) for tool in tools if slugs is None or tool.slug.lower() in slugs})
            > 1
        ):
            advice = "Call each toolkit separately, or give custom_connection_data a toolkitSlug."
            raise CallError(
                f"The credential that came with this call can be for one toolkit only. {advice}", "credential"
            )


async def _call_tools(execution: Execution, asked: Json) -> Output:
    calls = asked["tools"]
    await _check_brought(execution, {one["tool_slug"].lower() for one in calls})
    is_capped = bool(execution.agent or execution.call.capped) and not execution.call.parent
    execution.as_parent.batch = Batch(execution.catalog.settings.max_reply_bytes, is_capped)
    results = await asyncio.gather(
        *(in_branch(partial(execution.call_tool, one["tool_slug"], one.get("arguments"))) for one in calls)
    )
    entries = [
        {
            "tool_slug": call["tool_slug"],
            "index": index,
            "response": {
                "successful": one.successful,
                "data": one.data if isinstance(one.data, Raw) else one.without_file_data().data,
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
    return Output(
        value={"results": entries}, content=tuple(file for result in results for file in result.content)
    )


async def _connect_account(execution: Execution, asked: Json) -> Json:
    principal, host, results = execution.call.principal, execution.host, {}
    usable = {tool.toolkit: tool for tool in await host.select(Selection.of(execution.call))}
    for name in dict.fromkeys(name.lower() for name in asked["toolkits"]):
        if name not in usable:
            results[name] = {
                "status": "unknown",
                "message": f"There is no such toolkit.{await heavy(did_you_mean, name, usable)}",
            }
            continue
        _note_personal(execution, [usable[name]])
        toolkit = execution.catalog.toolkit_of(usable[name])
        is_ready, message = await host.connection(principal, toolkit)
        is_wanted = not is_ready and principal.user_id and (toolkit.per_user or toolkit.uses_oauth)
        if is_wanted and (link := await host.connect_link(principal, toolkit)):
            results[name] = {
                "status": "initiated",
                "redirect_url": link,
                "message": "Give the user this link.",
            }
            continue
        if is_wanted and toolkit.per_user:
            message = (
                f"The user can connect with: toolcrib connect {toolkit.slug}{user_flag(principal.user_id)}"
            )
        results[name] = {"status": "active" if is_ready else "not_connected", "message": message}
    return {"results": results}


async def _read_result(execution: Execution, asked: Json) -> Json:
    return await execution.host.read_kept(
        execution, asked["handle"], asked.get("path"), asked.get("offset") or 0
    )


_CODE: dict[str | None, Callable[[Execution, Json], Awaitable[Json | Output]]] = {
    "search_tools": _search_tools,
    "get_tool_schemas": _get_tool_schemas,
    "call_tools": _call_tools,
    "connect_account": _connect_account,
    "read_result": _read_result,
    "wait_for_event": lambda execution, asked: execution.host.wait_for_event(execution, asked),
}


def _new_sandbox() -> "Sandbox":
    try:
        from toolcrib.sources.code.sandbox import Sandbox
    except ImportError:
        raise CallError(
            "Code mode needs an extra on the machine that runs Toolcrib: pip install 'toolcrib[code]'"
        ) from None
    return Sandbox()


class MetaSource(Source):
    _sandbox: "Sandbox | None" = None

    async def _run_code(self, execution: Execution, asked: Json) -> Json:
        self._sandbox = self._sandbox or _new_sandbox()
        from toolcrib.sources.code.run import run_code

        await _check_brought(execution, None)
        return await run_code(self._sandbox, execution, asked.get("code"), asked.get("resume"))

    async def close(self) -> None:
        if self._sandbox:
            await self._sandbox.close()

    async def run(self, execution: Execution, arguments: Json) -> Output:
        run = self._run_code if execution.tool is RUN_CODE else _CODE[execution.tool.function]
        try:
            answer = await run(execution, arguments)
        except NotFoundError as error:  # a pin that names no version
            raise CallError(str(error), "unknown_version") from None
        return answer if isinstance(answer, Output) else Output(value=answer)
