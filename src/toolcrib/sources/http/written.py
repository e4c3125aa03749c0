"""An imported tool as the keys that someone would write by hand, so that its request can be edited. Pure."""

from typing import Any

from toolcrib.core.endpoint import Body, Encoding, Endpoint, Parameter
from toolcrib.core.tool import Json, Tool

_DEEPEST_REFERENCES = 4
_MOST_REFERENCES = 300
_DEFAULT_STYLES = {"path": "simple", "header": "simple"}


class _Inliner:
    """A written tool has no `$defs`. What is circular, or too much to spell out, accepts anything."""

    def __init__(self, definitions: Json) -> None:
        self._definitions = definitions
        self._left = _MOST_REFERENCES

    def __call__(self, node: Any, within: tuple[str, ...] = ()) -> Any:
        if isinstance(node, list):
            return [self(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        if node.get("file_uploadable") is True:
            return {"type": "string", "format": "binary"} | {
                k: node[k] for k in ("description",) if k in node
            }
        if not isinstance(reference := node.get("$ref"), str):
            return {key: self(value, within) for key, value in node.items()}
        name, beside = reference.rpartition("/")[2], {k: v for k, v in node.items() if k != "$ref"}
        self._left -= 1
        if name in within or len(within) >= _DEEPEST_REFERENCES or self._left < 0:
            return self(beside, within)
        return self(self._definitions.get(name, {}) | beside, (*within, name))


def _row(parameter: Parameter, schema: Json, is_required: bool) -> Json:
    row: Json = {"name": parameter.name, "in": parameter.location}
    schema = dict(schema)
    # Compiling the row adds this note again.
    if description := schema.pop("description", "").removesuffix(f"Sent as `{parameter.name}`.").rstrip():
        row["description"] = description
    if is_required or parameter.default is not None:
        row["required"] = True
    if parameter.style == "json":
        return row | {"content": {"application/json": {"schema": schema}}}
    if parameter.style != _DEFAULT_STYLES.get(parameter.location, "form"):
        row["style"] = parameter.style
    if parameter.explode != (parameter.style == "form"):
        row["explode"] = parameter.explode
    return row | ({"allowReserved": True} if parameter.allow_reserved else {}) | {"schema": schema}


def _encoding(encoding: Encoding) -> Json:
    style = {"style": encoding.style, "explode": encoding.explode} if encoding.style else {}
    return style | ({"contentType": encoding.media_type} if encoding.media_type else {})


def _request_body(body: Body, properties: Json, required: list[str]) -> Json:
    if body.argument:
        schema, is_required = properties.get(body.argument, {}), body.argument in required
    else:
        fields = {name: properties.get(argument, {}) for argument, name in body.fields.items()}
        needed = [name for argument, name in body.fields.items() if argument in required]
        schema = {"type": "object", "properties": fields} | ({"required": needed} if needed else {})
        schema |= {"additionalProperties": True} if body.open else {}
        is_required = body.required or bool(needed)
    media: Json = {"schema": schema}
    if body.encoding:
        media["encoding"] = {name: _encoding(encoding) for name, encoding in body.encoding.items()}
    return ({"required": True} if is_required else {}) | {"content": {body.media_type: media}}


def _line(endpoint: Endpoint, base_url: str | None) -> str:
    server = "" if endpoint.server == base_url else endpoint.server
    return f"{endpoint.method} {server}{endpoint.path or '/'}{'?' * bool(endpoint.query)}{endpoint.query}"


def request_keys(tool: Tool, base_url: str | None) -> Json:
    """`api`, `parameters` and any `request_body` of a tool with one request."""
    endpoint, schema = next(iter(tool.api.values())), tool.input_parameters
    inlined = _Inliner(schema.get("$defs", {}))
    properties = {name: inlined(member) for name, member in schema.get("properties", {}).items()}
    required = schema.get("required", [])
    rows = [_row(p, properties.get(p.argument, {}), p.argument in required) for p in endpoint.parameters]
    keys = {"api": _line(endpoint, base_url), "parameters": rows}
    return keys | (
        {"request_body": _request_body(endpoint.body, properties, required)} if endpoint.body else {}
    )
