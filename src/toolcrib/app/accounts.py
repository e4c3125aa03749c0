"""Connected accounts."""

import builtins
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING, TOOLKIT_DELETED, AuthConfig, Secret, Window
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.links import read_link, sign_link
from toolcrib.credentials.schemes import connection_value, key_for
from toolcrib.policy.identity import need_admin, need_no_agent, user_for
from toolcrib.policy.records import sees_account

_CONNECT = "connect"
_MANAGING = "manage connected accounts"


class Connecting(Struct, frozen=True):
    account: Secret
    scheme: str
    toolkit: Toolkit  # with the OAuth application to use
    link_token: str = ""  # for our page, on which the user enters a key or goes on to the provider
    provider_url: str | None = None


class AccountCases(UseCases):
    @property
    def _accounts(self) -> Accounts:
        return self._parts.resolver.accounts

    def list(
        self, principal: Principal, user_ids: Sequence[str] = (), **filters: Any
    ) -> builtins.list[Secret]:
        """Newest first."""
        return self.page(principal, Window(), user_ids, **filters)[0]

    def page(
        self,
        principal: Principal,
        window: Window,
        user_ids: Sequence[str] = (),
        toolkits: Sequence[str] | None = None,
        **filters: Sequence[str] | None,
    ) -> tuple[builtins.list[Secret], int]:
        """Those in the window, and how many there are in all."""
        need_no_agent(principal, _MANAGING)
        users = [user for wanted in user_ids or [""] if (user := user_for(principal, wanted))]
        # Once their users are settled, accounts are seen or not by their toolkit alone.
        seen = [
            id
            for id in (self._accounts.toolkit_ids() if toolkits is None else toolkits)
            if sees_account(principal, Secret(id="", name="", kind="", owner=principal.user_id, toolkit=id))
        ]
        return self._accounts.page(window, user_ids=users or None, toolkits=seen, **filters)

    def active(self, principal: Principal, toolkit_id: str) -> Secret | None:
        """The account that the principal's calls would use. An agent may know that much."""
        found = self._accounts.list(
            user_ids=[principal.user_id or ""], toolkits=[toolkit_id], statuses=["ACTIVE"]
        )
        return next(iter(found), None)

    def scheme_of(self, account: Secret, toolkit: Toolkit) -> str:
        return self._parts.auth_configs.scheme_for(account, toolkit)[0]

    def get(self, principal: Principal, id: str) -> Secret:
        need_no_agent(principal, _MANAGING)
        if not sees_account(principal, account := self._accounts.get(id)):
            raise NotFoundError(f"There is no connected account {id[:100]!r}.")
        return account

    def _changeable(self, principal: Principal, id: str) -> Secret:
        account = self.get(principal, id)
        need_admin(principal, None if account.owner else "change an account of the organization")
        return account

    def connect(
        self,
        principal: Principal,
        toolkit: str | None,
        *,
        auth_config_id: str | None = None,
        key: str | None = None,
        data: Json | None = None,
        redirect_uri: str | None = None,
        browser: str = "",
        alias: str | None = None,
        callback_url: str | None = None,
    ) -> Connecting:
        """For the principal's user. A bare `key`, or `data` as {authScheme, val}, makes it active at once.

        Otherwise it waits: with a `redirect_uri` for the OAuth provider, if it has one, and else for our page.
        """
        need_no_agent(principal, _MANAGING)
        if bool(auth_config_id) == bool(toolkit):
            raise UsageError("Give either an auth config or toolkit_slug.")
        catalog, resolver = self._live.get(), self._parts.resolver
        with self._database.transaction():
            name = self._enabled_config(auth_config_id).toolkit if auth_config_id else str(toolkit)
            begun = self._begin(
                principal,
                catalog.toolkit(name, principal.personal_owner),
                alias=alias,
                callback_url=callback_url,
                auth_config_id=auth_config_id,
            )
            account, found, url = begun.account, begun.toolkit, None
            if key is not None or data:
                value = (
                    key_for(found, key)
                    if key is not None
                    else connection_value(found, {"authScheme": begun.scheme} | (data or {}))
                )
                self._accounts.activate(account.id, value)
            elif redirect_uri and begun.scheme == "OAUTH2":
                url = resolver.oauth.start(found, account.id, redirect_uri, browser=browser)
            elif redirect_uri:
                self._accounts.initiate(account.id, account.kind)
            return replace(begun, account=self._accounts.get(account.id), provider_url=url)

    @atomic
    def link_for_model(self, principal: Principal, toolkit: Toolkit) -> str:
        """The token of a link that a model hands to its user. An agent may ask for that."""
        return self._begin(principal, toolkit).link_token

    def _begin(self, principal: Principal, toolkit: Toolkit, **more: str | None) -> Connecting:
        need_admin(principal, None if principal.user_id else "connect an account for the organization")
        account = self._accounts.begin(toolkit, principal.user_id, **more)
        self._audit(
            principal, "account.create", account.id, {"toolkit": toolkit.id, "user_id": account.owner}
        )
        token = sign_link(self._parts.vault, _CONNECT, account.id, account.expires_at or 0)
        return Connecting(account, *self._parts.auth_configs.scheme_for(account, toolkit), token)

    def pending(self, link_token: str) -> Connecting:
        """The link is the only pass, here and in the next two."""
        account = self._accounts.get(read_link(self._parts.vault, _CONNECT, link_token))
        toolkit = self._live.get().toolkits.get(account.toolkit or "")
        if account.status not in PENDING or toolkit is None:
            raise NotFoundError("This link has been used already. To connect again, ask for a new one.")
        return Connecting(account, *self._parts.auth_configs.scheme_for(account, toolkit), link_token)

    @atomic
    def complete(self, link_token: str, typed: Json) -> Secret:
        pending = self.pending(link_token)
        value = connection_value(pending.toolkit, {"authScheme": pending.scheme, "val": typed})
        self._note_connected(None, account := self._accounts.activate(pending.account.id, value))
        return account

    def start_oauth(self, link_token: str, redirect_uri: str, browser: str) -> str:
        pending = self.pending(link_token)
        return self._parts.resolver.oauth.start(
            pending.toolkit, pending.account.id, redirect_uri, browser=browser
        )

    async def finish_oauth(
        self, query: Mapping[str, str], browser: str = "", by: Principal | None = None
    ) -> Secret:
        return await self._parts.resolver.oauth.finish(query, browser, partial(self._note_connected, by))

    def _note_connected(self, by: Principal | None, account: Secret) -> None:
        self._audit(by or account.owner, "account.connect", account.id, account.toolkit)

    def _enabled_config(self, id: str) -> AuthConfig:
        if not (config := self._parts.auth_configs.get(id)).enabled:
            raise ConflictError(f"The auth config {config.id} is disabled. Enable that first.")
        return config

    @atomic
    def set_enabled(self, principal: Principal, id: str, enabled: bool) -> Secret:
        account = self._changeable(principal, id)
        if enabled and account.auth_config_id and account.status == "INACTIVE":
            self._enabled_config(account.auth_config_id)
        if (
            enabled
            and account.status_reason == TOOLKIT_DELETED
            and account.toolkit not in self._live.get().toolkits
            and account.toolkit not in self._parts.published.catalog(to_run=False).toolkits
        ):
            raise ConflictError(
                f"The toolkit {account.toolkit} was deleted, so this account has nothing to serve."
            )
        self._audit(principal, "account.enable" if enabled else "account.disable", id)
        return self._accounts.set_enabled(id, enabled)

    @atomic
    def set_alias(self, principal: Principal, id: str, alias: str | None) -> Secret:
        self._audit(principal, "account.rename", self._changeable(principal, id).id, alias)
        return self._accounts.set_alias(id, alias or None)

    @atomic
    def revoke(self, principal: Principal, id: str) -> Secret:
        self._audit(principal, "account.revoke", self._changeable(principal, id).id)
        return self._accounts.revoke(id)

    @atomic
    def delete(self, principal: Principal, id: str) -> None:
        self._audit(principal, "account.delete", self._changeable(principal, id).id)
        self._accounts.delete(id)
