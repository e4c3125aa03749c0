"""`asyncio.timeout` with one timer for all. A timer for each request would be a twentieth of a call's CPU."""

import asyncio
import math
import time


class Deadline:
    """A context manager that ends its block with a TimeoutError."""

    __slots__ = ("_cancels", "_waiting", "at", "has_passed", "task")

    def __init__(self, waiting: set["Deadline"], task: "asyncio.Task[object]", at: float) -> None:
        self._waiting, self.task, self.at, self.has_passed = waiting, task, at, False
        self._cancels = task.cancelling()

    def __enter__(self) -> None:
        self._waiting.add(self)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._waiting.discard(self)
        # If someone else has cancelled the task too, that wins.
        if self.has_passed and self.task.uncancel() <= self._cancels and kind is asyncio.CancelledError:
            raise TimeoutError


class Deadlines:
    """Those of one event loop, on `time.monotonic()`."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._waiting: set[Deadline] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._next = math.inf

    def at(self, moment: float) -> Deadline:
        if moment < self._next:
            self._wake_at(moment)
        task = asyncio.current_task(self._loop)
        assert task
        return Deadline(self._waiting, task, moment)

    def _wake_at(self, moment: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._next = self._loop.call_later(moment - time.monotonic(), self._expire), moment

    def _expire(self) -> None:
        now, self._next = time.monotonic(), math.inf
        for deadline in [deadline for deadline in self._waiting if deadline.at <= now]:
            self._waiting.remove(deadline)
            deadline.has_passed = True
            deadline.task.cancel()
        if self._waiting:
            self._wake_at(min(deadline.at for deadline in self._waiting))
