"""What a GraphQL tool sends. It needs no schema, and no value ever becomes part of the document."""

import msgspec
from msgspec import Struct

from toolcrib.core.http import Request
from toolcrib.core.large_json import encode_json
from toolcrib.core.media import JSON
from toolcrib.core.tool import Json

PAGE_SIZE = 50


class Operation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A tool's `spec`. An imported tool has a `field`, and one that is written by hand has a `document`."""

    kind: str = "query"  # or mutation, or lookup for the tool that describes a type
    variables: dict[str, str] = {}  # each with its GraphQL type
    document: str = ""
    field: str = ""
    selection: str = ""
    choice: str = ""  # the argument with which a caller chooses other fields
    is_paged: bool = False  # so that a page has a size even where the caller names none

    def as_spec(self) -> Json:
        spec: Json = msgspec.to_builtins(self)
        return spec

    def body(self, arguments: Json, selection: str = "") -> Json:
        values = {name: arguments[name] for name in self.variables if name in arguments}
        if self.document:
            return {"query": self.document, "variables": values}
        if self.is_paged and values.get("last") is None:
            values = {"first": PAGE_SIZE} | values
        # Only what was given is named, so that the API's own defaults hold for the rest.
        declared = ", ".join(f"${name}: {self.variables[name]}" for name in values)
        passed = ", ".join(f"{name}: ${name}" for name in values)
        head, call = (
            (f"{self.kind}({declared})", f"{self.field}({passed})") if values else (self.kind, self.field)
        )
        return {"query": f"{head} {{ {call} {selection or self.selection} }}", "variables": values}


def operation_of(spec: Json) -> Operation:
    return msgspec.convert(spec, Operation)


def request_of(url: str, body: Json) -> Request:
    return Request("POST", url, {"Content-Type": JSON, "Accept": JSON}, encode_json(body))
