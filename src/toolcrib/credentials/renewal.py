"""Renewing an account's token at its provider, and revoking it there."""

import asyncio
import time
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Request
from toolcrib.core.records import Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.applications import Application, application, as_carried_today
from toolcrib.credentials.grants import (
    DEAD,
    GRANT_SECONDS,
    REFUSED,
    GrantError,
    Token,
    ask_for_token,
    fields_in,
)
from toolcrib.credentials.kinds.oauth import OAuthGrant
from toolcrib.credentials.token_endpoint import ask_provider, request_token
from toolcrib.net.client import HttpClient

if TYPE_CHECKING:
    from toolcrib.credentials.resolver import CredentialResolver


def _has_expired(token: Token) -> bool:
    return token.expires_at is not None and token.expires_at <= time.time()


def refresh_token_of(old: Token | None) -> str:
    if old is None or (old.refresh is None and _has_expired(old)):
        raise GrantError("its token has expired and the provider gave no refresh token", DEAD)
    if old.refresh is None:  # the API may only be having a bad moment
        raise GrantError("the API refused its token and the provider gave no refresh token", REFUSED)
    return old.refresh


async def refreshed(http: HttpClient, used: Application, refresh_token: str) -> Token:
    endpoint = used.endpoint("refresh_url" if used.has("refresh_url") else "token_url")
    grant = {"grant_type": "refresh_token", "refresh_token": refresh_token}
    extra = used.filled(used.app.refresh_parameters)
    return (await request_token(http, used.app, endpoint, grant, extra)).token()


async def _revoke(http: HttpClient, used: Application, grant: OAuthGrant, token: Token) -> None:
    app, endpoint = used.app, used.endpoint("revoke_url")
    method, way = app.revoke_method or "POST", app.revoke_with or "standard"
    if way == "standard":
        hint = "refresh_token" if token.refresh else "access_token"
        asked = {"token": token.refresh or token.access, "token_type_hint": hint}
        await ask_provider(http, app, endpoint, asked, method=method)
        return
    if token.refresh and _has_expired(token):
        token = await refreshed(http, used, token.refresh)
    if way == "json":
        as_json = replace(app, token_body="json", client_auth="basic")
        await ask_provider(http, as_json, endpoint, {"token": token.access}, method=method)
        return
    credential, deadline = grant.credential(token), time.monotonic() + GRANT_SECONDS
    request = credential.apply(Request(method, endpoint[0], app.token_headers))
    reply = await ask_for_token(http, request, endpoint[1], deadline, False, credential.masker)
    if not reply.ok or fields_in(reply).get("error"):
        said = credential.masker.text(str(fields_in(reply).get("error") or ""))[:200]
        raise GrantError(f"{origin_of(endpoint[0])} answered {reply.status} {said}".strip())


async def revoke_at_provider(resolver: "CredentialResolver", account: Secret, toolkit: Toolkit) -> str | None:
    """A sentence for the account's record, or None where there was nobody to tell."""
    stored = resolver.secrets
    grant = await asyncio.to_thread(stored.stored, account)
    token = await asyncio.to_thread(resolver.tokens.stored, account.id)
    if not (isinstance(grant, OAuthGrant) and token):
        return None
    try:
        used = await asyncio.to_thread(application, stored, grant, toolkit, account.variables)
        if not used.has("revoke_url"):
            return None
        grant = await asyncio.to_thread(as_carried_today, stored, grant, toolkit)
        await _revoke(await resolver.oauth.http_for(toolkit), used, grant, token)
    except (GrantError, UsageError, CallError) as error:
        return (
            "The token could not be revoked at the provider, so revoke its access there too: "
            f"{str(error).rstrip('.')}."
        )
    return "The provider has revoked its token too."
