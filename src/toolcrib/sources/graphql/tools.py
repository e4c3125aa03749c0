"""One tool for each root field of a schema, and one that describes its types."""

import re
from collections.abc import Mapping

from graphql import (
    GraphQLField,
    GraphQLSchema,
    OperationDefinitionNode,
    get_named_type,
    is_required_argument,
    parse,
)

from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.names import assign_slugs, upper_snake
from toolcrib.sources.base import Described
from toolcrib.sources.graphql.inputs import InputSchemas, brief
from toolcrib.sources.graphql.operations import PAGE_SIZE, Operation
from toolcrib.sources.graphql.outputs import output_schema
from toolcrib.sources.graphql.selection import Selections, is_connection, items_of, printed, root_fields

LOOKUP = "describeType"
MAX_CHOICE_CHARACTERS = 4000

_DESCRIPTION_CHARACTERS = 600
_ONLY_ADDS = re.compile(r"(^|_)(CREATE|ADD|INSERT)(_|$)")
_MAY_OVERWRITE = re.compile(r"(^|_)(UPDATE|UPSERT|REPLACE|DELETE|REMOVE|SET)(_|$)")


def hints(kind: str, field_names: list[str]) -> Json:
    """A mutation is taken to be destructive, unless its name says that it only adds something."""
    words = list(map(upper_snake, field_names))
    only_adds = all(_ONLY_ADDS.search(each) and not _MAY_OVERWRITE.search(each) for each in words)
    is_query = kind == "query"
    return {"read_only": is_query, "idempotent": is_query, "destructive": not (is_query or only_adds)}


class _Importer:
    def __init__(self, schema: GraphQLSchema, toolkit: str, lookup: str) -> None:
        self._schema, self._toolkit, self._lookup = schema, toolkit, lookup
        self._inputs, self._selections = InputSchemas(), Selections(schema)

    def tool(self, slug: str, kind: str, name: str, field: GraphQLField) -> Tool:
        returned, is_mutation = get_named_type(field.type), kind == "mutation"
        selection = printed(self._selections.default(field, is_mutation=is_mutation))
        parameters, is_whole = self._inputs.of(field.args, takes_null=is_mutation)
        properties, first = parameters["properties"], field.args.get("first")
        is_paged = is_connection(returned) and bool(
            first and not (first.default or is_required_argument(first))
        )
        if is_paged:
            properties["first"] = properties["first"] | {"default": PAGE_SIZE}
        choice = ("_fields" if "fields" in field.args else "fields") if selection else ""
        if choice:
            of = items_of(returned)[1] if is_connection(returned) else returned
            properties[choice] = {
                "type": "string",
                "maxLength": MAX_CHOICE_CHARACTERS,
                "description": f"Fields of {of.name} to return in place of the usual ones, as a GraphQL selection. "
                f"{self._lookup} lists them.",
            }
        title = upper_snake(name).replace("_", " ").capitalize() or name
        sentences = [
            brief(field.description, _DESCRIPTION_CHARACTERS) or f"{title}. It returns {field.type}.",
            f"Deprecated: {brief(field.deprecation_reason)}" * bool(field.deprecation_reason),
            f"Where an argument shows only a type's name, {self._lookup} gives its fields." * (not is_whole),
        ]
        variables = {argument: str(each.type) for argument, each in field.args.items()}
        return Tool(
            slug=slug,
            name=title,
            description=" ".join(filter(None, sentences)),
            toolkit=self._toolkit,
            input_parameters=parameters,
            output_schema=self._output(kind, f"{{ {name} {selection} }}"),
            tags=(kind,),
            deprecated=bool(field.deprecation_reason),
            spec=Operation(
                kind=kind,
                variables=variables,
                field=name,
                selection=selection,
                choice=choice,
                is_paged=is_paged,
            ).as_spec(),
            **hints(kind, [name]),
        )

    def _output(self, kind: str, selection: str) -> Json:
        [operation] = parse(selection, no_location=True).definitions
        root = self._schema.mutation_type if kind == "mutation" else self._schema.query_type
        assert root and isinstance(operation, OperationDefinitionNode)
        return output_schema(self._schema, root, operation.selection_set, {})


def _lookup_tool(slug: str, toolkit: str) -> Tool:
    return Tool(
        slug=slug,
        name="Describe type",
        description=f"List the fields of a GraphQL type of {toolkit}, to choose a tool's fields or fill in its input.",
        toolkit=toolkit,
        input_parameters={
            "type": "object",
            "properties": {
                "type": {"type": "string", "maxLength": 200, "description": "The type's name."},
                "search": {
                    "type": "string",
                    "maxLength": 200,
                    "description": "Only fields whose name holds this.",
                },
            },
            "required": ["type"],
        },
        spec=Operation(kind="lookup").as_spec(),
        **hints("query", []),
    )


def described(schema: GraphQLSchema, toolkit: str, locked: Mapping[str, str]) -> Described:
    fields = {
        f"{kind} {name}": (kind, name, field)
        for kind in ("query", "mutation")
        for name, field in root_fields(schema, kind).items()
    }
    slugs = assign_slugs(
        toolkit, {key: name for key, (_, name, _) in fields.items()} | {LOOKUP: LOOKUP}, locked
    )
    importer = _Importer(schema, toolkit, slugs[LOOKUP])
    tools = [importer.tool(slugs[key], *each) for key, each in fields.items()]
    return Described(
        Toolkit(
            slug=toolkit,
            description=brief(schema.description, _DESCRIPTION_CHARACTERS),
            tools=(*tools, _lookup_tool(slugs[LOOKUP], toolkit)),
        ),
        slugs,
    )
