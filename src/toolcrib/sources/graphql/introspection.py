"""Asks a GraphQL endpoint for its schema."""

from graphql import get_introspection_query, print_schema

from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json
from toolcrib.credentials.access import Access
from toolcrib.sources.graphql.operations import request_of
from toolcrib.sources.graphql.replies import output_of
from toolcrib.sources.graphql.schema import MAX_SCHEMA_BYTES, from_introspection

# A server refuses a query that names what its edition of GraphQL lacks, so each next one asks for less.
_OPTIONS: tuple[Json, ...] = (
    {"input_value_deprecation": True, "one_of": True},
    {"input_value_deprecation": True},
    {},
)
_USE_A_FILE = (
    "If the API has introspection disabled, give a schema file: the API's SDL, or an introspection result."
)


def _printed(data: object, url: str) -> bytes:
    return f"{print_schema(from_introspection(data, url))}\n".encode()


async def introspect(url: str, access: Access, deadline: float) -> bytes:
    """The schema as SDL. Raises CallError."""
    for options in _OPTIONS:
        request = request_of(url, {"query": get_introspection_query(**options)})
        reply = await access.send(request, deadline=deadline, repeatable=True, max_bytes=MAX_SCHEMA_BYTES)
        output = await heavy(output_of, reply)
        if not output.failure and output.value.get("__schema"):
            return access.masker.bytes(await heavy(_printed, output.value, url))
        if reply.status in (401, 404, 405):
            break
    said = access.masker.text(str(output.failure or "The reply contains no schema.")).rstrip(".")
    advice = {
        401: "Give the toolkit a credential that the API accepts.",
        403: f"Give the toolkit a credential that the API accepts. {_USE_A_FILE}",
        404: "Check that this is the GraphQL endpoint itself, which often ends in /graphql.",
    }
    raise CallError(f"{said}. {advice.get(reply.status, _USE_A_FILE)}", "upstream_error")
