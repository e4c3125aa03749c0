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
                f"{name!r} cannot be sent as a header: it holds a line break or a stray character"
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
    tools: Texts = key("Only these tools: slugs, with wildcards.", [])
    writes: bool = key("Only tools that are not read-only.", False)
    destructive: bool = key("Only tools that may delete or overwrite.", False)
    tags: Texts = key("Only tools with one of these tags.", [])
    when: Expression | None = key("Only calls for whose final arguments this JMESPath holds.")
    approvers: Texts = key("Who may approve: names, with wildcards. By default any approver or admin.", [])

    @model_validator(mode="after")
    def _says_what_it_guards(self) -> Self:
        guarding = ("tools", "writes", "destructive", "tags", "when")
        for name in (name for name in sorted(self.model_fields_set) if not getattr(self, name)):
            raise ValueError(f"`{name}` is false or empty, which narrows nothing. Leave it out")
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
    by: Literal["link", "page", "offset", "cursor"] | None = key("How the API names its next page.")
    max_pages: int = key("The most pages to read.", 10, ge=1, le=1000)
    param: str | None = key(
        "The parameter that moves, or a dotted path into the body. By default named as `by`."
    )
    start: int | None = key("The first page (1 by default) or offset (0).")
    items: str | None = key("The dotted path to the list, where a reply is an object with several.")
    next: str | None = key("JMESPath to the next cursor or link, or `header:Name` for one in a header.")


class SendsKeys(FileKeys):
    model_config = {"serialize_by_alias": True}

    query: Values = key("Query parameters, by their names on the wire.", {})
    json_: JsonValue = key("A JSON body.", alias="json")
    form: Values | None = key("A form body. What is nested is written with brackets, as `a[b]=c`.")
    text: str | None = key("A body of plain text.")


class AddedAppKeys(FileKeys):
    name: str = key("The app that this file is a copy of.", ...)
    base_url: str | None = key("The `--base-url` that it was added with.")
    variables: dict[str, Text] = key("The `--var` values that it was added with.", {})
    oauth: bool = key("Whether it was added with `--oauth`.", False)


class _CommonToolKeys(FileKeys):
    toolkit: str | None = key("The toolkit whose base URL, credential and version it shares.")
    extends: str | None = key("A tool to start from. Maps are merged key by key; all else is replaced.")
    name: Text | None = key("A title for people.")
    description: Text | None = key("What it does and when to use it, for the model.")
    parameters: JsonValue = key("A JSON Schema, short rows, or an OpenAPI parameter list.")
    request_body: JsonValue = key("An OpenAPI request body.")
    api: JsonValue = key("`GET /path`, a full URL, or a map of named requests that run side by side.")
    sends: SendsKeys | None = key("The query and the body, where `{{ JMESPath }}` reads the arguments.")
    request_changes: Values | None = key("With `extends`: only what differs from the inherited request.")
    headers: Annotated[dict[str, Text | None], BeforeValidator(as_map), AfterValidator(_constants)] = key(
        "Constant headers of this tool's requests. Those of its toolkit and credential win.", {}
    )
    paginate: PaginateKeys | None = key("Read further pages and join their lists.")
    fails_when: Expression | None = key("JMESPath that holds for a 2xx reply that is a failure.")
    error_from: Expression | None = key("JMESPath to the message in a reply that is a failure.")
    handler: Code | None = key("`_file.py:function`, called as handler(results, args, ctx).")
    preprocess: Code | None = key("`_file.py:function`, called as preprocess(args, ctx).")
    postprocess: Code | None = key("`_file.py:function`, called as postprocess(result, args, ctx).")
    mapping: JsonValue = key("A JMESPath expression, or a map of them, that trims the reply.")
    template: str | None = key("Jinja over `response` and `args`. Its text is the result.")
    status_messages: Texts = key("Jinja over `args`, shown while the tool runs.", [])
    args_fixture: dict[str, JsonValue] | None = key("The arguments that `test-tool` uses.")
    options: Values = key("Values for the tool's code, as `ctx.options`.", {})
    fixed: Values = key("Arguments that are set here and hidden from the model.", {})
    bound: Annotated[dict[str, Fact | None], BeforeValidator(as_map)] = key(
        "Arguments that are set to the caller's `user_id`, `user.email` or `account.VARIABLE`.", {}
    )
    redact: Paths = key("Dotted paths, with `*`, whose values are masked wherever they would show.", [])
    log_payloads: bool | None = key("False: the log keeps that it ran, and no arguments, reply or result.")
    secrets: Texts = key("The secrets that the tool's code may read from `ctx.secrets`.", [])
    tags: Texts = key("Labels to filter by.", [])
    keywords: Texts = key("Further words and phrases by which search finds it.", [])
    scopes: Texts = key("The OAuth scopes that it needs.", [])
    important: bool = key("Marks one of a toolkit's main tools.", False)
    deprecated: bool = key("Marks a tool that is on its way out.", False)
    enabled: bool = key("False hides it. Other tools may still extend it.", True)
    read_only: bool | None = key("It changes nothing. By default true for GET requests with no Python.")
    destructive: bool | None = key("It may delete or overwrite. By default true for PUT, PATCH and DELETE.")
    idempotent: bool | None = key("A repeat has no further effect. By default true for GET, PUT and DELETE.")
    timeout: float | None = key("Seconds that a call may take.", gt=0, le=LONGEST_TIMEOUT)


