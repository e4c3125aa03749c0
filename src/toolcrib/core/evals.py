"""What an agent should do for a request, and how search and a model did."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from toolcrib.core.tool import Json

FOUND_WITHIN = 5  # the results that `search_tools` gives by default
MOST_CASES = 1000


class EvalCase(Struct, frozen=True, kw_only=True):
    """One line of `evals.yaml`, with its outcome."""

    agent: str
    ask: str
    tool: str
    arguments: Json = {}
    found: tuple[str, ...] = ()  # by search, best first
    has_model: bool = False
    chosen: str | None = None  # by the model
    given: Any = None  # its arguments
    faults: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.faults


class Confusion(Struct, frozen=True):
    tool: str
    taken: str  # what came first, or was chosen, in its place
    by: str  # "search" or "model"
    count: int


class EvalReport(Struct, frozen=True):
    cases: tuple[EvalCase, ...]
    passed: int
    score: float  # from 0 to 1
    confused: tuple[Confusion, ...]

    @classmethod
    def of(cls, outcomes: Iterable[EvalCase]) -> "EvalReport":
        cases = tuple(outcomes)
        mixed = Counter(
            (case.tool, taken, by)
            for case in cases
            for by, taken in (("search", next(iter(case.found), None)), ("model", case.chosen))
            if taken and taken != case.tool
        )
        passed = sum(case.passed for case in cases)
        confused = tuple(Confusion(*pair, count) for pair, count in mixed.most_common())
        return cls(cases, passed, passed / (len(cases) or 1), confused)


def agrees(expected: Any, given: Any) -> bool:
    """An object may have further keys than those expected. A number equals its own digits as text."""
    if isinstance(expected, dict):
        return isinstance(given, dict) and all(agrees(item, given.get(key)) for key, item in expected.items())
    if isinstance(expected, list):
        return isinstance(given, list) and len(given) == len(expected) and all(map(agrees, expected, given))
    if isinstance(expected, bool | None) or isinstance(given, bool | None):
        return expected is given
    return bool(expected == given) or str(expected) == str(given)
