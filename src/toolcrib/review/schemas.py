"""What changed between two JSON Schemas, and whether a caller would break."""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolcrib.core.complaints import is_of_type, shown
from toolcrib.core.tool import Json
from toolcrib.openapi.bundle import follow_pointer
from toolcrib.openapi.loose import mapping, sequence

_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_ALL_TYPES = frozenset({"string", "integer", "number", "boolean", "array", "object", "null"})
_DEEPEST = 60
_Found = tuple[bool, str]


def schema_changes(old: Json, new: Json, *, is_input: bool) -> list[_Found]:
    """Each with whether it breaks a caller."""
    if old == new:
        return []
    found = _Walk(old, new, is_input).changes(old, new, "", 0)
    return list(dict.fromkeys(found)) or [(False, f"{'input' if is_input else 'output'} schema changed")]


class _Walk:
    def __init__(self, old_root: Json, new_root: Json, is_input: bool) -> None:
        self._roots = (old_root, new_root)
        self._is_input = is_input
        self._noun = "argument" if is_input else "output field"
        self._done: dict[tuple[int, int], list[_Found]] = {}

    def changes(self, old: Any, new: Any, path: str, depth: int) -> list[_Found]:
        """A definition that is used in many places is compared once, and named at the first."""
        if old == new and b'"$ref"' not in msgspec.json.encode(old):  # most are, and this saves half the time
            return []
        pair = [_followed(node, root) for node, root in zip((old, new), self._roots, strict=True)]
        key = (id(pair[0]), id(pair[1]))
        if key not in self._done and depth < _DEEPEST:
            self._done[key] = []
            was, now = (_shapes(node, root, 0) for node, root in zip(pair, self._roots, strict=True))
            self._done[key] = list(self._unions(was, now, path, depth))
        return self._done.get(key, [])

    def _unions(self, was: list[Json], now: list[Json], path: str, depth: int) -> Iterator[_Found]:
        subject = f"{self._noun} {path}" if path else f"the {self._noun}s"
        old_types, new_types = (frozenset().union(*map(_types, shapes)) for shapes in (was, now))
        if old_types != new_types:
            narrowed = bool(old_types - new_types)
            # A reader of the output breaks only where nothing of the old type is left.
            breaking = narrowed if self._is_input else not (old_types & new_types) - {"null"}
            verb = "changed" if narrowed and new_types - old_types else "narrowed" if narrowed else "widened"
            yield breaking, f"{subject}: type {verb} from {_spelt(old_types)} to {_spelt(new_types)}"
        now = _pooled(now)
        for shape in _pooled(was):
            rivals = [other for other in now if _types(shape) & _types(other)]
            rivals.sort(key=lambda other: -_likeness(shape, other))
            readings = [list(self._shape(shape, other, path, subject, depth)) for other in rivals[:8]]
            # An alternative that breaks nothing settles it. Otherwise the likeliest one tells what changed.
            yield from min(readings, key=lambda found: any(breaking for breaking, _ in found), default=[])

    def _shape(self, old: Json, new: Json, path: str, subject: str, depth: int) -> Iterator[_Found]:
        if self._is_input:
            yield from ((breaking, f"{subject}: {message}") for breaking, message in _constraints(old, new))
        was, now = mapping(old.get("properties")), mapping(new.get("properties"))
        needed, needs = (set(sequence(s.get("required"))) if self._is_input else set() for s in (old, new))
        for name in dict.fromkeys([*was, *now, *sorted(needs)]):
            at = f"{path}.{name}" if path else name
            if name in was and name not in now:
                yield True, f"{self._noun} {at} removed"
            elif name in needs - needed:
                yield True, f"argument {at} is {'now required' if name in was else 'new and required'}"
            elif name in now and name not in was:
                yield False, f"{self._noun} {at} added"
            elif name in needed - needs:
                yield False, f"argument {at} is no longer required"
            if name in was and name in now:
                yield from self.changes(was[name], now[name], at, depth + 1)
        for keyword, at in (("items", f"{path}[]"), ("additionalProperties", f"{path}.*".lstrip("."))):
            if isinstance(new.get(keyword), dict) and old.get(keyword) is not False:
                yield from self.changes(old.get(keyword), new[keyword], at, depth + 1)


