"""Threads that callers take turns at, and the ones among them for work that uses the processor."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache, partial
from typing import Any, ParamSpec, TypeVar

from toolcrib.capacity.shares import CALLER
from toolcrib.core.large_json import extent

P = ParamSpec("P")
T = TypeVar("T")

# Only one thread runs Python at a time, so more would finish nothing sooner, and the event loop would wait longer.
HEAVY_THREADS = 4
# Up to these sizes, a step takes less time than handing it to a thread.
SMALL_BYTES = 16384
SMALL_VALUES = 1000

_Job = tuple["Future[Any]", Callable[[], Any]]


class FairPool(ThreadPoolExecutor):
    """A caller has at most `share` jobs running or next in line. Its others wait behind everyone else's."""

    def __init__(self, threads: int, share: int, name: str) -> None:
        super().__init__(threads, name)
        self._share = share
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, deque[_Job]] = {}
        self._turns: dict[Hashable, int] = {}

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> "Future[T]":
        caller, future = CALLER.get(), Future[T]()
        with self._lock:
            if (turns := self._turns.get(caller, 0)) < self._share:
                super().submit(self._take_turn, caller)
                self._turns[caller] = turns + 1
            self._waiting.setdefault(caller, deque()).append((future, partial(fn, *args, **kwargs)))
        return future

    def _take_turn(self, caller: Hashable) -> None:
        while job := self._next(caller):
            _run(*job)
            del job
            with self._lock, suppress(RuntimeError):  # once the pool is shut down, this thread does the rest
                if self._waiting[caller]:
                    super().submit(self._take_turn, caller)
                    return

    def _next(self, caller: Hashable) -> _Job | None:
        with self._lock:
            if waiting := self._waiting[caller]:
                return waiting.popleft()
            self._turns[caller] -= 1
            if not self._turns[caller]:
                del self._turns[caller], self._waiting[caller]
            return None


def _run(future: "Future[T]", work: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
            del future, work  # or the error's traceback would hold the error, and all that the work had


@cache
def _heavy_pool() -> FairPool:
    return FairPool(HEAVY_THREADS, 1, "toolcrib-heavy")


if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads
    os.register_at_fork(after_in_child=_heavy_pool.cache_clear)


def heavy(work: Callable[..., T], /, *args: Any) -> "asyncio.Future[T]":
    """Runs work whose cost depends on a caller's input or an API's reply."""
    return asyncio.get_running_loop().run_in_executor(_heavy_pool(), copy_context().run, work, *args)


def is_large(value: Any) -> bool:
    """Of bytes, text or JSON data."""
    if type(value) is bytes:
        return len(value) > SMALL_BYTES
    return extent(value, SMALL_VALUES)[0] > SMALL_VALUES


async def heavy_if(is_heavy: object, work: Callable[..., T], /, *args: Any) -> T:
    return await heavy(work, *args) if is_heavy else work(*args)
