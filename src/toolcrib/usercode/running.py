"""Runs a tool's Python so that its exceptions, exits and slowness stay its own."""

import asyncio
import contextvars
import inspect
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from toolcrib.core.errors import CallError


def _in_own_thread(work: Callable[[], Any], whose: str) -> "asyncio.Future[Any]":
    """Not a pool: hung functions would use one up, and would keep the process from ending."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            # A future cannot carry StopIteration, and would let SystemExit stop the event loop.
            outcome.set_exception(_as_failure(error, whose))

    threading.Thread(
        target=contextvars.copy_context().run, args=(run,), name="toolcrib-tool", daemon=True
    ).start()
    return asyncio.wrap_future(outcome)


def _as_failure(error: BaseException, whose: str) -> CallError:
    if isinstance(error, CallError):
        return error
    place, frame = "", error.__traceback__
    while frame:
        if frame.tb_frame.f_globals.get("__name__", "").startswith("_toolcrib_"):
            place = f" at {frame.tb_frame.f_code.co_filename}:{frame.tb_lineno}"
        frame = frame.tb_next
    return CallError(f"{whose} raised {type(error).__name__}{place}: {error}")


async def run_code(
    work: Callable[[], Any], *, is_async: bool, deadline: float, whose: str = "The tool's code"
) -> Any:
    """The value of `work()`, awaited if need be. Every failure is a CallError."""
    timeout = asyncio.timeout(deadline - time.monotonic())
    try:
        async with timeout:
            value = work() if is_async else await _in_own_thread(work, whose)
            return await value if inspect.isawaitable(value) else value
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise
        raise _as_failure(error, whose) from error
    except (Exception, SystemExit) as error:
        if timeout.expired():
            message = f"{whose} did not finish in time, and may still have had an effect."
            raise CallError(message, "timeout") from None
        raise _as_failure(error, whose) from error
