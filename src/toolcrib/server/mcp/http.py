"""MCP over streamable HTTP, for every revision. No request needs the server that took the one before."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from secrets import token_hex
from typing import Any

from mcp.server.connection import Connection
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.runner import modern_error_data, serve_one
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.subscriptions import ListenHandler
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp_types import DEFAULT_NEGOTIATED_VERSION
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from msgspec.structs import replace
from pydantic import ValidationError
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from toolcrib.app.app import App
from toolcrib.capacity.threads import is_large
from toolcrib.core.errors import UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.scope import with_code_mode
from toolcrib.net.tracing import continuing
from toolcrib.server.api_request import ApiRequest
from toolcrib.server.bodies import check_envelope, json_of, replay, too_large
from toolcrib.server.errors import Refusal
from toolcrib.server.load import PLACE
from toolcrib.server.mcp.cancelling import Cancellations, request_name
from toolcrib.server.mcp.exchange import Exchange
from toolcrib.server.mcp.tools import build_server
from toolcrib.server.options import MAX_BODY_BYTES, MAX_MESSAGE_BYTES
from toolcrib.server.sessions import open_session

PING_SECONDS = 15
WATCH_AFTER_SECONDS = 0.05  # a call that ends sooner pays nothing for being cancellable
_PRINCIPAL = "toolcrib.caller"
_SESSION = b"mcp-session-id"
_TAKES_URLS = b"-url"  # ends the session's name where the client said that it can open a link for its user


def _principal_of(ctx: ServerRequestContext[Any, Any]) -> Principal:
    principal: Principal = ctx.request.scope[_PRINCIPAL]  # type: ignore[union-attr]
    return principal


async def _promise_list_changes(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Without sessions the SDK offers older clients no stream for them, but we do."""
    result = await call_next(ctx)
    if ctx.method == "initialize" and isinstance(result, dict):
        return result | {"capabilities": result["capabilities"] | {"tools": {"listChanged": True}}}
    return result


