"""A request and its reply, as data."""

from collections.abc import Callable

from msgspec import Struct

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY", "TRACE"})

# Hears a reply's status and headers with each piece of its body, as that arrives.
Listener = Callable[[int, dict[str, str], bytes], None]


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
