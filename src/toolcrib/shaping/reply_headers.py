"""What a reply says only in its headers."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from toolcrib.core.http import Reply

_LINK = re.compile(r'<([^<>]*+)>((?>"[^"]*+"|[^<"])*+)')
_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*+)"|([^\s;,]*+))')
_NEXT_PAGE = re.compile(
    r"(?:^|-)(?:next-?(?:page|cursor|token|link|offset|marker|url|range)|continuation|has-?(?:more|next))"
    r"|^(?:x-)?(?:pagination-)?(?:next|cursor)$"
)
_OTHERS = ("location", "operation-location", "azure-asyncoperation", "retry-after", "content-range")
_LONGEST = 4096


def next_link(headers: dict[str, str]) -> str | None:
    """By RFC 8288, as it was written: it may be relative."""
    for url, parameters in _LINK.findall(headers.get("link", "")):
        relations = (
            quoted or bare for name, quoted, bare in _PARAMETER.findall(parameters) if name.lower() == "rel"
        )
        if "next" in next(relations, "").lower().split():
            return str(url).strip()
    return None


@lru_cache(maxsize=256)
def _telling(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if name == "link" or name in _OTHERS or _NEXT_PAGE.search(name))


def is_about_pages(name: str) -> bool:
    return name in ("link", "content-range") or name not in _OTHERS


def telling_headers(reply: Reply, value: Any) -> dict[str, str]:
    """Where a new thing is, where the next page is, and when to ask again. `value` is the reply's body."""
    told = {}
    for name in _telling(tuple(reply.headers)):
        text = reply.headers[name]
        if name == "link":
            text = f'<{link}>; rel="next"' if (link := next_link(reply.headers)) else ""
        elif name == "location" and _names(value, text):
            continue
        if text and not (is_about_pages(name) and text.lower() in ("false", "null")):
            told[name] = text[:_LONGEST]
    return told


def _names(value: Any, location: str) -> bool:
    """Whether the body gives this address too, or the id that it ends in."""
    if not isinstance(value, dict):
        return False
    return location in value.values() or (
        "id" in value and unquote(location.rstrip("/")).endswith(f"/{value['id']}")
    )
