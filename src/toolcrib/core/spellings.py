"""How a YAML file spelt its bare numbers and booleans, for the places where text is expected.

YAML reads `1.10` as the number 1.1, and only a schema can tell that a version was meant.
"""

from collections.abc import Callable
from typing import Any

_DEEPEST = 40


class Spellings:
    """Holds only those that JSON would spell otherwise, by the list or mapping that they stand in."""

    def __init__(self) -> None:
        # The holder is kept, so that its id is not used again.
        self._typed: dict[int, tuple[Any, dict[str | int, tuple[Any, str]]]] = {}

    def __bool__(self) -> bool:
        return bool(self._typed)

    def record(self, holder: Any, key: str | int, value: Any, text: str) -> None:
        self._typed.setdefault(id(holder), (holder, {}))[1][key] = (value, text)

    def typed(self, holder: Any, key: str | int) -> str | None:
        value, text = self._typed.get(id(holder), (None, {}))[1].get(key, (None, None))
        return text if holder[key] is value else None

    def restore(self, holder: Any, key: str | int, schema: Any, shapes: Callable[[Any], list[Any]]) -> None:
        """Puts what was typed back in `holder[key]` and below it, wherever `schema` takes only text.

        `shapes` gives the plain schemas that a schema stands for, with its references and unions followed.
        """
        pending, seen = [(holder, key, [schema], 0)], set()
        while pending:
            holder, key, schemas, depth = pending.pop()
            value, text = holder[key], self.typed(holder, key)
            if text is None and (not isinstance(value, dict | list) or id(value) in seen or depth > _DEEPEST):
                continue
            found = list({id(shape): shape for each in schemas for shape in shapes(each)}.values())
            if text is not None:
                if takes_only_text(found, value):
                    holder[key] = text
                continue
            seen.add(id(value))
            for step in value if isinstance(value, dict) else range(len(value)):
                pending.append((value, step, [_inside(shape, step) for shape in found], depth + 1))


def takes_only_text(shapes: list[Any], value: Any) -> bool:
    declared = [shape.get("type") for shape in shapes]
    types = {str(name).lower() for each in declared for name in (each if isinstance(each, list) else [each])}
    own = {"boolean", "bool"} if isinstance(value, bool) else {"number", "integer"}
    return not types.isdisjoint({"string", "str", "text"}) and types.isdisjoint(own)


def _inside(shape: Any, step: str | int) -> Any:
    if isinstance(step, int):
        return shape.get("items")
    properties = shape.get("properties")
    is_declared = isinstance(properties, dict) and step in properties
    return properties[step] if is_declared else shape.get("additionalProperties")
