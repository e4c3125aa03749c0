"""A worker's budget for the memory that large requests and replies take once they are decoded.

A body is received into a `Spool`, and waits there, on the disk, until its request may hold it. So a slow sender holds
no memory, and nothing that was received has to be thrown away.

Requests that hold memory may wait for more, and could wait for each other for ever. So one request at a time may go
past the budget, and that one never waits. That is also how a body gets in that is larger than a caller's share.
"""

import asyncio
import io
import tempfile
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import IO, Any, TypeVar

from toolcrib.capacity.shares import Turns
from toolcrib.capacity.threads import SMALL_BYTES, heavy
from toolcrib.core.large_json import let_go

T = TypeVar("T")

WORKER_BYTES = 192_000_000
CALLER_BYTES = 96_000_000
CALLER_PEAK_BYTES = 128_000_000  # with its request that is past the budget, unless that alone takes more
CALLER_SPOOLED_BYTES = 1_000_000_000  # past this, its new calls are refused before they are sent
COPIES = 3  # of a body, at the most: as it came, as text, and as it is sent on
SPOOL_BYTES = 131072  # a larger body goes to the disk

_SPOOLING = threading.RLock()  # spools are written, and collected, in any thread


def weight_of(content: bytes) -> int:
    """About the memory that it takes as bytes, as Python's objects and encoded again."""
    containers, members = content.count(b"{") + content.count(b"["), content.count(b",") + content.count(b":")
    return COPIES * len(content) + 70 * containers + 40 * members


class Spool:
    """Bytes that wait in a file with no name, or in memory while they are few or the disk takes none."""

    def __init__(self, hold: "Hold", *, is_file: bool = False) -> None:
        """A file is not decoded, so what looks like JSON in it adds no weight."""
        self.size = self.weight = 0
        self._hold, self._is_file = hold, is_file
        self._file: IO[bytes] | None = None
        self._rest: list[bytes] = []  # what follows the file's content
        self._filed = 0
        self._may_file = True

    def __del__(self) -> None:
        self.close()

    def write(self, piece: bytes) -> None:
        self.size += len(piece)
        self.weight += COPIES * len(piece) if self._is_file else weight_of(piece)
        self._rest.append(piece)
        if self.size > SPOOL_BYTES and self._may_file:
            content, written = b"".join(self._rest), 0
            with suppress(OSError):
                self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                written = self._file.write(content)
            self._may_file = written == len(content)
            self._rest = [] if self._may_file else [content[written:]]
            self._filed += written
            self._hold.note_spooled(written)

    async def receive(self, piece: bytes) -> None:
        await self._hold.turn()
        self.write(piece)

    def pieces(self) -> Iterator[bytes]:
        if self._file:
            self._file.seek(0)
            while piece := self._file.read(SPOOL_BYTES):
                yield piece
        yield from self._rest

    async def read(self, seconds: float | None = None) -> bytes:
        """Once the request may hold it. Raises TimeoutError after `seconds` of waiting for that."""
        try:
            if self.size > SMALL_BYTES:
                await self._hold.take(self.weight, seconds)
            return await heavy(self._whole) if self._file else b"".join(self._rest)
        finally:
            self.close()

    def _whole(self) -> bytes:
        whole = io.BytesIO()
        whole.writelines(self.pieces())
        return whole.getvalue()

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._hold.note_spooled(-self._filed)
        self._file, self._rest, self._filed = None, [], 0


class Hold:
    """What one request holds, or one of the calls that it makes side by side."""

    __slots__ = ("_budget", "_values", "caller", "has_asked", "has_ended", "parent", "request", "weight")

    def __init__(self, budget: "Budget", caller: Hashable, parent: "Hold | None" = None) -> None:
        self._budget, self.caller, self.parent = budget, caller, parent
        self.request: Hold | None = parent and (parent.request or parent)
        self.weight, self.has_asked, self.has_ended = 0, False, False
        self._values: list[Any] = []

    @property
    def spooled(self) -> int:
        """The bytes that wait on the disk for all of its caller's requests."""
        return self._budget.spooled.get(self.caller, 0)

    @property
    def has_large_values(self) -> bool:
        return bool(self._values)

    def note_spooled(self, size: int) -> None:
        with _SPOOLING:
            if total := self._budget.spooled.pop(self.caller, 0) + size:
                self._budget.spooled[self.caller] = total

    async def turn(self) -> None:
        """Lets one of its caller's steps go on in each round of the event loop, however many are ready."""
        async with self._budget.turns.of(self.caller):
            await asyncio.sleep(0)

    def branch(self) -> "Hold":
        return Hold(self._budget, self.caller, self)

    def is_within(self, other: "Hold") -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))

    async def take(self, weight: int, seconds: float | None = None) -> None:
        # A task that a request started, such as a session with an MCP server, may outlive it.
        if not self.has_ended:
            self.has_asked = (self.request or self).has_asked = True
            await self._budget.take(self, weight, seconds)

    def add(self, weight: int) -> None:
        """Counts what is in memory already."""
        if not self.has_ended:
            self.has_asked = True
            self._budget.count(self, weight)

    def free_later(self, value: Any) -> None:
        """Freeing a large value takes long too. This has it done in pieces, when the hold ends."""
        if not self.has_ended and not any(value is known for known in self._values[-4:]):
            self._values.append(value)

    def end(self) -> None:
        self.has_ended = True
        if self._values:
            # A moment later, when whoever ends it has let go of its own references.
            asyncio.get_running_loop().call_soon(self._free)
        elif self.has_asked:
            self._budget.give_back(self)

    def _free(self) -> None:
        heavy(let_go, self._values).add_done_callback(lambda _: self._budget.give_back(self))


