"""The keys of tool files and agent files. The published JSON Schemas are made from these models."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    JsonValue,
    WrapValidator,
    create_model,
    model_validator,
)

from toolcrib.core.agent import parse_rate
from toolcrib.core.approval_rules import written_entries
from toolcrib.core.header_references import outside_reference
from toolcrib.core.http import FIELD_NAME, is_free_header
from toolcrib.core.keys import FileKeys, Text, Texts, Url, as_list, as_map, key
from toolcrib.core.redaction import checked_path
from toolcrib.core.tool import LONGEST_TIMEOUT, Json
from toolcrib.sources.base import SOURCES
from toolcrib.workspace.credential_keys import ApiKeyKeys, ConnectCheck, Expression, OAuthKeys, VariableValue
from toolcrib.workspace.trigger_keys import TriggerKeys

TOOLKIT_SLUG = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
AGENT_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not FIELD_NAME.fullmatch(name) or re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
            raise ValueError(
                f"{name!r} cannot be sent as a header: it contains a line break or an invalid character"
            )
        if fault := outside_reference(value):
            raise ValueError(f"{name}: {fault}")
    return headers


def _constants(headers: dict[str, str | None]) -> dict[str, str | None]:
    for name, value in _headers({name: value or "" for name, value in headers.items()}).items():
        if "${" in value:
            raise ValueError(f"{name}: ${{...}} is filled in only in a toolkit's `headers`")
        if not is_free_header(name):
            raise ValueError(f"{name} is set by the HTTP client")
    return headers


def checked_code(value: str) -> str:
    if not re.fullmatch(r".+\.py:[^\W\d]\w*", value):
        raise ValueError("expected a file and a function, such as _orders.py:summarize")
    return value.replace("\\", "/")


def _rate(value: str) -> str:
    parse_rate(value)
    return value


Values = Annotated[dict[str, JsonValue], BeforeValidator(as_map)]
Code = Annotated[str, AfterValidator(checked_code)]
Method = Annotated[
    Literal["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "*"],
    BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value),
]


def _fact(value: str) -> str:
    if not re.fullmatch(r"user_id|user\.email|account\.[A-Za-z_]\w*", value):
        raise ValueError("expected user_id, user.email or account.VARIABLE, with no braces around it")
    return value


Fact = Annotated[str, AfterValidator(_fact)]
Paths = Annotated[Texts, AfterValidator(lambda paths: [checked_path(path) for path in paths])]


class ApprovalRuleKeys(FileKeys):
    tools: Texts = key("The rule applies only to these tools. Give slugs, which may contain wildcards.", [])
    writes: bool = key("The rule applies only to tools that are not read-only.", False)
    destructive: bool = key("The rule applies only to tools that may delete or overwrite data.", False)
    tags: Texts = key("The rule applies only to tools that have one of these tags.", [])
    when: Expression | None = key(
        "A JMESPath condition. The rule applies only to calls whose final arguments meet it."
    )
    approvers: Texts = key(
        "The names of the people who may approve. Wildcards work. By default, any approver or admin may.", []
    )

    @model_validator(mode="after")
    def _says_what_it_guards(self) -> Self:
        guarding = ("tools", "writes", "destructive", "tags", "when")
        for name in (name for name in sorted(self.model_fields_set) if not getattr(self, name)):
            raise ValueError(f"`{name}` is false or empty, so it has no effect. Leave it out")
        if self.model_fields_set.isdisjoint(guarding):
            raise ValueError(f"say which calls need approval, with one of {', '.join(guarding)}")
        return self


def _entry(value: Any, check: Callable[[Any], Any]) -> Any:
    """Left to pydantic, a mistake would be reported once for each of the two forms."""
    if isinstance(value, bool) or not isinstance(value, dict | str | int | float):
        raise ValueError("expected a tool's slug, or a rule such as {writes: true}")
    return ApprovalRuleKeys.model_validate(value) if isinstance(value, dict) else check(value)


Approvals = Annotated[
    list[Annotated[Text | ApprovalRuleKeys, WrapValidator(_entry)]],
    BeforeValidator(
        written_entries,
        json_schema_input_type=list[Text | ApprovalRuleKeys] | Text | ApprovalRuleKeys,
    ),
]


class PaginateKeys(FileKeys):
    by: Literal["link", "page", "offset", "cursor"] | None = key("The API's style of pagination.")
    max_pages: int = key("The most pages to read.", 10, ge=1, le=1000)
    param: str | None = key(
        "The parameter that selects the page, or a dotted path into the body. Defaults to the value of `by`."
    )
    start: int | None = key(
        "The number of the first page (1 by default), or the first offset (0 by default)."
    )
    items: str | None = key(
        "The dotted path to the list of items. It is needed only if a reply has several lists."
    )
    next: str | None = key(
        "JMESPath to the next cursor or link. If that is in a header, write `header:Name`."
    )


class SendsKeys(FileKeys):
    model_config = {"serialize_by_alias": True}

    query: Values = key("Query parameters, under the names that the API uses.", {})
    json_: JsonValue = key("A JSON body.", alias="json")
    form: Values | None = key("A form body. Nested values are written with brackets, as `a[b]=c`.")
    text: str | None = key("A body of plain text.")


class AddedAppKeys(FileKeys):
    name: str = key("The app that this file is a copy of.", ...)
    base_url: str | None = key("The `--base-url` that the app was added with.")
    variables: dict[str, Text] = key("The `--var` values that the app was added with.", {})
    oauth: bool = key("Whether the app was added with `--oauth`.", False)


class _CommonToolKeys(FileKeys):
    toolkit: str | None = key("The toolkit that gives the tool its base URL, credential and version.")
    extends: str | None = key(
        "A tool to inherit from. Maps are merged key by key, and other values are replaced."
    )
    name: Text | None = key("A display name for people.")
    description: Text | None = key("What the tool does and when to use it. The model reads this.")
    parameters: JsonValue = key(
        "The tool's arguments: a list of rows such as `{name: id, type: integer}`, a JSON Schema, or an "
        "OpenAPI parameter list."
    )
    request_body: JsonValue = key("An OpenAPI request body.")
    api: JsonValue = key(
        "The request, as `GET /path` or with a full URL. A map of named requests runs them concurrently."
    )
    sends: SendsKeys | None = key(
        "A template for the request's query and body. Each `{{ JMESPath }}` in it reads from the arguments."
    )
    request_changes: Values | None = key(
        "With `extends`: changes to the inherited request. Give only what differs."
    )
    headers: Annotated[dict[str, Text | None], BeforeValidator(as_map), AfterValidator(_constants)] = key(
        "Constant headers for this tool's requests. The toolkit's headers and its credential take precedence.",
        {},
    )
    paginate: PaginateKeys | None = key("Pagination: read all pages of a list, and join them.")
    fails_when: Expression | None = key(
        "A JMESPath condition. A 2xx reply that meets it counts as a failure."
    )
    error_from: Expression | None = key("JMESPath to the error message in a failed reply.")
    handler: Code | None = key(
        "A function that produces the result, as `_file.py:function`. "
        "It is called as handler(results, args, ctx)."
    )
    preprocess: Code | None = key(
        "A function that changes the arguments, as `_file.py:function`. It is called as preprocess(args, ctx)."
    )
    postprocess: Code | None = key(
        "A function that changes the result, as `_file.py:function`. "
        "It is called as postprocess(result, args, ctx)."
    )
    mapping: JsonValue = key("A JMESPath expression, or a map of them, that trims the reply.")
    template: str | None = key(
        "A Jinja template that can use `response` and `args`. Its output becomes the result."
    )
    status_messages: Texts = key(
        "Messages to show while the tool runs. Each is a Jinja template that can use `args`.", []
    )
    args_fixture: dict[str, JsonValue] | None = key("The arguments that `test-tool` uses.")
    options: Values = key("Values that the tool's code can read from `ctx.options`.", {})
    fixed: Values = key("Arguments that are set here and hidden from the model.", {})
    bound: Annotated[dict[str, Fact | None], BeforeValidator(as_map)] = key(
        "Arguments that are set to the caller's `user_id`, `user.email` or `account.VARIABLE`.", {}
    )
    redact: Paths = key(
        "Dotted paths whose values are masked in results, the log and recordings. `*` matches any key or item.",
        [],
    )
    log_payloads: bool | None = key(
        "If false, the log records that the tool ran, but not its arguments, reply or result."
    )
    secrets: Texts = key("The secrets that the tool's code may read from `ctx.secrets`.", [])
    tags: Texts = key("Labels for filtering tools.", [])
    keywords: Texts = key("Extra words and phrases that help search find the tool.", [])
    scopes: Texts = key("The OAuth scopes that the tool needs.", [])
    important: bool = key("Marks the tool as one of its toolkit's main tools.", False)
    deprecated: bool = key("Marks the tool as deprecated.", False)
    enabled: bool = key("If false, the tool is hidden. Other tools can still extend it.", True)
    read_only: bool | None = key(
        "Whether the tool only reads. Defaults to true for GET requests with no Python."
    )
    destructive: bool | None = key(
        "Whether the tool may delete or overwrite data. Defaults to true for PUT, PATCH and DELETE."
    )
    idempotent: bool | None = key(
        "Whether repeating a call has no further effect. Defaults to true for GET, PUT and DELETE."
    )
    timeout: float | None = key("How many seconds a call may take.", gt=0, le=LONGEST_TIMEOUT)


class _CommonToolkitKeys(FileKeys):
    name: Text | None = key("A display name for people.")
    description: Text | None = key("What the toolkit is for.")
    logo: str | None = key("The path of a PNG, JPEG, GIF, WebP or SVG image, relative to this file.")
    base_url: Url | None = key("The API's base URL. It overrides every server that the spec lists.")
    imported_from: Url | None = key(
        "The URL that the spec was imported from. Relative server URLs resolve against it."
    )
    include: Texts = key(
        "Keep only these operations. Name each by its slug, as `GET /path` or as `tag:name`. Wildcards work.",
        [],
    )
    exclude: Texts = key("Leave out these operations. Name them as in `include`.", [])
    origins: Annotated[list[Url], BeforeValidator(as_list)] = key(
        "Other origins that the toolkit may send requests to.", []
    )
    allow_private: bool = key("Allow `origins` to be loopback or private addresses.", False)
    secret: str | None = key("The name of the secret that authenticates the toolkit's requests.")
    api_key: Annotated[ApiKeyKeys, BeforeValidator(as_map)] | None = key(
        "How to send the key of an account that connects with one, and how a person gets that key."
    )
    connect_check: ConnectCheck | None = key(
        "A read-only request, such as `GET /me`, that tests each new credential."
    )
    per_user: bool = key(
        "Make each call with the caller's own connected account, and never with another credential.", False
    )
    oauth: str | None = key("The name of the secret that holds the OAuth app through which users connect.")
    oauth_options: OAuthKeys | None = key(
        "The provider's OAuth settings. "
        "If the OAuth app's secret sets the same option, the secret takes precedence."
    )
    certificate: str | None = key("The name of a client-certificate secret to present with every request.")
    extra_secrets: Texts = key(
        "The names of other secrets to send with every request, in addition to the main credential.", []
    )
    fails_when: Expression | None = key("The default `fails_when` for the toolkit's tools.")
    error_from: Expression | None = key("The default `error_from` for the toolkit's tools.")
    require_approval: Approvals = key(
        "The toolkit's calls that need approval, whoever makes them: slugs, wildcards or rules.", []
    )
    redact: Paths = key("Paths to `redact` for all the toolkit's tools, in addition to each tool's own.", [])
    log_payloads: bool = key("The default `log_payloads` for the toolkit's tools.", True)
    headers: Annotated[dict[str, Text], BeforeValidator(as_map), AfterValidator(_headers)] = key(
        "Headers to send with every request. `${NAME}` is read from the environment at call time, and masked.",
        {},
    )
    variables: Annotated[dict[str, VariableValue], BeforeValidator(as_map)] = key(
        "Values for each `{name}` in the toolkit's URLs and headers. "
        "Give a constant, or define a variable that has a value for each account.",
        {},
    )


def _with_sources(name: str, common: type[FileKeys], which: str) -> Any:
    """The keys that every toolkit or tool has, and the one that each source adds."""
    added: Json = {}
    for source in SOURCES.all.values():
        if own := getattr(source, which):
            kind, description = source.key_types()[own]
            added[own] = (kind | None, key(description))
    return create_model(name, __base__=common, **added)


if TYPE_CHECKING:
    ToolKeys = _CommonToolKeys
    ToolkitKeys = _CommonToolkitKeys
else:
    ToolKeys = _with_sources("ToolKeys", _CommonToolKeys, "tool_key")
    ToolkitKeys = _with_sources("ToolkitKeys", _CommonToolkitKeys, "toolkit_key")


class ToolFile(FileKeys):
    """A Toolcrib tool file."""

    schema_: str | None = key("The JSON Schema of this file, for editors.", alias="$schema")
    app: AddedAppKeys | None = key(
        "Marks the copy that `toolcrib add` made. Other files may change its keys."
    )
    toolkits: Annotated[dict[str, ToolkitKeys], BeforeValidator(as_map)] = key("Toolkits, by slug.", {})
    tools: Annotated[dict[str, ToolKeys], BeforeValidator(as_map)] = key("Tools, by slug.", {})
    triggers: Annotated[dict[str, TriggerKeys], BeforeValidator(as_map)] = key("Triggers, by slug.", {})


class EnvironmentKeys(FileKeys):
    toolkits: Annotated[dict[str, ToolkitKeys], BeforeValidator(as_map)] = key(
        "The keys to override for each toolkit, by slug.", {}
    )


class Environments(FileKeys):
    environments: dict[str, Annotated[EnvironmentKeys, BeforeValidator(as_map)]]


class AgentFile(FileKeys):
    """A Toolcrib agent."""

    schema_: str | None = key("The JSON Schema of this file, for editors.", alias="$schema")
    description: Text | None = key("What the agent is for. It is shown to people, not to the model.")
    instructions: Text | None = key("Instructions for the model. MCP clients and `chat` receive them.")
    tools: Texts = key(
        "The tools that the agent may call. Give slugs, which may contain the wildcards * and ?.", []
    )
    optional_tools: Texts = key(
        "Like `tools`, but an entry does not have to match a tool in the files. "
        "Use it for tools that a program adds with `register`.",
        [],
    )
    triggers: Texts = key(
        "The triggers that the agent may enable and wait for. Give slugs, which may contain wildcards.", []
    )
    users: Texts = key("The users who may sign in to the agent from an MCP client. Wildcards work.", [])
    enabled: bool = key("If false, the agent is disabled and has no tools.", True)
    read_only: bool = key("Give the agent only tools that are read-only.", False)
    allowed_domains: Texts = key(
        "The domains that `http_request` and `ctx.http` may reach. An empty list allows none.", []
    )
    allowed_paths: Texts = key(
        "The paths that the file tools and `ctx.files` may access. An empty list allows none.", []
    )
    fixed: Values = key(
        "Argument values that are set in every tool that has the argument, and hidden from the model.", {}
    )
    bound: Annotated[dict[str, Fact], BeforeValidator(as_map)] = key(
        "Like `fixed`, but the value is the caller's `user_id`, `user.email` or `account.VARIABLE`.", {}
    )
    require_approval: Approvals = key("Calls that need approval: slugs, wildcards or rules.", [])
    self_approval: bool = key(
        "Let users approve their own calls. MCP clients then ask the user for approval.", False
    )
    rate_limit: Annotated[Text, AfterValidator(_rate)] | None = key(
        "The most calls that each user may make, such as `60/minute`."
    )
    discovery: bool = key(
        "Give the model a few meta tools that search and call tools, instead of every tool.", False
    )
    code_mode: bool = key(
        "Add the tool `run_code`, with which the model can write Python that calls the agent's tools.", False
    )
    max_name_length: int | None = key(
        "The longest tool name to give MCP clients. A tool with a longer slug gets a shortened name.",
        ge=20,
        le=64,
    )
    max_output_bytes: int | None = key(
        "The most bytes of one result that the model gets. A larger result is truncated.", ge=1024
    )
    toolkit_versions: dict[str, str] = key("Pin toolkits to versions, as a map from toolkit to version.", {})
    proxy: dict[str, Annotated[list[Method], BeforeValidator(as_list)]] = key(
        "Allow raw `proxy` requests, as a map from toolkit to HTTP methods.", {}
    )
