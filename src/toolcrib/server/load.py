"""How many requests and MCP streams a worker has in flight, and whether it takes more."""

import asyncio
from collections.abc import Hashable

from toolcrib.capacity.shares import Places
from toolcrib.server.errors import unavailable

PLACE = "toolcrib.place"  # where the gate leaves a request's


class Load:
    def __init__(self, most: int) -> None:
        self.most = most  # of each
        self.requests, self.streams = Places(), Places()
        self.closing = asyncio.Event()  # streams that would never end do so at this

    @property
    def is_full(self) -> bool:
        """Whether even a caller with nothing in flight would be refused."""
        return not self.requests.has_room(object(), self.most)

    def place_for(self, caller: Hashable) -> "Place":
        if not self.requests.enter(caller, self.most):
            raise unavailable("overloaded", "The server has too many requests in flight. Try again shortly.")
        return Place(self, caller)


class Place:
    __slots__ = ("_among", "_caller", "_load")

    def __init__(self, load: Load, caller: Hashable) -> None:
        self._load, self._caller, self._among = load, caller, load.requests

    def become_stream(self) -> None:
        """A stream only waits for news, so it leaves its place to a request that has work to do."""
        if not self._load.streams.enter(self._caller, self._load.most):
            message = "The server has too many streams open. MCP calls work without one. Try again later."
            raise unavailable("too_many_streams", message)
        self.leave()
        self._among = self._load.streams

    def leave(self) -> None:
        self._among.leave(self._caller)
