"""The MCP server that stdio and HTTP share. It only translates."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from toolcrib.app.app import App
from toolcrib.capacity.threads import heavy, heavy_if
from toolcrib.core.call import Call, Result
from toolcrib.core.errors import NotFoundError
from toolcrib.core.principal import Principal
from toolcrib.core.release import RELEASE
from toolcrib.core.selection import Selection
from toolcrib.policy.identity import agent_of
from toolcrib.server.mcp import approving
from toolcrib.server.mcp.progress import Reporter
from toolcrib.server.mcp.wire import answered, listed

Context = ServerRequestContext[Any, Any]

WATCH_SECONDS = 0.25


class _Tools:
    def __init__(self, app: App, principal_of: Callable[[Context], Principal]) -> None:
        self._app = app
        self._principal_of = principal_of

    async def list(self, ctx: Context, params: types.PaginatedRequestParams | None) -> Any:
        """In one page, since many clients read no further."""
        if params and params.cursor:
            raise MCPError(types.INVALID_PARAMS, "The cursor is not valid. List the tools again without one.")
        try:
            agent = agent_of(principal := self._principal_of(ctx), self._app.catalog)
            tools = await self._app.list_tools(Selection(principal=principal, for_model=True))
        except NotFoundError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        # Plain data: the SDK checks it against the revision anyway, and models would double the work.
        return {
            "tools": await heavy(
                lambda: [listed(tool, agent.max_name_length if agent else None) for tool in tools]
            ),
            "ttlMs": 0,
            "cacheScope": "private",
            "resultType": "complete",
        }

    async def _execute(
        self, ctx: Context, principal: Principal, params: types.CallToolRequestParams
    ) -> Result:
        reporter = Reporter(ctx.session) if ctx.meta and ctx.meta.get("progress_token") is not None else None
        call = Call(
            principal=principal, slug=params.name, arguments=params.arguments, capped=True, progress=reporter
        )
        try:
            result = await self._app.execute(call)
        except NotFoundError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        if reporter:
            await reporter.finish()
        return result

    async def call(
        self, ctx: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        principal = self._principal_of(ctx)
        params, answered_ids = approving.as_repeated(params), set[str]()
        if params.input_responses:
            answered_ids = await approving.take_answers(self._app, principal, params)
        was_sent = False
        if params.input_responses:  # imported late, since stdio should not load the portal to start
            from toolcrib.server.signin.eliciting import await_connection

            was_sent = await await_connection(self._app, principal, params)
        result = await self._execute(ctx, principal, params)
        if result.code == "not_connected":
            from toolcrib.server.signin.eliciting import offer_link

            offer = await offer_link(ctx, self._app, principal, params.name, result, not was_sent)
            if isinstance(offer, types.InputRequiredResult):
                return offer
            result = offer
        # Only paused code can come to a second guarded call.
        while result.code == "approval_required" and (
            not answered_ids or (result.resuming and result.data["approval_id"] not in answered_ids)
        ):
            asked = await approving.ask(ctx, self._app, principal, result)
            if isinstance(asked, types.InputRequiredResult):
                return asked
            if not asked:
                break
            answered_ids.add(result.data["approval_id"])
            params = params.model_copy(update={"arguments": result.resuming or params.arguments})
            result = await self._execute(ctx, principal, params)
        if result.code == "unknown_tool":
            raise MCPError(types.INVALID_PARAMS, result.error or "")
        return await heavy_if(result.content, answered, result)

    async def with_instructions(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """One server speaks for many agents, each with instructions of its own."""
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            try:
                agent = agent_of(self._principal_of(ctx), self._app.catalog)
            except NotFoundError as error:
                raise MCPError(types.INVALID_PARAMS, str(error)) from None
            if agent and agent.instructions:
                return result | {"instructions": agent.instructions}
        return result


def build_server(app: App, principal_of: Callable[[Context], Principal]) -> Server[Any]:
    """While its lifespan lasts, it tells listeners whenever the app has a new catalog."""
    tools, bus = _Tools(app, principal_of), InMemorySubscriptionBus()

    async def announce_changes() -> None:
        known = app.catalog
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if app.catalog is not known:
                known = app.catalog
                await bus.publish(ToolsListChanged())

    @asynccontextmanager
    async def lifespan(_: Server[Any]) -> AsyncIterator[InMemorySubscriptionBus]:
        watching = asyncio.create_task(announce_changes())
        try:
            yield bus
        finally:
            watching.cancel()

    server: Server[Any] = Server(
        "toolcrib",
        version=RELEASE,
        lifespan=lifespan,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
        on_subscriptions_listen=ListenHandler(bus),
        # No tool mirrors an argument into a header, so the SDK need not list them all to check one.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.append(tools.with_instructions)
    return server
