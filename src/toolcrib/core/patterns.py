"""A schema's `pattern`, and how much text it can be trusted to match quickly.

A match holds the interpreter's lock and cannot be interrupted. Without look-arounds and back-references it takes
time in proportion to the text and to the pattern's size. With them, it may take the text's length squared, or more.
"""

import math
import re
from collections.abc import Callable
from functools import cached_property

import jsonschema_rs

BACKTRACK_LIMIT = 100_000
QUICK_STEPS = 1_000_000  # characters times the pattern's size
QUICK_CHARACTERS = 256  # for a pattern that backtracks
_QUICK_BACKTRACKS = 2000
_COUNT = re.compile(r"(\)?)\{(?:\d*,)?(\d{1,9}),?\}")

# Whether a pattern matches a text, or None where it was stopped for taking too long.
SlowMatch = Callable[[str, str], bool | None]


def compile_pattern(
    source: str, backtrack_limit: int = BACKTRACK_LIMIT
) -> jsonschema_rs.Draft202012Validator:
    options = jsonschema_rs.FancyRegexOptions(backtrack_limit=backtrack_limit)
    return jsonschema_rs.Draft202012Validator({"pattern": source}, pattern_options=options)


def match_here(source: str, text: str) -> bool:
    """A `SlowMatch` that nothing can stop, for text that is trusted."""
    return compile_pattern(source).is_valid(text)


class Pattern:
    def __init__(self, source: str) -> None:
        self.source = source
        counts = [(is_group, int(count)) for is_group, count in _COUNT.findall(source)]
        repeats = math.prod(count or 1 for is_group, count in counts if is_group)
        self.size = (len(source) + 1 + sum(count for _, count in counts)) * repeats

    @cached_property
    def backtracks(self) -> bool:
        try:
            linear = jsonschema_rs.RegexOptions()
            jsonschema_rs.Draft202012Validator({"pattern": self.source}, pattern_options=linear)
        except ValueError:
            return True
        return False

    @cached_property
    def _compiled(self) -> jsonschema_rs.Draft202012Validator:
        return compile_pattern(self.source, _QUICK_BACKTRACKS)

    def quick_match(self, text: str) -> bool | None:
        """None where the answer might take long."""
        if len(text) * self.size > QUICK_STEPS or (self.backtracks and len(text) > QUICK_CHARACTERS):
            return None
        if not self.backtracks:
            return self._compiled.is_valid(text)
        error = next(self._compiled.iter_errors(text), None)
        if error and isinstance(error.kind, jsonschema_rs.ValidationErrorKind.BacktrackLimitExceeded):
            return None
        return error is None
