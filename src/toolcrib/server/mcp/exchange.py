"""One MCP request answered on its own POST: as JSON, or as an event stream once there is something to report.

The SDK's transport sets up task groups and channels for every request, which costs several times what a call
does. This hands the request to the SDK's own dispatch without them.
"""

from collections.abc import Mapping
from typing import Any

import anyio
import msgspec
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from starlette.requests import Request
from starlette.types import Send

_TRANSPORT = TransportContext(kind="streamable-http", can_send_request=False)
_JSON = (b"content-type", b"application/json")
_STREAM = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]
_encode = msgspec.json.Encoder().encode


class Exchange:
    """What the SDK calls a dispatch context."""

    transport = _TRANSPORT
    can_send_request = False

    def __init__(
        self, request: Request, send: Send, request_id: Any = None, progress_token: Any = None
    ) -> None:
        self.request_id = request_id
        self.message_metadata = ServerMessageMetadata(request_context=request)
        self._request = request
        self._send = send
        self._progress_token = progress_token
        self._is_streaming = False
        self._has_ended = False

    @property
    def cancel_requested(self) -> anyio.Event:
        return anyio.Event()  # never set: cancelling interrupts the task

    async def send_raw_request(self, method: str, params: object, opts: object = None) -> dict[str, Any]:
        raise NoBackChannelError(method)

    async def notify(self, method: str, params: Mapping[str, Any] | None, opts: object = None) -> None:
        await self._stream(_event({"method": method} | ({"params": params} if params else {})))

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        if self._progress_token is not None:
            told = {
                "progressToken": self._progress_token,
                "progress": progress,
                "total": total,
                "message": message,
            }
            await self.notify("notifications/progress", {k: v for k, v in told.items() if v is not None})

    async def ping(self) -> None:
        """Keeps a proxy from closing a silent connection."""
        await self._stream(b": ping\r\n\r\n")

    async def end(self, outcome: dict[str, Any] | None, status: int = 200) -> None:
        """With no outcome, as after a cancellation, the stream just closes."""
        reply = outcome and {"id": self.request_id} | outcome
        if outcome is None:
            await self.ping()
        self._has_ended = True
        if self._is_streaming:
            body = _event(reply) if reply else b""
        else:
            body = _encode({"jsonrpc": "2.0"} | reply) if reply else b""
            headers = [_JSON, (b"content-length", b"%d" % len(body))]
            await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._send({"type": "http.response.body", "body": body})

    async def _stream(self, content: bytes) -> None:
        if self._has_ended or "text/event-stream" not in self._request.headers.get("accept", ""):
            return
        if not self._is_streaming:
            self._is_streaming = True
            await self._send({"type": "http.response.start", "status": 200, "headers": _STREAM})
        await self._send({"type": "http.response.body", "body": content, "more_body": True})


def _event(message: dict[str, Any]) -> bytes:
    return b"event: message\r\ndata: %b\r\n\r\n" % _encode({"jsonrpc": "2.0"} | message)
