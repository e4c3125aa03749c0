"""Lays an operation's parameters and body out as one flat object of arguments."""

from typing import Any

from msgspec.structs import replace

from toolcrib.core.endpoint import Body, Endpoint, Parameter
from toolcrib.core.http import SAFE_METHODS
from toolcrib.core.tool import Json
from toolcrib.openapi.bodies import Payload, choose_payload, xml_nodes
from toolcrib.openapi.description import Description
from toolcrib.openapi.linking import link
from toolcrib.openapi.loose import Fixes, flag, mapping, text
from toolcrib.openapi.names import argument_names, clean
from toolcrib.openapi.parameters import Route, Slot, read_slot
from toolcrib.openapi.schemas import FILE, Converter

INPUT_BUDGET = 200_000  # bytes of referenced schemas in one tool
WHOLE_BODY = "body"
RENAMED = "An argument was renamed for models, and is still sent under its own name"


class Layout:
    """Builds endpoints and input schemas for the operations of one description."""

    def __init__(self, description: Description, fixes: Fixes) -> None:
        self._inputs = Converter(description, fixes, "input")
        self._uploads = Converter(description, fixes, "upload")
        self._slots: dict[tuple[int, str], tuple[Slot | None, Json]] = {}
        self._credentials = {
            (text(scheme.get("in")), text(scheme.get("name")).lower())
            for scheme in description.security_schemes.values()
            if scheme.get("type") == "apiKey"
        }

    def _slot(self, parameter: Json, converter: Converter) -> Slot | None:
        """Most parameters are components that many operations share."""
        key = (id(parameter), converter.purpose)
        if key not in self._slots:
            # Holding the parameter keeps its id from being used again.
            self._slots[key] = (read_slot(parameter, converter, self._credentials), parameter)
        return self._slots[key][0]

    def build(self, method: str, server: str, route: Route, request_body: Json) -> tuple[Endpoint, Json]:
        payload = choose_payload(request_body, self._inputs)
        converter = self._uploads if payload and payload.kind == "multipart" else self._inputs
        slots = [slot for raw in route.parameters if (slot := self._slot(raw, converter))]
        wire = [(slot.name or "query", str(slot.location)) for slot in slots]
        names = argument_names(wire)
        members = _members(payload, converter) if payload else None
        if members is not None:
            taken = {*names, *(name for name, _ in wire)}
            if any(name in taken or clean(name) in taken for name in members[0]):
                members = None
        if payload and members is None and WHOLE_BODY in names:
            names = argument_names(wire, [WHOLE_BODY])

        properties = {
            name: _noting(slot.schema, name, slot.name) for name, slot in zip(names, slots, strict=True)
        }
        required = [name for name, slot in zip(names, slots, strict=True) if slot.required]
        schema: Json = {"type": "object", "properties": properties, "required": required}
        body = None
        if payload:
            body = Body(
                payload.media_type,
                kind=payload.kind,
                encoding=payload.encoding,
                required=flag(request_body.get("required")),
                xml=xml_nodes(payload.raw, converter) if payload.kind == "xml" else (),
            )
            is_optional = "required" in request_body and not body.required
            if members is None:
                body = replace(body, argument=WHOLE_BODY)
                _add_whole(schema, payload, request_body, is_optional, converter)
            else:
                body = _add_lifted(schema, body, members, converter.flat(payload.raw), is_optional, converter)
                if not body.fields and (not body.required or method in SAFE_METHODS):
                    body = None
        if not required:
            del schema["required"]
        named = [(name, slot.name) for name, slot in zip(names, slots, strict=True)]
        for argument, name in [*named, *(body.fields.items() if body else ())]:
            if name and argument != name:
                converter.fixes.note(RENAMED, f"{name} is {argument}")
        parameters = tuple(
            Parameter(
                name, slot.name, slot.location, slot.style, slot.explode, slot.allow_reserved, slot.default
            )
            for name, slot in zip(names, slots, strict=True)
        )
        endpoint = Endpoint(method, server, route.path, parameters, body, route.query)
        return endpoint, link(schema, converter, INPUT_BUDGET)


def _members(payload: Payload, converter: Converter) -> tuple[Json, list[str]] | None:
    """The body's properties and the required names, or None where it stays whole."""
    flat = converter.flat(payload.raw)
    types = flat.get("type", "object")
    is_object = "object" in (types if isinstance(types, list) else [text(types).lower()])
    if payload.kind == "binary" or not is_object or flat.get("oneOf") or flat.get("anyOf"):
        return None
    is_empty = flat.get("additionalProperties") is False and "patternProperties" not in flat
    if not mapping(flat.get("properties")) and not is_empty:
        return None
    properties, required = converter.visible(flat)
    return properties | {name: {} for name in required if name not in properties}, required


def _add_whole(
    schema: Json, payload: Payload, request_body: Json, is_optional: bool, converter: Converter
) -> None:
    whole = FILE if payload.kind == "binary" else converter.convert(payload.raw)
    if not whole and payload.kind != "json":
        whole = {"type": "object" if payload.kind in ("form", "multipart") else "string"}
    if about := text(request_body.get("description")):
        whole = {**whole, "description": about}
    schema["properties"][WHOLE_BODY] = whole
    demands = payload.kind != "binary" and converter.visible(converter.flat(payload.raw))[1]
    if flag(request_body.get("required")) or (demands and not is_optional):
        schema["required"].append(WHOLE_BODY)


def _add_lifted(
    schema: Json,
    body: Body,
    members: tuple[Json, list[str]],
    flat: Json,
    is_optional: bool,
    converter: Converter,
) -> Body:
    properties, required = members
    names = argument_names([(name, "body") for name in properties], schema["properties"])
    fields = dict(zip(names, properties, strict=True))
    for argument, name in fields.items():
        schema["properties"][argument] = _noting(converter.convert(properties[name]), argument, name)
    demanded = [argument for argument, name in fields.items() if name in required]
    if not is_optional:
        schema["required"] += demanded
    elif demanded and (dependencies := _dependencies(names, demanded)):
        schema["dependentRequired"] = dependencies
    others: Any = flat.get("additionalProperties")
    # A parent with a discriminator declares only what its children share.
    is_open = bool(others or others == {} or flat.get("patternProperties") or flat.get("discriminator"))
    if is_open:
        schema["additionalProperties"] = (
            not flat.get("patternProperties") and converter.convert(others)
        ) or True
    return replace(body, fields=fields, open=is_open)


def _dependencies(names: list[str], demanded: list[str]) -> dict[str, list[str]]:
    # In a large body, all lead to the first required name, and that one to the rest: the same rule.
    is_large = len(names) * len(demanded) > 200
    needs = {
        name: [
            other
            for other in (demanded[:1] if is_large and name != demanded[0] else demanded)
            if other != name
        ]
        for name in names
    }
    return {name: others for name, others in needs.items() if others}


def _noting(schema: Json, argument: str, name: str) -> Json:
    """Says the wire name, where the argument's own does not give it away."""
    if argument == name or argument == clean(name) or not name:
        return schema
    return {**schema, "description": f"{schema.get('description', '')} Sent as `{name}`.".lstrip()}
