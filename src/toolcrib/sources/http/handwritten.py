"""The `api`, `parameters` and `request_body` keys of a tool that someone wrote or pasted."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from toolcrib.core.endpoint import Body, Endpoint, Parameter
from toolcrib.core.errors import DefinitionError
from toolcrib.core.media import JSON, MEDIA_TYPE, kind_of
from toolcrib.core.tool import ONLY_REQUEST, Json
from toolcrib.core.validation import schema_problem
from toolcrib.openapi.arguments import Layout
from toolcrib.openapi.bare_values import parse_pasted
from toolcrib.openapi.bodies import swagger_body
from toolcrib.openapi.description import Description
from toolcrib.openapi.loose import Fixes, flag, mapping, sequence, text
from toolcrib.openapi.parameters import PLACEHOLDER, Route, inline_schema, read_route
from toolcrib.openapi.portable import portable
from toolcrib.sources.http.api_line import EXAMPLE, query_placeholders, refuse_near_miss, split_line
from toolcrib.sources.http.rows import check_rows, refuse_fixes

_QUERY_METHODS = ("GET", "HEAD", "DELETE")
_SCHEMA_KEYS = frozenset({"properties", "$ref", "allOf", "anyOf", "oneOf", "additionalProperties", "$schema"})


def compile_api(
    api: str | Mapping[str, str] | None, parameters: Any = None, request_body: Any = None
) -> tuple[dict[str, Endpoint], Json]:
    """The endpoints by name, and the input schema. Each error starts with the key at fault."""
    parameters = _pasted(parameters, "parameters", "parameters")
    request_body = _pasted(request_body, "request_body", "requestBody")
    if not isinstance(api, str | Mapping | None) or (api is not None and not api):
        raise DefinitionError(f"api: expected a method and a path, {EXAMPLE}, or a map of such lines")
    lines = {ONLY_REQUEST: api} if isinstance(api, str) else dict(api or {})
    requests = {name: split_line(line) for name, line in lines.items()}
    in_addresses = {name for _, _, target in requests.values() for name in PLACEHOLDER.findall(target)}

    if isinstance(parameters, dict) and _is_schema(parameters):
        schema = _checked_schema(parameters)
        if request_body is None:
            return _from_schema(requests, schema, in_addresses)
        rows = _rows_of(schema)
        definitions: Json = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    else:
        rows, definitions = check_rows(parameters), {}

    fixes = Fixes()
    layout = Layout(Description({"openapi": "3.1.0", **definitions}), fixes)
    body = _request_body(request_body)
    endpoints: dict[str, Endpoint] = {}
    schemas = []
    for name, request in (requests or {ONLY_REQUEST: ("POST", "", "/")}).items():
        takes_body = len(requests) == 1 or all(method in _QUERY_METHODS for method, _, _ in requests.values())
        own_body = body if takes_body or request[0] not in _QUERY_METHODS else {}
        endpoint, schema = _from_rows(
            request, rows, own_body, in_addresses if requests else None, layout, fixes
        )
        endpoints[name] = endpoint
        schemas.append(schema)
    refuse_fixes(fixes, "parameters" if rows else "request_body", request_body)
    return endpoints if requests else {}, _united(schemas)


def _pasted(value: Any, key: str, heading: str) -> Any:
    if isinstance(value, str):
        source = textwrap.dedent(value.replace("\r\n", "\n").replace("\xa0", " ").lstrip("\ufeff")).strip(
            "\n"
        )
        source = source.rstrip().removesuffix(",")
        if re.match(rf'\s*"{heading}"\s*:', source):
            source = f"{{{source}}}"
        try:
            value = parse_pasted(source)
        except DefinitionError as error:
            problem = error.problems[0]
            place = f"line {problem.line} of the text: " if problem.line else ""
            raise DefinitionError(f"{key}: {place}{problem.message}") from None
    if isinstance(value, dict) and len(value) == 1 and (heading in value or key in value):
        return next(iter(value.values()))
    return value


def _is_schema(value: Json) -> bool:
    if "name" in value and not isinstance(value["name"], dict) and "properties" not in value:
        return False
    return not value or value.get("type") == "object" or not _SCHEMA_KEYS.isdisjoint(value)


def _checked_schema(written: Json) -> Json:
    if written.get("type", "object") != "object":
        raise DefinitionError(
            "parameters: the schema's type must be object, with one property for each argument"
        )
    schema: Json = portable({"type": "object", **written})
    if problem := schema_problem(schema):
        raise DefinitionError(f"parameters: {problem}")
    if _SCHEMA_KEYS.isdisjoint(schema.keys() - {"$schema"}):
        schema["properties"] = {}
    return schema


def _rows_of(schema: Json) -> list[Json]:
    required = schema.get("required", ())
    return [
        {"name": n, "schema": s, "required": n in required} for n, s in schema.get("properties", {}).items()
    ]


def _from_schema(
    requests: dict[str, tuple[str, str, str]], schema: Json, in_addresses: set[str]
) -> tuple[dict[str, Endpoint], Json]:
    """The schema stays as it was written, and its properties are placed by name."""
    properties = dict(schema.get("properties", {}))
    required = list(schema.get("required", ()))
    declared = _declared(schema, schema, 0)
    is_open = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
    endpoints = {}
    for name, (method, server, target) in requests.items():
        target, renamed = query_placeholders(target)
        route = read_route(target, [], Fixes())
        placed = []
        for argument in (parameter["name"] for parameter in route.parameters):
            refuse_near_miss(argument, declared.keys() - in_addresses if argument not in declared else ())
            default = mapping(declared.get(argument)).get("default")
            placed.append(Parameter(argument, argument, "path", "simple", False, default=default))
            if argument not in required and default is None:
                required.append(argument)
        placed += [Parameter(argument, wire, "query") for wire, argument in renamed.items()]
        properties |= {p.argument: {"type": "string"} for p in placed if p.argument not in declared}
        rest = [argument for argument in declared if argument not in in_addresses]
        body = None
        if method in _QUERY_METHODS:
            placed += [Parameter(argument, argument, "query") for argument in rest]
        elif rest or is_open:
            body = Body(JSON, fields={argument: argument for argument in rest}, required=True, open=is_open)
        endpoints[name] = Endpoint(method, server, route.path, tuple(placed), body, route.query)
    additions = {"properties": properties, "required": required}
    return endpoints, schema | {key: value for key, value in additions.items() if value}


def _declared(node: Any, root: Json, depth: int) -> Json:
    node = mapping(node) if depth < 8 else {}
    found: Json = {}
    branches = [branch for keyword in ("allOf", "anyOf", "oneOf") for branch in node.get(keyword, ())]
    if "$ref" in node:
        branches.append(Description(root).target(node["$ref"]))
    for branch in branches:
        found |= _declared(branch, root, depth + 1)
    return found | mapping(node.get("properties"))


def _request_body(written: Any) -> Json:
    if written is None:
        return {}
    if isinstance(written, dict):
        if isinstance(written.get("content"), dict) and written["content"]:
            return written
        if written and all(MEDIA_TYPE.fullmatch(key) for key in written):
            return {"content": written}
        if "schema" in written:
            return {**written, "content": {JSON: {"schema": written["schema"]}}}
        if not _SCHEMA_KEYS.isdisjoint(written) or written.get("type") in ("object", "array", "string"):
            return {"content": {JSON: {"schema": written}}}
    raise DefinitionError(
        "request_body: expected `content`, then a media type, then `schema`; or a JSON Schema"
    )


def _from_rows(
    request: tuple[str, str, str],
    rows: list[Json],
    body: Json,
    in_addresses: set[str] | None,
    layout: Layout,
    fixes: Fixes,
) -> tuple[Endpoint, Json]:
    method, server, target = request
    target, renamed = query_placeholders(target)
    in_path = PLACEHOLDER.findall(target)
    names = {row["name"] for row in rows}
    for placeholder in in_path:
        refuse_near_miss(placeholder, () if placeholder in names else names - (in_addresses or set()))
    rows = rows + [
        {"name": name} for name in dict.fromkeys([*in_path, *renamed.values()]) if name not in names
    ]
    headers = {row["name"].lower(): _constant(row) for row in rows if row.get("in") == "header"}
    placed: list[Json] = []
    fields: list[Json] = []
    for row in rows:
        name, where = row["name"], text(row.get("in"))
        if in_addresses is None and where != "body":
            where = "" if not body else "query"
        elif where in ("", "path") and name in in_path:
            where = "path"
        elif where in ("", "path", "query") and name in renamed.values():
            where = "query"
        elif where in ("", "path") and name in (in_addresses or ()):
            continue  # it belongs to another of the tool's requests
        elif where == "path":
            raise DefinitionError(f"parameters: {name} is in: path, but `api` has no {{{name}}}")
        elif not where and (method in _QUERY_METHODS or body):
            where = "query"
        schema = {"type": "string"} | inline_schema(row) if _is_untyped(row) else inline_schema(row)
        entry = {**row, "in": where} if "content" in row else {**row, "in": where, "schema": schema}
        is_whole = (
            where == "body" and "schema" in row and sum(other.get("in") == "body" for other in rows) == 1
        )
        is_whole = is_whole and schema.get("type", "object") in ("object", "array")
        (fields if where in ("", "body") and not is_whole else placed).append(entry)

    media_type = headers.get("content-type", "")
    in_body = [row for row in placed if row["in"] in ("body", "formdata")]
    if body and (in_body or fields):
        raise DefinitionError("parameters: with a `request_body`, the body's fields belong in its schema")
    if fields:
        properties = {
            f["name"]: mapping(f.get("schema")) | {k: f[k] for k in ("description",) if k in f}
            for f in fields
        }
        required = [field["name"] for field in fields if flag(field.get("required"))]
        schema = {"type": "object", "properties": properties, "required": required}
        has_file = any(member.get("type") == "file" for member in properties.values())
        body = {
            "required": True,
            "content": {"multipart/form-data" if has_file else JSON: {"schema": schema}},
        }
    body = body or swagger_body(in_body, [media_type], fixes)
    if body and media_type:
        offered = body["content"]
        alike = [media for name, media in offered.items() if kind_of(name) == kind_of(media_type)]
        body = {**body, "content": {media_type: (alike or list(offered.values()))[0]}}
    route: Route = read_route(target, [row for row in placed if row not in in_body], fixes)
    endpoint, schema = layout.build(method, server, route, body)
    wire = {argument: name for name, argument in renamed.items()}
    parameters = [
        replace(p, name=wire.get(p.name, p.name)) if p.location == "query" else p for p in endpoint.parameters
    ]
    return replace(endpoint, parameters=tuple(parameters), accept=headers.get("accept", "")), schema


def _is_untyped(row: Json) -> bool:
    return "schema" not in row and not row.keys() & {"type", "items", "properties", "enum", "anyOf", "oneOf"}


def _constant(row: Json) -> str:
    """The one value that a Content-Type or Accept row names."""
    for holder in (row, mapping(row.get("schema"))):
        for key in ("const", "default", "example", "enum"):
            if (values := sequence(holder.get(key))) and MEDIA_TYPE.fullmatch(text(values[0])):
                return text(values[0])
    return ""


def _united(schemas: list[Json]) -> Json:
    united = dict(schemas[0])
    for schema in schemas[1:]:
        for key, value in schema.items():
            if isinstance(value, dict):
                united[key] = value | united.get(key, {})
            elif key == "required":
                united[key] = list(dict.fromkeys([*united.get(key, ()), *value]))
            else:
                united.setdefault(key, value)
    return united
