"""How a tool's arguments become one HTTP request."""

from typing import Any, Literal

from msgspec import Struct

Location = Literal["path", "query", "querystring", "header", "cookie"]
BodyKind = Literal["json", "lines", "form", "multipart", "xml", "text", "binary"]


class Parameter(Struct, frozen=True, omit_defaults=True):
    argument: str  # the name that a model uses
    name: str  # the name on the wire
    location: Location
    style: str = "form"  # one of OpenAPI's, "tabDelimited", or "json"
    explode: bool = True
    allow_reserved: bool = False
    default: Any = None  # sent when the argument is left out; only a required parameter has one


class Encoding(Struct, frozen=True, omit_defaults=True):
    """How one field of a form or multipart body is written."""

    style: str = ""  # empty where the value's own type decides
    explode: bool = True
    media_type: str = ""


class XmlNode(Struct, frozen=True, omit_defaults=True):
    """How one value is written as XML. Numbers index `Body.xml`, since schemas may be circular."""

    name: str = ""
    prefix: str = ""
    namespace: str = ""
    role: Literal["element", "attribute", "text", "wrapped"] = "element"
    properties: dict[str, int] = {}
    items: int | None = None


class Body(Struct, frozen=True, omit_defaults=True):
    media_type: str
    argument: str | None = None  # holds the whole body; None where its properties are lifted
    fields: dict[str, str] = {}  # lifted argument -> property name on the wire
    required: bool = False  # sent even when no field is given
    encoding: dict[str, Encoding] = {}
    kind: BodyKind = "json"
    open: bool = False  # arguments that nothing declares are further fields
    xml: tuple[XmlNode, ...] = ()  # the root first


class Endpoint(Struct, frozen=True, omit_defaults=True):
    method: str
    server: str  # absolute in a catalog, with no trailing slash; empty where nothing names one
    path: str  # percent-encoded, with {placeholders}
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    query: str = ""  # always sent; percent-encoded, and may hold the {placeholders} of path parameters
    accept: str = ""
    headers: dict[str, str] = {}  # always sent, like `accept`

    @property
    def constant_headers(self) -> dict[str, str]:
        return {"Accept": self.accept, **self.headers} if self.accept else dict(self.headers)

    @property
    def url(self) -> str:
        return self.server + self.path
