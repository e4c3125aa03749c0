"""Reads an operation's path template and its parameters."""

import re
from typing import Any, NamedTuple, cast
from urllib.parse import quote, unquote_plus

from toolcrib.core.endpoint import Location
from toolcrib.core.http import FIELD_NAME
from toolcrib.core.media import kind_of
from toolcrib.core.tool import Json
from toolcrib.openapi.loose import Fixes, flag, mapping, text
from toolcrib.openapi.schemas import Converter

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
COLLECTION_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
QUERY_STYLES = ("form", "deepObject", *COLLECTION_STYLES.values())

# The specification ignores these as parameters.
_SET_ELSEWHERE = frozenset({"accept", "content-type", "authorization"})
# These frame or route a request, or would turn it into another.
_TRANSPORT_HEADERS = re.compile(
    r"host|content-length|transfer-encoding|connection|keep-alive|upgrade|te|trailer|expect|accept-encoding"
    r"|proxy-.*|x-(http-method|http-method-override|method-override|original-url|rewrite-url|forwarded-host)"
)
_STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": QUERY_STYLES,
    "querystring": ("form",),
    "header": ("simple",),
    "cookie": ("form", "cookie"),
}
_TIDY_PATH = re.compile(r"/([A-Za-z0-9_./-]|\{[\w-]+\})*")
_PARAMETER_KEYS = frozenset({"name", "in", "required", "schema", "content", "style", "explode"})


class Slot(NamedTuple):
    """A parameter before its argument is named."""

    name: str
    location: Location
    schema: Json
    required: bool
    style: str
    explode: bool
    allow_reserved: bool = False
    default: Any = None


class Route(NamedTuple):
    path: str
    query: str
    parameters: list[Json]


def read_route(template: str, parameters: list[Json], fixes: Fixes) -> Route:
    """Makes a path template and its parameters agree."""
    if _TIDY_PATH.fullmatch(template) and all(parameter["in"] for parameter in parameters):
        declared = [parameter["name"] for parameter in parameters if parameter["in"] == "path"]
        if sorted(declared) == sorted(PLACEHOLDER.findall(template)):
            return Route(template, "", parameters)
    template = template.strip().partition("#")[0]
    for listed in re.findall(r"\{[?&]([^{}]*)\}", template):  # a URI template's query
        known = {p["name"] for p in parameters}
        names = [name.strip("* ") for name in listed.split(",")]
        parameters = parameters + [
            {"name": name, "in": "query"} for name in names if name and name not in known
        ]
    template = re.sub(r"\{[?&][^{}]*\}", "", template)
    for parameter in parameters:
        if parameter["in"] == "path" and f"{{{parameter['name']}}}" not in template:
            colon_form = rf"(?<=/):{re.escape(parameter['name'])}(?![\w-])"
            template = re.sub(colon_form, lambda found: f"{{{found[0][1:]}}}", template)
    template = PLACEHOLDER.sub(lambda found: f"{{{_bare(found[1])}}}", template)
    path, _, query = template.partition("?")

    in_query = {p["name"] for p in parameters if p["in"] == "query"}
    query = "&".join(
        pair for pair in query.split("&") if pair and unquote_plus(pair.split("=")[0]) not in in_query
    )
    wanted = dict.fromkeys(PLACEHOLDER.findall(f"{path}?{query}"))
    spellings = {_folded(name): name for name in wanted}
    kept = []
    for parameter in parameters:
        name, where = parameter["name"], parameter["in"]
        if not where:
            where = "path" if name in wanted else "query"
            fixes.note("A parameter with no `in` was given a location based on its name", name)
        if where == "path":
            name = name if name in wanted else spellings.get(_folded(name), "")
            if not name or wanted[name]:
                fixes.note("A path parameter that is not in its path was dropped", parameter["name"])
                continue
            wanted[name] = True
        kept.append({**parameter, "name": name, "in": where})
    for name in [name for name, is_declared in wanted.items() if not is_declared]:
        fixes.note("A path placeholder with no parameter was read as a string", name)
        kept.append({"name": name, "in": "path"})
    path = path if path.startswith("/") or not path else "/" + path
    return Route(_encoded(path, "/"), _encoded(query, "/?"), kept)


