"""Keeps the records of a stream as they arrive, for a reply that never ends."""

from toolcrib.capacity.memory import HOLD, Spool
from toolcrib.core.http import Reply
from toolcrib.core.media import reply_kind

_ENDS = {"events": (b"\n\n", b"\r\n\r\n", b"\r\r"), "lines": (b"\n",)}


class StreamSoFar:
    """`hear` is a `Listener`."""

    _status = 0
    _headers: dict[str, str] | None = None
    _received: Spool | list[bytes]
    _ends: tuple[bytes, ...] = ()

    def hear(self, status: int, headers: dict[str, str], piece: bytes) -> None:
        if headers is not self._headers:  # a new reply, after a redirect or another attempt
            self._status, self._headers = status, headers
            self._ends = _ENDS.get(reply_kind(headers.get("content-type", "")), ())
            self._received = Spool(hold) if self._ends and (hold := HOLD.get()) else []
        if isinstance(self._received, Spool):
            self._received.write(piece)
        elif self._ends:
            self._received.append(piece)

    async def reply(self, url: str) -> Reply | None:
        """With the records that came whole. None where no stream began."""
        if not (self._headers and self._ends and 200 <= self._status < 300):
            return None
        body = await self._received.read() if isinstance(self._received, Spool) else b"".join(self._received)
        end = max((at + len(sign) for sign in self._ends if (at := body.rfind(sign)) >= 0), default=0)
        return Reply(self._status, self._headers, body[:end], url, is_partial=True)
