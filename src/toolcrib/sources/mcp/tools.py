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
from toolcrib.openapi.loose import mapping, sequence, text
from toolcrib.openapi.names import assign_slugs
from toolcrib.openapi.portable import portable
from toolcrib.shaping.reply import as_data


def _without_header_marks(node: Any) -> Any:
    """`x-mcp-header` concerns our requests to that server, and not our callers'."""
    if not isinstance(node, dict):
        return node
    return {key: _without_header_marks(value) for key, value in node.items() if key != "x-mcp-header"}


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
    listing: Any, toolkit: str, locked: Mapping[str, str], *, trust_hints: bool
) -> tuple[list[Tool], list[Problem]]:
    """The tools, and those that were skipped."""
    entries = {text(mapping(entry).get("name")): entry for entry in sequence(mapping(listing).get("tools"))}
    skipped = [Problem(f"{toolkit}: a tool with no name was skipped.")] if "" in entries else []
    tools = []
    for name, slug in assign_slugs(toolkit, {name: name for name in sorted(entries) if name}, locked).items():
        entry = entries[name]
        taken, given = _object_schema(entry.get("inputSchema")), _object_schema(entry.get("outputSchema"))
        if isinstance(taken, str):
            skipped.append(Problem(f"{toolkit}: {name[:80]} was skipped for its input schema: {taken}."))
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


def value_of(result: Json) -> Any:
    """Its structured content or else its text, parsed where that is JSON, so that a mapping can trim it."""
    value = result.get("structuredContent", texts_of(result) or None)
    if "structuredContent" not in result and value and value.lstrip()[:1] in ("{", "["):
        try:
            value = parse_json(value)
        except ValueError:
            value = texts_of(result)
    if links := [block for block in result["content"] if block["type"] == "resource_link"]:
        return as_data(value) | {"resource_links": links}
    return value
