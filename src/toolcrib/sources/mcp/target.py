"""A call's way to an MCP server: its credential on each request, or in the environment of a command."""

import time
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.http import Listener, Reply, Request
from toolcrib.core.toolkit import McpServer
from toolcrib.credentials.access import Access
from toolcrib.sources.mcp.servers import McpTarget

# A request outlasts its call a little, so that the call's own timeout is the one reported,
# and the server can still be told of a cancellation or of the session's end.
GRACE_SECONDS = 3


def target_of(server: McpServer, access: Access, root: Path | None, deadline: float) -> McpTarget:
    async def send(request: Request, listener: Listener) -> Reply:
        until = max(deadline, time.monotonic()) + GRACE_SECONDS
        return await access.send(request, deadline=until, repeatable=False, listener=listener)

    if server.command:
        folder = (root or Path.cwd()) / Path(server.cwd or "").expanduser()
        server = replace(server, env=access.filled(server.env), cwd=str(folder))
    return McpTarget(server, send, access.masker, deadline)
