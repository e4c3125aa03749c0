"""Downloading an API description, or a file that it refers to."""

import time
from base64 import b64encode
from collections.abc import Mapping
from string import punctuation
from urllib.parse import quote, unquote, urlsplit

from toolcrib.core.addresses import AddressRule, origin_of, split_origin
from toolcrib.core.errors import CallError, DefinitionError, Problem
from toolcrib.core.http import Request
from toolcrib.net.client import HttpClient

MAX_DESCRIPTION_BYTES = 100 * 1024 * 1024
FETCH_SECONDS = 120


async def fetch_description(
    http: HttpClient,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    origin_typed: str,
    allow_private: bool = True,
) -> bytes:
    """The file's bytes, or a DefinitionError. Only the typed origin may be private or gets the headers."""
    try:
        origin, target = split_origin(url)
        typed = origin == origin_of(origin_typed)
    except ValueError as error:
        raise DefinitionError(f"The description's address cannot be used: {error}.") from None
    sent = dict(headers or {}) if typed else {}
    if typed and (parts := urlsplit(url)).username:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        sent.setdefault("Authorization", f"Basic {b64encode(login.encode()).decode()}")
    shown = origin + target.partition("?")[0]
    try:
        reply = await http.send(
            Request("GET", origin + quote(target, safe=punctuation), sent),
            AddressRule((origin,), (origin,) if typed and allow_private else ()),
            deadline=time.monotonic() + FETCH_SECONDS,
            max_bytes=MAX_DESCRIPTION_BYTES,
        )
    except CallError as error:
        message = "A description may be at most 100 MB." if error.code == "reply_too_large" else str(error)
        raise DefinitionError(Problem(message, shown)) from None
    if not reply.ok:
        advice = "Give the credential with --header." if reply.status in (401, 403) else "Check the address."
        raise DefinitionError(Problem(f"The server answered with status {reply.status}. {advice}", shown))
    return reply.body
