"""A client certificate, for an API that asks for one in the TLS handshake."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from toolcrib.core.form_fields import FormField
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.http import ClientCertificate
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.grants import Token
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.pem import private_key, tidy_pem

if TYPE_CHECKING:
    from cryptography.x509 import Certificate


class CertificateAndKey(CredentialKind, frozen=True, tag="client-certificate"):
    label = "Client certificate"

    pem: Annotated[
        str,
        FormField(
            "Certificate and key", "Both in PEM format, with any intermediate certificates.", "secret-text"
        ),
    ]

    def secret_keys(self) -> SecretKeys:
        return SecretKeys()

    def _own(self) -> "Certificate":
        """The one that belongs to the key. Raises ValueError."""
        from cryptography.x509 import load_pem_x509_certificates

        key = private_key(self.pem)
        if "BEGIN CERTIFICATE-----" not in self.pem:
            raise ValueError("holds a key and no certificate. Give both, as with `cat cert.pem key.pem`")
        try:
            chain = load_pem_x509_certificates(tidy_pem(self.pem).encode())
        except ValueError:
            raise ValueError("holds a certificate that is damaged, or was not copied completely") from None
        for certificate in (each for each in chain if each.public_key() == key.public_key()):
            return certificate
        raise ValueError("holds a key that does not match its certificate")

    def hidden_faults(self) -> Iterator[str]:
        try:
            end = self._own().not_valid_after_utc
        except ValueError as error:
            yield f"its pem {error}"
        else:
            if end.timestamp() <= time.time():
                yield f"its pem holds a certificate that expired on {end.date()}"

    def ends_at(self) -> float:
        return self._own().not_valid_after_utc.timestamp()

    def credential(self, token: Token | None) -> Credential:
        # The key is never sent and no tool can read it, so there is nothing to mask.
        return Credential(certificate=ClientCertificate(tidy_pem(self.pem)))
