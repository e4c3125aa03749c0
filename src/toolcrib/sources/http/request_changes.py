"""`request_changes`: what a tool changes in the request that it inherits. All else goes on following its parent."""

from typing import Any

import msgspec

from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import DefinitionError
from toolcrib.core.patches import applicable, difference, merged
from toolcrib.core.tool import ONLY_REQUEST, Json, Tool
from toolcrib.sources.http.handwritten import compile_api
from toolcrib.sources.http.written import request_keys

REQUEST_KEYS = ("api", "parameters", "request_body")
_ABSENT: Any = object()


def _by_name(keys: Json) -> Json:
    """Each parameter under a name such as `query limit`, so that a change can address it."""
    return keys | {"parameters": {f"{row['in']} {row['name']}": row for row in keys["parameters"]}}


def _compiled(keys: Json) -> Tool:
    api, schema = compile_api(*(keys.get(key) for key in REQUEST_KEYS))
    return Tool(slug="", api=api, input_parameters=schema)


def changes_between(old: Json, new: Json) -> Json:
    """Of two requests as they are written by hand. How each was spelt makes no difference."""
    return difference(*(_by_name(request_keys(_compiled(keys), "")) for keys in (old, new)))


def _parts(tool: Tool) -> Json:
    endpoint = tool.api[ONLY_REQUEST]
    parameters = {f"{each.location} {each.name}": each for each in endpoint.parameters}
    schema = tool.input_parameters | {
        "required": dict.fromkeys(tool.input_parameters.get("required", ()), True)
    }
    body = endpoint.body and msgspec.structs.asdict(endpoint.body)
    return {
        "endpoint": msgspec.structs.asdict(endpoint) | {"parameters": parameters, "body": body},
        "schema": schema,
    }


def _carried(old: Any, new: Any, exact: Any) -> Any:
    """`exact` with what changed from `old` to `new`. Those two were written out, and so lack some of its detail."""
    if old == new:
        return exact
    if not all(isinstance(each, dict) for each in (old, new, exact)):
        return new
    if "$ref" in exact and difference(old, new).keys() - {"description"}:
        return new
    found = {key: _carried(*(each.get(key, _ABSENT) for each in (old, new, exact))) for key in exact | new}
    return {key: value for key, value in found.items() if value is not _ABSENT}


def _patched(base: Json, changes: Json) -> Json:
    if unknown := sorted(changes.keys() - REQUEST_KEYS):
        raise DefinitionError(
            f"request_changes: it may contain {', '.join(REQUEST_KEYS)}, but not {unknown[0]}"
        )
    rows = changes.get("parameters") or {}
    if not isinstance(rows, dict) or not all(isinstance(row, dict | None) for row in rows.values()):
        raise DefinitionError(
            "request_changes: `parameters` is a map, such as {query limit: {required: true}}"
        )
    # A change to what the parent no longer has is passed over, since it holds too little to stand alone.
    rows = {name: row for name, row in rows.items() if name in base["parameters"] or "name" in (row or {})}
    keys: Json = merged(base, applicable(base, changes | {"parameters": rows}))
    return keys | {"parameters": list(keys["parameters"].values())}


def with_changes(parent: Tool, changes: Json) -> tuple[dict[str, Endpoint], Json]:
    """The fields `api` and `input_parameters`."""
    if list(parent.api) != [ONLY_REQUEST]:
        raise DefinitionError("request_changes: it needs `extends` to name a tool with one request")
    base = request_keys(parent, parent.api[ONLY_REQUEST].server)
    old, new = _compiled(base), _compiled(_patched(_by_name(base), changes))
    parts = _carried(_parts(old), _parts(new), _parts(parent))
    fields, schema = parts["endpoint"], dict(parts["schema"])
    fields = fields | {"parameters": list(fields["parameters"].values())}
    if changes.get("api"):
        fields["server"] = new.api[ONLY_REQUEST].server
    if required := list(schema.pop("required")):
        schema["required"] = required
    return {ONLY_REQUEST: msgspec.convert(msgspec.to_builtins(fields), Endpoint)}, schema


def written_line(keys: Json) -> Any:
    """The `api` that a tool's author typed, in either place."""
    return keys.get("api") or (keys.get("request_changes") or {}).get("api")
