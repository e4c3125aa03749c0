"""Values that are kept outside the store, and read each time that they are needed."""

import os
from pathlib import Path

from toolcrib.core.errors import UsageError
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json
from toolcrib.credentials.kind import MAX_SECRET_BYTES, CredentialKind, secret_value

BACKENDS: "Registry[type[SecretBackend]]" = Registry("toolcrib.secret_backends", "secret backend")


class SecretBackend:
    def read(self, path: str) -> str:
        """The value. It may block, and raises a UsageError that names the cause."""
        raise NotImplementedError


class Environment(SecretBackend):
    def read(self, path: str) -> str:
        if not (value := os.environ.get(path, "").strip()):
            raise UsageError(f"The environment variable {path} is not set.")
        return value


class File(SecretBackend):
    def read(self, path: str) -> str:
        if not Path(path).is_absolute():
            raise UsageError(f"Name {path} by its absolute path, so that every process reads the same file.")
        try:
            with Path(path).open(encoding="utf-8-sig") as file:
                return file.read(MAX_SECRET_BYTES + 1).rstrip("\n")
        except (OSError, ValueError) as error:
            raise UsageError(
                f"{path} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8')}."
            ) from None


class Reference(CredentialKind, frozen=True, tag="reference"):
    """A secret of another kind, without its hidden part."""

    kind: str
    location: str  # BACKEND:PATH
    given: Json

    def resolve(self) -> CredentialKind:
        backend, _, path = self.location.partition(":")
        return secret_value(self.kind, BACKENDS[backend]().read(path), self.given)
