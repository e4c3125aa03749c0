"""From files to a catalog, all or nothing."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.settings import Settings
from toolcrib.core.tool import BUILTIN_TOOLKIT, DEFAULT_TOOLKIT, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.agents import build_agent, check_agent, with_typed_fixed
from toolcrib.workspace.codec import with_version
from toolcrib.workspace.declarations import Declarations, Declared, read_layers
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.folder import SHARED, Folder
from toolcrib.workspace.layers import Layers
from toolcrib.workspace.lock import Lock, Locked, read_lock
from toolcrib.workspace.settings_file import read_settings
from toolcrib.workspace.toolkits import finish_toolkit, merge_declarations, start_toolkit, with_failure_keys
from toolcrib.workspace.version_hash import version_hash

ADVISED_WRITTEN_TOOLS = 80
DRAFT = "draft"  # the version of content that no sync has numbered

# Stages in the folder what its toolkits' servers list today. Compiling itself uses no network.
ListServers = Callable[[Folder, Settings, Declarations], None]

_IMPLICIT = {
    DEFAULT_TOOLKIT: Toolkit(
        slug=DEFAULT_TOOLKIT, name="Workspace", description="Tools that name no toolkit."
    ),
    BUILTIN_TOOLKIT: Toolkit(
        slug=BUILTIN_TOOLKIT, name="Built in", description="Tools that come with Toolcrib."
    ),
}


@dataclass(frozen=True)
class Compiled:
    catalog: Catalog
    lock: Lock  # with today's hashes and slugs, and the versions last given
    blobs: dict[str, bytes]
    warnings: list[Problem]


def _by_toolkit(
    toolkits: dict[str, Toolkit], agents: list[Agent], found: Declarations
) -> dict[str, list[tuple[Declared, Tool]]]:
    members: dict[str, list[tuple[Declared, Tool]]] = defaultdict(list)
    for declared, tool in Layers(found).winners():
        if tool.toolkit == BUILTIN_TOOLKIT and not any(agent.lists(tool) for agent in agents):
            continue
        if tool.toolkit in toolkits or tool.toolkit == DEFAULT_TOOLKIT or declared.layer == "builtin":
            members[tool.toolkit].append((declared, tool))
            continue
        found.broken.add(tool.slug.lower())
        if tool.toolkit not in found.broken:
            advice = did_you_mean(tool.toolkit, toolkits) or " Declare it under `toolkits`."
            message = f"{tool.slug}: there is no toolkit {tool.toolkit!r}.{advice}"
            found.problems.append(declared.location.problem(message, "toolkit"))
    return members


def compile_declarations(
    found: Declarations, reader: FileReader, lock: Lock, settings: Settings, cache: Path | None = None
) -> Compiled:
    """Problems are left in `found`."""
    started: dict[str, Toolkit] = {}
    new_lock: Lock = {}
    declarations = merge_declarations(found)
    for declared in declarations:
        with found.collecting(slug := declared.slug):
            started[slug], new_lock[slug] = start_toolkit(
                declared, lock.get(slug, Locked()), reader, found, cache
            )
    agents = [build_agent(declared) for declared in found.agents]
    members = _by_toolkit(started, agents, found)
    agents = [
        with_typed_fixed(agent, declared, (tool for each in members.values() for _, tool in each))
        for agent, declared in zip(agents, found.agents, strict=True)
    ]
    keys = {declared.slug: declared.keys for declared in declarations}

    toolkits = []
    for slug in sorted(started.keys() | members.keys()):
        toolkit = finish_toolkit(started.get(slug) or _IMPLICIT[slug], members[slug], reader, found)
        toolkit = with_failure_keys(toolkit, keys.get(slug, {}))
        locked, digest = lock.get(slug, Locked()), version_hash(toolkit)
        new_lock[slug] = replace(new_lock.get(slug, locked), hash=digest)
        toolkits.append(with_version(toolkit, locked.version if locked.hash == digest else DRAFT))
    catalog = Catalog(toolkits, agents, settings, reader.blobs.__getitem__)
    return Compiled(catalog, new_lock, reader.blobs, found.warnings)


def open_folder(root: Path) -> tuple[Folder, Settings]:
    folder = Folder(root)
    settings = read_settings(folder)[0]
    return folder if settings.shared == SHARED else Folder(root, settings.shared), settings


def compile_folder(
    folder: Folder, settings: Settings, cache: Path | None = None, list_servers: ListServers | None = None
) -> Compiled:
    """Raises a DefinitionError that names every broken file."""
    reader = FileReader(folder.paths, folder.read)
    found = read_layers(reader)
    if list_servers:
        list_servers(folder, settings, found)
    compiled = compile_declarations(found, reader, read_lock(folder).toolkits, settings, cache)
    for declared in found.agents:
        check_agent(compiled.catalog.agents[declared.slug], declared, compiled.catalog, found)
    found.warnings.extend(read_settings(folder)[1])
    if found.problems:
        broken = {problem.file for problem in found.problems}
        found.problems += [slip for slip in found.slips if slip.file in broken]
        raise DefinitionError(*sorted(set(found.problems), key=lambda p: (p.file, p.line or 0, p.message)))
    written = sum(1 for tool in found.tools if not tool.compiled and tool.layer != "builtin")
    if written > ADVISED_WRITTEN_TOOLS:
        advice = "consider importing a description, or splitting the workspace."
        found.warnings.append(
            Problem(f"{written} tools are written by hand. Above {ADVISED_WRITTEN_TOOLS}, {advice}")
        )
    return compiled
