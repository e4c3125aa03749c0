"""Tools and results as MCP spells them."""

from urllib.parse import quote

from mcp import types

from toolcrib.core.call import Content, Result
from toolcrib.core.short_names import short_name
from toolcrib.core.tool import Json, Tool
from toolcrib.dialects.vendors import MCP, export


def listed(tool: Tool, max_name_length: int | None = None) -> Json:
    """No output schema: a shaped, capped or merely untidy reply would break it."""
    hints = {
        "readOnlyHint": tool.read_only,
        "destructiveHint": tool.destructive,
        "idempotentHint": tool.idempotent,
    }
    return {
        "name": tool.slug if tool.kind == "meta" else short_name(tool.slug, max_name_length),
        **({"title": tool.name} if tool.name and tool.name != tool.slug else {}),
        "description": tool.description or tool.name or tool.slug,
        "inputSchema": export(tool, MCP).schema,
        "annotations": hints,
    }


def _block(content: Content) -> types.ContentBlock:
    data, mime_type = content.content_base64, content.mimetype
    if content.type == "image":
        return types.ImageContent(data=data, mime_type=mime_type)
    if content.type == "audio":
        return types.AudioContent(data=data, mime_type=mime_type)
    uri = f"toolcrib://files/{quote(content.name or 'file', safe='')}"
    if (text := content.text) is not None:
        return types.EmbeddedResource(
            resource=types.TextResourceContents(uri=uri, mime_type=mime_type, text=text)
        )
    return types.EmbeddedResource(
        resource=types.BlobResourceContents(uri=uri, mime_type=mime_type, blob=data)
    )


def answered(result: Result) -> types.CallToolResult:
    if result.content:
        result = result.without_file_data()
    return types.CallToolResult(
        content=[types.TextContent(text=result.to_text()), *map(_block, result.content)],
        structured_content=result.data if result.successful else None,
        is_error=not result.successful,
    )
