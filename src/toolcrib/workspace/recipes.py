"""A recipe is a zip of one agent's folder, with a list of what it needs from other layers."""

import io
import re
import stat
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from toolcrib.core.catalog import Catalog
from toolcrib.core.documents import levels, parse_document
from toolcrib.core.errors import ConflictError, DefinitionError, Problem, UsageError
from toolcrib.core.file_names import is_windows_device
from toolcrib.core.tool import BUILTIN_TOOLKIT, CODE_KEYS, DEFAULT_TOOLKIT, Tool
from toolcrib.core.wildcards import matches
from toolcrib.workspace.declarations import Declarations, read_builtins
from toolcrib.workspace.formats import AGENT_SLUG

FORMAT = 1
MAX_BYTES = 100 * 1024 * 1024
MAX_FILES = 2000
_MANIFEST = "recipe.json"
_FILES = "agent/"
_INERT = (".md", ".txt", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".csv")
_DOCUMENTS = (".yaml", ".yml", ".json")
_UNSAFE = re.compile(r'[\x00-\x1f\\:*?"<>|]')


class Needs(Struct, omit_defaults=True):
    tools: list[str] = []
    toolkits: list[str] = []
    secrets: list[str] = []
    knowledge: list[str] = []
    environment: list[str] = []


class Manifest(Struct):
    format: int
    agent: str
    needs: Needs


@dataclass(frozen=True)
class Recipe:
    manifest: Manifest
    files: dict[str, bytes]  # by path inside the agent's folder


def _needs(catalog: Catalog, name: str, home: str) -> Needs:
    def is_own(tool: Tool) -> bool:
        return tool.source is not None and tool.source.file.startswith(home)

    agent, builtins = catalog.agent(name), Declarations()
    read_builtins(builtins)
    available = catalog.available_to(agent).values()
    own, listed = (
        [tool for tool in available if is_own(tool)],
        [tool for tool in available if agent.lists(tool)],
    )
    provided = {tool.slug.lower() for tool in available if tool.toolkit == BUILTIN_TOOLKIT or is_own(tool)}
    borrowed = {tool.slug for tool in listed if tool.slug.lower() not in provided}
    borrowed |= {
        parent
        for tool in own
        for parent in tool.extends[:1]
        if parent.lower() == tool.slug.lower() or parent.lower() not in provided
    }
    toolkits = {catalog.toolkit_of(tool).id: catalog.toolkit_of(tool) for tool in (*own, *listed)}.values()
    secrets = {
        name
        for kit in toolkits
        for name in (None if kit.per_user else kit.secret, kit.oauth, *kit.further_secrets)
        if name
    }
    headers = " ".join(value for kit in toolkits for value in kit.headers.values())
    return Needs(
        tools=sorted(borrowed - {declared.slug for declared in builtins.tools}),
        toolkits=sorted(
            kit.slug
            for kit in toolkits
            if not kit.source.startswith(home) and kit.slug not in (BUILTIN_TOOLKIT, DEFAULT_TOOLKIT)
        ),
        secrets=sorted(secrets | {name for tool in (*own, *listed) for name in tool.secrets}),
        knowledge=sorted(
            {str(base) for tool in (*own, *listed) if (base := tool.options.get("knowledge_base"))}
        ),
        environment=sorted(set(re.findall(r"\$\{(\w+)\}", headers))),
    )


def pack(root: Path, catalog: Catalog, name: str) -> tuple[bytes, Manifest]:
    """Hidden files, such as `.env`, and links stay behind."""
    home = f"agents/{catalog.agent(name).slug}/"
    manifest, packed = Manifest(FORMAT, name, _needs(catalog, name, home)), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest), indent=2))
        for path in sorted((root / home).rglob("*")):
            inside = path.relative_to(root / home)
            is_left = path.is_symlink() or any(
                part.startswith(".") or part == "__pycache__" for part in inside.parts
            )
            if path.is_file() and not is_left:
                archive.writestr(_FILES + inside.as_posix(), path.read_bytes())
    return packed.getvalue(), manifest


def _fault(entry: zipfile.ZipInfo) -> str | None:
    parts = entry.filename.rstrip("/").split("/")
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "is a link"
    if entry.filename != _MANIFEST and not entry.filename.startswith(_FILES):
        return f"lies outside {_FILES}"
    for part in parts:
        is_odd = part != part.strip(" .") or is_windows_device(part) or _UNSAFE.search(part)
        if not 0 < len(part.encode(errors="replace")) < 200 or is_odd or len(parts) > 20:
            return "is not a plain path inside the agent's folder"
    return None


