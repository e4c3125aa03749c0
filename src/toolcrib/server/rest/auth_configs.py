"""Auth configs."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from toolcrib.core.auth_schemes import CALLBACK_PATH
from toolcrib.core.errors import UsageError
from toolcrib.core.records import AuthConfig, Window
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Commas, Done, Name, Page, Paged, Strict, iso, newest_first

router = APIRouter(tags=["auth configs"], route_class=Route)


class ToolkitSlug(Strict):
    slug: Name


class Unrestricted(Strict):
    tool_access_config: Json | None = Field(
        default=None, description="Must be empty. Use an agent to limit tools."
    )
    restrict_to_following_tools: list[str] | None = Field(default=None, description="Must be empty.")

    def refuse_restrictions(self) -> None:
        if any((self.tool_access_config or {}).values()) or self.restrict_to_following_tools:
            raise UsageError(
                "An auth config cannot limit tools. List the tools on an agent, and bind a key to that agent."
            )


class Settings(Unrestricted):
    type: Literal["use_custom_auth", "use_composio_managed_auth"] = "use_composio_managed_auth"
    name: Name | None = None
    authScheme: Name | None = None
    credentials: Json | None = Field(
        default=None, description="For OAUTH2: client_id, client_secret, scopes, authorize_url and token_url."
    )


class NewConfig(Strict):
    toolkit: ToolkitSlug
    auth_config: Settings = Settings()


class Change(Unrestricted):
    type: Literal["custom", "default"] | None = None
    name: Name | None = None


class ConfigShown(BaseModel):
    id: str
    uuid: str
    name: str
    type: str
    status: str
    toolkit: dict[str, str]
    auth_scheme: str
    is_composio_managed: bool
    no_of_connections: int
    created_at: str
    last_updated_at: str


class Created(BaseModel):
    toolkit: dict[str, str]
    auth_config: ConfigShown


def _shown(api: ApiRequest, config: AuthConfig) -> ConfigShown:
    return ConfigShown(
        id=config.id,
        uuid=config.id,
        name=config.name,
        type="default" if config.managed else "custom",
        status="ENABLED" if config.enabled else "DISABLED",
        toolkit={"slug": config.toolkit, "logo": ""},
        auth_scheme=config.scheme,
        is_composio_managed=config.managed,
        no_of_connections=api.app.accounts.page(api.principal, Window(limit=0), auth_config_ids=[config.id])[
            1
        ],
        created_at=iso(config.created_at),
        last_updated_at=iso(config.updated_at),
    )


@router.post("/auth_configs", status_code=201)
def create_auth_config(api: Api, asked: NewConfig) -> Created:
    """Create an auth config. One that holds an OAuth app needs an admin key."""
    settings, callback = asked.auth_config, api.base_url + CALLBACK_PATH
    settings.refuse_restrictions()
    application = {name: value for name, value in (settings.credentials or {}).items() if value}
    if (redirect := application.pop("oauth_redirect_uri", callback)) != callback:
        if "composio.dev/" in str(redirect):  # left over in a program that has moved here
            raise UsageError(
                f"The redirect URI must be {callback}, or a URL that forwards to it. "
                "Register it with the provider."
            )
        application["redirect_uri"] = redirect
    scheme = (settings.authScheme or "") if settings.type == "use_custom_auth" else None
    config = api.app.auth_configs.create(
        api.principal, asked.toolkit.slug, settings.name, scheme, application
    )
    return Created(toolkit={"slug": config.toolkit}, auth_config=_shown(api, config))


@router.get("/auth_configs")
def list_auth_configs(
    api: Api,
    paging: Paged,
    toolkit_slug: Commas = None,
    is_composio_managed: bool | None = None,
    search: str = "",
    show_disabled: bool = False,
) -> Page[ConfigShown]:
    """List the auth configs, newest first."""
    found = [
        config
        for config in api.app.auth_configs.list(api.principal)
        if (not toolkit_slug or config.toolkit in map(str.lower, toolkit_slug))
        and is_composio_managed in (None, config.managed)
        and search.lower() in f"{config.name} {config.id}".lower()
        and (config.enabled or show_disabled)
    ]
    return paging.page(found, lambda c: newest_first(c.created_at, c.id), lambda config: _shown(api, config))


@router.get("/auth_configs/{id}")
def get_auth_config(api: Api, id: str) -> ConfigShown:
    """Get one auth config. Its credentials are never returned."""
    return _shown(api, api.app.auth_configs.get(api.principal, id))


@router.patch("/auth_configs/{id}")
def update_auth_config(api: Api, id: str, asked: Change) -> Done:
    """Rename an auth config. To change its OAuth app, set the secret that is named after its id."""
    asked.refuse_restrictions()
    api.app.auth_configs.rename(api.principal, id, asked.name)
    return Done()


@router.patch("/auth_configs/{id}/{status}")
def set_auth_config_status(api: Api, id: str, status: Literal["ENABLED", "DISABLED"]) -> Done:
    """Enable or disable an auth config, together with its accounts."""
    api.app.auth_configs.set_enabled(api.principal, id, status == "ENABLED")
    return Done()


@router.delete("/auth_configs/{id}")
def delete_auth_config(api: Api, id: str) -> Done:
    """Delete an auth config, and revoke its accounts."""
    api.app.auth_configs.delete(api.principal, id)
    return Done()
