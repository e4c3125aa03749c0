"""The authorization server's memory, in the shape that the MCP SDK's handlers expect."""

import asyncio
import time
from secrets import token_urlsafe
from urllib.parse import unquote, urlsplit

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import BaseModel

from toolcrib.app.app import App
from toolcrib.core.inputs import digest
from toolcrib.core.records import ACCESS_SECONDS, CODE_SECONDS
from toolcrib.server.signin.clients import Clients

ASKED = "consent-asked"
ASKED_SECONDS = 900
CODE = "consent-code"
_SPENT = "consent-code-spent"


class Asked(BaseModel):
    """An authorization request that waits for the person's answer."""

    client_id: str
    client_name: str
    agent: str  # as the URL spells it; empty for /mcp itself, until the person has chosen one
    resource: str
    browser: str  # the hash of a cookie of the browser that made it
    params: AuthorizationParams


def _reply(tokens: tuple[str, str]) -> OAuthToken:
    return OAuthToken(access_token=tokens[0], refresh_token=tokens[1], expires_in=ACCESS_SECONDS)


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """Made for one request. `resource` and `scope` are what a token request names, if anything."""

    def __init__(
        self, app: App, base_url: str, *, browser: str = "", resource: str = "", scope: str = ""
    ) -> None:
        self._consents = app.consents
        self._state = app.door_state
        self._clients = Clients(app)
        self._base_url = base_url
        self._browser = browser
        self._resource, self._scope = resource, scope

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        return await self._clients.get(client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        await asyncio.to_thread(self._clients.register, client_info)

    def _canonical(self, resource: str) -> str:
        """As the gate will spell it."""
        try:
            url = urlsplit(resource)
        except ValueError:
            return ""
        base, path = urlsplit(self._base_url), unquote(url.path).rstrip("/")
        is_ours = (url.scheme, url.netloc.lower()) == (base.scheme, base.netloc.lower())
        is_ours = is_ours and path.startswith(prefix := unquote(base.path))
        return self._base_url + path.removeprefix(prefix) if is_ours else ""

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        resource, prefix = self._canonical(params.resource or ""), f"{self._base_url}/mcp/"
        is_bare = f"{resource}/" == prefix
        if not (is_bare or (resource.startswith(prefix) and resource.isprintable())):
            raise AuthorizeError("invalid_target", f"The resource must be {prefix[:-1]} or {prefix}<agent>.")
        asked = Asked(
            client_id=client.client_id,
            client_name=" ".join((client.client_name or "An MCP client").replace("\0", "").split())[:80],
            agent="" if is_bare else resource.removeprefix(prefix),
            resource=resource,
            browser=digest(self._browser),
            params=params,
        )
        id = token_urlsafe(24)
        await asyncio.to_thread(self._state.put, ASKED, id, asked.model_dump_json().encode(), ASKED_SECONDS)
        return f"{self._base_url}/consent/{id}{'/agent' * is_bare}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        return await asyncio.to_thread(self._load_code, digest(authorization_code))

    def _load_code(self, hashed: str) -> AuthorizationCode | None:
        if stored := self._state.get(CODE, hashed, CODE_SECONDS):
            return AuthorizationCode.model_validate_json(stored)
        if consent_id := self._state.take(_SPENT, hashed):  # whoever used it first may have stolen it
            self._consents.end(consent_id.decode())
        return None

    def _refuse_other_resource(self, resource: str | None) -> None:
        if self._resource and self._canonical(self._resource) != resource:
            raise TokenError("invalid_target", "The consent was given for another resource.")

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        self._refuse_other_resource(authorization_code.resource)
        if (tokens := await asyncio.to_thread(self._redeem, authorization_code)) is None:
            raise TokenError("invalid_grant", "The code has been used, or its consent was revoked.")
        return _reply(tokens)

    def _redeem(self, code: AuthorizationCode) -> tuple[str, str] | None:
        """Its subject is the consent's id."""
        if self._state.take(CODE, code.code) is None:
            return None
        self._clients.keep(code.client_id)
        tokens = self._consents.redeem(code.subject or "")
        # Only now, or one who lost the race could end the consent before the winner has its tokens.
        self._state.put_surely(
            _SPENT,
            code.code,
            (code.subject or "").encode(),
            ASKED_SECONDS,
            "An authorization code that was used",
        )
        return tokens

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> RefreshToken | None:
        consent = await asyncio.to_thread(self._consents.by_refresh, refresh_token)
        if consent is None:
            return None
        return RefreshToken(
            token=refresh_token,
            client_id=consent.client_id,
            scopes=self._scope.split(),  # the agent decides what a token can do, so any scope may be named
            resource=consent.resource,
            subject=consent.id,
        )

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        self._refuse_other_resource(refresh_token.resource)
        # Nothing that could fail comes after the renewal, which spends the client's only refresh token.
        await asyncio.to_thread(self._clients.keep, refresh_token.client_id)
        if (tokens := await asyncio.to_thread(self._consents.renew, refresh_token.token)) is None:
            raise TokenError("invalid_grant", "This sign-in has ended. Sign in again.")
        return _reply(tokens)

    async def load_access_token(self, token: str) -> AccessToken | None:
        consent = await asyncio.to_thread(self._consents.by_access, token)
        if consent is None:
            return None
        until = int(consent.access_until or time.time())
        return AccessToken(
            token=token, client_id=consent.client_id, scopes=[], expires_at=until, subject=consent.id
        )

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await asyncio.to_thread(self._consents.end, token.subject or "")
