"""A tool's request as the fields of a form, and back. Pure."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.tool import Json
from toolcrib.publishing.base_urls import relative_to
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.workspace.writing import as_yaml

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
PLACES = ("query", "path", "header", "cookie", "body")
TYPES = ("string", "integer", "number", "boolean", "array", "object")
OTHER_TYPE = "other"  # the schema says something that the choice of types cannot


class Row(NamedTuple):
    name: str = ""
    place: str = "query"
    type: str = "string"
    required: str = ""
    description: str = ""
    rest: str = ""  # as JSON, whatever else the parameter says: an enum, a default, a style


def _row(written: Json) -> Row:
    rest = {k: v for k, v in written.items() if k not in ("name", "in", "required", "description")}
    holder = rest["schema"] = dict(rest["schema"]) if isinstance(rest.get("schema"), dict) else {}
    holder = holder if "schema" in written else rest
    is_plain = holder.get("type") in TYPES
    kind = holder.pop("type") if is_plain else OTHER_TYPE if any(rest.values()) else "string"
    rest = {key: value for key, value in rest.items() if key != "schema" or value}
    return Row(
        written["name"],
        written["in"],
        kind,
        "yes" if written.get("required") else "",
        " ".join(str(written.get("description") or "").split()),
        msgspec.json.encode(rest).decode() if rest else "",
    )


def _parameter(row: Row) -> Json:
    try:
        rest = parse_json(row.rest or "{}")
    except ValueError:
        rest = None
    if not isinstance(rest, dict):
        raise FieldError("rows", f"The row of {row.name} is damaged. Remove it and add it again.")
    written: Json = {"name": row.name, "in": row.place}
    if row.type != OTHER_TYPE:
        holder = rest["schema"] if isinstance(rest.get("schema"), dict) else written
        holder["type"] = row.type
    written |= {"required": True} if row.required or row.place == "path" else {}
    return written | ({"description": row.description} if row.description else {}) | rest


def rows_in(form: Form) -> list[Row]:
    columns = zip_longest(*(form.all(f"row.{column}") for column in Row._fields), fillvalue="")
    return [Row(*(cell.strip() for cell in cells)) for cells in columns if cells[0].strip()]


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else as_yaml(value)


def request_fields(keys: Json) -> Json:
    """Parameters are shown as rows where rows can say all of them, and otherwise as text."""
    line, parameters = keys.get("api") or "GET ", keys.get("parameters") or []
    method, _, url = (line if " " in line else f"GET {line}").partition(" ")
    fits_rows = isinstance(parameters, list) and all(
        isinstance(row, dict) and isinstance(row.get("name"), str) and row.get("in") in PLACES
        for row in parameters
    )
    rows = [_row(row) for row in parameters] if fits_rows else []
    return {f"row.{column}": [getattr(row, column) for row in rows] for column in Row._fields} | {
        "method": method.upper(),
        "url": url.strip(),
        "parameters": None if fits_rows else as_text(parameters),
        "request_body": as_text(keys.get("request_body")),
    }


def _pasted(form: Form, field: str, heading: str) -> Any:
    """As data, so that it is exported as YAML. What cannot be read is left for the compiler, which is patient."""
    try:
        value = form.document(field, holds_schemas=True)
    except FieldError:
        return form.raw(field)
    return value[heading] if isinstance(value, dict) and list(value) == [heading] else value


def is_text(form: Form) -> bool:
    """A page has either the rows or the text."""
    return bool(form.all("parameters"))


def pasted_parameters(form: Form) -> Any:
    return _pasted(form, "parameters", "parameters")


def _parameters_in(form: Form) -> Any:
    typed = pasted_parameters(form) if is_text(form) else list(map(_parameter, rows_in(form)))
    return typed or []


def request_in(form: Form, base_url: str | None) -> Json:
    url = relative_to(base_url, form.required("url"))
    keys = {"api": f"{form['method'] or 'GET'} {url}", "parameters": _parameters_in(form)}
    return keys | (
        {"request_body": _pasted(form, "request_body", "requestBody")} if form["request_body"] else {}
    )


def switch_mode(form: Form) -> None:
    """Shows the parameters the other way, as they stand."""
    if not is_text(form):
        form.set("parameters", as_text(_parameters_in(form) or None))
        return
    form.document("parameters", holds_schemas=True)  # a slip in the text is told now, with its line
    fields = request_fields({"parameters": _parameters_in(form)})
    if fields["parameters"] is not None:
        message = (
            "These parameters cannot be shown as rows, because rows need a list in which each parameter has "
            "`name` and `in`. You can keep them as text."
        )
        raise FieldError("parameters", message)
    for name in ("parameters", *(f"row.{column}" for column in Row._fields)):
        form.set(name, fields[name])


def as_lines(headers: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in headers.items())
