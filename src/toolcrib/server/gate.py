"""What every request passes first: Host and Origin, the bounds on load and size, and the key.

It is plain ASGI, since a framework's middleware would cost more than the call behind it.
"""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolcrib.app.app import App
from toolcrib.capacity.memory import HOLD, Budget, Hold, Spool
from toolcrib.capacity.shares import CALLER
from toolcrib.capacity.threads import heavy
from toolcrib.core.principal import Principal
from toolcrib.server.api_request import CURRENT_REQUEST, ApiRequest
from toolcrib.server.bodies import read_body, too_large
from toolcrib.server.errors import Refusal, refusal_of
from toolcrib.server.hosts import Hosts
from toolcrib.server.interpreter import FullCollections
from toolcrib.server.load import PLACE, Load
from toolcrib.server.options import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, Options
from toolcrib.server.refused_keys import RefusedKeys
from toolcrib.server.signin.bearer import sign_in_challenge

Headers = dict[bytes, bytes]
# What is behind a key gets the api, the headers and the whole body, besides the ASGI three.
Door = Callable[[ApiRequest, Headers, bytes, Scope, Receive, Send], Awaitable[None]]

HEALTH_PATHS = ("/healthz", "/readyz")
LARGE_ANSWER_BYTES = 262144
_CUT_OFF = (
    "The server shut down before it could finish this request. "
    "A tool that was running may already have taken effect. Check that before you repeat the call."
)


def _token(headers: Headers) -> str:
    if token := headers.get(b"x-api-key"):
        return token.decode("latin-1").strip()
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.decode("latin-1").strip() if scheme.lower() == b"bearer" else ""


class _Answer:
    """A large body is put aside, and sent as the client reads it, once the request has given its memory back."""

    __slots__ = ("_hold", "_send", "has_begun", "spool")

    def __init__(self, send: Send, hold: Hold) -> None:
        self._send, self._hold, self.has_begun = send, hold, False
        self.spool: Spool | None = None

    def send(self, message: Message) -> Awaitable[None]:
        self.has_begun = True
        if len(body := message.get("body", b"")) <= LARGE_ANSWER_BYTES or message.get("more_body"):
            return self._send(message)
        self.spool = Spool(self._hold, is_file=True)
        return heavy(self.spool.write, body)

    async def finish(self, spool: Spool) -> None:
        for piece in spool.pieces():
            await self._send({"type": "http.response.body", "body": piece, "more_body": True})
            await self._hold.turn()
        await self._send({"type": "http.response.body", "body": b""})
        spool.close()


class Gate:
    """`doors` are the keyed parts, by their path's first segment. `pages` and `hooks` guard themselves."""

    def __init__(
        self, pages: ASGIApp, app: App, options: Options, doors: dict[str, Door], load: Load, hooks: ASGIApp
    ) -> None:
        self._pages, self._hooks = pages, hooks
        self._app = app
        self._options = options
        self._doors = doors
        self._hosts = Hosts(options)
        self._load = load
        self._refused = RefusedKeys(app)
        self._budget = Budget(on_past=FullCollections().put_off)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in HEALTH_PATHS:
            await self._pages(scope, receive, send)
            return
        headers: Headers = dict(scope["headers"])
        # Until its key is checked, a request has a share only by what it claims. A wrong key holds it for a moment.
        part = scope["path"][1:].partition("/")[0]
        token = _token(headers) if part in self._doors else ""
        caller = hash(token or (scope.get("client") or ("",))[0])
        CALLER.set(caller)
        HOLD.set(hold := Hold(self._budget, caller))
        answer, place, refusal = _Answer(send, hold), None, None
        try:
            try:
                place = scope[PLACE] = self._load.place_for(caller)
                await self._admit(part, headers, token, scope, receive, answer.send)
            finally:
                hold.end()
            if answer.spool:
                await answer.finish(answer.spool)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:
            if answer.has_begun or not self._load.closing.is_set():
                raise
            refusal = Refusal(503, "shutting_down", _CUT_OFF).response()
        except Exception as error:
            refusal = refusal_of(error).response()
        finally:
            if place:
                place.leave()
        if refusal and not answer.has_begun:
            await refusal(scope, receive, send)

    async def _admit(
        self, part: str, headers: Headers, token: str, scope: Scope, receive: Receive, send: Send
    ) -> None:
        host, path = headers.get(b"host", b""), scope["path"]
        self._hosts.check_host(host)
        if "\0" in path or b"%00" in scope["query_string"]:
            raise Refusal(400, "invalid_request", "The address holds a NUL character.")
        if part == "hooks":
            await self._hooks(scope, receive, send)
            return
        door = self._doors.get(part)
        if (door or part == "connect") and (origin := headers.get(b"origin")) is not None:
            self._hosts.check_origin(origin, host)
        limit = MAX_BODY_BYTES if door else MAX_UPLOAD_BYTES
        if int(headers.get(b"content-length", 0)) > limit:
            raise too_large(limit)
        if door is None:
            await self._pages(scope, receive, send)
            return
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
        if token and (not is_mcp or token.startswith("tc_")):  # a client's token runs out every hour
            await self._refused.note(token, "mcp" if is_mcp else "rest", (scope.get("client") or ("",))[0])
        message = (
            "The API key is wrong, expired or revoked, or the member who created it no longer has "
            "permission to use it."
            if token
            else "Send a key in the header x-api-key, or as a bearer token."
        )
        headers = {"www-authenticate": challenge}
        raise Refusal(401, "unauthorized", message, headers=headers, suggested_fix="toolcrib key create NAME")
