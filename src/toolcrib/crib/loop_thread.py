"""An event loop in a thread of its own, on which blocking code runs coroutines."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Collection, Coroutine, Generator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from toolcrib.core.errors import UsageError

R = TypeVar("R")

CANCEL_SECONDS = 2


class LoopThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._followers: set[asyncio.Future[Any]] = set()
        self._is_stopping = False
        self._thread = threading.Thread(target=self._serve, name="toolcrib-loop", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        self._loop.run_forever()
        # Another thread may still wait for one of these, and would wait for ever.
        self._loop.run_until_complete(_cancel(asyncio.all_tasks(self._loop)))
        self._loop.close()

    def wait(self, work: Coroutine[Any, Any, R]) -> R:
        if self._is_stopping or threading.current_thread() is self._thread:
            work.close()
            raise UsageError(
                "This Toolcrib is closed, or was called from inside one of its own async tools. "
                "Inside a tool, use `await ctx.call(...)`."
            )
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        except KeyboardInterrupt:
            future.cancel()
            raise
        except CancelledError:
            if not self._is_stopping:
                raise
            raise UsageError(
                "This Toolcrib was closed before the call ended. Close it after its calls."
            ) from None

    async def awaited(self, work: Coroutine[Any, Any, R]) -> R:
        """From another event loop, without holding it up."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    def follow(self, coming: AsyncGenerator[R, None]) -> Generator[R, None, None]:
        """The items of a stream that may never end. It ends without an error when this thread stops."""

        async def following() -> R | None:
            self._followers.add(step := asyncio.ensure_future(anext(coming, None)))
            step.add_done_callback(self._followers.discard)
            return await step

        was_open = not self._is_stopping
        try:
            while (item := self.wait(following())) is not None:
                yield item
        except UsageError:
            if not (was_open and self._is_stopping):
                raise
        finally:
            with suppress(UsageError, RuntimeError):  # this thread has stopped, or Ctrl-C is ending the wait
                self.wait(coming.aclose())

    def stop(self, last: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def stopping() -> None:
            await _cancel(self._followers)  # first, or they would open again what `last` closes
            await last()

        self._is_stopping = True
        done = asyncio.run_coroutine_threadsafe(stopping(), self._loop)
        done.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        if threading.current_thread() is not self._thread:  # the collector may call this from anywhere
            self._thread.join()
            done.result()


async def _cancel(tasks: Collection[asyncio.Future[Any]]) -> None:
    if running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=CANCEL_SECONDS)
