"""What the routes share: the types of their inputs, pages and times."""

import math
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from fastapi import Depends, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints
from starlette.responses import Response

from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import UsageError
from toolcrib.core.large_json import encode_json
from toolcrib.core.records import Window
from toolcrib.core.scope import Scope
from toolcrib.server.errors import Refusal

T = TypeVar("T")
U = TypeVar("U")


def _split(values: list[str] | None) -> list[str] | None:
    return [part for value in values or () for part in map(str.strip, value.split(",")) if part] or None


Name = Annotated[str, StringConstraints(max_length=256, pattern=r"^[^\x00-\x1f]*$")]
Url = Annotated[str, StringConstraints(max_length=2048, pattern=r"^[^\x00-\x1f]*$")]
Commas = Annotated[
    list[str] | None,
    AfterValidator(_split),
    Query(description="Separate several values with commas, or repeat the parameter."),
]
AsAgent = Annotated[str | None, Query(description="Act as this agent.")]
AsUser = Annotated[str | None, Query(description="Act for this end user.")]


class Strict(BaseModel):
    """A field that we do not know may be a restriction, so it is refused and never ignored."""

    model_config = ConfigDict(extra="forbid")


class Done(BaseModel):
    success: bool = True
    message: str = "Done."


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None
    current_page: int
    total_pages: int
    total_items: int


def scope_of(within: str | None) -> Scope | None:
    try:
        return msgspec.json.decode(within, type=Scope) if within else None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"`within` is not a valid scope: {error}.") from None


def bad_cursor() -> Refusal:
    return Refusal(400, "invalid_cursor", "The cursor is not valid. Pass `next_cursor` unchanged.")


def _place_in(mark: str, *, descending: bool) -> tuple[float, str]:
    if not (old := re.fullmatch(r"(\d{11}\.\d{6})(\w+)", mark)):
        return msgspec.json.decode(mark, type=tuple[float, str])
    # Release 1.0.0 wrote `newest_first`, which rounds the time, so this goes just past it.
    moment = abs(1e10 - float(old[1]))
    return moment + (-2e-6 if descending else 2e-6), old[2]


class Paging:
    """A cursor names the last item given, so that a change to the list repeats and skips no other."""

    def __init__(self, limit: int | None, cursor: str | None) -> None:
        self._limit = limit
        self._after, self._number = "", 1
        if cursor:
            try:
                place = msgspec.json.decode(urlsafe_b64decode(f"{cursor}=="), type=tuple[str, int])
            except ValueError:
                raise bad_cursor() from None
            self._after, self._number = place

    def page(self, items: Sequence[T], key: Callable[[T], str] | None, show: Callable[[T], U]) -> Page[U]:
        """In the order of `key`, or with none in the order given."""
        marks = [f"{index:012}" if key is None else key(item) for index, item in enumerate(items)]
        order = sorted(range(len(items)), key=marks.__getitem__)
        start = bisect_right(order, self._after, key=marks.__getitem__) if self._after else 0
        size = self._limit or len(items) or 1
        chosen = order[start : start + size]
        last = marks[chosen[-1]] if start + size < len(items) else None
        return self._page([show(items[index]) for index in chosen], last, len(items))

    async def response(
        self, items: Sequence[T], key: Callable[[T], str] | None, show: Callable[[T], BaseModel]
    ) -> Response:
        """`page`, for a list that may be so long that it must be encoded item by item, off the event loop."""

        def encoded() -> bytes:
            page = self.page(items, key, lambda item: msgspec.Raw(show(item).model_dump_json(by_alias=True)))
            return encode_json(dict(page))

        return Response(await heavy(encoded), media_type="application/json")

    def window(self, order_by: Literal["created_at", "updated_at"], *, descending: bool) -> Window:
        """For a list that the store pages. It asks for one more, to learn whether a page follows."""
        try:
            after = _place_in(self._after, descending=descending) if self._after else None
        except ValueError:
            raise bad_cursor() from None
        return Window(
            order_by=order_by, descending=descending, after=after, limit=self._limit and self._limit + 1
        )

    def page_of_window(
        self, found: Sequence[T], total: int, place: Callable[[T], tuple[float, str]], show: Callable[[T], U]
    ) -> Page[U]:
        items = found[: self._limit]
        last = msgspec.json.encode(place(items[-1])).decode() if len(found) > len(items) else None
        return self._page(list(map(show, items)), last, total)

    def _page(self, items: list[U], last: str | None, total: int) -> Page[U]:
        following = last and urlsafe_b64encode(msgspec.json.encode((last, self._number + 1)))
        return Page[Any](
            items=items,
            next_cursor=following.decode().rstrip("=") if following else None,
            current_page=self._number,
            total_pages=math.ceil(total / (self._limit or total or 1)),
            total_items=total,
        )


async def _paging(
    limit: Annotated[
        int | None,
        Query(ge=1, le=10**9, description="The most items to return. By default, every match is returned."),
    ] = None,
    cursor: Annotated[str | None, Query(description="The `next_cursor` of the previous page.")] = None,
) -> Paging:
    return Paging(limit, cursor)


Paged = Annotated[Paging, Depends(_paging)]


def newest_first(moment: float, id: str) -> str:
    return f"{1e10 - moment:018.6f}{id}"


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
