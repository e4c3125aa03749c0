"""Following the store, and saying whether this server is fit to be sent requests."""

import asyncio
import logging
import signal
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

from fastapi import FastAPI
from starlette.responses import Response

from toolcrib.app.app import App
from toolcrib.server.errors import json_response, unavailable
from toolcrib.server.load import Load

POLL_SECONDS = 0.25
STALE_SECONDS = 10.0  # without an answer from the store

logger = logging.getLogger("toolcrib.server")


class Health:
    def __init__(self, app: App, load: Load) -> None:
        self.closing = load.closing
        self._app, self._load = app, load
        self._is_failing = False
        self._heard_at = time.monotonic()

    def mount(self, server: FastAPI) -> None:
        server.add_api_route("/healthz", self._alive, methods=["GET", "HEAD"])
        server.add_api_route("/readyz", self._ready, methods=["GET", "HEAD"])

    async def _alive(self) -> Response:
        return json_response({"status": "ok"})

    async def _ready(self) -> Response:
        # Anyone may ask, so the cause is left to the server's log.
        if self.closing.is_set():
            raise unavailable("closing", "The server is shutting down.")
        is_stale = time.monotonic() - self._heard_at > STALE_SECONDS
        if self._is_failing or is_stale or self._app.storage.log_fault:
            raise unavailable("store_error", "The store cannot be used. The server's log has the cause.")
        if self._load.is_full:
            raise unavailable("overloaded", "The server has too many requests in flight.")
        return json_response({"status": "ready"})

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        self._hear_signals()
        task = asyncio.create_task(self._follow_store())
        try:
            yield
        finally:
            self.closing.set()
            await task

    async def _follow_store(self) -> None:
        while not self.closing.is_set():
            try:
                if await asyncio.to_thread(self._app.refresh):
                    logger.info("A new catalog is being served.")
                if self._is_failing:
                    logger.info("The store can be read again.")
                self._is_failing, self._heard_at = False, time.monotonic()
            except Exception as error:  # whatever it is, the next look may go better
                if not self._is_failing:
                    logger.error(
                        "The store cannot be read, so the server keeps using the catalog in memory. %s", error
                    )
                self._is_failing = True
            await asyncio.sleep(POLL_SECONDS)

    def _hear_signals(self) -> None:
        """uvicorn tells an application of the end only after every stream has ended, so listen in."""
        if threading.current_thread() is not threading.main_thread():
            return
        loop = asyncio.get_running_loop()
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

        def pass_on(number: int, frame: FrameType | None) -> None:
            loop.call_soon_threadsafe(self.closing.set)
            if callable(handler := handlers[signal.Signals(number)]):
                handler(number, frame)

        for number, handler in handlers.items():
            if callable(handler):
                signal.signal(number, pass_on)
