"""Reads an operation's request body: which media type to send, and what it holds."""

from typing import Any, Literal, NamedTuple

from toolcrib.core.endpoint import BodyKind, Encoding, XmlNode
from toolcrib.core.media import FORM, JSON, MEDIA_TYPE, MULTIPART, OCTETS, essence, kind_of
from toolcrib.core.tool import Json
from toolcrib.openapi.loose import Fixes, flag, mapping, sequence, text
from toolcrib.openapi.parameters import QUERY_STYLES, collection_style, inline_schema
from toolcrib.openapi.schemas import Converter, is_binary

_PREFERENCE = ("json", "form", "multipart", "xml", "lines", "text", "binary")
_STRUCTURE = frozenset({"properties", "items", "oneOf", "anyOf", "additionalProperties"})
_MOST_XML_NODES = 2000


class Payload(NamedTuple):
    """A request body before its arguments are named."""

    media_type: str
    kind: BodyKind
    raw: Any  # its schema, unconverted
    encoding: dict[str, Encoding] = {}


def swagger_body(parameters: list[Json], consumes: Any, fixes: Fixes) -> Json:
    """Swagger 2.0's `body` and `formData` parameters as a request body."""
    offered = [text(media_type) for media_type in sequence(consumes) if text(media_type)]
    bodies = [parameter for parameter in parameters if parameter["in"] == "body"]
    fields = [parameter for parameter in parameters if parameter["in"] == "formdata"]
    if len(bodies) == 1 and not fields:
        content = {media_type: {"schema": inline_schema(bodies[0])} for media_type in offered or [JSON]}
        return {**bodies[0], "content": content}
    if not bodies and not fields:
        return {}
    if bodies:
        fixes.note("Several body parameters were read as the fields of one body")
    properties = {
        field["name"]: inline_schema(field) | {key: field[key] for key in ("description",) if key in field}
        for field in bodies + fields
    }
    required = [field["name"] for field in bodies + fields if flag(field.get("required"))]
    encoding = {}
    for field in fields:
        if field.get("type") == "array" and not is_binary(mapping(field.get("items"))):
            style, explode = collection_style(field, "form")
            encoding[field["name"]] = {"style": style, "explode": explode}
    kinds = set(map(kind_of, offered))
    has_file = any(is_binary(raw) or is_binary(mapping(raw.get("items"))) for raw in properties.values())
    is_multipart = has_file or ("multipart" in kinds and "form" not in kinds)
    media_type = MULTIPART if is_multipart else FORM if fields else JSON
    schema = {"type": "object", "properties": properties, "required": required}
    return {"content": {media_type: {"schema": schema, "encoding": encoding}}}


def choose_payload(body: Json, converter: Converter) -> Payload | None:
    content = mapping(body.get("content"))
    if not content and "schema" in body:
        converter.fixes.note("A request body with no `content` was read as JSON")
        content = {JSON: body}
    offers = [
        _offer(name, converter.description.lenient(media), converter) for name, media in content.items()
    ]
    if not offers:
        return None
    offers.sort(key=lambda o: (_PREFERENCE.index(o.kind), o.raw is None, essence(o.media_type) != JSON))
    best = offers[0]
    for offer in offers:
        if offer.kind == "multipart" and (files := _files(offer.raw, converter)):
            carried = mapping(converter.flat(best.raw).get("properties")).keys() - _files(best.raw, converter)
            return best if best.kind == "json" and files <= carried else offer
    if best.kind == "binary":
        types = [offer.media_type for offer in offers if kind_of(offer.media_type) == "binary"] or [
            best.media_type
        ]
        # With a choice of types, the file's own decides.
        return best._replace(media_type=types[0] if len(types) == 1 else "*/*")
    return best


def xml_nodes(raw: Any, converter: Converter) -> tuple[XmlNode, ...]:
    schemas = [raw]
    numbers: dict[Any, int] = {}

    def number(child: Any) -> int:
        key = text(child.get("$ref")) if isinstance(child, dict) and len(child) == 1 else ""
        if (key or id(child)) not in numbers:
            numbers[key or id(child)] = len(schemas)
            schemas.append(child)
        return numbers[key or id(child)]

    nodes = []
    for schema in schemas:
        flat = converter.flat(schema) if len(schemas) < _MOST_XML_NODES else {}
        hints = mapping(flat.get("xml"))
        name = text(hints.get("name"))
        if schema is raw and not name:
            name = text(mapping(raw).get("$ref")).rpartition("/")[2] or "root"
        properties = {key: number(child) for key, child in mapping(flat.get("properties")).items()}
        items = number(flat["items"]) if "items" in flat else None
        role = _xml_role(hints, items is not None)
        nodes.append(
            XmlNode(name, text(hints.get("prefix")), text(hints.get("namespace")), role, properties, items)
        )
    return tuple(nodes)


