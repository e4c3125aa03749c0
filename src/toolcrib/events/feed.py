"""Waiting for the next event. All who wait in one process share one look at the store."""

import asyncio
from contextlib import suppress

from toolcrib.core.errors import StoreError
from toolcrib.events.context import Context

LOOK_EVERY_SECONDS = 0.05


class Feed:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._waiting: dict[asyncio.Future[None], int] = {}
        self._watcher: asyncio.Task[None] | None = None
        self.closing: asyncio.Event | None = None  # a server's

    @property
    def is_closing(self) -> bool:
        return bool(self.closing and self.closing.is_set())

    async def past(self, position: int, seconds: float) -> None:
        """Returns once there is a later event, the time is up, or the server closes."""
        self._waiting[news := asyncio.get_running_loop().create_future()] = position
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await asyncio.wait([news], timeout=seconds)
        finally:
            del self._waiting[news]
            if not self._waiting and self._watcher:
                self._watcher.cancel()
                self._watcher = None

    async def _watch(self) -> None:
        latest = 0
        while True:
            await asyncio.sleep(LOOK_EVERY_SECONDS)
            with suppress(StoreError):  # each reader meets it when its time is up
                latest = await self._context.in_thread(self._context.events.latest)
            for news, position in self._waiting.items():
                if (latest > position or self.is_closing) and not news.done():
                    news.set_result(None)
