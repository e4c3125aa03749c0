"""Runs of a model's code that wait for approval.

A run's memory may hold what `redact` and `log_payloads` keep out of the store, so it is encrypted. Its key is the
vault's signature of its handle, agent and user. That key outlasts a rotation, and nobody else's request yields it.
"""

import hashlib
import os
import zlib
from collections.abc import Callable

import msgspec

from toolcrib.core.errors import CallError
from toolcrib.store.expiring import ExpiringValues

MOST_PAUSED = 100  # of one user through one agent
MOST_BYTES = 8_000_000  # of one run, compressed
_NONCE_BYTES = 12


def _kind(agent_id: str | None) -> str:
    return f"paused run {agent_id or ''}"


def _hash(value: str | None) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:32]


def forget_runs(values: ExpiringValues, agent_id: str) -> None:
    values.delete(_kind(agent_id))


class PausedRuns:
    """Its methods block."""

    def __init__(self, values: ExpiringValues, sign: Callable[[bytes, str], str]) -> None:
        self._values, self._sign = values, sign

    def _key(self, *names: str | None) -> bytes:
        return bytes.fromhex(self._sign(msgspec.json.encode(names), "paused run"))

    def keep(
        self, agent_id: str | None, user_id: str | None, handle: str, state: bytes, seconds: float
    ) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if len(packed := zlib.compress(state, 1)) > MOST_BYTES:
            raise CallError(
                f"The run's variables take more than {MOST_BYTES // 10**6} MB compressed. Keep less data in them."
            )
        if self._values.count(_kind(agent_id), _hash(user_id)) >= MOST_PAUSED:
            raise CallError(f"This caller already has {MOST_PAUSED} paused runs.")
        nonce = os.urandom(_NONCE_BYTES)
        sealed = nonce + AESGCM(self._key(agent_id, user_id, handle)).encrypt(nonce, packed, None)
        self._values.put_surely(
            _kind(agent_id), _hash(user_id) + _hash(handle), sealed, seconds, "A paused run"
        )

    def take(self, agent_id: str | None, user_id: str | None, handle: str) -> bytes | None:
        """Of any number who race, one gets it. So no call of the run is made twice."""
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        cipher = AESGCM(self._key(agent_id, user_id, handle))  # first, so that a missing key loses nothing
        if (sealed := self._values.take(_kind(agent_id), _hash(user_id) + _hash(handle))) is None:
            return None
        try:
            return zlib.decompress(cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None))
        except (InvalidTag, ValueError):  # it was altered, or the vault was reset
            return None