def _xml_role(hints: Json, is_array: bool) -> Literal["element", "attribute", "text", "wrapped"]:
    node_type = hints.get("nodeType")
    if flag(hints.get("attribute")) or node_type == "attribute":
        return "attribute"
    if flag(hints.get("x-text")) or node_type in ("text", "cdata"):
        return "text"
    return "wrapped" if is_array and (flag(hints.get("wrapped")) or node_type == "element") else "element"


def _offer(media_type: str, media: Json, converter: Converter) -> Payload:
    raw = media.get("schema")
    if raw is None and "itemSchema" in media:
        raw = {"type": "array", "items": media["itemSchema"]}
    flat = converter.flat(raw)
    is_structured = flat.get("type") in ("object", "array") or not _STRUCTURE.isdisjoint(flat)
    media_type = media_type.strip() if ";" in media_type else media_type.partition(",")[0].strip()
    if not MEDIA_TYPE.fullmatch(media_type):
        converter.fixes.note("An invalid media type was replaced", media_type)
        media_type = "*/*"
    kind = kind_of(media_type)
    if is_binary(flat) and kind != "multipart":
        return Payload(media_type, "binary", raw)
    if "*" in essence(media_type):
        if kind == "multipart" or _files(raw, converter):
            media_type, kind = MULTIPART, "multipart"
        elif kind == "json" or is_structured or (flat and essence(media_type) in ("*/*", "application/*")):
            media_type, kind = JSON, "json"
        elif kind != "binary":
            media_type = "application/xml" if kind == "xml" else "text/plain"
    elif kind == "binary" and is_structured and _STRUCTURE.intersection(flat):
        media_type, kind = (JSON, "json") if essence(media_type) == OCTETS else (media_type, "text")
    elif kind == "form" and _files(raw, converter):
        media_type, kind = MULTIPART, "multipart"
    if kind == "multipart" and is_binary(flat):
        converter.fixes.note("A multipart body that is one nameless file is sent as the part `file`")
        raw = {"type": "object", "properties": {"file": raw}, "required": ["file"]}
    elif kind == "multipart" and flat.get("type") in ("string", "array", "integer", "number", "boolean"):
        converter.fixes.note("A multipart body whose schema names no parts accepts any part")
        raw = {"type": "object"}
    if kind not in ("form", "multipart"):
        return Payload(media_type, kind, raw)
    encodings = {name: _encoding(mapping(entry)) for name, entry in mapping(media.get("encoding")).items()}
    if kind == "multipart" and (properties := mapping(flat.get("properties"))):
        # OpenAPI 3.1 writes a file as a schema with no type.
        bare = [name for name, schema in properties.items() if _is_bare_file(schema, encodings.get(name))]
        if bare:
            raw = {**flat, "properties": properties | {n: {**properties[n], "type": "file"} for n in bare}}
    return Payload(media_type, kind, raw, {name: e for name, e in encodings.items() if e != Encoding()})


def _is_bare_file(schema: Any, encoding: Encoding | None) -> bool:
    if not isinstance(schema, dict) or schema.keys() - {"description", "title"}:
        return False
    return kind_of(encoding.media_type) == "binary" if encoding and encoding.media_type else not schema


def _encoding(entry: Json) -> Encoding:
    if entry.keys() & {"style", "explode"}:
        style = entry["style"] if entry.get("style") in QUERY_STYLES else "form"
        return Encoding(style, flag(entry.get("explode", style == "form")))
    media_type = text(entry.get("contentType")).partition(",")[0].strip()
    return Encoding(
        media_type=media_type if MEDIA_TYPE.fullmatch(media_type) and "*" not in media_type else ""
    )


def _files(raw: Any, converter: Converter) -> set[str]:
    """The names of the properties that hold files."""
    flat = converter.flat(raw)
    names = set()
    for shape in (flat, *map(converter.flat, sequence(flat.get("oneOf") or flat.get("anyOf")))):
        for name, schema in mapping(shape.get("properties")).items():
            member = converter.flat(schema)
            forms = (member, *map(converter.flat, sequence(member.get("oneOf") or member.get("anyOf"))))
            if any(is_binary(form) or is_binary(converter.flat(form.get("items"))) for form in forms):
                names.add(name)
    return names
