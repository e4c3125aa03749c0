"""From files to a catalog, all or nothing."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from dataclasses import replace as replace_field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import DefinitionError, Problem, did_you_mean
from toolcrib.core.settings import Settings
from toolcrib.core.tool import BUILTIN_TOOLKIT, DEFAULT_TOOLKIT, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.workspace.agents import build_agent, check_agent, with_typed_fixed
from toolcrib.workspace.building import blaming
from toolcrib.workspace.codec import with_version
from toolcrib.workspace.declarations import Declarations, Declared, read_layers
from toolcrib.workspace.environments import (
    Overrides,
    overridden,
    overrides_of,
    read_environments,
    unknown_toolkits,
)
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.fixed_arguments import FixedArguments
from toolcrib.workspace.folder import SHARED, Folder
from toolcrib.workspace.hook_files import with_hook_files
from toolcrib.workspace.layers import Layers
from toolcrib.workspace.lock import Lock, Locked, read_lock
from toolcrib.workspace.overlays import follow_operations
from toolcrib.workspace.rules import unbinding_rules, unknown_variables
from toolcrib.workspace.settings_file import read_settings, settings_location
from toolcrib.workspace.source_checks import SourceChecks
from toolcrib.workspace.toolkits import finish_toolkit, merge_declarations, start_toolkit, with_failure_keys
from toolcrib.workspace.triggers import winning_triggers, with_triggers, without_toolkit
from toolcrib.workspace.version_hash import version_hash

ADVISED_WRITTEN_TOOLS = 80
DRAFT = "draft"  # the version of content that no sync has numbered

# Stages in the folder what its toolkits' servers list today. Compiling itself uses no network.
ListServers = Callable[[Folder, Settings, Declarations, Overrides], None]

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
    toolkits: dict[str, Toolkit], agents: list[Agent], reader: FileReader, found: Declarations
) -> dict[str, list[tuple[Declared, Tool]]]:
    members: dict[str, list[tuple[Declared, Tool]]] = defaultdict(list)
    for declared, tool in Layers(found, SourceChecks(toolkits, reader, found)).winners():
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


def _archived(slug: str, members: list[Declared], found: Declarations, reader: FileReader) -> str | None:
    """The documents that declare a toolkit of the files, in one blob. Its Python and description are kept anyway."""
    declaring = [each for each in found.toolkits if each.slug == slug] + members
    texts = {
        each.location.file: each.location.text
        for each in declaring
        if each.location.text and each.layer != "portal"
    }
    texts |= {path: reader.read(path) for path in found.listings.get(slug, ())}
    return reader.hold(msgspec.msgpack.encode(texts)) if texts else None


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
    had, has = (
        {name for slug in started for name in each.get(slug, Locked()).slugs.values()}
        for each in (lock, new_lock)
    )
    follow_operations(found, had - has)
    agents = [build_agent(declared) for declared in found.agents]
    members = _by_toolkit(started, agents, reader, found)
    tools, arguments = [tool for each in members.values() for _, tool in each], FixedArguments()
    agents = [
        with_typed_fixed(agent, declared, tools, arguments)
        for agent, declared in zip(agents, found.agents, strict=True)
    ]
    declared_as = {declared.slug: declared for declared in declarations}

    toolkits, triggers = [], winning_triggers(found)
    slugs = started.keys() | members.keys() | (triggers.keys() & {DEFAULT_TOOLKIT})
    for slug in triggers.keys() - slugs:
        without_toolkit(triggers[slug], list(started), found)
    for slug in sorted(slugs):
        toolkit = finish_toolkit(started.get(slug) or _IMPLICIT[slug], members[slug], reader, found)
        found.problems += unknown_variables(toolkit, members[slug])
        if home := declared_as.get(slug):
            toolkit = with_failure_keys(toolkit, home.keys)
            found.problems += unbinding_rules(
                toolkit.require_approval, [tool for _, tool in members[slug]], home, found
            )
        toolkit = with_triggers(toolkit, triggers[slug], found)
        declaring = [declared for declared, _ in members[slug]] + triggers[slug]
        toolkit = replace(toolkit, authored=_archived(slug, declaring, found, reader))
        locked, digest = lock.get(slug, Locked()), version_hash(toolkit)
        new_lock[slug] = replace(new_lock.get(slug, locked), hash=digest)
        toolkits.append(with_version(toolkit, locked.version if locked.hash == digest else DRAFT))
    catalog = Catalog(toolkits, agents, settings, reader.blobs.__getitem__)
    return Compiled(catalog, new_lock, reader.blobs, found.warnings)


def open_folder(root: Path) -> tuple[Folder, Settings]:
    folder = Folder(root)
    settings = read_settings(folder)[0]
    return folder if settings.shared == SHARED else Folder(root, settings.shared), settings


def _in_environment(
    plain: Compiled, overrides: Overrides, found: Declarations, reader: FileReader, cache: Path | None
) -> Compiled:
    """Compiled again with the environment's keys. Versions and the lock file stay those of the plain files."""
    for index, declared in enumerate(toolkits := merge_declarations(found)):
        with found.collecting(declared.slug), blaming(declared):
            keys = overridden(
                declared.keys, overrides.get(declared.slug, {}), plain.catalog.toolkits[declared.slug]
            )
            toolkits[index] = replace_field(declared, keys=keys)
    found.toolkits, found.placed_later = toolkits, frozenset()
    compiled = compile_declarations(found, reader, plain.lock, plain.catalog.settings, cache)
    moved = [
        replace(
            with_version(toolkit, was.version),
            authored=was.authored,
            plain_base_url=(was.base_url or "") if was.base_url != toolkit.base_url else None,
        )
        for id, toolkit in compiled.catalog.toolkits.items()
        if (was := plain.catalog.toolkits.get(id))
    ]
    return Compiled(compiled.catalog.replacing(moved), plain.lock, reader.blobs, found.warnings)


