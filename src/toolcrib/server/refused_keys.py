"""Refused keys go into the audit trail, but so seldom that a stranger cannot fill it."""

import asyncio
import time
from contextlib import suppress

from toolcrib.app.app import App
from toolcrib.core.errors import StoreError
from toolcrib.core.inputs import digest

PERIOD_SECONDS = 60
MOST_ROWS = 20  # in one period, from one worker
MOST_FROM_ONE_ADDRESS = 5


class RefusedKeys:
    def __init__(self, app: App) -> None:
        self._app, self._period_ends = app, 0.0
        self._noted: list[tuple[str, str]] = []
        self._left_out = 0  # the next row gives their number

    async def note(self, token: str, via: str, address: str) -> None:
        if (now := time.monotonic()) >= self._period_ends:
            self._period_ends, self._noted = now + PERIOD_SECONDS, []
        is_full = (
            len(self._noted) >= MOST_ROWS
            or sum(address == each for _, each in self._noted) >= MOST_FROM_ONE_ADDRESS
        )
        if is_full or (refusal := (digest(token), address)) in self._noted:
            self._left_out += 1
            return
        self._noted.append(refusal)
        repeats, self._left_out = self._left_out, 0
        with suppress(StoreError):  # the key is refused all the same
            await asyncio.to_thread(lambda: self._app.keys.note_refusal(token, via, address, repeats))
