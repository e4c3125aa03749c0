"""The authorization code flow with PKCE. It may start on one server and finish on another."""

import asyncio
import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Callable, Mapping
from functools import partial
from secrets import token_urlsafe

import msgspec
from msgspec import Struct

from toolcrib.core.errors import StoreError, UsageError
from toolcrib.core.http import add_query
from toolcrib.core.records import PENDING_SECONDS, Secret, user_flag
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.grants import GrantError, Token
from toolcrib.credentials.kinds.oauth import OAuthApp, OAuthGrant, oauth_token
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.tokens import Tokens
from toolcrib.net.client import HttpClient
from toolcrib.store.expiring import ExpiringValues
from toolcrib.store.recent import PATIENCE_SECONDS

_STATE = "oauth-state"


class _Flow(Struct):
    account_id: str
    grant: OAuthGrant
    redirect_uri: str
    browser: str


def _digest(text: str) -> str:
    return urlsafe_b64encode(hashlib.sha256(text.encode("utf-8", "replace")).digest()).decode().rstrip("=")


class OAuth:
    def __init__(self, stored: Secrets, accounts: Accounts, tokens: Tokens, http: HttpClient) -> None:
        self._secrets = stored
        self._accounts = accounts
        self._tokens = tokens
        self._http = http
        self._flows = ExpiringValues(stored.database)

    def start(self, toolkit: Toolkit, account_id: str, redirect_uri: str, *, browser: str = "") -> str:
        """The provider's URL to send a pending account's user to.

        `browser` is a value that only this person's browser will show again, such as a cookie.
        """
        if toolkit.oauth is None:
            raise UsageError(f"The toolkit {toolkit.slug} names no OAuth application under `oauth:`.")
        if self._accounts.get(account_id).toolkit != toolkit.id:
            raise UsageError(f"The account {account_id} is not for the toolkit {toolkit.slug}.")
        grant = OAuthGrant(toolkit.oauth, toolkit.secret_owner)
        _, app = self.application(grant)
        self._accounts.initiate(account_id)
        state = token_urlsafe(32)
        flow = _Flow(account_id, grant, redirect_uri, _digest(browser))
        self._flows.put(_STATE, _digest(state), msgspec.json.encode(flow), PENDING_SECONDS)
        query = {
            **app.parameters,
            **({"scope": " ".join(app.scopes)} if app.scopes else {}),
            "response_type": "code",
            "client_id": app.client_id,
            "redirect_uri": redirect_uri,
            "state": state,
            "code_challenge": _digest(self._verifier(state)),
            "code_challenge_method": "S256",
        }
        return add_query(app.authorize_url, query)

    async def finish(
        self, query: Mapping[str, str], browser: str, on_connected: Callable[[Secret], None]
    ) -> Secret:
        """The account, now ACTIVE or FAILED, from the callback's query. A state works once.

        `on_connected` runs in the transaction that makes the account active.
        """
        state = query.get("state", "")
        stored = await asyncio.to_thread(self._flows.take, _STATE, _digest(state))
        if stored is None:
            raise UsageError("This sign-in has expired or was already used. Start connecting again.")
        flow = msgspec.json.decode(stored, type=_Flow)
        try:
            if flow.browser != _digest(browser):
                raise GrantError("it was finished in another browser than the one that began it")
            if not query.get("code"):
                said = query.get("error_description") or query.get("error") or "no code"
                raise GrantError(f"the provider declined ({said[:200]!r})")
            secret, app = await asyncio.to_thread(self.application, flow.grant)
            exchange = {
                "grant_type": "authorization_code",
                "code": query["code"],
                "redirect_uri": flow.redirect_uri,
                "code_verifier": await asyncio.to_thread(self._verifier, state),
            }
            token = await oauth_token(self._http, app, exchange, secret.allow_private)
        except GrantError as error:
            return await asyncio.to_thread(
                self._accounts.fail, flow.account_id, f"It failed because {error}."
            )
        # The code is spent, so the token cannot be asked for again.
        activate = partial(self._activate, flow, token, on_connected)
        storing = await asyncio.to_thread(
            self._secrets.database.pending.write, activate, "A new account's token"
        )
        if not (await asyncio.wait([asyncio.wrap_future(storing)], timeout=PATIENCE_SECONDS))[0]:
            raise StoreError(
                "The store cannot be used just now. The account will be connected when it is back."
            )
        return storing.result()

    def application(self, grant: OAuthGrant) -> tuple[Secret, OAuthApp]:
        if secret := self._secrets.lookup(grant.app, grant.app_owner):
            if secret.status == "EXPIRED":
                raise UsageError(str(secret.warning))
            if isinstance(app := self._secrets.open(secret), OAuthApp):
                return secret, app
        raise UsageError(
            f"The OAuth application {grant.app} is not set. Set it: toolcrib secret set {grant.app} --type "
            f"oauth-app --authorize-url URL --token-url URL --client-id ID{user_flag(grant.app_owner)}"
        )

    def _verifier(self, state: str) -> str:
        # Derived, so that it is stored nowhere.
        return self._secrets.vault.sign(state.encode(), "pkce")

    def _activate(self, flow: _Flow, token: Token, on_connected: Callable[[Secret], None]) -> Secret:
        with self._secrets.database.transaction():
            account = self._accounts.activate(flow.account_id, flow.grant)
            self._tokens.put(account, token)
            on_connected(account)
        return account
