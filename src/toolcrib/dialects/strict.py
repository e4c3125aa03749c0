"""OpenAI's strict mode: closed objects in which every property is required, and null stands for "left out"."""

from typing import Any

import msgspec

from toolcrib.core.tool import Json
from toolcrib.dialects.walker import every_schema, followed, types_in, with_children

MAX_PROPERTIES = 5000
MAX_LEVELS = 10
MAX_ENUM_VALUES = 1000
MAX_CHARACTERS = 120_000
LARGE_ENUM_VALUES, LARGE_ENUM_CHARACTERS = 250, 15_000

_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems")
_KEPT = frozenset(
    {
        "type",
        "description",
        "enum",
        "const",
        "properties",
        "items",
        "anyOf",
        "$defs",
        "pattern",
        "format",
        *_BOUNDS,
    }
)
_FORMATS = frozenset({"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"})
_TOLD = (
    "default",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "uniqueItems",
)  # in words, where it is dropped


class NotStrictError(Exception):
    """Says why strict mode cannot hold a schema."""


def takes_null(schema: Json, root: Json, depth: int = 0) -> bool:
    schema = followed(schema, root)
    branches = (*schema.get("anyOf", ()), *schema.get("oneOf", ())) if depth < 8 else ()
    return "null" in types_in(schema) or any(takes_null(branch, root, depth + 1) for branch in branches)


def _or_null(schema: Json) -> Json:
    if "type" in schema and "const" not in schema:
        choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
        return schema | {"type": [*types_in(schema), "null"]} | choices
    if "anyOf" in schema:
        return schema | {"anyOf": [*schema["anyOf"], {"type": "null"}]}
    return {"anyOf": [schema, {"type": "null"}]}


def _refusal(schema: Json) -> str | None:
    types, branches = types_in(schema), schema.get("anyOf")
    if unfit := [key for key in ("allOf", "prefixItems", "patternProperties") if key in schema]:
        return f"it uses {unfit[0]}"
    if branches:
        return "it has a union beside properties" if "properties" in schema or "items" in schema else None
    if not types:
        return "a value may be of any type"
    extra = schema.get("additionalProperties", "properties" not in schema)
    return "an object takes keys of any name" if "object" in types and extra is not False else None


def _prepared(schema: Json) -> Json:
    """In the keywords that strict mode knows, where the meaning allows."""
    schema = dict(schema)
    unions = [schema.pop(key, ()) for key in ("oneOf", "anyOf")]
    branches = unions[0] or unions[1]
    # Branches that only say which properties go together are checked by us, after the model.
    if not all(branch.keys() <= {"required", "description", "title"} for branch in branches):
        inherited = {"type": schema.pop("type")} if "type" in schema else {}
        schema["anyOf"] = [branch if "$ref" in branch else inherited | branch for branch in branches]
    values = schema.get("enum") or ([schema["const"]] if "const" in schema else [])
    if "type" not in schema and values and all(isinstance(value, str) for value in values):
        schema["type"] = "string"
    return schema


def _is_kept(key: str, value: Any) -> bool:
    if key == "pattern":
        return not any(sign in value for sign in ("(?=", "(?!", "(?<", "\\p", "\\P"))
    return value in _FORMATS if key == "format" else key in _KEPT


def _strict(schema: Json, root: Json, changes_things: bool) -> Json:
    if reference := schema.get("$ref"):
        if not reference.startswith("#/$defs/") or reference.count("/") != 2:
            raise NotStrictError("it refers to a part outside $defs")
        return {"$ref": reference}
    schema = _prepared(schema)
    if refusal := _refusal(schema):
        raise NotStrictError(refusal)
    kept = {key: value for key, value in schema.items() if _is_kept(key, value)}
    if told := [
        f"{key}: {msgspec.json.encode(schema[key]).decode()}" for key in _TOLD if key in schema.keys() - kept
    ]:
        kept["description"] = f"{kept.get('description', '')} ({', '.join(told)})".strip()
    kept = with_children(kept, lambda child: _strict(child, root, changes_things))
    if "object" not in types_in(kept):
        return kept
    properties = kept.get("properties", {})
    for name in (name for name in properties if name not in schema.get("required", ())):
        original = schema["properties"][name]
        if not takes_null(original, root):
            properties[name] = _or_null(properties[name])
        elif changes_things and original.get("default", "none") is not None:
            # The model could not leave it out, and null would clear it upstream.
            raise NotStrictError(f"leaving out {name} is not the same as sending null")
    return kept | {"properties": properties, "required": list(properties), "additionalProperties": False}


def _levels(schema: Json, root: Json, trail: frozenset[str], known: dict[str, int]) -> int:
    if reference := schema.get("$ref"):
        if reference not in known and reference not in trail:
            known[reference] = _levels(followed(schema, root), root, trail | {reference}, known)
        return known.get(reference, 0)
    inside = [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else ())]
    deepest = [1 + _levels(child, root, trail, known) for child in inside]
    return max([0, *deepest, *(_levels(branch, root, trail, known) for branch in schema.get("anyOf", ()))])


def _check_limits(root: Json) -> None:
    schemas = list(every_schema(root))
    names = [name for schema in schemas for name in schema.get("properties", ())]
    enums = [schema["enum"] for schema in schemas if "enum" in schema]
    values = [value for enum in enums for value in enum]
    spelled = (
        *names,
        *root.get("$defs", ()),
        *values,
        *(schema["const"] for schema in schemas if "const" in schema),
    )
    large = [sum(len(str(value)) for value in enum) for enum in enums if len(enum) > LARGE_ENUM_VALUES]
    for amount, most, what in (
        (len(names), MAX_PROPERTIES, "properties"),
        (len(values), MAX_ENUM_VALUES, "enum values"),
        (sum(len(str(word)) for word in spelled), MAX_CHARACTERS, "characters of names and values"),
        (max(large, default=0), LARGE_ENUM_CHARACTERS, "characters in one enum"),
        (_levels(root, root, frozenset(), {}), MAX_LEVELS, "levels"),
    ):
        if amount > most:
            raise NotStrictError(f"it has {amount:,} {what}, and the limit is {most:,}")


def strict_schema(root: Json, *, changes_things: bool) -> Json:
    """Raises NotStrictError."""
    schema = _strict(root, root, changes_things)
    _check_limits(schema)
    return schema


def _shapes(schema: Json, root: Json, depth: int = 0) -> list[Json]:
    schema = followed(schema, root)
    branches = (*schema.get("anyOf", ()), *schema.get("oneOf", ())) if depth < 8 else ()
    return [schema, *(shape for branch in branches for shape in _shapes(branch, root, depth + 1))]


def without_added_nulls(value: Any, schema: Json, root: Json) -> Any:
    """A null stays only where the original schema takes one."""
    shapes = _shapes(schema, root)
    if isinstance(value, list):
        items = {"anyOf": [shape["items"] for shape in shapes if isinstance(shape.get("items"), dict)]}
        return [without_added_nulls(item, items, root) for item in value]
    if not isinstance(value, dict):
        return value
    # The model gave every property of the branch that it chose.
    shapes = [shape for shape in shapes if shape.get("properties", {}).keys() == value.keys()] or shapes
    kept = {}
    for name, member in value.items():
        declared = {
            "anyOf": [shape["properties"][name] for shape in shapes if name in shape.get("properties", {})]
        }
        if member is not None or not declared["anyOf"] or takes_null(declared, root):
            kept[name] = without_added_nulls(member, declared, root)
    return kept
