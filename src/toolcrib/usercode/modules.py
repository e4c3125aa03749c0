"""Imports a workspace's Python from its stored text, so that two versions can run side by side.

Each set of files becomes a package of its own. Within it `import _money` finds the nearest `_money.py`, from the
importing file's folder up to its layer, then in the workspace's and the shared layer.
"""

import ast
import builtins
import hashlib
import importlib
import linecache
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

_LAYER_ROOTS = (PurePosixPath("tools"), PurePosixPath("_shared"))
_DOT = "․"  # stands for a dot in a folder's name, which a module's name cannot hold


def _is_package(path: PurePosixPath, paths: Collection[str]) -> bool:
    return any(other.startswith(f"{path}/") for other in paths)


def _home_of(name: str, importer: str, paths: Collection[str]) -> PurePosixPath | None:
    """The folder in which an absolute import finds a helper. Only helpers count, so `json.py` hides nothing."""
    top = name.partition(".")[0]
    if not top.startswith("_") or top.startswith("__"):
        return None
    for folder in (*PurePosixPath(importer).parents, *_LAYER_ROOTS):
        if f"{folder / top}.py" in paths or _is_package(folder / top, paths):
            return folder
    return None


def _imported_by(path: str, text: str, paths: Collection[str]) -> Iterator[PurePosixPath]:
    here = PurePosixPath(path)
    for node in ast.walk(ast.parse(text, path)):
        if isinstance(node, ast.Import):
            names, level = [alias.name for alias in node.names], 0
        elif isinstance(node, ast.ImportFrom):
            names, level = (
                [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names],
                node.level,
            )
        else:
            continue
        for name in names:
            if 0 < level <= len(here.parents):
                yield here.parents[level - 1].joinpath(*name.split("."))
            elif (home := _home_of(name, path, paths)) is not None:
                yield home.joinpath(*name.split("."))


def files_needed(path: str, paths: Collection[str], read: Callable[[str], str]) -> set[str]:
    """A file, and each of `paths` that importing it would run."""
    needed: set[str] = set()
    waiting = [PurePosixPath(path).with_suffix("")]
    while waiting:
        module = waiting.pop()
        for step in (module, *module.parents):
            for file in (f"{step}.py", f"{step}/__init__.py"):
                if file in paths and file not in needed:
                    needed.add(file)
                    waiting.extend(_imported_by(file, read(file), paths))
    return needed


class Modules(MetaPathFinder, Loader):
    """One set of Python files, by path and content hash."""

    def __init__(self, package: str, files: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        self._package, self._files, self._read = package, files, read

    @staticmethod
    def of(files: Mapping[str, str], read: Callable[[str], bytes]) -> "Modules":
        """Equal files give the same modules, which have then run only once."""
        python = {path: digest for path, digest in sorted(files.items()) if path.endswith(".py")}
        package = f"_toolcrib_{hashlib.sha256(repr(python).encode()).hexdigest()[:16]}"
        modules = _FINDER.packages.setdefault(package, Modules(package, python, read))
        modules._read = read
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        return modules

    def load(self, path: str) -> ModuleType:
        return importlib.import_module(self._name_of(PurePosixPath(path).with_suffix("")))

    def _name_of(self, path: PurePosixPath) -> str:
        return ".".join([self._package, *(part.replace(".", _DOT) for part in path.parts)])

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        place = PurePosixPath(*(part.replace(_DOT, ".") for part in fullname.split(".")[1:]))
        is_package = fullname == self._package or _is_package(place, self._files)
        file = next((f for f in (f"{place}/__init__.py", f"{place}.py") if f in self._files), None)
        return ModuleSpec(fullname, self, origin=file, is_package=is_package) if file or is_package else None

    def exec_module(self, module: ModuleType) -> None:
        path = module.__spec__.origin if module.__spec__ else None
        if path is None:
            return

        def import_nearby(
            name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            home = None if level else _home_of(name, path, self._files)
            if home is None:
                return builtins.__import__(name, scope, local, fromlist, level)
            package = self._name_of(home)
            found = builtins.__import__(f"{package}.{name}", scope, local, fromlist)
            return found if fromlist else sys.modules[f"{package}.{name.partition('.')[0]}"]

        text = self._read(self._files[path]).decode()
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        vars(module).update(__file__=path, __builtins__=vars(builtins) | {"__import__": import_nearby})
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self.packages: dict[str, Modules] = {}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        modules = self.packages.get(fullname.partition(".")[0])
        return modules.find_spec(fullname) if modules else None


_FINDER = _Finder()


def load_function(reference: str, files: Mapping[str, str], read: Callable[[str], bytes]) -> Any:
    """What `path.py:name` or `package.module:name` refers to."""
    place, _, name = reference.rpartition(":")
    module = Modules.of(files, read).load(place) if place.endswith(".py") else importlib.import_module(place)
    return getattr(module, name)
