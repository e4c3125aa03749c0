"""OAuth clients: one that acts for itself, and an application through which users connect."""

import time
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.http import Request
from toolcrib.core.masking import Masker
from toolcrib.core.media import FORM
from toolcrib.credentials.credential import Credential, token_credential
from toolcrib.credentials.grants import (
    GRANT_SECONDS,
    GrantError,
    Token,
    ask_for_token,
    basic,
    fields_in,
    lifetime_of,
    token_of,
)
from toolcrib.credentials.kind import CredentialKind
from toolcrib.net.client import HttpClient

UNSTATED_LIFETIME = 3600


class OAuthClient(CredentialKind, frozen=True, kw_only=True):
    token_url: Annotated[str, FormField("Token URL", control="url")]
    client_id: Annotated[str, FormField("Client ID")]
    client_secret: Annotated[str, FormField("Client secret", control="secret")] = ""
    scopes: Annotated[
        tuple[str, ...], FormField("Scopes", "Separated by spaces.", "words", ("--scope", "--scopes"))
    ] = ()
    client_auth: Annotated[
        Literal["basic", "body"] | None,
        FormField(
            "Client authentication",
            "By default a Basic header, and the body if that is refused.",
            "choice",
            choices=("basic", "body"),
        ),
    ] = None
    parameters: Annotated[
        dict[str, str],
        FormField("Further parameters", "Each as name=value, such as an audience.", "pairs", ("--param",)),
    ] = {}


class ClientCredentials(OAuthClient, frozen=True, tag="client-credentials"):
    label = "Client credentials"
    needs_token = True

    def credential(self, token: Token | None) -> Credential:
        return token_credential(token, hidden=[self.client_secret])

    async def obtain(self, http: HttpClient, allow_private: bool) -> Token:
        scope = {"scope": " ".join(self.scopes)} if self.scopes else {}
        grant = {**self.parameters, **scope, "grant_type": "client_credentials"}
        return await oauth_token(http, self, grant, allow_private)


class OAuthApp(OAuthClient, frozen=True, kw_only=True, tag="oauth-app"):
    label = "OAuth application"

    authorize_url: Annotated[str, FormField("Authorization URL", "Where the user consents.", "url")]

    def credential(self, token: Token | None) -> Credential:
        raise UsageError("It is an OAuth application: name it under `oauth:`.")


class OAuthGrant(CredentialKind, frozen=True, tag="oauth"):
    """A user's consent to an application. Nobody types one, and its tokens are stored apart, as they change."""

    needs_token = True

    app: str
    app_owner: str | None = None

    def credential(self, token: Token | None) -> Credential:
        return token_credential(token)


def _ways_to_authenticate(client: OAuthClient) -> list[str | None]:
    """Basic pairs, and None for the body. RFC 6749 has the pair form-encoded, and many endpoints compare it as is."""
    encoded = basic(quote(client.client_id, safe=""), quote(client.client_secret, safe=""))
    pairs: list[str | None] = list(dict.fromkeys([encoded, basic(client.client_id, client.client_secret)]))
    if client.client_auth:
        return pairs if client.client_auth == "basic" else [None]
    return [pairs[0], None, *pairs[1:]] if client.client_secret else [None]


async def oauth_token(http: HttpClient, client: OAuthClient, grant: dict[str, str], private: bool) -> Token:
    deadline = time.monotonic() + GRANT_SECONDS
    carried = (grant.get(name, "") for name in ("refresh_token", "code", "code_verifier"))
    masker = Masker([client.client_secret, *carried])
    for pair in _ways_to_authenticate(client):
        headers, form = {"Accept": "application/json", "Content-Type": FORM}, dict(grant)
        if pair:
            headers["Authorization"] = f"Basic {pair}"
        else:
            form["client_id"] = client.client_id
            if client.client_secret:
                form["client_secret"] = client.client_secret
        request = Request("POST", client.token_url, headers, urlencode(form).encode())
        # A code or a rotating refresh token is spent by the first attempt.
        reply = await ask_for_token(
            http, request, private, deadline, grant["grant_type"] == "client_credentials", masker
        )
        fields = fields_in(reply)
        if reply.ok and fields.get("access_token"):
            refresh = fields.get("refresh_token") or grant.get("refresh_token")
            unstated = UNSTATED_LIFETIME if grant["grant_type"] == "client_credentials" else None
            return token_of(
                fields["access_token"], refresh, lifetime_of(fields.get("expires_in")) or unstated
            )
        if reply.status not in (400, 401) or fields.get("error") == "invalid_grant":
            break
    said = ": ".join(str(fields[name]) for name in ("error", "error_description") if fields.get(name))
    reason = (
        f"{origin_of(client.token_url)} answered {reply.status} ({masker.text(said)[:300] or 'no token'})"
    )
    raise GrantError(reason, str(fields.get("error")))
