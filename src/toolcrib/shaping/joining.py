"""Joins the pages of a list, decides which to ask for next, and says why a list is not whole. Pure."""

import re
from typing import Any

import msgspec

from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.tool import Pagination
from toolcrib.shaping.failures import likely_condition
from toolcrib.shaping.mapping import Mapping
from toolcrib.shaping.page_facts import PageFacts, Path, at, is_about_position, members
from toolcrib.shaping.reply import is_file
from toolcrib.shaping.reply_headers import next_link

HEADER = "header:"

_USUAL_LISTS = ("items", "data", "results", "value", "values", "records", "entries", "nodes", "edges")
_IDS = ("id", "_id", "Id", "ID", "uuid", "sid", "gid", "key", "sha")
_PAST_THE_END = (400, 404, 416, 422)
_NO_ONE_LIST = (
    "The reply does not have exactly one list, so its pages cannot be joined. Set `items` under `paginate`."
)
_encode = msgspec.json.Encoder(order="sorted").encode


def next_finder(rule: Pagination) -> Mapping | None:
    """Raises DefinitionError."""
    return Mapping(rule.next) if rule.next and not rule.next.startswith(HEADER) else None


def _lists(page: Any) -> list[Path]:
    return [path for path, value in members(page) if isinstance(value, list)]


def _likely_list(page: Any) -> Path | None:
    """The nearest list. None where the page has none, or only several that lie deeper."""
    lists = _lists(page)
    lists = [path for path in lists if at(page, path) or path[-1:] != ("errors",)]
    nearest = [path for path in lists if len(path) == len(lists[0])]
    likely = nearest if len(nearest) < 2 else [path for path in nearest if path[-1] in _USUAL_LISTS]
    if len(likely) != 1 and nearest and len(nearest[0]) == 1:
        raise CallError(_NO_ONE_LIST)
    return likely[0] if len(likely) == 1 else None


