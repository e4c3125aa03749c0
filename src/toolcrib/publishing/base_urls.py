"""Keeps each request where it belongs while a toolkit's base URL changes. Pure."""

import re
from collections.abc import Callable

from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.servers import is_absolute


def split_base(url: str | None) -> tuple[str, str]:
    """Its origin as it is spelt, and its path."""
    origin = found[0] if (found := re.match(r"\w+://[^/]+", url or "")) else ""
    return origin, (url or "").removeprefix(origin).rstrip("/")


def relative_to(base_url: str | None, url: str) -> str:
    return url.removeprefix(base_url) if base_url and url.startswith(f"{base_url}/") else url


def _with_urls(tools: Json, change: Callable[[str], str]) -> Json:
    def in_line(line: object) -> object:
        if isinstance(line, dict):
            return {name: in_line(each) for name, each in line.items()}
        if not isinstance(line, str):
            return line
        method, space, url = line.partition(" ") if line.partition(" ")[0].isalpha() else ("", "", line)
        return f"{method}{space}{change(url.strip())}"

    def in_tool(keys: Json) -> Json:
        nested = {"request_changes": in_tool(keys["request_changes"])} if keys.get("request_changes") else {}
        return keys | nested | ({"api": in_line(keys["api"])} if "api" in keys else {})

    return {slug: in_tool(keys) for slug, keys in tools.items()}


def with_origin_moved(tools: Json, old: str, new: str) -> Json:
    """Written tools with a full URL on the old origin follow it to the new one."""
    if not (old and new):
        return tools
    return _with_urls(tools, lambda url: new + url.removeprefix(old) if url.startswith(f"{old}/") else url)


def left_in_place(tools: Json, old: str | None, new: str) -> Json:
    """Written tools send what they sent before, though an import has changed the base URL."""
    if not old or old == new:
        return tools
    return _with_urls(
        tools, lambda url: relative_to(new, url if is_absolute(url) else f"{old}/{url.removeprefix('/')}")
    )


def for_edition(typed: str, old_server: str | None, new_server: str) -> str:
    """The base URL to offer with a description. What followed the old description follows the new one."""
    (origin, path), (new_origin, new_path) = split_base(typed), split_base(new_server)
    if old_server is None:  # the first description: a bare origin says nothing about the path
        return origin + new_path if not path and new_origin in ("", origin) else typed
    if typed == old_server and new_origin:
        return new_server
    old_origin, old_path = split_base(old_server)
    if not (path or old_origin):
        return origin + new_path
    is_following = path.endswith(old_path) if old_path else not path
    return origin + path.removesuffix(old_path) + new_path if is_following else typed


def for_going_back(todays: str | None, earlier: str | None, then: Toolkit, today: Toolkit) -> str | None:
    """The key `base_url`, given today's and the version's. The origin is today's, and the path the version's."""
    if not (todays or earlier):
        return None
    origin = split_base(todays)[0] or today.base_origin or then.base_origin
    return origin + (split_base(earlier)[1] if earlier else then.base_path)
