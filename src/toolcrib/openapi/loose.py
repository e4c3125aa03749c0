"""Reads the values of a description, any of which may have the wrong type."""

from typing import Any

from toolcrib.core.errors import Problem
from toolcrib.core.tool import Json


class UnreadableError(Exception):
    """An operation has no sensible reading."""


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    """A list as it is, nothing as an empty list, and anything else as a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return str(value) if type(value) in (int, float) else ""


def flag(value: Any) -> bool:
    return value is True or (isinstance(value, str) and value.lower() in ("true", "yes"))


def brief(value: str, limit: int = 120) -> str:
    """Untrusted text made fit for one line of a terminal."""
    line = value[:limit]
    if not line.isprintable():
        line = "".join(char if char.isprintable() else " " for char in line)
    return line + "…" * (len(value) > limit)


class Fixes:
    """What was fixed, grouped by kind so that a large description gives few warnings."""

    def __init__(self) -> None:
        self.place = ""
        self.details: dict[str, str] = {}  # the first of each kind
        self._places: dict[str, dict[str, None]] = {}

    def note(self, what: str, detail: str = "") -> None:
        self.details.setdefault(what, detail)
        self._places.setdefault(what, {})[f"{self.place} ({detail})" if detail else self.place] = None

    def problems(self, file: str) -> list[Problem]:
        found = []
        for what, places in self._places.items():
            first = ", ".join(brief(place.strip(), 200) for place in list(places)[:3] if place)
            more = f" and {len(places) - 3} more" if len(places) > 3 else ""
            found.append(Problem(f"{what}: {first}{more}" if first else what, file))
        return found
