"""Connecting an account by OAuth: in a browser, or with a code on another device.

A flow in a browser may start on one server and finish on another.
"""

import asyncio
import hashlib
import time
from base64 import urlsafe_b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from secrets import token_urlsafe
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.account_values import Values, untyped
from toolcrib.core.addresses import address_kind, host_of, origin_of
from toolcrib.core.auth_schemes import CALLBACK_PATH
from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, StoreError, UsageError
from toolcrib.core.http import add_query
from toolcrib.core.principal import as_owner
from toolcrib.core.records import PENDING, PENDING_SECONDS, Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VariableError
from toolcrib.credentials.applications import Application, application, as_carried_today, own_fields
from toolcrib.credentials.checking import check_credential
from toolcrib.credentials.grants import GrantError, Token, lifetime_of
from toolcrib.credentials.kinds.oauth import OAuthGrant
from toolcrib.credentials.lookups import looked_up, values_in_grant
from toolcrib.credentials.token_endpoint import WAITING, TokenReply, ask_provider, request_token
from toolcrib.net.client import HttpClient
from toolcrib.store.expiring import ExpiringValues
from toolcrib.store.recent import PATIENCE_SECONDS

if TYPE_CHECKING:
    from toolcrib.credentials.resolver import CredentialResolver

_STATE = "oauth-state"
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
SLOW_DOWN_SECONDS = 5  # RFC 8628 has this for the first interval too

NO_REFRESH_TOKEN = (
    "The token expires and the provider gave no refresh token, so the account will have to be connected "
    "again. Google gives one with the parameters access_type=offline and prompt=consent, and most other "
    "providers with the scope offline_access."
)
_ACTS_AS_BOT = (
    "The provider gave a bot's token and none for the user, so calls are made as the bot. To act as the "
    "user, set the OAuth app's `rename` to scope=user_scope. "
    "To keep the bot, set its `token_path` to access_token."
)

# It gets the account before and after, in the transaction that makes it active.
OnConnected = Callable[[Secret, Secret], None]


class Authorization(NamedTuple):
    """All that a flow needs from elsewhere, so that starting it waits for no network."""

    grant: OAuthGrant
    application: Application
    values: Values
    redirect_uri: str


class DeviceCode(NamedTuple):
    url: str
    code: str


class _Flow(Struct):
    account: Secret  # as it was at the start: pending, or one that is being connected again
    toolkit: Toolkit
    grant: OAuthGrant
    values: Values
    redirect_uri: str = ""
    browser: str = ""


def _digest(text: str) -> str:
    return urlsafe_b64encode(hashlib.sha256(text.encode("utf-8", "replace")).digest()).decode().rstrip("=")


def _redirect(ours: str, registered: str | None) -> str:
    """An address on loopback is registered for the command, and cannot lead anyone back to a server."""
    if not (registered and ours.endswith(CALLBACK_PATH)):
        return ours
    is_local = address_kind(host_of(origin_of(registered))) == "private"
    return ours if is_local and not registered.endswith(CALLBACK_PATH) else registered


def _note(reply: TokenReply, token: Token, flow: _Flow, used: Application) -> str | None:
    if flow.account.owner and reply.beside.get("token_type") == "bot" and not used.has("token_path"):
        return _ACTS_AS_BOT
    return NO_REFRESH_TOKEN if token.expires_at and not token.refresh else None


