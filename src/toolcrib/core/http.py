"""A request and its reply, as data."""

from msgspec import Struct

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY", "TRACE"})


class Request(Struct, frozen=True):
    method: str
    url: str  # fully encoded: it goes on the wire as it stands
    headers: dict[str, str] = {}
    body: bytes | None = None


class Reply(Struct, frozen=True):
    status: int
    headers: dict[str, str]  # names in lower case; a repeated header is joined with commas
    body: bytes
    url: str = ""  # after redirects

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300
