"""Reads a list's further pages, and joins them."""

import re
from collections.abc import Iterator
from string import punctuation
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

from msgspec.structs import replace

from toolcrib.core.context import with_query
from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import CallError
from toolcrib.core.fixed import wire_names
from toolcrib.core.http import Reply, Request
from toolcrib.core.tool import Json, Pagination
from toolcrib.openapi.request import build_request
from toolcrib.shaping.mapping import Mapping
from toolcrib.shaping.reply import read_reply
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution

_LINK = re.compile(r"<([^>]*)>([^<]*)")
_RELATIONS = re.compile(r"""\brel\s*=\s*(?:"([^"]*)"|([^\s;,]+))""", re.IGNORECASE)
_USUAL_LISTS = ("items", "data", "results", "value", "values", "records", "entries")


def _items(page: Any, rule: Pagination) -> list[Any]:
    """The page's own list, which may be extended in place."""
    if rule.items:
        for key in rule.items.split("."):
            page = page.get(key) if isinstance(page, dict) else None
    elif isinstance(page, dict):
        lists = [key for key, value in page.items() if isinstance(value, list)]
        likely = lists if len(lists) == 1 else [key for key in lists if key in _USUAL_LISTS]
        page = page[likely[0]] if len(likely) == 1 else page if lists else None
    if not isinstance(page, list | None):
        raise CallError(
            "The reply has no one list to join pages into. Name it with `items` under `paginate`."
        )
    return [] if page is None else page


def _next_links(reply: Reply) -> Iterator[str]:
    for url, attributes in _LINK.findall(reply.headers.get("link", "")):
        if (relations := _RELATIONS.search(attributes)) and "next" in (
            relations[1] or relations[2] or ""
        ).lower().split():
            yield url


class _Pager:
    def __init__(
        self, execution: Execution, endpoint: Endpoint, arguments: Json, rule: Pagination, first: Request
    ) -> None:
        self._arguments, self._endpoint, self._rule, self._first = arguments, endpoint, rule, first
        self._param = rule.param or rule.by
        self._argument = next(
            (a for a, wire in wire_names(execution.tool).items() if wire == self._param), None
        )
        self._next: Mapping | None = execution.memo("next", lambda: Mapping(rule.next) if rule.next else None)

    def _start(self) -> int:
        given = self._arguments.get(
            self._argument or "", dict(parse_qsl(urlsplit(self._first.url).query)).get(self._param)
        )
        default = int(self._rule.by == "page") if self._rule.start is None else self._rule.start
        return int(str(given)) if str(given).isdecimal() else default

    def _moved_to(self, position: Any) -> Request:
        if self._argument:
            return build_request(self._endpoint, self._arguments | {self._argument: position})
        address, _, query = self._first.url.partition("?")
        kept = "&".join(
            pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) != self._param
        )
        return replace(
            self._first, url=with_query(f"{address}?{kept}" if kept else address, {self._param: position})
        )

    def after(self, request: Request, reply: Reply, page: Any, pages: int, count: int) -> Request | None:
        """The request for the next page, given how many pages and items have been read."""
        named = self._next.apply(page) if self._next else None
        if self._rule.by == "link":
            link = named if self._next else next(_next_links(reply), None)
            return (
                replace(self._first, url=quote(urljoin(request.url, str(link)), safe=punctuation))
                if link
                else None
            )
        if self._next and (named is None or named is False or named == ""):
            return None
        if self._rule.by == "cursor":
            return self._moved_to(named)
        return self._moved_to(self._start() + (pages if self._rule.by == "page" else count))


async def read_pages(
    execution: Execution,
    endpoint: Endpoint,
    arguments: Json,
    rule: Pagination,
    request: Request,
    reply: Reply,
) -> Output:
    """The first page, with the items of all the others added to its list."""
    pager, whole = _Pager(execution, endpoint, arguments, rule, request), read_reply(reply)
    items = _items(whole, rule)
    page, latest, full, pages, size = whole, list(items), len(items), 1, len(reply.body)
    counts = rule.by in ("page", "offset")

    complete = Output(value=whole, reply=reply)

    def stopped(why: str) -> Output:
        return replace(complete, incomplete=f"Only the first {len(items)} items were read: {why}")

    while (latest or not counts) and (following := pager.after(request, reply, page, pages, len(items))):
        if following == request:
            break
        if pages >= rule.max_pages:
            is_last = counts and len(latest) < full
            return (
                complete
                if is_last
                else stopped(f"the limit of {rule.max_pages} pages was reached, and there may be more.")
            )
        if size > execution.catalog.settings.max_reply_bytes:
            return stopped("the pages together passed the size limit.")
        try:
            request, reply = following, await execution.send(following)
        except CallError as error:
            return stopped(str(error))
        if not reply.ok:
            return stopped(f"the API answered {reply.status} for page {pages + 1}.")
        page = read_reply(reply)
        previous, latest = latest, _items(page, rule)
        if latest and latest == previous:
            return stopped("the API gave the same page twice. Check `param` under `paginate`.")
        items.extend(latest)
        pages, size = pages + 1, size + len(reply.body)
    return complete
