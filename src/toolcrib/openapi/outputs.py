"""What an operation answers: the media type to ask for, and the schema of a result's `data`."""

import re
from typing import Any

import msgspec

from toolcrib.core.media import JSON, MEDIA_TYPE, essence, kind_of
from toolcrib.core.tool import Json
from toolcrib.openapi.description import Description
from toolcrib.openapi.linking import link
from toolcrib.openapi.loose import Fixes, mapping, sequence, text
from toolcrib.openapi.operations import Operation, find_operations
from toolcrib.openapi.schemas import FILE, Converter, is_binary

OUTPUT_BUDGET = 24_000  # bytes of referenced schemas in one tool

_REFERENCE = re.compile(rb'"\$ref":("(?:[^"\\]|\\.)*")')
_FILE_REPLY = {"type": "object", "properties": FILE["properties"]}


def accepted_type(description: Description, operation: Operation) -> str:
    """The `Accept` header: JSON where it is on offer."""
    offers = _offers(description, operation)
    usable = [name for name in offers if MEDIA_TYPE.fullmatch(name) and "*" not in name]
    as_json = [name for name in usable if kind_of(name) == "json"]
    if not as_json:
        return ", ".join([*usable[:8], "*/*;q=0.1"]) if usable else ""
    best = min(as_json, key=lambda name: essence(name) != JSON)
    return "" if is_binary(mapping(offers[best])) else best


def _offers_of(description: Description, key: str) -> dict[str, Any]:
    if "operations" not in description.memo:
        description.memo["operations"] = {op.key: op for op in find_operations(description, {})}
    operation = description.memo["operations"].get(key)
    return _offers(description, operation) if operation else {}


def output_digest(description: Description, key: str) -> dict[str, int]:
    """Equal for two operations only if all that their output schemas are made from is equal."""
    known: dict[str, tuple[int, list[str]]] = description.memo.setdefault("digests", {})

    def read(node: Any) -> tuple[int, list[str]]:
        encoded = msgspec.json.encode(node)
        return hash(encoded), [msgspec.json.decode(ref) for ref in set(_REFERENCE.findall(encoded))]

    own, waiting = read([description.ignores_ref_siblings, _offers_of(description, key)])
    digests = {"": own}
    while waiting:
        if (ref := waiting.pop()) not in digests:
            digests[ref], further = known.get(ref) or known.setdefault(ref, read(description.target(ref)))
            waiting += further
    return digests


def output_schema(description: Description, key: str) -> Json:
    offers = _offers_of(description, key)
    if not offers:
        return {"type": "object"}
    # A converter of its own keeps the names under `$defs` the same, whichever tools were asked for before.
    converter = Converter(description, Fixes(), "output")
    media_type = min(offers, key=lambda name: (kind_of(name) != "json", offers[name] is None))
    flat, kind = converter.flat(offers[media_type]), kind_of(media_type)
    if is_binary(flat) or (kind == "binary" and "*/*" not in media_type):
        return _wrapped(_FILE_REPLY if kind in ("binary", "json") else {"type": "string"})
    if kind not in ("json", "binary"):
        return _wrapped({"type": "string"}) if flat else {"type": "object"}
    schema = converter.convert(flat)
    shapes = [converter.flat(branch) for branch in sequence(flat.get("oneOf") or flat.get("anyOf"))]
    types = set(sequence(schema.get("type"))) or {text(shape.get("type")) or "object" for shape in shapes}
    if types and "object" not in types:
        schema = _wrapped(schema)
    elif types - {"object", "null"}:
        schema = {"type": "object", "anyOf": [schema, _wrapped({})]}
    else:
        schema = {**schema, "type": "object"}
    return link(schema, converter, OUTPUT_BUDGET)


def _wrapped(schema: Json) -> Json:
    return {"type": "object", "properties": {"result": schema}}


def _offers(description: Description, operation: Operation) -> dict[str, Any]:
    """The schemas of the first successful reply that has content, by media type."""
    replies = description.lenient(operation.node.get("responses"))
    for status in sorted(status for status in replies if status.startswith("2")) or ["default"]:
        reply = description.lenient(replies.get(status))
        if content := mapping(reply.get("content")):
            return {name.strip(): description.lenient(media).get("schema") for name, media in content.items()}
        produces = sequence(operation.node.get("produces", description.document.get("produces")))
        if "schema" in reply:
            return {text(name): reply["schema"] for name in produces or ["*/*"]}
    return {}
