"""One poll: reading its pages, and telling what is new. Nothing is stored here."""

import asyncio
import time
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.errors import CallError
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.masking import MASK
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Poll, Trigger
from toolcrib.events.context import Context
from toolcrib.events.making import Maker, digest_of, redacted
from toolcrib.events.payloads import context_of, items_of, pick
from toolcrib.shaping.placeholders import variables_used
from toolcrib.store.events import NewEvent

OVERLAP_SECONDS = 60  # for a service whose clock differs, or whose list lags
LONGEST_SECONDS = 600
MOST_ITEMS = 100_000  # in one poll
REMEMBERED = 10_000  # items, besides those that the last poll saw


class _Memory(Struct):
    question: bytes  # an edit of what is asked makes all that was seen meaningless
    cursor: Any = None
    seen: dict[bytes, bytes] = {}  # the hash of each id, with that of `changed`
    is_behind: bool = False  # the last poll left new items for this one, past some that it has seen


class Polled(Struct, frozen=True):
    events: list[NewEvent]
    since: float
    memory: bytes | None  # None where it is as before
    warning: str | None


class _Reading:
    def __init__(
        self,
        one: EnabledTrigger,
        toolkit: Toolkit,
        trigger: Trigger,
        poll: Poll,
        stored: tuple[float, bytes] | None,
    ) -> None:
        self._one, self._toolkit, self._trigger, self._poll = one, toolkit, trigger, poll
        self._began = time.time()
        question = digest_of((poll.tool.lower(), poll.arguments, poll.items, poll.id, poll.changed))
        memory = msgspec.msgpack.decode(stored[1], type=_Memory) if stored else None
        self._is_first = memory is None or memory.question != question
        self._old = _Memory(question) if memory is None or self._is_first else memory
        self._since = self._began if stored is None or self._is_first else stored[0]
        self._cursor, self._seen = self._old.cursor, dict[bytes, bytes]()
        self._used, self._maker = variables_used(poll.arguments), Maker(one, trigger)
        self._page, self._offset, self._token = 1, 0, None
        self._warning: str | None = None

    def variables(self) -> Json:
        since = int(self._since - OVERLAP_SECONDS)
        return {
            "cursor": self._old.cursor,
            "since": f"{datetime.fromtimestamp(since, UTC):%Y-%m-%dT%H:%M:%SZ}",
            "since_unix": since,
            "page": self._page,
            "offset": self._offset,
            "page_token": self._token,
        }

    def read(self, data: Json) -> bool:
        """Takes in a page, and says whether another is to be read."""
        poll, page = self._poll, redacted(self._toolkit, self._trigger, data)
        context = context_of(page, self._one.arguments, {}, {})
        items, known, has_news = items_of(self._trigger, page, context), len(self._seen), False
        for item in items:
            if (id := pick("id", poll.id, item, context)) in (None, MASK):
                raise CallError(
                    f"An item has no value at `id: {poll.id}`. Set `id` to a field that identifies each item."
                )
            key, state = (
                digest_of(id),
                digest_of(pick("changed", poll.changed, item, context)) if poll.changed else b"",
            )
            if key not in self._seen and self._old.seen.get(key) != state:
                has_news = True
                if self._maker.is_full:
                    # The rest stays unseen, and the cursor stays, so the next poll finds it.
                    self._cursor, self._began = self._old.cursor, self._since
                    self._warning = (
                        "It found more than one poll may store. The next poll continues from there."
                    )
                    return False
                if not self._is_first:
                    self._maker.add(item, context)
            self._seen.setdefault(key, state)
        if poll.cursor and (cursor := pick("cursor", poll.cursor, data, context)) not in (None, ""):
            self._cursor = cursor
        if poll.next_page:
            token = pick("next_page", poll.next_page, data, context)
            has_more, self._token = bool(token) and token != self._token, token
        else:
            has_more = bool(self._used & {"page", "offset"}) and len(self._seen) > known
        self._page, self._offset = self._page + 1, self._offset + len(items)
        if poll.newest_first and items and not (has_news or self._old.is_behind):
            return False
        is_cut = has_more and (self._page > poll.max_pages or len(self._seen) >= MOST_ITEMS)
        reaches_known = poll.newest_first and (
            self._is_first or not self._old.seen.keys().isdisjoint(self._seen)
        )
        if (is_cut or "_incomplete" in data) and not reaches_known:
            why = "It stopped at `max_pages`." if is_cut else data["_incomplete"]
            self._warning = f"The poll did not read the whole list, so it may miss items. {why}"
        return has_more and not is_cut

    def outcome(self) -> Polled:
        old = self._old
        gone = [key for key in old.seen if key not in self._seen]
        kept = {key: old.seen[key] for key in islice(gone, max(0, len(gone) - REMEMBERED), None)}
        memory = _Memory(old.question, self._cursor, kept | self._seen, self._maker.is_full)
        made = self._maker.made[::-1] if self._poll.newest_first else self._maker.made
        is_same = memory == old and not self._is_first
        return Polled(made, self._began, None if is_same else msgspec.msgpack.encode(memory), self._warning)


async def poll_once(
    context: Context, one: EnabledTrigger, toolkit: Toolkit, trigger: Trigger, poll: Poll
) -> Polled:
    """Raises CallError. A poll that fails on any page has seen nothing, so the next one finds it all."""
    stored = await context.in_thread(context.enabled.memory, one.id)
    is_long = bool(stored) and is_large(stored and stored[1])
    reading = await heavy_if(is_long, _Reading, one, toolkit, trigger, poll, stored)
    try:
        async with asyncio.timeout(LONGEST_SECONDS):
            has_more = True
            while has_more:
                call = context.call_for(one, poll, reading.variables())
                if not (result := await context.execute(call)).successful:
                    raise CallError(result.error or "", result.code or "tool_error")
                is_long = is_long or is_large(result.data)
                has_more = await heavy_if(is_long, reading.read, result.data)
    except TimeoutError:
        raise CallError(f"The poll took longer than {LONGEST_SECONDS} seconds.", "timeout") from None
    return await heavy_if(is_long, reading.outcome)
