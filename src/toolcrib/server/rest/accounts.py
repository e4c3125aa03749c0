"""Connected accounts. No route gives a credential back."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from toolcrib.core.errors import ConflictError, UsageError
from toolcrib.core.records import AuthConfig, Secret
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.auth_configs import AuthConfigs, scheme_of_kind
from toolcrib.credentials.links import connect_url
from toolcrib.credentials.schemes import connection_value
from toolcrib.server.asker import Asker, Asking
from toolcrib.server.connect import CALLBACK_PATH
from toolcrib.server.rest.shapes import Commas, Done, Name, Page, Paged, Strict, Url, iso, newest_first

router = APIRouter(tags=["connected accounts"])


class ConfigId(Strict):
    id: Name


class Connecting(Strict):
    user_id: Name = Field(min_length=1)
    callback_url: Url | None = Field(None, description="Where the user's browser goes at the end.")
    alias: Name | None = None


class Connection(Connecting):
    state: Json | None = Field(None, description="`{authScheme, val}`, where `val` holds the key or token.")


class NewAccount(Strict):
    auth_config: ConfigId | None = None
    toolkit_slug: Name | None = Field(None, description="In place of an auth config: the toolkit's own way.")
    connection: Connection


class NewLink(Connecting):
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


def _configs(asker: Asker) -> dict[str | None, AuthConfig]:
    return {config.id: config for config in AuthConfigs(asker.services.keeper).list()}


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


def _own(asker: Asker, id: str, *, to_change: bool = False) -> Secret:
    """The account, if it is the key's to see or to change."""
    asker.need_no_agent("manage connected accounts")
    account = asker.services.keeper.accounts.get(id, asker.key.user_id)
    if to_change and account.owner is None:  # the organization's own is a secret like any other
        asker.need_admin()
    return account


def _begin(
    asker: Asker, config_id: str | None, slug: str | None, asked: Connecting
) -> tuple[Secret, str, Toolkit]:
    asker.need_no_agent("manage connected accounts")
    user_id, keeper = asker.user(asked.user_id), asker.services.keeper
    configs = AuthConfigs(keeper)
    if bool(config_id) == bool(slug):
        raise UsageError("Give either an auth config or toolkit_slug.")
    if (config := configs.get(config_id) if config_id else None) and not config.enabled:
        raise ConflictError(f"The auth config {config.id} is disabled.")
    toolkit = asker.runtime.catalog.toolkit(config.toolkit if config else str(slug), user_id)
    account = keeper.accounts.begin(
        toolkit, user_id, alias=asked.alias, callback_url=asked.callback_url or None, auth_config_id=config_id
    )
    asker.audit("account.create", account.id, {"toolkit": toolkit.id, "user_id": user_id})
    return account, *configs.way_for(account, toolkit)


@router.get("/connected_accounts")
def list_connected_accounts(
    asker: Asking,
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
    asker.need_no_agent("manage connected accounts")
    users = [user for wanted in user_ids or [""] if (user := asker.user(wanted))]
    found = asker.services.keeper.accounts.list(
        user_ids=users or None,
        toolkits=toolkit_slugs and [slug.lower() for slug in toolkit_slugs],
        auth_config_ids=auth_config_ids,
        ids=connected_account_ids,
        statuses=statuses and [status.upper() for status in statuses],
    )
    sign, configs = 1 if order_direction == "desc" else -1, _configs(asker)
    return paging.page(
        found,
        lambda a: newest_first(sign * getattr(a, order_by), a.id),
        lambda account: _shown(account, configs),
    )


@router.post("/connected_accounts", status_code=201)
def create_connected_account(asker: Asking, asked: NewAccount) -> Initiated:
    """With a key or token it is active at once. Otherwise send the user to `redirect_url`."""
    keeper, state, url = asker.services.keeper, asked.connection.state or {}, None
    given = state.get("val")
    with asker.services.database.transaction():
        account, scheme, toolkit = _begin(
            asker, asked.auth_config.id if asked.auth_config else None, asked.toolkit_slug, asked.connection
        )
        if given and not (isinstance(given, dict) and given.keys() == {"status"}):
            keeper.accounts.activate(account.id, connection_value(toolkit, {"authScheme": scheme} | state))
        elif scheme == "OAUTH2":
            url = keeper.oauth.start(toolkit, account.id, asker.base_url + CALLBACK_PATH)
        else:
            account = keeper.secrets.change(account, status="INITIATED")
        status = keeper.accounts.get(account.id).status
    if status != "ACTIVE":
        url = url or connect_url(keeper.vault, asker.base_url, account)
    details = {"authScheme": scheme, "val": {"status": status} | ({"redirectUrl": url} if url else {})}
    return Initiated(id=account.id, status=status, redirect_url=url, connectionData=details)


@router.post("/connected_accounts/link", status_code=201)
def create_connect_link(asker: Asking, asked: NewLink) -> Link:
    """A page where the user enters a key or goes through OAuth. It works once, for 15 minutes."""
    account = _begin(asker, asked.auth_config_id, asked.toolkit_slug, asked)[0]
    url = connect_url(asker.services.vault, asker.base_url, account)
    return Link(
        connected_account_id=account.id,
        redirect_url=url,
        link_token=url.rpartition("/")[2],
        expires_at=iso(account.expires_at or 0),
    )


@router.get("/connected_accounts/{id}")
def get_connected_account(asker: Asking, id: str) -> AccountShown:
    """One account, and its status."""
    return _shown(_own(asker, id), _configs(asker))


@router.patch("/connected_accounts/{id}")
def update_connected_account(asker: Asking, id: str, asked: NewAlias) -> AccountShown:
    """Change its alias."""
    account = asker.services.keeper.accounts.set_alias(
        _own(asker, id, to_change=True).id, asked.alias or None
    )
    asker.audit("account.rename", id, asked.alias)
    return _shown(account, _configs(asker))


@router.patch("/connected_accounts/{id}/status")
def set_connected_account_status(asker: Asking, id: str, asked: NewStatus) -> Done:
    """Disable it, or enable it again."""
    account = _own(asker, id, to_change=True)
    config = _configs(asker).get(account.auth_config_id)
    if asked.enabled and config and not config.enabled:
        raise ConflictError(f"Its auth config {config.id} is disabled. Enable that.")
    asker.services.keeper.accounts.set_enabled(id, asked.enabled)
    asker.audit("account.enable" if asked.enabled else "account.disable", id)
    return Done()


@router.post("/connected_accounts/{id}/revoke")
def revoke_connected_account(asker: Asking, id: str) -> AccountShown:
    """Erase its key and tokens, and keep the record. The provider is not told."""
    account = asker.services.keeper.accounts.revoke(_own(asker, id, to_change=True).id)
    asker.audit("account.revoke", id)
    return _shown(account, _configs(asker))


@router.delete("/connected_accounts/{id}")
def delete_connected_account(asker: Asking, id: str) -> Done:
    """Erase it."""
    asker.services.keeper.accounts.delete(_own(asker, id, to_change=True).id)
    asker.audit("account.delete", id)
    return Done()
