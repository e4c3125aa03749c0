"""resolve and authorize: find the tool at the right version, among those that the caller may use.

They are one look-up in the caller's view of the catalog, so a tool that is not listed cannot be called,
and a caller cannot tell a tool that is withheld from one that does not exist.
"""

import asyncio
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, NotFoundError, did_you_mean
from toolcrib.core.meta import META_TOOLS, READ_RESULT
from toolcrib.core.pins import EVERY_TOOLKIT, LATEST, wanted_version
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.services import Services

_MOST_NAMED = 20


async def at_versions(catalog: Catalog, services: Services, pins: Mapping[str, str]) -> Catalog:
    """The catalog with toolkits, by id, at these versions."""
    earlier = {id: pin for id, pin in pins.items() if pin not in (LATEST, catalog.toolkits[id].version)}
    if not earlier:
        return catalog
    from toolcrib.publishing.pinning import pinned

    if frozenset(earlier.items()) in catalog.memo.get("pinned", ()) and services.published.is_fresh:
        return pinned(catalog, services.published, earlier)
    return await asyncio.to_thread(lambda: pinned(catalog, services.published, earlier))


async def as_pinned(
    catalog: Catalog, services: Services, pins: Mapping[str, str], agent: Agent | None
) -> Catalog:
    """The catalog as a caller with these `toolkit_versions` sees it."""
    wanted = {id: wanted_version(toolkit.slug, None, pins, agent) for id, toolkit in catalog.toolkits.items()}
    if (shared := pins.get(EVERY_TOOLKIT, LATEST)) != LATEST:
        # One version for all holds for the toolkits that have it.
        having = await asyncio.to_thread(_having, services, catalog.toolkits.values(), shared)
        wanted = {id: pin for id, pin in wanted.items() if pin != shared or id in having}
    return await at_versions(catalog, services, wanted)


def _having(services: Services, toolkits: Iterable[Toolkit], version: str) -> list[str]:
    return [toolkit.id for toolkit in toolkits if version in services.published.available(toolkit.id)]


def _unknown(
    slug: str, view: Mapping[str, Tool], agent: Agent | None, version: str | None = None
) -> NotFoundError:
    if agent and not agent.enabled:
        return NotFoundError(f"The agent {agent.slug} is disabled, so it has no tools.")
    slugs = [tool.slug for tool in view.values()]
    advice = did_you_mean(slug, slugs) or (
        f" The tools are: {', '.join(slugs)}." if 0 < len(slugs) <= _MOST_NAMED else ""
    )
    whose = f"The agent {agent.slug} has no" if agent else "There is no"
    return NotFoundError(f"{whose} tool {slug[:80]!r}{f' in version {version}' if version else ''}.{advice}")


class UnknownVersionError(NotFoundError):
    """The tool is there, but not the version that was asked for."""


async def find_tool(
    catalog: Catalog,
    services: Services,
    slug: str,
    agent: Agent | None,
    user_id: str | None,
    version: str | None,
    pins: Mapping[str, str],
) -> tuple[Catalog, Tool]:
    """The tool as the caller sees it, and the catalog that holds it. Raises NotFoundError."""
    key, view = slug.lower(), catalog.view(agent, user_id)
    try:
        if tool := view.get(key):
            wanted = wanted_version(tool.toolkit, version, pins, agent)
            if wanted == LATEST or wanted == tool.version:
                return catalog, tool
            candidates = [await at_versions(catalog, services, {catalog.toolkit_of(tool).id: wanted})]
        elif version and version != LATEST:  # it may be gone today, and still be in that version
            having = await asyncio.to_thread(_having, services, catalog.toolkits.values(), version)
            candidates = [await at_versions(catalog, services, {id: version}) for id in having]
        else:
            candidates = [await as_pinned(catalog, services, pins, agent)]
    except NotFoundError as error:
        raise UnknownVersionError(str(error)) from error
    for candidate in candidates:
        if found := candidate.view(agent, user_id).get(key):
            return candidate, found
    if tool:
        raise _unknown(slug, candidates[0].view(agent, user_id), agent, wanted)
    raise _unknown(slug, view, agent)


def begin(flight: Flight, tool: Tool) -> None:
    flight.found = flight.tool = tool
    flight.toolkit = flight.catalog.toolkit_of(tool)
    flight.deadline = flight.started + (tool.timeout or flight.catalog.settings.timeout)


def meta_tool(flight: Flight) -> Tool | None:
    """A tool of the workspace keeps its name, except for a caller who was shown the meta tools."""
    call, agent = flight.call, flight.agent
    if (tool := META_TOOLS.get(call.slug.lower())) is None or (agent and not agent.enabled):
        return None
    if (call.parent and tool is not READ_RESULT) or (
        call.scope and not call.scope.meta.admits(tool.function or "")
    ):
        return None
    is_shown = not call.parent and (call.discovery or (agent and agent.discovery))
    return tool if is_shown or tool.slug.lower() not in flight.catalog.view(agent, call.user_id) else None


async def resolve(flight: Flight) -> None:
    call = flight.call
    try:
        flight.catalog, tool = await find_tool(
            flight.catalog,
            flight.services,
            call.slug,
            flight.agent,
            call.user_id,
            call.version,
            call.toolkit_versions,
        )
    except NotFoundError as error:
        raise CallError(
            str(error), "unknown_version" if isinstance(error, UnknownVersionError) else "unknown_tool"
        ) from None
    if scope := call.scope:
        if not scope.admits(tool):
            raise CallError(f"This session has no tool {call.slug[:80]!r}.", "unknown_tool")
        if (account := scope.accounts.get(tool.toolkit)) and not call.connected_account_id:
            flight.call = replace(call, connected_account_id=account)
    begin(flight, tool)
