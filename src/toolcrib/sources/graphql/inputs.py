"""A field's arguments, or an operation's variables, as a compact JSON Schema.

Filter types refer to each other, so that one argument may reach hundreds of them. The nearest are spelled out until a
budget is spent. The others are open objects that give their type's name, and the API checks what is put in them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
from graphql import (
    GraphQLArgument,
    GraphQLEnumType,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNamedType,
    GraphQLNonNull,
    GraphQLType,
    get_named_type,
    value_from_ast_untyped,
)

from toolcrib.core.keys import as_list
from toolcrib.core.tool import Json

Input = GraphQLArgument | GraphQLInputField

BUDGET_BYTES = 6000
BUILT_IN = {"Int": "integer", "Float": "number", "Boolean": "boolean", "String": "string", "ID": "string"}

_DESCRIPTION_CHARACTERS = 200
_DEFS = "#/$defs/"
_IS_TEXT = re.compile(r"(?i)\bstring\b|ISO.?8601|RFC.?3339|^(date(time)?|ur[il]|uuid|cursor)\b")
_ALSO_OTHER = re.compile(r"(?i)\b(json|object|number|integer|numeric)\b")


def brief(text: str | None, most: int = _DESCRIPTION_CHARACTERS) -> str:
    """On one line, and cut after a sentence if it is too long."""
    text = " ".join((text or "").split())
    if len(text) <= most:
        return text
    sentences, stop, _ = text[: most + 1].rpartition(". ")
    return f"{sentences}." if stop else f"{text[:most].rpartition(' ')[0]}…"


def scalar_schema(named: GraphQLNamedType) -> Json:
    """A custom scalar may be any JSON, unless its name or description says that it is text."""
    if named.name in BUILT_IN:
        return {"type": BUILT_IN[named.name]}
    words = f"{named.name} {named.description or ''}"
    return {"type": "string"} if _IS_TEXT.search(words) and not _ALSO_OTHER.search(words) else {}


def or_null(schema: Json) -> Json:
    if "type" not in schema:
        return schema
    choices = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    return schema | {"type": [*as_list(schema["type"]), "null"]} | choices


def _is_required(each: Input) -> bool:
    return isinstance(each.type, GraphQLNonNull) and each.default is None


def _type_schema(kind: GraphQLType) -> Json:
    if isinstance(kind, GraphQLNonNull):
        return _type_schema(kind.of_type)
    if isinstance(kind, GraphQLList):
        return {"type": "array", "items": _type_schema(kind.of_type)}
    named = get_named_type(kind)
    if isinstance(named, GraphQLInputObjectType):
        return {"$ref": _DEFS + named.name}
    if isinstance(named, GraphQLEnumType):
        return {"type": "string", "enum": list(named.values)}
    return {"type": ["string", "integer"]} if named.name == "ID" else scalar_schema(named)


def _property(each: Input, *, takes_null: bool, is_described: bool) -> Json:
    schema, named = _type_schema(each.type), get_named_type(each.type)
    if takes_null and not isinstance(each.type, GraphQLNonNull):
        schema = or_null(schema)
    is_custom = not isinstance(named, GraphQLInputObjectType | GraphQLEnumType) and named.name not in BUILT_IN
    words = [brief(each.description) * is_described, f"({named.name})" * is_custom]
    if description := " ".join(filter(None, words)):
        schema["description"] = description
    if each.default and each.default.literal and "$ref" not in schema:
        default = value_from_ast_untyped(each.default.literal)
        default = [default] if schema.get("type") == "array" and not isinstance(default, list) else default
        if default is not None:
            schema["default"] = default
    return schema | ({"deprecated": True} if each.deprecation_reason else {})


def _object(fields: Mapping[str, Input], properties: Json) -> Json:
    required = [name for name, each in fields.items() if _is_required(each)]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _objects_in(fields: Iterable[Input]) -> Iterator[GraphQLInputObjectType]:
    named = (get_named_type(each.type) for each in fields)
    return (each for each in named if isinstance(each, GraphQLInputObjectType))


def _references(schema: Any) -> Iterator[str]:
    if "$ref" in schema:
        yield schema["$ref"].removeprefix(_DEFS)
    for member in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from _references(member)


class InputSchemas:
    """One serves all the tools of a schema, which share most of their types."""

    def __init__(self) -> None:
        self._spelled: dict[tuple[str, bool], tuple[Json, int]] = {}

    def of(self, arguments: Mapping[str, Input], *, takes_null: bool) -> tuple[Json, bool]:
        """The schema, and whether it spells out every type. With `takes_null`, an argument may be set to null."""
        properties = {
            name: _property(each, takes_null=takes_null, is_described=True)
            for name, each in arguments.items()
        }
        definitions, named_only = self._definitions(list(_objects_in(arguments.values())))
        return _compacted(_object(arguments, properties), definitions, named_only), not named_only

    def _whole(self, kind: GraphQLInputObjectType, *, is_described: bool) -> tuple[Json, int]:
        if (key := (kind.name, is_described)) not in self._spelled:
            properties = {
                name: _property(
                    each,
                    takes_null=not kind.is_one_of,
                    is_described=is_described and not any(_objects_in([each])),
                )
                for name, each in kind.fields.items()
            }
            schema = _object(kind.fields, properties) | {"additionalProperties": False}
            if kind.is_one_of:
                schema |= {
                    "description": "Give exactly one of these.",
                    "minProperties": 1,
                    "maxProperties": 1,
                }
            self._spelled[key] = schema, len(msgspec.json.encode(schema))
        return self._spelled[key]

    def _definitions(self, nearest: list[GraphQLInputObjectType]) -> tuple[Json, set[str]]:
        """Level by level, and within a level the most used first."""
        definitions, named_only, room, level = dict[str, Any](), set[str](), BUDGET_BYTES, nearest
        while level:
            following: list[GraphQLInputObjectType] = []
            for kind, _ in Counter(level).most_common():
                if kind.name in definitions:
                    continue
                schema, size = self._whole(kind, is_described=True)
                if size > (room if level is nearest else room // 8):
                    schema, size = self._whole(kind, is_described=False)
                fields = kind.fields
                if size > room and level is not nearest and not kind.is_one_of:
                    fields = {name: each for name, each in fields.items() if _is_required(each)}
                    schema, size = _by_name(kind, fields), 0
                    named_only.add(kind.name)
                definitions[kind.name], room = schema, room - size
                following += _objects_in(fields.values())
            level = following
        return definitions, named_only


def _by_name(kind: GraphQLInputObjectType, required: Mapping[str, Input]) -> Json:
    properties = {
        name: _property(each, takes_null=False, is_described=False) for name, each in required.items()
    }
    schema = (
        _object(required, properties) | {"additionalProperties": True} if required else {"type": "object"}
    )
    return schema | {"description": kind.name}


def _compacted(root: Json, definitions: Json, named_only: set[str]) -> Json:
    """A type that is used once, or is only a name, is inlined. That ends, since a cycle has one that is used twice."""
    uses = Counter(name for schema in (root, *definitions.values()) for name in _references(schema))
    shared = {
        name
        for name, count in uses.items()
        if count > 1 and (name not in named_only or "properties" in definitions[name])
    }

    def inlined(schema: Json) -> Json:
        if (name := schema.get("$ref", "").removeprefix(_DEFS)) and name not in shared:
            return inlined(definitions[name]) | {key: each for key, each in schema.items() if key != "$ref"}
        if "items" in schema:
            return schema | {"items": inlined(schema["items"])}
        if "properties" in schema:
            return schema | {"properties": {key: inlined(each) for key, each in schema["properties"].items()}}
        return schema

    kept = {name: inlined(schema) for name, schema in definitions.items() if name in shared}
    return inlined(root) | ({"$defs": kept} if kept else {})
