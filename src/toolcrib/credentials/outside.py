"""A short memory of the values that are kept elsewhere, so that a call seldom waits for a vault."""

import asyncio
import time
from dataclasses import dataclass

from msgspec.structs import replace

from toolcrib.core.records import Secret
from toolcrib.credentials.backends import Backends, Reference
from toolcrib.credentials.credential import Credential
from toolcrib.credentials.kind import CredentialKind

MAX_KEPT = 10_000
SOONEST_SECONDS = 1.0  # between two reads that an API's 401 causes


@dataclass(slots=True)
class Fetched:
    value: CredentialKind
    credential: Credential
    read_at: float
    until: float


class OutsideValues:
    def __init__(self, backends: Backends) -> None:
        self._backends = backends
        self._kept: dict[tuple[str, float], Fetched] = {}
        self._reads: dict[tuple[str, float], asyncio.Future[Fetched]] = {}

    def fresh(self, secret: Secret) -> Fetched | None:
        kept = self._kept.get((secret.id, secret.updated_at))
        return kept if kept and time.monotonic() < kept.until else None

    async def read(self, secret: Secret, reference: Reference) -> Fetched:
        """Those who ask together share one read. An unchanged value keeps its `credential` object."""
        key = (secret.id, secret.updated_at)
        kept = self.fresh(secret)
        if kept and time.monotonic() < kept.read_at + SOONEST_SECONDS:
            return kept
        if (reading := self._reads.get(key)) is None:
            reading = self._reads[key] = asyncio.ensure_future(
                asyncio.to_thread(self._read, secret, reference)
            )
            reading.add_done_callback(lambda done: self._finished(key, done))
        return await asyncio.shield(reading)

    def _read(self, secret: Secret, reference: Reference) -> Fetched:
        earlier, now = self._kept.get((secret.id, secret.updated_at)), time.monotonic()
        value = self._backends.resolve(reference)
        is_same = earlier and earlier.value == value
        credential = (
            earlier.credential
            if earlier and is_same
            else replace(value.credential(None), source=secret, is_kept_elsewhere=True)
        )
        return Fetched(value, credential, now, now + self._backends.cache_seconds(reference))

    def _finished(self, key: tuple[str, float], reading: "asyncio.Future[Fetched]") -> None:
        del self._reads[key]
        if not reading.cancelled() and reading.exception() is None:
            if len(self._kept) >= MAX_KEPT:
                self._kept.clear()
            self._kept[key] = reading.result()
