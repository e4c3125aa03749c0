"""Custom tools: functions that a program hands over while it runs."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from toolcrib.core.decorator import keys_of
from toolcrib.core.errors import DefinitionError, UsageError
from toolcrib.core.tool import CODE_KEYS, SLUG, Json, Tool
from toolcrib.workspace.building import build
from toolcrib.workspace.declarations import Declared, declare_function
from toolcrib.workspace.locations import FileLocation

REGISTERED = "registered"  # in place of a file, in the tool's references to code
_FROM_TOOL = (
    "slug",
    "name",
    "description",
    "toolkit",
    "tags",
    "keywords",
    "read_only",
    "destructive",
    "idempotent",
    "timeout",
)


def _keys_from(definition: Tool | Mapping[str, Any]) -> Json:
    if isinstance(definition, Tool):
        keys = {key: value for key in _FROM_TOOL if (value := getattr(definition, key))}
        return keys | ({"parameters": definition.input_parameters} if definition.input_parameters else {})
    keys = dict(definition)
    if "input_parameters" in keys:
        keys["parameters"] = keys.pop("input_parameters")
    if "slug" not in keys and SLUG.fullmatch(str(keys.get("name", ""))):
        keys["slug"] = keys["name"]
    return keys


def custom_tool(
    definition: Any, function: Callable[..., Any] | None, more: Json
) -> tuple[Tool, dict[str, Any]]:
    """The tool, and its functions by the references that it holds."""
    if function is None:
        definition, function = {}, definition
    if not callable(function) or inspect.isclass(function) or not isinstance(definition, Tool | Mapping):
        raise UsageError(
            "register takes a function, or a definition (a Tool or a dict of tool keys) and a function."
        )
    given = (keys_of(function) or {}) | _keys_from(definition) | more
    hooks = {key: given.pop(key) for key in CODE_KEYS[1:] if callable(given.get(key))}
    if refused := [key for key in ("extends", *CODE_KEYS) if key in given]:
        raise DefinitionError(
            f"{refused[0]}: a registered tool cannot refer to files. Pass the functions themselves."
        )
    location = FileLocation("")
    slug, keys = declare_function(function, "", location, given)
    functions = {"function": function, **hooks}
    references = {key: f"{REGISTERED}:{slug}.{key}" for key in functions}
    tool = build(Declared(slug, keys | references, location, "workspace")).tool
    return replace(tool, source=None), {references[key]: functions[key] for key in functions}
