"""One tool for each operation of a description."""

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.documents import collector_paused
from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import Problem
from toolcrib.core.http import SAFE_METHODS
from toolcrib.core.tool import ONLY_REQUEST, DeferredSchema, Json, Tool
from toolcrib.openapi.arguments import Layout
from toolcrib.openapi.bodies import swagger_body
from toolcrib.openapi.description import Description
from toolcrib.openapi.loose import Fixes, UnreadableError, brief, flag, mapping, sequence, text
from toolcrib.openapi.names import assign_slugs
from toolcrib.openapi.operations import Operation, find_operations, parameters_of, scopes_of, server_of
from toolcrib.openapi.outputs import accepted_type, output_schema
from toolcrib.openapi.parameters import read_route

__all__ = ["Imported", "import_tools", "output_schema"]


class Imported(Struct):
    tools: list[Tool]
    slugs: dict[str, str]  # operation key -> slug, in the order of `tools`
    warnings: list[Problem]  # what was fixed; the description's own warnings are not repeated
    skipped: list[Problem]


def import_tools(
    description: Description, toolkit: str, *, slugs: Mapping[str, str] = MappingProxyType({})
) -> Imported:
    """`slugs` are those of an earlier import, which a new operation must not take."""
    fixes = Fixes()
    skipped: dict[str, str] = {}
    layout = Layout(description, fixes)
    read: dict[str, tuple[Operation, Endpoint, Json]] = {}
    with collector_paused():
        for operation in find_operations(description, skipped):
            fixes.place = operation.key
            try:
                read[operation.key] = (operation, *_read(description, operation, layout, fixes))
            except UnreadableError as error:
                skipped[operation.key] = str(error)
        ids = {key: text(entry[0].node.get("operationId")) for key, entry in read.items()}
        assigned = assign_slugs(toolkit, ids, slugs)
        tools = [_tool(description, toolkit, assigned[key], *entry) for key, entry in read.items()]
    seen = set()
    for key, operation_id in ids.items():
        if operation_id and operation_id in seen:
            fixes.place = key
            fixes.note("A repeated operationId was given a number", operation_id)
        seen.add(operation_id)
    left_out = [Problem(f"{brief(key)} was skipped: {why}", description.file) for key, why in skipped.items()]
    return Imported(tools, assigned, fixes.problems(description.file), left_out)


def _read(
    description: Description, operation: Operation, layout: Layout, fixes: Fixes
) -> tuple[Endpoint, Json]:
    parameters = parameters_of(description, operation, fixes)
    if operation.method in ("GET", "HEAD") and any(p["in"] == "formdata" for p in parameters):
        fixes.note("Form fields of a GET are sent in the query")
        parameters = [{**p, "in": "query"} if p["in"] == "formdata" else p for p in parameters]
    consumes = operation.node.get("consumes") or description.document.get("consumes")
    body = description.resolve(operation.node.get("requestBody")) or swagger_body(parameters, consumes, fixes)
    route = read_route(operation.path, [p for p in parameters if p["in"] not in ("body", "formdata")], fixes)
    endpoint, schema = layout.build(operation.method, server_of(description, operation, fixes), route, body)
    return replace(endpoint, accept=accepted_type(description, operation)), schema


def _tool(
    description: Description, toolkit: str, slug: str, operation: Operation, endpoint: Endpoint, schema: Json
) -> Tool:
    node, method = operation.node, operation.method
    summary, details = text(node.get("summary")), text(node.get("description"))
    if not summary and not details:
        summary, details = text(operation.item.get("summary")), text(operation.item.get("description"))
    repeats = details.lower().startswith(summary.rstrip(".").lower())
    tags = (text(tag) or text(mapping(tag).get("name")) for tag in sequence(node.get("tags")))
    return Tool(
        slug=slug,
        name=brief(summary.partition("\n")[0] or text(node.get("operationId")) or operation.key),
        description=(details if repeats else f"{summary}\n\n{details}".strip()) or operation.key,
        toolkit=toolkit,
        input_parameters=schema,
        deferred_output=DeferredSchema(operation.key, partial(output_schema, description)),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        scopes=scopes_of(description, operation),
        deprecated=flag(node.get("deprecated")),
        read_only=method in SAFE_METHODS,
        destructive=method == "DELETE",
        idempotent=method in SAFE_METHODS or method in ("PUT", "DELETE"),
        api={ONLY_REQUEST: endpoint},
    )
