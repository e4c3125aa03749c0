"""The MCP SDK's HTTP requests, sent our way: with the call's credential, under the address rules."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextvars import ContextVar

import httpx2

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.http import Listener, Reply, Request

Send = Callable[[Request, Listener], Awaitable[Reply]]

# The SDK sends each message in the context of the task that wrote it, so each goes with its own call's `Send`.
sender: ContextVar[Send] = ContextVar("sender")

_EVENTS = "text/event-stream"
_PASSED_ON = ("accept", "content-type", "last-event-id", "mcp-")
_NOT_ABOUT_THE_PROTOCOL = frozenset({401, 403, 429, 502, 503, 504})
_ABOUT_THE_SESSION = re.compile(rb"session|not initiali[sz]ed", re.IGNORECASE)
# What the SDKs' own transports say. No tool would.
_OF_A_TRANSPORT = re.compile(rb"no valid session id|mcp-session-id|server not initiali[sz]ed", re.IGNORECASE)


class Failed(httpx2.RequestError):
    """Carries our error through the SDK, which gives it as the cause of its own."""

    def __init__(self, error: CallError) -> None:
        super().__init__(str(error))
        self.error = error


class _Events(httpx2.AsyncByteStream):
    """A reply that is read as it arrives, so that progress is seen in time."""

    def __init__(self, send: Send, request: Request) -> None:
        self.begun: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.headers: dict[str, str] = {}
        self._pieces: asyncio.Queue[bytes | None] = asyncio.Queue()
        self.whole = asyncio.ensure_future(send(request, self._hear))
        self.whole.add_done_callback(self._end)

    def _hear(self, status: int, headers: dict[str, str], piece: bytes) -> None:
        if status == 200 and headers.get("content-type", "").startswith(_EVENTS):
            self.headers = headers
            self._pieces.put_nowait(piece)
            if not self.begun.done():
                self.begun.set_result(None)

    def _end(self, whole: "asyncio.Future[Reply]") -> None:
        if not whole.cancelled():
            whole.exception()  # nobody may be reading any more
        self._pieces.put_nowait(None)
        if not self.begun.done():
            self.begun.set_result(None)

    async def reply(self) -> Reply:
        try:
            return await self.whole
        except CallError as error:
            raise Failed(error) from None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while (piece := await self._pieces.get()) is not None:
            yield piece
        await self.reply()

    async def aclose(self) -> None:
        self.whole.cancel()


def _of_the_protocol(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.startswith(_PASSED_ON)}


def _answers_the_message(reply: Reply) -> bool:
    """A refusal that carries the request's id may come from the tool, after it has acted."""
    try:
        answer = parse_json(reply.body)
    except ValueError:
        return False
    return isinstance(answer, dict) and answer.get("id") not in (None, "", "server-error")


class Transport(httpx2.AsyncBaseTransport):
    def __init__(self, give_up_session: Callable[[], None]) -> None:
        self._give_up_session = give_up_session

    def _status(self, request: Request, reply: Reply) -> int:
        """MCP asks for 404 where a session is lost, and many servers answer 400.

        After a 404 the call is sent again, so a 400 becomes one only where it cannot have reached a tool.
        In doubt, this call fails and the next begins a new session.
        """
        if reply.status != 400 or request.method != "POST" or "mcp-session-id" not in request.headers:
            return reply.status
        is_about_session, is_answer = _ABOUT_THE_SESSION.search(reply.body), _answers_the_message(reply)
        if _OF_A_TRANSPORT.search(reply.body) or (is_about_session and not is_answer):
            return 404
        if is_about_session or not is_answer:
            self._give_up_session()
        return reply.status

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # the server's own news is of no use: its tools are read at `sync`
        ours = Request(
            request.method, str(request.url), _of_the_protocol(dict(request.headers)), request.content or None
        )
        events = _Events(sender.get(), ours)
        try:
            await events.begun
        except asyncio.CancelledError:
            await events.aclose()
            raise
        if events.headers:
            return httpx2.Response(200, headers=_of_the_protocol(events.headers), stream=events)
        reply = await events.reply()
        if reply.status in _NOT_ABOUT_THE_PROTOCOL:
            advice = " Check the toolkit's credential." if reply.status in (401, 403) else ""
            message = f"The MCP server answered {reply.status}.{advice}"
            raise Failed(CallError(message, "upstream_error", {"status_code": reply.status}))
        return httpx2.Response(
            self._status(ours, reply), headers=_of_the_protocol(reply.headers), content=reply.body
        )
