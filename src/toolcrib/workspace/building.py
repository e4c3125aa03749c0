"""Makes a Tool from the keys that its author wrote, on top of the tool that it extends."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import CallError, DefinitionError, did_you_mean
from toolcrib.core.fixed import wire_names
from toolcrib.core.http import SAFE_METHODS, merge_headers
from toolcrib.core.patches import merged
from toolcrib.core.tool import BUILTIN_TOOLKIT, DEFAULT_TOOLKIT, Json, Pagination, Provenance, Tool
from toolcrib.core.validation import Validator, schema_problem
from toolcrib.shaping.failures import FAILURE_KEYS
from toolcrib.shaping.joining import next_finder
from toolcrib.shaping.mapping import Mapping
from toolcrib.shaping.template import Template
from toolcrib.sources.base import SOURCES
from toolcrib.sources.http.handwritten import compile_api
from toolcrib.sources.http.request_changes import REQUEST_KEYS, with_changes, written_line
from toolcrib.sources.http.sends import check_sends
from toolcrib.workspace.as_typed import arguments_as_typed
from toolcrib.workspace.declarations import Declared
from toolcrib.workspace.fixed_arguments import argument_schema
from toolcrib.workspace.source_checks import SourceChecks

_REPLACED = (
    *FAILURE_KEYS,
    "function",
    "handler",
    "preprocess",
    "postprocess",
    "template",
    "output_schema",
    "timeout",
    "log_payloads",
)
_FLAGS = ("important", "deprecated")
_LISTS = ("tags", "keywords", "scopes", "status_messages", "secrets")
_MERGED = ("options", "fixed", "args_fixture", "mapping", "sends")
_ANY_EFFECT = {"read_only": False, "destructive": True, "idempotent": False}  # until its source knows better
_HINTS = ("read_only", "destructive", "idempotent")


@dataclass(frozen=True)
class Built:
    tool: Tool
    request_keys: Json  # as written, for a child to merge with; empty for an imported tool


@contextmanager
def blaming(declared: Declared, key: str = "") -> Iterator[None]:
    """Give an error from another layer the line of the key that caused it."""
    try:
        yield
    except DefinitionError as error:
        messages = [
            f"{key}: {p.message}" if key and not p.message.startswith(key) else p.message
            for p in error.problems
        ]
        problems = [declared.location.problem(f"{declared.slug}: {m}", m.partition(":")[0]) for m in messages]
        raise DefinitionError(*problems) from error


def _tool_keys() -> list[str]:
    return [source.tool_key for source in SOURCES.all.values() if source.tool_key]


def _own_source(keys: Json) -> Json:
    """The fields that a source's own tool key sets."""
    found = ((name, keys.get(source.tool_key or "")) for name, source in SOURCES.all.items())
    own = ({"kind": name, "spec": spec, "mcp": None, "function": None} for name, spec in found if spec)
    return next((fields | _ANY_EFFECT for fields in own), {})


def _request(parent: Built, keys: Json) -> tuple[Json, Json]:
    """The fields `api` and `input_parameters`, and the keys that gave them."""
    given = {key: keys[key] for key in REQUEST_KEYS if key in keys} | (
        {"api": None} if "function" in keys or _own_source(keys) else {}
    )
    tool = parent.tool
    if keys.get("request_changes"):
        if given:
            raise DefinitionError(f"request_changes: use either it or `{next(iter(given))}`")
        api, schema = with_changes(tool, keys["request_changes"])
        return {"api": api, "input_parameters": schema}, {}
    if not given and (tool.input_parameters or tool.mcp or tool.kind):
        return {}, parent.request_keys
    if parent.request_keys or not tool.input_parameters or "api" in given:
        inherited = parent.request_keys or {"parameters": tool.input_parameters or None}
        written = dict.fromkeys(REQUEST_KEYS) | merged(inherited, given)
        api, schema = compile_api(written["api"], written["parameters"], written["request_body"])
        return {"api": api, "input_parameters": schema}, written
    if "request_body" in given:
        raise DefinitionError(
            "request_body: give `api` as well, or change the body's fields under `parameters`"
        )
    # An imported request stays as it is. Only what the model is asked for changes.
    schema = compile_api(None, merged(tool.input_parameters, given["parameters"]))[1]
    if "required" in schema:
        schema = schema | {
            "required": [name for name in schema["required"] if name in schema.get("properties", {})]
        }
    return {"input_parameters": schema}, {}


