"""Downloading an API description, or a file that it refers to."""

import time
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from string import punctuation
from urllib.parse import quote, unquote, urlsplit

from toolcrib.core.addresses import AddressRule, origin_of, split_origin
from toolcrib.core.errors import CallError, DefinitionError, Problem
from toolcrib.core.http import Reply, Request
from toolcrib.net.client import HttpClient

MAX_DESCRIPTION_BYTES = 100 * 1024 * 1024
FETCH_SECONDS = 120


class CredentialWantedError(DefinitionError):
    pass


async def fetch_description(
    http: HttpClient,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    origin_typed: str,
    allow_private: bool = True,
    send: Callable[..., Awaitable[Reply]] | None = None,
) -> bytes:
    """The file's bytes, or a DefinitionError. Only the typed origin may be private or gets the headers.

    `send` adds a stored credential, and is used for that origin alone.
    """
    try:
        origin, target = split_origin(url)
        typed = origin == origin_of(origin_typed)
    except ValueError as error:
        raise DefinitionError(f"The spec's URL cannot be used: {error}.") from None
    sent = dict(headers or {}) if typed else {}
    if typed and (parts := urlsplit(url)).username:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        sent.setdefault("Authorization", f"Basic {b64encode(login.encode()).decode()}")
    shown = origin + target.partition("?")[0]
    try:
        rule = AddressRule((origin,), (origin,) if typed and allow_private else ())
        reply = await (send if send and typed else partial(http.send, reach=rule))(
            Request("GET", origin + quote(target, safe=punctuation), sent),
            deadline=time.monotonic() + FETCH_SECONDS,
            max_bytes=MAX_DESCRIPTION_BYTES,
        )
    except CallError as error:
        message = "A spec may be at most 100 MB." if error.code == "reply_too_large" else str(error)
        raise DefinitionError(Problem(message, shown)) from None
    if not reply.ok:
        said = f"The server answered with status {reply.status}."
        if reply.status in (401, 403):
            advice = "Give the credential with --header or --secret, or download the file and import that."
            raise CredentialWantedError(Problem(f"{said} {advice}", shown))
        raise DefinitionError(Problem(f"{said} Check the URL.", shown))
    return reply.body
