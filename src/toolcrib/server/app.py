"""The whole server as one ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from fastapi import FastAPI

from toolcrib.runtime import Runtime
from toolcrib.server import connect, portal, transfers
from toolcrib.server.errors import HANDLERS
from toolcrib.server.gate import Door, Gate
from toolcrib.server.health import Health
from toolcrib.server.mcp.http import McpDoor
from toolcrib.server.metrics import Metrics
from toolcrib.server.options import MAX_UPLOAD_BYTES, Options
from toolcrib.server.rest.door import NO_TELEMETRY, RestDoor
from toolcrib.server.tracing import export_spans

# Threads mostly wait, for the store or in a tool's code, so their number need not follow the cores.
THREADS = 40


def create_app(runtime: Runtime, options: Options | None = None) -> FastAPI:
    """The application owns the runtime from here on, and closes it at the end."""
    options = options or Options()
    runtime.services.in_flight = {}
    end_spans = export_spans()
    health, metrics = Health(runtime), Metrics(runtime)
    mcp = McpDoor(runtime, health.closing)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS, "toolcrib"))
        await asyncio.to_thread(lambda: (runtime.catalog, runtime.services.log))
        try:
            async with health.watching(), mcp.running():
                yield
        finally:
            await runtime.close()
            end_spans()  # here, since a process that a signal ends runs no exit handlers

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        exception_handlers=HANDLERS,
        max_body_size=MAX_UPLOAD_BYTES,
        telemetry=NO_TELEMETRY,
    )
    health.mount(app)
    connect.mount(app, runtime, options)
    transfers.mount(app, runtime)
    portal.mount(app, runtime, options)
    doors: dict[str, Door] = {"api": RestDoor(), "mcp": mcp, "metrics": metrics}
    app.add_middleware(Gate, runtime, options, doors)
    return app
