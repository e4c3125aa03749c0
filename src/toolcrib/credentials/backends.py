"""Values that are kept outside the store, and read when a call needs them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from toolcrib.core.errors import UsageError
from toolcrib.core.plugins import Registry
from toolcrib.core.tool import Json
from toolcrib.credentials.kind import MAX_SECRET_BYTES, CredentialKind, kind_named, secret_value
from toolcrib.net.client import HttpClient

LOCAL_SECONDS = 1.0

BACKENDS: "Registry[type[SecretBackend]]" = Registry("toolcrib.secret_backends", "secret backend")


class SecretBackend:
    """A process makes one of each, which any thread may use."""

    http: HttpClient  # has the workspace's proxy and certificate authorities
    is_remote: ClassVar[bool] = False  # whether reading costs a request, so that a value is kept for longer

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


def field_of(fields: Json, key: str, where: str) -> str:
    """For a backend whose secrets are JSON objects. With no `key`, the whole object."""
    if key and key not in fields:
        raise UsageError(f"{where} has no key {key!r}. It has: {', '.join(fields) or 'none'}.")
    value = fields[key] if key else fields
    if value is None:
        raise UsageError(f"{where} has no value for the key {key!r}.")
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


class Backends:
    def __init__(self, http: HttpClient) -> None:
        self._http = http
        self._made: dict[str, SecretBackend] = {}

    def _backend(self, reference: Reference) -> SecretBackend:
        if (name := reference.location.partition(":")[0]) not in self._made:
            backend = BACKENDS[name]()
            backend.http = self._http
            self._made.setdefault(name, backend)
        return self._made[name]

    def cache_seconds(self, reference: Reference) -> float:
        return (
            self._http.settings().secret_cache_seconds
            if self._backend(reference).is_remote
            else LOCAL_SECONDS
        )

    def resolve(self, reference: Reference) -> CredentialKind:
        """It blocks."""
        backend, path = self._backend(reference), reference.location.partition(":")[2]
        text = backend.read(path)
        if (
            backend.is_remote
            and "#" not in path
            and kind_named(reference.kind).hidden_field().control == "secret"
        ):
            with suppress(msgspec.DecodeError):  # sent whole, it would give its other values away
                keys = ", ".join(msgspec.json.decode(text, type=dict[str, Any]))
                raise UsageError(f"{reference.location} holds the keys {keys}. Name one, as in {path}#KEY.")
        return secret_value(reference.kind, text, reference.given)
