"""Whether a request goes through the outbound proxy, and which one that is."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_network

from toolcrib.core.addresses import AddressRule, host_of, parse_address
from toolcrib.core.errors import CallError
from toolcrib.core.settings import Settings

_NAME = re.compile(r"\$\{(\w+)\}")


def _from_environment(found: re.Match[str]) -> str:
    if not (value := os.environ.get(found[1], "").strip()):
        message = f"The setting outbound_proxy needs the environment variable {found[1]}, which is not set."
        raise CallError(message, "unreachable")
    return value


@lru_cache(maxsize=1024)
def _is_bypassed(origin: str, entries: str) -> bool:
    address = parse_address(host_of(origin))
    for entry in entries.replace(",", " ").split():
        with suppress(ValueError):
            if address and address in ip_network(entry, strict=False):
                return True
        # As in NO_PROXY, a domain also stands for its subdomains.
        domain = entry.removeprefix(".")
        if AddressRule(domains=(domain, f"*.{domain}")).allows(origin):
            return True
    return False


def proxy_for(settings: Settings, origin: str) -> str | None:
    if not settings.outbound_proxy:
        return None
    bypass = _NAME.sub(lambda found: os.environ.get(found[1], ""), " ".join(settings.outbound_proxy_bypass))
    return None if _is_bypassed(origin, bypass) else _NAME.sub(_from_environment, settings.outbound_proxy)
