"""Names with `*` and `?`, in any letter case."""

import re
from fnmatch import translate
from functools import lru_cache


def is_wildcard(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


@lru_cache(maxsize=4096)
def wildcards(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(p) for p in patterns if is_wildcard(p)) or "(?!)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def exact_names(patterns: tuple[str, ...]) -> frozenset[str]:
    return frozenset(pattern.lower() for pattern in patterns)


def matches(patterns: tuple[str, ...], name: str) -> bool:
    """Whether a name is among the patterns, in any letter case."""
    return name.lower() in exact_names(patterns) or wildcards(patterns).match(name) is not None
