"""Another MCP server's list of tools as ours, and its results as our data."""

import posixpath
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from toolcrib.core.call import Content
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import Problem
from toolcrib.core.media import OCTETS
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import schema_problem
from toolcrib.dialects.walker import with_children
from toolcrib.openapi.keywords import usable_pattern
from toolcrib.openapi.loose import Fixes, mapping, sequence, text
from toolcrib.openapi.names import assign_slugs
from toolcrib.openapi.portable import portable
from toolcrib.shaping.reply import as_data
from toolcrib.shaping.streams import json_or_text


def _without_header_marks(node: Any) -> Any:
    """`x-mcp-header` concerns our requests to that server, and not our callers'."""
    if not isinstance(node, dict):
        return node
    return {key: _without_header_marks(value) for key, value in node.items() if key != "x-mcp-header"}


def _with_usable_patterns(schema: Json, dropped: list[str]) -> Json:
    """The server checks its own arguments, so a pattern that we cannot compile is only a lost hint."""
    schema = with_children(schema, lambda child: _with_usable_patterns(child, dropped))
    if "pattern" in schema and schema_problem({"pattern": schema["pattern"]}):
        written = text(schema.pop("pattern"))
        if written and (usable := usable_pattern(written)):
            schema["pattern"] = usable
        else:
            dropped.append(written)
    if unusable := [
        key for key in mapping(schema.get("patternProperties")) if schema_problem({"pattern": key})
    ]:
        dropped += unusable
        del schema["patternProperties"]
        schema["additionalProperties"] = True
    return schema


def _object_schema(given: Any) -> Json | str:
    """The schema, or what is wrong with it."""
    schema = _without_header_marks(portable(given))
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "it does not describe an object"
    return schema_problem(schema) or {"type": "object", **schema}


def _hints(annotations: Json) -> Json:
    read_only = annotations.get("readOnlyHint") is True
    return {
        "read_only": read_only,
        "destructive": not read_only and annotations.get("destructiveHint") is not False,
        "idempotent": read_only or annotations.get("idempotentHint") is True,
    }


def listed_tools(
    listing: Any, toolkit: str, locked: Mapping[str, str], fixes: Fixes, *, trust_hints: bool
) -> tuple[list[Tool], list[Problem]]:
    """The tools, and those that were skipped."""
    entries = {text(mapping(entry).get("name")): entry for entry in sequence(mapping(listing).get("tools"))}
    skipped = [Problem(f"{toolkit}: a tool with no name was skipped.")] if "" in entries else []
    tools = []
    for name, slug in assign_slugs(toolkit, {name: name for name in sorted(entries) if name}, locked).items():
        entry = entries[name]
        taken, given = _object_schema(entry.get("inputSchema")), _object_schema(entry.get("outputSchema"))
        if isinstance(taken, str) and isinstance(entry.get("inputSchema"), dict):
            dropped: list[str] = []
            taken = _object_schema(_with_usable_patterns(portable(entry["inputSchema"]), dropped))
            fixes.place = name
            for pattern in dropped:
                fixes.note("A pattern that cannot be compiled was dropped", pattern[:40])
        if isinstance(taken, str):
            skipped.append(
                Problem(f"{toolkit}: {name[:80]} was skipped because of its input schema: {taken}.")
            )
            continue
        annotations = mapping(entry.get("annotations"))
        title = text(entry.get("title")) or text(annotations.get("title")) or name
        tools.append(
            Tool(
                slug=slug,
                name=title,
                description=text(entry.get("description")) or title,
                toolkit=toolkit,
                input_parameters=taken,
                output_schema=None if isinstance(given, str) else given,
                mcp=name,
                **_hints(annotations if trust_hints else {}),
            )
        )
    return tools, skipped


def texts_of(result: Json) -> str:
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


def files_of(result: Json) -> tuple[Content, ...]:
    files = []
    for block in result["content"]:
        if block["type"] in ("image", "audio"):
            files.append(Content(block["type"], block["mimeType"], block["data"]))
        elif resource := block.get("resource"):
            name = posixpath.basename(unquote(resource["uri"]).replace("\\", "/"))
            if "text" in resource:
                files.append(Content.of_text(resource["text"], resource.get("mimeType"), name))
            else:
                files.append(Content("file", resource.get("mimeType") or OCTETS, resource["blob"], name))
    return tuple(files)


def _further_text(result: Json) -> str:
    """The text blocks that are no mere copy of the structured content, or of the one value that it wraps."""
    structured = result["structuredContent"]
    inner = (
        structured["result"]
        if isinstance(structured, dict) and list(structured) == ["result"]
        else structured
    )
    texts = [
        block["text"] for block in result["content"] if block["type"] == "text" and block["text"].strip()
    ]
    if isinstance(inner, list) and len(inner) == len(texts) and all(map(_spells, texts, inner)):
        return ""
    return "\n".join(text for text in texts if not (_spells(text, structured) or _spells(text, inner)))


def _spells(text: str, value: Any) -> bool:
    try:
        return bool(text == value or parse_json(text) == value)
    except ValueError:
        return isinstance(value, bool) and text == str(value)


def value_of(result: Json) -> Any:
    """Its structured content or else its text, parsed where that is JSON, so that a mapping can trim it."""
    if "structuredContent" not in result:
        value = json_or_text(texts_of(result)) if texts_of(result) else None
    elif further := _further_text(result):
        value = as_data(result["structuredContent"]) | {"_text": further}
    else:
        value = result["structuredContent"]
    if links := [block for block in result["content"] if block["type"] == "resource_link"]:
        return as_data(value) | {"resource_links": links}
    return value
