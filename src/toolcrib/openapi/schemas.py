"""OpenAPI's schemas as JSON Schema 2020-12, in the subset that every client accepts.

Each component is converted once, when first needed, and shared by all tools. A converted schema refers to
others as `#/$defs/<name>`; `linking` then makes one tool's schema self-contained.
"""

import posixpath
import re
from typing import Any, Literal
from urllib.parse import unquote

from toolcrib.core.tool import Json
from toolcrib.openapi import keywords
from toolcrib.openapi.description import Description, as_written
from toolcrib.openapi.loose import Fixes, flag, mapping, sequence, text
from toolcrib.openapi.merging import ANNOTATIONS, Merged, only_annotates

DEFS = "#/$defs/"
FILE: Json = {
    "type": "object",
    "file_uploadable": True,
    "properties": {
        "name": {"type": "string"},
        "mimetype": {"type": "string"},
        "content_base64": {"type": "string"},
    },
    "required": ["content_base64"],
}

# An upload is an input in which binary strings are files.
Purpose = Literal["input", "upload", "output"]

_MAX_DEPTH = 30
_OUTPUT_DESCRIPTION = 160
_IMPLIED_FORMATS = frozenset({"int32", "int64", "float", "double"})


def is_binary(raw: Json) -> bool:
    if raw.get("type") == "file" or raw.get("contentEncoding") == "binary":
        return True
    if raw.get("type") in ("object", "array"):
        return False
    carried = text(raw.get("contentMediaType"))
    is_raw = carried and "contentEncoding" not in raw and "json" not in carried and carried != "text/plain"
    return raw.get("format") in ("binary", "file") or bool(is_raw)


class Definition:
    """A schema that others refer to."""

    __slots__ = ("merged", "name", "refs", "schema", "weight")

    def __init__(self, name: str, merged: Merged) -> None:
        self.name = name
        self.merged = merged
        self.schema: Json | None = None
        self.refs: list[str] = []
        self.weight = 0


