"""`{{ JMESPath }}` in the arguments of a trigger's calls, and in what a tool `sends`."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from toolcrib.core.tool import Json
from toolcrib.shaping.conditions import compiled, keys_read

_PLACEHOLDER = re.compile(r"\{\{((?>(?!\}\}).)*+)\}\}", re.DOTALL)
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


def filled_sparsely(template: Any, variables: Json) -> Any:
    """Like `filled`, but a text, list or map inside it is left out where all its placeholders are null."""
    value = _sparse(template, variables, is_outermost=True)[0]
    return None if value is _ABSENT else value


def _sparse(value: Any, variables: Json, *, is_outermost: bool = False) -> tuple[Any, bool]:
    """With whether any placeholder in it had a value."""
    if isinstance(value, str):
        found = [compiled(expression).apply(variables) for expression in placeholders(value)]
        if all(each is None for each in found):
            return _ABSENT if found else value, False
        pieces = iter(found)
        is_alone = _PLACEHOLDER.fullmatch(value)
        return found[0] if is_alone else _PLACEHOLDER.sub(lambda _: as_text(next(pieces)), value), True
    if not isinstance(value, dict | list):
        return value, False
    members = value.items() if isinstance(value, dict) else enumerate(value)
    parts = {key: _sparse(member, variables) for key, member in members}
    kept = {key: member for key, (member, _) in parts.items() if member is not _ABSENT}
    has_value = any(is_filled for _, is_filled in parts.values())
    if len(kept) < len(parts) and not (has_value or is_outermost):
        return _ABSENT, False
    return kept if isinstance(value, dict) else list(kept.values()), has_value
