"""Asking an OpenID Connect provider who someone is, and later whether it still knows them."""

import time
from base64 import b64encode
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

from authlib.common.errors import AuthlibBaseError
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Request, add_query
from toolcrib.core.tool import Json
from toolcrib.net.client import HttpClient

_GOOGLE = "https://accounts.google.com"
REPLY_SECONDS = 15
CLOCK_SKEW_SECONDS = 120
# Only those with a public key: with any other, whoever knows the client's secret could sign.
ALGORITHMS = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)] + [
    "EdDSA",
    "Ed25519",
]


class ProviderError(UsageError):
    """The provider cannot be reached, or its answer cannot be believed."""

    status = 0  # of its answer, if it gave one
    code = ""


@dataclass(frozen=True)
class Identity:
    subject: str  # with its issuer; the only thing about a person that never changes
    name: str
    email: str | None = None  # only one that the provider has verified
    refresh_token: str | None = field(default=None, repr=False)


def _refresh_token_in(tokens: Json) -> str | None:
    return token if isinstance(token := tokens.get("refresh_token"), str) and token else None


def identity_in(claims: Json) -> Identity:
    """An address counts only once the provider has verified it."""
    email = claims.get("email") if claims.get("email_verified") in (True, "true") else None
    email = email if isinstance(email, str) else None
    return Identity(
        f"{claims['iss']} {claims['sub']}", str(claims.get("preferred_username") or email or ""), email
    )


def verified_claims(id_token: str, keys: Any, issuer: str, client_id: str, nonce: str) -> Json:
    options: dict[str, Any] = {
        name: {"essential": True, "value": value} for name, value in (("iss", issuer), ("aud", client_id))
    }
    try:
        token = jwt.decode(id_token, KeySet.import_key_set(keys), ALGORITHMS)
        claims = CodeIDToken(token.claims, token.header, options, {"nonce": nonce, "client_id": client_id})
        claims.validate(leeway=CLOCK_SKEW_SECONDS)
    except (JoseError, AuthlibBaseError, ValueError, KeyError, TypeError) as error:
        raise ProviderError(f"The provider's ID token could not be verified ({str(error)[:200]}).") from None
    return dict(claims)


@dataclass(frozen=True)
class OpenId:
    http: HttpClient
    issuer: str
    client_id: str
    client_secret: str
    redirect_uri: str

    async def start(self, state: str, nonce: str, verifier: str) -> str:
        provider = await self._discover()
        # A refresh token is how we ask about the person later. Google gives one for a parameter, not a scope.
        is_offline = "offline_access" in (provider.get("scopes_supported") or ())
        query = {"access_type": "offline"} if provider["issuer"] == _GOOGLE else {}
        query |= {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": self.redirect_uri,
            "scope": "openid profile email" + " offline_access" * is_offline,
            "state": state,
            "nonce": nonce,
            "code_challenge": create_s256_code_challenge(verifier),
            "code_challenge_method": "S256",
        }
        return add_query(provider["authorization_endpoint"], query)

    async def finish(self, code: str, nonce: str, verifier: str) -> Identity:
        provider = await self._discover()
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": self.redirect_uri,
            "code_verifier": verifier,
        }
        tokens = await self._tokens(provider, form)
        keys = await self._ask(Request("GET", provider["jwks_uri"]))
        claims = verified_claims(str(tokens.get("id_token")), keys, provider["issuer"], self.client_id, nonce)
        identity = identity_in(claims)
        if not identity.name or "email_verified" not in claims:  # some keep the ID token short
            identity = await self._with_user_info(provider, tokens, claims)
        return replace(identity, refresh_token=_refresh_token_in(tokens))

    async def _with_user_info(self, provider: Json, tokens: Json, claims: Json) -> Identity:
        known = identity_in(claims)
        try:
            more = await self._user_info(provider, tokens)
        except ProviderError:
            if not known.name:
                raise
            return known
        if more.get("sub") != claims["sub"]:
            return known
        told = identity_in(more | {"iss": claims["iss"]})
        return replace(known, name=known.name or told.name, email=known.email or told.email)

    async def confirm(self, refresh_token: str) -> str | None:
        """The token for next time, or None if the provider no longer knows the person. An outage raises."""
        provider = await self._discover()
        try:
            tokens = await self._tokens(
                provider, {"grant_type": "refresh_token", "refresh_token": refresh_token}
            )
        except ProviderError as error:
            if error.status in (400, 401, 403) and error.code != "invalid_client":
                return None
            raise
        try:  # some renew a token without a look at its user
            await self._user_info(provider, tokens)
        except ProviderError as error:
            if error.status in (401, 403):
                return None
        return _refresh_token_in(tokens) or refresh_token

    async def _user_info(self, provider: Json, tokens: Json) -> Json:
        if not isinstance(url := provider.get("userinfo_endpoint"), str):
            return {}
        return await self._ask(Request("GET", url, {"Authorization": f"Bearer {tokens.get('access_token')}"}))

    async def _tokens(self, provider: Json, form: dict[str, str]) -> Json:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        if "client_secret_basic" in provider.get(
            "token_endpoint_auth_methods_supported", ["client_secret_basic"]
        ):
            pair = f"{quote(self.client_id, safe='')}:{quote(self.client_secret, safe='')}"
            headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        else:
            form |= {"client_id": self.client_id, "client_secret": self.client_secret}
        return await self._ask(Request("POST", provider["token_endpoint"], headers, urlencode(form).encode()))

    async def _discover(self) -> Json:
        issuer = self.issuer.rstrip("/")
        provider = await self._ask(Request("GET", f"{issuer}/.well-known/openid-configuration"))
        needed = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
        if not all(isinstance(provider.get(key), str) for key in needed):
            raise ProviderError(f"{issuer} is not an OpenID Connect provider. Check sign_in_issuer.")
        if provider["issuer"].rstrip("/") != issuer:
            raise ProviderError(
                f"The provider gives its issuer as {provider['issuer'][:200]}. Set sign_in_issuer to that."
            )
        return provider

    async def _ask(self, request: Request) -> Json:
        """Only the origin that the owner typed may be private."""
        try:
            origin = origin_of(request.url)
            rule = AddressRule((origin,), (origin_of(self.issuer),))
            reply = await self.http.send(
                request, rule, deadline=time.monotonic() + REPLY_SECONDS, max_bytes=1 << 20
            )
            answer = parse_json(reply.body) if reply.ok or reply.body.lstrip().startswith(b"{") else None
        except CallError as error:
            raise ProviderError(f"The sign-in provider did not answer. {error}") from None
        except ValueError:
            raise ProviderError(
                "The sign-in provider's answer cannot be read. Check sign_in_issuer."
            ) from None
        if not (reply.ok and isinstance(answer, dict)):
            cause = str(answer.get("error", ""))[:100] if isinstance(answer, dict) else ""
            refusal = ProviderError(f"The sign-in provider answered {reply.status} {cause}".strip() + ".")
            refusal.status, refusal.code = reply.status, cause
            raise refusal
        return answer
