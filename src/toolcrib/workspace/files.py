"""What the compiler reads from: a folder, or documents held in memory."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from toolcrib.core.documents import decode_text
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.usercode.modules import Modules, files_needed
from toolcrib.workspace.folder import content_hash

_TEXT = (
    *(".py", ".md", ".markdown", ".txt", ".rst", ".json", ".yaml", ".yml", ".svg"),
    *(".graphql", ".graphqls", ".gql", ".sdl"),
)


class FileReader:
    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.paths = sorted(paths)
        self.blobs: dict[str, bytes] = {}  # by hash: the files that toolkits carry
        self._read = read
        self._kept: dict[str, str] = {}
        self._needs: dict[str, set[str]] = {}

    @classmethod
    def in_memory(cls, files: Mapping[str, bytes]) -> "FileReader":
        def read(path: str) -> bytes:
            if path not in files:
                raise FileNotFoundError(2, "No such file")
            return files[path]

        return cls(files, read)

    def read(self, path: str) -> bytes:
        try:
            return self._read(path)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise DefinitionError(Problem(f"cannot be read: {reason}", path)) from error

    def keep(self, path: str) -> str:
        """Hold a file for a version, and give its hash. Text is held in one form, however it was saved."""
        if path not in self._kept:
            content = self.read(path)
            if path.lower().endswith(_TEXT):
                content = decode_text(content, path).encode(errors="replace")
            self._kept[path] = self.hold(content)
        return self._kept[path]

    def hold(self, content: bytes) -> str:
        self.blobs[digest := content_hash(content)] = content
        return digest

    def kept(self, path: str) -> bytes:
        return self.blobs[self.keep(path)]

    @cached_property
    def python(self) -> frozenset[str]:
        return frozenset(path for path in self.paths if path.endswith(".py"))

    def needed_by(self, path: str) -> set[str]:
        """A Python file, with the helpers that it imports."""
        if path not in self._needs:
            try:
                self._needs[path] = files_needed(path, self.python, lambda file: self.kept(file).decode())
            except SyntaxError as error:
                raise DefinitionError(Problem(error.msg, error.filename or path, error.lineno)) from error
            except (ValueError, RecursionError, MemoryError) as error:
                raise DefinitionError(Problem(f"is not valid Python: {error}", path)) from error
        return self._needs[path]

    def modules(self, path: str) -> Modules:
        files = {file: self.keep(file) for file in self.needed_by(path)}
        return Modules.of(files, self.blobs.__getitem__)
