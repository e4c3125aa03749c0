"""A toolkit: tools that share a base URL, a credential and a version."""

from msgspec import Struct

from toolcrib.core.tool import Json, Tool


def scoped(owner: str | None, name: str) -> str:
    """A name that is unique across owners. Slugs hold no slash, so the two parts cannot blur."""
    return name if owner is None else f"{owner}/{name}"


class McpServer(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Either a URL, or a command to start."""

    url: str | None = None
    command: tuple[str, ...] = ()
    env: dict[str, str] = {}  # `${NAME}` is filled in at call time
    cwd: str | None = None


class Toolkit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    slug: str
    name: str = ""
    description: str = ""
    owner: str | None = None
    source: str = ""  # the file that declares it
    in_portal: bool = False
    version: str = ""

    base_url: str | None = None
    mcp: McpServer | None = None
    origins: tuple[str, ...] = ()  # every origin that it may reach
    private_origins: tuple[str, ...] = ()  # those of them that may be loopback or private

    secret: str | None = None
    secret_owner: str | None = None  # whose `secret` and `oauth` they are; None is the organization
    per_user: bool = False
    oauth: str | None = None  # the secret that holds the OAuth application
    headers: dict[str, str] = {}  # `${NAME}` is filled in at call time
    security_schemes: dict[str, Json] = {}  # from the description, in OpenAPI 3 form

    logo: str | None = None  # a key of `files`
    openapi: str | None = None  # a key of `files`
    files: dict[str, str] = {}  # path -> content hash, of all that its tools need to run
    tools: tuple[Tool, ...] = ()
    disabled: tuple[str, ...] = ()  # slugs in lower case that are switched off, in every version

    @property
    def id(self) -> str:
        return scoped(self.owner, self.slug)

    @property
    def no_auth(self) -> bool:
        return not (self.secret or self.per_user or self.oauth)

    def __repr__(self) -> str:
        return f"Toolkit({self.id!r}, version={self.version!r}, tools={len(self.tools)})"
