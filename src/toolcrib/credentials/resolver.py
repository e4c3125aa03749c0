"""Which credential a call gets."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from msgspec.structs import replace
from sqlalchemy import ColumnElement, select

from toolcrib.core.account_values import account_reach, all_values, typed_variables
from toolcrib.core.auth_schemes import set_command
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, NotFoundError, StoreError, UsageError
from toolcrib.core.inputs import check_user
from toolcrib.core.records import PENDING, TOOLKIT_DELETED, Secret
from toolcrib.core.remedies import CredentialError, connecting, replacing, setting
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VariableError
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.applications import application, as_carried_today
from toolcrib.credentials.backends import Reference
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import DEAD, REFUSED, GrantError, Token
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.kinds.oauth import OAuthGrant
from toolcrib.credentials.oauth import OAuth
from toolcrib.credentials.outside import OutsideValues
from toolcrib.credentials.renewal import refresh_token_of, refreshed
from toolcrib.credentials.schemes import brought_credential
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.tokens import Tokens
from toolcrib.credentials.vault import Vault
from toolcrib.net.blocking import wait_for
from toolcrib.net.client import HttpClient
from toolcrib.store.database import Database
from toolcrib.store.portal_tables import people
from toolcrib.store.recent import RecentReads
from toolcrib.store.tables import secrets

T = TypeVar("T")

NO_CREDENTIAL = Credential()

_Chosen = tuple[Secret, CredentialKind, Credential]
_STATES = {"INACTIVE": "is disabled", "REVOKED": "was revoked", "EXPIRED": "has expired", "FAILED": "failed"}


class CredentialResolver:
    def __init__(self, database: Database, vault: Vault, http: HttpClient) -> None:
        self.http = http
        self.secrets = Secrets(database, vault, http)
        self.accounts = Accounts(self.secrets)
        self.tokens = Tokens(self.secrets)
        self.oauth = OAuth(self)
        self._outside = OutsideValues(self.secrets.backends)
        self._recent = RecentReads[_Chosen | None](database)

    def blocking(self, work: Callable[["CredentialResolver"], Awaitable[T]]) -> T:
        """For a thread. The work gets a resolver of its own, since this one belongs to an event loop."""

        async def run(http: HttpClient) -> T:
            own = CredentialResolver(self.secrets.database, self.secrets.vault, http)
            try:
                return await work(own)
            finally:
                await own.close()

        return wait_for(run, self.http)

    async def credential(
        self, toolkit: Toolkit, call: Call, rejected: Credential | None = None
    ) -> Credential:
        """The call's credential, with the toolkit's further secrets. Pass one that the API `rejected` for a new one."""
        try:
            if toolkit.variables or toolkit.certificate or toolkit.extra_secrets:
                return await self._completed(toolkit, call, rejected)
            return await self._callers(toolkit, call, rejected, self.http)
        except CredentialError as error:
            raise error.failure(call.principal) from None

    async def _callers(
        self, toolkit: Toolkit, call: Call, rejected: Credential | None, http: HttpClient
    ) -> Credential:
        if call.brought:
            try:
                return brought_credential(toolkit, call.brought.auth_params, call.brought.connection_data)
            except UsageError as error:
                raise CallError(str(error), "credential") from None
        user_id, account_id = call.principal.user_id or None, call.connected_account_id or None
        if toolkit.no_auth and not account_id and not (user_id and toolkit.security_schemes):
            return NO_CREDENTIAL
        asked = (user_id, account_id, call.parent is not None)
        key = (toolkit.id, toolkit.secret, toolkit.secret_owner, toolkit.per_user, toolkit.uses_oauth, asked)
        chosen = await self._recent.get(key, lambda: self._choose(toolkit, *asked))
        return await self._ready(chosen, toolkit, call.dry_run, rejected, http) if chosen else NO_CREDENTIAL

    async def _completed(self, toolkit: Toolkit, call: Call, rejected: Credential | None) -> Credential:
        if call.brought and (call.brought.auth_params or {}).get("base_url"):
            return await self._callers(toolkit, call, None, self.http)  # nothing that is stored goes there
        further = await self.further(toolkit, call, rejected)
        http = self.http.presenting(further[0].certificate if toolkit.certificate else None)
        credential = await self._callers(toolkit, call, rejected, http)
        if toolkit.variables:
            _check_variables(toolkit, credential, call)
        return credential.beside(further) if further else credential

    async def further(
        self, toolkit: Toolkit, call: Call, rejected: Credential | None = None
    ) -> list[Credential]:
        """Its certificate first, if it has one, and then its `extra_secrets`."""
        found, http = [], self.http
        for name in toolkit.further_secrets:
            found.append(await self._named_secret(toolkit, name, call, rejected, http))
            if name == toolkit.certificate:
                if found[0].certificate is None:
                    message = (
                        f"The secret {name} is named under `certificate`, and is not a client certificate."
                    )
                    raise CallError(message, "credential")
                http = http.presenting(found[0].certificate)
        return found

    async def declared(self, toolkit: Toolkit, name: str, call: Call) -> Credential:
        """A secret that a tool lists under `secrets:`. The toolkit's own is the caller's credential."""
        if name == toolkit.secret:
            return await self.credential(toolkit, call)
        if call.brought and (call.brought.auth_params or {}).get("base_url"):
            raise CallError(
                f"This tool uses the stored secret {name}, so it cannot take a custom base URL.", "credential"
            )
        try:
            return await self._named_secret(toolkit, name, call, None, self.http)
        except CredentialError as error:
            raise error.failure(call.principal) from None

    async def _named_secret(
        self, toolkit: Toolkit, name: str, call: Call, rejected: Credential | None, http: HttpClient
    ) -> Credential:
        def choose() -> _Chosen:
            if secret := self.secrets.lookup(name, toolkit.secret_owner):
                return self._opened(secret, toolkit)
            kind = "client-certificate" if name == toolkit.certificate else "TYPE"
            raise _unset(toolkit, name, f"toolcrib secret set {name} --type {kind}")

        chosen = await self._recent.get((toolkit.secret_owner, name), choose)
        return await self._ready(chosen, toolkit, call.dry_run, rejected, http) if chosen else NO_CREDENTIAL

    async def note_success(self, account: Secret) -> None:
        """The call has been made, so a store that fails here must not fail it."""
        with suppress(StoreError, UsageError):
            await asyncio.to_thread(self.accounts.note_success, account.id)

    async def close(self) -> None:
        """Let a refresh under way store its token. Call it before the HTTP client and the store close."""
        await self.tokens.close()

    def _choose(
        self, toolkit: Toolkit, user_id: str | None, account_id: str | None, is_inner: bool = False
    ) -> _Chosen | None:
        try:
            check_user(user_id)
            secret = (
                self._named(toolkit, user_id, account_id, is_inner)
                or self._own(toolkit, user_id)
                or self._shared(toolkit)
            )
        except CredentialError:
            raise
        except (StoreError, UsageError) as error:
            raise CallError(str(error), "credential") from None
        return self._opened(secret, toolkit) if secret else None

    def _opened(self, secret: Secret, toolkit: Toolkit) -> _Chosen:
        with _using(secret):
            if (value := self.secrets.stored(secret) if secret.is_usable else None) is None:
                raise _unusable(secret)
            if isinstance(value, Reference):
                return secret, value, NO_CREDENTIAL
            if isinstance(value, OAuthGrant):
                if (server := value.server) and server not in toolkit.origins:
                    fault = (
                        f"The {secret.title} was connected to {server}, but the toolkit now uses another "
                        "server."
                    )
                    raise CredentialError(fault, replacing(secret), "not_connected", secret.id)
                value = as_carried_today(self.secrets, value, toolkit)
            return secret, value, _of(secret, value.credential(None))

    def _named(
        self, toolkit: Toolkit, user_id: str | None, account_id: str | None, is_inner: bool
    ) -> Secret | None:
        """An inner call inherits its parent's account, which counts only for that account's toolkit."""
        if not account_id:
            return None
        try:
            account = self.accounts.get(account_id, user_id)
        except NotFoundError as error:
            raise CallError(str(error), "not_connected") from None
        if self.secrets.find(_belonging_to(toolkit), secrets.c.id == account.id):
            return account
        if is_inner:
            return None
        raise CallError(f"The account {account.id} is not for the toolkit {toolkit.slug}.", "not_connected")

    def _own(self, toolkit: Toolkit, user_id: str | None) -> Secret | None:
        account = (
            _best(self.secrets.find(_belonging_to(toolkit), secrets.c.owner == user_id)) if user_id else None
        )
        if account is None and toolkit.per_user:
            who = f"{user_id} has no account connected" if user_id else "the call names no user"
            remedy = connecting("one", toolkit.slug, user_id or "USER")
            if not user_id:
                command = "Name one with --user, or with user_id in Python."
                remedy = remedy._replace(command=command, others="Name one with user_id.")
            raise CredentialError(
                f"The toolkit {toolkit.slug} uses each user's own account, and {who}.",
                remedy,
                "not_connected",
            )
        return account

    def _shared(self, toolkit: Toolkit) -> Secret | None:
        if toolkit.no_auth:
            return None
        if toolkit.secret and (secret := self.secrets.lookup(toolkit.secret, toolkit.secret_owner)):
            return secret
        whose = secrets.c.owner == (toolkit.secret_owner or "")
        if account := _best(self.secrets.find(whose, secrets.c.toolkit == toolkit.id)):
            return account
        if toolkit.uses_oauth or toolkit.takes_key:
            remedy = connecting(
                "one", toolkit.slug, toolkit.secret_owner, " --key" * (not toolkit.uses_oauth)
            )
            raise CredentialError(f"No account is connected to {toolkit.slug}.", remedy, "not_connected")
        raise _unset(toolkit, str(toolkit.secret), set_command(toolkit))

    async def _ready(
        self, chosen: _Chosen, toolkit: Toolkit, dry_run: bool, rejected: Credential | None, http: HttpClient
    ) -> Credential:
        secret, value, credential = chosen
        if secret.expires_at is not None and secret.expires_at <= time.time():
            raise _unusable(replace(secret, status="EXPIRED"))
        if type(value) is Reference:
            # After a 401 it is read again, since it may have been rotated.
            if rejected or (fetched := self._outside.fresh(secret)) is None:
                with _using(secret):
                    fetched = await self._outside.read(secret, value)
            value, credential = fetched.value, fetched.credential
        if dry_run or not value.needs_token:
            return credential
        parts = (rejected.parts or (rejected,)) if rejected else ()
        spent = next((part.token for part in parts if part.source and part.source.id == secret.id), None)
        try:
            token = await self.tokens.get(
                secret, lambda old: self._obtain(secret, value, toolkit, http, old), spent
            )
        except CredentialError:
            raise
        except (StoreError, UsageError) as error:
            raise CallError(str(error), "credential") from None
        except GrantError as error:
            raise await self._without_token(secret, value, error) from None
        return _of(secret, value.credential(token))

    async def _without_token(self, secret: Secret, value: CredentialKind, error: GrantError) -> Exception:
        fault, remedy = (
            f"No token could be obtained for the {secret.title}, because {error}.",
            replacing(secret),
        )
        if error.oauth_error == "changed":
            self._recent.forget()
            return CallError(fault, "credential")
        if not isinstance(value, OAuthGrant):
            return CredentialError(f"{fault} The credential may be wrong.", remedy)
        if error.oauth_error == DEAD:
            if await asyncio.to_thread(
                self.tokens.expire, secret, error.refused, f"It ended because {error}."
            ):
                return CredentialError(fault, remedy, "not_connected", secret.id)
            return CallError(
                f"{fault} The credential has been replaced since then, so try again.", "credential"
            )
        if error.oauth_error == REFUSED:
            with suppress(NotFoundError):
                await asyncio.to_thread(
                    self.accounts.note_refusal, secret.id, f"Its last call failed because {error}."
                )
            fault += " This may be temporary, so try again first."
            return CredentialError(fault, remedy, "not_connected", secret.id)
        return CallError(f"{fault} The account is still connected, so try again later.", "credential")

    async def _obtain(
        self, secret: Secret, value: CredentialKind, toolkit: Toolkit, http: HttpClient, old: Token | None
    ) -> Token:
        if not isinstance(value, OAuthGrant):
            return await value.obtain(http, secret.allow_private)
        refresh_token = refresh_token_of(old)
        used = await asyncio.to_thread(application, self.secrets, value, toolkit, secret.variables)
        return await refreshed(http, used, refresh_token)


def _of(secret: Secret, credential: Credential) -> Credential:
    return replace(credential, source=secret, variables=secret.variables)


@contextmanager
def _using(secret: Secret) -> Iterator[None]:
    try:
        yield
    except CredentialError:
        raise
    except (StoreError, UsageError) as error:
        raise CallError(f"The {secret.title} cannot be used. {error}", "credential") from None


def _unset(toolkit: Toolkit, name: str, command: str) -> CredentialError:
    fault = f"The toolkit {toolkit.slug} needs the secret {name}, which is not set."
    return CredentialError(fault, setting("Set", command, toolkit.secret_owner))


def _check_variables(toolkit: Toolkit, credential: Credential, call: Call) -> None:
    """Against today's toolkit, which may have gained a variable, or may allow less, since the account connected."""
    values, source = all_values(toolkit, credential.variables), credential.source
    try:
        for name in (name for name in toolkit.variables if name not in values):
            raise VariableError(name, "has no value")
        account_reach(toolkit, values)
    except VariableError as error:
        fault = f"The toolkit {toolkit.slug} cannot be called. {error}"
        if source is None:
            raise CallError(
                f"{fault} Give it in the `val` of custom_connection_data.", "credential"
            ) from None
        if source.toolkit or source.owner:
            flags = f" --var {error.name}=VALUE" * (
                error.name in typed_variables(toolkit, by_oauth=toolkit.uses_oauth)
            )
            remedy = connecting("again", toolkit.slug, source.owner, flags)
            raise CredentialError(
                fault, remedy, "not_connected", source.id if source.toolkit else None
            ) from None
        advice = "A secret has no variables, so set this variable's value in the toolkit's `variables`."
        raise CallError(f"{fault} {advice}", "credential") from None


