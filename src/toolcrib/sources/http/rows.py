"""Checks parameters that were written by hand. Their author can fix a mistake, so it is an error."""

from typing import Any

from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.core.tool import Json
from toolcrib.openapi.keywords import BOUNDS, TYPE_SPELLINGS, TYPES
from toolcrib.openapi.loose import Fixes, brief, text

_PLACES = ("path", "query", "header", "cookie", "body", "formdata", "querystring")
_KEYS = BOUNDS | {
    *("name", "in", "description", "required", "deprecated", "schema", "content", "style", "explode"),
    *("allowReserved", "allowEmptyValue", "collectionFormat", "example", "examples", "title", "value"),
    *("type", "format", "default", "enum", "const", "items", "properties", "additionalProperties"),
    *("nullable", "anyOf", "oneOf", "allOf"),
}
# Fixes that lose something that the author wrote, with the error for each.
_REFUSED = {
    "An unknown type": "this type is unknown. Use string, integer, number, boolean, array or object",
    "A $ref that cannot be resolved": "this $ref cannot be resolved. Paste the schema in its place",
    "A pattern that": "this pattern is not a regular expression that every client can compile",
    "An enum that": "an enum has values that do not match its type",
    "A default that": "a default does not fit its own type or enum",
    "Bounds that": "a minimum is above its maximum",
    "A header parameter that": "only the HTTP client may set this header",
    "A header or cookie": "this cannot be the name of a header or cookie",
    "An invalid media type": "this is not a media type",
}


def check_rows(written: Any) -> list[Json]:
    """Short rows, an OpenAPI parameter list, or a map from each name to its row or type."""
    if isinstance(written, dict):
        if isinstance(written.get("name"), str) and written["name"] not in TYPES:
            written = [written]
        else:
            written = [
                {"name": name, **(row if isinstance(row, dict) else {"type": row})}
                for name, row in written.items()
            ]
    if not isinstance(written, list | None):
        raise DefinitionError(
            "parameters: expected a JSON Schema, or a list of rows such as {name: id, type: integer}"
        )
    rows = [_checked(row, number) for number, row in enumerate(written or (), 1)]
    seen = set()
    for row in rows:
        if (row["name"], row["in"]) in seen:
            raise DefinitionError(f"parameters: {brief(row['name'])} is listed twice")
        seen.add((row["name"], row["in"]))
    return rows


def refuse_fixes(fixes: Fixes, key: str, request_body: Any) -> None:
    for what, details in fixes.details.items():
        for start, message in _REFUSED.items():
            if what.startswith(start):
                in_body = (
                    details and request_body is not None and details.lower() in str(request_body).lower()
                )
                subject = f"{brief(details)}: " if details else ""
                raise DefinitionError(f"{'request_body' if in_body else key}: {subject}{message}")


def _checked(row: Any, number: int) -> Json:
    row = {"name": row} if isinstance(row, str) else row
    if isinstance(row, dict) and "$ref" in row:
        raise DefinitionError(f"parameters: row {number} is a $ref. Paste the parameter in its place.")
    if not isinstance(row, dict) or not (name := text(row.get("name"))):
        raise DefinitionError(f"parameters: row {number} needs a name, as in {{name: id, type: integer}}")
    for key in row:
        if key not in _KEYS and not key.startswith("x-"):
            raise DefinitionError(
                f"parameters: {brief(name)}: unknown key {brief(key)}.{did_you_mean(key, _KEYS)}"
            )
    where = text(row.get("in")).lower()
    if where and where not in _PLACES:
        advice = did_you_mean(where, _PLACES) or " Use path, query, header, cookie or body."
        raise DefinitionError(f"parameters: {brief(name)}: `in` cannot be {brief(where)}.{advice}")
    kind = row.get("type")
    if isinstance(kind, str) and kind.lower() not in TYPES and kind.lower() not in TYPE_SPELLINGS:
        advice = did_you_mean(kind, TYPES) or f" Use one of {', '.join(sorted(TYPES))}."
        raise DefinitionError(f"parameters: {brief(name)}: {brief(kind)} is not a type.{advice}")
    checked = {key: value for key, value in row.items() if value is not None} | {"name": name, "in": where}
    if "value" in checked:  # a constant, such as a header's: sent unless the caller gives another
        checked |= {"default": checked.pop("value"), "required": True}
    return checked
