"""Fixes the keywords of one schema that constrain or describe a plain value."""

import re
import warnings
from functools import lru_cache
from typing import Any

import msgspec

from toolcrib.core.complaints import is_of_type
from toolcrib.core.documents import parse_json
from toolcrib.core.schema_graph import compile_schema
from toolcrib.core.tool import Json
from toolcrib.openapi.loose import Fixes, flag, sequence, text

TYPES = frozenset({"string", "integer", "number", "boolean", "array", "object", "null"})
TYPE_SPELLINGS = {
    **dict.fromkeys(("str", "text", "date", "datetime", "date-time", "uuid", "file", "binary"), "string"),
    **dict.fromkeys(("int", "long", "int32", "int64"), "integer"),
    **dict.fromkeys(("float", "double", "decimal"), "number"),
    **dict.fromkeys(("dict", "map", "hash"), "object"),
    "bool": "boolean",
    "list": "array",
}
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
_LIMITS = (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum"))
BOUNDS = frozenset({*_COUNTS, *_LIMITS[0], *_LIMITS[1], "multipleOf", "uniqueItems", "pattern"})
UNFIT: Any = object()

_SLASHED = re.compile(r"/(\^.*|.*\$|.*[\\\[].*)/([gimsu]*)", re.DOTALL)
_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]")


def types_of(raw: Json, fixes: Fixes) -> list[str]:
    declared = raw.get("type")
    if type(declared) is str and declared in TYPES:
        return [declared]
    if declared is None:
        if isinstance(raw.get("properties"), dict):
            return ["object"]
        return ["array"] if isinstance(raw.get("items"), dict) else []
    types = []
    for entry in sequence(declared):
        word = "null" if entry is None else text(entry).lower()
        name = TYPE_SPELLINGS.get(word, word)
        if name not in TYPES:
            fixes.note("An unknown type was read as any value", word)
            return []
        if name != entry and word != "file":
            fixes.note("A misspelt type was corrected", word)
        types.append(name)
    return list(dict.fromkeys(types))


def is_nullable(raw: Json) -> bool:
    return flag(raw.get("nullable")) or flag(raw.get("x-nullable"))


def fitted(value: Any, types: list[str]) -> Any:
    """The value as one of the types, where it plainly spells one, or UNFIT."""
    if not types or any(is_of_type(value, name) for name in types):
        return value
    if isinstance(value, str):
        try:
            spelled = (
                int(value) if value.isdecimal() else parse_json(value.lower() if len(value) < 6 else value)
            )
        except ValueError:
            return UNFIT
        return spelled if any(is_of_type(spelled, name) for name in types) else UNFIT
    if "string" in types and isinstance(value, int | float):
        return msgspec.json.encode(value).decode()
    return UNFIT


def add_choices(raw: Json, out: Json, types: list[str], fixes: Fixes) -> None:
    if "const" in raw and (constant := fitted(raw["const"], types)) is not UNFIT:
        out["const"] = constant
    choices = raw.get("enum")
    if not choices or not isinstance(choices, list):
        return
    if types == ["string"] and all(type(choice) is str for choice in choices):
        out["enum"] = list(dict.fromkeys(choices))
        return
    converted = [fitted(choice, types) for choice in choices if choice is not None]
    if any(choice is UNFIT for choice in converted):
        fixes.note("An enum that contradicts its type was dropped")
        return
    if converted != [choice for choice in choices if choice is not None]:
        fixes.note("Enum values were converted to their declared type")
    if None in choices and (not types or "null" in types):
        converted.append(None)
    if converted:
        out["enum"] = list({msgspec.json.encode(choice): choice for choice in converted}.values())


def add_default(raw: Json, out: Json, types: list[str], fixes: Fixes) -> None:
    if raw.get("default") is None:
        return
    default = fitted(raw["default"], types)
    if (
        default is UNFIT
        and "array" in types
        and not isinstance(raw["default"], dict)
        and raw["default"] != ""
    ):
        default = [raw["default"]]
    if default is UNFIT or default not in out.get("enum", (default,)):
        fixes.note("A default that does not match its own schema was dropped")
    else:
        out["default"] = default
        if isinstance(raw["default"], float) and isinstance(default, str):
            fixes.note("A number was read as the text that its type asks for", f"default {default}")


def add_bounds(raw: Json, out: Json, fixes: Fixes) -> None:
    for keyword in _COUNTS:
        if keyword in raw:
            count = fitted(raw[keyword], ["integer"])
            if count is not UNFIT and (0 if keyword[1] == "a" else 1) <= count < 2**31 - 1:
                out[keyword] = int(count)
    for inclusive, exclusive in _LIMITS:
        if inclusive in raw and (limit := fitted(raw[inclusive], ["number"])) is not UNFIT:
            out[exclusive if flag(raw.get(exclusive)) else inclusive] = limit
        if exclusive in raw and (limit := fitted(raw[exclusive], ["number"])) is not UNFIT:
            out[exclusive] = limit
    for low, high in (_COUNTS[0:2], _COUNTS[2:4], _COUNTS[4:6], ("minimum", "maximum")):
        if low in out and high in out and out[low] > out[high]:
            fixes.note("Bounds that no value can meet were dropped")
            del out[low], out[high]
    if "multipleOf" in raw and (step := fitted(raw["multipleOf"], ["number"])) is not UNFIT and step > 0:
        out["multipleOf"] = step
    if flag(raw.get("uniqueItems")):
        out["uniqueItems"] = True
    if isinstance(written := raw.get("pattern"), str) and written:
        if (pattern := usable_pattern(written)) is None:
            fixes.note("A pattern that is not a portable regular expression was dropped", written[:40])
        else:
            out["pattern"] = pattern
            if pattern != written:
                fixes.note("A pattern was rewritten in standard form", written[:40])


@lru_cache(maxsize=4096)
def usable_pattern(pattern: str) -> str | None:
    """The pattern in a form that our validator and those of clients all compile, or None."""
    if slashed := _SLASHED.fullmatch(pattern):
        if set(slashed[2]) - set("gu"):
            return None
        pattern = slashed[1]
    pattern = re.sub(r"^\\A", "^", re.sub(r"(?<!\\)\\[zZ]$", "$", pattern))
    # In [\w-.] the dash can only be itself.
    dashed = _CLASS.sub(lambda found: re.sub(r"(\\[wds])-(?!\])", r"\1\\-", found[0]), pattern)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(dashed)
        compile_schema({"pattern": dashed})
    except (re.error, ValueError, OverflowError, RecursionError):
        return None
    return dashed
