"""Gathers the files that a description refers to, and decides where a `$ref` may go."""

import posixpath
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from toolcrib.core.documents import MAX_BYTES, levels, parse_document
from toolcrib.core.errors import DefinitionError, Problem, ToolcribError
from toolcrib.core.file_names import is_windows_device
from toolcrib.core.spellings import Spellings
from toolcrib.core.tool import Json
from toolcrib.openapi.loose import Fixes, UnreadableError, brief

ENTRY = "_openapi.json"
FOLDER = "_openapi.refs"
UNRESOLVED = "#/x-unresolved/"
MAX_FILES = 5000

_URL = re.compile(r"https?://", re.IGNORECASE)
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
# Under these keys stand names that the author chose, which may look like keywords.
_NAME_MAPS = frozenset({"properties", "headers", "securitySchemes", "securityDefinitions"})
_UNUSED = frozenset({"example", "examples", "externalDocs", "callbacks", "webhooks", "links", "info", "tags"})


def follow_pointer(document: Any, pointer: str) -> Any:
    if pointer and "/" not in pointer:
        nodes = (node for level in levels(document) for node in level if type(node) is dict)
        return next((node for node in nodes if node.get("$anchor") == pointer), None)
    node = document
    for raw in pointer.removeprefix("/").split("/") if pointer.strip("/") else ():
        token = raw.replace("~1", "/").replace("~0", "~")
        if isinstance(node, dict):
            node = node[token] if token in node else node.get(unquote(token))
        elif isinstance(node, list) and re.fullmatch("[0-9]{1,9}", token) and int(token) < len(node):
            node = node[int(token)]
        else:
            return None
    return node


class Bundle:
    def __init__(
        self,
        location: str,
        document: Json,
        size: int,
        read: Callable[[str], bytes],
        root: str | None,
        fixes: Fixes,
        spellings: Spellings,
    ) -> None:
        self._spellings = spellings
        self._is_remote = bool(_URL.match(location))
        self._entry = location if self._is_remote else posixpath.normpath(location)
        default_root = posixpath.join(posixpath.dirname(self._entry), "..", "..")
        self._root = posixpath.normpath(default_root if root is None else root)
        self._read = read
        self._size = size
        self._fixes = fixes
        self._documents: Json = {self._entry: document}
        self._names = {self._entry: ENTRY}
        self._taken = {ENTRY}
        self._failures: dict[str, str] = {}

    def gather(self) -> Json:
        """Rewrites each `$ref` that matters in place, and returns the other documents by their new names."""
        seen: set[int] = set()
        pending: list[tuple[Any, str, bool]] = [(self._documents[self._entry], self._entry, False)]
        while pending:
            node, location, holds_names = pending.pop()
            if not isinstance(node, dict | list) or id(node) in seen:
                continue
            seen.add(id(node))
            if isinstance(node, list):
                pending += [(item, location, False) for item in reversed(node)]
                continue
            for key, value in reversed(node.items()):
                if holds_names or not (key in _UNUSED or key.startswith("x-")):
                    pending.append((value, location, not holds_names and key in _NAME_MAPS))
            if isinstance(ref := node.get("$ref"), str):
                node["$ref"], target, home = self._follow(ref, location)
                pending.append((target, home, holds_names))
        return {name: self._documents[place] for place, name in self._names.items() if name != ENTRY}

    def _follow(self, ref: str, location: str) -> tuple[str, Any, str]:
        if ref.startswith(UNRESOLVED):
            return ref, None, location
        file, _, pointer = ref.strip().partition("#")
        try:
            home = self._locate(file, location) if file else location
            self._load(home)
        except UnreadableError as error:
            self._fixes.place = file
            self._fixes.note(f"A $ref was not followed, because {error}")
            return UNRESOLVED + quote(ref, safe=""), None, location
        target = follow_pointer(self._documents[home], pointer)
        if target is None and not file:
            # Fragments are often written as if they were already pasted into the main file.
            home = self._entry
            target = follow_pointer(self._documents[home], pointer)
        if location == self._entry:
            prefix = "" if home == location else f"{FOLDER}/{self._names[home]}"
        else:
            prefix = f"../{ENTRY}" if home == self._entry else self._names[home]
        return f"{prefix}#{pointer}" if pointer or not prefix else prefix, target, home

    def _locate(self, file: str, location: str) -> str:
        file = file.replace("\\", "/")
        if not file.isprintable():
            raise UnreadableError("it is not a file name")
        if self._is_remote:
            try:
                url = urljoin(location, file)
                same = _origin(url) == _origin(self._entry)
            except ValueError:
                same = False
            if not same:
                raise UnreadableError("it points outside the origin that the spec came from")
            return url
        if _SCHEME.match(file):
            raise UnreadableError("a spec in a file may refer only to other files")
        path = posixpath.normpath(
            posixpath.join(posixpath.dirname(location), unquote(file).replace("\\", "/"))
        )
        if path == self._entry:
            return path
        steps = _steps_below(self._root, path)
        if steps is None or not path.isprintable():
            raise UnreadableError(f"it points outside the folder {self._root}")
        # A hidden folder that the description itself lies in was chosen by its owner.
        shared = posixpath.commonprefix([steps, _steps_below(self._root, self._entry) or []])
        if any(step.startswith(".") for step in steps[len(shared) :]):
            raise UnreadableError("it names a hidden file or folder")
        if not path.lower().endswith((".json", ".yaml", ".yml")):
            raise UnreadableError("it names no JSON or YAML file")
        return path

    def _load(self, location: str) -> None:
        if location in self._documents:
            return
        if location in self._failures:
            raise UnreadableError(self._failures[location])
        if len(self._documents) + len(self._failures) > MAX_FILES:
            raise DefinitionError(Problem(f"refers to more than {MAX_FILES} files", self._entry))
        try:
            data = self._read(location)
            self._size += len(data)
            if self._size <= MAX_BYTES:
                self._documents[location] = parse_document(data, location, spellings=self._spellings)
        except (OSError, ToolcribError) as error:
            cause = getattr(error, "strerror", None) or brief(str(error), 300)
            self._failures[location] = f"its file cannot be read ({cause})"
            raise UnreadableError(self._failures[location]) from None
        if self._size > MAX_BYTES:
            message = f"with the files that it refers to, larger than the limit of {MAX_BYTES >> 20} MB"
            raise DefinitionError(Problem(message, self._entry))
        self._names[location] = self._new_name(location)

    def _new_name(self, location: str) -> str:
        """A flat name that every file system accepts, and that stays the same when the copy is loaded."""
        stem = posixpath.splitext(posixpath.basename(location.partition("?")[0]))[0]
        stem = re.sub(r"[^A-Za-z0-9_-]+", "_", stem)[:80] or "file"
        if is_windows_device(stem) or stem.lower() in ("com0", "lpt0"):
            stem += "_"
        name, count = f"{stem}.json", 1
        while name.lower() in self._taken:
            count += 1
            name = f"{stem[:70]}-{count}.json"
        self._taken.add(name.lower())
        return name


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _steps_below(root: str, path: str) -> list[str] | None:
    """The names that lead from `root` down to `path`, or None where it lies elsewhere."""
    if posixpath.isabs(root) != posixpath.isabs(path):
        return None
    # Relative paths may start with `..`, so both are set below one imagined folder that is deep enough.
    base = "/-" * (root.count("..") + path.count("..") + 1)
    top, full = (
        [s for s in posixpath.normpath(posixpath.join(base, p)).split("/") if s] for p in (root, path)
    )
    return full[len(top) :] if full[: len(top)] == top else None
