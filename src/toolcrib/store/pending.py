"""Writes of what cannot be had again, such as a token that replaced a spent one. They outlast a fault of the store."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from toolcrib.core.errors import StoreError

T = TypeVar("T")

RETRY_SECONDS = 0.25
CLOSING_SECONDS = 15.0  # how long a process that ends waits for the store
MAX_BYTES = 64_000_000

logger = logging.getLogger("toolcrib.store")


class PendingWrites:
    def __init__(self) -> None:
        self._queue: deque[tuple[Callable[[], Any], str, int, Future[Any]]] = deque()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._bytes = 0
        self._is_closed = False

    def write(self, work: Callable[[], T], what: str, size: int = 0) -> "Future[T]":
        """Does the work now or, if the store fails, as soon as it is back. So the work must bear repeating.

        It raises the StoreError only where too many bytes wait already. A write with no `size` is always taken.
        """
        outcome = Future[T]()
        outcome.set_running_or_notify_cancel()
        try:
            outcome.set_result(work())
        except StoreError as error:
            with self._lock:
                if size and self._bytes + size > MAX_BYTES:
                    raise
                self._queue.append((work, what, size, outcome))
                self._bytes += size
                if self._thread is None:
                    logger.warning("%s is kept in memory until it can be stored. %s", what, error)
                    self._thread = threading.Thread(target=self._retry, name="toolcrib-pending", daemon=True)
                    self._thread.start()
        return outcome

    def close(self) -> None:
        if thread := self._thread:
            thread.join(CLOSING_SECONDS)
        self._is_closed = True
        for _, what, _, _ in list(self._queue):
            logger.error("%s is lost, because the store did not come back before this process ended.", what)

    def _retry(self) -> None:
        while not self._is_closed:
            with self._lock:
                if not self._queue:
                    self._thread = None
                    return
                work, what, size, outcome = self._queue[0]
            try:
                outcome.set_result(work())
            except StoreError:
                with self._lock:
                    self._queue.rotate(-1)  # one that can never be written must not hold up the rest
                time.sleep(RETRY_SECONDS)
                continue
            except Exception as error:
                logger.error("%s could not be stored. %s", what, error)
                outcome.set_exception(error)
            with self._lock:
                self._queue.popleft()
                self._bytes -= size
