"""What the kinds share that are exchanged for a token."""

import time
from base64 import b64encode
from contextlib import suppress
from string import punctuation
from typing import Any
from urllib.parse import parse_qsl, quote

import msgspec
from msgspec import Struct

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.errors import CallError
from toolcrib.core.http import CONTROL, Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.media import FORM
from toolcrib.net.client import HttpClient

GRANT_SECONDS = 20
EARLY_SECONDS = 60  # a token is replaced this long before it ends, or at four fifths of a short life


class Token(Struct, frozen=True):
    access: str
    refresh: str | None = None
    renew_at: float | None = None
    expires_at: float | None = None

    def __repr__(self) -> str:
        return "Token(***)"


# What a GrantError's `oauth_error` says of a refresh token, however the provider spelt it.
DEAD = "invalid_grant"
REFUSED = "refused"  # it may pass


class GrantError(Exception):
    """No token came. The text is masked, and reads on from "because"."""

    refused: Token | None = None  # the one that was to be replaced

    def __init__(self, reason: str, oauth_error: str | None = None) -> None:
        super().__init__(reason)
        self.oauth_error = oauth_error


def basic(username: str, password: str) -> str:
    return b64encode(f"{username}:{password}".encode()).decode()


async def ask_for_token(
    http: HttpClient, request: Request, private: bool, deadline: float, repeatable: bool, masker: Masker
) -> Reply:
    origins = (origin_of(request.url),)
    request = msgspec.structs.replace(request, url=quote(request.url, safe=punctuation))
    try:
        rule = AddressRule(origins, origins if private else ())
        return await http.send(
            request, rule, deadline=deadline, repeatable=repeatable, masker=masker, max_bytes=1 << 20
        )
    except CallError as error:
        raise GrantError(masker.text(str(error)).rstrip(".")) from None


def fields_in(reply: Reply) -> dict[str, Any]:
    text = reply.body.decode("utf-8-sig", "replace")
    if reply.headers.get("content-type", "").startswith(FORM):
        return dict(parse_qsl(text))
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=dict[str, Any])
    return {}


def at_path(found: Any, path: str) -> Any:
    """What a dotted path such as `data.0.token` names in a reply, or None."""
    for step in filter(None, path.removeprefix("$.").split(".")):
        items = (
            enumerate(found) if isinstance(found, list) else found.items() if isinstance(found, dict) else ()
        )
        found = next((item for key, item in items if str(key) == step), None)
    return found


def lifetime_of(stated: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(stated) if 0 < float(stated) < 1e10 else None
    return None


def token_of(access: Any, refresh: Any, lifetime: float | None) -> Token:
    if not isinstance(access, str) or CONTROL.search(access) or not isinstance(refresh, str | None):
        raise GrantError("the token in the reply is not one line of text")
    if lifetime is None:
        return Token(access, refresh)
    end = time.time() + lifetime
    return Token(access, refresh, end - min(EARLY_SECONDS, lifetime / 5), end)
