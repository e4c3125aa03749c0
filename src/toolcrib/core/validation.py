"""Checks a call's arguments against its tool's schema, forgiving the slips that models make."""

import dataclasses
import datetime
import decimal
import enum
import math
import pathlib
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import jsonschema_rs
import msgspec

from toolcrib.core.complaints import Path, branches_of, complaints, is_of_type, refusal, shown
from toolcrib.core.documents import levels, parse_json
from toolcrib.core.errors import CallError, did_you_mean
from toolcrib.core.tool import Json

MAX_ARGUMENT_DEPTH = 100
_REPAIR_ROUNDS = 6  # a repaired string may hold further slips
_PATTERNS = jsonschema_rs.FancyRegexOptions(backtrack_limit=100_000)
_OPENS_THE_ROOT = ("additionalProperties", "unevaluatedProperties", "patternProperties", "$ref")
_ABSENT: Any = object()
_Repair = tuple[Path, Any]


def compile_schema(schema: Json) -> jsonschema_rs.Draft202012Validator:
    """Raises ValueError. Nothing is ever fetched, and `format` is only a hint."""
    return jsonschema_rs.Draft202012Validator(
        schema, offline=True, validate_formats=False, pattern_options=_PATTERNS
    )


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
    __slots__ = ("_compiled", "_known", "_schema")

    def __init__(self, schema: Json) -> None:
        self._schema = schema
        self._known = _declared_names(schema) if "properties" in schema else None
        try:
            self._compiled = compile_schema(schema)
        except (ValueError, jsonschema_rs.ReferencingError):
            raise CallError(f"The tool's schema is not valid: {schema_problem(schema)}") from None

    def check(self, arguments: Any) -> Json:
        """A cleaned copy of the arguments, or a CallError that names every wrong field."""
        if type(arguments) is not dict:
            arguments = _as_object(arguments)
        wrong: list[tuple[Path, str]] = []
        cleaned: Json = _plain(arguments, (), wrong)
        known = self._known
        if known is not None and not known.issuperset(cleaned):
            unknown = [name for name in cleaned if name not in known]
            for count, name in enumerate(unknown):
                del cleaned[name]
                wrong.append(((name,), "unknown argument." + (self._advice(name) if count < 20 else "")))
        if not self._compiled.is_valid(cleaned):
            named = {path for path, _ in wrong}
            wrong += [c for c in complaints(self._repair(cleaned), self._schema) if c[0] not in named]
        if wrong:
            raise refusal(wrong)
        return cleaned

    def _advice(self, name: str) -> str:
        known = sorted(self._known or ())
        if not known:
            return " This tool takes none."
        return did_you_mean(name, known) or f" Known: {', '.join(known[:30])}{', …' * (len(known) > 30)}."

    def _repair(self, arguments: Json) -> list[jsonschema_rs.ValidationError]:
        """Mends in place what has one reading, and returns the errors that remain."""
        errors = list(self._compiled.iter_errors(arguments))
        for _ in range(_REPAIR_ROUNDS):
            repairs = dict(repair for error in errors for repair in _repairs(error) or ())
            if not repairs:
                break
            for path in sorted(repairs, key=len, reverse=True):
                _apply(arguments, path, repairs[path])
            errors = list(self._compiled.iter_errors(arguments))
        return errors


def _apply(parent: Any, path: Path, value: Any) -> None:
    # The validator's paths are not exact: a key such as "007" comes as a number, and an empty key not at all.
    with suppress(LookupError, TypeError):
        for step in path[:-1]:
            parent = parent[_key(parent, step)]
        last = _key(parent, path[-1])
        if value is not _ABSENT and isinstance(parent[last], str):
            parent[last] = value
        elif value is _ABSENT and isinstance(parent, dict) and parent[last] is None:
            del parent[last]


def _key(parent: Any, step: str | int) -> Any:
    if isinstance(step, str) or not isinstance(parent, dict):
        return step
    spelt = str(step)
    return (
        spelt if spelt in parent else next((k for k in parent if k.lstrip("+0") == spelt.lstrip("0")), spelt)
    )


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
        if value.bit_length() < 4096:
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


def _repairs(error: jsonschema_rs.ValidationError) -> list[_Repair] | None:
    """The changes that would answer an error, or None where there are none."""
    path, value, keyword = tuple(error.instance_path), error.instance, error.kind.name
    if value is None:
        return [(path, _ABSENT)] if path else None
    if branches := branches_of(error):
        return min(_whole_repairs(branches), key=len, default=None)
    if not isinstance(value, str) or not path or keyword not in ("type", "enum", "const"):
        return None
    try:
        spelled = msgspec.json.decode(value)
    except (ValueError, RecursionError):
        return None
    if not isinstance(spelled, dict | list) and (
        not isinstance(spelled, int | float) or value != value.strip()
    ):
        return None
    if len(path) + sum(1 for _ in levels(spelled)) > MAX_ARGUMENT_DEPTH:
        return None
    details: Json = error.kind.as_dict()
    if keyword == "type":
        fits = any(is_of_type(spelled, name) for name in details["types"])
    else:
        fits = spelled in details.get("options", [details.get("expected_value")])
    return [(path, spelled)] if fits else None


def _whole_repairs(branches: Iterable[list[jsonschema_rs.ValidationError]]) -> Iterator[list[_Repair]]:
    for errors in branches:
        each = [_repairs(error) for error in errors]
        if each and all(each):
            yield [repair for repairs in each for repair in repairs or ()]