def _with_headers(tool: Tool, base: Tool, given: Json) -> Tool:
    """Its parent's constant headers stay also where it has a request of its own."""
    inherited = next((endpoint.headers for endpoint in base.api.values()), {})
    if not (given or inherited):
        return tool
    if given and not tool.api:
        raise DefinitionError(
            "headers: only a tool with an `api` can have its own headers. Put them on its toolkit"
        )

    def completed(endpoint: Endpoint) -> Endpoint:
        both = merge_headers(inherited | endpoint.constant_headers, given)
        sent = {name: value for name, value in both.items() if value is not None}
        accept = next((sent.pop(name) for name in list(sent) if name.lower() == "accept"), "")
        return replace(endpoint, accept=accept, headers=sent)

    return replace(tool, api={name: completed(endpoint) for name, endpoint in tool.api.items()})


def _hints(tool: Tool, keys: Json) -> Json:
    hints: Json = {}
    line = written_line(keys)
    if line or keys.get("function") or keys.get("handler"):
        methods = {endpoint.method for endpoint in tool.api.values()}
        # Code can do anything, so only its author can say that it changes nothing.
        plain = tool.source_name == "http" and not tool.handler
        hints = {
            "read_only": plain and methods <= SAFE_METHODS,
            "destructive": not plain or bool(methods & {"PUT", "PATCH", "DELETE"}),
            "idempotent": plain and methods <= SAFE_METHODS | {"PUT", "DELETE"},
        }
    if keys.get("read_only"):
        hints |= {"destructive": False, "idempotent": True}
    hints |= {key: keys[key] for key in _HINTS if keys.get(key) is not None}
    # Unless its author vouches for it, the postprocess is read once the toolkit's files are at hand.
    is_new = tool.withdrawn_hints or keys.get("postprocess") or line or _own_source(keys)
    is_doubtful = (
        is_new and tool.postprocess and hints.get("read_only", tool.read_only) and not keys.get("read_only")
    )
    return hints | {"withdrawn_hints": ("read_only",) if is_doubtful else ()}


def _pagination(parent: Pagination | None, given: Json | None, source: str) -> Pagination | None:
    if given is None:
        return None
    keys = merged(msgspec.to_builtins(parent) or {}, given)
    if SOURCES[source].follows_pages:
        return Pagination(**keys | {"by": keys.get("by") or "cursor"})
    if not keys.get("by"):
        raise DefinitionError("paginate: set `by` to link, page, offset or cursor")
    if keys["by"] == "cursor" and not keys.get("next"):
        raise DefinitionError(
            "paginate: `by: cursor` needs `next`, the JMESPath to the next cursor in a reply"
        )
    return Pagination(**keys)


def fixed_value(tool: Tool, name: str, value: Any) -> Any:
    """The value as the argument's schema wants it. Raises CallError where it does not fit."""
    return Validator(argument_schema(tool, name)).check({name: value})[name]


def _checked_fixed(tool: Tool) -> Json:
    known, is_open = wire_names(tool), tool.input_parameters.get("additionalProperties")
    for name in tool.fixed | tool.bound:
        if name not in known and not is_open:
            key = "bound" if name in tool.bound else "fixed"
            raise DefinitionError(f"{key}: the tool has no argument {name!r}.{did_you_mean(name, known)}")
    try:
        return {name: fixed_value(tool, name, value) for name, value in tool.fixed.items()}
    except CallError as error:
        raise DefinitionError(f"fixed: {error}") from error


def _check(tool: Tool, declared: Declared) -> None:
    keys = declared.keys
    with blaming(declared):
        if keys.get("mapping") and keys.get("template"):
            raise DefinitionError("template: use a mapping or a template, not both")
        for name in (name for name in keys.get("fixed", ()) if name in tool.bound and name in tool.fixed):
            raise DefinitionError(f"fixed: {name} is also under `bound`. Keep one of the two")
        if len(ways := [key for key in ("api", *_tool_keys()) if keys.get(key)]) > 1:
            raise DefinitionError(f"{ways[1]}: a tool takes `{ways[0]}` or `{ways[1]}`, not both")
        if tool.paginate and len(tool.api) != 1 and not SOURCES[tool.source_name].follows_pages:
            raise DefinitionError("paginate: pagination needs an `api` with one request")
        if keys.get("enabled", True) and not (tool.api or tool.handler or tool.source_name != "http"):
            raise DefinitionError("the tool has no way to run. Give it `api`, `handler` or `extends`")
        if not isinstance(tool.mapping, str | dict | None):
            raise DefinitionError(
                "mapping: expected a JMESPath expression or a map of them. Put the expression in quotes"
            )
        if "parameters" in keys and (problem := schema_problem(tool.input_parameters)):
            raise DefinitionError(f"parameters: {problem}")
    if tool.sends:
        with blaming(declared, "sends"):
            check_sends(tool)
    if tool.mapping:
        with blaming(declared, "mapping"):
            Mapping(tool.mapping)
    if tool.paginate and tool.paginate.next:
        with blaming(declared, "paginate"):
            next_finder(tool.paginate)
    for key, sources in (
        ("template", [tool.template] if tool.template else []),
        ("status_messages", tool.status_messages),
    ):
        with blaming(declared, key):
            for source in sources:
                Template(source)


