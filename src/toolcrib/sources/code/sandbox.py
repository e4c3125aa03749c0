"""Monty's worker processes, each driven from a thread. It needs the extra `code`.

Monty's async interface would convert values on the event loop, and its threads can abort Python as it exits.
"""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from importlib.resources import files
from typing import Any, TypeVar

import msgspec
import pydantic_monty as monty
from msgspec import Struct

from toolcrib.capacity.shares import CALLER, Turns
from toolcrib.core.errors import CallError, Failure
from toolcrib.core.large_json import extent
from toolcrib.sources.code.program import NO_OUTSIDE, explained, instrumented

T = TypeVar("T")

WORKERS, WORKERS_OF_A_CALLER, WAIT_SECONDS = 16, 12, 30
CPU_SECONDS, RUN_SECONDS = 5, 300
MEMORY_BYTES = 128_000_000
PRINTED_BYTES = 1_000_000
JSON_CHARACTERS = 10_000_000  # of a result, and of the arguments of the calls that are started together
MOST_CALLS = 1000
OUT_OF_TIME = f"The run was stopped after {RUN_SECONDS} seconds. Split the job into several runs."
_OUT_OF_CPU = (
    f"The code was stopped after {CPU_SECONDS} seconds of computing. Look for a loop that never ends."
)
_LIMITS: monty.ResourceLimits = {
    "max_feed_duration_secs": CPU_SECONDS,
    "max_memory": MEMORY_BYTES,
    "max_suspensions": 20 * MOST_CALLS,
}
_PRELUDE, _PRELUDE_FILE = files(__package__).joinpath("prelude.txt").read_text("utf-8"), "<python-input-0>"
_PLAIN_VALUES = 100_000
_NICENESS = 10  # so that busy code gives way to the server


class CodeError(Exception):
    def __init__(self, message: str, line: int | None = None, code: Failure = "tool_error") -> None:
        super().__init__(message)
        self.line, self.code = line, code


class Awaited(Struct, frozen=True):
    """A call that the code waits for or, with no slug, a sleep."""

    slug: str | None
    arguments: str = ""  # as JSON
    line: int = 0
    seconds: float = 0


class Step(Struct, frozen=True):
    """Where the code has stopped: at its end, with a `result` as JSON, or to wait."""

    result: str | None = None
    awaited: dict[int, Awaited] = {}  # by Monty's ids


Answers = dict[int, str | RuntimeError]  # a tool's data as JSON, or its failure


class Worker:
    """One run's hold on a worker process."""

    def __init__(self, pool: Callable[[], monty.Monty], threads: ThreadPoolExecutor) -> None:
        self._pool, self._threads, self._stack = pool, threads, ExitStack()
        self._printed = monty.CollectString(PRINTED_BYTES)
        self._awaited: dict[int, Awaited] = {}
        self._snapshot: Any = None
        self._pid: int | None = None
        self._turn: Future[Any] | None = None
        self._stopped = threading.Event()
        self.deadline = time.monotonic() + RUN_SECONDS
        self.calls = 0

    @property
    def printed(self) -> str:
        return self._printed.output

    async def start(self, code: str) -> Step:
        def begin() -> Step:
            session, (before, program) = self._session(), instrumented(code)
            session.feed_run(
                _PRELUDE + before, inputs={"_most": JSON_CHARACTERS}, external_lookup={"_send": _send}
            )
            return self._advance(session.feed_start(program, print_callback=self._printed))

        return await self._in_thread(begin)

    async def restore(self, dump: bytes, awaited: dict[int, Awaited], calls: int) -> Step:
        self._awaited, self.calls = awaited, calls

        def load() -> Step:
            try:
                return self._advance(self._session().load_snapshot(dump, print_callback=self._printed))
            except monty.MontyError as error:
                cause = f"Another version of the sandbox may have paused it ({str(error)[:200]})."
                raise CodeError(f"The run cannot be resumed. {cause}") from None

        return await self._in_thread(load)

    async def answer(self, answers: Answers) -> Step:
        results = {
            id: {"return_value": answer} if isinstance(answer, str) else {"exception": answer}
            for id, answer in answers.items()
        }
        return await self._in_thread(lambda: self._advance(self._snapshot.resume(results)))

    async def dump(self) -> bytes:
        dump: bytes = await self._in_thread(self._snapshot.dump)
        return dump

    async def release(self) -> None:
        self._stopped.set()
        turn = self._turn
        if turn and not turn.done() and self._pid:  # the run was cancelled, and the pool replaces the worker
            with suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))

        def give_back() -> None:
            if turn and not turn.cancelled():
                turn.exception()
            with suppress(monty.MontyError):
                self._stack.close()

        await asyncio.shield(asyncio.wrap_future(self._threads.submit(give_back)))

    def _session(self) -> monty.MontySession:
        checkout = self._pool().checkout(limits=_LIMITS, os_policy={"sleep": "call_host"})
        session = self._stack.enter_context(checkout)
        self._pid = session.worker_pid
        if self._pid and hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        return session

    async def _in_thread(self, work: Callable[[], T]) -> T:
        self._turn = turn = self._threads.submit(work)
        try:
            return await asyncio.wrap_future(turn)
        except monty.MontyError as error:
            raise _worded(error) from None

    def _advance(self, snapshot: Any) -> Step:
        """Runs the code until it ends or waits."""
        size = sum(len(each.arguments) for each in self._awaited.values())
        while not isinstance(snapshot, monty.MontyComplete | monty.FutureSnapshot):
            self._check_time()
            if isinstance(snapshot, monty.NameLookupSnapshot):
                snapshot = snapshot.resume()
            elif awaited := self._asked(snapshot):
                if (size := size + len(awaited.arguments)) > 3 * JSON_CHARACTERS:
                    message = f"The calls that wait at once have over {3 * JSON_CHARACTERS:,} characters of arguments."
                    raise CodeError(message, awaited.line)
                self._awaited[snapshot.call_id] = awaited
                snapshot = snapshot.resume({"future": ...})
            else:
                snapshot = self._refused(snapshot)
        if isinstance(snapshot, monty.MontyComplete):
            return Step(_as_json(snapshot.output))
        self._snapshot = snapshot
        self._awaited = {id: self._awaited[id] for id in sorted(snapshot.pending_call_ids)}
        return Step(awaited=dict(self._awaited))

    def _check_time(self) -> None:
        if self._stopped.is_set() or time.monotonic() >= self.deadline:
            raise CodeError(OUT_OF_TIME, code="timeout")

    def _asked(self, snapshot: monty.FunctionSnapshot) -> Awaited | None:
        name, given = snapshot.function_name, snapshot.args
        if snapshot.is_os_function:
            return Awaited(None, seconds=given[0]) if name == "asyncio.sleep" else None
        if name != _send.__name__ or tuple(map(type, given)) != (str, str, int):
            return None
        self.calls += 1
        if self.calls > MOST_CALLS:
            advice = "Ask for larger pages, or split the job into several runs."
            raise CodeError(f"A run may make at most {MOST_CALLS:,} calls. {advice}", given[2])
        return Awaited(*given)

    def _refused(self, snapshot: monty.FunctionSnapshot) -> Any:
        name = snapshot.function_name
        if not snapshot.is_os_function:
            advice = "To use a tool, write: await call(slug, arguments)"
            return snapshot.resume({"exception": NameError(f"name {name[:80]!r} is not defined. {advice}")})
        if name == "time.sleep":
            self._stopped.wait(min(snapshot.args[0], self.deadline - time.monotonic()))
            self._check_time()
            return snapshot.resume({"return_value": None})
        if name == "import":
            return snapshot.resume_not_handled()
        return snapshot.resume({"exception": PermissionError(f"{name} is not available. {NO_OUTSIDE}")})


