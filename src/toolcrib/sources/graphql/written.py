"""Checks a hand-written GraphQL tool, and derives its arguments, hints and pagination."""

from collections.abc import Iterator

from graphql import (
    FieldNode,
    FragmentSpreadNode,
    GraphQLArgument,
    GraphQLDefaultInput,
    GraphQLError,
    GraphQLList,
    GraphQLNonNull,
    GraphQLScalarType,
    GraphQLSchema,
    InlineFragmentNode,
    ListTypeNode,
    NamedTypeNode,
    NoFragmentCyclesRule,
    NonNullTypeNode,
    NoUndefinedVariablesRule,
    NoUnusedVariablesRule,
    SelectionSetNode,
    TypeNode,
    UniqueVariableNamesRule,
    VariableNode,
    build_schema,
    print_ast,
    specified_scalar_types,
    validate,
)
from msgspec.structs import replace

from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.core.keys import as_list
from toolcrib.core.tool import Json, Pagination, Tool
from toolcrib.sources.base import Written
from toolcrib.sources.graphql.documents import Document, problem_of, read_document
from toolcrib.sources.graphql.inputs import InputSchemas
from toolcrib.sources.graphql.operations import Operation, operation_of
from toolcrib.sources.graphql.outputs import output_schema
from toolcrib.sources.graphql.schema import schema_of
from toolcrib.sources.graphql.tools import hints
from toolcrib.sources.http.handwritten import compile_api
from toolcrib.sources.http.rows import check_rows

_NEED_NO_SCHEMA = (
    NoFragmentCyclesRule,
    NoUndefinedVariablesRule,
    NoUnusedVariablesRule,
    UniqueVariableNamesRule,
)
_MOST_ERRORS = 10
_MOST_FIELDS = 5000  # with each fragment counted wherever it is used


def _check(document: Document, schema: GraphQLSchema | None) -> None:
    operation = document.operation
    if operation.operation.value == "subscription":
        errors = [GraphQLError("a tool cannot be a subscription. Write a query or a mutation.", operation)]
    elif schema and not schema.get_root_type(operation.operation):
        errors = [GraphQLError(f"the schema has no {operation.operation.value}.", operation)]
    elif schema:
        errors = validate(schema, document.node, max_errors=_MOST_ERRORS)
    else:
        errors = validate(build_schema("type Query { a: ID }"), document.node, _NEED_NO_SCHEMA, _MOST_ERRORS)
    if errors:
        raise DefinitionError(*map(problem_of, errors))
    for count, _ in enumerate(_fields(document, operation.selection_set, ())):
        if count == _MOST_FIELDS:
            raise DefinitionError(f"query: it selects more than {_MOST_FIELDS:,} fields.")


def _fields(
    document: Document, selected: SelectionSetNode | None, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], FieldNode]]:
    """Each field, with its path in the reply."""
    for node in selected.selections if selected else ():
        if isinstance(node, FieldNode):
            yield (own := (*path, (node.alias or node.name).value)), node
            yield from _fields(document, node.selection_set, own)
        elif isinstance(node, FragmentSpreadNode | InlineFragmentNode):
            part = document.fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            yield from _fields(document, part.selection_set, path)


def _type_of(node: TypeNode, schema: GraphQLSchema | None) -> object:
    """Without a schema, a type that is not built in takes any value."""
    if isinstance(node, NonNullTypeNode | ListTypeNode):
        wrapper = GraphQLNonNull if isinstance(node, NonNullTypeNode) else GraphQLList
        return wrapper(_type_of(node.type, schema))  # type: ignore[type-var]
    assert isinstance(node, NamedTypeNode)
    name = node.name.value
    return (schema and schema.get_type(name)) or specified_scalar_types.get(name) or GraphQLScalarType(name)


def _variables(document: Document, schema: GraphQLSchema | None) -> Json:
    arguments = {
        node.variable.name.value: GraphQLArgument(
            _type_of(node.type, schema),  # type: ignore[arg-type]
            default=GraphQLDefaultInput(literal=node.default_value) if node.default_value else None,
            description=node.description.value if node.description else None,
        )
        for node in document.operation.variable_definitions or ()
    }
    return InputSchemas().of(arguments, takes_null=document.operation.operation.value == "mutation")[0]


def _given(written: Written, variables: Json) -> Json:
    """A row of `parameters` that names no type has its variable's, and not that of text."""
    if not isinstance(rows := written.keys.get("parameters"), list):
        return written.tool.input_parameters
    types = {name: as_list(each.get("type"))[:1] for name, each in variables.items()}
    typed = [{"type": own[0]} | row if (own := types.get(row["name"])) else row for row in check_rows(rows)]
    return compile_api(None, typed)[1]


