"""Reads a GraphQL schema from SDL or from the result of an introspection query."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from graphql import (
    GraphQLError,
    GraphQLSchema,
    build_ast_schema,
    build_client_schema,
    parse,
    print_schema,
)

from toolcrib.core.documents import collector_paused, decode_text, parse_document
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.toolkit import Toolkit

MAX_SCHEMA_BYTES = 20_000_000
_CACHED_SCHEMAS = 4  # GitHub's takes about 15 MB


def from_introspection(result: Any, file: str) -> GraphQLSchema:
    data = result.get("data", result) if isinstance(result, dict) else None
    if not isinstance(data, dict) or "__schema" not in data:
        advice = "Give the schema as SDL, or as the JSON that an introspection query returns."
        raise DefinitionError(Problem(f"is JSON with no `__schema` in it. {advice}", file))
    try:
        return build_client_schema(data)  # type: ignore[arg-type]
    except (GraphQLError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise DefinitionError(Problem(f"is not a complete introspection result: {error}", file)) from None


def _from_sdl(text: str, file: str) -> GraphQLSchema:
    try:
        # Published schemas use directives that they do not define, and repeat fields. Neither harms a client.
        return build_ast_schema(parse(text, no_location=True), assume_valid_sdl=True)
    except GraphQLError as error:
        raise DefinitionError(
            Problem(error.message, file, error.locations[0].line if error.locations else None)
        ) from None
    except (TypeError, RecursionError) as error:
        raise DefinitionError(Problem(f"is not a complete GraphQL schema: {error}", file)) from None


def _is_json(text: str) -> bool:
    return text.lstrip().startswith("{")


@lru_cache(_CACHED_SCHEMAS)
def read_schema(content: bytes, file: str) -> GraphQLSchema:
    """Raises DefinitionError."""
    if len(content) > MAX_SCHEMA_BYTES:
        raise DefinitionError(Problem("is larger than 20 MB, which is the limit for a schema.", file))
    with collector_paused():
        text = decode_text(content, file)
        schema = (
            from_introspection(parse_document(content, file), file)
            if _is_json(text)
            else _from_sdl(text, file)
        )
    if not any(root and root.fields for root in (schema.query_type, schema.mutation_type)):
        raise DefinitionError(Problem("has no Query or Mutation type, so it is not an API's schema.", file))
    # Otherwise one flaw anywhere in a vendor's schema would stop every query from being checked.
    schema._validation_errors = []
    return schema


def as_sdl(content: bytes, file: str) -> bytes:
    """The form in which a schema is kept, since a change to SDL is easy to review."""
    text = decode_text(content, file)
    if _is_json(text):
        return f"{print_schema(read_schema(content, file))}\n".encode()
    read_schema(content, file)
    return text.encode()


def schema_of(toolkit: Toolkit, read_blob: Callable[[str], bytes]) -> GraphQLSchema | None:
    """That of the toolkit's own version. None where it keeps no schema."""
    for path, digest in toolkit.files.items():
        if path.lower().endswith((".graphql", ".graphqls", ".gql", ".sdl", ".json")) and not toolkit.openapi:
            return read_schema(read_blob(digest), path)
    return None
