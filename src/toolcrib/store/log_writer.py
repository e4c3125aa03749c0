"""Writing the log in batches, on a thread, so that a call never waits for the disk unless it asks to."""

import asyncio
import atexit
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import chain, compress, groupby
from queue import Empty, SimpleQueue
from random import random
from typing import Any

from msgspec.structs import astuple, replace
from sqlalchemy import delete, select

from toolcrib.core.errors import StoreError, ToolcribError
from toolcrib.core.log_records import CallRecord
from toolcrib.store.database import Database
from toolcrib.store.tables import calls

BATCH_SECONDS = 0.2
MAX_QUEUED = 20_000
MAX_QUEUED_BYTES = 64_000_000
MAX_NAME_CHARACTERS = 200  # of an indexed value; PostgreSQL refuses an index entry over 2,700 bytes
PRUNE_EVERY_SECONDS = 600
PRUNE_ROWS = 5000

# Many rows a statement, since the driver gives up and retakes the interpreter's lock for each statement.
# Few sizes, so that statements stay prepared.
_STATEMENT_ROWS = (128, 16, 4, 1)

logger = logging.getLogger("toolcrib.log")


@lru_cache(maxsize=128)
def _insert(columns: tuple[str, ...], rows: int, placeholder: str) -> str:
    row = f"({','.join([placeholder] * len(columns))})"
    return f"INSERT INTO calls ({','.join(columns)}) VALUES {','.join([row] * rows)} ON CONFLICT DO NOTHING"


def _storable(record: CallRecord) -> CallRecord:
    """Without what a database refuses: NUL, half a surrogate pair, or an endless name."""
    fields: dict[str, Any] = {}
    for name, value in zip(record.__struct_fields__, astuple(record), strict=True):
        if isinstance(value, str):
            value = value.encode("utf-8", "replace").decode().replace("\0", "\ufffd")
            value = value[:MAX_NAME_CHARACTERS] if name in ("tool", "agent", "user_id") else value
        fields[name] = value
    return CallRecord(**fields)


def _settle(waiters: list[asyncio.Future[None]], error: StoreError | None) -> None:
    for waiter in waiters:
        if waiter.done():
            continue
        if error is None:
            waiter.set_result(None)
        else:
            waiter.set_exception(StoreError(str(error)))


