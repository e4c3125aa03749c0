"""One HTTP/1.1 connection, which carries one exchange at a time. llhttp, through httptools, reads the replies."""

import asyncio
from typing import cast

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

from toolcrib.net.faults import BROKEN, Fault

MAX_HEAD_BYTES = 262144  # also of whatever else comes with no piece of the body, such as trailers
_MOST_REPEATS = 500  # of headers in one reply, each of which is joined to those before it
_UNREAD_BYTES = 262144  # past this, the socket is not read until they have been taken


class Connection(asyncio.Protocol):
    """After `send`, await `more` until there is a `status`, and then for as long as it is not `is_whole`."""

    transport: asyncio.Transport
    idle_since = 0.0
    status = 0
    is_whole = True  # the last reply has come to its end
    is_spent = False  # it cannot carry another exchange
    is_reused = False
    _parser: HttpResponseParser | None = None
    _waiter: asyncio.Future[None] | None = None
    _fault: Fault | None = None
    _has_body = True
    _overhead = _unread = _repeats = 0

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self.headers: dict[str, str] = {}
        self._pieces: list[bytes] = []

    def send(self, content: bytes, *, has_body: bool = True) -> None:
        """The reply to HEAD or CONNECT has no body, whatever its headers say."""
        if self.is_spent or self.transport.is_closing():
            raise Fault("closed the connection at once", sent=False)
        if self._parser is None:
            self._parser = HttpResponseParser(self)
            # As browsers do, since small devices and old servers write such replies.
            self._parser.set_dangerous_leniencies(
                lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
            )
        self.headers, self.is_whole, self._has_body = {}, False, has_body
        self.status = self._overhead = self._repeats = 0
        self.transport.write(content)

    def more(self) -> "asyncio.Future[None]":
        """Is done when more of the reply has come. Raises Fault where no more will."""
        if self._fault:
            raise self._fault
        self._waiter = self._loop.create_future()
        return self._waiter

    def take(self) -> bytes:
        """What has come of the body since the last time."""
        if self._unread > _UNREAD_BYTES and not self.transport.is_closing():
            self.transport.resume_reading()
        piece, self._pieces, self._unread = b"".join(self._pieces), [], 0
        return piece

    def abort(self) -> None:
        self.is_spent, self._parser = True, None  # which also ends the loop of references between the two
        self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self.is_whole or self._parser is None:  # nobody asked, and a later call must not get it
            self.abort()
            return
        self._overhead += len(data)
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade):
            self._break(is_garbled=True)
        if self._overhead > MAX_HEAD_BYTES:
            self._break(is_garbled=True)
        elif self._unread > _UNREAD_BYTES and not self.transport.is_closing():
            self.transport.pause_reading()
        self._wake()

    def connection_lost(self, error: Exception | None) -> None:
        has_end = (
            "content-length" in self.headers or "chunked" in self.headers.get("transfer-encoding", "").lower()
        )
        self.is_whole |= bool(self.status) and not (has_end or error or self._fault)
        self._break(is_garbled=False)
        self._wake()

    def _break(self, *, is_garbled: bool) -> None:
        if self.status:
            fault = Fault(BROKEN)
        elif is_garbled:
            fault = Fault("sent a reply that is not valid HTTP", passing=False)
        else:
            fault = Fault("closed the connection without a reply", stale=self.is_reused)
        self._fault = self._fault or fault
        self.abort()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def on_message_begin(self) -> None:
        if self.is_whole:
            raise ValueError("a second reply to one request")  # the parser stops, and the first stands

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # or it is a trailer
            key, text = name.decode("latin-1").lower(), value.decode("utf-8", "replace").strip(" \t")
            if key in self.headers:
                if (repeats := self._repeats + 1) > _MOST_REPEATS:
                    raise ValueError("too many headers")
                self._repeats, text = repeats, f"{self.headers[key]}, {text}"
            self.headers[key] = text

    def on_headers_complete(self) -> None:
        assert self._parser
        if 100 <= (status := self._parser.get_status_code()) < 200 and status != 101:
            self.headers = {}
            return
        if not status:
            raise ValueError("no status")
        self.status, self.is_whole = status, status == 101 or not self._has_body
        self.is_spent = not self._parser.should_keep_alive()
        if self.is_whole:
            self._parser = None  # it would wait for a body

    def on_body(self, piece: bytes) -> None:
        if self.is_whole:
            raise ValueError("a body where none may be")
        self._pieces.append(piece)
        self._unread += len(piece)
        self._overhead = 0

    def on_message_complete(self) -> None:
        self.is_whole = bool(self.status)
