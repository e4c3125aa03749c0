"""Words a validator's errors so that a model can correct its call."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.faults import MAX_FAULTS, Fault, Path
from toolcrib.core.schema_graph import Node
from toolcrib.core.tool import Json

_MOST_NAMED = 50
_MOST_ALIKE = 3  # items of one list with the same fault
MOST_ADVISED = 20  # unknown names for which the closest known one is looked up
_TYPE_ORDER = ("null", "boolean", "integer", "number", "string", "array", "object")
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
    if len(distinct) >= MAX_FAULTS:  # the search ended there
        lines.append("and many more")
    elif len(distinct) > len(named):
        lines.append(f"and {len(distinct) - len(named)} more")
    text = "Invalid arguments. " + "; ".join(lines)
    return CallError(text if text.endswith("?") else text + ".", "invalid_arguments", {"errors": named})


class Complaints:
    """For the faults of one call. Alternatives share faults, and each is worded once."""

    def __init__(self) -> None:
        self._unions: dict[int, list[tuple[Path, str]]] = {}
        self._advised = 0

    def about(self, faults: Iterable[Fault]) -> Iterator[tuple[Path, str]]:
        for fault in faults:
            path, keyword = fault.path, fault.keyword
            if fault.branches and all(fault.branches):
                if id(fault) not in self._unions:
                    self._unions[id(fault)] = list(islice(dict.fromkeys(self._union(fault)), MAX_FAULTS))
                yield from self._unions[id(fault)]
            elif keyword == "required":
                wanted = _summary(fault.node.properties.get(fault.name))
                yield (*path, fault.name), f"required, expected {wanted}" if wanted else "required"
            elif keyword in ("additionalProperties", "unevaluatedProperties"):
                self._advised += 1
                known = fault.node.properties if self._advised <= MOST_ADVISED else ()
                yield (*path, fault.name), f"unknown field.{did_you_mean(fault.name, known)}"
            elif wanted := _expected(fault):
                yield path, f"expected {wanted}, got {shown(fault.value)}"
            elif keyword == "oneOf":
                yield path, "matches more than one of its alternatives, expected exactly one"
            else:
                yield path, f"{shown(fault.value)} does not meet the schema's rule `{keyword}`"

    def _union(self, fault: Fault) -> Iterator[tuple[Path, str]]:
        path = fault.path

        def misses(faults: list[Fault], depth: int, *keywords: str) -> int:
            return sum(len(each.path) == len(path) + depth and each.keyword in keywords for each in faults)

        near = [faults for faults in fault.branches if not misses(faults, 0, "type", "enum", "const")]
        if not near:
            wanted = dict.fromkeys(_expected(faults[0]) or "another form" for faults in fault.branches)
            yield path, f"expected {' or '.join(list(wanted)[:8])}, got {shown(fault.value)}"
            return
        # A wrong constant, such as a `type` field, shows that another alternative was meant. The right one
        # shows that this one was.
        ranks = [
            (misses(faults, 1, "enum", "const"), -_named_by(faults, fault), len(faults)) for faults in near
        ]
        best = min(ranks)
        closest = [faults for faults, rank in zip(near, ranks, strict=True) if rank == best]
        readings = list(dict.fromkeys(tuple(self.about(faults)) for faults in closest[:6]))
        if len(readings) == 1:
            yield from readings[0]
            return
        options = (", ".join(f"{_field(at)}: {text}" for at, text in reading[:3]) for reading in readings)
        yield path, ("matches none of its alternatives. Either " + "; or ".join(options))[:800]


def _named_by(faults: list[Fault], union: Fault) -> bool:
    """Whether the value has a constant that the alternative with these faults asks for."""
    index = next(index for index, each in enumerate(union.branches) if each is faults)
    branch = union.node.lists[union.keyword][index]
    return isinstance(union.value, dict) and any(
        "const" in part.schema and name in union.value
        for each in (branch, *branch.referred)
        for name, part in each.properties.items()
    )


def _expected(fault: Fault) -> str:
    keyword, rule = fault.keyword, fault.node.schema.get(fault.keyword, "")
    if keyword == "type":
        return rule if isinstance(rule, str) else " or ".join(sorted(rule, key=_TYPE_ORDER.index))
    if keyword == "enum":
        return _choices(rule)
    if keyword == "const":
        return shown(rule)
    return _BOUNDS[keyword].format(str(rule)[:200]) if keyword in _BOUNDS else ""


def _choices(options: list[Any]) -> str:
    more = f" and {len(options) - 20} more" if len(options) > 20 else ""
    return f"one of {', '.join(map(shown, options[:20]))}{more}"


def _summary(node: Node | None) -> str:
    schema = (node.referred or [node])[0].schema if node else {}
    if "enum" in schema:
        return _choices(schema["enum"])
    types = schema.get("type", "")
    return types if isinstance(types, str) else " or ".join(types)


def _field(path: Path) -> str:
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:64]}" for step in path)
    text = text.removeprefix(".") or "arguments"
    return text if len(text) <= 200 else f"{text[:100]}…{text[-99:]}"
