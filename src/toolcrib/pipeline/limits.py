"""limit: an agent's `rate_limit` for each user, and a server's bound on each toolkit's calls in flight."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from toolcrib.capacity.memory import CALLER_SPOOLED_BYTES, HOLD
from toolcrib.capacity.shares import CALLER, Places
from toolcrib.core.agent import Agent, parse_rate
from toolcrib.core.errors import CallError
from toolcrib.core.toolkit import Toolkit
from toolcrib.store.database import Database
from toolcrib.store.rates import admit, bucket_of, give_back


class Limits:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._in_flight: dict[str, Places] | None = None  # by toolkit; None where calls are not bounded

    def bound_calls(self) -> dict[str, Places]:
        """Only a server bounds them, since a program's calls are all its own."""
        self._in_flight = {}
        return self._in_flight

    def enter(self, toolkit: Toolkit, most: int) -> None:
        """A call beyond the bound is refused at once. A queue would only move the wait to where nobody sees it."""
        if self._in_flight is not None:
            if (places := self._in_flight.get(toolkit.id)) is None:
                places = self._in_flight[toolkit.id] = Places()
            if (hold := HOLD.get()) and hold.spooled > CALLER_SPOOLED_BYTES:
                message = (
                    "The call was not sent, because too many large replies are waiting for this caller. "
                    "Try again shortly."
                )
                raise CallError(message, "busy", {"retry_after": 1})
            if not places.enter(CALLER.get(), most):
                message = f"The toolkit {toolkit.slug} already has {most} calls in flight. Try again shortly."
                raise CallError(message, "busy", {"retry_after": 1})

    def leave(self, toolkit: Toolkit) -> None:
        if self._in_flight is not None:
            self._in_flight[toolkit.id].leave(CALLER.get())

    async def count(self, agent: Agent, user_id: str | None, limit: str) -> Callable[[], Awaitable[None]]:
        """Gives a function that takes the count back."""
        bucket = bucket_of(agent.id, user_id)
        has_room, until = await asyncio.to_thread(admit, self._database, bucket, *parse_rate(limit))
        if not has_room:
            wait = max(math.ceil(until - time.time()), 1)
            message = f"The rate limit of {limit} is used up. Try again in {wait} s."
            raise CallError(message, "rate_limited", {"retry_after": wait})
        return lambda: asyncio.to_thread(give_back, self._database, bucket, until)
