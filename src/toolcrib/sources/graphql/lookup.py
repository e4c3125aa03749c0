"""A type of the schema, as a model reads it."""

from graphql import (
    GraphQLEnumType,
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLInterfaceType,
    GraphQLSchema,
    GraphQLUnionType,
    print_ast,
)

from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.tool import Json
from toolcrib.sources.graphql.inputs import Input, brief
from toolcrib.sources.graphql.selection import fields_of

_DESCRIPTION_CHARACTERS = 120


def _signature(name: str, field: GraphQLField | Input) -> str:
    if not isinstance(field, GraphQLField):
        default = field.default and field.default.literal
        return f"{name}: {field.type}" + (f" = {print_ast(default)}" if default else "")
    arguments = ", ".join(_signature(*each) for each in field.args.items())
    return f"{name}({arguments}): {field.type}" if arguments else f"{name}: {field.type}"


def _line(text: str, description: str | None, deprecation: str | None) -> str:
    note = f"Deprecated: {deprecation}" if deprecation else description
    return f"{text} # {brief(note, _DESCRIPTION_CHARACTERS)}" if note else text


def described_type(schema: GraphQLSchema, name: str, search: str) -> Json:
    name = name.strip("[]! ")
    alike = (each for known, each in schema.type_map.items() if known.lower() == name.lower())
    if (kind := schema.get_type(name) or next(alike, None)) is None:
        raise CallError(
            f"There is no type {name!r}.{did_you_mean(name, schema.type_map)}", "invalid_arguments"
        )
    fields = kind.fields if isinstance(kind, GraphQLInputObjectType) else fields_of(kind)
    values = kind.values if isinstance(kind, GraphQLEnumType) else {}
    members = (
        schema.get_possible_types(kind) if isinstance(kind, GraphQLUnionType | GraphQLInterfaceType) else ()
    )
    found = {
        "type": kind.name,
        "description": brief(kind.description, 600),
        "fields": [
            _line(_signature(own, field), field.description, field.deprecation_reason)
            for own, field in fields.items()
            if search.lower() in own.lower()
        ],
        "values": [_line(own, value.description, value.deprecation_reason) for own, value in values.items()],
        "possible_types": [member.name for member in members],
    }
    return {key: value for key, value in found.items() if value or (key == "fields" and fields)}