def _send() -> None:
    """The prelude knows the server by this name. `Worker` answers in its place."""


def _as_json(output: Any) -> str:
    if isinstance(output, dict) and len(output) == 1 and isinstance(text := output.get("_json"), str):
        return text
    if output is None:  # the code ends with a statement
        return "null"
    # This Python could not parse the code, which may have a newer one's syntax, so nothing has encoded the value.
    try:
        if extent(output, _PLAIN_VALUES)[0] <= _PLAIN_VALUES:
            return msgspec.json.encode(output, enc_hook=str).decode()
    except (TypeError, ValueError, RecursionError):
        pass
    raise CodeError("The result cannot be read. End the code with json.dumps(value).")


def _worded(error: monty.MontyError) -> CodeError:
    if isinstance(error, monty.MontyCrashedError) and error.timed_out:
        return CodeError(_OUT_OF_CPU, code="timeout")
    if not isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError):
        return CodeError(f"The sandbox stopped while it ran the code: {str(error)[:300]}")
    line = next((each.line for each in reversed(error.traceback()) if each.filename != _PRELUDE_FILE), None)
    message = error.display("type-msg")
    if message.startswith("TimeoutError: feed time limit"):
        return CodeError(_OUT_OF_CPU, line, "timeout")
    if message.startswith("MemoryError") and message.endswith(f"> {PRINTED_BYTES} bytes"):
        return CodeError(f"The code printed more than {PRINTED_BYTES:,} bytes. Print less.", line)
    if message.startswith("MemoryError"):
        advice = "Keep only the fields that you need of each result."
        return CodeError(f"The code needed more than {MEMORY_BYTES // 10**6} MB of memory. {advice}", line)
    return CodeError(explained(message), line)


class Sandbox:
    """Its processes start when they are first needed."""

    def __init__(self) -> None:
        # Twice as many, since a worker may be given back while its last turn is still ending.
        self._threads = ThreadPoolExecutor(2 * WORKERS, "toolcrib-code")
        self._free, self._turns = asyncio.Semaphore(WORKERS), Turns(WORKERS_OF_A_CALLER)
        self._stack, self._starting = ExitStack(), threading.Lock()
        self._started: monty.Monty | None = None

    def _pool(self) -> monty.Monty:
        with self._starting:
            if self._started is None:
                pool = monty.Monty(
                    max_processes=2 * WORKERS,
                    request_timeout=12 * CPU_SECONDS,
                    execution_clock="cpu" if sys.platform == "linux" else "wall",
                )
                self._started = self._stack.enter_context(pool)
            return self._started

    @asynccontextmanager
    async def worker(self) -> AsyncIterator[Worker]:
        async with AsyncExitStack() as stack:
            try:
                async with asyncio.timeout(WAIT_SECONDS):
                    await stack.enter_async_context(self._turns.of(CALLER.get()))
                    await stack.enter_async_context(self._free)
            except TimeoutError:
                message = "Too many runs are in progress, so this one was not started. Try again shortly."
                raise CallError(message, "busy", {"retry_after": 5}) from None
            worker = Worker(self._pool, self._threads)
            stack.push_async_callback(worker.release)
            yield worker

    async def close(self) -> None:
        self._threads.shutdown(wait=False)
        self._stack.close()
