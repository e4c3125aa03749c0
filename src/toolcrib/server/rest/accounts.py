"""Connected accounts. No route gives a credential back."""

from typing import Any, Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from toolcrib.app.connecting import Connecting
from toolcrib.core.auth_schemes import CALLBACK_PATH, scheme_of_kind
from toolcrib.core.errors import ForbiddenError
from toolcrib.core.records import AuthConfig, Secret
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.connect import connect_url
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Commas, Done, Name, Page, Paged, Strict, Url, iso

router = APIRouter(tags=["connected accounts"], route_class=Route)


class ConfigId(Strict):
    id: Name


class ConnectionOptions(Strict):
    user_id: Name | None = Field(None, min_length=1, description="Required, unless `organization` is true.")
    organization: bool = Field(
        False, description="Connect the organization's account. This needs an admin key."
    )
    variables: Json = Field({}, description="This account's values for the toolkit's variables.")
    callback_url: Url | None = Field(
        None, description="The URL that the user's browser is redirected to afterwards."
    )
    alias: Name | None = None

    @model_validator(mode="after")
    def _has_one_owner(self) -> Self:
        if (self.user_id is None) != self.organization:
            raise ValueError("give user_id, or else `organization: true`")
        return self


class Connection(ConnectionOptions):
    state: Json | None = Field(None, description="`{authScheme, val}`, where `val` holds the key or token.")


class NewAccount(Strict):
    auth_config: ConfigId | None = None
    toolkit_slug: Name | None = Field(
        None,
        description="Use this instead of an auth config, to connect with the toolkit's own auth settings.",
    )
    connection: Connection


class NewLink(ConnectionOptions):
    auth_config_id: Name | None = None
    toolkit_slug: Name | None = Field(
        None,
        description="Use this instead of an auth config, to connect with the toolkit's own auth settings.",
    )


class NewStatus(Strict):
    enabled: bool


class NewCredential(Strict):
    state: Json = Field(description="`{authScheme, val}`, where `val` holds the new key, token or password.")


class NewAlias(Strict):  # generated clients know it by this name
    alias: Name | None = None
    connection: NewCredential | None = None


class Refresh(Strict):
    redirect_url: Url | None = Field(
        None, description="The URL that the user's browser is redirected to afterwards."
    )
    validate_credentials: bool | None = Field(
        None, description="Accepted for Composio's clients, and ignored."
    )


class AccountShown(BaseModel):
    id: str
    status: str
    status_reason: str | None
    user_id: str
    alias: str | None
    kind: str = Field(description="The type of the account's secret.")
    is_disabled: bool
    created_at: str
    updated_at: str
    toolkit: dict[str, str]
    auth_config: Json
    state: Json
    data: Json = {}
    params: Json = {}
    variables: dict[str, str] = {}


class AccountChanged(AccountShown):
    success: bool = True


class Refreshed(BaseModel):
    id: str
    status: str
    redirect_url: str


class Initiated(BaseModel):
    id: str
    status: str
    redirect_url: str | None
    connectionData: Json


class Link(BaseModel):
    connected_account_id: str
    redirect_url: str
    link_token: str
    expires_at: str


def _configs(api: ApiRequest) -> dict[str | None, AuthConfig]:
    return {config.id: config for config in api.app.auth_configs.list(api.principal)}


def _shown(account: Secret, configs: dict[str | None, AuthConfig]) -> AccountShown:
    config = configs.get(account.auth_config_id)
    scheme = config.scheme if config else scheme_of_kind(account.kind)
    # Composio's TypeScript client warns of an active OAuth account that has no token.
    withheld = {"access_token": "REDACTED"} if scheme == "OAUTH2" else {}
    return AccountShown(
        id=account.id,
        status=account.status,
        status_reason=account.status_reason,
        user_id=account.owner or "",
        alias=account.alias,
        kind=account.kind,
        is_disabled=account.status == "INACTIVE",
        created_at=iso(account.created_at),
        updated_at=iso(account.updated_at),
        toolkit={"slug": (account.toolkit or account.name).rpartition("/")[2]},
        auth_config={
            "id": account.auth_config_id or "",
            "auth_scheme": scheme,
            "is_composio_managed": config.managed if config else True,
            "is_disabled": bool(config and not config.enabled),
        },
        state={"authScheme": scheme, "val": {**account.variables, "status": account.status, **withheld}},
        variables=account.variables,
    )


def _connect(
    api: ApiRequest, config_id: str | None, slug: str | None, asked: ConnectionOptions, **more: Any
) -> Connecting:
    principal, callback_url = api.acting_as(asked.user_id), asked.callback_url or None
    if asked.organization and principal.user_id:
        raise ForbiddenError("This key is bound to a user, so it cannot connect the organization's account.")
    more |= {"alias": asked.alias, "callback_url": callback_url, "variables": asked.variables}
    return api.app.accounts.connect(principal, slug, auth_config_id=config_id, **more)


