"""AWS Signature Version 4, which S3, its many imitations and the rest of AWS ask for."""

import re
from collections.abc import Iterator
from typing import Annotated
from urllib.parse import quote, unquote_to_bytes

from toolcrib.core.addresses import split_origin
from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.http import CONTROL, Request
from toolcrib.core.masking import MASK, Masker
from toolcrib.credentials.aws import KEY_ID, SECRET_KEY, SESSION_TOKEN, need_botocore
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import Token
from toolcrib.credentials.kind import CredentialKind

_NAME = re.compile(r"[a-z0-9][a-z0-9.-]*", re.IGNORECASE)
_S3 = ("s3", "s3express", "s3-outposts", "s3-object-lambda")


def _encoded(text: str, safe: str = "") -> str:
    return quote(unquote_to_bytes(text), safe=safe)


def canonical_url(url: str, *, is_s3: bool) -> str:
    """AWS checks a signature against its own spelling of the address, so that is the spelling which is sent."""
    origin, target = split_origin(url)
    path, _, query = target.partition("#")[0].partition("?")
    # In an object's key, a slash is a slash however it was written.
    path = _encoded(path, "/") if is_s3 else "/".join(map(_encoded, path.split("/")))
    pairs = (pair.replace("+", " ").partition("=") for pair in query.split("&") if pair)
    query = "&".join(f"{_encoded(name)}{equals}{_encoded(value)}" for name, equals, value in pairs)
    return f"{origin}{path or '/'}{'?' if query else ''}{query}"


class AwsSigV4(CredentialKind, frozen=True, tag="aws-sigv4"):
    label = "AWS signature"

    region: Annotated[str, FormField("Region", "The AWS region, such as eu-west-1.")]
    service: Annotated[str, FormField("Service", "The AWS service, such as s3, sqs or execute-api.")]
    values: Annotated[
        dict[str, str],
        FormField(
            "Keys",
            f"{KEY_ID}=... and {SECRET_KEY}=..., one per line. Add {SESSION_TOKEN} for temporary keys.",
            "secret-pairs",
        ),
    ]

    @property
    def _keys(self) -> dict[str, str]:
        """AWS's credentials file spells the names in lower case."""
        return {name.upper(): value.strip() for name, value in self.values.items()}

    def secret_keys(self) -> SecretKeys:
        return SecretKeys()

    def faults(self) -> Iterator[str]:
        need_botocore()
        for name in ("region", "service"):
            if not _NAME.fullmatch(getattr(self, name)):
                yield f"its {name} may contain only letters, digits and dashes"

    def hidden_faults(self) -> Iterator[str]:
        for name in (KEY_ID, SECRET_KEY):
            if not self._keys.get(name):
                yield f"its values lack {name}. Give each key on a line of its own, as {name}=..."
        if any(CONTROL.search(value) for value in self._keys.values()):
            yield "its values contain a line break or another control character"

    def _sign(self, request: Request) -> Request:
        from botocore.auth import S3SigV4Auth, SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import Credentials

        keys, is_s3 = self._keys, self.service in _S3
        url = canonical_url(request.url, is_s3=is_s3)
        signed = AWSRequest(request.method, url, request.headers, request.body or b"")
        credentials = Credentials(keys[KEY_ID], keys[SECRET_KEY], keys.get(SESSION_TOKEN) or None)
        (S3SigV4Auth if is_s3 else SigV4Auth)(credentials, self.service, self.region).add_auth(signed)
        return Request(request.method, url, dict(signed.headers.items()), request.body)

    def credential(self, token: Token | None) -> Credential:
        need_botocore()
        hidden = (self._keys.get(name, "") for name in (KEY_ID, SECRET_KEY, SESSION_TOKEN))
        # The header is here for dry runs and the log. Signing replaces it.
        return Credential(headers={"Authorization": MASK}, sign=self._sign, masker=Masker(hidden))
