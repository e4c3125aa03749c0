"""Runs one transaction in a thread, on a pooled connection, and stops it when its call ends."""

import asyncio
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from toolcrib.capacity.threads import FairPool
from toolcrib.core.errors import CallError
from toolcrib.sources.sql.address import Address
from toolcrib.sources.sql.drivers import driver_for
from toolcrib.sources.sql.drivers.base import Target, Use

T = TypeVar("T")

THREADS = 12  # for each database, which is also the most connections in use at once
THREADS_OF_A_CALLER = 8
MOST_POOLS = 32
_GRACE_SECONDS = 0.5  # for the database to report its own timeout
_MESSAGE_CHARACTERS = 1000
_UNKNOWN = (
    "The database did not answer when the write was committed, so the write may have been made. "
    "Check before you repeat it."
)


class Pools:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._engines: OrderedDict[Target, Engine] = OrderedDict()
        self._threads: dict[tuple[str, int | None, str], FairPool] = {}

    def engine(self, target: Target) -> Engine:
        """It blocks. The pool that was used longest ago makes room."""
        with self._lock:
            if target not in self._engines:
                self._engines[target] = driver_for(target.address.dialect).engine(target)
            self._engines.move_to_end(target)
            engine = self._engines[target]
            oldest = self._engines.popitem(last=False)[1] if len(self._engines) > MOST_POOLS else None
        if oldest:
            oldest.dispose()
        return engine

    def threads(self, address: Address) -> FairPool:
        """Each database has its own, so that one that hangs delays no other."""
        if (key := (address.host, address.port, address.name)) not in self._threads:
            self._threads[key] = FairPool(THREADS, THREADS_OF_A_CALLER, "toolcrib-sql")
        return self._threads[key]

    async def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False)
        for engine in self._engines.values():
            await asyncio.to_thread(engine.dispose)
        self._threads, self._engines = {}, OrderedDict()


class Transaction(Generic[T]):
    def __init__(
        self,
        pools: Pools,
        target: Target,
        use: Use,
        work: Callable[[Connection, Any], T],
        *,
        may_keep_state: bool = False,
    ) -> None:
        """`work` is given SQLAlchemy's connection and the driver's. One that `may_keep_state` is not used again."""
        self._pools, self._target, self._use, self._work = pools, target, use, work
        self._driver = driver_for(target.address.dialect)
        self._is_spoilt = may_keep_state
        self._lock = threading.Lock()
        self._running: tuple[Any, Engine] | None = None
        self._is_stopped = self._is_committing = False

    async def run(self) -> T:
        """Raises CallError."""
        threads = self._pools.threads(self._target.address)
        try:
            async with asyncio.timeout(self._use.deadline - time.monotonic() + _GRACE_SECONDS):
                return await asyncio.get_running_loop().run_in_executor(
                    threads, copy_context().run, self._run
                )
        except (TimeoutError, asyncio.CancelledError) as ending:
            self._is_stopped = True
            threading.Thread(target=self._interrupt, daemon=True).start()
            if isinstance(ending, TimeoutError):
                raise (CallError(_UNKNOWN, "timeout") if self._is_committing else self._timed_out()) from None
            raise

    def _timed_out(self) -> CallError:
        advice = "Nothing was changed." if self._use.writes else "Ask for less, or narrow it with WHERE."
        return CallError(f"The statement was stopped, because the call ran out of time. {advice}", "timeout")

    def _interrupt(self) -> None:
        with self._lock, suppress(Exception):  # the database's own timeout follows anyway
            if self._running:
                self._driver.interrupt(*self._running)

    def _run(self) -> T:
        try:
            connection, raw = self._begun()
            try:
                return self._committed(connection, raw)
            finally:
                self._release(connection, raw)
        except DBAPIError as error:
            raise self._failure(error.orig or error) from None
        except (
            self._driver.error,
            SQLAlchemyError,
            ArithmeticError,
            ValueError,
            TypeError,
            RecursionError,
        ) as error:
            raise self._failure(error) from None

    def _begun(self) -> tuple[Connection, Any]:
        """A pooled connection may be from before a restart. Nothing has been sent yet, so a new one is safe."""
        engine, may_retry = self._pools.engine(self._target), True
        while True:
            connection = engine.connect()
            raw = connection.connection.driver_connection
            try:
                self._driver.begin(raw, self._use)
            except self._driver.error:
                connection.invalidate()
                connection.close()
                if not may_retry:
                    raise
                engine.dispose()
                may_retry = False
            else:
                self._running = raw, engine
                return connection, raw

    def _committed(self, connection: Connection, raw: Any) -> T:
        if self._is_stopped:
            raise self._timed_out()
        outcome = self._work(connection, raw)
        self._is_committing = (
            self._use.writes
        )  # before the look at `_is_stopped`, so that one of the two sees the other
        # MySQL ends SLEEP() at the timeout, and reports no error.
        if self._is_stopped or time.monotonic() > self._use.deadline - 0.002:
            self._is_committing = False
            raise self._timed_out()
        if self._use.writes:
            raw.commit()
        return outcome

    def _release(self, connection: Connection, raw: Any) -> None:
        with self._lock:  # an interruption must not reach the connection's next user
            self._running = None
        try:
            self._driver.end(raw)
        except self._driver.error:
            self._is_spoilt = True
        if self._is_spoilt or self._is_stopped:
            connection.invalidate()
        connection.close()

    def _failure(self, error: BaseException) -> CallError:
        if not isinstance(error, self._driver.error):
            return CallError(
                f"The statement could not be run: {str(error)[:_MESSAGE_CHARACTERS]}", "upstream_error"
            )
        said, code = self._driver.explain(error)
        said = " ".join(said[:_MESSAGE_CHARACTERS].split()).rstrip(".")
        if self._is_committing and code in ("unreachable", "timeout"):
            return CallError(_UNKNOWN, code)
        if code == "timeout":
            return self._timed_out()
        unchanged, reader = (" Nothing was changed.", "it") if self._use.writes else ("", "this tool")
        message = {
            "unreachable": f"The database could not be reached: {said}.{unchanged} "
            "Check that it is running, and that the toolkit's `database` has its address.",
            "credential": f"The database refused the login: {said}. Check the toolkit's secret.",
            "forbidden": f"The database refused, because {reader} is read-only: {said}.",
        }
        return CallError(message.get(code, f"The database refused: {said}.{unchanged}"), code)
