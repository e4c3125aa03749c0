"""A hand-written JSON Schema in the spelling that every client accepts, with its meaning unchanged."""

from typing import Any

from toolcrib.core.tool import Json

_MAPS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SINGLES = ("items", "not", "if", "then", "else", "contains", "propertyNames")


def portable(schema: Any) -> Any:
    """What cannot be a schema is left as it is, for the check that follows to name."""
    if isinstance(schema, bool):
        return {} if schema else {"not": {}}
    if not isinstance(schema, dict):
        return {} if schema is None else schema
    out: Json = {
        key: value for key, value in schema.items() if value is not None or key in ("const", "default")
    }
    out.pop("$schema", None)
    if isinstance(out.get("type"), list):  # in YAML, a bare null is not the word
        out["type"] = ["null" if name is None else name for name in out["type"]]
    if out.pop("nullable", False) is True and isinstance(out.get("type"), str):
        out["type"] = [out["type"], "null"]
        if isinstance(out.get("enum"), list) and None not in out["enum"]:
            out["enum"] = [*out["enum"], None]
    for inclusive, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(out.get(exclusive), bool) and out.pop(exclusive) and inclusive in out:
            out[exclusive] = out.pop(inclusive)
    if isinstance(out.get("examples"), dict):
        out["examples"] = [e.get("value", e) if isinstance(e, dict) else e for e in out["examples"].values()]
    if isinstance(out.get("items"), list):  # a tuple, before 2020-12
        out["prefixItems"], out["items"] = out["items"], out.pop("additionalItems", True)
    _gather_required(out)
    for key, value in out.items():
        if key in _MAPS and isinstance(value, dict):
            out[key] = {name: portable(member) for name, member in value.items()}
        elif key in _LISTS and isinstance(value, list):
            out[key] = [portable(member) for member in value]
        elif key in _SINGLES or (key == "additionalProperties" and isinstance(value, dict)):
            out[key] = portable(value)
    return out


def _gather_required(schema: Json) -> None:
    """Moves `required: true` from each property to the list beside them."""
    properties, listed = schema.get("properties"), schema.get("required", [])
    if not isinstance(properties, dict) or not isinstance(listed, list):
        return
    marked = {
        n: p for n, p in properties.items() if isinstance(p, dict) and isinstance(p.get("required"), bool)
    }
    if marked:
        unmarked = {
            name: {k: v for k, v in member.items() if k != "required"} for name, member in marked.items()
        }
        schema["properties"] = properties | unmarked
        schema["required"] = listed + [
            name for name, p in marked.items() if p["required"] and name not in listed
        ]
