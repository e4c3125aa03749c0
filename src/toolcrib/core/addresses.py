"""Where a request may go: origins, domains, and the decision on an IP address."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import Literal

from msgspec import Struct

# `private` takes in loopback and all else that the internet does not route. Nobody may reach `closed`.
AddressKind = Literal["public", "private", "closed"]

_HEAD = re.compile(r"[^:/?#]*://[^/?#]*")
_AUTHORITY = re.compile(r"(?:[^\\\s]*@)?(\[[0-9A-Fa-f:.]+\]|[^\\\s:@\[\]%]+)(?::([0-9]{0,5}))?")
_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"0x[0-9a-f]{0,16}|0[0-7]{0,22}|[1-9][0-9]{0,10}")
_DEFAULT_PORTS = {"http": 80, "https": 443}

_CLOSED = tuple(
    ip_network(network)
    for network in (
        "169.254.0.0/16",  # link-local, where most clouds keep their metadata service
        "fe80::/10",
        "100.100.100.200/32",  # the metadata services that lie elsewhere: Alibaba,
        "168.63.129.16/32",  # Azure,
        "192.0.0.192/32",  # Oracle,
        "fd00:ec2::/32",  # Amazon
        "fd20:ce::254/128",  # and Google
        "224.0.0.0/4",  # multicast and broadcast
        "255.255.255.255/32",
        "ff00::/8",
    )
)
# Some releases of Python call parts of these global.
_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "fec0::/10", "64:ff9b:1::/48")))
# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible, translated and NAT64.
_CARRIERS = tuple(
    map(ip_network, ("::ffff:0:0/96", "::/96", "::ffff:0:0:0/96", "64:ff9b::/96", "64:ff9b:1::/48"))
)


def parse_address(host: str) -> IPv4Address | IPv6Address | None:
    """The address that a host spells, read as the C library reads it (0x7f.1), or None for a name."""
    host = host.strip("[]").lower()
    if ":" in host:
        try:
            return IPv6Address(host.partition("%")[0])
        except ValueError:
            return None
    parts = host.removesuffix(".").split(".")
    if len(parts) > 4 or not all(map(_NUMBER.fullmatch, parts)):
        return None
    *leading, last = (
        int(part[2:] or "0", 16) if part.startswith("0x") else int(part, 8 if part[0] == "0" else 10)
        for part in parts
    )
    if any(byte > 255 for byte in leading) or last >= 256 ** (4 - len(leading)):
        return None
    return IPv4Address(sum(byte << (24 - 8 * place) for place, byte in enumerate(leading)) + last)


def _kind(address: IPv4Address | IPv6Address) -> AddressKind:
    if any(address in network for network in _CLOSED):
        return "closed"
    private = any(address in network for network in _PRIVATE)
    if isinstance(address, IPv6Address):
        carried = address.sixtofour or (address.teredo[1] if address.teredo else None)
        if any(address in network for network in _CARRIERS):
            carried = IPv4Address(int(address) & 0xFFFFFFFF)
        if carried is not None:
            kind = _kind(carried)
            return "private" if private and kind == "public" else kind
    return "private" if private or address.is_reserved or not address.is_global else "public"


@lru_cache(maxsize=4096)
def address_kind(host: str) -> AddressKind | None:
    """What an IP address is, in any spelling. None for a name that only resolving can judge."""
    address = parse_address(host)
    if address is not None:
        return _kind(address)
    return "private" if f".{host.lower().rstrip('.')}".endswith(".localhost") else None


def _host(text: str) -> str:
    if not text.isascii():
        import idna

        text = idna.encode(text, uts46=True).decode()
    address = parse_address(text)
    if address is not None:
        return f"[{address}]" if address.version == 6 else str(address)
    name = text.lower().removesuffix(".")
    if not _NAME.fullmatch(name) or name.rpartition(".")[2].isdigit():
        raise ValueError("its host is neither a name nor an IP address")
    return name


@lru_cache(maxsize=4096)
def _parts(head: str) -> tuple[str, str, int, str]:
    scheme, _, authority = head.partition("://")
    scheme = scheme.lower()
    if scheme not in _DEFAULT_PORTS:
        raise ValueError("it does not start with http:// or https://")
    found = _AUTHORITY.fullmatch(authority)
    if not found:
        raise ValueError("its host or port cannot be read")
    host, port = _host(found[1]), int(found[2] or _DEFAULT_PORTS[scheme])
    if not 0 < port < 65536:
        raise ValueError("its port is not between 1 and 65535")
    return scheme, host, port, f"{scheme}://{host}" + ("" if port == _DEFAULT_PORTS[scheme] else f":{port}")


def head_of(url: str) -> str:
    """The scheme, host and port, as they are written."""
    return found[0] if (found := _HEAD.match(url)) else ""


def split_origin(url: str) -> tuple[str, str]:
    """The normalised origin, and the path, query and fragment as they stand."""
    head = head_of(url)
    return _parts(head)[3], url[len(head) :]


def origin_of(url: str) -> str:
    """`scheme://host[:port]`, normalised and without a default port. ValueError unless http or https."""
    return split_origin(url)[0]


def host_of(origin: str) -> str:
    return _parts(origin)[1]


def parse_domain(entry: str) -> tuple[str | None, str, int | None]:
    """An entry of `allowed_domains` as scheme, host pattern and port. ValueError if it is none."""
    scheme, _, rest = entry.strip().lower().removesuffix("/").rpartition("://")
    if rest == "*":
        return scheme or None, "*", None
    wildcard = "*." if rest.startswith("*.") else ""
    rest = rest.removeprefix(wildcard)
    if re.search(r"[/?#@*]", rest):
        raise ValueError("write a host such as example.com, *.example.com or example.com:8443")
    _, host, port, _ = _parts(f"{scheme or 'https'}://{rest}")
    return scheme or None, wildcard + host, port if scheme or re.search(r":\d+$", rest) else None


class AddressRule(Struct, frozen=True, cache_hash=True):
    """Where a request may go: a toolkit's origins, or an agent's allowed domains."""

    origins: tuple[str, ...] = ()
    private_origins: tuple[str, ...] = ()  # may resolve to loopback or private addresses
    domains: tuple[str, ...] = ()  # example.com (any port), *.example.com, host:port, or *
    private_domains: bool = False  # an entry without a wildcard may be private

    def allows(self, origin: str) -> Literal["public", "private"] | None:
        """The widest kind of address that this origin may have, or None if it is out of reach."""
        return _allows(self, origin)


@lru_cache(maxsize=4096)
def _allows(reach: AddressRule, origin: str) -> Literal["public", "private"] | None:
    if origin in reach.private_origins:
        return "private"
    listed = origin in reach.origins
    scheme, host, port, _ = _parts(origin)
    for entry in reach.domains:
        try:
            only_scheme, pattern, only_port = parse_domain(entry)
        except ValueError:
            continue  # what cannot be read allows nothing
        if only_scheme not in (None, scheme) or only_port not in (None, port):
            continue
        if pattern == host and reach.private_domains:
            return "private"
        listed = listed or pattern == host or (pattern[0] == "*" and host.endswith(pattern[1:]))
    return "public" if listed else None


def may_connect(address: str, *, private: bool) -> bool:
    """The decision at the socket. What is not plainly an address is refused."""
    kind = address_kind(address)
    return kind == "public" or (private and kind == "private")


def origins_of(urls: Iterable[str | None]) -> tuple[str, ...]:
    origins = []
    for url in filter(None, urls):
        with suppress(ValueError):  # a server that is no URL is no origin, so its tools reach nothing
            origins.append(origin_of(url))
    return tuple(dict.fromkeys(origins))
