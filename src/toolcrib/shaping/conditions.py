"""JMESPath that decides something: `fails_when`, and the `when` of a rule."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jmespath

from toolcrib.core.errors import DefinitionError
from toolcrib.shaping.mapping import Mapping

_LITERALS = re.compile(r"`[^`]*+`|'[^']*+'")
# JMESPath reads both as the name of a field, so the comparison would be with null.
_BARE_WORD = re.compile(r"[=!]=\s*+(true|false|null)\b(?![.\[])", re.IGNORECASE)
_DOUBLE_QUOTED = re.compile(r'[=!]=\s*+"([^"]*+)"(?![.\[])')
# These read the value that they are given in their first part only. The rest reads what that part gave.
_CHAINS = ("subexpression", "index_expression", "pipe", "projection", "filter_projection", "value_projection")


@lru_cache(maxsize=512)
def compiled(expression: str) -> Mapping:
    return Mapping(expression)


def check_expression(expression: str) -> None:
    """A condition that can never hold would pass every failure in silence."""
    compiled(expression)
    outside_literals = _LITERALS.sub("''", expression)
    if word := _BARE_WORD.search(outside_literals):
        raise DefinitionError(f"a bare {word[1]} names a field. Write it in backticks: `{word[1].lower()}`")
    if text := _DOUBLE_QUOTED.search(outside_literals):
        raise DefinitionError(f"double quotes name a field. Write text in single quotes: '{text[1][:40]}'")


def is_true(value: Any) -> bool:
    """As JMESPath has it, where 0 is true."""
    return bool(value) or (value == 0 and value is not False)


def holds(expression: str, value: Any) -> bool:
    """Raises CallError where it cannot tell, as when it compares a number with something that is missing."""
    return is_true(compiled(expression).apply(value, is_strict=True))


@lru_cache(maxsize=512)
def keys_read(expression: str) -> frozenset[str]:
    """The keys that it looks up in the outermost object."""
    return frozenset(_keys(jmespath.compile(expression).parsed))


def _keys(node: Any) -> Iterator[str]:
    if node["type"] == "field":
        yield node["value"]
    elif node["type"] != "expref":
        for child in node["children"][: 1 if node["type"] in _CHAINS else None]:
            yield from _keys(child) if isinstance(child, dict) else ()
