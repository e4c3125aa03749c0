"""The keys of tool files and agent files. The published JSON Schemas are made from these models."""

import os
import re
import shlex
from string import punctuation
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    WithJsonSchema,
    model_validator,
)

from toolcrib.core.addresses import origin_of
from toolcrib.core.agent import parse_rate
from toolcrib.core.http import FIELD_NAME

TOOLKIT_SLUG = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
AGENT_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _mapped(value: Any) -> Any:
    return {} if value is None else value


def _url(value: str) -> str:
    value = value.strip()
    if "${" in value:
        raise ValueError("${...} is filled in only in headers; write the URL itself")
    if not re.match(r"(?i)https?://[^/?#@\s]+(/[^?#\s]*)?$", value):
        raise ValueError("expected an http:// or https:// URL with no user, password, query or space")
    origin_of(value)
    return value.rstrip("/")


def _mcp_url(value: str) -> str:
    """It stays as it was typed, with its query and its last slash."""
    _url(value.partition("?")[0])
    return quote(value.strip(), safe=punctuation)


def _words(value: Any) -> Any:
    return shlex.split(value, posix=os.name != "nt") if isinstance(value, str) else value


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not FIELD_NAME.fullmatch(name) or re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
            raise ValueError(
                f"{name!r} cannot be sent as a header: it holds a line break or a stray character"
            )
    return headers


def _code(value: str) -> str:
    if not re.fullmatch(r".+\.py:[^\W\d]\w*", value):
        raise ValueError("expected a file and a function, such as _orders.py:summarize")
    return value.replace("\\", "/")


def _rate(value: str) -> str:
    parse_rate(value)
    return value


Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Texts = Annotated[
    list[Text],
    BeforeValidator(_listed),
    WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}}),
]
Values = Annotated[dict[str, JsonValue], BeforeValidator(_mapped)]
Url = Annotated[str, AfterValidator(_url)]
Code = Annotated[str, AfterValidator(_code)]
Method = Annotated[
    Literal["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "*"],
    BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value),
]


def _key(description: str, default: Any = None, **rules: Any) -> Any:
    return Field(default, description=description, **rules)


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class PaginateKeys(Keys):
    by: Literal["link", "page", "offset", "cursor"] | None = _key("How the API names its next page.")
    max_pages: int = _key("The most pages to read.", 10, ge=1, le=1000)
    param: str | None = _key("The parameter that moves. By default `page`, `offset` or `cursor`.")
    start: int | None = _key("The first page (1 by default) or offset (0).")
    items: str | None = _key("The dotted path to the list, where a reply is an object with several.")
    next: str | None = _key("JMESPath to the next cursor, or to the next link where no Link header gives it.")


class ToolKeys(Keys):
    toolkit: str | None = _key("The toolkit whose base URL, credential and version it shares.")
    extends: str | None = _key("A tool to start from. Maps are merged key by key; all else is replaced.")
    name: Text | None = _key("A title for people.")
    description: Text | None = _key("What it does and when to use it, for the model.")
    parameters: JsonValue = _key("A JSON Schema, short rows, or an OpenAPI parameter list.")
    request_body: JsonValue = _key("An OpenAPI request body.")
    api: JsonValue = _key("`GET /path`, a full URL, or a map of named requests that run side by side.")
    paginate: PaginateKeys | None = _key("Read further pages and join their lists.")
    handler: Code | None = _key("`_file.py:function`, called as handler(results, args, ctx).")
    preprocess: Code | None = _key("`_file.py:function`, called as preprocess(args, ctx).")
    postprocess: Code | None = _key("`_file.py:function`, called as postprocess(result, args, ctx).")
    mapping: JsonValue = _key("A JMESPath expression, or a map of them, that trims the reply.")
    template: str | None = _key("Jinja over `response` and `args`. Its text is the result.")
    status_messages: Texts = _key("Jinja over `args`, shown while the tool runs.", [])
    args_fixture: dict[str, JsonValue] | None = _key("The arguments that `test-tool` uses.")
    options: Values = _key("Values for the tool's code, as `ctx.options`.", {})
    fixed: Values = _key("Arguments that are set here and hidden from the model.", {})
    secrets: Texts = _key("The secrets that the tool's code may read from `ctx.secrets`.", [])
    tags: Texts = _key("Labels to filter by.", [])
    scopes: Texts = _key("The OAuth scopes that it needs.", [])
    important: bool = _key("Marks one of a toolkit's main tools.", False)
    deprecated: bool = _key("Marks a tool that is on its way out.", False)
    enabled: bool = _key("False hides it. Other tools may still extend it.", True)
    read_only: bool | None = _key("It changes nothing. By default true for GET requests with no Python.")
    destructive: bool | None = _key("It may delete or overwrite. By default true for PUT, PATCH and DELETE.")
    idempotent: bool | None = _key("A repeat has no further effect. By default true for GET, PUT and DELETE.")
    timeout: float | None = _key("Seconds that a call may take.", gt=0, le=3600)


