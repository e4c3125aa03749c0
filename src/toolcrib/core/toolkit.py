"""A toolkit: tools that share a base URL, a credential and a version."""

from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from toolcrib.core.approval_rules import ApprovalEntries
from toolcrib.core.tool import Json, Tool
from toolcrib.core.trigger import Trigger
from toolcrib.core.variables import Variable

IMPORTED_DESCRIPTION = "_openapi.json"
OWN_SCHEME = "toolcrib:api_key"  # among `security_schemes`, the one that the key `api_key` makes
LOGO_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def scoped(owner: str | None, name: str) -> str:
    """A name that is unique across owners. Slugs hold no slash, so the two parts cannot blur."""
    return name if owner is None else f"{owner}/{name}"


class McpServer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Either a URL, or a command to start."""

    url: str | None = None
    command: tuple[str, ...] = ()
    env: dict[str, str] = {}  # `${NAME}` is filled in at call time
    cwd: str | None = None
    oauth: bool = False  # accounts sign in where the server says


class Toolkit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    slug: str
    name: str = ""
    description: str = ""
    owner: str | None = None
    source: str = ""  # the file that declares it
    in_portal: bool = False
    version: str = ""

    base_url: str | None = None
    plain_base_url: str | None = None  # as it is with no environment, where one moved it
    mcp: McpServer | None = None
    kind: str = ""  # its source, where that is neither of the two above
    settings: Any = None  # that source's key, as it was written
    has_program: bool = False  # that source runs something on this machine
    origins: tuple[str, ...] = ()  # every origin that it may reach; one may hold an account's `{variable}`
    private_origins: tuple[str, ...] = ()  # those of them that may be loopback or private

    secret: str | None = None
    secret_owner: str | None = None  # whose `secret` and `oauth` they are; None is the organization
    per_user: bool = False
    oauth: str | None = None  # the secret that holds the OAuth application
    oauth_options: Json = {}  # fields of that application, where its secret has none of its own
    certificate: str | None = None  # the secret that holds a client certificate
    extra_secrets: tuple[str, ...] = ()  # sent beside the call's credential
    variables: dict[str, Variable] = {}
    headers: dict[str, str] = {}  # `${NAME}` is filled in at call time
    security_schemes: dict[str, Json] = {}  # from the description, in OpenAPI 3 form
    connect_check: Json = {}  # the harmless request that tries a new credential
    joint_schemes: tuple[str, ...] = ()  # those of `security_schemes` that a request needs together

    require_approval: ApprovalEntries = ()  # for every caller
    redact: tuple[str, ...] = ()  # for each of its tools, besides their own
    log_payloads: bool = True

    logo: str | None = None  # a key of `files`
    openapi: str | None = None  # a key of `files`
    files: dict[str, str] = {}  # path -> content hash, of all that its tools need to run
    authored: str | None = None  # the hash of an archive of the files that declare it, for export
    tools: tuple[Tool, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    disabled: tuple[str, ...] = ()  # slugs in lower case that are switched off, in every version

    @property
    def id(self) -> str:
        return scoped(self.owner, self.slug)

    @property
    def no_auth(self) -> bool:
        return not (self.secret or self.per_user or self.uses_oauth)

    @property
    def takes_key(self) -> bool:
        """Whether its file says where a key goes."""
        return OWN_SCHEME in self.security_schemes

    @property
    def uses_oauth(self) -> bool:
        return bool(self.oauth or (self.mcp and self.mcp.oauth))

    @property
    def further_secrets(self) -> tuple[str, ...]:
        """Those that go with every call, whoever's credential it has."""
        return (self.certificate, *self.extra_secrets) if self.certificate else self.extra_secrets

    @property
    def secret_names(self) -> tuple[str, ...]:
        return (*filter(None, (self.secret, self.oauth)), *self.further_secrets)

    @property
    def scopes(self) -> list[str]:
        """The OAuth scopes that its tools need."""
        return list(dict.fromkeys(scope for tool in self.tools for scope in tool.scopes))

    @property
    def source_name(self) -> str:
        return self.kind or ("mcp" if self.mcp else "http")

    @property
    def base_origin(self) -> str:
        """The scheme and host of its base URL, spelt as its endpoints spell them."""
        url = urlsplit(self.base_url or "")
        return f"{url.scheme}://{url.netloc}" if url.netloc else ""

    @property
    def base_path(self) -> str:
        return (self.base_url or "").removeprefix(self.base_origin)

    @property
    def plain_base_path(self) -> str:
        return self.base_path if self.plain_base_url is None else urlsplit(self.plain_base_url).path

    @property
    def blobs(self) -> list[str]:
        """The hash of every file that is stored with it."""
        return [*self.files.values(), *filter(None, [self.authored])]

    def runs_code(self, tool: Tool | None = None) -> bool:
        """Whether calling this tool, or with none any of its tools, runs code on this machine."""
        starts_program = self.has_program or bool(self.mcp and self.mcp.command)
        return starts_program or any(each.code for each in ((tool,) if tool else self.tools))

    def __repr__(self) -> str:
        return f"Toolkit({self.id!r}, version={self.version!r}, tools={len(self.tools)})"
