"""How a server is set up, as opposed to what it serves."""

from urllib.parse import quote, urlsplit

from msgspec import Struct
from starlette.requests import HTTPConnection

MAX_BODY_BYTES = 10 * 1024 * 1024
MAX_ENVELOPE_VALUES = 50_000  # in a body, besides a tool's arguments or an API's description
MAX_MESSAGE_BYTES = 256 * 1024  # of an MCP message that is not a call
MAX_UPLOAD_BYTES = 100 * 1024 * 1024
BODY_WAIT_SECONDS = 30  # for the memory that a large body needs
THREADS_PER_CALLER = 4


class Options(Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: int = 8765
    workers: int = 1
    public_url: str | None = None  # as clients see it, with no trailing slash
    allowed_hosts: tuple[str, ...] = ()  # further names in the Host header
    trusted_proxies: tuple[str, ...] = ()  # addresses whose X-Forwarded-For and -Proto are believed
    tls_certificate: str | None = None
    tls_key: str | None = None
    max_requests: int = (
        4096  # in flight in one worker; any more get 503. As many MCP streams may be open besides.
    )
    drain_seconds: int = 60  # how long SIGTERM waits for them
    json_logs: bool = False
    log_calls: bool = False

    @property
    def prefix(self) -> str:
        """The path that it is served under, such as /tools."""
        return quote(urlsplit(self.public_url or "").path, safe="/%")

    def base_url(self, request: HTTPConnection) -> str:
        """For links that we hand out. The Host header has been checked by now."""
        return self.public_url or f"{request.scope['scheme']}://{request.headers['host']}"
