"""Compiles the portal's documents, and lays them over the catalog of the files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog, ReadBlob
from toolcrib.core.drafts import Document, Draft, toolkit_keys
from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.authoring import members_entries, refuse_what_only_files_may_hold
from toolcrib.sources.base import source_in
from toolcrib.workspace.agents import build_agent, check_agent
from toolcrib.workspace.compiler import compile_declarations
from toolcrib.workspace.declarations import Declarations, Declared, read_agent_file, read_tool_file
from toolcrib.workspace.files import FileReader
from toolcrib.workspace.locations import FileLocation
from toolcrib.workspace.lock import Locked


@dataclass(frozen=True)
class CompiledToolkit:
    toolkit: Toolkit  # with every origin that was typed as private, as in a file
    locked: Locked
    parents: list[Tool]  # the tools of files that it extends
    blobs: dict[str, bytes]
    warnings: list[Problem]
    dropped: list[str]  # written tools that extended an operation which is gone


def toolkit_path(slug: str, name: str = "") -> str:
    """Where `export` would put it. Compiling under the same path keeps its version when files take over."""
    return f"tools/{slug}/{name or f'{slug}.yaml'}"


def agent_path(slug: str) -> str:
    return f"agents/{slug}/agent.yaml"


def _unplaced(problems: Iterable[Problem]) -> list[Problem]:
    """No file lies behind a document, so none is named."""
    return [Problem(message) for message in dict.fromkeys(problem.message for problem in problems)]


def _parents(draft: Draft, catalog: Catalog) -> list[Tool]:
    tools = draft.file.get("tools", {})
    names = {(keys.get("extends") or "").lower() for keys in tools.values()} - {s.lower() for s in tools}
    available = catalog.available_to(Agent(slug="")) if names - {""} else {}
    found = [available[name] for name in sorted(names) if name in available]
    return [tool for tool in found if not catalog.toolkit_of(tool).in_portal]


def compile_toolkit(
    slug: str, draft: Draft, catalog: Catalog, read_blob: ReadBlob, cache: Path | None = None
) -> CompiledToolkit:
    refuse_what_only_files_may_hold(draft)
    source, settings = source_in(toolkit_keys(draft))
    if source and source.configure(Toolkit(slug=slug), settings).runs_code():
        raise DefinitionError(
            f"{source.toolkit_key}: only workspace files may name a command to start. Give the server's URL."
        )
    if source and (named := source.only_for_files(settings)):
        raise DefinitionError(f"{source.toolkit_key}: only workspace files may name {named}.")
    parents, path = _parents(draft, catalog), toolkit_path(slug)
    files = {toolkit_path(slug, name): read_blob(digest) for name, digest in draft.attachments.items()}
    for home in (catalog.toolkit_of(parent) for parent in parents):
        needed = [name for name in home.files if name.endswith(".py") or name.startswith("knowledge/")]
        files |= {name: catalog.read_blob(home.files[name]) for name in needed}
    reader, found = FileReader.in_memory(files | {path: msgspec.json.encode(draft.file)}), Declarations()
    read_tool_file(path, "portal", None, reader, found)
    for parent in parents:
        # It is there to be extended, and is no part of the result. Its output schema is its own toolkit's.
        alone = replace(parent, deferred_output=None)
        found.tools.append(Declared(parent.slug, {}, FileLocation(""), "workspace", compiled=alone))
        found.broken.add(parent.toolkit)
    lock = {slug: Locked(slugs=draft.slugs, origins=draft.origins)}
    compiled = compile_declarations(found, reader, lock, catalog.settings, cache)
    if found.problems:
        raise DefinitionError(*_unplaced(found.problems))
    return CompiledToolkit(
        compiled.catalog.toolkits[slug],
        compiled.lock[slug],
        parents,
        compiled.blobs,
        _unplaced(compiled.warnings),
        found.dropped,
    )


def hidden(slug: str) -> Json:
    """What stands under an imported tool's slug once the tool has been renamed."""
    return {"extends": slug, "enabled": False}


def is_hidden(tools: Json, slug: str) -> bool:
    return {key: value for key, value in tools.get(slug, {}).items() if key != "toolkit"} == hidden(slug)


