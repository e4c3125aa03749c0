"""run, for a tool of another MCP server."""

from base64 import b64decode, b64encode
from binascii import Error as NotBase64

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.media import JSON
from toolcrib.core.tool import Json
from toolcrib.net.faults import too_large
from toolcrib.pipeline.exchange import exchange, shown
from toolcrib.pipeline.flight import Flight
from toolcrib.sources.mcp.tools import files_of, texts_of, value_of


def mcp_request(flight: Flight) -> Request:
    """The call as dry runs, recordings and the log show it."""
    server = flight.toolkit.mcp
    asked = {"method": "tools/call", "params": {"name": flight.tool.mcp, "arguments": flight.arguments}}
    address = (server and server.url) or f"stdio://{flight.toolkit.slug}"
    return Request("POST", address, {"Content-Type": JSON}, msgspec.json.encode(asked))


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


async def _transmit(flight: Flight, name: str) -> Reply:
    from toolcrib.sources.mcp.target import target_of

    call, toolkit, access = flight.call, flight.toolkit, flight.access
    if access is None or toolkit.mcp is None:
        raise CallError(f"The toolkit {toolkit.slug} has no MCP server any more.", "unreachable")
    way = target_of(toolkit.mcp, access, flight.services.root, flight.deadline)
    # A session can hold state, so none is shared. A command is, unless it runs with someone's own credential.
    brought = call.custom_auth_params or call.custom_connection_data
    is_shared = way.server.command and not (access.account_id or brought)
    caller = None if is_shared else (call.user_id, access.account_id, repr(brought))
    result = await flight.services.mcp_servers.call(
        way, toolkit.id, caller, name, flight.arguments, call.progress
    )
    _mask_files(result, flight.masker)
    body, limit = msgspec.json.encode(result), flight.catalog.settings.max_reply_bytes
    if len(body) > limit:
        raise too_large("the MCP server", limit)
    return Reply(200, {"content-type": JSON}, body)


async def run_mcp(flight: Flight, name: str) -> None:
    request = mcp_request(flight)
    reply = await exchange(flight, request, shown(flight, request), lambda: _transmit(flight, name))
    result = parse_json(reply.body)
    flight.content = files_of(result)
    if result.get("isError"):
        details = result.get("structuredContent")
        message = texts_of(result) or "The MCP server's tool failed."
        raise CallError(message, "upstream_error", details if isinstance(details, dict) else {})
    flight.value = value_of(result)
