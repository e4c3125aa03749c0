"""`@tool`, which marks a function as a tool and changes nothing else about it."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])

_MARK = "__toolcrib_keys__"


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(**keys: Any) -> Callable[[F], F]: ...
def tool(function: F | None = None, /, **keys: Any) -> F | Callable[[F], F]:
    """Takes the same keys as a tool in YAML, and `slug` where the function's name will not do."""

    def mark(marked: F) -> F:
        setattr(marked, _MARK, keys)
        return marked

    return mark(function) if function else mark


def keys_of(function: object) -> dict[str, Any] | None:
    """The keys given to `@tool`, or None for anything that it did not mark."""
    keys = getattr(function, _MARK, None) if callable(function) else None
    return dict(keys) if isinstance(keys, dict) else None