class Joiner:
    """Give it each page with `add`, for as long as `position` names a further one."""

    def __init__(self, rule: Pagination, finder: Mapping | None, start: Any) -> None:
        """`start` is the page, offset or cursor that the first request asked for, if it named one."""
        self.position: Any = None  # a link, a cursor or a number
        self.incomplete: str | None = None
        self._rule, self._finder, self._start = rule, finder, start
        self._counts = rule.by in ("page", "offset")
        self._path: Path | None = tuple(rule.items.split(".")) if rule.items else None
        self._pages: list[Any] = []
        self._items: list[Any] = []
        self._seen: set[bytes] = set()
        self._positions: set[bytes] = set()
        self._read = self._fullest = self._repeats = 0
        self._is_short = False
        self._origin = int(rule.by == "page") if rule.start is None else rule.start
        self._facts = PageFacts(None, {}, ())

    def stop(self, why: str) -> None:
        self.position = None
        read = f"{len(self._items)} items were" if self._items or self._pages[1:] else "page was"
        self.incomplete = f"Only the first {read} read: {why}"

    def refused(self, status: int, why: str) -> None:
        """Some APIs answer a page past the last with an error, and not with an empty list."""
        facts = self._facts
        claims_more = facts.has_more or facts.names_next or self._lacking() or self._rule.next
        may_be_end = self._counts and not claims_more
        if status in _PAST_THE_END and (
            self._has_all() or (may_be_end and (status == 404 or self._seems_done()))
        ):
            self._finish()
        else:
            self.stop(why)

    def add(self, page: Any, headers: dict[str, str]) -> None:
        """Raises CallError where the first page has no one list."""
        number = len(self._pages) + 1
        try:
            items = self._items_of(page)
        except CallError:
            if number == 1:
                raise
            items = None
        if number == 1:
            self._pages.append(page)
        if items is None:
            return self.stop(self._why_no_list(page, number))
        encoded = [_encode(item) for item in items]  # a loop in Python lets other threads run
        if encoded and self._seen.issuperset(encoded):
            if self._counts and self._seems_done():
                return self._finish()
            return self.stop("the API gave the same page twice. Check `param` under `paginate`.")
        if number > self._rule.max_pages and items:
            return self.stop(self._at_limit)
        self._pages += [page] if number > 1 else []
        self._facts = PageFacts(page, headers, self._path or ())
        self._take(items, encoded)
        return self._move(page, headers, bool(items))

    def whole(self) -> Any:
        """The first page with every item, and with what the last one says about further pages."""
        return (
            self._merged(self._pages, self._path if self._items else None)
            if self._pages[1:]
            else self._pages[0]
        )

    @property
    def _at_limit(self) -> str:
        return f"the limit of {self._rule.max_pages} pages was reached, and there may be more."

    def _items_of(self, page: Any) -> list[Any] | None:
        """None where the page is no page of the list. Some APIs leave an empty list out."""
        if isinstance(page, str) or is_file(page):
            return None
        path = _likely_list(page) if self._path is None else self._path
        found = None if path is None else at(page, path)
        if isinstance(found, list):
            self._path = path if found or self._path else None
            return found or (None if self._pages and likely_condition(page) else [])
        if found is not None:
            raise CallError(_NO_ONE_LIST)
        if page is None or page == []:
            return []
        if not isinstance(page, dict) or likely_condition(page):
            return None
        if self._items:  # it is the same kind of reply, only with no list
            known = self._pages[0].keys() | self._pages[-1].keys() if isinstance(self._pages[0], dict) else ()
            return [] if all(key in known or is_about_position(key) for key in page) else None
        is_null = path and isinstance(holder := at(page, path[:-1]), dict) and path[-1] in holder
        holds_data = any(
            value and (isinstance(value, list) or (isinstance(value, dict) and "id" in value))
            for _, value in members(page)
        )
        return None if holds_data and not is_null else []

    def _why_no_list(self, page: Any, number: int) -> str:
        if number > 1:
            return f"page {number} has no list of items."
        if not self._rule.items:
            return (
                "the reply does not have exactly one list, so its pages cannot be joined. "
                "Set `items` under `paginate`."
            )
        advice = did_you_mean(self._rule.items, [".".join(path) for path in _lists(page)])
        return f"`items` under `paginate` finds no list at {self._rule.items}.{advice}"

    def _take(self, items: list[Any], encoded: list[bytes]) -> None:
        """Pages overlap where a list changes while it is read. Only an id shows that two items are one."""
        for item, spelt in zip(items, encoded, strict=True):
            if spelt not in self._seen:
                self._items.append(item)
            elif not (isinstance(item, dict) and any(key in item for key in _IDS)):
                self._items.append(item)
                self._repeats += 1
        self._seen.update(encoded)
        self._read += len(items)
        self._is_short, self._fullest = len(items) < self._fullest, max(self._fullest, len(items))

    def _named(self, page: Any, headers: dict[str, str]) -> Any:
        """The next page, as this one names it."""
        wanted = self._rule.next
        if not wanted:
            return next_link(headers) if self._rule.by == "link" else None
        found = self._finder.apply(page) if self._finder else None
        if found is None:
            found = headers.get(wanted.removeprefix(HEADER).strip(' "').lower())
            found = None if found in ("null", "false") else found
        return None if found == "0" and not self._counts else found

    def _move(self, page: Any, headers: dict[str, str], has_items: bool) -> None:
        rule, facts, number = self._rule, self._facts, len(self._pages)
        if facts.has_more is False:
            return self._finish()
        named = self._named(page, headers)
        if not named and (rule.next or not self._counts):
            wanted = (
                f"`next` under `paginate` finds nothing at {rule.next}"
                if rule.next
                else "no Link header names a next page"
            )
            if number == 1 and named is None and (likely := facts.likely_next(rule.next or "")):
                return self.stop(f"{wanted}, but the reply has {likely}. Check `next` under `paginate`.")
            return (
                self.stop(f"the API says that there is more, but {wanted}.")
                if facts.has_more
                else self._finish()
            )
        if self._counts:
            if not has_items and not (facts.has_more or named):
                return self._finish()
            if number == 1 and rule.start is None and self._start is None:
                self._origin = next(
                    n for n in (facts.number(rule.param or rule.by), self._origin) if n in (0, 1)
                )
            start = int(self._start) if re.fullmatch("[0-9]{1,18}", str(self._start)) else self._origin
            named = start + (number if rule.by == "page" else self._read)
        if _encode(named) in self._positions:
            if has_items or facts.has_more or self._counts:
                return self.stop("the API named the same next page twice.")
            return self._finish()  # some APIs mark the end by giving the cursor back
        self._positions.add(_encode(named))
        # A short page is most likely the last, and one further request makes sure.
        may_be_last = self._counts and not facts.has_more and (self._is_short or self._seems_done())
        if number >= rule.max_pages + may_be_last:
            return self.stop(self._at_limit)
        self.position = named
        return None

    def _seems_done(self) -> bool:
        return self._facts.names_next is False or self._has_all()

    def _has_all(self) -> bool:
        """By the API's own count. One that equals a page's length may be only that page's."""
        return self._facts.total == len(self._items) > self._fullest and not self._facts.has_more

    def _lacking(self) -> int | None:
        """The API's own count of items, where the list was read from its start and has fewer."""
        total = self._facts.total
        is_from_start = self._start is None or (self._counts and str(self._start) == str(self._origin))
        return total if is_from_start and total is not None and total > len(self._items) else None

    def _finish(self) -> None:
        self.position = None
        if total := self._lacking():
            self.stop(f"the API counts {total}, but gave no further page.")
        elif self._repeats:
            self.incomplete = (
                f"The pages may overlap: {self._repeats} of the items equal one on an earlier page."
            )

    def _merged(self, parts: list[Any], path: Path | None) -> Any:
        """`parts` are what each page has at one place, and `path` leads from there to the list."""
        if path == ():
            return self._items
        objects = [part for part in parts if isinstance(part, dict)]
        if not objects:
            return _first_or_joined(parts)
        last = parts[-1] if isinstance(parts[-1], dict) else {}
        by_key: dict[str, list[Any]] = {}
        for key, value in (pair for part in objects for pair in part.items()):
            by_key.setdefault(key, []).append(value)
        merged: dict[str, Any] = {}
        for key, values in by_key.items():
            on_path = path[1:] if path and path[0] == key else None
            was_followed = isinstance(values[0], str) and _encode(values[0]) in self._positions
            if on_path is None and (was_followed or is_about_position(key)):
                merged |= {key: last[key]} if key in last else {}
            else:
                merged[key] = self._merged(values if key in last else [*values, None], on_path)
        return merged


def _first_or_joined(values: list[Any]) -> Any:
    """A list beside the items, such as the records that they refer to, is joined too."""
    if not isinstance(values[0], list):
        return values[0]
    joined, seen = list(values[0]), set(map(_encode, values[0]))
    for item in (item for value in values[1:] if isinstance(value, list) for item in value):
        if (spelt := _encode(item)) not in seen:
            seen.add(spelt)
            joined.append(item)
    return joined
