"""What one run of a template or mapping may use.

Time is checked between steps, so no single step may be long. Python's own operations (printing, comparing,
sorting) are close to linear in a value's weight: its size with every shared part counted each time. So each
value that a template makes is weighed, and an operation that multiplies sizes is estimated before it runs.
"""

import gc
import re
import sys
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any

MAX_SECONDS = 2.0  # of CPU
MAX_WEIGHT = 64_000_000  # of one value, and of the output; roughly bytes
MAX_MEMORY = 256_000_000
MAX_DEPTH = 250
MAX_BITS = 256
MAX_ITEMS = 500_000  # for one filter that works through items, words or characters

_ITEM = 8
_WORTH_KEEPING = 512
_CONTAINERS = (list, tuple, dict)
TOO_LARGE = f"it builds a value of more than {MAX_WEIGHT // 10**6} MB"


class RunawayError(Exception):
    """A template passed one of its limits."""


class Allowance:
    __slots__ = ("_deadline", "_held", "_look_at", "_memory", "_written")

    def __init__(self) -> None:
        self._deadline = time.thread_time() + MAX_SECONDS
        self._look_at = time.monotonic() + MAX_SECONDS
        self._held: dict[int, tuple[Any, int, int]] = {}  # id -> the value, its weight, its depth
        self._memory = 0
        self._written = 0

    def step(self) -> None:
        # The wall clock is cheap to read. CPU time decides, so that a busy machine fails no template.
        if time.monotonic() > self._look_at:
            left = self._deadline - time.thread_time()
            if left <= 0:
                raise RunawayError(f"it ran for more than {MAX_SECONDS:g} seconds")
            self._look_at = time.monotonic() + left

    def write(self, text: str) -> str:
        self.step()
        self._written += len(text) + _ITEM
        require(self._written)
        return text

    def made(self, value: Any, measure: tuple[int, int] | None = None) -> Any:
        self.step()
        if isinstance(value, int):
            require_bits(value.bit_length())
        if id(value) in self._held:
            return value
        weight, depth = measure or self.measure(value)
        if weight > _WORTH_KEEPING:
            require(weight)
            if depth > MAX_DEPTH:
                raise RunawayError(f"it nests values more than {MAX_DEPTH} levels deep")
            self._held[id(value)] = (value, weight, depth)
            self._memory += sys.getsizeof(value)
            if self._memory > MAX_MEMORY // 4:
                self._release()
        return value

    def measure(self, value: Any) -> tuple[int, int]:
        """Weight and depth."""
        if not isinstance(value, _CONTAINERS):
            return (len(value) if isinstance(value, str) else _ITEM), 0
        if known := self._held.get(id(value)):
            return known[1], known[2]
        weight = depth = 0
        level = [value]
        while level and depth <= MAX_DEPTH:
            depth += 1
            weight += _ITEM * sum(map(len, level))
            require(weight)
            self.step()
            members = gc.get_referents(*level)
            members += [key for item in level if isinstance(item, dict) for key in item]
            weight += sum([len(item) for item in members if isinstance(item, str)])
            level = [item for item in members if isinstance(item, _CONTAINERS)]
        return weight, depth

    def _release(self) -> None:
        """Lets go of the values that the template no longer has, and counts the rest."""
        # Two references are ours: the entry, and the argument of getrefcount.
        self._held = {key: entry for key, entry in self._held.items() if sys.getrefcount(entry[0]) > 2}
        if sum(sys.getsizeof(entry[0]) for entry in self._held.values()) > MAX_MEMORY:
            raise RunawayError(f"it uses more than {MAX_MEMORY // 10**6} MB")
        self._memory = 0


CURRENT: ContextVar[Allowance] = ContextVar("allowance")


def require(size: float) -> None:
    if size > MAX_WEIGHT:
        raise RunawayError(TOO_LARGE)


def require_bits(count: int) -> None:
    if count > MAX_BITS:
        raise RunawayError("it builds a number that is too large")


