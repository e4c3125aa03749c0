"""What the store said at most a second ago, so that a plain call reads no database."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from toolcrib.core.errors import StoreError
from toolcrib.store.database import Database

T = TypeVar("T")

FRESH_SECONDS = 1.0
PATIENCE_SECONDS = 10


class RecentReads(Generic[T]):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._found: dict[Hashable, asyncio.Future[T]] = {}
        self._fresh_until, self._changes_seen = 0.0, 0

    async def get(self, key: Hashable, read: Callable[[], T]) -> T:
        """Those who ask together share one `read`, which blocks. A failure is not remembered."""
        if time.monotonic() >= self._fresh_until or self._changes_seen != self._database.changes:
            self._found = {}
            self._fresh_until, self._changes_seen = time.monotonic() + FRESH_SECONDS, self._database.changes
        if (future := self._found.get(key)) is None:
            future = self._found[key] = asyncio.get_running_loop().run_in_executor(
                self._database.readers, read
            )
        if not future.done() and not (await asyncio.wait([future], timeout=PATIENCE_SECONDS))[0]:
            raise StoreError(f"The store gave no answer within {PATIENCE_SECONDS} seconds.")
        if future.exception():
            self._found.pop(key, None)
        return future.result()

    def forget(self) -> None:
        self._fresh_until = 0.0
