"""What `init` writes, and the JSON Schemas of the files."""

from pathlib import Path

import msgspec
from pydantic import TypeAdapter

from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.workspace.evals import EvalFile
from toolcrib.workspace.folder import SETTINGS_FILE, SETTINGS_FILES, STATE_FOLDER, write_whole
from toolcrib.workspace.formats import AgentFile, Environments, ToolFile

EXAMPLE = Path(__file__).parent.parent / "example" / "workspace"
SCHEMAS_FOLDER = ".schemas"

_FORMATS: dict[str, type] = {"tool": ToolFile, "agent": AgentFile, "evals": EvalFile, "settings": Settings}
_EDITOR_GLOBS = {
    "tool": ["tools/**/[!_]*.y*ml", "_shared/**/[!_]*.y*ml"],
    "agent": ["agents/*/agent.y*ml"],
    "evals": ["agents/*/evals.y*ml"],
    "settings": [SETTINGS_FILE],
}


def file_schema(kind: str) -> Json:
    schema = TypeAdapter(_FORMATS[kind]).json_schema()
    if kind == "settings":
        detailed = TypeAdapter(Environments).json_schema()
        schema["properties"]["environments"] |= detailed["properties"]["environments"]
        schema["$defs"] |= detailed["$defs"]
        del schema["properties"]["hook_files"]  # the compiler sets it
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "additionalProperties": False,
    }


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def _starters() -> dict[str, bytes]:
    editor = {
        "yaml.schemas": {f"{SCHEMAS_FOLDER}/{kind}.json": globs for kind, globs in _EDITOR_GLOBS.items()}
    }
    return {
        SETTINGS_FILE: b"# Every setting is optional. `toolcrib schema settings` lists them.\n",
        ".gitignore": f"{STATE_FOLDER}/\n".encode(),
        "tools/.gitkeep": b"",
        "agents/.gitkeep": b"",
        ".vscode/settings.json": _json(editor),
        **{f"{SCHEMAS_FOLDER}/{kind}.json": _json(file_schema(kind)) for kind in _FORMATS},
    }


def scaffold(root: Path, *, example: bool = False) -> list[str]:
    """Writes what is missing, and gives its paths."""
    files = _starters()
    for path in sorted(EXAMPLE.rglob("*")) if example else ():
        if path.is_file() and "__pycache__" not in path.parts:
            files[path.relative_to(EXAMPLE).as_posix()] = path.read_bytes()
    if any((root / name).exists() for name in SETTINGS_FILES):
        del files[SETTINGS_FILE]
    missing = [name for name in files if not (root / name).exists()]
    for name in missing:
        write_whole(root / name, files[name])
    return [name for name in missing if not name.endswith(".gitkeep")]
