"""Reading a request's body, within its limit."""

from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from toolcrib.capacity.memory import COPIES, HOLD, free_later, spool_for
from toolcrib.capacity.threads import SMALL_BYTES, heavy
from toolcrib.core.documents import parse_json
from toolcrib.core.large_json import extent
from toolcrib.server.errors import Refusal, unavailable
from toolcrib.server.options import BODY_WAIT_SECONDS, MAX_ENVELOPE_VALUES

_NO_MEMORY = "The server does not have enough free memory for a request this large. Try again shortly."


def too_large(limit: int) -> Refusal:
    size = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit // 1024} KB"
    return Refusal(413, "body_too_large", f"The body may be at most {size}.")


async def read_body(receive: Receive, limit: int, *, is_file: bool = False) -> bytes:
    """A large one comes once the request may hold it."""
    body, size, spool = bytearray(), 0, None
    while True:
        message = await receive()
        if message["type"] != "http.request":
            raise ClientDisconnect
        piece: bytes = message.get("body", b"")
        if (size := size + len(piece)) > limit:
            raise too_large(limit)
        if size <= SMALL_BYTES and not (body or message.get("more_body")):
            return piece
        body += piece
        if spool := spool or spool_for(size, is_file=is_file):
            await spool.receive(bytes(body))
            body.clear()
        if not message.get("more_body"):
            break
    try:
        return await spool.read(BODY_WAIT_SECONDS) if spool else bytes(body)
    except TimeoutError:
        raise unavailable("overloaded", _NO_MEMORY) from None


async def room_for_file(size: int) -> None:
    """Before a file is read from the store."""
    try:
        if size > SMALL_BYTES and (hold := HOLD.get()):
            await hold.take(COPIES * size, BODY_WAIT_SECONDS)
    except TimeoutError:
        raise unavailable("overloaded", _NO_MEMORY) from None


def replay(body: bytes, receive: Receive) -> Receive:
    """A `receive` that gives the body once more, and then waits for the client to leave."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


async def json_of(body: bytes) -> Any:
    try:
        if len(body) <= SMALL_BYTES:
            return parse_json(body)
        free_later(value := await heavy(parse_json, body))
    except ValueError as error:
        raise Refusal(400, "invalid_json", f"The body is not usable JSON: {error}.") from None
    return value


def check_envelope(envelope: Any, payloads: tuple[str, ...]) -> None:
    """Libraries check an envelope in one piece, on the event loop. The members named `payloads` pass them by."""
    most = MAX_ENVELOPE_VALUES
    if type(envelope) is dict and len(envelope) <= most:
        envelope = {name: member for name, member in envelope.items() if name not in payloads}
    if extent(envelope, most, counts_text=False)[0] > most:
        message = f"Besides a tool's arguments, the body may hold at most {most:,} keys and values."
        raise Refusal(413, "body_too_large", message)