HOLD: ContextVar[Hold | None] = ContextVar("hold", default=None)  # a server sets it for each request


def spool_for(size: int, *, is_file: bool = False) -> Spool | None:
    """For a body that has reached this size. None while it is small, and where there is no budget."""
    return Spool(hold, is_file=is_file) if size > SMALL_BYTES and (hold := HOLD.get()) else None


async def held(pieces: Iterable[bytes]) -> bytes:
    """Reads them in a thread, and gives them whole once the request may hold them."""
    if (hold := HOLD.get()) is None:
        return await asyncio.to_thread(b"".join, pieces)
    spool = Spool(hold)
    await asyncio.to_thread(deque, map(spool.write, pieces), 0)
    return await spool.read()


async def in_branch(work: Callable[[], Awaitable[T]]) -> T:
    """Run it as a task of its own. What it holds is given back when it ends, and not with the request."""
    if (hold := HOLD.get()) is None:
        return await work()
    await hold.turn()
    HOLD.set(branch := hold.branch())
    try:
        return await work()
    finally:
        branch.end()


def free_later(value: Any) -> None:
    if hold := HOLD.get():
        hold.free_later(value)


class Budget:
    """For one event loop."""

    def __init__(
        self,
        worker_bytes: int = WORKER_BYTES,
        caller_bytes: int = CALLER_BYTES,
        on_past: Callable[[bool], None] = lambda _: None,
    ) -> None:
        """`on_past` is told when a request goes past the budget, and when it has ended."""
        self._on_past = on_past
        self.turns = Turns(1)
        self._worker_bytes, self._caller_bytes = worker_bytes, caller_bytes
        self.held = 0
        self.spooled: dict[Hashable, int] = {}
        self._holds: dict[Hashable, set[Hold]] = {}
        self._waiting: dict[Hashable, dict[asyncio.Future[None], tuple[Hold, int]]] = {}
        self._past: list[
            Hold
        ] = []  # the request that is past the budget, then the branch of it whose turn it is

    async def take(self, hold: Hold, weight: int, seconds: float | None) -> None:
        granted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(hold.caller, {})[granted] = (hold, weight)
        self._grant()
        try:
            async with asyncio.timeout(seconds):
                await granted
        finally:
            if granted.cancelled():
                self._grant()

    def count(self, hold: Hold, weight: int) -> None:
        self.held += weight
        hold.weight += weight
        self._holds.setdefault(hold.caller, set()).add(hold)

    def give_back(self, hold: Hold) -> None:
        self.held -= hold.weight
        hold.weight = 0
        self._holds.get(hold.caller, set()).discard(hold)
        if not self._holds.get(hold.caller, True):
            del self._holds[hold.caller]
        if hold in self._past:
            self._past.remove(hold)
            if not self._past:
                self._on_past(False)
        self._grant()

    def _grant(self) -> None:
        """Each caller's requests in the order in which they asked, and callers by turns."""
        for caller, waiting in list(self._waiting.items()):
            own, is_first = sum(hold.weight for hold in self._holds.get(caller, ())), True
            for granted, (hold, weight) in list(waiting.items()):
                if not (granted.done() or hold.has_ended):
                    fits = own + weight <= self._caller_bytes and self.held + weight <= self._worker_bytes
                    if not (is_first and fits):
                        if not self._may_go_past(hold, own + weight, is_first=is_first):
                            is_first = False
                            continue
                        if not self._past:
                            self._on_past(True)
                        self._past = list(dict.fromkeys((*self._past, hold.request or hold, hold)))
                        self._waiting[caller] = self._waiting.pop(caller)
                    self.count(hold, weight)
                    own += weight
                if not granted.done():
                    granted.set_result(None)
                del waiting[granted]
            if not waiting:
                del self._waiting[caller]

    def _may_go_past(self, hold: Hold, own: int, *, is_first: bool) -> bool:
        if self._past:
            return hold.is_within(self._past[-1])
        if not is_first or own <= CALLER_PEAK_BYTES:
            return is_first
        # Its caller's other requests end first, but for those that wait too.
        waiting = {other.request or other for other, _ in self._waiting[hold.caller].values()}
        return all(
            (other.request or other) in waiting and not other.has_ended
            for other in self._holds.get(hold.caller, ())
        )
