"""Merge patches: maps are merged key by key, null takes a key away, and anything else is replaced."""

from typing import Any

from toolcrib.core.tool import Json


def merged(parent: Any, child: Any) -> Any:
    if not (isinstance(parent, dict) and isinstance(child, dict)):
        return child
    both = parent | {key: merged(parent.get(key), value) for key, value in child.items()}
    return {key: value for key, value in both.items() if not (key in parent and child.get(key, 0) is None)}


def difference(old: Json, new: Json) -> Json:
    """The least that must be merged into `old` to give `new`."""
    patch: Json = dict.fromkeys(key for key in old if key not in new)
    for key, value in new.items():
        if key not in old or old[key] != value:
            is_nested = isinstance(old.get(key), dict) and isinstance(value, dict)
            patch[key] = difference(old[key], value) if is_nested else value
    return patch


def applicable(base: Json, patch: Json) -> Json:
    """Without the removals of what is gone already, which would otherwise arrive as nulls."""
    return {
        key: applicable(base[key] if isinstance(base.get(key), dict) else {}, value)
        if isinstance(value, dict)
        else value
        for key, value in patch.items()
        if value is not None or key in base
    }
