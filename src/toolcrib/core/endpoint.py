"""How a tool's arguments become one HTTP request."""

from typing import Any, Literal

from msgspec import Struct

Location = Literal["path", "query", "querystring", "header", "cookie"]


class Parameter(Struct, frozen=True, omit_defaults=True):
    argument: str  # the name that a model uses
    name: str  # the name on the wire
    location: Location
    style: str = "form"
    explode: bool = True


class Body(Struct, frozen=True, omit_defaults=True):
    media_type: str
    argument: str | None = None  # holds the whole body; None where its properties are lifted
    fields: dict[str, str] = {}  # lifted argument -> property name on the wire
    required: bool = False
    encoding: dict[str, Any] = {}


class Endpoint(Struct, frozen=True, omit_defaults=True):
    method: str
    server: str  # absolute in a catalog, with no trailing slash; empty where nothing names one
    path: str  # with {placeholders}
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None

    @property
    def url(self) -> str:
        return self.server + self.path
