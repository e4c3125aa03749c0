"""Makes one tool's schema self-contained and small.

A definition that is used once, or is tiny, is written in place. The rest go under `$defs`. Definitions are
taken nearest first until the budget is spent; those beyond it accept any value of their type.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from toolcrib.core.tool import Json
from toolcrib.openapi.keywords import TYPES, is_nullable
from toolcrib.openapi.schemas import Converter, Definition

_TINY = 100  # bytes
_DEEPEST_IN_PLACE = 16
_MAPS = ("properties", "patternProperties")
_LISTS = ("anyOf", "allOf", "prefixItems")
_SINGLES = ("items", "additionalProperties")


def link(root: Json, converter: Converter, budget: int) -> Json:
    """`budget` is the most that definitions may add, in bytes."""
    if b'"$ref"' not in msgspec.json.encode(root):
        return root
    order = list(_refs(root))
    uses = Counter(order)
    order = list(uses)
    kept: dict[str, Definition] = {}
    for ref in order:
        definition = converter.definitions[ref]
        if budget > 0:
            _prepare(definition, converter)
        if budget <= 0 or definition.weight > max(budget, _TINY):
            continue
        budget -= definition.weight
        kept[ref] = definition
        for other in definition.refs:
            if other not in uses:
                order.append(other)
            uses[other] += 1
    if len(kept) < len(order):
        converter.fixes.note("A schema is very large, so its most deeply nested parts accept any value")
    return _Linker(converter, kept, uses).finish(root)


class _Linker:
    def __init__(self, converter: Converter, kept: dict[str, Definition], uses: Counter[str]) -> None:
        self._converter = converter
        self._kept = kept
        self._uses = uses
        self._shared: list[Definition] = []
        self._shared_refs: set[str] = set()

    def finish(self, root: Json) -> Json:
        linked = self._rewrite(root, 0, ())
        # The list grows while it is read.
        shared = {definition.name: self._body(definition, 0, ()) for definition in self._shared}
        return {**linked, "$defs": shared} if shared else linked

    def _body(self, definition: Definition, depth: int, within: tuple[str, ...]) -> Json:
        schema = definition.schema or {}
        return self._rewrite(schema, depth, (*within, definition.name)) if definition.refs else schema

    def _rewrite(self, node: Json, depth: int, within: tuple[str, ...]) -> Json:
        """`within` names the definitions that apply to this same value, where a cycle would never end."""
        if (ref := node.get("$ref")) is not None:
            notes = {key: value for key, value in node.items() if key != "$ref"}
            definition = self._kept.get(ref)
            if definition is None:
                return _outline(self._converter.definitions[ref]) | notes
            if definition.name in within:
                return notes
            is_tiny = definition.weight <= _TINY and not definition.refs
            if is_tiny or (self._uses[ref] == 1 and depth < _DEEPEST_IN_PLACE):
                body = self._body(definition, depth + 1, within)
                return body | notes if notes else body
            if ref not in self._shared_refs:
                self._shared_refs.add(ref)
                self._shared.append(definition)
            return node
        changes: Json = {}
        for keyword, value in node.items():
            if keyword in _MAPS:
                changes[keyword] = {name: self._rewrite(item, depth + 1, ()) for name, item in value.items()}
            elif keyword in _LISTS:
                same = () if keyword == "prefixItems" else within
                changes[keyword] = [self._rewrite(item, depth + 1, same) for item in value]
            elif keyword in _SINGLES and isinstance(value, dict):
                changes[keyword] = self._rewrite(value, depth + 1, ())
        return node | changes if changes else node


def _prepare(definition: Definition, converter: Converter) -> None:
    if definition.schema is None:
        schema = converter.schema_of(definition)
        definition.refs = list(_refs(schema))
        definition.weight = len(msgspec.json.encode(schema))
        definition.schema = schema


def _outline(definition: Definition) -> Json:
    flat = definition.merged.schema()
    kind = flat.get("type")
    if not isinstance(kind, str) or kind not in TYPES or "oneOf" in flat or "anyOf" in flat:
        return {}
    outline: Json = {"type": [kind, "null"] if is_nullable(flat) and kind != "null" else kind}
    return outline | {"items": {}} if kind == "array" else outline


def _refs(schema: Json) -> Iterator[str]:
    pending: list[Any] = [schema]
    for node in pending:
        for keyword, value in node.items():
            if keyword == "$ref":
                yield value
            elif keyword in _MAPS:
                pending += value.values()
            elif keyword in _LISTS:
                pending += value
            elif keyword in _SINGLES and isinstance(value, dict):
                pending.append(value)
