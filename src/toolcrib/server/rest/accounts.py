"""Connected accounts. No route gives a credential back."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from toolcrib.app.accounts import Connecting
from toolcrib.core.auth_schemes import scheme_of_kind
from toolcrib.core.records import AuthConfig, Secret
from toolcrib.core.tool import Json
from toolcrib.server.api_request import Api, ApiRequest
from toolcrib.server.connect import CALLBACK_PATH, connect_url
from toolcrib.server.rest.route import Route
from toolcrib.server.rest.shapes import Commas, Done, Name, Page, Paged, Strict, Url, iso

router = APIRouter(tags=["connected accounts"], route_class=Route)


class ConfigId(Strict):
    id: Name


class ConnectionOptions(Strict):
    user_id: Name = Field(min_length=1)
    callback_url: Url | None = Field(None, description="Where the user's browser goes at the end.")
    alias: Name | None = None


class Connection(ConnectionOptions):
    state: Json | None = Field(None, description="`{authScheme, val}`, where `val` holds the key or token.")


class NewAccount(Strict):
    auth_config: ConfigId | None = None
    toolkit_slug: Name | None = Field(None, description="In place of an auth config: the toolkit's own way.")
    connection: Connection


class NewLink(ConnectionOptions):
    auth_config_id: Name | None = None
    toolkit_slug: Name | None = Field(None, description="In place of an auth config: the toolkit's own way.")


class NewStatus(Strict):
    enabled: bool


class NewAlias(Strict):
    alias: Name | None = None


class AccountShown(BaseModel):
    id: str
    status: str
    status_reason: str | None
    user_id: str
    alias: str | None
    kind: str = Field(description="The type of its secret.")
    is_disabled: bool
    created_at: str
    updated_at: str
    toolkit: dict[str, str]
    auth_config: Json
    state: Json
    data: Json = {}
    params: Json = {}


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
        state={"authScheme": scheme, "val": {"status": account.status} | withheld},
    )


def _connect(
    api: ApiRequest, config_id: str | None, slug: str | None, asked: ConnectionOptions, **more: Any
) -> Connecting:
    principal, callback_url = api.acting_as(asked.user_id), asked.callback_url or None
    return api.app.accounts.connect(
        principal, slug, auth_config_id=config_id, alias=asked.alias, callback_url=callback_url, **more
    )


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
    """The accounts that pass every filter given."""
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
    """With a key or token it is active at once. Otherwise send the user to `redirect_url`."""
    state, config = asked.connection.state or {}, asked.auth_config
    given = state.get("val")
    has_credential = given and not (isinstance(given, dict) and given.keys() == {"status"})
    begun = _connect(
        api,
        config.id if config else None,
        asked.toolkit_slug,
        asked.connection,
        data=state if has_credential else None,
        redirect_uri=api.base_url + CALLBACK_PATH,
    )
    status = begun.account.status
    url = None if status == "ACTIVE" else begun.provider_url or connect_url(api.base_url, begun.link_token)
    details = {"authScheme": begun.scheme, "val": {"status": status} | ({"redirectUrl": url} if url else {})}
    return Initiated(id=begun.account.id, status=status, redirect_url=url, connectionData=details)


@router.post("/connected_accounts/link", status_code=201)
def create_connect_link(api: Api, asked: NewLink) -> Link:
    """A page where the user enters a key or goes through OAuth. It works once, for 15 minutes."""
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
    """One account, and its status."""
    return _shown(api.app.accounts.get(api.principal, id), _configs(api))


@router.patch("/connected_accounts/{id}")
def update_connected_account(api: Api, id: str, asked: NewAlias) -> AccountShown:
    """Change its alias."""
    return _shown(api.app.accounts.set_alias(api.principal, id, asked.alias), _configs(api))


@router.patch("/connected_accounts/{id}/status")
def set_connected_account_status(api: Api, id: str, asked: NewStatus) -> Done:
    """Disable it, or enable it again."""
    api.app.accounts.set_enabled(api.principal, id, asked.enabled)
    return Done()


@router.post("/connected_accounts/{id}/revoke")
def revoke_connected_account(api: Api, id: str) -> AccountShown:
    """Erase its key and tokens, and keep the record. The provider is not told."""
    return _shown(api.app.accounts.revoke(api.principal, id), _configs(api))


@router.delete("/connected_accounts/{id}")
def delete_connected_account(api: Api, id: str) -> Done:
    """Erase it."""
    api.app.accounts.delete(api.principal, id)
    return Done()
