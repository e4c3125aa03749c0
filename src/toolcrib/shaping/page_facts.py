"""What one page of a list says about itself, under the names that APIs commonly use."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

from toolcrib.shaping.reply_headers import next_link

Path = tuple[str, ...]

_DEEPEST = 6
_MOST_MEMBERS = 2000
_MORE = re.compile(r"(has|is)?(more|next)(pages?|results|items|records|data)?(available)?|istruncated")
_LAST = re.compile(r"(is)?last(page)?|endof(stream|list|results)")
_NEXT = re.compile(
    r"(odata)?next(page)?(cursor|token|link|url|uri|marker|offset|href|key|id|start|number|records(url)?)?"
)
_CURSOR = re.compile(
    r"(end|page|pagination|continuation)?(cursor|token|marker)|after|continu(e|ation)|bookmark|scrollid|lastevaluatedkey"
)
_TOTAL = re.compile(r"total(count|results|items|elements|entries|records|size|rows)?|(odata)?count")
_CONTAINER = re.compile(r"(response)?meta(data)?|paging|pagination|page(info)?|links|cursors?|info")
_TOTAL_HEADERS = ("x-total-count", "x-total", "x-wp-total")


def _folded(name: str) -> str:
    return re.sub("[^a-z]", "", name[:60].lower()).removeprefix("x")


def at(page: Any, path: Path) -> Any:
    for key in path:
        page = page.get(key) if isinstance(page, dict) else None
    return page


def members(page: Any) -> Iterator[tuple[Path, Any]]:
    """Those of the page's objects, nearest first, and none inside a list."""
    found: list[tuple[Path, Any]] = [((), page)]
    for path, value in found:
        if isinstance(value, dict) and len(path) < _DEEPEST and len(found) < _MOST_MEMBERS:
            found += [((*path, key), member) for key, member in islice(value.items(), _MOST_MEMBERS)]
        yield path, value


def is_about_position(name: str) -> bool:
    """Whether a member of this name says that more is to come, or where."""
    name = _folded(name)
    return name == "links" or any(kind.fullmatch(name) for kind in (_MORE, _LAST, _NEXT, _CURSOR))


class PageFacts:
    """`items` is the path of the page's list. Objects beside that path may be about other lists."""

    def __init__(self, page: Any, headers: dict[str, str], items: Path) -> None:
        self._headers = headers
        self._members = [
            (".".join(path), _folded(path[-1]), value)
            for path, value in members(page)
            if path
            and all(
                items[n : n + 1] == (key,) or _CONTAINER.fullmatch(_folded(key))
                for n, key in enumerate(path[:-1])
            )
        ]
        words = {"true": True, "false": False}
        self._members += [
            (f"header:{name}", _folded(name), words.get(value.lower(), value))
            for name, value in headers.items()
        ]

    @property
    def has_more(self) -> bool | None:
        """None where no flag says."""
        flags = [
            value == bool(_MORE.fullmatch(name))
            for _, name, value in self._members
            if isinstance(value, bool) and (_MORE.fullmatch(name) or _LAST.fullmatch(name))
        ]
        return any(flags) if flags else None

    @property
    def names_next(self) -> bool | None:
        """Whether it names a next page. None where it has no place for one."""
        named = [bool(value) for _, name, value in self._members if _NEXT.fullmatch(name)]
        named += [bool(next_link(self._headers))] if "link" in self._headers else []
        return any(named) if named else None

    @property
    def total(self) -> int | None:
        totals = [value for _, name, value in self._members if _TOTAL.fullmatch(name) and type(value) is int]
        given = (self._headers.get(name, "") for name in _TOTAL_HEADERS)
        return max(
            [*totals, *(int(text) for text in given if re.fullmatch("[0-9]{1,15}", text))], default=None
        )

    def number(self, param: str) -> int | None:
        """The page or offset that it says it is."""
        names = (_folded(param), f"current{_folded(param)}")
        return next((value for _, name, value in self._members if name in names and type(value) is int), None)

    def likely_next(self, wanted: str) -> str | None:
        """Where it seems to name its next page, given that `wanted` found nothing."""
        leaf = _folded(wanted.rpartition(".")[2].removeprefix("header:"))
        if any(where == wanted for where, _, _ in self._members):  # it is there, and null
            return None
        for where, name, value in self._members:
            is_alike = get_close_matches(leaf, [name], cutoff=0.85) and "sync" not in name
            if (
                value
                and not isinstance(value, list)
                and (_NEXT.fullmatch(name) or _CURSOR.fullmatch(name) or is_alike)
            ):
                return where
        return "the Link header" if next_link(self._headers) else None
