"""A definition as a model is shown it, without the faults that API descriptions often have.

The stored tool is never changed, so no version changes, and every argument that it had can still be given.
"""

import re
from collections import Counter
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.markup import may_hold_html, without_html
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit, scoped

_CREDENTIAL = re.compile(
    r"(x[_-])?((access|auth|api|oauth|bearer|private)[_-]?token|token|api[_-]?key)", re.I
)
_SAYS_SO = re.compile(
    r"\W*(an? |the |your )?(authentication|authorization|auth|api) (token|key)\b(?! to (?!use|auth))", re.I
)
_FEWEST_SHARING = 5  # operations, before an argument that most of them have is taken for the credential
_REQUEST_LINE = re.compile(r"[A-Z]+ /\S*")
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\s_./-]+")
_VALUES = ("const", "enum", "default", "example", "examples")  # keywords that hold data, and no schema
_NAMED = ("properties", "patternProperties", "$defs", "definitions")


class Hidden(Struct, frozen=True):
    """The arguments that a model is not asked for."""

    constants: Json  # required, with only this value possible
    credentials: tuple[str, ...]  # the toolkit's secret stands for them

    def filled(self, given: Json) -> Json:
        return given | {name: value for name, value in self.constants.items() if given.get(name) is None}


def _choices(rule: Any, root: Json, depth: int = 0) -> list[Any] | None:
    """The values that a schema allows, where it lists them."""
    if not isinstance(rule, dict) or depth > 4:
        return None
    if "const" in rule or isinstance(rule.get("enum"), list):
        return [rule["const"]] if "const" in rule else list(rule["enum"])
    parts = [
        *rule.get("allOf", ()),
        root.get("$defs", {}).get(str(rule.get("$ref")).removeprefix("#/$defs/")),
    ]
    parts += [union[0] for union in (rule.get("oneOf"), rule.get("anyOf")) if union and len(union) == 1]
    return min(filter(None, (_choices(part, root, depth + 1) for part in parts)), key=len, default=None)


def _constants(schema: Json) -> Json:
    properties, found = schema.get("properties", {}), {}
    for name in schema.get("required", ()):
        choices = _choices(properties.get(name), schema)
        # An argument that must be `true` asks the caller to confirm something, and we must not do that for them.
        if choices and len(choices) == 1 and choices[0] is not True and choices[0] is not None:
            found[name] = choices[0]
    return found


def _credential_like(tool: Tool) -> list[str]:
    in_path = {
        p.argument for endpoint in tool.api.values() for p in endpoint.parameters if p.location == "path"
    }
    names = tool.input_parameters.get("properties", ()) if tool.deferred_output else ()  # imported ones only
    return [name for name in names if _CREDENTIAL.fullmatch(name) and name not in in_path]


def _credentials(tool: Tool, catalog: Catalog) -> tuple[str, ...]:
    """A `token` may also be the thing to revoke, or a page's cursor. So its name alone does not decide."""
    toolkit = catalog.toolkits.get(scoped(tool.owner, tool.toolkit))
    if toolkit is None or not (names := _credential_like(tool)) or not _has_credential(toolkit):
        return ()
    if (key := ("credential arguments", toolkit.id)) not in catalog.memo:
        counts = Counter(name for each in toolkit.tools for name in _credential_like(each))
        enough = max(_FEWEST_SHARING, len(toolkit.tools) * 2 / 3)
        catalog.memo[key] = {name for name, count in counts.items() if count >= enough}
    rules = tool.input_parameters["properties"]
    about = {
        name: str(rules[name].get("description", "")) if isinstance(rules[name], dict) else ""
        for name in names
    }
    return tuple(
        name
        for name in names
        if not re.search(r"\b(page|pagination|cursor)\b", about[name], re.I)
        and (name in catalog.memo[key] or _SAYS_SO.match(about[name]))
    )


def _has_credential(toolkit: Toolkit) -> bool:
    is_in_header = any(name.lower() == "authorization" for name in toolkit.headers)
    return bool(not toolkit.no_auth or toolkit.security_schemes or is_in_header)


def hidden_arguments(tool: Tool, catalog: Catalog) -> Hidden:
    return Hidden(_constants(tool.input_parameters), _credentials(tool, catalog))


def not_requiring(schema: Json, names: tuple[str, ...]) -> Json:
    schema = dict(schema)
    if required := [name for name in schema.pop("required", ()) if name not in names]:
        schema["required"] = required
    if "dependentRequired" in schema:
        schema["dependentRequired"] = {
            name: [other for other in others if other not in names]
            for name, others in schema["dependentRequired"].items()
        }
    return schema


def _plain_schema(node: Any) -> Any:
    if isinstance(node, list):
        return node if (items := [_plain_schema(item) for item in node]) == node else items
    if not isinstance(node, dict):
        return node
    plain = dict(node)
    for keyword, value in node.items():
        if keyword == "description" and isinstance(value, str):
            plain[keyword] = without_html(value)
        elif keyword in _NAMED and isinstance(value, dict):
            plain[keyword] = {name: _plain_schema(rule) for name, rule in value.items()}
        elif keyword not in _VALUES:
            plain[keyword] = _plain_schema(value)
    return node if plain == node else plain  # so that the parts without markup stay shared


def _description(tool: Tool) -> str:
    if not _REQUEST_LINE.fullmatch(tool.description) or tool.name == tool.description:
        return without_html(tool.description)
    # The operation has no summary, so its name is its id, such as `add_guild_member_role`.
    words = " ".join(
        word if word.isupper() else word.lower() for word in _WORD_BREAK.split(tool.name) if word
    )
    return f"{words[:1].upper()}{words[1:]}.\n\n{tool.description}" if words else tool.description


def _cleaned(tool: Tool, catalog: Catalog) -> Tool:
    schema, name, description = tool.input_parameters, tool.name, tool.description
    hidden = hidden_arguments(tool, catalog)
    if names := (*hidden.constants, *hidden.credentials):
        schema = not_requiring(schema, names)
        for keyword in schema.keys() & {"properties", "dependentRequired"}:
            schema[keyword] = {name: rule for name, rule in schema[keyword].items() if name not in names}
    if tool.api:  # in any other tool's text, a tag may be meant
        name, description = without_html(name), _description(tool)
        if may_hold_html(msgspec.json.encode(schema)):
            schema = _plain_schema(schema)
    if (name, description) == (tool.name, tool.description) and schema is tool.input_parameters:
        return tool
    return replace(tool, name=name, description=description, input_parameters=schema, unlisted=names)


def as_shown(tool: Tool, catalog: Catalog) -> Tool:
    """For a tool of this catalog. It is made on first use, and kept as long as the catalog."""
    if (kept := catalog.memo.get(key := ("shown", id(tool)))) is None:
        kept = catalog.memo[key] = (
            _cleaned(tool, catalog),
            tool,
        )  # holding it keeps its id from being used again
    shown: Tool = kept[0]
    return shown
