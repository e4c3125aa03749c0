"""Where a toolkit's requests go, and which origins that lets it reach.

An origin may be private only where the owner typed it, or said `allow_private`.
"""

from collections.abc import Iterable
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from toolcrib.core.addresses import origins_of
from toolcrib.core.tool import Json, Tool
from toolcrib.sources.base import source_in


def is_absolute(server: str) -> bool:
    return server.lower().startswith(("http://", "https://"))


def resolved_server(server: str, keys: Json) -> str:
    """An imported operation's server."""
    if base_url := keys.get("base_url"):
        # A bare origin says where the API is, and leaves the path to a description that has only a path.
        keeps_path = (
            server and not is_absolute(server) and not server.startswith("//") and not urlsplit(base_url).path
        )
        return str(urljoin(f"{base_url}/", server) if keeps_path else base_url).rstrip("/")
    if is_absolute(server):
        return server
    if source := keys.get("imported_from"):
        return str(urljoin(source, server or "/")).rstrip("/")
    return f"https:{server}" if server.startswith("//") else ""


def with_servers(tools: Iterable[Tool], keys: Json) -> list[Tool]:
    resolved: dict[str, str] = {}

    def place(server: str) -> str:
        if server not in resolved:
            try:
                resolved[server] = resolved_server(server, keys)
            except ValueError:
                resolved[server] = ""
        return resolved[server]

    return [
        replace(t, api={name: replace(e, server=place(e.server)) for name, e in t.api.items()}) for t in tools
    ]


def allowed_origins(keys: Json, further: Iterable[str] = ()) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A toolkit's origins, and those of them that may be private."""
    source, settings = source_in(keys)
    own = [keys.get("base_url"), *(source.urls(settings) if source else ())]
    origins = origins_of([*own, *keys.get("origins", ()), *further])
    typed = origins_of([*own, keys.get("imported_from")])
    return origins, tuple(origin for origin in origins if keys.get("allow_private") or origin in typed)