class _CommonToolkitKeys(FileKeys):
    name: Text | None = key("A title for people.")
    description: Text | None = key("What the toolkit is for.")
    logo: str | None = key("A PNG, JPEG, GIF, WebP or SVG file, relative to this one.")
    base_url: Url | None = key("Where requests go. It replaces every server that the description names.")
    imported_from: Url | None = key(
        "The URL that the description came from. Relative servers resolve against it."
    )
    include: Texts = key("Keep only these operations: slugs, `GET /path` or `tag:name`, with wildcards.", [])
    exclude: Texts = key("Leave these operations out, named as in `include`.", [])
    origins: Annotated[list[Url], BeforeValidator(as_list)] = key("Further origins that it may reach.", [])
    allow_private: bool = key("Let `origins` be loopback or private addresses.", False)
    secret: str | None = key("The secret that its requests carry.")
    api_key: Annotated[ApiKeyKeys, BeforeValidator(as_map)] | None = key(
        "Where a key goes when someone connects with one, and how to get it."
    )
    connect_check: ConnectCheck | None = key("A harmless request that tries each new credential: `GET /me`.")
    per_user: bool = key("Use the caller's own connected account, and never another credential.", False)
    oauth: str | None = key("The secret that holds the OAuth application through which users connect.")
    oauth_options: OAuthKeys | None = key("How the provider does OAuth. What that secret sets itself wins.")
    certificate: str | None = key("A secret of the type client-certificate, presented with every request.")
    extra_secrets: Texts = key("Further secrets that every request carries, beside its credential.", [])
    fails_when: Expression | None = key("`fails_when` for each of its tools that has none of its own.")
    error_from: Expression | None = key("`error_from` for each of its tools that has none of its own.")
    require_approval: Approvals = key("Its calls that need approval, whoever makes them.", [])
    redact: Paths = key("`redact` for each of its tools, besides their own.", [])
    log_payloads: bool = key("`log_payloads` for each of its tools that has none of its own.", True)
    headers: Annotated[dict[str, Text], BeforeValidator(as_map), AfterValidator(_headers)] = key(
        "Sent with every request. `${NAME}` is read from the environment at call time, and masked.", {}
    )
    variables: Annotated[dict[str, VariableValue], BeforeValidator(as_map)] = key(
        "For each `{name}` in its URLs and headers: a value, or the keys of a variable that each account has.",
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
    toolkits: Annotated[dict[str, ToolkitKeys], BeforeValidator(as_map)] = key("Toolkits' keys, by slug.", {})


class Environments(FileKeys):
    environments: dict[str, Annotated[EnvironmentKeys, BeforeValidator(as_map)]]


class AgentFile(FileKeys):
    """A Toolcrib agent."""

    schema_: str | None = key("The JSON Schema of this file, for editors.", alias="$schema")
    description: Text | None = key("What the agent is for, for people.")
    instructions: Text | None = key("Guidance for the model. MCP clients and `chat` are given it.")
    tools: Texts = key("The allowlist: slugs, with the wildcards * and ?.", [])
    optional_tools: Texts = key("Further entries that need match no file, such as tools from `register`.", [])
    triggers: Texts = key("The triggers that it may enable and wait for: slugs, with wildcards.", [])
    users: Texts = key("Who may sign in to it with an MCP client: user names, with wildcards.", [])
    enabled: bool = key("False: no tools at all.", True)
    read_only: bool = key("Offer only tools that change nothing.", False)
    allowed_domains: Texts = key("For `http_request` and `ctx.http`. Empty allows none.", [])
    allowed_paths: Texts = key("For the file tools and `ctx.files`. Empty allows none.", [])
    fixed: Values = key("Arguments that are set for each of its tools that has them.", {})
    bound: Annotated[dict[str, Fact], BeforeValidator(as_map)] = key(
        "Like `fixed`, but set to the caller's `user_id`, `user.email` or `account.VARIABLE`.", {}
    )
    require_approval: Approvals = key("Calls that need approval: slugs, wildcards or rules.", [])
    self_approval: bool = key("Let users approve their own calls, which MCP clients then ask them to.", False)
    rate_limit: Annotated[Text, AfterValidator(_rate)] | None = key(
        "The most calls for each user, as `60/minute`."
    )
    discovery: bool = key("Show a model a few meta tools, which find and call the rest.", False)
    code_mode: bool = key("Let a model write Python that calls its tools, with `run_code`.", False)
    max_name_length: int | None = key(
        "MCP clients get a shorter name for each tool whose slug is longer.", ge=20, le=64
    )
    max_output_bytes: int | None = key("The most that the model reads of one result.", ge=1024)
    toolkit_versions: dict[str, str] = key("The version to use of each toolkit named.", {})
    proxy: dict[str, Annotated[list[Method], BeforeValidator(as_list)]] = key(
        "The methods with which it may use `proxy`, by toolkit.", {}
    )
