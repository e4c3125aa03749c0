"""A request's head as bytes, and a reply's body as it arrives."""

import re
import zlib
from collections.abc import Iterator, Mapping

from toolcrib.capacity.memory import Spool, spool_for
from toolcrib.capacity.threads import SMALL_BYTES
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Listener, Request
from toolcrib.net.connection import Connection
from toolcrib.net.faults import BROKEN, Fault, too_large

ENCODINGS = "gzip, deflate"

_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+").fullmatch
_FORBIDDEN = re.compile("[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]").search
_COMPRESSIONS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_PIECE_BYTES = 131072
_MOST_MEMBERS = 1024  # each costs a copy of what follows it
_FRAMING = ("content-length", "transfer-encoding")


def _unsendable() -> CallError:
    message = "The method or a header contains a character that HTTP forbids. Nothing was sent."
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


class _Inflater:
    """Decompresses a piece at a time, since a small body may hold a huge one."""

    def __init__(self, encoding: str) -> None:
        if encoding in ("br", "zstd"):
            raise Fault(f"sent a reply in the encoding {encoding}. Ask only for {ENCODINGS}", passing=False)
        self._is_gzip, self._members = "gzip" in encoding, 0
        self._stream: zlib._Decompress | None = None

    def pieces(self, data: bytes) -> Iterator[bytes]:
        try:
            yield from self._pieces(data)
        except zlib.error:
            raise Fault(BROKEN) from None

    def _pieces(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._stream is None or self._stream.eof:  # gzip may have several members
                if self._stream and not data.strip(b"\0"):
                    return
                if (members := self._members + 1) > _MOST_MEMBERS:
                    raise Fault(BROKEN)
                self._members = members
                # Some servers leave zlib's wrapper off what they call deflate.
                self._stream = zlib.decompressobj(31 if self._is_gzip else 15 if data[0] & 15 == 8 else -15)
            while piece := self._stream.decompress(data, _PIECE_BYTES):
                yield piece
                if self._stream.eof:
                    break
                data = self._stream.unconsumed_tail
            data = self._stream.unused_data

    @property
    def is_cut(self) -> bool:
        return self._stream is not None and not self._stream.eof


async def read_body(
    connection: Connection, origin: str, limit: int, listener: Listener | None
) -> bytes | Spool:
    status, headers = connection.status, connection.headers
    if (
        not connection.is_whole
        and (size := headers.get("content-length", "")).isdecimal()
        and float(size) > limit
    ):
        raise too_large(origin, limit)
    encoding, inflater = headers.get("content-encoding", "").lower(), None
    pieces, total, spool = [], 0, None
    while True:
        is_last, data = connection.is_whole, connection.take()
        if not data and not is_last:
            await connection.more()
            continue
        if data and encoding in _COMPRESSIONS:
            inflater = inflater or _Inflater(encoding)
        for piece in inflater.pieces(data) if inflater else (data,) if data else ():
            if (total := total + len(piece)) > limit:
                raise too_large(origin, limit)
            pieces.append(piece)
            if listener:
                listener(status, headers, piece)
            if total > SMALL_BYTES and (spool := spool or spool_for(total)):
                await spool.receive(b"".join(pieces))
                pieces.clear()
        if is_last:
            break
    if inflater and inflater.is_cut:
        raise Fault(BROKEN)
    return spool or b"".join(pieces)