class LogWriter:
    def __init__(self, database: Database, retention_days: Callable[[], float | None] = lambda: None) -> None:
        """`retention_days` is asked each time, and may block. None keeps everything."""
        self._database = database
        self._retention_days = retention_days
        self._started = time.time() - time.monotonic()
        self._queued_bytes = 0
        self._owes_a_write = False  # a call that may have changed something is not on the disk yet
        self._queue: deque[CallRecord] = deque()
        self._waiters: deque[asyncio.Future[None]] = deque()
        self._writing = threading.Lock()
        self._starting = threading.Lock()
        self._wakings: SimpleQueue[bool] = SimpleQueue()  # True where someone waits for the write
        self._is_awake = self._is_hurried = False  # so that a waking is sent once for a batch
        self._thread: threading.Thread | None = None
        self._closed = False
        self.fault: str | None = None  # why rows cannot be written, for as long as they cannot
        self._prune_at = 0.0
        self.dropped = 0  # rows lost to a full queue

    def add(self, record: CallRecord) -> None:
        """Queue a row. If the store has been failing for so long that the queue is full, it is dropped."""
        if len(self._queue) >= MAX_QUEUED:
            self.dropped += 1
            if self.dropped % MAX_QUEUED == 1:
                logger.warning("The log cannot keep up: %d calls were not recorded so far.", self.dropped)
            return
        self._queued_bytes += len(record.arguments or "") + len(record.reply or "") + len(record.result or "")
        if self._queued_bytes > MAX_QUEUED_BYTES:  # that the call was made matters more than what it carried
            record = replace(record, arguments=None, request=None, reply=None, result=None)
        self._queue.append(record)
        if not self._is_awake:
            self._wake(False)

    async def add_durably(self, record: CallRecord) -> None:
        """Return once the row is on the disk. Calls that wait together share one commit."""
        if self._closed:
            raise StoreError("The log is closed.")
        # It is queued however long the queue is: no such call begins while the store fails.
        waiter = asyncio.get_running_loop().create_future()
        self._queue.append(record)
        self._waiters.append(waiter)
        if not self._is_hurried:
            self._is_hurried = True
            self._wake(True)
        await waiter

    def flush(self) -> None:
        """Write all that is queued. On a StoreError the rows stay queued."""
        with self._writing:
            # Waiters first: each one's row was queued before it was.
            waiters = [self._waiters.popleft() for _ in range(len(self._waiters))]
            records = [self._queue.popleft() for _ in range(len(self._queue))]
            failure = None
            try:
                if records:
                    self._write(records, fsync=bool(waiters))
                self._queued_bytes, self._owes_a_write = 0, False
            except Exception as error:
                self._queue.extendleft(reversed(records))
                self._owes_a_write |= bool(waiters)
                failure = StoreError(str(error))
            for loop, own in groupby(waiters, asyncio.Future.get_loop):
                with suppress(RuntimeError):  # it has ended
                    loop.call_soon_threadsafe(_settle, list(own), failure)
            if failure:
                raise failure

    def prune(self) -> int:
        """Remove one batch of the rows past retention: small enough that no writer waits long."""
        with self._database.transaction(fsync=False) as connection:
            old = select(calls.c.id).where(calls.c.at < self._kept_from()).limit(PRUNE_ROWS)
            removed = connection.execute(delete(calls).where(calls.c.id.in_(old))).rowcount
        self._prune_at = time.monotonic() + (PRUNE_EVERY_SECONDS if removed < PRUNE_ROWS else 0)
        return removed

    def _kept_from(self) -> float:
        days = self._retention_days()
        # A clock that jumps ahead must not make rows old.
        return 0.0 if days is None else min(time.time(), self._started + time.monotonic()) - days * 86400

    def close(self) -> None:
        self._closed = True
        atexit.unregister(self.close)
        self._wakings.put(True)
        if self._thread is not None:
            self._thread.join()
        if self._owes_a_write:
            self._database.pending.write(self.flush, f"The record of {len(self._queue)} calls")
            return
        try:
            self.flush()
        except StoreError as error:
            logger.error("%d calls were not recorded. %s", len(self._queue), error)

    def _wake(self, is_urgent: bool) -> None:
        self._is_awake = True
        self._wakings.put(is_urgent)
        if self._thread is None:
            with self._starting:
                if self._thread is None:
                    self._thread = threading.Thread(target=self._run, name="toolcrib-log", daemon=True)
                    self._thread.start()
                    atexit.register(self.close)

    def _run(self) -> None:
        while not self._closed:
            if self.fault or not self._waking(self._prune_at - time.monotonic()):
                self._waking(BATCH_SECONDS)
            self._is_awake = self._is_hurried = False
            try:
                self.flush()
                if time.monotonic() >= self._prune_at:
                    self.prune()
                self.fault = None
            except ToolcribError as error:
                if not self.fault:
                    logger.warning("The log cannot be written and will keep trying. %s", error)
                self.fault = str(error)

    def _waking(self, seconds: float) -> bool:
        try:
            return self._wakings.get(timeout=max(seconds, 0))
        except Empty:
            return False

    def _write(self, records: list[CallRecord], fsync: bool) -> None:
        try:
            self._insert_all(records, fsync)
        except (StoreError, ValueError):
            storable = [_storable(record) for record in records]
            if storable == records:
                raise
            self._insert_all(storable, fsync)

    def _insert_all(self, records: list[CallRecord], fsync: bool) -> None:
        # SQLite's driver takes three times as long over a None as over a string, so empty columns are left out.
        whole = list(zip(*map(astuple, records), strict=True))
        is_used = [column.count(None) < len(records) for column in whole]
        names = (*compress(CallRecord.__struct_fields__, is_used), "lot")
        lots = [random() for _ in records]
        values = tuple(chain.from_iterable(zip(*compress(whole, is_used), lots, strict=True)))
        placeholder, statements, done = "?" if self._database.is_sqlite else "%s", [], 0
        for rows in _STATEMENT_ROWS:
            step = rows * len(names)
            while len(values) - done >= step:
                statements.append((_insert(names, rows, placeholder), values[done : done + step]))
                done += step
        self._database.write(statements, fsync=fsync)