class Converter:
    def __init__(self, description: Description, fixes: Fixes, purpose: Purpose) -> None:
        self.description = description
        self.fixes = fixes
        self.purpose = purpose
        self.definitions: dict[str, Definition] = {}  # by reference
        self._by_parts: dict[tuple[int, ...], str] = {}
        self._by_ref: dict[str, str] = {}
        self._flat: dict[str, Json] = {}
        self._name_counts: dict[str, int] = {}
        self._hidden = "writeOnly" if purpose == "output" else "readOnly"

    def flat(self, raw: Any) -> Json:
        """The unconverted schema, with its `$ref` and `allOf` merged into it."""
        if not isinstance(raw, dict):
            return {}
        if "$ref" not in raw and "allOf" not in raw:
            return raw
        if len(raw) == 1 and isinstance(ref := raw.get("$ref"), str):
            if ref not in self._flat:
                self._flat[ref] = Merged(self.description, raw, self.fixes).schema()
            return self._flat[ref]
        return Merged(self.description, raw, self.fixes).schema()

    def visible(self, flat: Json) -> tuple[Json, list[str]]:
        """The properties that travel in this direction, unconverted, and the names that are required."""
        declared = mapping(flat.get("properties"))
        listed = flat.get("required")
        required = [text(name) for name in sequence(listed) if text(name)]
        properties = {}
        for name, raw in declared.items():
            if raw is False or flag(self.flat(raw).get(self._hidden)):
                continue
            if name.startswith("x-") and not isinstance(raw, dict):
                continue
            properties[name] = raw
            if isinstance(raw, dict) and raw.get("required") is True:
                self.fixes.note("`required: true` on a property was moved to its object")
                required.append(name)
        if required:
            is_closed = flat.get("additionalProperties") is False
            required = [
                n for n in dict.fromkeys(required) if n in properties or not (n in declared or is_closed)
            ]
        return properties, required

    def convert(self, raw: Any, depth: int = 0) -> Json:
        if not isinstance(raw, dict):
            if isinstance(raw, str):  # `id: string`
                return self._plain({"type": raw}, depth)
            return {}
        if depth > _MAX_DEPTH:
            return {}
        if "$ref" in raw or "allOf" in raw:
            return self._reference(raw, depth)
        return self._plain(raw, depth)

    def schema_of(self, definition: Definition) -> Json:
        flat = definition.merged.schema()
        return self._variants(flat) or self._plain(flat, 0)

    def _reference(self, raw: Json, depth: int) -> Json:
        ref = raw.get("$ref")
        if not isinstance(ref, str):
            branches = [branch for branch in sequence(raw.get("allOf")) if isinstance(branch, dict)]
            shaping = [b for b in branches if "$ref" in b or "allOf" in b or not only_annotates(b)]
            if len(shaping) == 1 and only_annotates(raw):
                notes = {k: v for part in (*branches, raw) for k, v in part.items() if k in ANNOTATIONS}
                return self._annotated(self.convert(shaping[0], depth + 1), notes)
        elif (
            len(raw) == 1
            or self.description.ignores_ref_siblings
            or ("allOf" not in raw and only_annotates(raw))
        ):
            if ref not in self._by_ref:
                if self.description.target(ref) is None:
                    self.fixes.note("A $ref that cannot be resolved was read as any value", as_written(ref))
                    return self._annotated({}, raw)
                self._by_ref[ref] = self._define({"$ref": ref}, _name_of(ref))
            out = {"$ref": self._by_ref[ref]}
            return out if len(raw) == 1 else self._annotated(out, raw)
        # Merged in place, a schema that includes its own parent would never end.
        return {"$ref": self._define(raw, "Merged")}

    def _define(self, raw: Json, name: str) -> str:
        merged = Merged(self.description, raw, self.fixes)
        key = tuple(map(id, merged.parts))
        if key not in self._by_parts:
            unique = name
            while DEFS + unique in self.definitions:
                self._name_counts[name] = self._name_counts.get(name, 1) + 1
                unique = f"{name}_{self._name_counts[name]}"
            self._by_parts[key] = DEFS + unique
            self.definitions[DEFS + unique] = Definition(unique, merged)
        return self._by_parts[key]

    def _annotated(self, schema: Json, raw: Json) -> Json:
        out = _or_null(dict(schema)) if keywords.is_nullable(raw) else dict(schema)
        self._describe(raw, out)
        if self.purpose != "output" and "default" in raw:
            keywords.add_default(raw, out, sequence(out.get("type")), self.fixes)
        return out

    def _describe(self, raw: Json, out: Json) -> None:
        about = text(raw.get("description"))
        if not about and " " in (title := text(raw.get("title"))):
            about = title
        if self.purpose == "output" and len(about) > _OUTPUT_DESCRIPTION:
            about = about[:_OUTPUT_DESCRIPTION].rpartition(" ")[0] + "…"
        if about:
            out["description"] = about
        if raw.get("deprecated") is True:
            out["deprecated"] = True

    def _plain(self, raw: Json, depth: int) -> Json:
        if self.purpose == "upload" and is_binary(raw):
            file = dict(FILE)
            self._describe(raw, file)
            return file
        types = keywords.types_of(raw, self.fixes)
        out: Json = {}
        if types:
            out["type"] = types[0] if len(types) == 1 else types
        self._describe(raw, out)
        if "format" in raw and (form := text(raw["format"])) and form not in _IMPLIED_FORMATS:
            out["format"] = form
        if types == ["array"] and (choices := sequence(raw.get("enum"))) and not isinstance(choices[0], list):
            self.fixes.note("An enum on an array was moved to its items")
            raw = {**raw, "enum": None, "items": {"enum": choices, **self.flat(raw.get("items"))}}
        if "enum" in raw or "const" in raw:
            keywords.add_choices(raw, out, types, self.fixes)
        if self.purpose != "output":
            if "default" in raw:
                keywords.add_default(raw, out, types, self.fixes)
            if not keywords.BOUNDS.isdisjoint(raw):
                keywords.add_bounds(raw, out, self.fixes)
        if not types or "object" in types:
            self._add_members(raw, out, depth + 1)
        if "array" in types or (not types and "items" in raw):
            self._add_items(raw, out, depth + 1)
        if "oneOf" in raw or "anyOf" in raw or "allOf" in raw or "not" in raw:
            out = self._with_branches(raw, out, depth + 1)
        return (
            _or_null(out) if ("nullable" in raw or "x-nullable" in raw) and keywords.is_nullable(raw) else out
        )

    def _add_members(self, raw: Json, out: Json, depth: int) -> None:
        properties, required = self.visible(raw)
        if properties:
            out["properties"] = {name: self.convert(schema, depth) for name, schema in properties.items()}
        if required and self.purpose != "output":  # replies stray from their schemas, and are passed on
            out["required"] = required
        others = raw.get("additionalProperties")
        if patterned := mapping(raw.get("patternProperties")):
            usable = {keywords.usable_pattern(pattern): schema for pattern, schema in patterned.items()}
            if None in usable:
                return
            out["patternProperties"] = {key: self.convert(schema, depth) for key, schema in usable.items()}
        if "oneOf" in raw or "anyOf" in raw:
            return  # it would also judge the properties of the alternatives
        if others is False and self.purpose != "output":
            out["additionalProperties"] = False
        elif isinstance(others, dict) and (converted := self.convert(others, depth)):
            out["additionalProperties"] = converted

    def _add_items(self, raw: Json, out: Json, depth: int) -> None:
        items = raw.get("items")
        leading = raw.get("prefixItems")
        if isinstance(items, list):
            items, leading = (items[0], None) if len(items) == 1 else (None, items)
        if leading and isinstance(leading, list):
            out["prefixItems"] = [self.convert(schema, depth) for schema in leading]
            if items is False:
                out["maxItems"] = len(leading)
        out["items"] = self.convert(items, depth)

    def _with_branches(self, raw: Json, out: Json, depth: int) -> Json:
        # Real alternatives overlap, so `oneOf` would refuse good values: every union is an `anyOf`.
        unions = [
            [self.convert(branch, depth) for branch in union]
            for part in (raw, *sequence(raw.get("allOf")))
            for keyword in ("oneOf", "anyOf")
            if (union := sequence(mapping(part).get(keyword)))
        ]
        unions = [union for union in unions if all(union)]
        if len(unions) == 1 and len(unions[0]) == 1 and out.keys() <= ANNOTATIONS:
            return unions[0][0] | out
        if unions:
            out["anyOf"] = unions[0]
            if out.get("type") == "object" and any(b.get("type", "object") != "object" for b in unions[0]):
                del out["type"]
        if unions[1:]:
            out["allOf"] = [{"anyOf": union} for union in unions[1:]]
        # Conversion loosens a schema, which under `not` would tighten it. These keywords stay exact.
        banned = mapping(raw.get("not"))
        exact = banned.keys() <= {"enum", "const", "required", "type"} and self.purpose != "output"
        if exact and (converted := self._plain(banned, depth)) == banned and banned:
            out["not"] = converted
        return out

    def _variants(self, flat: Json) -> Json | None:
        """A parent that names its children in a discriminator stands for any of them."""
        discriminator = mapping(flat.get("discriminator"))
        if "oneOf" in flat or "anyOf" in flat or self.purpose == "output":
            return None
        variants = []
        for value, child in mapping(discriminator.get("mapping")).items():
            ref = text(child) if "/" in text(child) else f"#/components/schemas/{text(child)}"
            if not ref.startswith("#/") or "allOf" not in mapping(self.description.target(ref)):
                return None
            if "discriminator" in self.flat({"$ref": ref}):
                return None
            note = f"With {text(discriminator.get('propertyName'))} = {value}."
            variants.append(self.convert({"$ref": ref}) | {"description": note})
        return self._annotated({"anyOf": variants}, flat) if variants else None


def _or_null(schema: Json) -> Json:
    if "$ref" in schema or "const" in schema or "allOf" in schema:
        notes: Json = {
            key: schema.pop(key) for key in ("description", "default", "deprecated") if key in schema
        }
        return {"anyOf": [schema, {"type": "null"}], **notes}
    if "type" in schema and "null" not in (types := sequence(schema["type"])):
        schema["type"] = [*types, "null"]
    if "enum" in schema and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    if "anyOf" in schema and {"type": "null"} not in schema["anyOf"]:
        schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
    return schema


def _name_of(ref: str) -> str:
    file, _, pointer = ref.partition("#")
    name = unquote(pointer.rpartition("/")[2]) or posixpath.splitext(posixpath.basename(file))[0]
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[-60:].strip("_") or "Schema"
