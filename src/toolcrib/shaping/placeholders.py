"""`{{ JMESPath }}` in the arguments of a trigger's calls."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from toolcrib.core.tool import Json
from toolcrib.shaping.conditions import compiled, keys_read

_PLACEHOLDER = re.compile(r"\{\{((?:(?!\}\}).)*+)\}\}", re.DOTALL)
_ABSENT = object()


def placeholders(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (expression.strip() for expression in _PLACEHOLDER.findall(value))
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from placeholders(member)


def variables_used(value: Any) -> set[str]:
    return {name for expression in placeholders(value) for name in keys_read(expression)}


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else msgspec.json.encode(value).decode()


def filled(arguments: Json, variables: Json) -> Json:
    """A placeholder that stands alone keeps its value's type. If that is null, its key is left out."""
    result: Json = _filled(arguments, variables)
    return result


def _filled(value: Any, variables: Json) -> Any:
    if isinstance(value, dict):
        return {key: new for key, old in value.items() if (new := _filled(old, variables)) is not _ABSENT}
    if isinstance(value, list):
        return [new for old in value if (new := _filled(old, variables)) is not _ABSENT]
    if not isinstance(value, str):
        return value
    if alone := _PLACEHOLDER.fullmatch(value):
        found = compiled(alone[1].strip()).apply(variables)
        return _ABSENT if found is None else found
    return _PLACEHOLDER.sub(lambda each: as_text(compiled(each[1].strip()).apply(variables)), value)
