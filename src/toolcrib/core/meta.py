"""Meta tools: a few that stand in for thousands, and `read_result`. Their code is in `sources/meta.py`."""

from typing import Any

from msgspec.structs import replace

from toolcrib.core.scope import Scope
from toolcrib.core.tool import LONGEST_TIMEOUT, Json, Tool

META_TOOLKIT = "toolcrib"
MOST_AT_ONCE = 50
SUMMARY_CHARACTERS = 300
CODE_CHARACTERS = 50_000
WAIT_SECONDS = 25  # MCP clients commonly give up on a call after 30 or 60

_TEXT = {"type": "string"}


def _object(required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": [required]}


def _several(item: Json) -> Json:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": MOST_AT_ONCE}


def _meta(slug: str, description: str, schema: Json, *, read_only: bool = True) -> Tool:
    return Tool(
        slug=slug,
        name=slug.replace("_", " ").capitalize(),
        description=description,
        toolkit=META_TOOLKIT,
        input_parameters=schema,
        kind="meta",
        function=slug,
        timeout=LONGEST_TIMEOUT,  # each call inside it has a timeout of its own
        read_only=read_only,
        idempotent=read_only,
    )


READ_RESULT = _meta(
    "read_result",
    "Read more of a result that was too large. Select from it with JMESPath, or page through it with offset.",
    _object(
        "handle",
        handle={**_TEXT, "description": "From the result's `_kept`."},
        path={**_TEXT, "description": "JMESPath, such as result[-1] or result[?state=='open'].title"},
        offset={"type": "integer", "minimum": 0, "description": "The last page's next_offset."},
    ),
)
SEARCH_TOOLS = _meta(
    "search_tools",
    "Find the tools for a task, best first. Start here: many more tools exist than are listed.",
    _object(
        "query",
        query={**_TEXT, "description": "One need in plain words, such as: create an issue."},
        limit={"type": "integer", "minimum": 1, "maximum": MOST_AT_ONCE, "default": 5},
    ),
)
GET_TOOL_SCHEMAS = _meta(
    "get_tool_schemas",
    "Get the full description and arguments of tools that a search found, before you call them.",
    _object("tool_slugs", tool_slugs=_several(_TEXT)),
)
CALL_TOOLS = replace(
    _meta(
        "call_tools",
        "Call one or more tools, side by side. Results come in the same order.",
        _object(
            "tools",
            tools=_several(
                _object(
                    "tool_slug", tool_slug=_TEXT, arguments={"type": "object", "additionalProperties": True}
                )
            ),
        ),
        read_only=False,
    ),
    destructive=True,
)
CONNECT_ACCOUNT = _meta(
    "connect_account",
    "Say whether the user has an account connected for toolkits, and how they can connect one.",
    _object("toolkits", toolkits=_several(_TEXT)),
    read_only=False,
)
RUN_CODE = replace(
    _meta(
        "run_code",
        "Run Python that calls tools, to page, join, filter or count without reading every result. "
        '`await call(slug, arguments)` returns a tool\'s data, or raises ToolError. A list is under data["result"]. '
        "Use asyncio.gather for calls side by side. You get only the last expression's value and what was printed. "
        "get_tool_schemas gives each tool's signature, where ? marks an optional argument. "
        "It is a subset of Python with json, re, datetime, collections, itertools, math, statistics and csv. "
        "It has no files, network or yield, and keeps no variables between runs.",
        {
            "type": "object",
            "properties": {
                "code": {**_TEXT, "maxLength": CODE_CHARACTERS},
                "resume": {
                    **_TEXT,
                    "description": "In place of code: the handle of a run that paused for approval.",
                },
            },
        },
        read_only=False,
    ),
    destructive=True,
)
WAIT_FOR_EVENT = _meta(
    "wait_for_event",
    "Wait until something happens, and get its events. A trigger that you name is enabled if it is not yet. "
    "To miss nothing between two calls, pass the last result's `after`.",
    {
        "type": "object",
        "properties": {
            "trigger": {**_TEXT, "maxLength": 64, "description": "Its slug. By default any that is enabled."},
            "arguments": {"type": "object", "additionalProperties": True, "description": "The trigger's."},
            "after": {**_TEXT, "description": "An event's id. By default only what happens from now on."},
            "timeout": {
                "type": "number",
                "minimum": 0,
                "maximum": 300,
                "default": WAIT_SECONDS,
                "description": "Seconds.",
            },
        },
    },
    read_only=False,
)
DISCOVERY = (SEARCH_TOOLS, GET_TOOL_SCHEMAS, CALL_TOOLS, CONNECT_ACCOUNT)

# The same tools under the names that Composio's SDKs look for.
COMPOSIO = (
    replace(
        SEARCH_TOOLS,
        slug="COMPOSIO_SEARCH_TOOLS",
        input_parameters=_object("queries", queries=_several(_object("use_case", use_case=_TEXT))),
    ),
    replace(GET_TOOL_SCHEMAS, slug="COMPOSIO_GET_TOOL_SCHEMAS"),
    replace(CALL_TOOLS, slug="COMPOSIO_MULTI_EXECUTE_TOOL"),
    replace(CONNECT_ACCOUNT, slug="COMPOSIO_MANAGE_CONNECTIONS"),
)
META_TOOLS = {
    tool.slug.lower(): tool for tool in (READ_RESULT, RUN_CODE, WAIT_FOR_EVENT, *DISCOVERY, *COMPOSIO)
}


def without_extras(value: Any, schema: Json) -> Any:
    """Models that know Composio's meta tools add arguments such as `thought`."""
    if isinstance(value, list) and "items" in schema:
        return [without_extras(item, schema["items"]) for item in value]
    if isinstance(value, dict) and (known := schema.get("properties")):
        return {name: without_extras(item, known[name]) for name, item in value.items() if name in known}
    return value


def client_tools(scope: Scope | None) -> list[Tool]:
    """Those that a session's client runs itself."""
    return [
        Tool(slug=t.slug, description=t.description, input_parameters=t.input_schema, toolkit="custom")
        for t in (scope.own_tools if scope else ())
    ]


def summary(tool: Tool) -> Json:
    return {
        "tool_slug": tool.slug,
        "toolkit": tool.toolkit,
        "description": tool.description[:SUMMARY_CHARACTERS],
    }


def described(tool: Tool) -> Json:
    return summary(tool) | {"description": tool.description, "input_schema": tool.input_parameters}
