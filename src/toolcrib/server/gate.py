"""What every request passes first: Host and Origin, the bounds on load and size, and the key.

It is plain ASGI, since a framework's middleware would cost more than the call behind it.
"""

from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolcrib.app.app import App
from toolcrib.core.principal import Principal
from toolcrib.server.api_request import CURRENT_REQUEST, ApiRequest
from toolcrib.server.bodies import read_body, too_large
from toolcrib.server.errors import Refusal, refusal_of, unavailable
from toolcrib.server.hosts import Hosts
from toolcrib.server.options import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, Options
from toolcrib.server.signin.bearer import sign_in_challenge

Headers = dict[bytes, bytes]
# What is behind a key gets the api, the headers and the whole body, besides the ASGI three.
Door = Callable[[ApiRequest, Headers, bytes, Scope, Receive, Send], Awaitable[None]]

HEALTH_PATHS = ("/healthz", "/readyz")


def _token(headers: Headers) -> str:
    if token := headers.get(b"x-api-key"):
        return token.decode("latin-1").strip()
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.decode("latin-1").strip() if scheme.lower() == b"bearer" else ""


class Gate:
    """`doors` are the keyed parts, by their path's first segment. `pages` guard themselves."""

    def __init__(self, pages: ASGIApp, app: App, options: Options, doors: dict[str, Door]) -> None:
        self._pages = pages
        self._app = app
        self._options = options
        self._doors = doors
        self._hosts = Hosts(options)
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in HEALTH_PATHS:
            await self._pages(scope, receive, send)
            return
        has_answered = False

        def sending(message: Message) -> Awaitable[None]:
            nonlocal has_answered
            has_answered = True
            return send(message)

        self._in_flight += 1
        try:
            await self._admit(scope, receive, sending)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = refusal_of(error).response()
            if not has_answered:
                await response(scope, receive, send)
        finally:
            self._in_flight -= 1

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._in_flight > self._options.max_requests:
            raise unavailable("overloaded", "The server has too many requests in flight. Try again shortly.")
        headers: Headers = dict(scope["headers"])
        host, path = headers.get(b"host", b""), scope["path"]
        self._hosts.check_host(host)
        if "\0" in path or b"%00" in scope["query_string"]:
            raise Refusal(400, "invalid_request", "The address holds a NUL character.")
        part = path[1:].partition("/")[0]
        door = self._doors.get(part)
        if (door or part == "connect") and (origin := headers.get(b"origin")) is not None:
            self._hosts.check_origin(origin, host)
        limit = MAX_BODY_BYTES if door else MAX_UPLOAD_BYTES
        if int(headers.get(b"content-length", 0)) > limit:
            raise too_large(limit)
        if door is None:
            await self._pages(scope, receive, send)
            return
        token = _token(headers)
        principal = await self._app.authenticate(token) or await self._signed_in(scope, token, part == "mcp")
        CURRENT_REQUEST.set(api := ApiRequest(self._app, self._options, principal, scope))
        await door(api, headers, await read_body(receive, limit), scope, receive, send)

    async def _signed_in(self, scope: Scope, token: str, is_mcp: bool) -> Principal:
        """A person's sign-in to an MCP URL stands in for a key that is bound to them."""
        challenge = "Bearer"
        if is_mcp:
            resource = self._options.base_url(HTTPConnection(scope)) + scope["path"].rstrip("/")
            challenge = sign_in_challenge(resource)
            if token and (principal := await self._app.authenticate_client(token, resource)):
                return principal
        message = (
            "The key is wrong, expired or revoked, or whoever made it may no longer use it."
            if token
            else "Send a key in the header x-api-key, or as a bearer token."
        )
        headers = {"www-authenticate": challenge}
        raise Refusal(401, "unauthorized", message, headers=headers, suggested_fix="toolcrib key create NAME")
