"""The source of tools that send GraphQL operations. Only a schema's own work loads graphql-core."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from toolcrib.capacity.memory import free_later
from toolcrib.capacity.threads import heavy, heavy_if, is_large
from toolcrib.core.errors import CallError, DefinitionError, UsageError
from toolcrib.core.http import Request
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.sources.base import Described, Examined, Output, Source, Subject, Written
from toolcrib.sources.execution import Execution
from toolcrib.sources.graphql.operations import Operation, operation_of, request_of
from toolcrib.sources.graphql.replies import output_of

_SCHEMA_FILE = re.compile(r"(?i)\.(graphqls?|gql|sdl|json)$")


class GraphQLSource(Source):
    title = "a GraphQL API"
    label = "GraphQL"
    toolkit_key = "graphql"
    tool_key = "query"
    text_hint = "A query or a mutation. Its variables become the arguments."
    kept_file = "_schema.graphql"
    follows_pages = True

    @classmethod
    def key_types(cls) -> dict[str, tuple[Any, str]]:
        return {
            "graphql": (
                str,
                "The path of a GraphQL schema, relative to this file. Each root field becomes a tool.",
            ),
            "query": (
                str,
                "A GraphQL query or mutation, or a `.graphql` file with one. Its variables are the arguments.",
            ),
        }

    @classmethod
    def configure(cls, toolkit: Toolkit, settings: Any) -> Toolkit:
        return replace(toolkit, kind="graphql")

    @classmethod
    def describe(
        cls, slug: str, settings: Any, path: str, read: Callable[[str], bytes], locked: Mapping[str, str]
    ) -> Described:
        from toolcrib.sources.graphql.schema import read_schema
        from toolcrib.sources.graphql.tools import described

        if not _SCHEMA_FILE.search(path):
            raise DefinitionError(f"graphql: {path} must be a file whose name ends in .graphql or .json.")
        return described(read_schema(read(path), path), slug, locked)

    @classmethod
    def compile(cls, written: Written) -> Tool:
        from toolcrib.sources.graphql.written import compiled

        if not written.has_base_url:
            raise DefinitionError("query: it needs a toolkit whose `base_url` is the GraphQL endpoint")
        return compiled(written)

    @classmethod
    def written_text(cls, tool: Tool) -> str:
        operation = operation_of(tool.spec)
        everything = dict.fromkeys(operation.variables)
        return "" if operation.kind == "lookup" else str(operation.body(everything)["query"])

    @classmethod
    def subject(cls, given: str, root: Path) -> Subject:
        if not re.match(r"(?i)https?://", given) or _SCHEMA_FILE.search(given.partition("?")[0]):
            return Subject({}, file=given)
        if "?" in given or "@" in given.split("/")[2]:
            raise UsageError(
                "Give the endpoint with no query or password, and its credential as a header or secret."
            )
        return Subject({"base_url": given})

    @classmethod
    def kept_form(cls, content: bytes, name: str) -> bytes:
        from toolcrib.sources.graphql.schema import as_sdl

        return as_sdl(content, name)

    @classmethod
    async def examine(cls, toolkit: Toolkit, access: Access, root: Path | None, deadline: float) -> Examined:
        from toolcrib.sources.graphql.introspection import introspect

        return Examined(await introspect(_endpoint(toolkit), access, deadline))

    def preview(self, execution: Execution, arguments: Json) -> list[Request]:
        operation = _operation(execution)
        if operation.kind == "lookup":
            return []
        return [_request(execution, operation, arguments, _chosen(execution, operation, arguments))]

    async def run(self, execution: Execution, arguments: Json) -> Output:
        operation, rule = _operation(execution), execution.tool.paginate
        if operation.kind == "lookup":
            return Output(value=await heavy(_looked_up, execution, arguments))
        selection = await heavy_if(arguments.get(operation.choice), _chosen, execution, operation, arguments)

        async def ask(values: Json) -> Output:
            request = await heavy_if(
                execution.has_large_arguments, _request, execution, operation, values, selection
            )
            return await _ask(execution, request, repeatable=operation.kind == "query")

        if rule is None:
            return await ask(arguments)
        from toolcrib.shaping.page_facts import at
        from toolcrib.sources.paging import joined_pages, with_value

        path = tuple((rule.param or rule.by).split("."))
        return await joined_pages(
            execution,
            rule,
            await ask(arguments),
            at(arguments, path),
            lambda position: ask(with_value(arguments, path, position)),
        )


def _operation(execution: Execution) -> Operation:
    return execution.memo("operation", lambda: operation_of(execution.tool.spec))


def _endpoint(toolkit: Toolkit) -> str:
    if not toolkit.base_url:
        raise CallError(
            f"The toolkit {toolkit.slug} has no base URL. Set it to the GraphQL endpoint.", "address_refused"
        )
    return toolkit.base_url


def _request(execution: Execution, operation: Operation, arguments: Json, selection: str) -> Request:
    if operation.document:  # the API knows the defaults of its own arguments, but not those of `parameters`
        arguments = execution.tool.defaults | arguments
    return request_of(_endpoint(execution.toolkit), operation.body(arguments, selection))


async def _ask(execution: Execution, request: Request, *, repeatable: bool) -> Output:
    try:
        reply = await execution.send(request, repeatable=repeatable)
    except CallError as error:
        return Output(failure=error)
    error_from = execution.tool.error_from
    output = await heavy_if(is_big := is_large(reply.body) or error_from, output_of, reply, error_from)
    if is_big:
        free_later(output.failure.data if output.failure else output.value)
    return output


def _schema(execution: Execution) -> Any:
    from toolcrib.sources.graphql.schema import schema_of

    if schema := schema_of(execution.toolkit, execution.catalog.read_blob):
        return schema
    raise CallError(f"The toolkit {execution.toolkit.slug} has no GraphQL schema to check this against.")


def _chosen(execution: Execution, operation: Operation, arguments: Json) -> str:
    """Empty where the caller takes the default fields."""
    if not (text := arguments.get(operation.choice) or "").strip():
        return ""
    from toolcrib.sources.graphql.chosen import ChoiceError, chosen_selection

    tool = execution.tool
    is_confined = operation.choice not in tool.fixed and bool(
        tool.fixed or tool.bound or execution.rules.redact
    )
    try:
        return chosen_selection(
            _schema(execution), operation.kind, operation.field, text, is_confined=is_confined
        )
    except ChoiceError as error:
        raise CallError(f"Invalid arguments. {operation.choice}: {error}", "invalid_arguments") from None


def _looked_up(execution: Execution, arguments: Json) -> Json:
    from toolcrib.sources.graphql.lookup import described_type

    return described_type(_schema(execution), arguments["type"], arguments.get("search", ""))
