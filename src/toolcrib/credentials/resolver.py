"""Which credential a call gets."""

import asyncio
import time

from msgspec.structs import replace
from sqlalchemy import ColumnElement, select

from toolcrib.core.auth_schemes import set_command
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, NotFoundError, StoreError, UsageError
from toolcrib.core.inputs import check_user
from toolcrib.core.records import PENDING, TOOLKIT_DELETED, Secret, user_flag
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import GrantError, Token
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.kinds.oauth import OAuthGrant, oauth_token
from toolcrib.credentials.oauth import OAuth
from toolcrib.credentials.schemes import brought_credential
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.tokens import Tokens
from toolcrib.credentials.vault import Vault
from toolcrib.net.client import HttpClient
from toolcrib.store.database import Database
from toolcrib.store.portal_tables import people
from toolcrib.store.recent import RecentReads
from toolcrib.store.tables import secrets

NO_CREDENTIAL = Credential()

_Chosen = tuple[Secret, CredentialKind, Credential]
_STATES = {"INACTIVE": "is disabled", "REVOKED": "was revoked", "EXPIRED": "has expired", "FAILED": "failed"}


class CredentialResolver:
    def __init__(self, database: Database, vault: Vault, http: HttpClient) -> None:
        self.secrets = Secrets(database, vault)
        self.accounts = Accounts(self.secrets)
        self._tokens = Tokens(self.secrets)
        self.oauth = OAuth(self.secrets, self.accounts, self._tokens, http)
        self.http = http
        self._recent = RecentReads[_Chosen | None](database)

    async def credential(
        self, toolkit: Toolkit, call: Call, *, rejected: Credential | None = None
    ) -> Credential:
        """The call's credential. After a 401, pass the `rejected` one to get a new token."""
        if call.brought:
            try:
                return brought_credential(toolkit, call.brought.auth_params, call.brought.connection_data)
            except UsageError as error:
                raise CallError(str(error), "credential") from None
        user_id, account_id = call.principal.user_id or None, call.connected_account_id or None
        if toolkit.no_auth and not account_id and not (user_id and toolkit.security_schemes):
            return NO_CREDENTIAL
        asked = (user_id, account_id, call.parent is not None)
        key = (toolkit.id, toolkit.secret, toolkit.secret_owner, toolkit.per_user, toolkit.oauth, asked)
        chosen = await self._recent.get(key, lambda: self._choose(toolkit, *asked))
        return await self._ready(chosen, call.dry_run, rejected) if chosen else NO_CREDENTIAL

    async def declared(self, toolkit: Toolkit, name: str, call: Call) -> Credential:
        """A secret that a tool lists under `secrets:`. The toolkit's own is the caller's credential."""
        if name == toolkit.secret:
            return await self.credential(toolkit, call)
        if call.brought and (call.brought.auth_params or {}).get("base_url"):
            raise CallError(
                f"This tool uses the stored secret {name}, so it takes no custom base URL.", "credential"
            )
        alone = Toolkit(slug=toolkit.slug, secret=name, secret_owner=toolkit.secret_owner)
        chosen = await self._recent.get((toolkit.secret_owner, name), lambda: self._choose(alone, None, None))
        return await self._ready(chosen, call.dry_run, None) if chosen else NO_CREDENTIAL

    async def close(self) -> None:
        """Let a refresh under way store its token. Call it before the HTTP client and the store close."""
        await self._tokens.close()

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
        except (StoreError, UsageError) as error:
            raise CallError(str(error), "credential") from None
        if secret is None:
            return None
        try:
            if (value := self.secrets.open(secret) if secret.status == "ACTIVE" else None) is None:
                raise _unusable(secret)
            return secret, value, replace(value.credential(None), source=secret)
        except (StoreError, UsageError) as error:
            raise CallError(f"The {secret.title} cannot be used. {error}", "credential") from None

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
            raise CallError(
                f"The toolkit {toolkit.slug} acts as each user, and {who}. "
                f"Connect one: toolcrib connect {toolkit.slug}{user_flag(user_id or 'USER')}",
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
        if toolkit.oauth:
            message = (
                f"No account is connected to {toolkit.slug}. Connect one: toolcrib connect {toolkit.slug}"
            )
            raise CallError(message, "not_connected")
        raise CallError(
            f"The toolkit {toolkit.slug} needs the secret {toolkit.secret}, which is not set. "
            f"Set it: {set_command(toolkit)}{user_flag(toolkit.secret_owner)}",
            "credential",
        )

    async def _ready(self, chosen: _Chosen, dry_run: bool, rejected: Credential | None) -> Credential:
        secret, value, credential = chosen
        if secret.expires_at is not None and secret.expires_at <= time.time():
            raise _unusable(replace(secret, status="EXPIRED"))
        if dry_run or not value.needs_token:
            return credential
        try:
            token = await self._tokens.get(
                secret, lambda old: self._obtain(secret, value, old), rejected.token if rejected else None
            )
        except (StoreError, UsageError) as error:
            raise CallError(str(error), "credential") from None
        except GrantError as error:
            message = f"No token could be had for the {secret.title}, because {error}."
            if error.oauth_error == "changed":
                self._recent.forget()
                raise CallError(message, "credential") from None
            if isinstance(value, OAuthGrant) and error.oauth_error == "invalid_grant":
                reason = f"It ended because {error}."
                if not await asyncio.to_thread(self._tokens.expire, secret, error.refused, reason):
                    raise CallError(f"{message} Another has come since: try again.", "credential") from None
                raise CallError(f"{message} Connect again: {secret.remedy}", "not_connected") from None
            raise CallError(f"{message} If the credential is wrong: {secret.remedy}", "credential") from None
        credential = replace(value.credential(token), source=secret)
        if rejected:
            return replace(credential, masker=credential.masker.joined(rejected.masker))
        return credential

    async def _obtain(self, secret: Secret, value: CredentialKind, old: Token | None) -> Token:
        if not isinstance(value, OAuthGrant):
            return await value.obtain(self.http, secret.allow_private)
        if old is None or old.refresh is None:
            raise GrantError(
                "its token is no longer good and the provider gave no refresh token", "invalid_grant"
            )
        holder, app = await asyncio.to_thread(self.oauth.application, value)
        grant = {"grant_type": "refresh_token", "refresh_token": old.refresh}
        return await oauth_token(self.http, app, grant, holder.allow_private)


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
    return next((account for account in once if account.status == "ACTIVE"), once[0] if once else None)


def _unusable(secret: Secret) -> CallError:
    if secret.status == "EXPIRED" and secret.warning:
        return CallError(secret.warning, "credential")
    state = _STATES.get(secret.status, "is not connected yet")
    reason = f" {secret.status_reason}" if secret.status_reason else ""
    advice = "Enable it, or connect anew" if secret.status == "INACTIVE" else "Connect again"
    return CallError(f"The {secret.title} {state}.{reason} {advice}: {secret.remedy}", "not_connected")
