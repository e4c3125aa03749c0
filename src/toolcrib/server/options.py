"""How a server is set up, as opposed to what it serves."""

from msgspec import Struct
from starlette.requests import HTTPConnection

MAX_BODY_BYTES = 10 * 1024 * 1024
MAX_UPLOAD_BYTES = 100 * 1024 * 1024


class Options(Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: int = 8765
    workers: int = 1
    public_url: str | None = None  # as clients see it, with no trailing slash
    allowed_hosts: tuple[str, ...] = ()  # further names in the Host header
    trusted_proxies: tuple[str, ...] = ()  # addresses whose X-Forwarded-For and -Proto are believed
    tls_certificate: str | None = None
    tls_key: str | None = None
    max_requests: int = 4096  # in flight in one worker; any more get 503
    drain_seconds: int = 60  # how long SIGTERM waits for them
    json_logs: bool = False
    log_calls: bool = False

    def base_url(self, request: HTTPConnection) -> str:
        """For links that we hand out. The Host header has been checked by now."""
        return self.public_url or f"{request.scope['scheme']}://{request.headers['host']}"
