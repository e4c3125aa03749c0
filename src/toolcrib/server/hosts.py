"""Which Host and Origin headers are ours. Checking them stops DNS rebinding and other sites' scripts."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import urlsplit

from toolcrib.server.errors import Refusal
from toolcrib.server.options import Options

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(:\d{1,5})?")


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Hosts:
    def __init__(self, options: Options) -> None:
        public = urlsplit(options.public_url or "")
        names = ("localhost", options.host, public.hostname or "localhost", *options.allowed_hosts)
        self._names = {re.sub(r"^([^:]*):\d+$", r"\1", name.lower()) for name in names}  # any port will do
        self._public_origin = f"{public.scheme}://{public.netloc}".lower()
        self.check_host = lru_cache(maxsize=64)(self._check_host)

    def _check_host(self, header: bytes) -> None:
        found = _HOST.fullmatch(header.decode("latin-1").lower())
        name = found[1].strip("[]").rstrip(".") if found else ""
        # Only a name can be rebound, and browsers keep *.localhost on loopback.
        if not (name in self._names or name.endswith(".localhost") or _is_address(name)):
            message = (
                f"This server does not accept the host name {name[:100]!r}. "
                "Start it with --public-url or --allowed-host."
            )
            raise Refusal(421, "wrong_host", message)

    def check_origin(self, header: bytes, host: bytes) -> None:
        origin = header.decode("latin-1").lower()
        if origin != self._public_origin and origin.partition("://")[2] != host.decode("latin-1").lower():
            raise Refusal(403, "wrong_origin", "Cross-origin requests to this server are not allowed.")
