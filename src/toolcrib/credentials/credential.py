"""A credential as it goes on a request. Pure."""

from collections.abc import Iterable
from functools import partial, reduce
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from toolcrib.core.errors import CallError
from toolcrib.core.http import ClientCertificate, Request, Sign, add_query, merge_headers
from toolcrib.core.masking import MASK, Masker
from toolcrib.core.records import Secret
from toolcrib.credentials.grants import Token


class Credential(Struct, frozen=True, kw_only=True):
    headers: dict[str, str] = {}
    query: dict[str, str] = {}
    cookies: dict[str, str] = {}
    body: dict[str, Any] = {}  # merged into a JSON body
    pairs: dict[str, str] = {}  # what `${secret.KEY}` may name
    sign: Sign | None = None  # is given each request once all else is on it
    certificate: ClientCertificate | None = None
    masker: Masker = Masker()  # of every value that must not come back
    base_url: str | None = None  # only with credentials that the caller brought
    source: Secret | None = None
    token: str | None = None  # the access token in use, where a new one can be had
    is_kept_elsewhere: bool = False  # so that it may have been rotated since it was read
    rejected_when: str | None = None  # JMESPath that holds for a reply which refuses the token without a 401
    variables: dict[str, str] = {}  # its account's values for the toolkit's variables
    parts: "tuple[Credential, ...]" = ()  # where several are sent together

    def __repr__(self) -> str:
        return "Credential(***)"

    @property
    def account_id(self) -> str | None:
        return self.source.id if self.source and (self.source.owner or self.source.toolkit) else None

    @property
    def is_renewable(self) -> bool:
        return any(part.token or part.is_kept_elsewhere for part in self.parts or (self,))

    def beside(self, others: "list[Credential]") -> "Credential":
        """All of them on one request. This one wins a clash, and names the account."""
        parts = (*others, self)
        signers = [part.sign for part in parts if part.sign]
        joined: dict[str, Any] = {
            place: {name: value for part in parts for name, value in getattr(part, place).items()}
            for place in ("query", "cookies")
        }
        return msgspec.structs.replace(
            self,
            **joined,
            headers=reduce(merge_headers, (part.headers for part in parts)),
            # The bare key `value` always means the call's own credential.
            pairs={k: v for part in others for k, v in part.pairs.items() if k != "value"} | self.pairs,
            sign=partial(reduce, lambda request, sign: sign(request), signers) if signers else None,
            certificate=next(filter(None, (part.certificate for part in reversed(parts))), None),
            masker=reduce(Masker.joined, (part.masker for part in parts)),
            parts=parts,
        )

    def apply(self, request: Request) -> Request:
        """The request with the credential on it, but not yet signed. An argument of the same name gives way."""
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
                    "custom_auth_params.body can be merged only into a request body that is a JSON object.",
                    "credential",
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


def prefixed(prefix: str, value: str) -> str:
    """A scheme such as `Bearer ` goes first only once, though it was pasted with the value."""
    has_it = prefix.endswith(" ") and value.lower().startswith(prefix.lower())
    return prefix + (value[len(prefix) :].lstrip() if has_it else value)


def usual_prefix(header: str, prefix: str | None) -> str:
    """Unless one is given, `Bearer ` in Authorization and none elsewhere."""
    return "Bearer " * (header.lower() == "authorization") if prefix is None else prefix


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
