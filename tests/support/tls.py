"""A certificate for loopback that is its own authority."""

import datetime
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def write_certificate(file):
    """One PEM file, with the private key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    return file


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def key_pem(key, password=None):
    locking = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locking).decode()


class Identity:
    """A key and its certificate, which `issuer` has signed, or else it has itself."""

    def __init__(self, name, issuer=None, *, is_authority=False, days=100):
        self.key, self.name = new_key(), x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now, day = issuer or self, datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
        certificate = (
            x509.CertificateBuilder(
                issuer.name, self.name, self.key.public_key(), 1, now - 9 * day, now + days * day
            )
            .add_extension(x509.BasicConstraints(is_authority, None), critical=True)
            .sign(issuer.key, hashes.SHA256())
        )
        self.certificate = certificate.public_bytes(serialization.Encoding.PEM).decode()
        self.pem = self.certificate + key_pem(self.key)
