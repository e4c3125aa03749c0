"""A ready app as it is listed, and what someone chooses when they add it."""

from msgspec import Struct


class AppInfo(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    description: str
    category: str
    tools: list[str]
    triggers: list[str]
    descriptions: dict[str, str]  # of the tools and triggers
    base_url: str
    variables: dict[str, str]  # each with its description
    key_help: str  # empty where the service gives out no keys
    oauth_help: str  # empty where it has no OAuth
    self_hosted_help: str
    first_call: str
    import_commands: list[str]  # which import the vendor's whole spec beside it
    checked_against: str


class AppChoices(Struct, frozen=True, kw_only=True):
    """What is left out stays as it was when the app was last added."""

    base_url: str | None = None
    variables: dict[str, str] = {}
    oauth: bool | None = None
    per_user: bool | None = None


def key_variable(slug: str) -> str:
    """The environment variable in which `toolcrib mcp --app` looks for a key."""
    return f"{slug.upper().replace('-', '_')}_TOKEN"
