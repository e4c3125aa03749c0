"""The files of a workspace on disk.

Paths are relative and written with `/`. Those that start with `_shared/` are in layer 1, wherever that is kept.
"""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import mkstemp

from toolcrib.core.errors import UsageError

SETTINGS_FILE = "toolcrib.yaml"
SETTINGS_FILES = (SETTINGS_FILE, "toolcrib.yml")
MISNAMED_SETTINGS = ("toolcrib.yaml.txt", "toolcrib.yml.txt", "toolcrib.json", "toolcrib.toml")
LOCK_FILE = "toolcrib.lock"
STATE_FOLDER = ".toolcrib"
SHARED = "_shared"
_WATCHED = (SHARED, "tools", "agents", "knowledge")
_NEVER_READ = ("__pycache__", "node_modules")


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def beside(file: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), relative.replace("\\", "/")))


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(content)
        Path(temporary).chmod(0o644)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def state_folder(root: Path) -> Path:
    """Made on first use. It ignores itself, so git leaves it out with no help from the user."""
    state = root / STATE_FOLDER
    if not (state / ".gitignore").exists():
        try:
            state.mkdir(mode=0o700, parents=True, exist_ok=True)
            (state / ".gitignore").write_text("*\n")
        except OSError as error:
            raise UsageError(
                f"{state} cannot be written ({error.strerror}). The workspace keeps its state there."
            ) from error
    return state


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above or not os.path.isdir(folder):  # noqa: PTH112
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _NEVER_READ:
                continue
            if entry.is_dir():
                yield from _walk(entry.path, f"{prefix}/{entry.name}", above | {real})
            else:
                yield f"{prefix}/{entry.name}"


class Folder:
    def __init__(self, root: Path, shared: str = SHARED) -> None:
        self.root = root
        self.shared = shared
        self._root, self._shared = str(root), str(root / Path(shared).expanduser())
        self.paths = sorted(path for top in _WATCHED for path in _walk(self._locate(top), top, frozenset()))
        watched = (*SETTINGS_FILES, *MISNAMED_SETTINGS, LOCK_FILE, *self.paths)
        self._stamps = {path: self._stamp(path) for path in watched}
        self._staged: dict[str, bytes] = {}
        self.also_read: list[str] = []  # files outside the layers, such as a description kept elsewhere

    def _locate(self, path: str) -> str:
        # On strings: with thousands of files, pathlib would cost more than the disk.
        if path == SHARED or path.startswith(f"{SHARED}/"):
            return self._shared + path.removeprefix(SHARED)
        return os.path.join(self._root, path)  # noqa: PTH118

    def locate(self, path: str) -> Path:
        return Path(self._locate(path))

    def _stamp(self, path: str) -> tuple[int, ...]:
        try:
            status = os.stat(self._locate(path))  # noqa: PTH116
        except (OSError, ValueError):
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def watch(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self._stamps:
                self._stamps[path] = self._stamp(path)
                self.also_read.append(path)

    def exists(self, path: str) -> bool:
        return bool(self._stamps.get(path))

    def read(self, path: str) -> bytes:
        self.watch([path])
        return self._staged[path] if path in self._staged else self.locate(path).read_bytes()

    def stage(self, path: str, content: bytes) -> None:
        """It is read as if it were written, which only `write_staged` does."""
        self._staged[path] = content

    def write_staged(self) -> None:
        for path, content in self._staged.items():
            if not self.exists(path) or self.locate(path).read_bytes() != content:
                self.write(path, content)

    def write(self, path: str, content: bytes) -> None:
        write_whole(self.locate(path), content)
        self._stamps[path] = self._stamp(path)

    def has_changed(self) -> bool:
        now = Folder(self.root, self.shared)
        now.watch(self.also_read)
        return now._stamps != self._stamps

    def fingerprint(self) -> str:
        """Changes when a file does. Each was looked at before it was read, so no edit is missed."""
        return content_hash(repr(self._stamps).encode(errors="replace"))
