"""The compiled workspace, kept in .toolcrib/cache so that unchanged files are not read again."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import UsageError
from toolcrib.core.release import RELEASE
from toolcrib.core.settings import Settings
from toolcrib.workspace.codec import decode_toolkit, encode_toolkit
from toolcrib.workspace.folder import STATE_FOLDER, Folder, content_hash, state_folder, write_whole


class _Saved(Struct):
    release: str
    fingerprint: str
    also_read: list[str]
    settings: Settings
    agents: list[Agent]
    toolkits: list[msgspec.Raw]


class Cache:
    def __init__(self, root: Path, environment: str | None = None) -> None:
        self._root = root
        self._folder = root / STATE_FOLDER / "cache"
        suffix = f"-{content_hash(environment.encode())[:16]}" if environment else ""
        self._file = self._folder / f"catalog{suffix}.json"

    def prepared(self) -> Path | None:
        """The cache's folder, or None where the workspace cannot be written."""
        with suppress(UsageError):
            return state_folder(self._root) / "cache"
        return None

    def _read_blob(self, digest: str) -> bytes:
        return (self._folder / "blobs" / digest).read_bytes()

    def load(self) -> tuple[Catalog, Folder] | None:
        """The catalog, if no file has changed since it was saved."""
        try:
            saved = msgspec.json.decode(self._file.read_bytes(), type=_Saved)
            folder = Folder(self._root, saved.settings.shared)
            folder.watch(saved.also_read)
            if (saved.release, saved.fingerprint) != (RELEASE, folder.fingerprint()):
                return None
            toolkits = [decode_toolkit(toolkit, self._read_blob) for toolkit in saved.toolkits]
        except (OSError, msgspec.DecodeError):
            return None
        return Catalog(toolkits, saved.agents, saved.settings, self._read_blob), folder

    def save(self, catalog: Catalog, folder: Folder) -> None:
        if not self.prepared():
            return
        toolkits = [msgspec.Raw(encode_toolkit(toolkit)) for toolkit in catalog.toolkits.values()]
        agents = list(catalog.agents.values())
        saved = _Saved(RELEASE, folder.fingerprint(), folder.also_read, catalog.settings, agents, toolkits)
        with suppress(OSError):  # without a cache the next start is slower, and no more
            for digest in catalog.blobs:
                if not (blob := self._folder / "blobs" / digest).exists():
                    write_whole(blob, catalog.read_blob(digest))
            write_whole(self._file, msgspec.json.encode(saved))
