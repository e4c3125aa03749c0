"""resolve and authorize: the tools that a principal is shown, and the one that a call names, at the right version.

Both are look-ups in the principal's view of the catalog. So a tool that is not listed cannot be called,
and a caller cannot tell a tool that is withheld from one that does not exist.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolcrib.capacity.threads import SMALL_VALUES, heavy, heavy_if
from toolcrib.core.agent import ADVISED_TOOLS, Agent
from toolcrib.core.as_shown import as_shown
from toolcrib.core.call import Call
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import NotFoundError, did_you_mean
from toolcrib.core.meta import COMPOSIO, DISCOVERY, META_TOOLS, READ_RESULT, RUN_CODE
from toolcrib.core.pins import EVERY_TOOLKIT, LATEST, wanted_version
from toolcrib.core.principal import Principal
from toolcrib.core.scope import EVERY_TOOL, Scope
from toolcrib.core.selection import Selection
from toolcrib.core.short_names import short_name
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.calls import has_code_mode, tools_of
from toolcrib.policy.events import waiting_tool
from toolcrib.policy.identity import agent_of

if TYPE_CHECKING:
    from toolcrib.publishing.published import Published
    from toolcrib.store.expiring import ExpiringValues

_MOST_NAMED = 20


class UnknownVersionError(NotFoundError):
    """The tool is there, but not the version that was asked for."""


class Directory:
    """It is given its parts as functions, since listing today's tools needs no store."""

    def __init__(
        self,
        published: Callable[[], "Published"],
        embeddings: Callable[[], "ExpiringValues"],
        root: Path | None,
    ) -> None:
        self._published, self._embeddings, self._root = published, embeddings, root

    async def select(self, catalog: Catalog, selection: Selection) -> list[Tool]:
        if (agent := agent_of(selection.principal, catalog)) and not agent.enabled:
            return []
        tools = await self._select(catalog, selection, agent)
        is_listening = selection.for_model and agent and agent.triggers
        if is_listening and agent and (waiting := waiting_tool(selection.principal, agent, catalog)):
            return [*tools, waiting] if tools else [waiting, READ_RESULT]
        return tools

    async def _select(self, catalog: Catalog, selection: Selection, agent: Agent | None) -> list[Tool]:
        principal = selection.principal
        if selection.for_model:
            is_discovering = principal.discovery or bool(agent and agent.discovery)
            if has_code_mode(principal, agent):
                return await self._for_code_mode(catalog, selection, is_discovering)
            if is_discovering:
                return await self._for_discovery(catalog, selection)
        catalog = await self._as_pinned(catalog, principal, agent, selection.toolkit_versions)
        view = tools_of(principal, agent, catalog)
        is_large = len(view) > SMALL_VALUES // 4
        if selection.search and selection.search.strip():
            from toolcrib.pipeline.searching import is_indexed, ranked

            among = await heavy_if(is_large, selection.narrow, view.values()) if selection.narrows else None
            # Making embeddings can take minutes, nearly all without the interpreter's lock.
            run: Callable[..., Awaitable[list[Tool]]] = (
                heavy if is_indexed(catalog, view) else asyncio.to_thread
            )
            tools = await run(
                ranked, catalog, view, among, selection.search, selection.limit, self._embeddings, self._root
            )
        else:
            tools = await heavy_if(
                is_large,
                lambda: [
                    as_shown(tool, catalog) for tool in selection.narrow(view.values())[: selection.limit]
                ],
            )
        return (
            [*tools, READ_RESULT] if selection.for_model and tools and READ_RESULT.slug not in view else tools
        )

    async def _for_code_mode(
        self, catalog: Catalog, selection: Selection, is_discovering: bool
    ) -> list[Tool]:
        """A few tools stay listed, since a model then needs no search to begin."""
        listed = await self._for_discovery(catalog, selection)
        if not is_discovering:
            few = await self.select(catalog, replace(selection, for_model=False, limit=ADVISED_TOOLS + 1))
            if len(few) <= ADVISED_TOOLS:
                listed[:0] = [
                    tool for tool in few if tool.slug.lower() not in META_TOOLS and tool not in listed
                ]
        return [*listed, RUN_CODE]

    async def _for_discovery(self, catalog: Catalog, selection: Selection) -> list[Tool]:
        scope, preloaded = selection.principal.scope or Scope(), []
        if scope.preload:
            slugs = () if EVERY_TOOL in scope.preload else scope.preload
            preloaded = await self.select(catalog, replace(selection, for_model=False, slugs=slugs))
        meta = (
            tool
            for tool in (COMPOSIO if scope.composio_names else DISCOVERY)
            if scope.meta.admits(tool.function or "")
        )
        return [*meta, *preloaded, READ_RESULT]

    async def find(self, catalog: Catalog, call: Call, agent: Agent | None) -> tuple[Catalog, Tool]:
        """The tool as the caller sees it, and the catalog that holds it. Raises NotFoundError."""
        principal, key, version = call.principal, call.slug.lower(), call.version
        view, wanted = tools_of(principal, agent, catalog), None
        try:
            if key not in view and agent and agent.max_name_length:
                key = await self._behind_short_name(catalog, call, agent) or key
            if today := view.get(key):
                wanted = wanted_version(
                    today.toolkit, version, call.toolkit_versions, agent.toolkit_versions if agent else {}
                )
                is_today = wanted == LATEST or wanted == today.version
                candidates = [
                    catalog if is_today else await self._at(catalog, {catalog.toolkit_of(today).id: wanted})
                ]
            elif version and version != LATEST:  # it may be gone today, and still be in that version
                having = await asyncio.to_thread(
                    self._having, catalog.toolkits_of(principal.personal_owner), version
                )
                candidates = [await self._at(catalog, {id: version}) for id in having]
            else:
                candidates = [await self._as_pinned(catalog, principal, agent, call.toolkit_versions)]
        except NotFoundError as error:
            raise UnknownVersionError(str(error)) from error
        for candidate in candidates:
            if tool := (view if candidate is catalog else tools_of(principal, agent, candidate)).get(key):
                if principal.scope and not all(map(principal.scope.admits, (tool, *tool.successors))):
                    raise NotFoundError(f"This session has no tool {call.slug[:80]!r}.")
                return candidate, tool
        raise await heavy(
            _unknown, call.slug, tools_of(principal, agent, candidates[0]) if today else view, agent, wanted
        )

    async def _behind_short_name(self, catalog: Catalog, call: Call, agent: Agent) -> str | None:
        pinned = await self._as_pinned(catalog, call.principal, agent, call.toolkit_versions)
        view = tools_of(call.principal, agent, pinned)
        if (key := ("short names", id(view), agent.max_name_length)) not in pinned.memo:
            pinned.memo[key] = await heavy(
                lambda: {short_name(slug, agent.max_name_length): slug for slug in view}
            )
        slug: str | None = pinned.memo[key].get(call.slug.lower())
        return slug

    async def _at(self, catalog: Catalog, pins: Mapping[str, str]) -> Catalog:
        """The catalog with toolkits, by id, at these versions."""
        earlier = {id: pin for id, pin in pins.items() if pin not in (LATEST, catalog.toolkits[id].version)}
        if not earlier:
            return catalog
        from toolcrib.publishing.pinning import pinned

        if frozenset(earlier.items()) in catalog.memo.get("pinned", ()) and self._published().is_fresh:
            return pinned(catalog, self._published(), earlier)
        return await asyncio.to_thread(lambda: pinned(catalog, self._published(), earlier))

    async def _as_pinned(
        self, catalog: Catalog, principal: Principal, agent: Agent | None, pins: Mapping[str, str]
    ) -> Catalog:
        toolkits = catalog.toolkits_of(agent.owner if agent else principal.personal_owner)
        agents_pins = agent.toolkit_versions if agent else {}
        wanted = {toolkit.id: wanted_version(toolkit.slug, None, pins, agents_pins) for toolkit in toolkits}
        if (shared := pins.get(EVERY_TOOLKIT, LATEST)) != LATEST:
            # One version for all holds for the toolkits that have it.
            having = await asyncio.to_thread(self._having, toolkits, shared)
            wanted = {id: pin for id, pin in wanted.items() if pin != shared or id in having}
        return await self._at(catalog, wanted)

    def _having(self, toolkits: Iterable[Toolkit], version: str) -> list[str]:
        return [toolkit.id for toolkit in toolkits if version in self._published().available(toolkit.id)]


def _unknown(slug: str, view: Mapping[str, Tool], agent: Agent | None, version: str | None) -> NotFoundError:
    if agent and not agent.enabled:
        return NotFoundError(f"The agent {agent.slug} is disabled, so it has no tools.")
    slugs = [tool.slug for tool in view.values()]
    advice = did_you_mean(slug, slugs) or (
        f" The tools are: {', '.join(slugs)}." if 0 < len(slugs) <= _MOST_NAMED else ""
    )
    whose = f"The agent {agent.slug} has no" if agent else "There is no"
    return NotFoundError(f"{whose} tool {slug[:80]!r}{f' in version {version}' if version else ''}.{advice}")
