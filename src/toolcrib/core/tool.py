"""A tool: frozen data that says what it takes and how it runs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec import Struct

from toolcrib.core.endpoint import Endpoint

Json = dict[str, Any]

SLUG = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
DEFAULT_TOOLKIT = "workspace"
BUILTIN_TOOLKIT = "builtin"
CODE_KEYS = ("handler", "preprocess", "postprocess")
LONGEST_TIMEOUT = 3600
PROXY = "proxy"  # the slug under which a proxy call is approved and logged
ONLY_REQUEST = ""  # the key in `Tool.api` of a request that has no name


class DeferredSchema:
    """An output schema that is built from the toolkit's description when first asked for.

    Only `key` is stored. Whoever loads a tool supplies `build`.
    """

    __slots__ = ("_build", "_schema", "key")

    def __init__(self, key: str, build: Callable[[str], Json]) -> None:
        self.key = key
        self._build = build
        self._schema: Json | None = None

    def get(self) -> Json:
        if self._schema is None:
            self._schema = self._build(self.key)
        return self._schema

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeferredSchema) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"DeferredSchema({self.key!r})"


class Pagination(Struct, frozen=True, omit_defaults=True):
    by: Literal["link", "page", "offset", "cursor"]
    max_pages: int = 10
    param: str | None = None  # the parameter or dotted field that moves; by default named as `by`
    start: int | None = None  # the first page (1) or offset (0)
    items: str | None = None  # dotted path to the list, where the reply is an object
    next: str | None = None  # JMESPath to the next cursor or link, or `header:Name`


class Provenance(Struct, frozen=True, omit_defaults=True):
    """Where a tool was written."""

    file: str
    layer: Literal["builtin", "shared", "workspace", "agent", "portal"]
    line: int | None = None
    replaces: tuple[str, ...] = ()  # files whose tool of this slug it overrides


class Tool(Struct, frozen=True, kw_only=True, omit_defaults=True):
    slug: str
    name: str = ""
    description: str = ""
    toolkit: str = DEFAULT_TOOLKIT
    version: str = ""
    owner: str | None = None  # a person; None is the organization
    only_for: str | None = None  # the agent for which, and no other, it replaces a tool

    input_parameters: Json = {}
    output_schema: Json | None = None
    deferred_output: DeferredSchema | None = None

    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()  # further words for search
    scopes: tuple[str, ...] = ()
    important: bool = False
    deprecated: bool = False
    read_only: bool = False
    destructive: bool = False
    idempotent: bool = False

    api: dict[str, Endpoint] = {}
    sends: Json | None = None  # the query and the body, with placeholders for arguments
    paginate: Pagination | None = None
    fails_when: str | None = None  # JMESPath over a successful reply; its own, or else its toolkit's
    error_from: str | None = None
    mcp: str | None = None  # its name on the toolkit's MCP server
    kind: str = ""  # its source, where `api`, `mcp` and `function` do not tell
    spec: Any = None  # whatever that source needs to run it
    # Code is named `path/in/workspace.py:function`, or `package.module:function` for built-ins.
    function: str | None = None  # takes the arguments as keywords
    handler: str | None = None
    preprocess: str | None = None
    postprocess: str | None = None
    mapping: str | Json | None = None
    template: str | None = None

    status_messages: tuple[str, ...] = ()
    args_fixture: Json | None = None
    options: Json = {}
    fixed: Json = {}
    bound: dict[str, str] = {}  # argument -> the fact about the caller that it is set to
    redact: tuple[str, ...] = ()
    log_payloads: bool | None = None  # None: as its toolkit says
    secrets: tuple[str, ...] = ()
    timeout: float | None = None
    extends: tuple[str, ...] = ()  # slugs, from the parent up
    source: Provenance | None = None

    unlisted: tuple[
        str, ...
    ] = ()  # on a tool as it is shown: arguments that it takes, and no model is asked for
    withdrawn_hints: tuple[str, ...] = ()  # its request would have these, but its postprocess may write
    # Set on a tool of an earlier version: the tools that stand for it today, or else those that might.
    successors: tuple["Tool", ...] = ()
    lookalikes: tuple["Tool", ...] = ()

    @property
    def source_name(self) -> str:
        return self.kind or ("mcp" if self.mcp else "python" if self.function else "http")

    @property
    def code(self) -> tuple[str, ...]:
        """The Python that it runs, in order."""
        return tuple(filter(None, (self.preprocess, self.function, self.handler, self.postprocess)))

    @property
    def is_shaped(self) -> bool:
        """Whether its result is something other than what its source returns."""
        return bool(self.handler or self.postprocess or self.mapping or self.template)

    @property
    def defaults(self) -> Json:
        properties = self.input_parameters.get("properties", {})
        return {
            name: each["default"]
            for name, each in properties.items()
            if type(each) is dict and "default" in each
        }

    @property
    def accepted_parameters(self) -> Json:
        """Its schema, with the arguments that a model is not shown."""
        schema, unlisted = self.input_parameters, {name: dict[str, Any]() for name in self.unlisted}
        return schema | {"properties": schema.get("properties", {}) | unlisted} if unlisted else schema

    @property
    def output_parameters(self) -> Json:
        """The JSON Schema of a successful result's `data`."""
        if self.output_schema is not None:
            return self.output_schema
        return self.deferred_output.get() if self.deferred_output else {"type": "object"}

    @property
    def method(self) -> str | None:
        return next((endpoint.method for endpoint in self.api.values()), None)

    @property
    def url(self) -> str | None:
        return next((endpoint.url for endpoint in self.api.values()), None)

    def __repr__(self) -> str:
        return f"Tool({self.slug!r}, toolkit={self.toolkit!r}, version={self.version!r})"


def hint_tags(tool: Tool) -> list[str]:
    hints = {
        "readOnlyHint": tool.read_only,
        "destructiveHint": tool.destructive,
        "idempotentHint": tool.idempotent,
    }
    return [name for name, holds in hints.items() if holds]


def servers_of(tools: Iterable[Tool]) -> list[str]:
    """The most used first."""
    counts = Counter(endpoint.server for tool in tools for endpoint in tool.api.values() if endpoint.server)
    return [server for server, _ in counts.most_common()]