def is_transport_header(name: str) -> bool:
    return bool(_TRANSPORT_HEADERS.fullmatch(name.lower().replace("_", "-")))


def read_slot(parameter: Json, converter: Converter, credentials: set[tuple[str, str]]) -> Slot | None:
    """None where the parameter must not become an argument."""
    name, where, fixes = parameter["name"], parameter["in"], converter.fixes
    if where not in _STYLES:
        fixes.note("A parameter with an unknown `in` was dropped", name)
        return None
    if where == "header" and name.lower() in _SET_ELSEWHERE:
        return None
    if where == "header" and is_transport_header(name):
        fixes.note("A header parameter that only the HTTP client may set was dropped", name)
        return None
    if where in ("header", "cookie") and not FIELD_NAME.fullmatch(name):
        fixes.note("A header or cookie parameter with an invalid name was dropped", name)
        return None

    raw, style, explode = _shape(parameter)
    schema = converter.convert(raw)
    if about := text(parameter.get("description")):
        schema = {**schema, "description": about}
    if flag(parameter.get("deprecated")):
        schema = {**schema, "deprecated": True}
    if not schema.keys() - {"description", "deprecated", "default"} and not raw.keys() & {"$ref", "allOf"}:
        schema = {"type": "string", **schema} if "schema" not in parameter and style != "json" else schema
    # A credential comes from the toolkit's secret, so a model must be free to leave it out.
    required = where == "path" or (
        flag(parameter.get("required")) and (where, name.lower()) not in credentials
    )
    default = None
    if required:
        default = (converter.convert(converter.flat(raw)) if "$ref" in raw else schema).get("default")
        default = None if default == "" and where == "path" else default
    reserved = where == "query" and flag(parameter.get("allowReserved"))
    return Slot(
        name, cast(Location, where), schema, required and default is None, style, explode, reserved, default
    )


def inline_schema(parameter: Json) -> Json:
    """Swagger 2.0 writes a parameter's schema on the parameter itself."""
    if isinstance(schema := parameter.get("schema"), dict):
        return schema
    own = {key: value for key, value in parameter.items() if key not in _PARAMETER_KEYS}
    return {"type": schema, **own} if isinstance(schema, str) else own


def collection_style(parameter: Json, default: str) -> tuple[str, bool]:
    collection = text(parameter.get("collectionFormat"))
    return COLLECTION_STYLES.get(collection, default), collection in ("multi", "brackets")


def _shape(parameter: Json) -> tuple[Json, str, bool]:
    styles = _STYLES[parameter["in"]]
    for media_type, content in mapping(parameter.get("content")).items():
        style = "json" if kind_of(media_type) == "json" else styles[0]
        return mapping(mapping(content).get("schema")), style, style == "form"
    raw = inline_schema(parameter)
    is_swagger = "schema" not in parameter and not parameter.keys() & {"style", "explode"}
    if "collectionFormat" in parameter or (is_swagger and raw.get("type") == "array"):
        return raw, *collection_style(parameter, styles[0])
    style = parameter["style"] if parameter.get("style") in styles else styles[0]
    if parameter["in"] == "query" and parameter.get("style") == "simple":
        return raw, style, False
    return raw, style, flag(parameter.get("explode", style in ("form", "cookie")))


def _bare(placeholder: str) -> str:
    """The name in `{+path}`, `{proxy+}`, `{name=shelves/*}` or `{id:[0-9]+}`."""
    return re.sub(r"=.*|:.*[\[\\*+(].*", "", placeholder).strip("+* ") or "value"


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", _bare(name).lower())


def _encoded(template: str, safe: str) -> str:
    pieces = PLACEHOLDER.split(template)
    for index, piece in enumerate(pieces):
        if index % 2:
            pieces[index] = f"{{{piece}}}"
        else:
            pieces[index] = quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", piece), safe=safe + "%:@!$&'()*+,;=")
    return "".join(pieces)