def _constraints(old: Json, new: Json) -> Iterator[_Found]:
    was, now = _choices(old), _choices(new)
    if was is None and now is not None:
        yield True, f"enum narrowed to {_listed(list(now.values()))}"
    elif was is not None and now is None:
        yield False, "enum lifted"
    elif was is not None and now is not None:
        if lost := [value for key, value in was.items() if key not in now]:
            yield True, f"enum narrowed, without {_listed(lost)}"
        if gained := [value for key, value in now.items() if key not in was]:
            yield False, f"enum widened, with {_listed(gained)}"
    for keyword in (*_LOWER, *_UPPER, "pattern", "multipleOf", "uniqueItems"):
        before, after = old.get(keyword), new.get(keyword)
        if before == after:
            continue
        tighter = after is not None and after is not False
        if before is not None and after is not None and keyword in _LOWER + _UPPER:
            tighter = (after > before) == (keyword in _LOWER)
        yield tighter, f"{keyword} {'removed' if after is None else 'is now ' + shown(after)}"
    if new.get("additionalProperties") is False and old.get(
        "additionalProperties", not old.get("properties")
    ):
        yield True, "additional keys are no longer accepted"
    for name, needs in mapping(new.get("dependentRequired")).items():
        known = {*mapping(old.get("dependentRequired")).get(name, ()), *sequence(old.get("required"))}
        if name in mapping(old.get("properties")) and (added := [n for n in needs if n not in known]):
            yield True, f"{', '.join(added)} is now required with {name}"


def _followed(node: Any, root: Json) -> Any:
    for _ in range(_DEEPEST):
        if not isinstance(node, dict) or "$ref" not in node or node.keys() - {"$ref", "description"}:
            break
        node = follow_pointer(root, node["$ref"].removeprefix("#"))
    return node


def _shapes(node: Any, root: Json, depth: int) -> list[Json]:
    """The alternatives that a schema allows, each with its `$ref` and `allOf` merged in."""
    if not isinstance(node, dict) or depth > 8:
        return [{}]
    shapes = [{key: value for key, value in node.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}]
    groups = [[part] for part in sequence(node.get("allOf"))] + [
        node[k] for k in ("anyOf", "oneOf") if k in node
    ]
    if "$ref" in node:
        groups.append([follow_pointer(root, node["$ref"].removeprefix("#"))])
    for group in groups:
        options = [shape for part in group for shape in _shapes(part, root, depth + 1)]
        shapes = [_both(shape, option) for shape in shapes for option in options][:200]
    return shapes


def _both(first: Json, second: Json) -> Json:
    properties = mapping(first.get("properties")) | mapping(second.get("properties"))
    required = sequence(first.get("required")) + sequence(second.get("required"))
    return first | second | {"properties": properties, "required": required}


def _pooled(shapes: list[Json]) -> list[Json]:
    """Alternatives that are each a constant, as one enum."""
    listed = [shape for shape in shapes if _choices(shape) is not None]
    if len(listed) < 2:
        return shapes
    values = [value for shape in listed for value in (_choices(shape) or {}).values()]
    return [{"enum": values}, *(shape for shape in shapes if _choices(shape) is None)]


def _likeness(old: Json, new: Json) -> int:
    was, now = mapping(old.get("properties")), mapping(new.get("properties"))
    return sum(1 + (was[name] == now[name]) for name in was.keys() & now.keys()) - len(
        was.keys() ^ now.keys()
    )


def _types(shape: Json) -> frozenset[str]:

    types = frozenset(sequence(shape.get("type"))) or _ALL_TYPES
    if "type" not in shape and (choices := _choices(shape)) is not None:
        return frozenset(name for name in types if any(is_of_type(value, name) for value in choices.values()))
    return types | {"integer"} if "number" in types else types


def _spelt(types: frozenset[str]) -> str:
    return (
        "any"
        if types == _ALL_TYPES
        else " or ".join(sorted(types - {"integer"} if "number" in types else types))
    )


def _choices(shape: Json) -> dict[bytes, Any] | None:
    values = [shape["const"]] if "const" in shape else shape.get("enum")
    return None if values is None else {msgspec.json.encode(value): value for value in values}


def _listed(values: list[Any]) -> str:
    return ", ".join(map(shown, values[:10])) + f" and {len(values) - 10} more" * (len(values) > 10)
