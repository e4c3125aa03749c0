"""Where the encryption keys come from: the environment, a file, or nowhere but memory."""

import os
import secrets
import tempfile
from pathlib import Path

from toolcrib.core.errors import StoreError

KEY_VARIABLE = "TOOLCRIB_SECRET_KEY"
SHORTEST_KEY = 16


def new_key() -> str:
    return secrets.token_urlsafe(32)


class KeySource:
    """A list of keys, the newest first. There is more than one only while a rotation is under way."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._variable = os.environ.get(KEY_VARIABLE, "").strip()
        self._in_memory: list[str] = []

    @property
    def from_environment(self) -> bool:
        return bool(self._variable)

    def __str__(self) -> str:
        return KEY_VARIABLE if self._variable or self._file is None else str(self._file)

    def read(self) -> list[str]:
        if self._variable:
            keys = [key.strip() for key in self._variable.split(",") if key.strip()]
            if not keys or min(map(len, keys)) < SHORTEST_KEY:
                raise StoreError(
                    f"{KEY_VARIABLE} is too short: a key must have at least {SHORTEST_KEY} characters. Give "
                    "the key that the secrets were stored with, or for a new store: toolcrib secret new-key"
                )
            return keys
        if self._file is None:
            return self._in_memory
        try:
            return self._file.read_text("utf-8-sig", "replace").split()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise StoreError(
                f"The encryption key in {self._file} cannot be read: {error.strerror}. "
                f"Run as the file's owner, or set {KEY_VARIABLE}."
            ) from error

    def write(self, keys: list[str]) -> None:
        """All or nothing, and on the disk before anything is sealed with it."""
        if self._file is None:
            self._in_memory = keys
            return
        file = self._file.resolve()
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")  # mode 0600
            with os.fdopen(descriptor, "w") as stream:
                stream.write("\n".join(keys) + "\n")
                stream.flush()
                os.fsync(descriptor)
            Path(draft).replace(file)
            if os.name == "posix":
                folder = os.open(file.parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)
        except OSError as error:
            raise StoreError(
                f"The encryption key cannot be written to {file}: {error.strerror}. "
                f"Make the folder writable, or set {KEY_VARIABLE}."
            ) from error
