"""`sync`: compiles the workspace's files and publishes them, all or nothing."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import Problem, UsageError
from toolcrib.core.fixed import as_shown
from toolcrib.core.records import Version
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.numbering import version_for
from toolcrib.publishing.portal import PortalCatalog, Publication
from toolcrib.publishing.published import Published
from toolcrib.workspace.cache import Cache
from toolcrib.workspace.codec import with_version
from toolcrib.workspace.compiler import DRAFT, Compiled, ListServers, compile_folder, open_folder
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.lock import FORMAT, Lock, LockFile, read_lock, write_lock

BYTES_A_TOKEN = 4


class AgentCost(Struct, frozen=True):
    agent: str
    tools: int
    tokens: int  # roughly, for the definitions that every request to the model carries


class SyncReport(Struct, frozen=True):
    published: bool
    added: list[str]
    changed: list[str]
    removed: list[str]
    versions: dict[str, str]  # of every toolkit
    new_versions: list[str]  # the toolkits whose version differs from the one published before
    lock_changed: bool
    agents: list[AgentCost]
    warnings: list[Problem]


def _definition_bytes(tool: Tool) -> int:
    """With the comma after it."""
    shown = {"name": tool.slug, "description": tool.description, "parameters": tool.input_parameters}
    return len(msgspec.json.encode(shown)) + 1


def _tokens(sizes: Iterable[int]) -> int:
    return (sum(sizes) + 1) // BYTES_A_TOKEN


def token_cost(tools: list[Tool]) -> int:
    return _tokens(map(_definition_bytes, tools))


def _costs(catalog: Catalog) -> Iterator[AgentCost]:
    """Agents that fix the same arguments are shown the same definition of a tool, whatever the values."""
    known: dict[tuple[str, ...], dict[int, int]] = {}
    for agent in catalog.agents.values():
        tools, sizes = (
            agent.offered(catalog.available_to(agent).values()),
            known.setdefault((*agent.fixed, *agent.bound), {}),
        )
        sizes |= {
            id(tool): _definition_bytes(as_shown(tool, agent)) for tool in tools if id(tool) not in sizes
        }
        yield AgentCost(agent.slug, len(tools), _tokens(sizes[id(tool)] for tool in tools))


def _contents(catalog: Catalog) -> dict[str, object]:
    """What is compared to say that a tool, a trigger or an agent changed."""
    contents: dict[str, object] = {f"agent {a.slug}": a for a in catalog.agents.values() if not a.in_portal}
    for toolkit in catalog.toolkits.values():
        for tool in () if toolkit.in_portal else toolkit.tools:
            hashes = [toolkit.files.get(reference.rpartition(":")[0]) for reference in tool.code]
            name = f"{tool.slug} (for {tool.only_for})" if tool.only_for else tool.slug
            contents[name] = (replace(tool, version="", source=None), hashes)
        for trigger in () if toolkit.in_portal else toolkit.triggers:
            contents[f"trigger {trigger.slug}"] = trigger
    return contents


@dataclass(frozen=True)
class _Plan:
    catalog: Catalog
    lock: Lock
    unstored: list[Toolkit]
    warnings: list[Problem]


def _plan(compiled: Compiled, before: Catalog, published: Published) -> _Plan:
    history: dict[str, list[Version]] = defaultdict(list)
    for stored in published.store.versions():
        history[stored.toolkit].append(stored)
    retired = published.store.retired()
    toolkits, lock, unstored, warnings = [], {}, [], list(compiled.warnings)
    for slug, toolkit in compiled.catalog.toolkits.items():
        entry, earlier = compiled.lock[slug], before.toolkits.get(slug)
        locked = None if toolkit.version == DRAFT else toolkit.version
        version = version_for(
            entry.hash,
            history[slug],
            [version for version in retired if version.toolkit == slug],
            locked=locked,
            published=earlier.version if earlier else None,
            last=entry.version,
        )
        if locked and version != locked:
            message = (
                f"{slug} {locked} is withdrawn in this store, or has different content there, so it is "
                f"published as {version}."
            )
            warnings.append(Problem(message, "toolcrib.lock"))
        toolkits.append(with_version(toolkit, version))
        lock[slug] = replace(entry, version=version)
        if all(stored.version != version for stored in history[slug]):
            unstored.append(toolkits[-1])
    return _Plan(compiled.catalog.replacing(toolkits), lock, unstored, warnings)


def _workspace_id(lock: LockFile, published: Published, folder: Folder) -> str:
    """A database belongs to one workspace. The store inside a workspace is that workspace's, whatever the lock says."""
    owner, database = published.store.workspace(), published.store.database
    is_embedded = database.is_sqlite and Path(database.name).is_relative_to(folder.root)
    if owner and owner != lock.workspace and not is_embedded:
        raise UsageError(
            f"The database ({database.name}) belongs to another workspace. Point TOOLCRIB_DATABASE_URL at "
            "this workspace's own database. "
            f'Or, to take over this one, put "workspace": "{owner}" in toolcrib.lock.'
        )
    return lock.workspace or owner or uuid.uuid4().hex


def sync(
    root: Path,
    published: Published,
    environment: str | None,
    list_servers: ListServers,
    on_publish: Callable[[Publication, SyncReport], list[Problem]] | None,
) -> tuple[SyncReport, Catalog]:
    """The report, and the catalog of the files.

    `on_publish` runs in the transaction, and gives further warnings. Without it, nothing is published or written.
    """
    cache, (folder, settings) = Cache(root, environment), open_folder(root)
    compiled = compile_folder(folder, settings, cache.prepared(), list_servers, environment)
    old_lock, database = read_lock(folder), published.store.database
    with database.transaction() as connection:
        database.lock(connection, "publish")
        before = published.catalog(to_run=False)
        plan = _plan(compiled, before, published)
        lock = LockFile(FORMAT, _workspace_id(old_lock, published, folder), plan.lock)
        publication, clashes = PortalCatalog(published).over_files(
            plan.catalog, before, cache.prepared(), check=not on_publish
        )
        report = _report(plan, before, old_lock)
        report.warnings.extend(clashes)
        if not on_publish:
            return report, plan.catalog
        published.check_environment(environment, may_adopt=True)
        for toolkit in plan.unstored:
            published.add_version(toolkit, plan.lock[toolkit.slug].hash)
        published.save(publication.after)
        published.store.belong_to(workspace=lock.workspace, environment=environment)
        report.warnings.extend(on_publish(publication, report))
    folder.write_staged()
    if lock != old_lock:
        write_lock(folder, lock)
    cache.save(plan.catalog, folder)
    return replace(report, published=True), plan.catalog


def _report(plan: _Plan, before: Catalog, old_lock: LockFile) -> SyncReport:
    old, new = _contents(before), _contents(plan.catalog)
    versions = {slug: entry.version for slug, entry in plan.lock.items()}
    return SyncReport(
        published=False,
        added=sorted(new.keys() - old.keys()),
        changed=sorted(name for name in new.keys() & old.keys() if new[name] != old[name]),
        removed=sorted(old.keys() - new.keys()),
        versions=versions,
        new_versions=[
            s for s, v in versions.items() if s not in before.toolkits or before.toolkits[s].version != v
        ],
        lock_changed=plan.lock != old_lock.toolkits,
        agents=list(_costs(plan.catalog)),
        warnings=plan.warnings,
    )