def owned(toolkit: Toolkit, owner: str | None, draft: Draft) -> Toolkit:
    # A tool that was only renamed is not switched off, so a pin still has it under its old slug.
    written = draft.file.get("tools", {})
    renamed = {slug.lower() for tool in toolkit.tools for slug in tool.extends if is_hidden(written, slug)}
    return replace(
        toolkit,
        disabled=tuple(slug for slug in toolkit.disabled if slug not in renamed),
        owner=owner,
        in_portal=True,
        source="",
        secret_owner=owner if draft.personal_secret else None,
        private_origins=tuple(o for o in toolkit.origins if o in draft.private_origins),
        tools=tuple(replace(tool, owner=owner) for tool in toolkit.tools),
    )


def compile_agent(
    slug: str, owner: str | None, draft: Draft, catalog: Catalog | None = None, *, is_new: bool = False
) -> tuple[Agent, list[Problem]]:
    """With a catalog, what the agent names is checked against it. Nothing there keeps it from being switched off."""
    path, found = agent_path(slug), Declarations()
    with found.collecting():
        read_agent_file(
            path, slug, "portal", FileReader.in_memory({path: msgspec.json.encode(draft.file)}), found
        )
        agent = replace(
            build_agent(found.agents[0]),
            owner=owner,
            in_portal=True,
            source="",
            deleted_tools=draft.deleted_tools,
        )
        if catalog:
            check_agent(agent, found.agents[0], catalog, found)
        if not (agent.enabled or is_new):
            return agent, _unplaced(found.problems + found.warnings)
    if problems := found.problems + [warning for warning in found.warnings if warning.fails_check]:
        raise DefinitionError(*_unplaced(problems))
    return agent, _unplaced(found.warnings)


def of_files(catalog: Catalog) -> Catalog:
    return Catalog(
        [toolkit for toolkit in catalog.toolkits.values() if not toolkit.in_portal],
        [agent for agent in catalog.agents.values() if not agent.in_portal],
        catalog.settings,
        catalog.read_blob,
    )


def with_portal_toolkits(files: Catalog, toolkits: Sequence[Toolkit]) -> tuple[Catalog, list[Problem]]:
    """The tools of both authors. On any clash the files win, with a warning."""
    warnings, kept = [], []
    taken = {tool.slug.lower(): tool for toolkit in files.toolkits.values() for tool in toolkit.tools}
    for toolkit in sorted(toolkits, key=lambda toolkit: toolkit.id):
        if other := files.toolkits.get(toolkit.id):
            message = f"this overrides the portal's toolkit {toolkit.slug}. Discard that copy in the portal."
            warnings.append(Problem(message, other.source))
            continue
        lost = [t.slug.lower() for t in toolkit.tools if not toolkit.owner and t.slug.lower() in taken]
        for tool in (taken[slug] for slug in lost):
            message = f"{tool.slug} overrides the tool with that slug in the portal's toolkit {toolkit.slug}."
            warnings.append(Problem(message, tool.source.file if tool.source else ""))
        left = tuple(tool for tool in toolkit.tools if tool.slug.lower() not in lost)
        kept.append(replace(toolkit, tools=left, disabled=(*toolkit.disabled, *lost)) if lost else toolkit)
    return Catalog([*files.toolkits.values(), *kept]), warnings


def with_portal_agents(
    files: Catalog, catalog: Catalog, agents: Sequence[Document], read_blob: ReadBlob
) -> tuple[Catalog, list[Problem]]:
    warnings = []
    added, written = [], {agent.id.lower(): agent for agent in files.agents.values()}
    for document in agents:
        if rival := written.get(document.id.lower()):
            message = f"this overrides the portal's agent {document.slug}. Discard that copy in the portal."
            warnings.append(Problem(message, rival.source))
            continue
        agent = compile_agent(document.slug, document.owner, document.draft)[0]
        is_trusted = document.draft.by_admin
        added.append(agent if is_trusted else replace(agent, tools=members_entries(agent, catalog)))
    return Catalog(
        catalog.toolkits.values(), [*files.agents.values(), *added], files.settings, read_blob
    ), warnings
