"""An older API's own login, which answers with a token."""

import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import msgspec

from toolcrib.core.addresses import origin_of
from toolcrib.core.form_fields import FormField
from toolcrib.core.http import Request, add_query
from toolcrib.core.masking import Masker
from toolcrib.core.media import FORM
from toolcrib.credentials.credential import Credential, token_credential, usual_prefix, with_bare_tokens
from toolcrib.credentials.grants import (
    GRANT_SECONDS,
    GrantError,
    Token,
    ask_for_token,
    at_path,
    fields_in,
    token_of,
)
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.kinds.static import Prefix
from toolcrib.net.client import HttpClient

# A login's user name shows in ordinary results, which masking it would spoil.
_IDENTITIES = frozenset({"user", "username", "user_name", "login", "email", "name", "grant_type", "scope"})


class Login(CredentialKind, frozen=True, tag="login"):
    label = "Login request"
    needs_token = True

    url: Annotated[str, FormField("Login URL", control="url")]
    # They are sent as JSON or as a form, and for a GET in the query.
    values: Annotated[
        dict[str, str],
        FormField(
            "Login fields",
            "The fields to send to the login URL, one per line, as name=value.",
            "secret-pairs",
        ),
    ] = {}
    method: Annotated[Literal["POST", "GET", "PUT"], FormField("Method", control="choice")] = "POST"
    encoding: Annotated[Literal["json", "form"], FormField("Sent as", control="choice")] = "json"
    headers: dict[str, str] = {}
    token_path: Annotated[
        str, FormField("Token path", "Where the token is in the reply, such as data.token or header:X-Token.")
    ] = "token"
    lifetime: Annotated[
        float, FormField("Lifetime in seconds", "How many seconds a token lasts. Defaults to an hour.")
    ] = 3600
    header: Annotated[
        str, FormField("Token header", "The header that carries the token. Defaults to Authorization.")
    ] = "Authorization"
    prefix: Annotated[str | None, Prefix] = None

    def faults(self) -> Iterator[str]:
        if not self.token_path:
            yield "its token_path is empty"
        if not 0 < self.lifetime < 1e10:
            yield "its lifetime must be a positive number of seconds"

    def credential(self, token: Token | None) -> Credential:
        prefix = usual_prefix(self.header, self.prefix)
        hidden = [text for name, text in self.values.items() if name.lower() not in _IDENTITIES]
        labels = (
            text for name, text in self.headers.items() if name.lower() not in ("accept", "content-type")
        )
        return token_credential(token, self.header, prefix, [*hidden, *with_bare_tokens(labels)])

    async def obtain(self, http: HttpClient, allow_private: bool) -> Token:
        if self.method == "GET":
            request = Request("GET", add_query(self.url, self.values), self.headers)
        else:
            as_json = self.encoding == "json"
            body = msgspec.json.encode(self.values) if as_json else urlencode(self.values).encode()
            headers = {"Content-Type": "application/json" if as_json else FORM, **self.headers}
            request = Request(self.method, self.url, headers, body)
        masker = Masker([*self.values.values(), *self.headers.values()])
        reply = await ask_for_token(
            http, request, allow_private, time.monotonic() + GRANT_SECONDS, True, masker
        )
        if not reply.ok:
            raise GrantError(f"the login at {origin_of(self.url)} answered {reply.status}")
        found: Any = fields_in(reply)
        if self.token_path.startswith("header:"):
            found = reply.headers.get(self.token_path.removeprefix("header:").strip().lower())
        else:
            found = at_path(found, self.token_path)
        if not found:
            raise GrantError(f"the login's reply has nothing at {self.token_path}")
        return token_of(found, None, self.lifetime)
