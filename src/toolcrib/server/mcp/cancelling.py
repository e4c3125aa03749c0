"""Cancellation before 2026-07-28: a notification names the request, and may reach another server than it did."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress

import msgspec

from toolcrib.app.door_state import DoorState
from toolcrib.core.errors import StoreError

POLL_SECONDS = 0.5
_KIND = "mcp-cancel"
_KEPT_SECONDS = 10


def request_name(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


class Cancellations:
    def __init__(self, state: DoorState) -> None:
        self._state = state
        self.running: dict[str, Callable[[], None]] = {}  # how to cancel each call that has taken a while

    async def cancel(self, name: str) -> None:
        if cancel := self.running.pop(name, None):
            cancel()
        else:
            await asyncio.to_thread(self._state.put, _KIND, name, b"", _KEPT_SECONDS)

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(StoreError):
                for name in await asyncio.to_thread(self._state.ids, _KIND) if self.running else ():
                    if cancel := self.running.pop(name, None):
                        cancel()
