"""A credential as it goes on a request. Pure."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from toolcrib.core.errors import CallError
from toolcrib.core.http import Request, add_query, merge_headers
from toolcrib.core.masking import MASK, Masker
from toolcrib.core.records import Secret
from toolcrib.credentials.grants import Token, basic
from toolcrib.credentials.kinds import ApiKey, Basic, Bearer, KeyValue, Login, OAuthClient, Value

# A login's user name shows in ordinary results, which masking it would spoil.
_IDENTITIES = frozenset({"user", "username", "user_name", "login", "email", "name", "grant_type", "scope"})


class Credential(Struct, frozen=True, kw_only=True):
    headers: dict[str, str] = {}
    query: dict[str, str] = {}
    cookies: dict[str, str] = {}
    body: dict[str, Any] = {}  # merged into a JSON body
    pairs: dict[str, str] = {}  # what `${secret.KEY}` may name
    masker: Masker = Masker()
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
        return Request(request.method, url, headers, body)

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


def credential_of(value: Value, token: Token | None = None, source: Secret | None = None) -> Credential:
    """`token` is for the kinds that are exchanged for one."""
    parts: dict[str, Any] = {}
    hidden: list[str] = []
    if isinstance(value, ApiKey):
        place = "headers" if value.header else "query" if value.query else "cookies"
        parts[place] = {value.header or value.query or value.cookie: value.prefix + value.value}
        parts["pairs"], hidden = {"value": value.value}, with_bare_tokens([value.value])
    elif isinstance(value, Bearer):
        parts = {"headers": {"Authorization": f"Bearer {value.value}"}, "pairs": {"value": value.value}}
        hidden = [value.value]
    elif isinstance(value, Basic):
        pair = basic(value.username, value.password)
        parts["headers"] = {"Authorization": f"Basic {pair}"}
        parts["pairs"] = {"username": value.username, "password": value.password}
        # Some APIs take the key as the user name, with an empty or token password.
        hidden = [pair, value.password, value.username if len(value.password) < 4 else ""]
    elif isinstance(value, KeyValue):
        parts["pairs"], hidden = value.values, with_bare_tokens(value.values.values())
    else:
        header, prefix = "Authorization", "Bearer "
        if isinstance(value, Login):
            header = value.header
            prefix = (
                value.prefix if value.prefix is not None else prefix * (header.lower() == "authorization")
            )
            hidden = [text for name, text in value.values.items() if name.lower() not in _IDENTITIES]
            hidden += with_bare_tokens(
                text for name, text in value.headers.items() if name.lower() not in ("accept", "content-type")
            )
        elif isinstance(value, OAuthClient):
            hidden = [value.client_secret]
        access = token.access if token else MASK  # a dry run asks for none
        parts = {"headers": {header: prefix + access}, "pairs": {"value": access}}
        if token:
            parts["token"] = access
            hidden += [access, token.refresh or ""]
    return Credential(**parts, masker=Masker(hidden), source=source)
