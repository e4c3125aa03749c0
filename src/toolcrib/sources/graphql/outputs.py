"""The JSON Schema of what a selection returns."""

from collections.abc import Mapping

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLEnumType,
    GraphQLList,
    GraphQLNamedType,
    GraphQLNonNull,
    GraphQLSchema,
    GraphQLType,
    InlineFragmentNode,
    SelectionSetNode,
    get_named_type,
)

from toolcrib.core.patches import merged
from toolcrib.core.tool import Json
from toolcrib.sources.graphql.inputs import or_null, scalar_schema
from toolcrib.sources.graphql.selection import fields_of

Fragments = Mapping[str, FragmentDefinitionNode]


def _shaped(kind: GraphQLType, named: Json) -> Json:
    inner = kind.of_type if isinstance(kind, GraphQLNonNull) else kind
    schema = (
        {"type": "array", "items": _shaped(inner.of_type, named)} if isinstance(inner, GraphQLList) else named
    )
    return or_null(schema) if inner is kind else schema


def output_schema(
    schema: GraphQLSchema, kind: GraphQLNamedType, selected: SelectionSetNode, fragments: Fragments
) -> Json:
    """The selection must be valid. Nothing is required, since a caller may choose other fields."""
    properties: Json = {}
    for node in selected.selections:
        found: Json = {}
        if isinstance(node, FieldNode):
            own: Json = {}
            if field := fields_of(kind).get(node.name.value):
                named = get_named_type(field.type)
                if node.selection_set:
                    own = output_schema(schema, named, node.selection_set, fragments)
                else:
                    own = {"type": "string"} if isinstance(named, GraphQLEnumType) else scalar_schema(named)
                own = _shaped(field.type, own)
            found = {(node.alias or node.name).value: own}
        elif isinstance(node, FragmentSpreadNode | InlineFragmentNode):
            part = fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            member = part.type_condition and schema.get_type(part.type_condition.name.value)
            found = output_schema(schema, member or kind, part.selection_set, fragments)["properties"]
        properties |= {
            name: merged(properties[name], own) if name in properties else own for name, own in found.items()
        }
    return {"type": "object", "properties": properties}