@router.get("/connected_accounts")
def list_connected_accounts(
    api: Api,
    paging: Paged,
    user_ids: Commas = None,
    auth_config_ids: Commas = None,
    toolkit_slugs: Commas = None,
    statuses: Commas = None,
    connected_account_ids: Commas = None,
    order_by: Literal["created_at", "updated_at"] = "created_at",
    order_direction: Literal["asc", "desc"] = "desc",
) -> Page[AccountShown]:
    """List the accounts that match every filter."""
    found, total = api.app.accounts.page(
        api.principal,
        paging.window(order_by, descending=order_direction == "desc"),
        user_ids or (),
        toolkits=toolkit_slugs and [slug.lower() for slug in toolkit_slugs],
        auth_config_ids=auth_config_ids,
        ids=connected_account_ids,
        statuses=statuses and [status.upper() for status in statuses],
    )
    configs = _configs(api)
    return paging.page_of_window(
        found, total, lambda each: (getattr(each, order_by), each.id), lambda each: _shown(each, configs)
    )


@router.post("/connected_accounts", status_code=201)
def create_connected_account(api: Api, asked: NewAccount) -> Initiated:
    """Connect an account. With a key or token it is active at once. Otherwise send the user to
    `redirect_url`.
    """
    state, config = asked.connection.state or {}, asked.auth_config
    begun = _connect(
        api,
        config.id if config else None,
        asked.toolkit_slug,
        asked.connection,
        data=state,
        redirect_uri=api.base_url + CALLBACK_PATH,
    )
    status = begun.account.status
    url = None if status == "ACTIVE" else begun.provider_url or connect_url(api.base_url, begun.link_token)
    details = {"authScheme": begun.scheme, "val": {"status": status} | ({"redirectUrl": url} if url else {})}
    return Initiated(id=begun.account.id, status=status, redirect_url=url, connectionData=details)


@router.post("/connected_accounts/link", status_code=201)
def create_connect_link(api: Api, asked: NewLink) -> Link:
    """Create a link where the user enters a key or signs in with OAuth. It works once, for 15 minutes."""
    begun = _connect(api, asked.auth_config_id, asked.toolkit_slug, asked)
    url, expires_at = connect_url(api.base_url, begun.link_token), iso(begun.account.expires_at or 0)
    return Link(
        connected_account_id=begun.account.id,
        redirect_url=url,
        link_token=begun.link_token,
        expires_at=expires_at,
    )


@router.get("/connected_accounts/{id}")
def get_connected_account(api: Api, id: str) -> AccountShown:
    """Get one account, with its status."""
    return _shown(api.app.accounts.get(api.principal, id), _configs(api))


@router.patch("/connected_accounts/{id}")
def update_connected_account(api: Api, id: str, asked: NewAlias) -> AccountChanged:
    """Change an account's alias, its credential, or both."""
    account = api.app.accounts.update(api.principal, id, asked.connection.state) if asked.connection else None
    if account is None or "alias" in asked.model_fields_set:
        account = api.app.accounts.set_alias(api.principal, id, asked.alias)
    return AccountChanged(**dict(_shown(account, _configs(api))))


@router.post("/connected_accounts/{id}/refresh")
def refresh_connected_account(
    api: Api, id: str, asked: Refresh | None = None, redirect_url: Url | None = None
) -> Refreshed:
    """Create a link with which the user reconnects this account.

    The account keeps its id, and stays as it is until the user has finished.
    """
    again = api.app.accounts.link_again(api.principal, id, (asked and asked.redirect_url) or redirect_url)
    return Refreshed(
        id=id, status=again.account.status, redirect_url=connect_url(api.base_url, again.link_token)
    )


@router.patch("/connected_accounts/{id}/status")
def set_connected_account_status(api: Api, id: str, asked: NewStatus) -> Done:
    """Disable an account, or enable it again."""
    api.app.accounts.set_enabled(api.principal, id, asked.enabled)
    return Done()


@router.post("/connected_accounts/{id}/revoke")
def revoke_connected_account(api: Api, id: str) -> AccountShown:
    """Erase an account's key and tokens, but keep its record.

    If the OAuth provider has a revocation URL, the token is revoked there too.
    """
    return _shown(api.app.accounts.revoke(api.principal, id), _configs(api))


@router.delete("/connected_accounts/{id}")
def delete_connected_account(api: Api, id: str) -> Done:
    """Delete an account."""
    api.app.accounts.delete(api.principal, id)
    return Done()
