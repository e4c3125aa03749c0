"""`sends`: a request whose query and body are built from a tool's arguments. Pure."""

from typing import Any

from msgspec.structs import replace

from toolcrib.core.endpoint import Body, Encoding, Endpoint, Parameter
from toolcrib.core.errors import CallError, DefinitionError, did_you_mean
from toolcrib.core.http import Request
from toolcrib.core.media import JSON
from toolcrib.core.tool import ONLY_REQUEST, Json, Tool
from toolcrib.openapi.request import build_request
from toolcrib.shaping.conditions import check_expression
from toolcrib.shaping.placeholders import filled_sparsely, placeholders, variables_used

_BODIES = ("json", "form", "text")
_BODY = " body"  # no argument has this name


def check_sends(tool: Tool) -> None:
    sends, known = tool.sends or {}, tool.input_parameters.get("properties", {})
    if list(tool.api) != [ONLY_REQUEST]:
        raise DefinitionError("it needs an `api` with one request")
    if len(bodies := [kind for kind in _BODIES if kind in sends]) > 1:
        raise DefinitionError(f"give `{bodies[0]}` or `{bodies[1]}`, not both")
    if bodies and tool.method in ("GET", "HEAD"):
        raise DefinitionError(f"a {tool.method} request has no body. Use `query`")
    for expression in placeholders(sends):
        check_expression(expression)
    used, body = variables_used(sends), tool.api[ONLY_REQUEST].body
    for name in sorted(used - known.keys()):
        raise DefinitionError(f"the tool has no argument {name!r}.{did_you_mean(name, known)}")
    if body and bodies:
        can_join = not body.argument and isinstance(sends[bodies[0]], dict)
        for name in sorted(() if can_join else {*body.fields, *filter(None, [body.argument])} - used):
            raise DefinitionError(f"the argument {name} would not be sent. Use it in `{bodies[0]}`")


def _joined(own: Any, built: Any) -> Any:
    if not (isinstance(own, dict) and isinstance(built, dict)):
        return built
    return own | {key: _joined(own.get(key), value) for key, value in built.items()}


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, dict) for v in value))


def _body(kind: str, value: Any) -> Body:
    if kind == "form":
        brackets = {name: Encoding("deepObject") for name, member in value.items() if _is_nested(member)}
        return Body("application/x-www-form-urlencoded", _BODY, kind="form", encoding=brackets)
    return Body(JSON, _BODY) if kind == "json" else Body("text/plain; charset=utf-8", _BODY, kind="text")


def request_for(tool: Tool, endpoint: Endpoint, arguments: Json) -> Request:
    """An argument that no placeholder reads goes where it would go without `sends`."""
    if not (sends := tool.sends):
        return build_request(endpoint, arguments)
    given, used = tool.defaults | {k: v for k, v in arguments.items() if v is not None}, variables_used(sends)
    try:
        built = {part: filled_sparsely(template, given) for part, template in sends.items()}
    except CallError as error:
        cause = str(error).removeprefix("The mapping failed: ")
        raise CallError(f"The request could not be built: {cause}", "invalid_arguments") from None
    parameters = [
        each for each in endpoint.parameters if each.location == "path" or each.argument not in used
    ]
    in_path = {each.argument for each in parameters}
    values = {
        name: value for name, value in (arguments | given).items() if name in in_path or name not in used
    }
    for name, value in built.get("query", {}).items():
        parameters.append(
            Parameter(f" query {name}", name, "query", "deepObject" if _is_nested(value) else "form")
        )
        values[f" query {name}"] = value
    body = endpoint.body
    if kind := next((kind for kind in _BODIES if kind in sends), None):
        own = {wire: values[name] for name, wire in (body.fields if body else {}).items() if name in values}
        values[_BODY] = _joined(own, built[kind])
        body = _body(kind, values[_BODY])
    elif body and body.fields and not body.open and body.fields.keys() <= used:
        body = None
    return build_request(replace(endpoint, parameters=tuple(parameters), body=body), values)
