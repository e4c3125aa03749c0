"""Which credential a call gets."""

import asyncio
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import msgspec

from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, NotFoundError, StoreError, UsageError
from toolcrib.core.inputs import check_user
from toolcrib.core.records import PENDING, Secret, user_flag
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.credential import Credential, credential_of
from toolcrib.credentials.grants import GrantError, Token, login_token, oauth_token
from toolcrib.credentials.kinds import ClientCredentials, Login, OAuthApp, OAuthGrant, Value
from toolcrib.credentials.oauth import OAuth
from toolcrib.credentials.schemes import brought_credential, set_command
from toolcrib.credentials.secrets import Secrets, named
from toolcrib.credentials.tokens import Tokens
from toolcrib.credentials.vault import Vault
from toolcrib.net.client import HttpClient
from toolcrib.store.database import Database
from toolcrib.store.tables import secrets

CACHE_SECONDS = 1.0
NO_CREDENTIAL = Credential()

_Chosen = tuple[Secret, Value, Credential]
_EXCHANGED = (ClientCredentials, Login, OAuthGrant)  # for a token
_STATES = {"INACTIVE": "is disabled", "REVOKED": "was revoked", "EXPIRED": "has expired", "FAILED": "failed"}


class CredentialResolver:
    """Holds the vault, the secrets, the accounts and their tokens, and hands out credentials."""

    def __init__(self, database: Database, vault: Vault | Path | None, http: HttpClient) -> None:
        self.vault = vault if isinstance(vault, Vault) else Vault(database, vault)
        self.secrets = Secrets(database, self.vault)
        self.accounts = Accounts(self.secrets)
        self._tokens = Tokens(self.secrets)
        self.oauth = OAuth(self.secrets, self.accounts, self._tokens, http)
        self.http = http
        self._cache: dict[Hashable, asyncio.Future[_Chosen | None]] = {}
        self._cached_until = 0.0
        self._changes_seen = 0

    async def credential(
        self, toolkit: Toolkit, call: Call, *, rejected: Credential | None = None
    ) -> Credential:
        """The call's credential. After a 401, pass the `rejected` one to get a new token."""
        if call.custom_auth_params or call.custom_connection_data:
            try:
                return brought_credential(toolkit, call.custom_auth_params, call.custom_connection_data)
            except UsageError as error:
                raise CallError(str(error), "credential") from None
        user_id, account_id = call.user_id or None, call.connected_account_id or None
        if toolkit.no_auth and not account_id and not (user_id and toolkit.security_schemes):
            return NO_CREDENTIAL
        if account_id and call.agent and not user_id:
            raise CallError("An agent uses a connected account only as that account's user.", "forbidden")
        key = (
            toolkit.id,
            toolkit.secret,
            toolkit.secret_owner,
            toolkit.per_user,
            toolkit.oauth,
            user_id,
            account_id,
        )
        chosen = await self._cached(key, lambda: self._choose(toolkit, user_id, account_id))
        return await self._ready(chosen, call.dry_run, rejected) if chosen else NO_CREDENTIAL

    async def declared(self, toolkit: Toolkit, name: str, call: Call) -> Credential:
        """A secret that a tool lists under `secrets:`. The toolkit's own is the caller's credential."""
        if name == toolkit.secret:
            return await self.credential(toolkit, call)
        if call.custom_auth_params and call.custom_auth_params.get("base_url"):
            raise CallError(
                f"This tool uses the stored secret {name}, so it takes no custom base URL.", "credential"
            )
        alone = Toolkit(slug=toolkit.slug, secret=name, secret_owner=toolkit.secret_owner)
        chosen = await self._cached((toolkit.secret_owner, name), lambda: self._choose(alone, None, None))
        return await self._ready(chosen, call.dry_run, None) if chosen else NO_CREDENTIAL

    async def close(self) -> None:
        """Let a refresh under way store its token. Call it before the HTTP client and the store close."""
        await self._tokens.close()

    async def _cached(self, key: Hashable, choose: Callable[[], _Chosen | None]) -> _Chosen | None:
        if time.monotonic() >= self._cached_until or self._changes_seen != self.secrets.changes:
            self._cache = {}
            self._cached_until, self._changes_seen = time.monotonic() + CACHE_SECONDS, self.secrets.changes
        if (future := self._cache.get(key)) is None:
            future = self._cache[key] = asyncio.get_running_loop().run_in_executor(None, choose)
        try:
            return future.result() if future.done() else await asyncio.shield(future)
        except (CallError, StoreError, UsageError) as error:
            self._cache.pop(key, None)  # so that mending it works at once
            raise CallError(str(error), getattr(error, "code", "credential")) from None

    def _choose(self, toolkit: Toolkit, user_id: str | None, account_id: str | None) -> _Chosen | None:
        check_user(user_id)
        secret = self._account(toolkit, user_id, account_id) or self._shared(toolkit)
        if secret is None:
            return None
        value = self.secrets.open(secret) if secret.status == "ACTIVE" else None
        if value is None:
            raise _unusable(secret)
        if isinstance(value, OAuthApp):
            raise UsageError(f"The {secret.title} is an OAuth application: name it under `oauth:`.")
        return secret, value, credential_of(value, source=secret)

    def _account(self, toolkit: Toolkit, user_id: str | None, account_id: str | None) -> Secret | None:
        belongs = secrets.c.toolkit == toolkit.id
        if toolkit.per_user:
            belongs |= (secrets.c.name == (toolkit.secret or toolkit.slug)) & (secrets.c.owner != "")
        if account_id:
            try:
                account = self.accounts.get(account_id, user_id)
            except NotFoundError as error:
                raise CallError(str(error), "not_connected") from None
            if not self.secrets.find(belongs, secrets.c.id == account.id):
                raise CallError(
                    f"The account {account.id} is not for the toolkit {toolkit.slug}.", "not_connected"
                )
            return account
        account_or_none = _best(self.secrets.find(belongs, secrets.c.owner == user_id)) if user_id else None
        if account_or_none is None and toolkit.per_user:
            who = f"{user_id} has no account connected" if user_id else "the call names no user"
            raise CallError(
                f"The toolkit {toolkit.slug} acts as each user, and {who}. "
                f"Connect one: toolcrib connect {toolkit.slug}{user_flag(user_id or 'USER')}",
                "not_connected",
            )
        return account_or_none

    def _shared(self, toolkit: Toolkit) -> Secret | None:
        if toolkit.no_auth:
            return None
        if toolkit.secret:
            for secret in self.secrets.find(named(toolkit.secret_owner, toolkit.secret)):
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
            raise _unusable(msgspec.structs.replace(secret, status="EXPIRED"))
        if dry_run or not isinstance(value, _EXCHANGED):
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
                self._cached_until = 0.0
                raise CallError(message, "credential") from None
            if isinstance(value, OAuthGrant) and error.oauth_error == "invalid_grant":
                ended: dict[str, Any] = {"status": "EXPIRED", "status_reason": f"It ended because {error}."}
                await asyncio.to_thread(self.secrets.change, secret, **ended)
                raise CallError(f"{message} Connect again: {secret.remedy}", "not_connected") from None
            raise CallError(f"{message} If the credential is wrong: {secret.remedy}", "credential") from None
        credential = credential_of(value, token, secret)
        if rejected:
            return msgspec.structs.replace(credential, masker=credential.masker.joined(rejected.masker))
        return credential

    async def _obtain(
        self, secret: Secret, value: ClientCredentials | Login | OAuthGrant, old: Token | None
    ) -> Token:
        if isinstance(value, Login):
            return await login_token(self.http, value, secret.allow_private)
        if isinstance(value, ClientCredentials):
            scope = {"scope": " ".join(value.scopes)} if value.scopes else {}
            grant = {**value.parameters, **scope, "grant_type": "client_credentials"}
            return await oauth_token(self.http, value, grant, secret.allow_private)
        if old is None or old.refresh is None:
            raise GrantError(
                "its token is no longer good and the provider gave no refresh token", "invalid_grant"
            )
        holder, app = await asyncio.to_thread(self.oauth.application, value)
        grant = {"grant_type": "refresh_token", "refresh_token": old.refresh}
        return await oauth_token(self.http, app, grant, holder.allow_private)


def _best(accounts: list[Secret]) -> Secret | None:
    """The newest active one. Else the newest that once was, so that the call fails and does not fall back."""
    once = [account for account in accounts if account.status not in (*PENDING, "FAILED")]
    return next((account for account in once if account.status == "ACTIVE"), once[0] if once else None)


def _unusable(secret: Secret) -> CallError:
    if secret.status == "EXPIRED" and secret.warning:
        return CallError(secret.warning, "credential")
    state = _STATES.get(secret.status, "is not connected yet")
    reason = f" {secret.status_reason}" if secret.status_reason else ""
    advice = "Enable it, or connect anew" if secret.status == "INACTIVE" else "Connect again"
    return CallError(f"The {secret.title} {state}.{reason} {advice}: {secret.remedy}", "not_connected")
