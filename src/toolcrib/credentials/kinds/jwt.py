"""A token that we sign ourselves: sent as it is, or exchanged for an access token, as Google and GitHub have it."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from secrets import token_hex
from typing import Annotated, Any
from urllib.parse import urlencode

import msgspec

from toolcrib.core.addresses import origin_of, origins_of
from toolcrib.core.form_fields import FormField
from toolcrib.core.http import Request
from toolcrib.core.masking import Masker
from toolcrib.core.media import FORM, JSON
from toolcrib.core.tool import Json
from toolcrib.credentials.credential import Credential, token_credential, usual_prefix
from toolcrib.credentials.grants import (
    GRANT_SECONDS,
    GrantError,
    Token,
    ask_for_token,
    fields_in,
    lifetime_of,
    token_of,
)
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.kinds.static import Prefix
from toolcrib.credentials.pem import private_key
from toolcrib.credentials.token_endpoint import error_in
from toolcrib.net.client import HttpClient

BACKDATED_SECONDS = 30  # against a provider's clock that is behind ours
UNSTATED_LIFETIME = 3600
_BEARER_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_GITHUB = "https://api.github.com/app/installations/{}/access_tokens"
_BY_CURVE = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}
_ALGORITHMS = (
    "RS256",
    "RS384",
    "RS512",
    "PS256",
    "ES256",
    "ES384",
    "ES512",
    "EdDSA",
    "HS256",
    "HS384",
    "HS512",
)


class Jwt(CredentialKind, frozen=True, tag="jwt"):
    label = "Signed JWT"
    needs_token = True

    key: Annotated[
        str,
        FormField(
            "Private key", "A private key as PEM, or a Google service account's key file.", "secret-text"
        ),
    ]
    issuer: Annotated[
        str | None,
        FormField("Issuer", "The `iss` claim, such as a GitHub App's ID. A Google key file already has one."),
    ] = None
    scopes: Annotated[
        tuple[str, ...],
        FormField("Scopes", "The scopes to request, separated by spaces.", "words", ("--scope", "--scopes")),
    ] = ()
    subject: Annotated[str | None, FormField("Subject", "The `sub` claim, which is the user to act as.")] = (
        None
    )
    installation: Annotated[
        str | None, FormField("GitHub installation", "The ID of a GitHub App's installation.")
    ] = None
    token_url: Annotated[
        str | None,
        FormField(
            "Token URL",
            "The URL at which the JWT is exchanged for an access token. Without one, the JWT itself is sent.",
            "url",
        ),
    ] = None
    audience: Annotated[
        str | None, FormField("Audience", "The `aud` claim. Defaults to the token URL.", is_rare=True)
    ] = None
    claims: Annotated[
        dict[str, str],
        FormField("Extra claims", "Extra claims, each as name=value.", "pairs", ("--claim",), is_rare=True),
    ] = {}
    key_id: Annotated[
        str | None, FormField("Key ID", "The ID by which the API knows this key.", is_rare=True)
    ] = None
    algorithm: Annotated[
        str | None,
        FormField(
            "Algorithm",
            "The signing algorithm. Defaults to the usual one for the key's type.",
            "choice",
            choices=_ALGORITHMS,
            is_rare=True,
        ),
    ] = None
    lifetime: Annotated[
        float,
        FormField(
            "Lifetime in seconds", "How many seconds a token lasts. Defaults to five minutes.", is_rare=True
        ),
    ] = 300
    header: Annotated[
        str,
        FormField(
            "Token header", "The header that carries the token. Defaults to Authorization.", is_rare=True
        ),
    ] = "Authorization"
    prefix: Annotated[str | None, msgspec.structs.replace(Prefix, is_rare=True)] = None

    @property
    def _file(self) -> Json:
        """The fields of a Google service account's key file, if that is what the key is."""
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(self.key, type=dict[str, Any])
        return {}

    @property
    def _url(self) -> str | None:
        if self.installation:
            return self.token_url or _GITHUB.format(self.installation)
        # Without scopes, Google's APIs take the signed token itself.
        return self.token_url or (self._file.get("token_uri") if self.scopes else None)

    @property
    def _is_github(self) -> bool:
        return str(self._url).endswith("/access_tokens")

    def _signed(self) -> str:
        """Raises ValueError."""
        from joserfc import jwk, jwt
        from joserfc.errors import JoseError

        file, now = self._file, int(time.time())
        issuer = self.issuer or file.get("client_email")
        claims: Json = {"iss": issuer, "iat": now - BACKDATED_SECONDS, "exp": now + int(self.lifetime)}
        claims["sub"] = self.subject or (issuer if file and not self._url else None)
        claims["aud"] = self.audience or (None if self._is_github else self._url)
        claims |= {
            "scope": " ".join(self.scopes),
            "jti": None if self._is_github else token_hex(16),
            **self.claims,
        }
        key: Any
        if (self.algorithm or "").startswith("HS"):
            key, algorithm = jwk.OctKey.import_key(self.key), str(self.algorithm)
        else:
            key, algorithm = _signing_key(str(file.get("private_key", self.key)))
            algorithm = self.algorithm or algorithm
        header = {"alg": algorithm, "kid": self.key_id or file.get("private_key_id")}
        try:
            return jwt.encode(_given(header), _given(claims), key, [algorithm])
        except JoseError:
            raise ValueError(f"cannot sign with {algorithm}") from None

    def faults(self) -> Iterator[str]:
        if not 0 < self.lifetime < 1e9:
            yield "its lifetime must be a positive number of seconds"
        if self.algorithm not in (None, *_ALGORITHMS):
            yield f"its algorithm must be one of {', '.join(_ALGORITHMS)}"
        if self.installation and not self.installation.isdecimal():
            yield "its installation must be a number"
        if self.installation and not self._is_github:
            yield "its token_url must end in /app/installations/ID/access_tokens, for a GitHub App"

    def hidden_faults(self) -> Iterator[str]:
        is_file = self.key.startswith("{") or '"private_key"' in self.key
        if is_file and not self._file:
            yield "its key file is not valid JSON. Give the file as it was downloaded, with nothing around it"
        if is_file and not {"private_key", "client_email"} <= self._file.keys():
            yield "its key is not a complete service account key file, which has private_key and client_email"
        if self._file and not (self.scopes or self.audience):
            yield "its scopes are missing, and Google gives no token without them"
        try:
            self._signed()
        except ValueError as error:
            yield f"its key {error}"
        if self._url and not origins_of([str(self._url)]):
            yield "its key file has a token_uri that is not a URL"
        if self._is_github and not self.issuer:
            yield "its issuer is missing: give the GitHub App's ID or client ID"

    def credential(self, token: Token | None) -> Credential:
        # The key is never sent and no tool can read it, so only the token is masked.
        return token_credential(token, self.header, usual_prefix(self.header, self.prefix))

    async def obtain(self, http: HttpClient, allow_private: bool) -> Token:
        signed = await asyncio.to_thread(self._signed)
        if (url := self._url) is None:
            return token_of(signed, None, self.lifetime)
        if self._is_github:
            request = Request("POST", url, {"Accept": JSON, "Authorization": f"Bearer {signed}"})
        else:
            form = urlencode({"grant_type": _BEARER_GRANT, "assertion": signed})
            request = Request("POST", url, {"Accept": JSON, "Content-Type": FORM}, form.encode())
        masker = Masker([signed])
        reply = await ask_for_token(
            http, request, allow_private, time.monotonic() + GRANT_SECONDS, True, masker
        )
        fields = fields_in(reply)
        if not (reply.ok and (access := fields.get("access_token") or fields.get("token"))):
            said = masker.text(error_in(fields)[1])[:300]
            raise GrantError(f"{origin_of(url)} answered {reply.status} ({said or 'no token'})")
        return token_of(access, None, _lifetime(fields))


def _given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def _signing_key(text: str) -> tuple[Any, str]:
    """With its usual algorithm."""
    from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
    from joserfc import jwk

    key = private_key(text)
    if isinstance(key, rsa.RSAPrivateKey):
        return jwk.RSAKey(key, key), "RS256"
    if isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name in _BY_CURVE:
        return jwk.ECKey(key, key), _BY_CURVE[key.curve.name]
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return jwk.OKPKey(key, key), "EdDSA"
    raise ValueError("is not an RSA, NIST curve or Ed25519 key")


def _lifetime(fields: Json) -> float:
    with suppress(ValueError):  # GitHub states the moment
        end = datetime.fromisoformat(str(fields.get("expires_at"))).timestamp()
        return lifetime_of(end - time.time()) or UNSTATED_LIFETIME
    return lifetime_of(fields.get("expires_in")) or UNSTATED_LIFETIME
