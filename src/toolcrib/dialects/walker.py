"""The one walk over a JSON Schema, and the rewrites that every vendor needs."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from toolcrib.core.tool import Json

_MAPS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SINGLES = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_UNIONS = ("allOf", "anyOf", "oneOf")
DEFINITIONS = ("$defs", "definitions")


def with_children(schema: Json, rewrite: Callable[[Json], Json]) -> Json:
    """A copy in which each schema directly inside has been rewritten."""

    def child(value: Any) -> Any:
        return rewrite(value) if isinstance(value, dict) else value

    copy = dict(schema)
    for key, value in schema.items():
        if key in _MAPS and isinstance(value, dict):
            copy[key] = {name: child(member) for name, member in value.items()}
        elif key in _LISTS and isinstance(value, list):
            copy[key] = [child(member) for member in value]
        elif key in _SINGLES:
            copy[key] = child(value)
    return copy


def every_schema(schema: Json) -> Iterator[Json]:
    waiting = [schema]

    def note(child: Json) -> Json:
        waiting.append(child)
        return child

    while waiting:
        yield (current := waiting.pop())
        with_children(current, note)


def types_in(schema: Json) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def target_of(reference: str, root: Json) -> Json:
    node: Any = root
    for step in reference.split("/")[1:]:
        step = unquote(step).replace("~1", "/").replace("~0", "~")
        node = node[int(step)] if isinstance(node, list) else node.get(step, {})
    return node if isinstance(node, dict) else {}


def followed(schema: Json, root: Json) -> Json:
    """With the keywords of what it refers to, in place of its `$ref`."""
    seen = set()
    while (reference := schema.get("$ref")) and reference not in seen:
        seen.add(reference)
        schema = target_of(reference, root) | {key: value for key, value in schema.items() if key != "$ref"}
    return schema


def tidied(schema: Json) -> Json:
    """With no keyword of ours or of OpenAPI's, and `items` on every array."""
    kept = {
        key: value
        for key, value in with_children(schema, tidied).items()
        if key not in ("file_uploadable", "$schema", "$id", "$comment", "discriminator")
        and not key.startswith("x-")
    }
    return {**kept, "items": {}} if "array" in types_in(kept) and "items" not in kept else kept


def _branches(schema: Json, root: Json) -> Iterator[tuple[Json, bool]]:
    """The schemas that apply to the same object as this one, and whether each always does."""
    found, seen = [(schema, True)], set()
    for parent, always_holds in found:
        inside = [(branch, key == "allOf") for key in _UNIONS for branch in parent.get(key, ())]
        for branch, is_part in [
            *inside,
            *((parent[key], False) for key in ("then", "else") if key in parent),
        ]:
            if isinstance(branch, dict) and id(branch) not in seen:
                seen.add(id(branch))
                found.append((followed(branch, root), always_holds and is_part))
                yield found[-1]


@lru_cache(maxsize=4096)
def _is_portable(pattern: str) -> bool:
    """Vendors check a pattern as Python compiles it, which knows no `\\p{L}` and no `(?<name>`."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True


def with_portable_patterns(schema: Json, lost: list[str]) -> Json:
    """A pattern that a vendor would refuse is told in words, and added to `lost`."""
    schema = with_children(schema, lambda child: with_portable_patterns(child, lost))
    if isinstance(pattern := schema.get("pattern"), str) and not _is_portable(pattern):
        lost.append(schema.pop("pattern"))
        schema["description"] = f"{schema.get('description', '')} (pattern: {pattern})".strip()
    if refused := [key for key in schema.get("patternProperties", ()) if not _is_portable(key)]:
        lost += refused
        del schema["patternProperties"]
        schema["additionalProperties"] = True
    return schema


def with_plain_root(root: Json) -> tuple[Json, list[str]]:
    """An object with properties. A union's are offered side by side. Also gives the keywords that were lost."""
    schema = followed(root, root)
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
    offered: dict[str, dict[str, Any]] = {}  # each name's schemas, by their text
    for branch, always_holds in _branches(schema, root):
        for name, member in branch.get("properties", {}).items():
            offered.setdefault(name, {})[repr(member)] = member
        required += [name for name in branch.get("required", ()) if always_holds and name not in required]
    for name, members in offered.items():
        choices = list(members.values())
        properties.setdefault(name, choices[0] if len(choices) == 1 else {"anyOf": choices})
    lost = [key for key in (*_UNIONS, "enum", "const", "not", "if", "then", "else") if key in schema]
    plain = {key: value for key, value in schema.items() if key not in lost}
    return plain | {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    ), lost


class _TooLargeError(Exception):
    pass


def _inlined(root: Json, levels: int, budget: int) -> tuple[Json, bool]:
    was_cut = False

    def expand(schema: Json, trail: tuple[str, ...]) -> Json:
        nonlocal was_cut, budget
        if (budget := budget - 1) < 0:
            raise _TooLargeError
        own = {key: value for key, value in schema.items() if key not in ("$ref", *DEFINITIONS)}
        if (reference := schema.get("$ref")) is None:
            return with_children(own, lambda child: expand(child, trail))
        target = target_of(reference, root)
        if reference in trail or len(trail) >= levels:
            was_cut = True
            target = {key: target[key] for key in ("type", "description") if key in target}
            return tidied(target) | with_children(own, lambda child: expand(child, trail))
        return expand(target | own, (*trail, reference))

    return expand(root, ()), was_cut


def inlined(root: Json) -> tuple[Json, bool]:
    """With no `$ref`, and whether a recursive or very large part had to be left open."""
    budget = max(1000, 3 * sum(1 for _ in every_schema(root)))
    for levels in (20, 4, 2, 1):
        try:
            return _inlined(root, levels, budget)
        except _TooLargeError:
            continue
    return _inlined(root, 0, budget)
