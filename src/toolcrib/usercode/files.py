"""The files that a call may touch: those under `allowed_paths`, wherever links and `..` lead."""

import builtins
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from toolcrib.core.documents import decode_text
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.tool import Json

# A model that could write these could rewrite its own rules or run code.
PROTECTED = (
    "tools",
    "_shared",
    "agents",
    "toolcrib.yaml",
    "toolcrib.yml",
    "toolcrib.lock",
    ".toolcrib",
    ".git",
)


def _within(path: Path, folder: Path) -> bool:
    # Without regard to case, since many file systems have none.
    return [part.casefold() for part in path.parts[: len(folder.parts)]] == [
        p.casefold() for p in folder.parts
    ]


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        raise CallError(f"{path!r} cannot be used: {getattr(error, 'strerror', None) or error}.") from error
    except DefinitionError as error:
        raise CallError(str(error)) from error


class AllowedFiles:
    def __init__(
        self, root: Path, allowed: Sequence[str], *, protected: Iterable[str], read_only: bool, max_bytes: int
    ) -> None:
        self._root, self._allowed, self._protected = root, allowed, (*PROTECTED, *protected)
        self._read_only, self._max_bytes = read_only, max_bytes

    def _permits(self, path: Path) -> bool:
        real = path.resolve()
        inside = any(real.is_relative_to((self._root / name).resolve()) for name in self._allowed)
        protected = [self._root / name for name in self._protected]
        # A hook may import it.
        is_helper = real.parent == self._root.resolve() and fnmatch(real.name.lower(), "_*.py")
        return (
            inside
            and not is_helper
            and not any(_within(real, p.resolve()) or _within(path, p) for p in protected)
        )

    def _locate(self, path: str) -> Path:
        if not self._permits(self._root / path):
            allowed = ", ".join(self._allowed) or "none"
            raise CallError(
                f"{path!r} is outside the allowed paths ({allowed}), or is protected.", "forbidden"
            )
        return (self._root / path).resolve()

    def read_bytes(self, path: str) -> bytes:
        with _explained(path):
            file = self._locate(path)
            if file.stat().st_size > self._max_bytes:
                raise CallError(f"{path!r} is larger than the limit of {self._max_bytes} bytes.")
            if not file.is_file():
                raise CallError(f"{path!r} is not a file.")
            return file.read_bytes()

    def read(self, path: str) -> str:
        with _explained(path):
            return decode_text(self.read_bytes(path), path)

    def write(self, path: str, content: str | bytes, *, append: bool = False) -> int:
        if self._read_only:
            raise CallError(
                "Files cannot be written by a read-only agent, or before a call is approved.", "forbidden"
            )
        with _explained(path):
            file, data = self._locate(path), content.encode() if isinstance(content, str) else content
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab" if append else "wb") as stream:
                return stream.write(data)

    def list(self, path: str = "") -> builtins.list[Json]:
        """The entries of a folder. With no path, the allowed paths themselves."""
        with _explained(path):
            if path in ("", ".") and not self._permits(self._root):
                entries = [self._root / name for name in self._allowed]
            else:
                self._locate(path)
                entries = sorted((self._root / path).iterdir())
            return [self._describe(entry) for entry in entries if entry.exists() and self._permits(entry)]

    def _describe(self, entry: Path) -> Json:
        shown = Path(os.path.normpath(entry))
        name = (shown.relative_to(self._root) if shown.is_relative_to(self._root) else shown).as_posix()
        if entry.is_dir():
            return {"path": name, "type": "folder"}
        return {"path": name, "type": "file", "bytes": entry.stat().st_size}
