"""Reads a list's further pages, for any source. `shaping.joining` decides which, and joins them."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Pagination
from toolcrib.shaping.joining import Joiner, next_finder
from toolcrib.shaping.page_facts import Path
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution


def with_value(holder: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    holder = holder if isinstance(holder, dict) else {}
    return holder | {path[0]: with_value(holder.get(path[0]), path[1:], value)}


async def joined_pages(
    execution: Execution, rule: Pagination, first: Output, start: Any, ask: Callable[[Any], Awaitable[Output]]
) -> Output:
    """`start` is the position that the first page was asked at, if any. `ask` gets the page at another."""
    if first.failure or first.reply is None:
        return first
    pages = Joiner(rule, execution.memo("next", lambda: next_finder(rule)), start)
    latest, size, number = first, 0, 1
    while (reply := latest.reply) and not latest.failure:
        try:
            await heavy(pages.add, latest.value, reply.headers)
        except CallError as failure:
            return Output(reply=reply, failure=failure)
        first.gap, size, number = first.gap or latest.gap, size + len(reply.body), number + 1
        if latest.incomplete:
            pages.stop(latest.incomplete)
        elif pages.position is not None and size > execution.catalog.settings.max_reply_bytes:
            pages.stop("the pages together exceeded the size limit.")
        if pages.position is None:
            break
        try:
            latest = await ask(pages.position)
        except (CallError, ValueError) as error:  # the API's own link or cursor cannot be sent
            latest = Output(failure=CallError(str(error)))
    else:
        pages.refused(reply.status if reply else 0, f"page {number} failed. {latest.failure}")
    # They say where to go on, or when to.
    headers = latest.headers if pages.incomplete else {}
    return replace(first, value=await heavy(pages.whole), incomplete=pages.incomplete, headers=headers)
