"""The file helper: a path given for a file argument is read and sent, and a file in a result is saved."""

import itertools
import mimetypes
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from toolcrib.core.call import Content, Result
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json, Tool
from toolcrib.workspace.folder import STATE_FOLDER

Folder = str | os.PathLike[str]

MAX_FILE_BYTES = 100 * 1024 * 1024
_MOST_LEVELS = 50
_PATH_SCHEMA = {"type": "string", "description": "The path of a file."}


def _branches(schema: Any, root: Json) -> list[Json]:
    """The schema, and those that it refers to or offers a choice of."""
    found: list[Json] = []
    waiting = [schema]
    while waiting:
        if isinstance(one := waiting.pop(), dict) and not any(one is seen for seen in found):
            found.append(one)
            waiting.append(root.get("$defs", {}).get(str(one.get("$ref")).rpartition("/")[2]))
            waiting += [branch for key in ("anyOf", "oneOf", "allOf") for branch in one.get(key, ())]
    return found


def _with_files(
    value: Any, schemas: list[Any], root: Json, read: Callable[[Folder], Json], level: int = 0
) -> Any:
    branches = [branch for schema in schemas for branch in _branches(schema, root)]
    if isinstance(value, str | os.PathLike):
        is_file = any(branch.get("file_uploadable") for branch in branches)
        # Where text is allowed too, only a Path says that a file is meant.
        is_text = isinstance(value, str) and any(branch.get("type") == "string" for branch in branches)
        return read(value) if is_file and not is_text else value
    if not branches or level > _MOST_LEVELS:
        return value
    if isinstance(value, list | tuple):
        items = [branch.get("items") for branch in branches]
        return [_with_files(item, items, root, read, level + 1) for item in value]
    if isinstance(value, dict):
        return {
            name: _with_files(
                item, [b.get("properties", {}).get(name) for b in branches], root, read, level + 1
            )
            for name, item in value.items()
        }
    return value


def _asking_for_paths(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_asking_for_paths(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("file_uploadable") is True:
        return _PATH_SCHEMA | {
            "description": f"{schema.get('description', '')} {_PATH_SCHEMA['description']}".strip()
        }
    return {key: _asking_for_paths(value) for key, value in schema.items()}


class Files:
    def __init__(self, upload_dirs: Folder | Iterable[Folder] | None, download_dir: Folder | None) -> None:
        folders = [upload_dirs] if isinstance(upload_dirs, str | os.PathLike) else upload_dirs or ()
        self.allowed = [Path(folder).expanduser().resolve() for folder in folders]
        self.download_dir = None if download_dir is None else Path(download_dir).expanduser().absolute()

    def shown(self, tool: Tool) -> Tool:
        """A model can write a path, and not a file's bytes."""
        return replace(tool, input_parameters=_asking_for_paths(tool.input_parameters))

    def attach(self, tool: Tool, arguments: Json) -> Any:
        """It blocks. Raises a CallError that a model can act on."""
        return _with_files(arguments, [tool.input_parameters], tool.input_parameters, self._read)

    def _read(self, given: Folder) -> Json:
        shown = repr(os.fspath(given)[:200])
        try:
            written = Path(given).expanduser()
            # Links are followed first, so that none leads out.
            paths = [(base / written).resolve() for base in (Path.cwd(), *self.allowed)]
            inside = [path for path in paths if any(map(path.is_relative_to, self.allowed))]
            if not inside or any(STATE_FOLDER in path.parts for path in inside):
                raise CallError(f"{shown} is outside the folders that files may be sent from.", "forbidden")
            if (path := next((path for path in inside if path.is_file()), None)) is None:
                raise CallError(
                    f"There is no file {shown} in the folders that are allowed.", "invalid_arguments"
                )
            if path.stat().st_size > MAX_FILE_BYTES:
                raise CallError(f"{shown} is over {MAX_FILE_BYTES // 2**20} MB.", "invalid_arguments")
            content = path.read_bytes()
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CallError(f"{shown} cannot be read: {cause}.", "invalid_arguments") from None
        mimetype = mimetypes.guess_type(written.name)[0] or "application/octet-stream"
        return {"name": written.name, "mimetype": mimetype, "content_base64": b64encode(content).decode()}

    def saved(self, result: Result, folder: Path) -> Result:
        """It blocks. A file that is the whole result gives way to its path; others are listed under `files`."""
        files = [
            {"name": file.name, "mimetype": file.mimetype, "path": str(_save(file, folder))}
            for file in result.content
        ]
        data, whole = result.data, result.data.get("result")
        if isinstance(whole, dict) and whole.keys() & {"content_base64", "bytes"} and "mimetype" in whole:
            data = data | {"result": files.pop()}
        return replace(result, data={"files": files} | data if files else data)


def _save(file: Content, folder: Path) -> Path:
    """The API chose the name, so it is made harmless, and nothing is ever written over."""
    name = re.sub(r"[^\w.() -]", "_", re.split(r"[/\\]", file.name)[-1]).strip(". ") or "file"
    stem, suffix = (
        Path(name).stem[:50],
        Path(name).suffix[:10] or mimetypes.guess_extension(file.mimetype) or "",
    )
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}"
        try:
            with path.open("xb") as stream:
                stream.write(b64decode(file.content_base64))
        except FileExistsError:
            continue
        break
    return path