def _naming_a_session(send: Send, params: dict[str, Any]) -> Send:
    """Nothing is kept under the name. It tells one client's request ids from another's, and makes clients listen."""
    name = token_hex(16).encode()
    match params:
        case {"capabilities": {"elicitation": {"url": dict()}}}:
            name += _TAKES_URLS

    def sending(message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start" and message["status"] == 200:
            message = {**message, "headers": [*message["headers"], (_SESSION, name)]}
        return send(message)

    return sending


async def _principal_at(api: ApiRequest, scope: Scope) -> Principal:
    """At /mcp or /mcp/<agent>, with `?user_id=` where the key leaves the choice. A session's URL is /mcp?session=ID."""
    agent = scope["path"].removeprefix("/mcp").strip("/")
    query = QueryParams(scope["query_string"]) if scope["query_string"] else dict[str, str]()
    if "session" not in query:
        return api.acting_as(
            query.get("user_id"),
            agent,
            via="mcp",
            discovery=query.get("discovery") == "true",
            scope=with_code_mode(None, query.get("code_mode") == "true"),
        )
    if agent or len(query) > 1:
        raise UsageError("A session has its own agent and user. Use the session's MCP URL unchanged.")
    return replace((await open_session(api, query["session"]))[1], via="mcp")


async def _message(body: bytes) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    """The whole, its method and its parameters. Whatever is wrong with one, the SDK words the answer."""
    try:
        message = await json_of(body) if body else None
    except Refusal:
        if len(body) > MAX_MESSAGE_BYTES:
            raise
        message = None
    if type(message) is dict and message.get("jsonrpc") == "2.0" and type(message.get("params")) is dict:
        if is_large(body):
            check_envelope(message, ("params",))
            check_envelope(message["params"], ("arguments",))
        return message, message.get("method"), message["params"]
    return {}, None, {}


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class McpDoor:
    def __init__(self, app: App, closing: asyncio.Event) -> None:
        self._closing = closing
        self._server = build_server(app, _principal_of)
        self._server.middleware.append(_promise_list_changes)
        self._cancellations = Cancellations(app.door_state)
        self._manager = StreamableHTTPSessionManager(
            self._server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._server.lifespan(self._server) as self._bus:
            self._server.lifespan = lambda _: nullcontext(self._bus)  # the manager shares it
            tasks = [
                asyncio.create_task(self._cancellations.follow()),
                asyncio.create_task(self._end_streams()),
            ]
            try:
                async with self._manager.run():
                    yield
            finally:
                for task in tasks:
                    task.cancel()

    async def _end_streams(self) -> None:
        await self._closing.wait()
        listening = self._server.get_request_handler("subscriptions/listen")
        if listening and isinstance(listening.handler, ListenHandler):
            listening.handler.close()

    async def __call__(
        self,
        api: ApiRequest,
        headers: dict[bytes, bytes],
        body: bytes,
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        principal = scope[_PRINCIPAL] = await _principal_at(api, scope)
        version = headers.get(b"mcp-protocol-version", b"").decode("latin-1") or DEFAULT_NEGOTIATED_VERSION
        is_older, request = version in HANDSHAKE_PROTOCOL_VERSIONS, Request(scope)
        message, method, params = await _message(body)

        def name_of(request_id: object) -> str:
            return request_name(
                principal.key_id, principal.agent, principal.user_id, headers.get(_SESSION), request_id
            )

        if (
            scope["method"] == "POST"
            and method == "tools/call"
            and type(id := message.get("id")) in (int, str)
        ):
            connection = _older(version, headers) if is_older else _modern(message, request)
            if connection:
                meta = params.get("_meta")
                exchange = Exchange(
                    request, send, id, meta.get("progressToken") if type(meta) is dict else None
                )
                with continuing(headers):
                    await self._call(
                        exchange, connection, params, receive, (lambda: name_of(id)) if is_older else None
                    )
                return
        if is_older and scope["method"] == "GET" and b"text/event-stream" in headers.get(b"accept", b""):
            scope[PLACE].become_stream()
            await self._tell_of_changes(Exchange(request, send), receive)
            return
        if len(body) > MAX_MESSAGE_BYTES:  # the SDK would decode it on the event loop
            raise too_large(MAX_MESSAGE_BYTES)
        if method == "subscriptions/listen":
            scope[PLACE].become_stream()
        if is_older and method == "notifications/cancelled":
            await self._cancellations.cancel(name_of(params.get("requestId")))
        sending = _naming_a_session(send, params) if method == "initialize" else send
        await self._manager.handle_request(scope, replay(body, receive), sending)

    async def _call(
        self,
        exchange: Exchange,
        connection: Connection,
        params: dict[str, Any],
        receive: Receive,
        name: Callable[[], str] | None,
    ) -> None:
        """An older client cancels by `name`. A newer one has none, and cancels by leaving."""
        task, is_cancelled, watchers = asyncio.current_task(), False, list[asyncio.Task[None]]()

        def cancel() -> None:
            nonlocal is_cancelled
            if task and not is_cancelled:
                is_cancelled = True
                task.cancel()

        async def leave() -> None:
            await _until_gone(receive)
            cancel()

        def watch() -> None:
            watchers.append(asyncio.create_task(_keep_alive(exchange)))
            if name:
                self._cancellations.running[name()] = cancel
            else:
                watchers.append(asyncio.create_task(leave()))

        timer = asyncio.get_running_loop().call_later(WATCH_AFTER_SECONDS, watch)
        outcome: dict[str, Any] | None = None
        status = 200
        try:
            result = await serve_one(
                self._server, exchange, "tools/call", params, connection=connection, lifespan_state=self._bus
            )
            outcome = {"result": result}
        except asyncio.CancelledError:
            if not (task and is_cancelled) or task.uncancel():
                raise
        except Exception as error:
            outcome = {"error": modern_error_data(error).model_dump(mode="json", exclude_none=True)}
            status = 400 if isinstance(error, ValidationError) and not name else 200
        finally:
            timer.cancel()
            for watcher in watchers:
                watcher.cancel()
            if name and watchers:
                self._cancellations.running.pop(name(), None)
        await exchange.end(outcome, status)

    async def _tell_of_changes(self, exchange: Exchange, receive: Receive) -> None:
        changed = asyncio.Event()

        async def tell() -> None:
            while await changed.wait():
                changed.clear()
                await exchange.notify("notifications/tools/list_changed", None)

        unsubscribe = self._bus.subscribe(lambda _: changed.set())
        await exchange.ping()
        works = (tell(), _keep_alive(exchange), _until_gone(receive), self._closing.wait())
        tasks: list[asyncio.Task[Any]] = [asyncio.create_task(work) for work in works]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            unsubscribe()
            for task in tasks:
                task.cancel()
        await exchange.end(None)


async def _keep_alive(exchange: Exchange) -> None:
    while True:
        await asyncio.sleep(PING_SECONDS)
        await exchange.ping()


def _older(version: str, headers: dict[bytes, bytes]) -> Connection:
    takes_urls = headers.get(_SESSION, b"").endswith(_TAKES_URLS)
    return Connection.from_envelope(version, None, {"elicitation": {"url": {}}} if takes_urls else None)


def _modern(message: dict[str, Any], request: Request) -> Connection | None:
    """None where the headers or the envelope are at fault."""
    labels = {name.decode("latin-1"): value.decode("latin-1") for name, value in request.scope["headers"]}
    if len(labels) < len(request.scope["headers"]):  # a gateway may have read the other of two
        return None
    verdict = classify_inbound_request(message, headers=labels)
    if isinstance(verdict, InboundLadderRejection):
        return None
    return Connection.from_envelope(
        verdict.protocol_version, verdict.client_info, verdict.client_capabilities
    )
