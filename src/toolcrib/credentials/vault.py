"""Encryption at rest, and signatures.

A sealed value is `key id | nonce | AES-256-GCM ciphertext`, bound to the binding where it belongs. The store
names the one key that seals. Sealing reads that name under a lock, in the transaction that stores the
value, so nothing is ever written under a key that a rotation has just retired.
"""

import hmac
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, delete, select, update

from toolcrib.core.errors import StoreError, UsageError
from toolcrib.credentials.key_file import KEY_VARIABLE, KeySource, new_key
from toolcrib.store.database import Database
from toolcrib.store.event_tables import enabled_triggers, subscriptions
from toolcrib.store.tables import secrets, state, tokens

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

Binding = tuple[str, ...]

_KEY_ID = "vault.key"
_SIGNING_KEY = "vault.signing"
_ID_BYTES = 8
_NONCE_BYTES = 12


def secret_binding(owner: str | None, name: str) -> Binding:
    return ("secret", owner or "", name)


def token_binding(secret_id: str) -> Binding:
    return ("token", secret_id)


def signing_binding(id: str) -> Binding:
    """Of what an enabled trigger verifies with, or a subscription signs with."""
    return ("signing secret", id)


def _derive(key: str, purpose: bytes) -> bytes:
    return hmac.digest(key.encode("utf-8", "surrogateescape"), b"toolcrib " + purpose, "sha256")


def _id_of(key: str) -> bytes:
    return _derive(key, b"key id")[:_ID_BYTES]