def check_growth(name: str, subject: Any, arguments: Sequence[Any]) -> None:
    """Refuses a filter or method whose result, or work, would be far larger than what it is given."""
    if estimate := _ESTIMATES.get(name):
        numbers = [abs(item) for item in arguments if isinstance(item, int)]
        sizes = [
            CURRENT.get().measure(item)[0] for item in arguments if isinstance(item, (str, *_CONTAINERS))
        ]
        require(estimate(subject, arguments, max(numbers, default=0), max(sizes, default=0)))
    if name in _ITEM_BY_ITEM and _count(subject) > MAX_ITEMS * (4 if isinstance(subject, str) else 1):
        raise RunawayError(f"{name} was given too many items")


def _weight(value: Any) -> int:
    return CURRENT.get().measure(value)[0]


def _count(value: Any) -> int:
    return len(value) if hasattr(value, "__len__") else 1


def _formatted(subject: Any, arguments: Sequence[Any], number: int, size: int) -> float:
    pattern = str(subject)
    widths = sum(
        int(width[:12]) for width in re.findall(r"(?:%(?:\([^%]*\))?|[:.])[^%{}:.\d]{0,4}(\d+)", pattern)
    )
    fields = pattern.count("%") + pattern.count("{")
    if re.search(r"%[^%a-zA-Z]*\*|\)[-+ #\d.]*\*|\{[^{}]*\{[^{}]*\}[^{}]*\}", pattern.replace("{{", "")):
        raise RunawayError("a format takes its width from a value")
    return widths + fields * size


def _replaced(subject: Any, arguments: Sequence[Any], number: int, size: int) -> float:
    text = str(subject)
    return (
        max((text.count(str(item)) for item in arguments if not isinstance(item, int)), default=len(text))
        * size
    )


def _wrapped(subject: Any, arguments: Sequence[Any], number: int, size: int) -> float:
    text = str(subject)
    longest = max(map(len, text[:2_000_000].split()), default=0)
    return len(text) * (128 + size) + longest**2 / 100


def _padded(subject: Any, arguments: Sequence[Any], number: int, size: int) -> float:
    return number


def _stripped(subject: Any, arguments: Sequence[Any], number: int, size: int) -> float:
    return _weight(subject) * size / 100


def _indented_json(subject: Any, arguments: Sequence[Any], number: int, size: int) -> float:
    weight, depth = CURRENT.get().measure(subject)
    return weight * depth * max(number, size) / 32


_ITEM_BY_ITEM = {
    *("list", "sort", "dictsort", "map", "select", "reject", "selectattr", "rejectattr", "unique", "groupby"),
    *("min", "max", "title", "wordcount", "urlencode", "xmlattr"),
}
_ESTIMATES: dict[str, Callable[[Any, Sequence[Any], int, int], float]] = {
    **dict.fromkeys(("center", "ljust", "rjust", "zfill"), _padded),
    **dict.fromkeys(("trim", "strip", "lstrip", "rstrip"), _stripped),
    **dict.fromkeys(("split", "rsplit", "splitlines"), lambda subject, _, __, ___: len(subject) * 2),
    "format": _formatted,
    "replace": _replaced,
    "wordwrap": _wrapped,
    "urlize": _wrapped,
    "tojson": _indented_json,
    "striptags": lambda subject, _, __, ___: (text := str(subject)).count("<") * len(text) / 500,
    "pprint": lambda subject, _, __, ___: _weight(subject) * 8 * (1 + CURRENT.get().measure(subject)[1]),
    "indent": lambda subject, _, number, size: (len(str(subject).splitlines()) + 1) * max(number, size),
    "join": lambda subject, _, __, size: _count(subject) * (size + _ITEM),
    "batch": lambda subject, _, number, size: (number + _count(subject)) * 64,
    "slice": lambda subject, _, number, size: (number + _count(subject)) * 64,
    "round": lambda _, __, number, ___: number * 100_000,
    "sum": lambda subject, arguments, _, __: (
        _count(subject) * _weight(subject) / 1000
        if any(isinstance(a, list | tuple) for a in arguments)
        else 0
    ),
}