def _changes(base: Tool, keys: Json) -> Json:
    changes = {key: keys[key] for key in (*_REPLACED, *_FLAGS) if key in keys}
    changes |= {key: tuple(keys[key]) for key in _LISTS if key in keys}
    changes |= {key: merged(getattr(base, key), keys[key]) for key in _MERGED if key in keys}
    if "bound" in keys:
        changes["bound"] = {name: fact for name, fact in (base.bound | keys["bound"]).items() if fact}
    if "redact" in keys:  # a child adds to its parent's, so that adding a path uncovers no other
        changes["redact"] = tuple(dict.fromkeys((*base.redact, *keys["redact"])))
    if "description" in keys:
        changes["description"] = (keys["description"] or "").strip()
    if "paginate" in keys:
        source = _own_source(keys).get("kind") or ("http" if keys.get("api") else base.source_name)
        changes["paginate"] = _pagination(base.paginate, keys["paginate"], source)
    # What a child names displaces the parent's other way of doing the same.
    rivals = {
        "mapping": "template",
        "template": "mapping",
        "api": "function",
        "handler": "function",
        "function": "handler",
    }
    changes = {rivals[key]: None for key in rivals if keys.get(key)} | changes
    if keys.get("api") or keys.get("function"):
        changes |= {"mcp": None, "kind": "", "spec": None}
    changes |= _own_source(keys)
    if keys.get("function") or _own_source(keys):
        changes = {"sends": None} | changes
    if (
        any(keys.get(key) for key in (*rivals, "postprocess"))
        or keys.get("toolkit", base.toolkit) != base.toolkit
    ):
        changes = {"output_schema": None, "deferred_output": None} | changes
    if keys.get("template"):
        changes["output_schema"] = {"type": "object", "properties": {"result": {"type": "string"}}}
    elif isinstance(changes.get("mapping"), dict):
        changes["output_schema"] = {"type": "object", "properties": {name: {} for name in changes["mapping"]}}
    return changes


def build(
    declared: Declared,
    parent: Built | None = None,
    replaces: tuple[str, ...] = (),
    sources: SourceChecks | None = None,
) -> Built:
    source = Provenance(declared.location.file, declared.layer, declared.location.line, replaces)
    if declared.compiled:
        return Built(replace(declared.compiled, source=source), {})
    keys, start = declared.keys, parent or Built(Tool(slug=""), {})
    base = start.tool
    inherited_toolkit = DEFAULT_TOOLKIT if base.toolkit == BUILTIN_TOOLKIT else base.toolkit
    with blaming(declared):
        request, request_keys = _request(start, keys)
        tool = replace(
            base,
            **_changes(base, keys) | request,
            slug=declared.slug,
            name=keys.get("name") or (base.name if base.slug == declared.slug else declared.slug),
            toolkit=BUILTIN_TOOLKIT
            if declared.layer == "builtin"
            else (keys.get("toolkit") or inherited_toolkit).lower(),
            extends=(base.slug, *base.extends) if parent else (),
            source=source,
        )
        tool = _with_headers(tool, base, keys.get("headers", {}))
    tool = sources.checked(tool, declared) if sources and tool.kind else tool
    with blaming(declared):
        for key in ("fixed", "args_fixture"):
            if key in keys and (typed := arguments_as_typed(declared.location, key, [tool])):
                tool = replace(tool, **{key: merged(getattr(base, key), keys[key] | typed)})
        tool = replace(
            tool, **_hints(tool, keys), fixed=_checked_fixed(tool), description=tool.description or tool.name
        )
    _check(tool, declared)
    return Built(tool, request_keys)
