"""Words a validator's errors so that a model can correct its call."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.tool import Json

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError

Path = tuple[str | int, ...]

_MOST_NAMED = 50
_MOST_ALIKE = 3  # items of one list with the same fault
_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "number": (int, float),
    "array": list,
    "object": dict,
    "null": type(None),
}
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "minProperties": "at least {} keys",
    "maxProperties": "at most {} keys",
    "pattern": "text that matches {}",
    "uniqueItems": "no repeated items",
}


def is_of_type(value: Any, name: str) -> bool:
    if isinstance(value, bool):
        return name == "boolean"
    if name == "integer":
        return isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    return isinstance(value, _TYPES.get(name, ()))


def shown(value: Any) -> str:
    """A value in a few characters, however large it is."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"an array of {len(value)}"
    if not isinstance(value, str | int | float | None):
        return f"a Python {type(value).__name__}"
    text = msgspec.json.encode(value[:61] if isinstance(value, str) else value).decode()
    return text if len(text) <= 62 else text[:60] + "…"


def refusal(wrong: Sequence[tuple[Path, str]]) -> CallError:
    alike: dict[Path, int] = {}
    named: list[Json] = []
    distinct = dict.fromkeys(wrong)
    for path, message in distinct:
        shape = tuple(0 if isinstance(step, int) else step for step in path)
        alike[shape] = alike.get(shape, 0) + 1
        if alike[shape] <= _MOST_ALIKE and len(named) < _MOST_NAMED:
            named.append({"field": _field(path), "message": message})
    lines = [f"{entry['field']}: {entry['message'].removesuffix('.')}" for entry in named]
    if len(distinct) > len(named):
        lines.append(f"and {len(distinct) - len(named)} more")
    text = "Invalid arguments. " + "; ".join(lines)
    return CallError(text if text.endswith("?") else text + ".", "invalid_arguments", {"errors": named})


def branches_of(error: "ValidationError") -> list[list["ValidationError"]]:
    """The errors of each alternative, where none of a union's alternatives matched."""
    if error.kind.name not in ("anyOf", "oneOf"):
        return []
    details: Json = error.kind.as_dict()
    branches: list[list[ValidationError]] = details.get("context") or []
    return branches if all(branches) else []


def complaints(errors: Iterable["ValidationError"], schema: Json) -> Iterator[tuple[Path, str]]:
    for error in errors:
        path, keyword = tuple(error.instance_path), error.kind.name
        details: Json = error.kind.as_dict()
        if branches := branches_of(error):
            yield from _union(error, branches, schema)
        elif keyword == "required":
            name = details["property"]
            wanted = _summary(_owner(error, schema).get("properties", {}).get(name), schema)
            yield (*path, name), f"required, expected {wanted}" if wanted else "required"
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            known = _owner(error, schema).get("properties", {})
            for count, name in enumerate(details["unexpected"]):
                yield (*path, name), "unknown field." + (did_you_mean(name, known) if count < 20 else "")
        elif wanted := _expected(error):
            yield path, f"expected {wanted}, got {shown(error.instance)}"
        elif keyword == "oneOf":
            yield path, "matches more than one of its alternatives, expected exactly one"
        else:
            yield path, f"{shown(error.instance)} breaks the schema's rule `{keyword}`"


def _union(
    error: "ValidationError", branches: list[list["ValidationError"]], schema: Json
) -> Iterator[tuple[Path, str]]:
    path = tuple(error.instance_path)

    def misses(errors: list["ValidationError"], depth: int, *keywords: str) -> int:
        return sum(len(e.instance_path) == len(path) + depth and e.kind.name in keywords for e in errors)

    near = [errors for errors in branches if not misses(errors, 0, "type", "enum", "const")]
    if not near:
        wanted = dict.fromkeys(_expected(errors[0]) or "another form" for errors in branches)
        yield path, f"expected {' or '.join(list(wanted)[:8])}, got {shown(error.instance)}"
        return
    # A wrong constant, such as a `type` field, shows that another alternative was meant.
    ranks = [(misses(errors, 1, "enum", "const"), len(errors)) for errors in near]
    closest = [errors for errors, rank in zip(near, ranks, strict=True) if rank == min(ranks)]
    readings = list(dict.fromkeys(tuple(complaints(errors, schema)) for errors in closest[:6]))
    if len(readings) == 1:
        yield from readings[0]
        return
    options = (", ".join(f"{_field(at)}: {text}" for at, text in reading[:3]) for reading in readings)
    yield path, ("matches none of its alternatives. Either " + "; or ".join(options))[:800]


def _expected(error: "ValidationError") -> str:
    keyword = error.kind.name
    details: Json = error.kind.as_dict()
    first = next(iter(details.values()), None)
    if keyword == "type":
        return " or ".join(details["types"])
    if keyword == "enum":
        return _choices(details["options"])
    if keyword == "const":
        return shown(first)
    return _BOUNDS.get(keyword, "").format(str(first)[:200])


def _choices(options: list[Any]) -> str:
    more = f" and {len(options) - 20} more" if len(options) > 20 else ""
    return f"one of {', '.join(map(shown, options[:20]))}{more}"


def _summary(node: Any, schema: Json) -> str:
    if isinstance(node, dict) and "$ref" in node:
        node = schema.get("$defs", {}).get(node["$ref"].rpartition("/")[2])
    if not isinstance(node, dict):
        return ""
    if "enum" in node:
        return _choices(node["enum"])
    types = node.get("type", "")
    return types if isinstance(types, str) else " or ".join(types)


def _owner(error: "ValidationError", schema: Json) -> Json:
    """The schema that holds the keyword that failed."""
    node: Any = schema
    try:
        for step in error.schema_path[:-1]:
            node = node[str(step)] if isinstance(node, dict) else node[int(step)]
    except (LookupError, TypeError, ValueError):
        return {}
    return node if isinstance(node, dict) else {}


def _field(path: Path) -> str:
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:64]}" for step in path)
    text = text.removeprefix(".") or "arguments"
    return text if len(text) <= 200 else f"{text[:100]}…{text[-99:]}"
