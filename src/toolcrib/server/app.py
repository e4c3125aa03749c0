"""The whole server as one ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import FastAPI
from starlette.types import ASGIApp

from toolcrib.app.app import App
from toolcrib.capacity.threads import FairPool
from toolcrib.server import connect, portal, transfers
from toolcrib.server.errors import HANDLERS
from toolcrib.server.gate import Door, Gate
from toolcrib.server.health import Health
from toolcrib.server.hooks import HookDoor
from toolcrib.server.load import Load
from toolcrib.server.mcp.http import McpDoor
from toolcrib.server.metrics import Metrics
from toolcrib.server.options import MAX_UPLOAD_BYTES, THREADS_PER_CALLER, Options
from toolcrib.server.prefix import UnderPrefix
from toolcrib.server.rest.door import NO_TELEMETRY, RestDoor
from toolcrib.server.signin.rechecking import rechecking
from toolcrib.server.tracing import export_spans

# Threads mostly wait, for the store or in a tool's code, so their number need not follow the cores.
THREADS = 40


def create_app(app: App, options: Options | None = None) -> FastAPI:
    """It owns `app` from here on, and closes it at the end."""
    options = options or Options()
    end_spans, prefix = export_spans(), options.prefix
    load = Load(options.max_requests)
    health, metrics = Health(app, load), Metrics(app)
    metrics.in_flight = app.serve(partial(connect.link_for_model, app, options), metrics.observe)
    mcp = McpDoor(app, health.closing)
    doors: dict[str, Door] = {"api": RestDoor(), "mcp": mcp, "metrics": metrics}
    gate = partial(
        Gate, hooks=HookDoor(app, options, metrics), app=app, options=options, doors=doors, load=load
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(FairPool(THREADS, 2 * THREADS_PER_CALLER, "toolcrib"))
        await app.prepare()
        try:
            async with (
                health.watching(),
                mcp.running(),
                rechecking(app),
                app.events.serving(health.closing, metrics.observe_trigger),
            ):
                yield
        finally:
            await app.close()
            end_spans()  # here, since a process that a signal ends runs no exit handlers

    class Gated(FastAPI):
        def build_middleware_stack(self) -> ASGIApp:
            """The gate comes first, so that a call passes none of the framework's middleware."""
            gated = gate(super().build_middleware_stack())
            own_parts = {*doors, *(getattr(route, "path", "/").split("/")[1] for route in self.routes)}
            return UnderPrefix(gated, prefix, own_parts) if prefix else gated

    server = Gated(
        lifespan=lifespan,
        openapi_url=None,
        exception_handlers=HANDLERS,
        max_body_size=MAX_UPLOAD_BYTES,
        telemetry=NO_TELEMETRY,
    )
    health.mount(server)
    connect.mount(server, app, options)
    transfers.mount(server, app)
    portal.mount(server, app, options)
    return server
