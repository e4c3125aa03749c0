"""`redact`: masks what lies at some paths of a JSON value.

A path is forgiving, since a miss would leak: keys match in any letter case, lists may be left out, and it may be
written from the reply, from the result's `data`, from one of its `rows`, or from the arguments.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import is_
from typing import Any

from toolcrib.core.masking import MASK, SHORTEST

# Redacted values are also sought in free text, such as a URL or an error. That costs time for each of them.
MOST_SOUGHT = 64
MOST_SOUGHT_CHARACTERS = 16384
ANY = "*"

_ROOTS = ("data", "result", "arguments", "args")
_Path = tuple[str, ...]


def checked_path(path: str) -> str:
    if not re.fullmatch(r"(\*|[^.*\[\]]+)(\.(\*|[^.*\[\]]+))*", path) or path.startswith("$."):
        raise ValueError(
            "expected keys with dots between them, and * for any key or item, such as data.users.*.password"
        )
    return path


def _spellings(path: str) -> Iterator[_Path]:
    steps = tuple(path.lower().split("."))
    yield from (steps, ("data", *steps), ("result", *steps), ("rows", *steps))
    while len(steps) > 1 and steps[0] in _ROOTS:
        yield (steps := steps[1:])
        yield from (("result", *steps), ("rows", *steps))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value not in (None, "", MASK):
        yield value if isinstance(value, str) else str(value)


class Found:
    """The values that were masked, as far as they can be recognised elsewhere."""

    def __init__(self) -> None:
        self.values: set[str] = set()
        self.is_complete = True
        self._room = MOST_SOUGHT_CHARACTERS

    def add(self, masked: Any) -> None:
        for text in _leaves(masked):
            if text in self.values:
                continue
            if len(self.values) >= MOST_SOUGHT:
                self.is_complete = False
                return
            if len(text.strip()) < SHORTEST or len(text) > self._room or text in ("True", "False"):
                self.is_complete = False
            else:
                self.values.add(text)
                self._room -= len(text)


class Redaction:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = tuple({steps for path in paths for steps in _spellings(path)})
        self._quoted_keys = {f'"{steps[-1]}"' for steps in self._paths}

    def apply(self, value: Any, found: Found) -> Any:
        """The same object where nothing matches. Text that looks like JSON with such a key is masked whole."""
        if isinstance(value, str):
            lowered = value.lower()
            return MASK if any(key in lowered for key in self._quoted_keys) else value
        return _masked(value, self._paths, found)


def _masked(value: Any, paths: tuple[_Path, ...], found: Found) -> Any:
    if () in paths:
        found.add(value)
        return value if value in (None, MASK) else MASK
    if isinstance(value, dict):
        changed = {
            key: masked
            for key, item in value.items()
            if (rest := _after(paths, str(key).lower()))
            and (masked := _masked(item, rest, found)) is not item
        }
        return value | changed if changed else value
    if isinstance(value, list):
        is_indexed = any(steps[0].isdigit() for steps in paths)
        items = [
            _masked(item, _in_item(paths, str(index) if is_indexed else ANY), found)
            for index, item in enumerate(value)
        ]
        return value if all(map(is_, items, value)) else items
    return value


def _after(paths: tuple[_Path, ...], key: str) -> tuple[_Path, ...]:
    return tuple(steps[1:] for steps in paths if steps[0] in (key, ANY))


@lru_cache(maxsize=1024)
def _in_item(paths: tuple[_Path, ...], index: str) -> tuple[_Path, ...]:
    return tuple({*_after(paths, index), *(steps for steps in paths if not steps[0].isdigit())})
