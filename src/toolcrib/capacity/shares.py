"""Places that callers share, so that none can take them all."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from contextvars import ContextVar

# Whom the running work is for. A server sets it for each request; in a program, all work is one caller's.
CALLER: ContextVar[Hashable] = ContextVar("caller", default=None)

RESERVE = 8  # an eighth as many places again are kept for callers who hold few


class Places:
    """One caller may fill them. Others then get a place from the reserve, until they hold an eighth of that."""

    __slots__ = ("_held", "taken")

    def __init__(self) -> None:
        self.taken = 0
        self._held: dict[Hashable, int] = {}

    def has_room(self, caller: Hashable, most: int) -> bool:
        reserve = most // RESERVE
        return self.taken < most or (
            self.taken < most + reserve and self._held.get(caller, 0) <= reserve // RESERVE
        )

    def enter(self, caller: Hashable, most: int) -> bool:
        if self.taken >= most and not self.has_room(caller, most):
            return False
        self.taken += 1
        self._held[caller] = self._held.get(caller, 0) + 1
        return True

    def leave(self, caller: Hashable) -> None:
        self.taken -= 1
        if (held := self._held.pop(caller)) > 1:
            self._held[caller] = held - 1


class Turns:
    """Lets a few of each caller's requests run at once. Its others wait."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._queues: dict[Hashable, tuple[asyncio.Semaphore, set[object]]] = {}

    @asynccontextmanager
    async def of(self, caller: Hashable) -> AsyncIterator[None]:
        running, present = self._queues.setdefault(caller, (asyncio.Semaphore(self._at_once), set()))
        present.add(ticket := object())
        try:
            async with running:
                yield
        finally:
            present.remove(ticket)
            if not present:
                del self._queues[caller]
