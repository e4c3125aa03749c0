"""MCP on stdin and stdout, for one caller."""

import asyncio
import logging
import sys
from contextlib import redirect_stdout
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.stdio import stdio_server

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolcribError
from toolcrib.runtime import Runtime
from toolcrib.server.mcp.tools import build_server

logger = logging.getLogger("toolcrib")

REFRESH_SECONDS = 1.0


async def _follow_files(runtime: Runtime) -> None:
    while True:
        await asyncio.sleep(REFRESH_SECONDS)
        try:
            await asyncio.to_thread(runtime.refresh)
        except ToolcribError as error:
            logger.warning("%s\nUntil that is mended, the tools stay as they were.", error)


async def _pass_on_changes(ctx: ServerRequestContext[Any, Any], _: object) -> None:
    """Clients from before 2026-07-28 do not subscribe: they are told unasked."""
    sending: set[asyncio.Task[None]] = set()

    def tell(_: object) -> None:
        sending.add(task := asyncio.create_task(ctx.session.send_tool_list_changed()))
        task.add_done_callback(sending.discard)

    ctx.lifespan_context.subscribe(tell)


async def serve_stdio(runtime: Runtime, caller: Caller) -> None:
    with redirect_stdout(sys.stderr):  # a tool file may print while it loads
        catalog = runtime.catalog
    if caller.agent is not None:
        catalog.agent(caller.agent, caller.user_id)
    server = build_server(runtime, lambda _: caller)
    server.add_notification_handler("notifications/initialized", types.NotificationParams, _pass_on_changes)
    following = asyncio.create_task(_follow_files(runtime))
    try:
        async with stdio_server() as (incoming, outgoing):
            with redirect_stdout(sys.stderr):
                await server.run(
                    incoming,
                    outgoing,
                    server.create_initialization_options(NotificationOptions(tools_changed=True)),
                )
    finally:
        following.cancel()
