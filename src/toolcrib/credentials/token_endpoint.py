"""Asking an OAuth provider for a token, in the way that this provider wants, and reading its answer."""

import re
import time
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, urlencode

import msgspec

from toolcrib.core.addresses import origin_of
from toolcrib.core.http import Request, merge_headers
from toolcrib.core.masking import Masker
from toolcrib.core.media import FORM, JSON
from toolcrib.core.tool import Json
from toolcrib.credentials.grants import (
    DEAD,
    GRANT_SECONDS,
    REFUSED,
    GrantError,
    Token,
    ask_for_token,
    at_path,
    basic,
    fields_in,
    lifetime_of,
    token_of,
)
from toolcrib.net.client import HttpClient

if TYPE_CHECKING:
    from toolcrib.credentials.kinds.oauth import OAuthClient

Endpoint = tuple[str, bool]  # a URL, and whether it may be a private address

WAITING = ("authorization_pending", "slow_down")  # in the device flow
_SLACKS_USER_TOKEN = "authed_user.access_token"
_CARRIED = ("refresh_token", "code", "code_verifier", "device_code", "token")
_FINAL = (
    DEAD,
    "access_denied",
    "expired_token",
    *WAITING,
)  # the client was accepted, so no other way is tried
_ENDED = re.compile(
    "invalid_grant|token_revoked|token_expired|invalid_token|account_inactive|(interaction|consent|login)_required"
)
_ABOUT_THE_REFRESH_TOKEN = re.compile(r"refresh[ _-]?token", re.IGNORECASE)
_NO_LONGER_GOOD = re.compile(r"invalid|expired|revoked|bad|unknown|active|not found|incorrect", re.IGNORECASE)
_ABOUT_THE_REQUEST = re.compile(  # HubSpot says "missing or invalid" of a token that is dead
    r"client[ _](id|secret|credentials)|invalid_client|unsupported|missing(?! or )", re.IGNORECASE
)


class TokenReply(NamedTuple):
    fields: Json  # the whole reply
    access: Any
    beside: Json  # the object that holds the token
    earlier_refresh: str | None  # it stays good unless a new one came

    def token(self, unstated_lifetime: float | None = None) -> Token:
        def stated(name: str, camel: str) -> Any:
            return self.beside.get(name) or self.beside.get(camel)

        lifetime = lifetime_of(stated("expires_in", "expiresIn")) or unstated_lifetime
        return token_of(
            self.access, stated("refresh_token", "refreshToken") or self.earlier_refresh, lifetime
        )


def _ways_to_authenticate(client: "OAuthClient") -> list[str | None]:
    """Basic pairs, and None for the body. RFC 6749 has the pair form-encoded, and many endpoints compare it as is."""
    encoded = basic(quote(client.client_id, safe=""), quote(client.client_secret, safe=""))
    pairs: list[str | None] = list(dict.fromkeys([encoded, basic(client.client_id, client.client_secret)]))
    if client.client_auth:
        return pairs if client.client_auth == "basic" else [None]
    return [pairs[0], None, *pairs[1:]] if client.client_secret else [None]


def _request(
    client: "OAuthClient", method: str, url: str, pair: str | None, standard: Json, extra: Json
) -> Request:
    as_json = client.token_body == "json"
    headers = {"Accept": JSON, "Content-Type": JSON if as_json else FORM}
    if pair:
        headers["Authorization"] = f"Basic {pair}"
    else:
        secret = {"client_secret": client.client_secret} if client.client_secret else {}
        standard = {**standard, "client_id": client.client_id, **secret}
    form = extra | client.renamed(standard)
    body = msgspec.json.encode(form) if as_json else urlencode(form).encode()
    return Request(method, url, merge_headers(headers, client.token_headers), body)


def error_in(fields: Json) -> tuple[str, str]:
    """The provider's error code, and all that it said of the error."""
    error = fields.get("error")
    parts = [error.get("code"), error.get("message")] if isinstance(error, dict) else [error]
    parts = [parts[0] or fields.get("code") or fields.get("status"), *parts[1:]]
    parts += [fields.get(name) for name in ("error_description", "message")]
    return str(parts[0] or ""), ": ".join(str(part) for part in parts if part)


def _verdict_on_refresh(status: int, code: str, said: str) -> str:
    """Few providers keep to `invalid_grant`. An outage, or a wrong client secret, says nothing of the token."""
    if status >= 500 or status in (408, 429):
        return ""
    if _ENDED.fullmatch(code.lower()):
        return DEAD
    if _ABOUT_THE_REQUEST.search(said):
        return ""
    if _ABOUT_THE_REFRESH_TOKEN.search(said) and _NO_LONGER_GOOD.search(said):
        return DEAD
    return REFUSED if status in (400, 401, 403) else ""


async def ask_provider(
    http: HttpClient,
    client: "OAuthClient",
    endpoint: Endpoint,
    standard: dict[str, str],
    extra: dict[str, str] | None = None,
    method: str = "POST",
) -> Json:
    """The fields of a reply that reports no error. Raises GrantError."""
    (url, private), deadline = endpoint, time.monotonic() + GRANT_SECONDS
    masker = Masker([client.client_secret, *(standard.get(name, "") for name in _CARRIED)])
    grant_type, failures = standard.get("grant_type"), []
    for pair in _ways_to_authenticate(client):
        request = _request(client, method, url, pair, standard, extra or {})
        # A code or a rotating refresh token is spent by the first attempt.
        reply = await ask_for_token(
            http, request, private, deadline, grant_type == "client_credentials", masker
        )
        fields = fields_in(reply)
        if reply.ok and (fields.get("access_token") or not fields.get("error")):
            return fields
        code, said = error_in(fields)
        code = _verdict_on_refresh(reply.status, code, said) if grant_type == "refresh_token" else code
        shown = masker.adding([pair or ""]).text(said)[:300]
        failures.append(GrantError(f"{origin_of(url)} answered {reply.status} ({shown or 'no token'})", code))
        if reply.status not in (400, 401) or code in _FINAL:
            break
    raise failures[-1]


async def request_token(
    http: HttpClient,
    client: "OAuthClient",
    endpoint: Endpoint,
    grant: dict[str, str],
    extra: dict[str, str] | None = None,
    *,
    for_user: bool = False,
) -> TokenReply:
    """Slack's reply has the bot's token first. A user's account takes the user's, unless `token_path` says where."""
    fields = await ask_provider(http, client, endpoint, grant, extra)
    paths = [_SLACKS_USER_TOKEN, "access_token"][:: 1 if for_user else -1]
    if client.token_path:  # the reply to a refresh may have the usual shape all the same
        paths = [client.token_path, *["access_token"] * ("refresh_token" in grant)]
    for path in paths:
        if access := at_path(fields, path):
            beside = at_path(fields, path.rpartition(".")[0])
            return TokenReply(
                fields, access, beside if isinstance(beside, dict) else {}, grant.get("refresh_token")
            )
    code, said = error_in(fields)
    hidden = Masker([client.client_secret, *(grant.get(name, "") for name in _CARRIED)])
    place = client.token_path or "access_token"
    raise GrantError(
        f"the reply of {origin_of(endpoint[0])} has no token at {place}"
        + f" ({hidden.text(said)[:300]})" * bool(said),
        _verdict_on_refresh(200, code, said) if "refresh_token" in grant else code,
    )
