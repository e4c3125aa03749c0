"""Writes `3.0` as `3` where a schema wants an integer. JSON Schema takes both, and many servers do not."""

from operator import is_
from typing import Any

from toolcrib.core.documents import levels
from toolcrib.core.spellings import Shapes
from toolcrib.core.tool import Json

_FLAT = frozenset({str, int, bool})


def with_integers(arguments: Json, schema: Json) -> Json:
    if _FLAT.issuperset(map(type, arguments.values())):  # as on most calls
        return arguments
    for level in levels(arguments):
        for value in level:
            if type(value) is float and value.is_integer():
                from toolcrib.openapi.bare_values import local_shapes

                converted: Json = _converted(arguments, [schema], local_shapes(schema))
                return converted
    return arguments


def _converted(value: Any, schemas: list[Any], shapes_of: Shapes) -> Any:
    if not (isinstance(value, dict | list) or (type(value) is float and value.is_integer())):
        return value
    shapes = list({id(shape): shape for schema in schemas for shape in shapes_of(schema)}.values())
    if isinstance(value, dict):
        members = {key: _converted(item, _members(shapes, key), shapes_of) for key, item in value.items()}
        return value if all(map(is_, members.values(), value.values())) else members
    if isinstance(value, list):
        items = [_converted(item, _items(shapes, index), shapes_of) for index, item in enumerate(value)]
        return value if all(map(is_, items, value)) else items
    for shape in shapes:
        choices = (shape.get("const"), *shape.get("enum", ())) if "type" not in shape else ()
        if "integer" in shape.get("type", ()) or any(type(c) is int and c == value for c in choices):
            return int(value)
    return value


def _members(shapes: list[Json], key: str) -> list[Any]:
    declared = [shape["properties"][key] for shape in shapes if key in shape.get("properties", ())]
    return declared or [
        other
        for shape in shapes
        for other in (shape.get("additionalProperties"), *shape.get("patternProperties", {}).values())
    ]


def _items(shapes: list[Json], index: int) -> list[Any]:
    return [
        shape["prefixItems"][index] if index < len(shape.get("prefixItems", ())) else shape.get("items")
        for shape in shapes
    ]
