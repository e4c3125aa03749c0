"""Connected accounts."""

import builtins
from collections.abc import Sequence
from typing import Any

from toolcrib.app.connecting import MANAGING, Connecting, ConnectingCases
from toolcrib.app.use_cases import atomic
from toolcrib.core.auth_schemes import scheme_of_kind
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING, TOOLKIT_DELETED, Secret, Window
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import check_connecting
from toolcrib.credentials.kinds.static import Basic
from toolcrib.credentials.renewal import revoke_at_provider
from toolcrib.credentials.schemes import has_credential, values_in
from toolcrib.policy.identity import need_admin, need_no_agent, user_for
from toolcrib.policy.records import check_given_variables, sees_account


class AccountCases(ConnectingCases):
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
        need_no_agent(principal, MANAGING)
        users = [user for wanted in user_ids or [""] if (user := user_for(principal, wanted))]
        # Once their users are settled, accounts are seen or not by their toolkit alone.
        seen = [
            id
            for id in (self._accounts.toolkit_ids(users or None) if toolkits is None else toolkits)
            if sees_account(principal, Secret(id="", name="", kind="", owner=principal.user_id, toolkit=id))
        ]
        return self._accounts.page(window, user_ids=users or None, toolkits=seen, **filters)

    def active(self, principal: Principal, toolkit_id: str) -> Secret | None:
        """The account that the principal's calls would use. An agent may know that much."""
        found = self._accounts.list(
            user_ids=[principal.user_id or ""], toolkits=[toolkit_id], statuses=["ACTIVE"]
        )
        return next((account for account in found if not account.needs_attention), None)

    def own(self, principal: Principal, toolkit_id: str | None = None) -> builtins.list[Secret]:
        """Those of the principal's user, or with none the organization's. Failed attempts are left out."""
        return self._accounts.list(
            user_ids=[principal.user_id or ""],
            toolkits=[toolkit_id] if toolkit_id else None,
            statuses=["ACTIVE", "INACTIVE", "EXPIRED", "REVOKED"],
        )

    def scheme_of(self, account: Secret, toolkit: Toolkit) -> str:
        return self._parts.auth_configs.scheme_for(account.auth_config_id, toolkit)[0]

    def get(self, principal: Principal, id: str) -> Secret:
        need_no_agent(principal, MANAGING)
        if not sees_account(principal, account := self._accounts.get(id)):
            raise NotFoundError(f"There is no connected account {id[:100]!r}.")
        return account

    def _changeable(self, principal: Principal, id: str) -> Secret:
        account = self.get(principal, id)
        need_admin(principal, None if account.owner else "change an account of the organization")
        return account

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
            raise ConflictError(f"The toolkit {account.toolkit} was deleted, so this account cannot be used.")
        changed = self._accounts.set_enabled(id, enabled)
        self._audit_account(principal, "account.enable" if enabled else "account.disable", account, changed)
        return changed

    @atomic
    def set_alias(self, principal: Principal, id: str, alias: str | None) -> Secret:
        account, changed = self._changeable(principal, id), self._accounts.set_alias(id, alias or None)
        self._audit_account(principal, "account.rename", account, changed, alias)
        return changed

    def link_again(self, principal: Principal, id: str, callback_url: str | None = None) -> Connecting:
        """A link by which its user gives this very account a new credential."""
        account = self._changeable(principal, id)
        if account.status == "FAILED" or account.status_reason == TOOLKIT_DELETED:
            raise ConflictError(f"The {account.title} cannot be reconnected. Create a new account.")
        if account.auth_config_id:
            self._enabled_config(account.auth_config_id)
        connecting = self._connecting(account, callback_url)
        check_connecting(connecting.toolkit, account.owner, callback_url)
        return connecting

    def update(self, principal: Principal, id: str, data: Json) -> Secret:
        """A new key, token or password, as {authScheme, val}. What `val` leaves out stays."""
        connecting = self.link_again(principal, id)
        account, toolkit, stored = connecting.account, connecting.toolkit, self._parts.resolver.secrets
        data = {"authScheme": scheme_of_kind(account.kind)} | data
        if not has_credential(toolkit, data):
            # Otherwise whoever may not read the key could have it sent to another tenant.
            raise UsageError(
                "Give the account's key or token in `val`, even if you are only changing a variable."
            )
        check_given_variables(principal, toolkit, typed := values_in(toolkit, data))
        values = account.variables | typed
        if isinstance(val := data["val"], dict) and isinstance(old := stored.stored(account), Basic):
            kept = {"username": old.username} | (
                {"password": old.password} if values == account.variables else {}
            )
            data = data | {"val": kept | val}
        given = self._given(toolkit, None, data, values)
        with self._database.transaction():
            changed = self._store(account, given)
            changed = self._accounts.set_enabled(id, False) if account.status == "INACTIVE" else changed
            self._note_connected(principal, account, changed)
        return changed

    def _tell_provider(self, account: Secret) -> str | None:
        """It comes before the transaction, which must not wait for the network."""
        if account.kind != "oauth" or account.status in (*PENDING, "FAILED", "REVOKED"):
            return None
        toolkit = self._live.get().toolkits.get(account.toolkit or "") or Toolkit(slug=account.toolkit or "")
        return self._parts.resolver.blocking(lambda own: revoke_at_provider(own, account, toolkit))

    def revoke(self, principal: Principal, id: str) -> Secret:
        """Its tokens are erased here even if the provider cannot be told."""
        note = self._tell_provider(self._changeable(principal, id))
        with self._database.transaction():
            account, revoked = self._changeable(principal, id), self._accounts.revoke(id, note)
            self._audit_account(principal, "account.revoke", account, revoked)
        return revoked

    def disconnect(self, principal: Principal, id: str) -> str | None:
        """Deletes it, and tells the provider. Gives a sentence on how that went."""
        note = self._tell_provider(self._changeable(principal, id))
        self.delete(principal, id)
        return note

    @atomic
    def delete(self, principal: Principal, id: str) -> None:
        self._audit_account(principal, "account.delete", self._changeable(principal, id), None)
        self._accounts.delete(id)