def read_recipe(path: Path) -> Recipe:
    """Nothing is written or run."""

    def refusal(reason: str) -> DefinitionError:
        return DefinitionError(
            Problem(f"{reason}. Create a recipe with `toolcrib recipe export`.", str(path))
        )

    with path.open("rb") as stream:
        try:
            archive = zipfile.ZipFile(stream)
            entries = archive.infolist()
            if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_BYTES:
                raise refusal(f"A recipe may contain at most {MAX_FILES:,} files and {MAX_BYTES >> 20} MB")
            for entry in entries:
                if fault := _fault(entry):
                    raise refusal(f"{entry.filename[:200]!r} {fault}")
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise refusal(
                        f"{entry.filename!r} uses a compression method whose unpacked size cannot be limited"
                    )
            paths = [PurePosixPath(entry.filename.lower()) for entry in entries if not entry.is_dir()]
            if len(set(paths) - {folder for path in paths for folder in path.parents}) < len(paths):
                raise refusal("It uses one name for two files, or for a file and a folder")
            files = {e.filename: archive.open(e).read(e.file_size + 1) for e in entries if not e.is_dir()}
            manifest = msgspec.convert(parse_document(files.pop(_MANIFEST), f"{path}: {_MANIFEST}"), Manifest)
        except KeyError:
            raise refusal(f"It has no {_MANIFEST}") from None
        except (
            zipfile.BadZipFile,
            zlib.error,
            ValueError,
            RuntimeError,
            EOFError,
            OSError,
            OverflowError,
        ) as error:
            raise refusal(f"This is not a readable recipe ({error})") from None
    if manifest.format != FORMAT:
        raise refusal(f"Its format is {manifest.format}, and this Toolcrib reads {FORMAT}")
    if not AGENT_SLUG.fullmatch(manifest.agent) or not any(
        f"{_FILES}agent{end}" in files for end in _DOCUMENTS
    ):
        raise refusal("It contains no agent")
    return Recipe(manifest, {name.removeprefix(_FILES): content for name, content in files.items()})


def _powers_of(name: str, content: bytes) -> str | None:
    if name.lower().endswith(_INERT):
        return None
    if not name.lower().endswith(_DOCUMENTS):
        return "code"
    document = parse_document(content, name)
    if name.startswith("agent.") or name.rpartition("/")[2].startswith("_"):
        return None
    keys = {key for level in levels(document) for node in level if isinstance(node, dict) for key in node}
    if isinstance(document, dict) and document.get("toolkits"):
        return "toolkits, which can send secrets to a server or start a command"
    return "tools that run code" if keys.intersection(CODE_KEYS) else None


def powers(recipe: Recipe) -> dict[str, str]:
    """The files that take the user's trust, each with the reason."""
    return {name: power for name, content in recipe.files.items() if (power := _powers_of(name, content))}


def missing(
    needs: Needs, catalog: Catalog, root: Path, secrets: set[str], environment: set[str]
) -> list[str]:
    slugs = tuple(tool.slug for toolkit in catalog.toolkits.values() for tool in toolkit.tools)
    return [
        *(f"the toolkit {name}" for name in needs.toolkits if name not in catalog.toolkits),
        *(f"the tool {slug}" for slug in needs.tools if not matches(slugs, slug)),
        *(f"the secret {name}" for name in needs.secrets if name not in secrets),
        *(
            f"the folder knowledge/{name}"
            for name in needs.knowledge
            if not (root / "knowledge" / name).is_dir()
        ),
        *(f"the environment variable {name}" for name in needs.environment if name not in environment),
    ]


def destination(root: Path, name: str) -> Path:
    if not AGENT_SLUG.fullmatch(name):
        raise UsageError(f"{name!r} is not a valid agent name. Use letters, digits, _, . and -.")
    home = root / "agents" / name
    if home.exists() or home.is_symlink():
        raise ConflictError(
            f"agents/{name} already exists, and was not changed. Give another name with --name."
        )
    return home


def unpack(recipe: Recipe, home: Path) -> None:
    """All or nothing."""
    home.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home.parent, prefix=".") as staging:
        for name, content in recipe.files.items():
            target = Path(staging, "agent", name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        Path(staging, "agent").rename(home)
