"""A credential as it goes on a request. Pure."""

from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from toolcrib.core.errors import CallError
from toolcrib.core.http import Request, add_query, merge_headers
from toolcrib.core.masking import MASK, Masker
from toolcrib.core.records import Secret
from toolcrib.credentials.grants import Token


class Credential(Struct, frozen=True, kw_only=True):
    headers: dict[str, str] = {}
    query: dict[str, str] = {}
    cookies: dict[str, str] = {}
    body: dict[str, Any] = {}  # merged into a JSON body
    pairs: dict[str, str] = {}  # what `${secret.KEY}` may name
    sign: Callable[[Request], Request] | None = None  # is given each request once all else is on it
    masker: Masker = Masker()  # of every value that must not come back
    base_url: str | None = None  # only with credentials that the caller brought
    source: Secret | None = None
    token: str | None = None  # the access token in use, where a new one can be had

    def __repr__(self) -> str:
        return "Credential(***)"

    @property
    def account_id(self) -> str | None:
        return self.source.id if self.source and (self.source.owner or self.source.toolkit) else None

    def apply(self, request: Request) -> Request:
        """The request with the credential on it. An argument of the same name gives way."""
        url, headers, body = request.url, request.headers, request.body
        if self.headers:
            headers = merge_headers(headers, self.headers)
        if self.cookies:
            given = ";".join(value for name, value in headers.items() if name.lower() == "cookie").split(";")
            kept = [
                pair.strip() for pair in given if pair.partition("=")[0].strip() not in ("", *self.cookies)
            ]
            cookie = "; ".join([*kept, *(f"{name}={value}" for name, value in self.cookies.items())])
            headers = merge_headers(headers, {"Cookie": cookie})
        if self.query:
            path, _, query = url.partition("#")[0].partition("?")
            kept = [
                pair for pair in query.split("&") if unquote(pair.partition("=")[0]) not in ("", *self.query)
            ]
            url = add_query(f"{path}?{'&'.join(kept)}" if kept else path, self.query)
        if self.body and request.method not in ("GET", "HEAD"):
            try:
                body = msgspec.json.encode(
                    msgspec.json.decode(body or b"{}", type=dict[str, Any]) | self.body
                )
            except msgspec.DecodeError:
                raise CallError(
                    "custom_auth_params.body needs a JSON object to go into.", "credential"
                ) from None
            headers = merge_headers({"Content-Type": "application/json"}, headers)
        request = Request(request.method, url, headers, body)
        return self.sign(request) if self.sign else request

    def shown(self, request: Request) -> Request:
        """The same for a dry run or the log. Values are hidden by their place, so short ones are too."""
        if not (self.query or self.cookies or self.body):  # as on most calls
            headers = merge_headers(request.headers, dict.fromkeys(self.headers, MASK))
            return Request(request.method, request.url, headers, request.body)
        hidden = Credential(
            headers=dict.fromkeys(self.headers, MASK),
            query=dict.fromkeys(self.query, MASK),
            cookies=dict.fromkeys(self.cookies, MASK),
            body=dict.fromkeys(self.body, MASK),
        ).apply(request)
        return msgspec.structs.replace(hidden, url=hidden.url.replace("=%2A%2A%2A", f"={MASK}"))


def with_bare_tokens(values: Iterable[str]) -> list[str]:
    """`Bearer abc` may be echoed as `abc`."""
    return [part for value in values for part in (value, *value.split(" ", 1)[1:])]


def prefixed(prefix: str, value: str) -> str:
    """A scheme such as `Bearer ` goes first only once, though it was pasted with the value."""
    has_it = prefix.endswith(" ") and value.lower().startswith(prefix.lower())
    return prefix + (value[len(prefix) :].lstrip() if has_it else value)


def token_credential(
    token: Token | None, header: str = "Authorization", prefix: str = "Bearer ", hidden: Iterable[str] = ()
) -> Credential:
    if token is None:  # a dry run asks for none
        return Credential(headers={header: prefix + MASK}, pairs={"value": MASK}, masker=Masker(hidden))
    masker = Masker([*hidden, token.access, token.refresh or ""])
    return Credential(
        headers={header: prefix + token.access},
        pairs={"value": token.access},
        token=token.access,
        masker=masker,
    )