class McpKeys(Keys):
    url: Annotated[str, AfterValidator(_mcp_url)] | None = _key("The server's streamable HTTP endpoint.")
    command: Annotated[Texts, BeforeValidator(_words)] = _key("A program to start, with its arguments.", [])
    env: Annotated[dict[str, Text], BeforeValidator(_mapped)] = _key(
        "The command's environment. `${NAME}` and `${secret.KEY}` are filled in, and masked.", {}
    )
    cwd: str | None = _key("Where the command runs, relative to the workspace.")
    trust_hints: bool = _key("Believe what it says about which tools are read-only or destructive.", False)
    list_as: Text | None = _key("The user whose account reads the list of tools, with `per_user`.")

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either `url` or `command`")
        if self.url and (self.env or self.cwd):
            raise ValueError("`env` and `cwd` are for a command. A URL takes the toolkit's `headers`")
        return self


class ToolkitKeys(Keys):
    name: Text | None = _key("A title for people.")
    description: Text | None = _key("What the toolkit is for.")
    logo: str | None = _key("A PNG, JPEG, GIF, WebP or SVG file, relative to this one.")
    base_url: Url | None = _key("Where requests go. It replaces every server that the description names.")
    openapi: str | None = _key("A description, relative to this file: one tool an operation.")
    mcp: McpKeys | None = _key("An MCP server, whose tools are read at `sync`.")
    imported_from: Url | None = _key(
        "The URL that the description came from. Relative servers resolve against it."
    )
    include: Texts = _key("Keep only these operations: slugs, `GET /path` or `tag:name`, with wildcards.", [])
    exclude: Texts = _key("Leave these operations out, named as in `include`.", [])
    origins: Annotated[list[Url], BeforeValidator(_listed)] = _key("Further origins that it may reach.", [])
    allow_private: bool = _key("Let `origins` be loopback or private addresses.", False)
    secret: str | None = _key("The secret that its requests carry.")
    per_user: bool = _key("Use the caller's own connected account, and never another credential.", False)
    oauth: str | None = _key("The secret that holds the OAuth application through which users connect.")
    headers: Annotated[dict[str, Text], BeforeValidator(_mapped), AfterValidator(_headers)] = _key(
        "Sent with every request. `${NAME}` is read from the environment at call time, and masked.", {}
    )


class ToolFile(Keys):
    """A Toolcrib tool file."""

    schema_: str | None = _key("The JSON Schema of this file, for editors.", alias="$schema")
    toolkits: Annotated[dict[str, ToolkitKeys], BeforeValidator(_mapped)] = _key("Toolkits, by slug.", {})
    tools: Annotated[dict[str, ToolKeys], BeforeValidator(_mapped)] = _key("Tools, by slug.", {})


class AgentFile(Keys):
    """A Toolcrib agent."""

    schema_: str | None = _key("The JSON Schema of this file, for editors.", alias="$schema")
    description: Text | None = _key("What the agent is for, for people.")
    instructions: Text | None = _key("Guidance for the model. MCP clients and `chat` are given it.")
    tools: Texts = _key("The allowlist: slugs, with the wildcards * and ?.", [])
    optional_tools: Texts = _key(
        "Further entries that need match no file, such as tools from `register`.", []
    )
    users: Texts = _key("Who may sign in to it with an MCP client: user names, with wildcards.", [])
    enabled: bool = _key("False: no tools at all.", True)
    read_only: bool = _key("Offer only tools that change nothing.", False)
    allowed_domains: Texts = _key("For `http_request` and `ctx.http`. Empty allows none.", [])
    allowed_paths: Texts = _key("For the file tools and `ctx.files`. Empty allows none.", [])
    fixed: Values = _key("Arguments that are set for each of its tools that has them.", {})
    require_approval: Texts = _key("Tools that run only once a person approves the call. Wildcards work.", [])
    self_approval: bool = _key(
        "Let users approve their own calls, which MCP clients then ask them to.", False
    )
    rate_limit: Annotated[Text, AfterValidator(_rate)] | None = _key(
        "The most calls for each user, as `60/minute`."
    )
    discovery: bool = _key("Show a model a few meta tools, which find and call the rest.", False)
    max_output_bytes: int | None = _key("The most that the model reads of one result.", ge=1024)
    toolkit_versions: dict[str, str] = _key("The version to use of each toolkit named.", {})
    proxy: dict[str, Annotated[list[Method], BeforeValidator(_listed)]] = _key(
        "The methods with which it may use `proxy`, by toolkit.", {}
    )
