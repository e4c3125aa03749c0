"""An API's own signature: an HMAC of a text that is made from each request."""

import hashlib
import hmac
import re
import time
import uuid
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from email.utils import formatdate
from typing import Annotated, Literal, NamedTuple

from toolcrib.core.addresses import split_origin
from toolcrib.core.errors import did_you_mean
from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.http import CONTROL, Request, add_query, is_free_header, merge_headers
from toolcrib.core.masking import MASK, Masker
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import Token
from toolcrib.credentials.kind import CredentialKind

_PLACEHOLDER = re.compile(r"\{(\w+(?::[\w-]+)?)\}")
_SIGNATURE = "{signature}"


class _Signing(NamedTuple):
    request: Request
    now: float
    nonce: str
    key_id: str
    signature: str = ""

    @property
    def target(self) -> str:
        return "/" + split_origin(self.request.url)[1].removeprefix("/")

    @property
    def body(self) -> bytes:
        return self.request.body or b""


_PARTS: dict[str, Callable[[_Signing], str | bytes]] = {
    "method": lambda at: at.request.method,
    "url": lambda at: split_origin(at.request.url)[0] + at.target,
    "host": lambda at: split_origin(at.request.url)[0].partition("://")[2],
    "path": lambda at: at.target.partition("?")[0],
    "query": lambda at: at.target.partition("?")[2],
    "sorted_query": lambda at: "&".join(sorted(at.target.partition("?")[2].split("&"))),
    "path_and_query": lambda at: at.target,
    "body": lambda at: at.body,
    "body_sha256": lambda at: hashlib.sha256(at.body).hexdigest(),
    "body_sha256_base64": lambda at: b64encode(hashlib.sha256(at.body).digest()),
    "timestamp": lambda at: str(int(at.now)),
    "timestamp_ms": lambda at: str(int(at.now * 1000)),
    "timestamp_iso": lambda at: datetime.fromtimestamp(at.now, UTC).isoformat("T", "milliseconds")[:-6] + "Z",
    "date": lambda at: formatdate(at.now, usegmt=True),
    "nonce": lambda at: at.nonce,
    "key_id": lambda at: at.key_id,
    "signature": lambda at: at.signature,
}


def _part(name: str, at: _Signing) -> bytes:
    if name.startswith("header:"):
        found = (text for key, text in at.request.headers.items() if f"header:{key}".lower() == name.lower())
        return next(found, "").encode()
    return part.encode() if isinstance(part := _PARTS[name](at), str) else part


def _filled(template: str, at: _Signing) -> bytes:
    pieces = _PLACEHOLDER.split(template)  # text and names by turns
    return b"".join(_part(piece, at) if index % 2 else piece.encode() for index, piece in enumerate(pieces))


class Hmac(CredentialKind, frozen=True, tag="hmac"):
    label = "HMAC signature"

    secret: Annotated[str, FormField("Signing key", control="secret")]
    string_to_sign: Annotated[
        str,
        FormField(
            "String to sign",
            "The text to sign, such as {timestamp}{method}{path}{body}. Write a line break as \\n.",
        ),
    ]
    send_headers: Annotated[
        dict[str, str],
        FormField(
            "Headers to send",
            "The headers to send, each as Name=value, such as X-Signature={signature}.",
            "pairs",
            ("--send-header",),
        ),
    ] = {}
    send_query: Annotated[
        dict[str, str],
        FormField(
            "Query parameters to send",
            "The query parameters to send, each as name=value, such as sig={signature}.",
            "pairs",
            ("--send-query",),
        ),
    ] = {}
    key_id: Annotated[str, FormField("Key ID", "The ID by which the API knows this key.")] = ""
    digest: Annotated[
        Literal["sha256", "sha1", "sha384", "sha512"], FormField("Digest", control="choice")
    ] = "sha256"
    signature_as: Annotated[Literal["hex", "base64"], FormField("Signature encoding", control="choice")] = (
        "hex"
    )
    key_as: Annotated[
        Literal["text", "base64", "hex"], FormField("Signing key encoding", control="choice")
    ] = "text"

    def secret_keys(self) -> SecretKeys:
        return SecretKeys()

    def _key(self) -> bytes:
        if self.key_as == "text":
            return self.secret.encode()
        return bytes.fromhex(self.secret) if self.key_as == "hex" else b64decode(self.secret, validate=True)

    def faults(self) -> Iterator[str]:
        sent = {"send_headers": self.send_headers.values(), "send_query": self.send_query.values()}
        for field, texts in {"string_to_sign": [self.string_to_sign], **sent}.items():
            for name in (name for text in texts for name in _PLACEHOLDER.findall(text)):
                if name not in _PARTS and not name.startswith("header:"):
                    advice = did_you_mean(name, _PARTS).rstrip("?") or f" Choose from {', '.join(_PARTS)}"
                    yield f"its {field} names {{{name}}}, which is not a part of a request.{advice}"
        if _SIGNATURE in self.string_to_sign or not _PLACEHOLDER.search(self.string_to_sign):
            yield "its string_to_sign must name a part of the request, and cannot contain {signature}"
        if not any(_SIGNATURE in text for texts in sent.values() for text in texts):
            yield "its send_headers must say where the signature goes, as in X-Signature={signature}"
        if not all(
            is_free_header(name) and not CONTROL.search(text) for name, text in self.send_headers.items()
        ):
            yield "its send_headers must each be a header's name and one line of text"

    def hidden_faults(self) -> Iterator[str]:
        try:
            self._key()
        except ValueError:
            yield f"its secret is not {self.key_as}, which key_as says it is"

    def _with_sent(self, at: _Signing, *, signed: bool) -> _Signing:
        def chosen(pairs: dict[str, str]) -> dict[str, str]:
            wanted = {name: text for name, text in pairs.items() if (_SIGNATURE in text) == signed}
            return {name: _filled(text, at).decode(errors="replace") for name, text in wanted.items()}

        request = at.request
        url = add_query(request.url, chosen(self.send_query))
        headers = merge_headers(request.headers, chosen(self.send_headers))
        return at._replace(request=Request(request.method, url, headers, request.body))

    def _sign(self, request: Request) -> Request:
        """What is sent beside the signature goes on first, so that the string to sign can hold it."""
        at = self._with_sent(_Signing(request, time.time(), str(uuid.uuid4()), self.key_id), signed=False)
        digest = hmac.digest(self._key(), _filled(self.string_to_sign.replace("\\n", "\n"), at), self.digest)
        signature = digest.hex() if self.signature_as == "hex" else b64encode(digest).decode()
        return self._with_sent(at._replace(signature=signature), signed=True).request

    def credential(self, token: Token | None) -> Credential:
        # The headers are here for dry runs and the log. Signing replaces them.
        masker = Masker([self.secret, self.key_id])
        return Credential(headers=dict.fromkeys(self.send_headers, MASK), sign=self._sign, masker=masker)
