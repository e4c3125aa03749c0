"""Reading a request's body, within its limit."""

from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from toolcrib.core.documents import parse_json
from toolcrib.server.errors import Refusal


def too_large(limit: int) -> Refusal:
    return Refusal(413, "body_too_large", f"The body may be at most {limit // 2**20} MB.")


async def read_body(receive: Receive, limit: int) -> bytes:
    parts: list[bytes] = []
    size = 0
    while True:
        message = await receive()
        if message["type"] != "http.request":
            raise ClientDisconnect
        parts.append(message.get("body", b""))
        size += len(parts[-1])
        if size > limit:
            raise too_large(limit)
        if not message.get("more_body"):
            return b"".join(parts)


def replay(body: bytes, receive: Receive) -> Receive:
    """A `receive` that gives the body once more, and then waits for the client to leave."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


def json_of(body: bytes) -> Any:
    try:
        return parse_json(body)
    except ValueError as error:
        raise Refusal(400, "invalid_json", f"The body is not usable JSON: {error}.") from None
