"""Whom we trust over TLS, and the certificate that we present."""

import os
import ssl
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from toolcrib.core.errors import CallError
from toolcrib.core.http import ClientCertificate


def _present(context: ssl.SSLContext, certificate: ClientCertificate) -> None:
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization

    # The ssl module reads only files, so the key is written under a password that never leaves memory.
    pem, text, password = serialization.Encoding.PEM, certificate.pem.encode(), os.urandom(32).hex().encode()
    key = serialization.load_pem_private_key(text, None, unsafe_skip_rsa_key_validation=True)
    locked = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(password)
    )
    chain = x509.load_pem_x509_certificates(text)
    chain.sort(key=lambda each: each.public_key() != key.public_key())  # its own comes first
    with TemporaryDirectory() as folder:
        file = Path(folder, "client.pem")
        file.write_bytes(b"".join([*(each.public_bytes(pem) for each in chain), locked]))
        context.load_cert_chain(file, password=password)


@lru_cache(maxsize=256)
def tls_context(ca_bundle: str | None, certificate: ClientCertificate | None = None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        raise CallError(
            f"The setting ca_bundle names {ca_bundle}, which is not a readable PEM file ({error.strerror}).",
            "unreachable",
        ) from None
    try:
        if certificate:
            _present(context, certificate)
    except ssl.SSLError as error:
        raise CallError(f"The client certificate cannot be used ({error.reason}).", "credential") from None
    return context
