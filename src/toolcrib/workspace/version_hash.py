"""The hash that decides what is a new version.

It is the SHA-256 of compact JSON: the toolkit's name, description, base path, files and tools, and its
triggers if it has any. A tool, and each
part of one, is an object with the fields below in that order, then any later ones by name, and none that holds its
default. So a field may be moved or added in the code, and no version changes. Never edit these lists.
"""

from functools import cache
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace
from msgspec.structs import fields as struct_fields

from toolcrib.core.endpoint import Body, Encoding, Endpoint, Parameter, XmlNode
from toolcrib.core.tool import DeferredSchema, Json, Pagination, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.folder import content_hash

_ORDER = {
    Tool: "slug name description toolkit owner only_for input_parameters output_schema deferred_output tags scopes "
    "important deprecated read_only destructive idempotent api paginate mcp function handler preprocess postprocess "
    "mapping template status_messages options timeout extends",
    Endpoint: "method server path parameters body query accept",
    Parameter: "argument name location style explode allow_reserved default",
    Body: "media_type argument fields required encoding kind open xml",
    Encoding: "style explode media_type",
    XmlNode: "name prefix namespace role properties items",
    Pagination: "by max_pages param start items next",
}
_NO_ENTRIES: Json = {}


@cache
def _layout(kind: type[Struct]) -> list[tuple[str, int, Any]]:
    """Each field's name, its place in the struct, and its default."""
    defaults = {f.name: _NO_ENTRIES if f.default_factory is dict else f.default for f in struct_fields(kind)}
    first, places = _ORDER.get(kind, "").split(), list(defaults)
    return [(name, places.index(name), defaults[name]) for name in (*first, *sorted(defaults.keys() - first))]


def _stated(value: Any) -> Any:
    if isinstance(value, Struct):
        # By identity, as 1.0.0 did: a default that a description spells out is part of its versions.
        items = astuple(value)
        return {
            name: item if type(item) is str else _stated(item)
            for name, place, default in _layout(type(value))
            if (item := items[place]) is not default and (item or default is not _NO_ENTRIES)
        }
    if type(value) is tuple:
        return [_stated(item) for item in value]
    if type(value) is dict and isinstance(next(iter(value.values()), None), Struct):
        return {name: _stated(item) for name, item in value.items()}
    return value.key if type(value) is DeferredSchema else value


def _frozen_part(tool: Tool, base: str) -> Tool:
    api = {name: replace(e, server=e.server.removeprefix(base)) for name, e in tool.api.items()}
    hints: Json = dict.fromkeys(tool.withdrawn_hints, True)  # the code that withdraws them is hashed itself
    return replace(
        tool,
        api=api,
        version="",
        source=None,
        fixed={},
        bound={},
        redact=(),
        log_payloads=None,
        secrets=(),
        args_fixture=None,
        withdrawn_hints=(),
        **hints,
    )


def version_hash(toolkit: Toolkit) -> str:
    """Covers what a pin freezes. Origins, credentials and rules are always today's, so they make no version."""
    base = toolkit.base_origin
    tools = [
        _stated(_frozen_part(tool, base))
        for tool in sorted(toolkit.tools, key=lambda t: (t.slug, t.only_for or ""))
    ]
    parts = [toolkit.name, toolkit.description, toolkit.base_path, sorted(toolkit.files.items()), tools]
    if toolkit.triggers:  # in the form in which they are stored, with sorted keys
        parts.append(msgspec.to_builtins(toolkit.triggers, order="sorted"))
    return content_hash(msgspec.json.encode(parts))
