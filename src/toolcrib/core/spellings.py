"""How a YAML file spelt its bare numbers and booleans, for the places where text is expected.

YAML reads `1.10` as the number 1.1, and only a schema can tell that a version was meant.
"""

from collections.abc import Callable
from typing import Any

# Gives the plain schemas that a schema stands for, with its references and unions followed.
Shapes = Callable[[Any], list[Any]]


def is_lost(value: Any, text: str) -> bool:
    """Whether JSON would spell the value otherwise."""
    return str(value).lower() != text


class Spellings:
    """By the list or mapping that each stands in. Unless it `keeps_all`, it holds only those that are lost."""

    def __init__(self, *, keeps_all: bool = False) -> None:
        self.keeps_all = keeps_all
        self.has_lost = False
        self.has_values = False  # most files have no bare value but `required: true`, and need no second look
        # The holder is kept, so that its id is not used again.
        self._typed: dict[int, tuple[Any, dict[str | int, tuple[Any, str]]]] = {}

    def record(self, holder: Any, key: str | int, value: Any, text: str) -> None:
        self.has_lost |= (lost := is_lost(value, text))
        if lost or self.keeps_all:
            self.has_values |= lost or key != "required"
            self._typed.setdefault(id(holder), (holder, {}))[1][key] = (value, text)

    def typed(self, holder: Any, key: str | int) -> str | None:
        value, text = self._typed.get(id(holder), (None, {}))[1].get(key, (None, None))
        return text if holder[key] is value else None

    def restored(
        self, holder: Any, key: str | int, schema: Any, shapes: Shapes, *, only_lost: bool = False
    ) -> Any:
        """`holder[key]`, with what was typed wherever `schema` takes only text. Nothing is changed in place."""
        value, text = holder[key], self.typed(holder, key)
        if text is not None:
            is_wanted = is_lost(value, text) or not only_lost
            return text if is_wanted and _takes_only_text(shapes(schema), value) else value
        if not isinstance(value, dict | list) or not any(found := shapes(schema)):
            return value
        steps: list[Any] = list(value if isinstance(value, dict) else range(len(value)))
        inside = [
            self.restored(value, step, {"anyOf": parts}, shapes, only_lost=only_lost)
            if (parts := [part for shape in found if (part := _inside(shape, step))])
            else value[step]
            for step in steps
        ]
        if all(member is value[step] for step, member in zip(steps, inside, strict=True)):
            return value
        copy = dict(zip(steps, inside, strict=True)) if isinstance(value, dict) else inside
        if kept := self._typed.get(id(value)):
            self._typed[id(copy)] = (copy, kept[1])
        return copy


def _takes_only_text(shapes: list[Any], value: Any) -> bool:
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
