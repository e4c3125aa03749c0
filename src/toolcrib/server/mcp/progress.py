"""Passes a call's status messages on as MCP progress."""

import asyncio
from contextlib import suppress

from anyio import BrokenResourceError, ClosedResourceError
from mcp.server.session import ServerSession


class Reporter:
    """In order, with a value that rises each time, and none after `finish`."""

    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self._last: float | None = None
        self._sending: asyncio.Task[None] | None = None
        self._is_open = True

    def __call__(self, text: str, done: float | None, total: float | None) -> None:
        if not self._is_open:
            return
        if done is None or (self._last is not None and done <= self._last):
            done, total = (self._last or 0) + 1, None
        self._last = done
        self._sending = asyncio.create_task(self._send(self._sending, done, total, text))

    async def _send(
        self, before: asyncio.Task[None] | None, done: float, total: float | None, text: str
    ) -> None:
        if before:
            await before
        with suppress(BrokenResourceError, ClosedResourceError):
            await self._session.report_progress(done, total, text or None)

    async def finish(self) -> None:
        await asyncio.sleep(0)  # what the tool reported last may still be on its way from a thread
        self._is_open = False
        if self._sending:
            await self._sending
