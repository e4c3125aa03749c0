"""A request and its reply, as data."""

import re
from collections.abc import Callable, Mapping
from urllib.parse import quote, urlencode

from msgspec import Struct

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY", "TRACE"})
FIELD_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
CREDENTIAL_NAME = re.compile("auth|key|token|secret|cookie", re.IGNORECASE)  # of a header or a variable
CONTROL = re.compile(r"[\x00-\x1f\x7f]")

# Hears a reply's status and headers with each piece of its body, as that arrives.
Listener = Callable[[int, dict[str, str], bytes], None]


class Request(Struct, frozen=True):
    method: str
    url: str  # fully encoded: it goes on the wire as it stands
    headers: dict[str, str] = {}
    body: bytes | None = None


Sign = Callable[[Request], Request]  # is given a request once all else is on it


class ClientCertificate(Struct, frozen=True, cache_hash=True):
    pem: str  # the certificate, any issuers' certificates, and the key

    def __repr__(self) -> str:
        return "ClientCertificate(***)"


class Reply(Struct, frozen=True):
    status: int
    headers: dict[str, str]  # names in lower case; a repeated header is joined with commas
    body: bytes
    url: str = ""  # after redirects
    is_partial: bool = False  # a stream that had not ended

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


def merge_headers(headers: Mapping[str, str], winners: Mapping[str, str]) -> dict[str, str]:
    if not headers:
        return dict(winners)
    taken = set(map(str.lower, winners))
    if taken.isdisjoint(map(str.lower, headers)):
        return {**headers, **winners}
    return {**{name: value for name, value in headers.items() if name.lower() not in taken}, **winners}


def is_free_header(name: str) -> bool:
    """Whether a caller may set it: not one that frames the request or sends it elsewhere."""
    framing = ("host", "content-length", "transfer-encoding", "connection", "upgrade", "te", "expect")
    return bool(FIELD_NAME.fullmatch(name)) and name.lower() not in framing


def add_query(url: str, pairs: dict[str, str]) -> str:
    url = url.partition("#")[0]
    return f"{url}{'&' if '?' in url else '?'}{urlencode(pairs, quote_via=quote)}" if pairs else url
