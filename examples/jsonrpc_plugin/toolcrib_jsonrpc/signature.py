"""A kind of credential: the key itself is never sent, only an HMAC of each request's body."""

import hmac
from typing import Annotated

from toolcrib.plugins import Credential, CredentialKind, FormField, Masker, Request, Token


class BodySignature(CredentialKind, frozen=True, tag="body-signature"):
    label = "Body signature"

    key_id: Annotated[str, FormField("Key ID", "Tells the server which key signed the request.")]
    key: Annotated[str, FormField("Signing key", control="secret")]

    def credential(self, token: Token | None) -> Credential:
        return Credential(headers={"X-Key-Id": self.key_id}, sign=self._sign, masker=Masker([self.key]))

    def _sign(self, request: Request) -> Request:
        signature = hmac.new(self.key.encode(), request.body or b"", "sha256").hexdigest()
        return Request(
            request.method, request.url, request.headers | {"X-Signature": signature}, request.body
        )
