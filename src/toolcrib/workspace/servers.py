"""Where a toolkit's requests go, and which origins that lets it reach.

An origin may be private only where the owner typed it, or said `allow_private`.
"""

import re
from collections.abc import Iterable
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from toolcrib.core.addresses import head_of, origins_of
from toolcrib.core.tool import Json, Tool
from toolcrib.core.variables import VARIABLE, allowed_by
from toolcrib.sources.base import source_in
from toolcrib.workspace.credential_keys import variables_in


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


def lookup_urls(keys: Json) -> list[str]:
    """Of the requests that find variables' values, where they are written in full."""
    lines = (variable.from_request or "" for variable in variables_in(keys).values())
    return [url for line in lines if is_absolute(url := line.partition(" ")[2])]


def _variable_origins(keys: Json, urls: Iterable[str | None]) -> tuple[list[str], list[str]]:
    """Origins that hold an account's variable, and what among them and their `allow` entries may be private."""
    heads = list(dict.fromkeys(head for url in urls if VARIABLE.search(head := head_of(url or ""))))
    entries = [entry for head in heads for entry in allowed_by(head, variables_in(keys))]
    # A user chooses the rest of such a host, so only an exact entry or `.localhost` counts as typed.
    typed = [each for each in (*heads, *entries) if re.search(r"^[^{*]+$|\.localhost(:\d+)?$", each)]
    return heads, heads if keys.get("allow_private") else typed


def allowed_origins(keys: Json, further: Iterable[str] = ()) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A toolkit's origins, and those of them that may be private."""
    source, settings = source_in(keys)
    own = [keys.get("base_url"), *(source.urls(settings) if source else ()), *lookup_urls(keys)]
    origins = origins_of([*own, *keys.get("origins", ()), *further])
    typed = origins_of([*own, keys.get("imported_from")])
    heads, granted = _variable_origins(keys, [*own, *keys.get("origins", ())])
    private = (origin for origin in origins if keys.get("allow_private") or origin in typed)
    return (*heads, *origins), (*private, *granted)