class OAuth:
    def __init__(self, resolver: "CredentialResolver") -> None:
        self._resolver, self._secrets, self._accounts = resolver, resolver.secrets, resolver.accounts
        self._flows = ExpiringValues(self._secrets.database)

    def prepare(self, toolkit: Toolkit, values: Values, redirect_uri: str) -> Authorization:
        """It blocks, and may ask a vault or an MCP server. For the device flow there is no `redirect_uri`."""
        if not toolkit.uses_oauth:
            raise UsageError(f"The toolkit {toolkit.slug} names no OAuth app under `oauth:`.")
        for name in untyped(toolkit, values, by_oauth=True):
            raise VariableError(name, "has no value")
        grant = OAuthGrant(toolkit.oauth, toolkit.secret_owner)
        fields = toolkit.oauth_options | own_fields(self._secrets, grant, toolkit)[0]
        redirect_uri = _redirect(redirect_uri, fields.get("redirect_uri"))
        if toolkit.mcp and toolkit.mcp.url and not fields.get("token_url"):
            from toolcrib.credentials.discovery import discovered_application

            found = self._resolver.blocking(
                lambda own: discovered_application(
                    own.http, toolkit, redirect_uri, has_client=bool(toolkit.oauth)
                )
            )
            grant = replace(grant, discovered=found)
        used = application(self._secrets, grant, toolkit, values)
        for field in ("authorize_url" if redirect_uri else "device_url", "token_url"):
            used.endpoint(field)
        return Authorization(grant, used, values, redirect_uri)

    def start(self, prepared: Authorization, account: Secret, *, browser: str = "") -> str:
        """The provider's URL to send the account's user to.

        `browser` is a value that only this person's browser will show again, such as a cookie.
        """
        used, app, state = prepared.application, prepared.application.app, token_urlsafe(32)
        with self._secrets.database.transaction():
            flow = replace(self._begun(prepared, account), browser=_digest(browser))
            # It may hold the secret of a client that has just been registered.
            sealed = self._secrets.vault.seal(msgspec.json.encode(flow), (_STATE, _digest(state)))
            self._flows.put(_STATE, _digest(state), sealed, PENDING_SECONDS)
        query = {**app.scope, "response_type": "code", "client_id": app.client_id}
        query |= {"redirect_uri": prepared.redirect_uri}
        if app.pkce is not False:
            query |= {"code_challenge": _digest(self._verifier(state)), "code_challenge_method": "S256"}
        query = used.filled(app.parameters) | app.renamed(query) | {"state": state}
        return add_query(used.endpoint("authorize_url")[0], query)

    def _begun(self, prepared: Authorization, account: Secret) -> _Flow:
        toolkit = prepared.application.toolkit
        if account.toolkit != toolkit.id:
            raise UsageError(f"The account {account.id} is not for the toolkit {toolkit.slug}.")
        if account.status in PENDING:
            account = self._accounts.initiate(account.id)
        brief = replace(toolkit, tools=(), files={}, security_schemes={})
        return _Flow(account, brief, prepared.grant, prepared.values, prepared.redirect_uri)

    def _take_flow(self, state: str) -> _Flow:
        if sealed := self._flows.take(_STATE, _digest(state)):
            with suppress(StoreError):  # the key was rotated meanwhile
                return msgspec.json.decode(
                    self._secrets.vault.unseal(sealed, (_STATE, _digest(state))), type=_Flow
                )
        raise UsageError("This sign-in has expired or was already used. Start connecting again.")

    async def finish(self, query: Mapping[str, str], browser: str, on_connected: OnConnected) -> Secret:
        """The account, now ACTIVE or FAILED, from the callback's query. A state works once."""
        state = query.get("state", "")
        flow = await asyncio.to_thread(self._take_flow, state)

        async def exchange(http: HttpClient, used: Application) -> TokenReply:
            if flow.browser != _digest(browser):
                raise GrantError("it was finished in a different browser from the one that started it")
            if not query.get("code"):
                said = query.get("error_description") or query.get("error") or "no code"
                raise GrantError(f"the provider declined ({said[:200]!r})")
            if issuer := flow.grant.discovered.get("issuer"):  # RFC 9207
                said = query.get("iss", "" if flow.grant.discovered.get("names_issuer") else issuer)
                if said.rstrip("/") != issuer.rstrip("/"):
                    raise GrantError("the answer came from a different provider than the one that was asked")
            grant = {
                "grant_type": "authorization_code",
                "code": query["code"],
                "redirect_uri": flow.redirect_uri,
            }
            if used.app.pkce is not False:
                grant["code_verifier"] = await asyncio.to_thread(self._verifier, state)
            return await self._token(http, used, flow, grant)

        return await self._complete(flow, exchange, query, on_connected)

    async def on_device(
        self,
        prepared: Authorization,
        account: Secret,
        show: Callable[[DeviceCode], None],
        on_connected: OnConnected,
    ) -> Secret:
        """RFC 8628: the user types a code on another device, while we ask whether they have."""
        flow = await asyncio.to_thread(self._begun, prepared, account)

        async def wait(http: HttpClient, used: Application) -> TokenReply:
            app = prepared.application.app  # it has the scopes of the toolkit's tools
            asked = {"client_id": app.client_id, **app.scope}
            begun = await ask_provider(
                http, app, used.endpoint("device_url"), asked, used.filled(app.parameters)
            )
            url = begun.get("verification_uri") or begun.get("verification_url")  # the second is Google's
            if not all(
                isinstance(each, str) for each in (url, begun.get("user_code"), begun.get("device_code"))
            ):
                raise GrantError("the provider's reply has no device code")
            if not f"{url}{begun['user_code']}".isprintable():
                raise GrantError("the provider's code cannot be shown")
            show(DeviceCode(str(url), begun["user_code"]))
            interval = lifetime_of(begun.get("interval")) or SLOW_DOWN_SECONDS
            end = time.monotonic() + min(
                lifetime_of(begun.get("expires_in")) or PENDING_SECONDS, PENDING_SECONDS
            )
            while time.monotonic() + interval < end:
                await asyncio.sleep(interval)
                try:
                    grant = {"grant_type": _DEVICE_GRANT, "device_code": begun["device_code"]}
                    return await self._token(http, used, flow, grant)
                except GrantError as error:
                    if error.oauth_error not in WAITING:
                        raise
                    interval += SLOW_DOWN_SECONDS * (error.oauth_error == "slow_down")
            raise GrantError("nobody entered the code in time")

        return await self._complete(flow, wait, {}, on_connected)

    def _token(
        self, http: HttpClient, used: Application, flow: _Flow, grant: Values
    ) -> Awaitable[TokenReply]:
        extra, for_user = used.filled(used.app.token_parameters), flow.account.owner is not None
        return request_token(http, used.app, used.endpoint("token_url"), grant, extra, for_user=for_user)

    async def _complete(
        self,
        flow: _Flow,
        obtain: Callable[[HttpClient, Application], Awaitable[TokenReply]],
        callback: Mapping[str, str],
        on_connected: OnConnected,
    ) -> Secret:
        toolkit = flow.toolkit
        try:
            used = await asyncio.to_thread(application, self._secrets, flow.grant, toolkit, flow.values)
            reply = await obtain(await self.http_for(toolkit), used)
            token = reply.token()
            carried = await asyncio.to_thread(as_carried_today, self._secrets, flow.grant, toolkit)
            credential = carried.credential(token)
            values = values_in_grant(toolkit, reply.fields, callback, credential) | flow.values
            values = await looked_up(self._resolver, toolkit, credential, values)
            unchecked = await check_credential(self._resolver, toolkit, credential, values, is_key=False)
        except (GrantError, UsageError, CallError) as error:
            reason = f"It failed because {error}." if isinstance(error, GrantError) else str(error)
            if flow.account.status not in PENDING:  # it stays as it was
                return replace(flow.account, status="FAILED", status_reason=reason)
            return await asyncio.to_thread(self._accounts.fail, flow.account.id, reason)
        # The code is spent, so the token cannot be asked for again.
        note = _note(reply, token, flow, used) or unchecked
        activate = partial(self._activate, flow, token, values, note, on_connected)
        storing = await asyncio.to_thread(
            self._secrets.database.pending.write, activate, "A new account's token"
        )
        if not (await asyncio.wait([asyncio.wrap_future(storing)], timeout=PATIENCE_SECONDS))[0]:
            raise StoreError(
                "The store cannot be used right now. The account will be connected when it is back."
            )
        return storing.result()

    async def http_for(self, toolkit: Toolkit) -> HttpClient:
        """A provider whose API wants a client certificate wants it for tokens too."""
        only = replace(toolkit, extra_secrets=())
        further = await self._resolver.further(only, Call(principal=as_owner(), slug=""))
        return self._resolver.http.presenting(further[0].certificate if further else None)

    def _verifier(self, state: str) -> str:
        # Derived, so that it is stored nowhere.
        return self._secrets.vault.sign(state.encode(), "pkce")

    def _activate(
        self, flow: _Flow, token: Token, values: Values, note: str | None, on_connected: OnConnected
    ) -> Secret:
        with self._secrets.database.transaction():
            account = self._accounts.complete(flow.account, flow.grant, values, note)
            self._resolver.tokens.keep(account.id, token)
            on_connected(flow.account, account)
        return replace(account, callback_url=flow.account.callback_url)
