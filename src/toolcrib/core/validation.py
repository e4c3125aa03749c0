"""Checks a call's arguments against its tool's schema, forgiving the mistakes that models make."""

import dataclasses
import datetime
import decimal
import enum
import math
import pathlib
import uuid
from collections.abc import Mapping
from itertools import islice
from typing import Any

import jsonschema_rs
import msgspec

from toolcrib.core.complaints import MOST_ADVISED, Complaints, refusal, shown
from toolcrib.core.documents import parse_json, whole_characters
from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.faults import MAX_FAULTS, Fault, Path, Search, TooCostlyError
from toolcrib.core.large_json import extent
from toolcrib.core.patterns import SlowMatch, match_here
from toolcrib.core.repairs import MAX_ARGUMENT_DEPTH, Repairs, repaired
from toolcrib.core.schema_graph import Graph, compile_schema
from toolcrib.core.tool import Json

__all__ = ["MAX_ARGUMENT_DEPTH", "Validator", "compile_schema", "schema_problem"]

# Arguments within all three go to the library in one piece, which then takes about a millisecond at most.
QUICK_VALUES = 1000
QUICK_DEPTH = 8
QUICK_RULES = 50_000

_MAX_BITS = 4096
_FLAT = frozenset({str, int, bool})
_FLAT_BYTES = 1000  # too few for a number that is too large
_encode = msgspec.json.Encoder().encode
_REPAIR_ROUNDS = 6  # a repaired string may hold further slips
_OPENS_THE_ROOT = ("additionalProperties", "unevaluatedProperties", "patternProperties", "$ref")
_ABSENT: Any = object()


def schema_problem(schema: Any) -> str | None:
    """What is wrong with a JSON Schema, in one line."""
    if not isinstance(schema, dict):
        return f"expected a JSON Schema, which is a mapping, got {shown(schema)}"
    try:
        compile_schema(schema)
    except jsonschema_rs.ValidationError as error:
        path = error.instance_path
        cause = error.message.partition("\n")[0][:200]
        if path and path[-1] == "type" and error.kind.name == "anyOf":
            types = ["string", "integer", "number", "boolean", "array", "object", "null"]
            advice = did_you_mean(str(error.instance), types) or f" Use one of {', '.join(types)}."
            cause = f"{shown(error.instance)} is not a type.{advice}"
        elif path and path[-1] == "required" and isinstance(error.instance, bool):
            cause = "list the required names beside `properties`, as in `required: [id]`"
        return f"{'.'.join(map(str, path))}: {cause}" if path else cause
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        return str(error).partition("\n")[0][:200]
    return None


class Validator:
    __slots__ = ("_compiled", "_costs", "_known", "_root")

    def __init__(self, schema: Json) -> None:
        try:
            self._compiled = compile_schema(schema)
        except (ValueError, jsonschema_rs.ReferencingError):
            raise CallError(f"The tool's schema is not valid: {schema_problem(schema)}") from None
        self._known = _declared_names(schema) if "properties" in schema else None
        self._root = Graph(schema).root
        self._costs: dict[int, float] = {}  # by depth, once `check` has met arguments of that depth

    def accept(self, arguments: Any) -> Json | None:
        """What `check` would give, if the arguments are right and that is quick to see."""
        if arguments is None:
            arguments = {}
        if type(arguments) is not dict:
            return None
        if (
            self._known
            and self._known.issuperset(arguments)
            and _FLAT.issuperset(map(type, arguments.values()))
        ):
            # As on most calls. The length of their JSON measures them, and writing it finds half a character.
            try:
                size = len(_encode(arguments))
            except ValueError:
                return None
            if size < _FLAT_BYTES and size * self._costs.get(1, math.inf) <= QUICK_RULES:
                return arguments.copy() if self._compiled.is_valid(arguments) else None
        if not self._is_quick(*extent(arguments, QUICK_VALUES)):
            return None
        wrong: list[tuple[Path, str]] = []
        cleaned: Json = _plain(arguments, (), wrong)
        is_right = not wrong and (self._known is None or self._known.issuperset(cleaned))
        return cleaned if is_right and self._compiled.is_valid(cleaned) else None

    def check(self, arguments: Any, slow_match: SlowMatch = match_here, *, may_share: bool = False) -> Json:
        """A cleaned copy of the arguments, or a CallError that names the wrong fields.

        If it `may_share`, the copy holds their own lists and objects wherever those need no change.
        """
        if type(arguments) is not dict:
            arguments = _as_object(arguments)
        wrong: list[tuple[Path, str]] = []
        is_shared = may_share and _is_plain(arguments, 0)
        cleaned: Json = dict(arguments) if is_shared else _plain(arguments, (), wrong)
        if (known := self._known) is not None and not known.issuperset(cleaned):
            unknown = islice((name for name in cleaned if name not in known), MAX_FAULTS)
            for count, name in enumerate(unknown):
                wrong.append(
                    ((name,), "unknown argument." + (self._advice(name) if count < MOST_ADVISED else ""))
                )
            cleaned = {name: value for name, value in cleaned.items() if name in known}
        try:
            cleaned, faults = self._repair(cleaned, slow_match)
            named = {path for path, _ in wrong}
            wrong += [complaint for complaint in Complaints().about(faults) if complaint[0] not in named]
        except TooCostlyError as error:
            wrong.append((error.path, f"{error}. Send less at once"))
        except RecursionError:
            wrong.append(((), "they are nested too deeply to be checked against this schema"))
        if wrong:
            raise refusal(wrong)
        return cleaned

    def _is_quick(self, size: int, depth: int) -> bool:
        return size <= QUICK_VALUES and size * self._costs.get(depth, math.inf) <= QUICK_RULES

    def _advice(self, name: str) -> str:
        known = sorted(self._known or ())
        if not known:
            return " This tool takes no arguments."
        return did_you_mean(name, known) or f" Known: {', '.join(known[:30])}{', …' * (len(known) > 30)}."

    def _repair(self, arguments: Json, slow_match: SlowMatch) -> tuple[Json, list[Fault]]:
        """With each unambiguous mistake fixed, and the faults that remain."""
        size, depth = extent(arguments, QUICK_VALUES)
        if size <= QUICK_VALUES and depth <= QUICK_DEPTH and depth not in self._costs:
            try:
                self._costs[depth] = self._root.cost(depth)
            except RecursionError:
                self._costs[depth] = math.inf
        if self._is_quick(size, depth) and self._compiled.is_valid(arguments):
            return arguments, []
        search = Search(slow_match, Repairs().of)
        for left in reversed(range(_REPAIR_ROUNDS + 1)):
            faults = search.faults(self._root, arguments, repairs=left > 0)
            if not (repairs := [repair for fault in faults for repair in fault.repairs]):
                break
            arguments, faults = repaired(arguments, repairs), []
        return arguments, faults


