"""A request's head as bytes, and a reply as aiohttp's parser hands it over."""

import re
from collections.abc import Mapping

from aiohttp import StreamReader

from toolcrib.capacity.memory import Spool, spool_for
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Listener, Request
from toolcrib.net.faults import too_large

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+").fullmatch
_FORBIDDEN = re.compile("[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]").search
_FRAMING = ("content-length", "transfer-encoding")


def _unsendable() -> CallError:
    message = "The method or a header holds a character that HTTP forbids. Nothing was sent."
    return CallError(message, "invalid_arguments")


def header_lines(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): f"{name}: {value}" for name, value in headers.items()}


def head_of(request: Request, target: str, defaults: dict[str, str]) -> bytes:
    """The request's own headers win over `defaults`, which are `header_lines`, but never say where it ends."""
    if not _TOKEN(request.method):
        raise _unsendable()
    lines = defaults.copy()
    if request.body:
        lines["content-type"] = "Content-Type: application/octet-stream"
    for name, value in request.headers.items():
        if not _TOKEN(name) or _FORBIDDEN(value):
            raise _unsendable()
        if (key := name.lower()) not in _FRAMING:
            lines[key] = f"{name}: {value}"
    if request.body or request.method not in SAFE_METHODS:
        lines["content-length"] = f"Content-Length: {len(request.body or b'')}"
    return "\r\n".join([f"{request.method} {target} HTTP/1.1", *lines.values(), "\r\n"]).encode()


def joined_headers(lines: Mapping[str, str]) -> dict[str, str]:
    """By their names in lower case."""
    headers: dict[str, str] = {}
    for name, value in lines.items():
        name = name.lower()
        if not value.isascii():
            value = value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


async def read_body(
    status: int,
    headers: dict[str, str],
    content: StreamReader,
    origin: str,
    limit: int,
    listener: Listener | None,
) -> bytes | Spool:
    announced = headers.get("content-length", "")
    if not content.is_eof() and announced.isdecimal() and float(announced) > limit:
        raise too_large(origin, limit)
    # Piece by piece, because `read()` lifts aiohttp's bound on how much it decompresses at once.
    pieces, size, spool = [], 0, None
    while piece := await content.readany():
        size += len(piece)
        if size > limit:
            raise too_large(origin, limit)
        pieces.append(piece)
        if listener:
            listener(status, headers, piece)
        if spool := spool or spool_for(size):
            await spool.receive(b"".join(pieces))
            pieces.clear()
        if content.at_eof():
            break
    return spool or b"".join(pieces)
