"""MCP on stdin and stdout, for one principal."""

import asyncio
import logging
import signal
import sys
from contextlib import redirect_stdout, suppress
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.stdio import stdio_server

from toolcrib.app.app import App
from toolcrib.core.errors import ToolcribError
from toolcrib.core.principal import Principal
from toolcrib.policy.identity import agent_of
from toolcrib.server.mcp.tools import build_server

logger = logging.getLogger("toolcrib")

REFRESH_SECONDS = 1.0


async def _follow_files(app: App) -> None:
    while True:
        await asyncio.sleep(REFRESH_SECONDS)
        try:
            await asyncio.to_thread(app.refresh)
        except ToolcribError as error:
            logger.warning("%s\nUntil that is fixed, the tools stay as they were.", error)


async def _pass_on_changes(ctx: ServerRequestContext[Any, Any], _: object) -> None:
    """Clients from before 2026-07-28 do not subscribe: they are told unasked."""
    sending: set[asyncio.Task[None]] = set()

    def tell(_: object) -> None:
        sending.add(task := asyncio.create_task(ctx.session.send_tool_list_changed()))
        task.add_done_callback(sending.discard)

    ctx.lifespan_context.subscribe(tell)


async def _close_on_sigterm(app: App) -> None:
    """Clients end their servers so. The log's last rows, and the commands that we started, must not be left behind."""
    loop, asked = asyncio.get_running_loop(), asyncio.Event()
    with suppress(NotImplementedError, RuntimeError):  # Windows has no such signal, nor has a thread
        loop.add_signal_handler(signal.SIGTERM, asked.set)
        try:
            await asked.wait()
            await app.close()
        finally:
            loop.remove_signal_handler(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)  # a return would wait for the thread that reads stdin


async def serve_stdio(app: App, principal: Principal) -> None:
    with redirect_stdout(sys.stderr):  # a tool file may print while it loads
        agent_of(principal, app.catalog)
    server = build_server(app, lambda _: principal)
    server.add_notification_handler("notifications/initialized", types.NotificationParams, _pass_on_changes)
    beside = [asyncio.create_task(work(app)) for work in (_follow_files, _close_on_sigterm)]
    try:
        async with stdio_server() as (incoming, outgoing):
            with redirect_stdout(sys.stderr):
                await server.run(
                    incoming,
                    outgoing,
                    server.create_initialization_options(NotificationOptions(tools_changed=True)),
                )
    finally:
        for task in beside:
            task.cancel()
