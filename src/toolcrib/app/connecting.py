"""Connecting an account: with a key, by a link to our page, or through an OAuth provider."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.account_values import Values, account_values, typed_variables, untyped
from toolcrib.core.errors import ConflictError, NotFoundError, StoreError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import PENDING, PENDING_SECONDS, TOOLKIT_DELETED, AuthConfig, Secret
from toolcrib.core.remedies import CredentialError
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VariableError
from toolcrib.credentials.accounts import Accounts, check_connecting
from toolcrib.credentials.applications import as_carried_today, open_settings
from toolcrib.credentials.checking import check_credential
from toolcrib.credentials.grants import Token
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.kinds.oauth import OAuthGrant
from toolcrib.credentials.links import read_link, sign_link
from toolcrib.credentials.lookups import looked_up, needs_lookup
from toolcrib.credentials.oauth import Authorization, DeviceCode
from toolcrib.credentials.schemes import connection_value, has_credential, imported_token, key_for, values_in
from toolcrib.policy.identity import need_admin, need_no_agent
from toolcrib.policy.records import check_given_variables

MANAGING = "manage connected accounts"
_CONNECT = "connect"
_CANNOT_REFRESH = "The refresh token was not stored, because the toolkit has no OAuth app to use it with."


class Connecting(Struct, frozen=True):
    account: Secret  # pending, unless it is being connected again
    scheme: str
    toolkit: Toolkit  # with the OAuth application to use
    link_token: str = ""  # for our page, on which the user enters a key or goes on to the provider
    provider_url: str | None = None


class _Wanted(NamedTuple):
    variables: Values
    alias: str | None = None
    callback_url: str | None = None
    auth_config_id: str | None = None


class _Given(NamedTuple):
    """A credential that is ready to be stored."""

    value: CredentialKind
    values: Values
    token: Token | None = None
    note: str | None = None


@contextmanager
def _advising(principal: Principal) -> Iterator[None]:
    try:
        yield
    except CredentialError as error:
        raise UsageError(error.at(principal)) from None


class ConnectingCases(UseCases):
    @property
    def _accounts(self) -> Accounts:
        return self._parts.resolver.accounts

    def connect(
        self,
        principal: Principal,
        toolkit: str | None,
        *,
        auth_config_id: str | None = None,
        key: str | None = None,
        data: Json | None = None,
        variables: Mapping[str, object] | None = None,
        redirect_uri: str | None = None,
        browser: str = "",
        alias: str | None = None,
        callback_url: str | None = None,
        replaces: bool = False,
    ) -> Connecting:
        """For the principal's user. A bare `key`, or `data` as {authScheme, val}, makes it active at once.

        Otherwise it waits: with a `redirect_uri` for the OAuth provider, if it has one, and else for our page.
        With `replaces`, an account that the user could not tell from the new one gets the new credential.
        """
        scheme, found = self._way_in(principal, toolkit, auth_config_id, callback_url)
        values = values_in(found, data or {}) | account_values(found, variables or {})
        check_given_variables(principal, found, values)
        given = prepared = None
        with _advising(principal):
            if key is not None or has_credential(found, data or {}):
                given = self._given(found, key, {"authScheme": scheme} | (data or {}), values)
            elif redirect_uri and scheme == "OAUTH2" and not untyped(found, values, by_oauth=True):
                prepared = self._parts.resolver.oauth.prepare(found, values, redirect_uri)
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")
            if auth_config_id:
                self._enabled_config(auth_config_id)
            wanted = _Wanted(values, alias, callback_url, auth_config_id)
            existing = self._existing(principal, found, wanted, given, replaces)
            account = existing or self._accounts.begin(found, principal.user_id, **wanted._asdict())
            url = None
            if given:
                # A call gets its user's newest account, and this is that now.
                account = self._parts.resolver.secrets.change(
                    self._store(account, given), created_at=time.time()
                )
            elif prepared:
                account = replace(account, callback_url=callback_url)
                url = self._parts.resolver.oauth.start(prepared, account, browser=browser)
            elif redirect_uri and account.status in PENDING:
                self._accounts.initiate(account.id, account.kind)
            account = self._accounts.get(account.id)
            if not existing:
                self._note_created(principal, account)
            elif given:
                self._note_connected(principal, existing, account)
            return Connecting(account, scheme, found, self._link(account), url)

    def _way_in(
        self, principal: Principal, name: str | None, config_id: str | None, callback_url: str | None = None
    ) -> tuple[str, Toolkit]:
        need_no_agent(principal, MANAGING)
        if bool(config_id) == bool(name):
            raise UsageError("Give either an auth config or toolkit_slug.")
        name = self._enabled_config(config_id).toolkit if config_id else str(name)
        toolkit = self._live.get().toolkit(name, principal.personal_owner)
        need_admin(principal, None if principal.user_id else "connect an account for the organization")
        check_connecting(toolkit, principal.user_id, callback_url)
        return self._parts.auth_configs.scheme_for(config_id, toolkit)

    def _given(self, toolkit: Toolkit, key: str | None, data: Json, values: Values) -> _Given:
        """It may send the requests that check it and find variables' values, so no transaction is open."""
        for name in untyped(toolkit, values, by_oauth=False):
            raise VariableError(name, "has no value")
        resolver, token = self._parts.resolver, imported_token(data)
        if token and toolkit.oauth:
            grant = OAuthGrant(toolkit.oauth, toolkit.secret_owner)
            given = _Given(grant, values, token)
            credential = as_carried_today(resolver.secrets, grant, toolkit).credential(token)
        else:
            value = connection_value(toolkit, data) if key is None else key_for(toolkit, key)
            given, credential = (
                _Given(value, values, note=_CANNOT_REFRESH if token else None),
                value.credential(None),
            )
        if needs_lookup(toolkit, values):
            given = given._replace(
                values=resolver.blocking(lambda own: looked_up(own, toolkit, credential, values))
            )
        if not toolkit.connect_check or token:  # an imported token may have run out, and is renewed on use
            return given
        check = partial(
            check_credential, toolkit=toolkit, credential=credential, values=given.values, is_key=True
        )
        return given._replace(note=resolver.blocking(check))

    def _store(self, account: Secret, given: _Given) -> Secret:
        account = self._accounts.complete(account, given.value, given.values, given.note)
        if given.token:
            self._parts.resolver.tokens.keep(account.id, given.token)
        return account

    def _existing(
        self, principal: Principal, toolkit: Toolkit, wanted: _Wanted, given: _Given | None, replaces: bool
    ) -> Secret | None:
        """The account to connect again. A program may keep several that differ only in their keys."""
        alike = [
            each
            for each in self._accounts.list(user_ids=[principal.user_id or ""], toolkits=[toolkit.id])
            if (each.alias, each.auth_config_id) == (wanted.alias, wanted.auth_config_id)
            and each.status_reason != TOOLKIT_DELETED
        ]
        attempts = [each for each in alike if each.status in (*PENDING, "FAILED")]
        twins = [
            each
            for each in alike
            if each not in attempts and wanted.variables.items() <= each.variables.items()
        ]
        if not replaces:
            return next((each for each in twins if given and self._holds(each, given)), None)
        twins.sort(key=lambda each: not each.is_usable)
        # Only attempts that were made at this very door: a program may be waiting for the others.
        stale = [
            each for each in attempts if wanted.callback_url and each.callback_url == wanted.callback_url
        ]
        for each in stale:
            self._audit_account(
                principal, "account.delete", each, None, "This attempt to connect was not finished."
            )
            self._accounts.delete(each.id)
        return next(iter(twins), None)

    def _holds(self, account: Secret, given: _Given) -> bool:
        if given.token or (account.status, account.variables) != ("ACTIVE", given.values):
            return False
        try:
            return self._parts.resolver.secrets.stored(account) == given.value
        except StoreError:  # one that cannot be opened is of no use again
            return False

    def _begin(self, principal: Principal, toolkit: Toolkit, wanted: _Wanted) -> Secret:
        account = self._accounts.begin(toolkit, principal.user_id, **wanted._asdict())
        self._note_created(principal, account)
        return account

    def _note_created(self, principal: Principal, account: Secret) -> None:
        detail = {"toolkit": account.toolkit, "user_id": account.owner}
        self._audit_account(principal, "account.create", None, account, detail)

    def _link(self, account: Secret, callback_url: str | None = None) -> str:
        """One for an account that exists works until the account changes, and so only once."""
        if account.status in PENDING:
            return sign_link(self._parts.vault, _CONNECT, account.id, account.expires_at or 0)
        return sign_link(
            self._parts.vault,
            _CONNECT,
            [account.id, account.updated_at, callback_url],
            time.time() + PENDING_SECONDS,
        )

    def _connecting(self, account: Secret, callback_url: str | None = None) -> Connecting:
        if (toolkit := self._live.get().toolkits.get(account.toolkit or "")) is None:
            raise NotFoundError(f"The toolkit of the {account.title} no longer exists.")
        scheme, toolkit = self._parts.auth_configs.scheme_for(account.auth_config_id, toolkit)
        return Connecting(account, scheme, toolkit, self._link(account, callback_url))

    @atomic
    def link_for_model(self, principal: Principal, toolkit: Toolkit) -> str:
        """The token of a link that a model hands to its user. An agent may ask for that."""
        need_admin(principal, None if principal.user_id else "connect an account for the organization")
        accounts = self._accounts.list(user_ids=[principal.user_id or ""], toolkits=[toolkit.id])
        ailing = (each for each in accounts if each.needs_attention and each.status_reason != TOOLKIT_DELETED)
        return self._link(next(ailing, None) or self._begin(principal, toolkit, _Wanted({})))

    def link_after_failure(self, principal: Principal, account_id: str) -> Connecting | None:
        """For the account that a call of this principal has just failed with. Nothing is written."""
        with suppress(NotFoundError):
            account = self._accounts.get(account_id, principal.user_id)
            if account.owner and account.status in ("ACTIVE", "EXPIRED"):
                return self._connecting(account)
        return None

    def pending(self, link_token: str) -> Connecting:
        """The link is the only pass, here and in the next two."""
        linked = read_link(self._parts.vault, _CONNECT, link_token)
        id, as_of, callback_url = (linked, None, None) if isinstance(linked, str) else linked
        account = self._accounts.get(id)
        is_unused = account.status in PENDING if as_of is None else account.updated_at == as_of
        if not is_unused or account.toolkit not in self._live.get().toolkits:
            raise NotFoundError("This link was already used. To connect again, ask for a new link.")
        if account.auth_config_id:
            self._enabled_config(account.auth_config_id)
        account = account if as_of is None else replace(account, callback_url=callback_url)
        return replace(self._connecting(account), link_token=link_token)

    def _typed_values(self, pending: Connecting, variables: Mapping[str, str]) -> Values:
        """Values that the provider gave are found anew, since the user may connect another tenant."""
        asked = typed_variables(pending.toolkit, by_oauth=pending.scheme == "OAUTH2")
        is_new = pending.account.status in PENDING
        kept = {name: value for name, value in pending.account.variables.items() if is_new or name in asked}
        return kept | account_values(pending.toolkit, {n: v for n, v in variables.items() if n in asked})

    def complete(self, link_token: str, typed: Json, variables: Mapping[str, str]) -> Secret:
        pending = self.pending(link_token)
        data = {"authScheme": pending.scheme, "val": typed}
        given = self._given(pending.toolkit, None, data, self._typed_values(pending, variables))
        with self._database.transaction():
            before = self.pending(link_token).account
            self._note_connected(None, before, account := self._store(before, given))
        return replace(account, callback_url=pending.account.callback_url)

    def start_oauth(
        self, link_token: str, redirect_uri: str, browser: str, variables: Mapping[str, str]
    ) -> str:
        pending, oauth = self.pending(link_token), self._parts.resolver.oauth
        prepared = oauth.prepare(pending.toolkit, self._typed_values(pending, variables), redirect_uri)
        return oauth.start(prepared, pending.account, browser=browser)

    async def finish_oauth(
        self, query: Mapping[str, str], browser: str = "", by: Principal | None = None
    ) -> Secret:
        return await self._parts.resolver.oauth.finish(query, browser, partial(self._note_connected, by))

    async def connect_on_device(
        self,
        principal: Principal,
        toolkit: str,
        show: Callable[[DeviceCode], None],
        *,
        alias: str | None = None,
        variables: Mapping[str, object] | None = None,
    ) -> Secret:
        """The account, ACTIVE or FAILED, once the user has typed the code that `show` gets."""
        oauth = self._parts.resolver.oauth

        def begin() -> tuple[Authorization, Secret]:
            found = self._way_in(principal, toolkit, None)[1]
            values = account_values(found, variables or {})
            with _advising(principal):
                prepared = oauth.prepare(found, values, "")
            wanted = _Wanted(values, alias)
            with self._database.transaction():
                return prepared, self._existing(principal, found, wanted, None, True) or self._begin(
                    principal, found, wanted
                )

        return await oauth.on_device(
            *await asyncio.to_thread(begin), show, partial(self._note_connected, principal)
        )

    def registered_redirect(self, toolkit: Toolkit) -> str | None:
        """The redirect address that its OAuth application names, if any."""
        fields = open_settings(self._parts.resolver.secrets, toolkit.oauth, toolkit.secret_owner, toolkit)
        return fields.get("redirect_uri")

    def _note_connected(self, by: Principal | None, before: Secret, account: Secret) -> None:
        self._audit_account(by or account.owner, "account.connect", before, account, account.toolkit)

    def _enabled_config(self, id: str) -> AuthConfig:
        if not (config := self._parts.auth_configs.get(id)).enabled:
            raise ConflictError(f"The auth config {config.id} is disabled. Enable it first.")
        return config