def _refined(derived: Json, written: Written) -> Json:
    """`parameters` may add descriptions, defaults and limits. With a `preprocess`, they are all that is asked for."""
    tool, properties = written.tool, dict(derived["properties"])
    given = _given(written, properties)
    if tool.preprocess and given.get("properties"):
        return given
    for name, schema in given.get("properties", {}).items():
        if name not in properties and not (tool.code or tool.template):
            raise DefinitionError(
                f"parameters: the query has no variable ${name}.{did_you_mean(name, properties)}"
            )
        own = properties.get(name, {})
        is_typed = "type" in own or "$ref" in own
        properties[name] = own | {key: each for key, each in schema.items() if key != "type" or not is_typed}
    required = [
        name
        for name in dict.fromkeys([*derived.get("required", ()), *given.get("required", ())])
        if "default" not in properties.get(name, {})
    ]
    definitions = derived.get("$defs", {}) | given.get("$defs", {})
    schema = {"type": "object", "properties": properties, "required": required, "$defs": definitions}
    return {key: value for key, value in schema.items() if value or key == "properties"}


def _relay(document: Document) -> Json:
    """The keys of `paginate` for the first connection that is given a variable as `after`."""
    fields = list(_fields(document, document.operation.selection_set, ()))
    for path, node in fields:
        after = next((each.value for each in node.arguments or () if each.name.value == "after"), None)
        if isinstance(after, VariableNode):
            direct = [
                own for own, each in fields if own[:-1] == path and each.name.value in ("nodes", "edges")
            ]
            cursors = [own for own, each in fields if own[:-2] == path and each.name.value == "endCursor"]
            if cursors:
                items = ".".join(direct[0]) if direct else None
                return {"param": after.name.value, "next": ".".join(cursors[0]), "items": items}
    return {}


def _pagination(rule: Pagination, operation: Operation, found: Json, roots: set[str]) -> Pagination:
    if operation.kind != "query":
        raise DefinitionError(
            "paginate: only a query can be paginated, because a mutation is never sent twice"
        )
    if rule.by == "link":
        raise DefinitionError("paginate: a GraphQL query has no links. Use `by: cursor`")
    given = {key: text for key in ("param", "next", "items") if (text := getattr(rule, key))}
    if "data" not in roots:  # paths start inside the reply's `data`, but people also write them from outside
        given |= {key: given[key].removeprefix("data.") for key in ("next", "items") if key in given}
    rule = replace(rule, **(found if rule.by == "cursor" else {}) | given)
    if rule.by == "cursor" and not rule.next:
        raise DefinitionError(
            "paginate: the query must pass a variable as `after`, and select `pageInfo { hasNextPage endCursor }`. "
            "For another kind of cursor, give `param` and `next`"
        )
    if (param := rule.param or rule.by).partition(".")[0] not in operation.variables:
        raise DefinitionError(
            f"paginate: the query has no variable ${param}. Set `param` to the variable that selects the page"
        )
    return rule


def _from_document(written: Written, text: str) -> tuple[Tool, Json, set[str]]:
    tool, schema = written.tool, schema_of(written.toolkit, written.read_blob)
    _check(document := read_document(text, written), schema)
    node = document.operation
    kind, variables = node.operation.value, node.variable_definitions or ()
    top = [(path, each) for path, each in _fields(document, node.selection_set, ()) if len(path) == 1]
    operation = Operation(
        kind=kind,
        variables={each.variable.name.value: print_ast(each.type) for each in variables},
        document=print_ast(document.node),
    )
    tool = replace(
        tool, spec=operation.as_spec(), input_parameters=_refined(_variables(document, schema), written)
    )
    if isinstance(written.tool.spec, str):
        tool = replace(tool, **hints(kind, [each.name.value for _, each in top]))
    if schema and (root := schema.get_root_type(node.operation)) and not tool.is_shaped:
        tool = replace(
            tool, output_schema=output_schema(schema, root, node.selection_set, document.fragments)
        )
    return tool, _relay(document), {path[0] for path, _ in top}


def compiled(written: Written) -> Tool:
    tool, spec = written.tool, written.tool.spec
    if text := spec if isinstance(spec, str) else spec.get("document"):
        tool, found, roots = _from_document(written, text)
    else:
        roots, is_relay = {spec.get("field")}, "endCursor" in spec.get("selection", "")
        found = {"param": "after", "next": f"{spec['field']}.pageInfo.endCursor"} if is_relay else {}
    operation = operation_of(tool.spec)
    if operation.kind == "mutation" and written.keys.get("read_only"):
        raise DefinitionError("read_only: a mutation cannot be read-only")
    return replace(tool, paginate=tool.paginate and _pagination(tool.paginate, operation, found, roots))
