"""The published catalog and the versions of its toolkits, to and from the store."""

import time

import msgspec
from msgspec import Struct

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import NotFoundError, StoreError, UsageError
from toolcrib.core.records import Version
from toolcrib.core.settings import Settings
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.vault import Vault
from toolcrib.store.catalogs import Catalogs, Signed
from toolcrib.store.recent import FRESH_SECONDS
from toolcrib.workspace.codec import decode_toolkit, encode_toolkit
from toolcrib.workspace.folder import content_hash

_PURPOSE = "code"


class _WithSettings(Struct):
    settings: Settings


class _Manifest(_WithSettings):
    agents: list[Agent]
    toolkits: list[str]  # the hash of each


class Published:
    def __init__(self, store: Catalogs, vault: Vault) -> None:
        self.store = store
        self._vault = vault
        self._decoded: dict[str, Toolkit] = {}  # by hash, so that a reload decodes only what changed
        self._settings: tuple[int, Settings | None] = (0, None)  # with their generation
        self._versions: dict[str, list[Version]] = {}
        self._versions_read, self._changes_seen = -FRESH_SECONDS, 0

    def read_blob(self, digest: str) -> bytes:
        content = self.store.blob(digest)
        if content_hash(content) != digest:
            raise StoreError(f"The stored file {digest} was altered. Restore the store from a backup.")
        return content

    def _signed(self, body: bytes, content: Catalog | Toolkit) -> Signed:
        return Signed(body, self._vault.sign(body, _PURPOSE) if content.runs_code() else None)

    def _verify(self, stored: Signed, content: Catalog | Toolkit, what: str) -> None:
        """Whoever can write to the database but lacks the key cannot make us run code."""
        if content.runs_code() and not self._vault.verify(stored.body, _PURPOSE, stored.signature):
            raise StoreError(
                f"{what} contains code that was not signed with this encryption key. "
                "Run `toolcrib sync` to publish it again."
            )

    def load(self, *, to_run: bool = True) -> tuple[int, Catalog] | None:
        """The catalog with its generation. One that is only compared with need not be verified."""
        if (latest := self.store.latest()) is None:
            return None
        generation, stored = latest
        manifest = msgspec.json.decode(stored.body, type=_Manifest)
        self._decoded = {
            digest: self._decoded.get(digest) or decode_toolkit(self.read_blob(digest), self.read_blob)
            for digest in manifest.toolkits
        }
        catalog = Catalog(self._decoded.values(), manifest.agents, manifest.settings, self.read_blob)
        if to_run:
            self._verify(stored, catalog, "The published catalog")
        return generation, catalog

    def check_environment(self, environment: str | None, *, may_adopt: bool = False) -> None:
        """Its secrets and accounts were given for one environment's servers. A store that has none may adopt one."""
        own = self.store.environment()
        if own == environment or (own is None and (may_adopt or not self.store.generation())):
            return
        if own is None:
            raise UsageError(
                f"This store was published with no environment. Run `toolcrib -e {environment} sync` first."
            )
        raise UsageError(
            f"This store belongs to the environment {own}, and cannot serve {environment or 'without one'}. "
            f"Pass -e {own}, or point TOOLCRIB_DATABASE_URL at another store. "
            "To reassign the store: toolcrib store set-environment"
        )

    def settings(self) -> Settings | None:
        """As they are published at this moment. None before the first publication."""
        if self.store.generation() != self._settings[0] and (latest := self.store.latest()):
            self._settings = (latest[0], msgspec.json.decode(latest[1].body, type=_WithSettings).settings)
        return self._settings[1]

    def catalog(self, *, to_run: bool = True) -> Catalog:
        """Empty before the first publication."""
        return (self.load(to_run=to_run) or (0, Catalog(read_blob=self.read_blob)))[1]

    def save(self, catalog: Catalog) -> None:
        """Call it in a transaction. An unchanged catalog makes no new generation."""
        toolkits = list(catalog.toolkits.values())
        known = {id(toolkit): digest for digest, toolkit in self._decoded.items()}
        encoded = {id(toolkit): encode_toolkit(toolkit) for toolkit in toolkits if id(toolkit) not in known}
        digests = known | {key: content_hash(body) for key, body in encoded.items()}
        bodies = {digests[key]: body for key, body in encoded.items()}
        self.store.add_blobs(bodies, bodies.__getitem__)
        self.store.add_blobs(catalog.blobs, catalog.read_blob)
        manifest = _Manifest(
            catalog.settings, list(catalog.agents.values()), [digests[id(t)] for t in toolkits]
        )
        signed, latest = self._signed(msgspec.json.encode(manifest), catalog), self.store.latest()
        if latest is None or latest[1] != signed:
            self.store.publish(signed)

    def add_version(self, toolkit: Toolkit, digest: str) -> None:
        self.store.add_version(
            toolkit.id, toolkit.version, digest, self._signed(encode_toolkit(toolkit), toolkit)
        )

    @property
    def is_fresh(self) -> bool:
        """Whether `versions` would answer from memory."""
        is_recent = time.monotonic() - self._versions_read < FRESH_SECONDS
        return is_recent and self._changes_seen == self.store.database.changes

    def versions(self, toolkit_id: str) -> list[Version]:
        """Newest first."""
        if not self.is_fresh:
            self._changes_seen = self.store.database.changes
            grouped: dict[str, list[Version]] = {}
            for version in self.store.versions():
                grouped.setdefault(version.toolkit, []).append(version)
            self._versions, self._versions_read = grouped, time.monotonic()
        return self._versions.get(toolkit_id, [])

    def available(self, toolkit_id: str) -> list[str]:
        return [version.version for version in self.versions(toolkit_id) if not version.withdrawn]

    def toolkit(self, toolkit_id: str, version: str, *, to_run: bool = True) -> Toolkit:
        """A version as it was published."""
        if (stored := self.store.version(toolkit_id, version)) is None:
            known = ", ".join(self.available(toolkit_id)[:5]) or "none"
            raise NotFoundError(
                f"The toolkit {toolkit_id} has no version {version!r}. Its newest versions are: {known}."
            )
        toolkit = decode_toolkit(stored.body, self.read_blob)
        if to_run:
            self._verify(stored, toolkit, f"Version {version} of {toolkit_id}")
        return toolkit

    def withdraw(self, toolkit_id: str, version: str, *, withdrawn: bool = True) -> None:
        self.toolkit(toolkit_id, version, to_run=False)
        current = self.catalog(to_run=False).toolkits.get(toolkit_id)
        if withdrawn and current and current.version == version:
            raise UsageError(
                f"{version} is the current version of {toolkit_id}. Publish another version first."
            )
        self.store.set_withdrawn(toolkit_id, version, withdrawn)