def _declared_names(schema: Any) -> frozenset[str] | None:
    """Every name that the root declares, or None where the schema itself rules on other names."""
    if not isinstance(schema, dict):
        return frozenset()
    if any(schema.get(keyword, False) is not False for keyword in _OPENS_THE_ROOT):
        return None
    names = {*schema.get("properties", ()), *schema.get("required", ())}
    branches = [branch for keyword in ("allOf", "anyOf", "oneOf") for branch in schema.get(keyword, ())]
    branches += [schema.get("then"), schema.get("else"), *schema.get("dependentSchemas", {}).values()]
    for branch in branches:
        if (more := _declared_names(branch)) is None:
            return None
        names |= more
    return frozenset(names)


def _as_object(arguments: Any) -> Json:
    if isinstance(arguments, str | bytes):
        try:
            arguments = parse_json(arguments) if arguments.strip() else None
        except ValueError as error:
            raise refusal([((), f"not valid JSON: {error}")]) from None
    if arguments is None:
        return {}
    if not isinstance(arguments, Mapping):
        raise refusal([((), f"expected an object of named arguments, got {shown(arguments)}")])
    return dict(arguments)


def _is_plain(value: Any, depth: int) -> bool:
    """Whether `_plain` would change nothing."""
    kind = type(value)
    if kind is dict or kind is list:
        if value and depth >= MAX_ARGUMENT_DEPTH:
            return False
        for key in value if kind is dict else ():
            if type(key) is not str or not (key.isascii() or _is_plain(key, depth)):
                return False
        for item in value.values() if kind is dict else value:
            if not ((type(item) is str and item.isascii()) or _is_plain(item, depth + 1)):
                return False
        return True
    if kind is int:
        return bool(value.bit_length() < _MAX_BITS)
    if kind is str:
        return whole_characters(value) is value
    return math.isfinite(value) if kind is float else kind is bool or value is None


def _plain(value: Any, path: Path, wrong: list[tuple[Path, str]]) -> Any:
    """A copy that holds only what JSON can carry. What it cannot is noted in `wrong`."""
    if len(path) > MAX_ARGUMENT_DEPTH:
        raise refusal([(path[:1], f"nested more than {MAX_ARGUMENT_DEPTH} levels deep")])
    kind = type(value)
    if kind is dict:
        copy = {}
        for key, item in value.items():
            if type(key) is not str or not key.isascii():
                key = _plain(key, path, wrong)
                key = key if isinstance(key, str) else shown(key)
            settled = item.isascii() if type(item) is str else type(item) is bool or item is None
            copy[key] = item if settled else _plain(item, (*path, key), wrong)
        return copy
    if kind is int:
        if value.bit_length() < _MAX_BITS:
            return value
        problem = "the number is too large"
    elif kind is str:
        try:
            value.encode()
        except UnicodeEncodeError:
            problem = "the text holds half of a surrogate pair"
        else:
            return value
    elif kind is list:
        return [_plain(item, (*path, index), wrong) for index, item in enumerate(value)]
    elif kind is float:
        if math.isfinite(value):
            return value
        problem = f"expected a finite number, got {value}"
    elif kind is bool or value is None:
        return value
    elif (converted := _from_python(value)) is not _ABSENT:
        return _plain(converted, path, wrong)
    else:
        problem = f"expected a JSON value, got a Python {kind.__name__}"
    if len(wrong) < MAX_FAULTS:
        wrong.append((path, problem))
    return None


def _from_python(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, uuid.UUID | pathlib.PurePath):
        return str(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float | decimal.Decimal):
        return float(value)
    if isinstance(value, type):
        return _ABSENT
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.model_dump(mode="json", by_alias=True) if hasattr(value, "model_dump") else _ABSENT
