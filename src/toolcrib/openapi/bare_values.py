"""What YAML did to values that were typed without quotes, in a description or a part of one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from toolcrib.core.documents import levels, parse_document
from toolcrib.core.spellings import Shapes, Spellings
from toolcrib.core.tool import Json
from toolcrib.openapi.bundle import follow_pointer
from toolcrib.openapi.loose import mapping, sequence

UNQUOTED_REF = "A $ref is empty, since YAML takes an unquoted #/... for a comment. Put it in quotes"

Target = Callable[[str], Any]

_TEXT = {"type": "string"}
_TEXTS = {"type": ["string", "array"], "items": _TEXT}
_WORDS = ("name", "operationId", "summary", "description", "title", "pattern", "tags", "required")
_VALUES = ("default", "const", "value", "enum")
_DATA = frozenset({"example", "examples", "default", "const", "enum", "info"})
_NAME_MAPS = frozenset({"properties", "responses", "schemas", "definitions", "$defs", "variables"})
_MOST_SHAPES = 200


def shapes_of(schema: Any, target: Target) -> list[Json]:
    """A schema, and those that it refers to or is made of."""
    found: dict[int, Json] = {}
    pending = [schema]
    while pending and len(found) < _MOST_SHAPES:
        if isinstance(node := pending.pop(), dict) and id(node) not in found:
            found[id(node)] = node
            pending += [target(node["$ref"])] if isinstance(node.get("$ref"), str) else []
            pending += [branch for key in ("allOf", "anyOf", "oneOf") for branch in sequence(node.get(key))]
    return list(found.values())


def local_shapes(root: Any) -> Shapes:
    return partial(shapes_of, target=lambda ref: follow_pointer(root, ref.partition("#")[2]))


def _nodes(document: Any) -> Iterator[tuple[Json, tuple[str | int, ...]]]:
    """Each mapping that is part of the description's own structure, once, with its path."""
    pending: list[tuple[Any, tuple[str | int, ...], bool]] = [(document, (), False)]
    seen = set()
    while pending:
        node, path, holds_names = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, dict) and not holds_names:
            yield node, path
        for key, member in node.items() if isinstance(node, dict) else enumerate(sequence(node)):
            if isinstance(member, dict | list) and (
                holds_names or not (key in _DATA or (str(key).startswith("x-") and key != "x-ms-paths"))
            ):
                pending.append((member, (*path, key), not holds_names and key in _NAME_MAPS))


def restore_text(document: Any, spellings: Spellings, shapes: Shapes) -> None:
    """Where text is expected, `1.10` becomes that text again, in place."""
    for node, path in _nodes(document) if spellings.has_values else ():
        for key in _WORDS:
            if not _is_text(node.get(key, "")) and (key != "required" or isinstance(node[key], list)):
                node[key] = spellings.restored(node, key, _TEXTS, shapes, only_lost=True)
        if all(_is_text(node[key]) for key in node.keys() & _VALUES):
            continue
        is_guess = _is_text_by_default(node, path, shapes)
        schema = _TEXT if is_guess else {"anyOf": [node, node.get("schema")]}
        for key in _VALUES:
            if key in node:
                # A default of 5 for a string does no harm. An enum of numbers would refuse every string.
                only_lost = is_guess or key in ("default", "value")
                wanted = {"items": {"anyOf": [schema, node.get("items")]}} if key == "enum" else schema
                node[key] = spellings.restored(node, key, wanted, shapes, only_lost=only_lost)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (
        isinstance(value, list) and all(isinstance(each, str) for each in value)
    )


def _is_text_by_default(node: Json, path: tuple[str | int, ...], shapes: Shapes) -> bool:
    """A server's variable, a parameter with no type, or an enum with no type that has words too."""
    if path[-2:-1] == ("variables",) and "servers" in path:
        return True
    if "schema" in node or any("type" in shape for shape in shapes(node)):
        return False
    if "enum" in node:
        return any(isinstance(choice, str) for choice in sequence(node["enum"]))
    return "name" in node


def empty_refs(document: Any) -> list[tuple[str | int, ...]]:
    nodes = (node for level in levels(document) for node in level if type(node) is dict)
    if all(node.get("$ref", "") is not None for node in nodes):
        return []
    return [path for node, path in _nodes(document) if node.get("$ref", "") is None][::-1]


def parse_pasted(text: str) -> Any:
    """Parameters, a request body or a schema, as JSON or YAML."""
    spellings = Spellings(keeps_all=True)
    document = parse_document(text.encode(errors="replace"), "", unique_keys=True, spellings=spellings)
    restore_text(document, spellings, local_shapes(mapping(document)))
    return document