def _belonging_to(toolkit: Toolkit) -> ColumnElement[bool]:
    """Its accounts, and a user's secret that it names. A member's secret may be for a toolkit of their own, so
    only `secret` names that, where the toolkit's slug will do for any other user."""
    accounts, users = secrets.c.toolkit == toolkit.id, secrets.c.owner != ""
    if not toolkit.secret:
        users &= secrets.c.owner.not_in(select(people.c.name))
    return (
        accounts | (users & (secrets.c.name == (toolkit.secret or toolkit.slug)))
        if toolkit.per_user
        else accounts
    )


def _best(accounts: list[Secret]) -> Secret | None:
    """The newest active one. Else the newest that once was, so that the call fails and does not fall back."""
    ours = [account for account in accounts if account.status_reason != TOOLKIT_DELETED]
    once = [account for account in ours if account.status not in (*PENDING, "FAILED")]
    return next((account for account in once if account.is_usable), once[0] if once else None)


def _unusable(secret: Secret) -> CredentialError:
    if secret.status == "EXPIRED" and secret.expiry:
        return CredentialError(secret.expiry, replacing(secret))
    state = _STATES.get(secret.status, "is not connected yet")
    reason = f" {secret.status_reason}" if secret.status_reason else ""
    fault = f"The {secret.title} {state}.{reason}" + " Enable it, or connect a new account." * (
        secret.status == "INACTIVE"
    )
    return CredentialError(
        fault, replacing(secret), "not_connected", secret.id if secret.needs_attention else None
    )
