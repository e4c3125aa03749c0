"""Reads `allOf` as authors mean it: one schema with the properties of all its branches.

Kept apart, a branch with `additionalProperties: false` would refuse the others' properties, and a branch
could require what another marks `readOnly`.
"""

from typing import Any

from toolcrib.core.tool import Json
from toolcrib.openapi.description import Description, as_written
from toolcrib.openapi.loose import Fixes, mapping, sequence

ANNOTATIONS = frozenset(
    {
        "description",
        "title",
        "default",
        "deprecated",
        "nullable",
        "x-nullable",
        "readOnly",
        "writeOnly",
        "xml",
    }
)
_IGNORED = frozenset({"example", "examples", "externalDocs", "summary", "$comment", "$ref", "allOf"})
_UNIONS = ("oneOf", "anyOf")
_MOST_PARTS = 500


def only_annotates(raw: Json) -> bool:
    """True where a schema, its `$ref` and `allOf` aside, says nothing of a value's shape."""
    return all(
        key in ANNOTATIONS
        or key in _IGNORED
        or key.startswith("x-")
        or (isinstance(value, bool) and key == "required")
        for key, value in raw.items()
    )


class Merged:
    """A schema with its `$ref` and `allOf` followed, one level deep."""

    def __init__(self, description: Description, raw: Any, fixes: Fixes) -> None:
        self._description = description
        self._fixes = fixes
        self._seen: dict[int, Json] = {}
        self.parts: list[Json] = []
        self._collect(raw, 0)

    def _collect(self, raw: Any, depth: int) -> None:
        if not isinstance(raw, dict) or id(raw) in self._seen or depth > 100 or len(self._seen) > _MOST_PARTS:
            return
        self._seen[id(raw)] = raw
        if isinstance(ref := raw.get("$ref"), str):
            if (target := self._description.target(ref)) is None:
                self._fixes.note("A $ref that cannot be resolved was read as any value", as_written(ref))
            self._collect(target, depth + 1)
        for branch in sequence(raw.get("allOf")):
            self._collect(branch, depth + 1)
        if raw.keys() - {"$ref", "allOf"}:
            self.parts.append(raw)

    def schema(self) -> Json:
        if len(self.parts) == 1 and "$ref" not in self.parts[0] and "allOf" not in self.parts[0]:
            return self.parts[0]
        merged: Json = {}
        for part in self.parts:
            only_notes = "$ref" in part and self._description.ignores_ref_siblings
            if not only_annotates(part) and not only_notes:
                merged.pop("discriminator", None)  # it belongs to the parent, not to this child
            for key, value in part.items():
                if key in ("$ref", "allOf") or (only_notes and key not in ANNOTATIONS):
                    continue
                if key in _UNIONS and self._lists_this(value):
                    continue
                if key in _UNIONS and any(union in merged for union in _UNIONS):
                    merged["allOf"] = [*merged.get("allOf", ()), {key: value}]
                else:
                    merged[key] = _combined(key, merged[key], value) if key in merged else value
        if merged.get("additionalProperties") is False and any(union in merged for union in _UNIONS):
            del merged["additionalProperties"]
        return merged

    def _lists_this(self, union: Any) -> bool:
        """A parent may list its children, each of which includes the parent."""
        refs = (mapping(branch).get("$ref") for branch in sequence(union))
        return any(isinstance(ref, str) and id(self._description.target(ref)) in self._seen for ref in refs)


def _combined(key: str, old: Any, new: Any) -> Any:
    if key == "required":
        return [name for names in (old, new) if isinstance(names, list) for name in names]
    if key == "properties":
        both = dict(mapping(old))
        for name, schema in mapping(new).items():
            both[name] = {"allOf": [both[name], schema]} if name in both else schema
        return both
    if key == "items" and isinstance(old, dict) and isinstance(new, dict):
        return {"allOf": [old, new]}
    if key == "enum":
        return [choice for choice in sequence(new) if choice in sequence(old)] or new
    if type(old) in (int, float) and type(new) in (int, float) and key.startswith(("min", "max")):
        return max(old, new) if key.startswith("min") else min(old, new)
    if key == "type" and new == "object" and old != "object":
        return old  # generators write `type: object` beside anything
    return new
