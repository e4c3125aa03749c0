"""Asking a token endpoint, or an older API's login, for a token."""

import time
from base64 import b64encode
from contextlib import suppress
from string import punctuation
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

import msgspec
from msgspec import Struct

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.errors import CallError
from toolcrib.core.http import CONTROL, Reply, Request, add_query
from toolcrib.core.masking import Masker
from toolcrib.credentials.kinds import Login, OAuthClient
from toolcrib.net.client import HttpClient

GRANT_SECONDS = 20
EARLY_SECONDS = 60  # a token is replaced this long before it ends, or at four fifths of a short life
UNSTATED_LIFETIME = 3600

_FORM = "application/x-www-form-urlencoded"


class Token(Struct, frozen=True):
    access: str
    refresh: str | None = None
    renew_at: float | None = None
    expires_at: float | None = None

    def __repr__(self) -> str:
        return "Token(***)"


class GrantError(Exception):
    """No token came. The text is masked, and reads on from "because"."""

    def __init__(self, reason: str, oauth_error: str | None = None) -> None:
        super().__init__(reason)
        self.oauth_error = oauth_error


def basic(username: str, password: str) -> str:
    return b64encode(f"{username}:{password}".encode()).decode()


async def oauth_token(http: HttpClient, client: OAuthClient, grant: dict[str, str], private: bool) -> Token:
    deadline = time.monotonic() + GRANT_SECONDS
    carried = (grant.get(name, "") for name in ("refresh_token", "code", "code_verifier"))
    masker = Masker([client.client_secret, *carried])
    ways = (
        [client.client_auth]
        if client.client_auth
        else ["basic", "body"]
        if client.client_secret
        else ["body"]
    )
    for way in ways:
        headers, form = {"Accept": "application/json", "Content-Type": _FORM}, dict(grant)
        if way == "basic":
            pair = basic(quote(client.client_id, safe=""), quote(client.client_secret, safe=""))
            headers["Authorization"] = f"Basic {pair}"
        else:
            form["client_id"] = client.client_id
            if client.client_secret:
                form["client_secret"] = client.client_secret
        request = Request("POST", client.token_url, headers, urlencode(form).encode())
        # A code or a rotating refresh token is spent by the first attempt.
        reply = await _send(
            http, request, private, deadline, grant["grant_type"] == "client_credentials", masker
        )
        fields = _fields(reply)
        if reply.ok and fields.get("access_token"):
            refresh = fields.get("refresh_token") or grant.get("refresh_token")
            unstated = UNSTATED_LIFETIME if grant["grant_type"] == "client_credentials" else None
            return _token(fields["access_token"], refresh, _seconds(fields.get("expires_in")) or unstated)
        if reply.status not in (400, 401) or fields.get("error") == "invalid_grant":
            break
    said = ": ".join(str(fields[name]) for name in ("error", "error_description") if fields.get(name))
    reason = (
        f"{origin_of(client.token_url)} answered {reply.status} ({masker.text(said)[:300] or 'no token'})"
    )
    raise GrantError(reason, str(fields.get("error")))


async def login_token(http: HttpClient, login: Login, private: bool) -> Token:
    if login.method == "GET":
        request = Request("GET", add_query(login.url, login.values), login.headers)
    else:
        as_json = login.encoding == "json"
        body = msgspec.json.encode(login.values) if as_json else urlencode(login.values).encode()
        headers = {"Content-Type": "application/json" if as_json else _FORM, **login.headers}
        request = Request(login.method, login.url, headers, body)
    masker = Masker([*login.values.values(), *login.headers.values()])
    reply = await _send(http, request, private, time.monotonic() + GRANT_SECONDS, True, masker)
    if not reply.ok:
        raise GrantError(f"the login at {origin_of(login.url)} answered {reply.status}")
    found: Any = _fields(reply)
    if login.token_path.startswith("header:"):
        found = reply.headers.get(login.token_path.removeprefix("header:").strip().lower())
    else:
        for step in login.token_path.removeprefix("$.").split("."):
            found = dict(enumerate(found)) if isinstance(found, list) else found
            found = (
                {str(key): item for key, item in found.items()}.get(step) if isinstance(found, dict) else None
            )
    if not found:
        raise GrantError(f"the login's reply has nothing at {login.token_path}")
    return _token(found, None, login.lifetime)


async def _send(
    http: HttpClient, request: Request, private: bool, deadline: float, repeatable: bool, masker: Masker
) -> Reply:
    origins = (origin_of(request.url),)
    request = msgspec.structs.replace(request, url=quote(request.url, safe=punctuation))
    try:
        reach = AddressRule(origins, origins if private else ())
        return await http.send(
            request, reach, deadline=deadline, repeatable=repeatable, masker=masker, max_bytes=1 << 20
        )
    except CallError as error:
        raise GrantError(masker.text(str(error)).rstrip(".")) from None


def _fields(reply: Reply) -> dict[str, Any]:
    text = reply.body.decode("utf-8-sig", "replace")
    if reply.headers.get("content-type", "").startswith(_FORM):
        return dict(parse_qsl(text))
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=dict[str, Any])
    return {}


def _seconds(stated: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(stated) if 0 < float(stated) < 1e10 else None
    return None


def _token(access: Any, refresh: Any, lifetime: float | None) -> Token:
    if not isinstance(access, str) or CONTROL.search(access) or not isinstance(refresh, str | None):
        raise GrantError("the token in the reply is not one line of text")
    if lifetime is None:
        return Token(access, refresh)
    end = time.time() + lifetime
    return Token(access, refresh, end - min(EARLY_SECONDS, lifetime / 5), end)
