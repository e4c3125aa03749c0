"""The source of tools that are another MCP server's."""

import time
from base64 import b64decode, b64encode
from binascii import Error as NotBase64
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.documents import parse_document, parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.http import Listener, Reply, Request
from toolcrib.core.large_json import encode_json
from toolcrib.core.masking import Masker
from toolcrib.core.media import JSON
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import McpServer, Toolkit
from toolcrib.credentials.access import Access
from toolcrib.net.faults import too_large
from toolcrib.openapi.loose import Fixes, mapping, text
from toolcrib.sources.base import Described, Output, Source
from toolcrib.sources.execution import Execution
from toolcrib.sources.mcp.tools import files_of, listed_tools, texts_of, value_of

if TYPE_CHECKING:
    from toolcrib.sources.mcp.servers import McpServers, McpTarget

# A request outlasts its call a little, so that the call's own timeout is the one reported,
# and the server can still be told of a cancellation or of the session's end.
GRACE_SECONDS = 3


class McpSource(Source):
    title = "an MCP server"
    label = "MCP"
    toolkit_key = "mcp"
    is_listed = True
    files_only = ("command", "env", "cwd", "list_as")

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        from toolcrib.sources.mcp.keys import McpKeys

        return {"mcp": (McpKeys, "An MCP server. Its tools are read at each `sync`.")}

    @classmethod
    def urls(cls, settings: Any) -> list[str]:
        return [settings["url"]] if settings.get("url") else []

    @classmethod
    def configure(cls, toolkit: Toolkit, settings: Any) -> Toolkit:
        return replace(toolkit, mcp=msgspec.convert(settings, McpServer))

    @classmethod
    def describe(
        cls, slug: str, settings: Any, path: str, read: Callable[[str], bytes], locked: Mapping[str, str]
    ) -> Described:
        listing = parse_document(read(path), path)
        fixes, trust_hints = Fixes(), settings.get("trust_hints", False)
        tools, skipped = listed_tools(listing, slug, locked, fixes, trust_hints=trust_hints)
        toolkit = Toolkit(slug=slug, name=text(mapping(listing).get("name")), tools=tuple(tools))
        return Described(
            toolkit, {tool.mcp or "": tool.slug for tool in tools}, skipped, fixes.problems(path)
        )

    @classmethod
    async def fetch(cls, toolkit: Toolkit, access: Access, root: Path | None, deadline: float) -> Json:
        from toolcrib.sources.mcp.servers import read_listing

        return await read_listing(_target(toolkit.mcp or McpServer(), access, root, deadline))

    @cached_property
    def _servers(self) -> "McpServers":
        from toolcrib.sources.mcp.servers import McpServers

        return McpServers()

    def preview(self, execution: Execution, arguments: Json) -> list[Request]:
        server = execution.toolkit.mcp
        asked = {"method": "tools/call", "params": {"name": execution.tool.mcp, "arguments": arguments}}
        address = (server and server.url) or f"stdio://{execution.toolkit.slug}"
        return [Request("POST", address, {"Content-Type": JSON}, msgspec.json.encode(asked))]

    async def run(self, execution: Execution, arguments: Json) -> Output:
        [request] = await heavy_if(execution.has_large_arguments, self.preview, execution, arguments)
        reply = await execution.exchange(request, lambda: self._transmit(execution, arguments))
        return await heavy_if(is_large(reply.body), _output_of, reply.body)

    async def _transmit(self, execution: Execution, arguments: Json) -> Reply:
        call, toolkit, access = execution.call, execution.toolkit, execution.access
        if access is None or toolkit.mcp is None:
            raise CallError(f"The toolkit {toolkit.slug} no longer has an MCP server.", "unreachable")
        target = _target(toolkit.mcp, access, execution.host.root, execution.deadline)
        # A session can hold state, so none is shared. A command is, unless it runs with someone's own credential.
        brought = call.brought and (call.brought.auth_params, call.brought.connection_data)
        is_shared = target.server.command and not (access.account_id or brought)
        caller = None if is_shared else (call.principal.user_id, access.account_id, repr(brought))
        result = await self._servers.call(
            target, toolkit.id, caller, execution.tool.mcp or "", arguments, call.progress
        )
        body = await heavy_if(is_large(result), _masked_body, result, execution.masker)
        limit = execution.catalog.settings.max_reply_bytes
        if len(body) > limit:
            raise too_large("the MCP server", limit)
        return Reply(200, {"content-type": JSON}, body)

    async def close(self) -> None:
        if "_servers" in vars(self):
            await self._servers.close()


def _masked_body(result: Json, masker: Masker) -> bytes:
    _mask_files(result, masker)
    return encode_json(result)


def _output_of(body: bytes) -> Output:
    try:
        result = parse_json(body)
    except ValueError as error:
        raise CallError(
            f"The call was made, but its result cannot be read: {error}.", "reply_too_large"
        ) from None
    if not result.get("isError"):
        return Output(value=value_of(result), content=files_of(result))
    details, message = result.get("structuredContent"), texts_of(result) or "The MCP server's tool failed."
    failure = CallError(message, "upstream_error", details if isinstance(details, dict) else {})
    return Output(failure=failure, content=files_of(result))


def _target(server: McpServer, access: Access, root: Path | None, deadline: float) -> "McpTarget":
    from toolcrib.sources.mcp.servers import McpTarget

    async def send(request: Request, listener: Listener) -> Reply:
        until = max(deadline, time.monotonic()) + GRACE_SECONDS
        return await access.send(request, deadline=until, repeatable=False, listener=listener)

    if server.command:
        folder = (root or Path.cwd()) / Path(server.cwd or "").expanduser()
        server = replace(server, env=access.filled(server.env), cwd=str(folder))
    return McpTarget(server, send, access.masker, deadline)


def _mask_files(result: Json, masker: Masker) -> None:
    """Masked as text, base64 would no longer decode."""
    for block in result["content"]:
        for holder, key in ((block, "data"), (block.get("resource", {}), "blob")):
            if key in holder:
                try:
                    holder[key] = b64encode(masker.bytes(b64decode(holder[key]))).decode()
                except (NotBase64, ValueError):
                    raise CallError(
                        "The MCP server sent a file that is not base64.", "upstream_error"
                    ) from None
