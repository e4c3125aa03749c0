"""Keys as they were at most a second ago, so that a call reads no database."""

import asyncio
import time

from toolcrib.core.errors import StoreError
from toolcrib.core.records import Key
from toolcrib.people.keys import Keys, looks_like_key

FRESH_SECONDS = 1.0
PATIENCE_SECONDS = 10


class KeyCache:
    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._found: dict[str, asyncio.Future[Key | None]] = {}
        self._fresh_until = 0.0
        self._changes_seen = keys.changes

    async def verify(self, token: str) -> Key | None:
        """Requests that come together with one key share one query."""
        if time.monotonic() >= self._fresh_until or self._changes_seen != self._keys.changes:
            self._found = {}
            self._fresh_until, self._changes_seen = time.monotonic() + FRESH_SECONDS, self._keys.changes
        if (future := self._found.get(token)) is None:
            if not looks_like_key(token):
                return None
            loop = asyncio.get_running_loop()
            future = self._found[token] = loop.run_in_executor(None, self._keys.verify, token)
        if not future.done() and not (await asyncio.wait([future], timeout=PATIENCE_SECONDS))[0]:
            raise StoreError(f"The store gave no answer within {PATIENCE_SECONDS} seconds.")
        return future.result()