def compile_folder(
    folder: Folder,
    settings: Settings,
    cache: Path | None = None,
    list_servers: ListServers | None = None,
    environment: str | None = None,
) -> Compiled:
    """Raises a DefinitionError that names every broken file."""
    reader = FileReader(folder.paths, folder.read)
    where = settings_location(folder)
    environments = read_environments(where) if settings.environments else {}
    overrides, found = overrides_of(environment, environments), read_layers(reader)
    found.placed_later = frozenset(
        slug for each in environments.values() for slug in each if each[slug].get("base_url")
    )
    if list_servers:
        list_servers(folder, settings, found, overrides)
    with found.collecting():
        settings = with_hook_files(settings, folder, where, reader)
    written = list(found.tools)
    compiled = compile_declarations(found, reader, read_lock(folder).toolkits, settings, cache)
    found.problems += unknown_toolkits(
        environments, {each.slug for each in found.toolkits} | found.broken, where
    )
    if overrides and not found.problems:
        found.tools = written
        compiled = _in_environment(compiled, overrides, found, reader, cache)
    for declared in found.agents:
        check_agent(compiled.catalog.agents[declared.slug], declared, compiled.catalog, found)
    found.warnings.extend(read_settings(folder)[1])
    if found.problems:
        broken = {problem.file for problem in found.problems}
        found.problems += [slip for slip in found.slips if slip.file in broken]
        raise DefinitionError(*sorted(set(found.problems), key=lambda p: (p.file, p.line or 0, p.message)))
    by_hand = sum(1 for tool in found.tools if not (tool.compiled or tool.is_app) and tool.layer != "builtin")
    if by_hand > ADVISED_WRITTEN_TOOLS:
        advice = "consider importing a spec, or splitting the workspace."
        found.warnings.append(
            Problem(f"{by_hand} tools are written by hand. Above {ADVISED_WRITTEN_TOOLS}, {advice}")
        )
    return replace_field(compiled, warnings=list(dict.fromkeys(found.warnings)))