class Vault:
    def __init__(self, database: Database, key_file: Path | None) -> None:
        self._database = database
        self._source = KeySource(key_file)
        self._ciphers: dict[bytes, AESGCM] = {}
        self._signing_key: bytes | None = None

    def seal(self, data: bytes, binding: Binding) -> bytes:
        """Call this inside the transaction that stores the result. `rotate` must know the column."""
        with self._database.transaction() as connection:
            return self._seal_with(self._current_key(connection), data, binding)

    def unseal(self, sealed: bytes, binding: Binding) -> bytes:
        from cryptography.exceptions import InvalidTag

        start = _ID_BYTES + _NONCE_BYTES
        cipher = self._cipher(sealed[:_ID_BYTES])
        try:
            return cipher.decrypt(sealed[_ID_BYTES:start], sealed[start:], json.dumps(binding).encode())
        except (InvalidTag, ValueError):
            raise StoreError(
                f"The stored {' '.join(filter(None, binding))} was altered, or copied from another record. "
                "Restore the store from a backup, or set the secret again."
            ) from None

    def sign(self, data: bytes, purpose: str) -> str:
        """A signature that every process on this store accepts, before and after a rotation."""
        key = self._load_signing_key()
        if key is None:
            with self._database.transaction() as connection:
                sealed = self.seal(os.urandom(32), (_SIGNING_KEY,))
                if _get(connection, _SIGNING_KEY) is None:
                    self._put(connection, _SIGNING_KEY, sealed)
            return self.sign(data, purpose)
        return hmac.digest(hmac.digest(key, purpose.encode(), "sha256"), data, "sha256").hex()

    def verify(self, data: bytes, purpose: str, signature: str | None) -> bool:
        if not signature or not signature.isascii() or self._load_signing_key() is None:
            return False
        if hmac.compare_digest(self.sign(data, purpose), signature):
            return True
        self._signing_key = None  # another process may have started over with `reset`
        return self._load_signing_key() is not None and hmac.compare_digest(
            self.sign(data, purpose), signature
        )

    def rotate(self, on_resealed: Callable[[], None] = lambda: None) -> int:
        """Seal everything under a new key, and say how many secrets there are.

        The new key is saved beside the old one, one transaction seals everything anew, and only then is
        the old key dropped. Stopped at any point, the keys at hand open all that is stored.
        `on_resealed` runs in that transaction.
        """
        with self._database.transaction() as connection:
            current = self._current_key(connection)
            keys = self._source.read()
            if not self._source.from_environment:
                keys = [new_key(), *keys]
                self._source.write(keys)
            elif _id_of(keys[0]) == current:
                raise UsageError(
                    f"The store already uses the first key in {KEY_VARIABLE}. To rotate, make a key with "
                    f"`toolcrib secret new-key`, give every server {KEY_VARIABLE}=NEW,OLD and run this again."
                )
            count = self._reseal(connection, _id_of(keys[0]))
            on_resealed()
        if not self._source.from_environment:
            with self._database.transaction() as connection:
                current = self._current_key(connection)
                self._source.write([key for key in self._source.read() if _id_of(key) == current])
        return count

    def reset(self) -> int:
        """Give up on a lost key: delete all that it sealed, and say how many secrets that was."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")
            connection.execute(delete(state).where(state.c.name.in_([_KEY_ID, _SIGNING_KEY])))
            connection.execute(delete(tokens))
            for table in (enabled_triggers, subscriptions):
                connection.execute(update(table).values(sealed=None))
            self._signing_key = None
            return connection.execute(delete(secrets)).rowcount

    def check(self) -> None:
        """Raise unless the key that this store uses, if it uses one yet, is at hand."""
        with self._database.read() as connection:
            key_id = _get(connection, _KEY_ID)
        if key_id is not None:
            self._cipher(key_id)

    def _reseal(self, connection: Connection, key_id: bytes) -> int:
        def again(sealed: bytes, binding: Binding) -> bytes:
            return self._seal_with(key_id, self.unseal(sealed, binding), binding)

        rows = connection.execute(
            select(secrets).where(secrets.c.sealed.is_not(None)).with_for_update()
        ).all()
        for row in rows:
            sealed = again(row.sealed, secret_binding(row.owner, row.name))
            connection.execute(update(secrets).where(secrets.c.id == row.id).values(sealed=sealed))
        held = select(tokens).where(tokens.c.sealed.is_not(None)).with_for_update()
        for row in connection.execute(held).all():
            sealed = again(row.sealed, token_binding(row.secret_id))
            connection.execute(
                update(tokens).where(tokens.c.secret_id == row.secret_id).values(sealed=sealed)
            )
        for table in (enabled_triggers, subscriptions):
            for id, old in connection.execute(
                select(table.c.id, table.c.sealed).where(table.c.sealed.is_not(None))
            ).all():
                connection.execute(
                    update(table).filter_by(id=id).values(sealed=again(old, signing_binding(id)))
                )
        if (signing_key := _get(connection, _SIGNING_KEY)) is not None:
            self._put(connection, _SIGNING_KEY, again(signing_key, (_SIGNING_KEY,)))
        self._put(connection, _KEY_ID, key_id)
        return len(rows)

    def _current_key(self, connection: Connection) -> bytes:
        self._database.lock(connection, "vault")
        key_id = _get(connection, _KEY_ID)
        if key_id is None:  # nothing is sealed yet, so a new key can strand nothing
            keys = self._source.read()
            if not keys:
                keys = [new_key()]
                self._source.write(keys)
            key_id = _id_of(keys[0])
            self._put(connection, _KEY_ID, key_id)
        self._cipher(key_id)
        return key_id

    def _seal_with(self, key_id: bytes, data: bytes, binding: Binding) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return key_id + nonce + self._cipher(key_id).encrypt(nonce, data, json.dumps(binding).encode())

    def _cipher(self, key_id: bytes) -> "AESGCM":
        if key_id not in self._ciphers:  # the first use, or another process has rotated
            from cryptography.hazmat.primitives.ciphers.aead import AESGCM

            keys = self._source.read()
            self._ciphers.update({_id_of(key): AESGCM(_derive(key, b"sealing")) for key in keys})
            if key_id not in self._ciphers:
                cause = (
                    "is not the one that this store's secrets were encrypted with" if keys else "is missing"
                )
                raise StoreError(
                    f"The encryption key ({self._source}) {cause}. Restore the key file, or set "
                    f"{KEY_VARIABLE} to the right key; nothing stored is lost. If the key is gone for good, "
                    "`toolcrib secret reset-key` deletes every secret and starts over."
                )
        return self._ciphers[key_id]

    def _load_signing_key(self) -> bytes | None:
        if self._signing_key is None:
            with self._database.read() as connection:
                sealed = _get(connection, _SIGNING_KEY)
            self._signing_key = sealed and self.unseal(sealed, (_SIGNING_KEY,))
        return self._signing_key

    def _put(self, connection: Connection, name: str, value: bytes) -> None:
        text = b64encode(value).decode()
        insert = self._database.insert(state).values(name=name, value=text)
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": text}))


def _get(connection: Connection, name: str) -> bytes | None:
    text = connection.scalar(select(state.c.value).where(state.c.name == name))
    return None if text is None else b64decode(text)
