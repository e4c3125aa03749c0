"""Which tools a caller is shown."""

import asyncio

from msgspec.structs import replace

from toolcrib.core.call import Call
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError
from toolcrib.core.meta import COMPOSIO, DISCOVERY, READ_RESULT
from toolcrib.core.scope import EVERY_TOOL, Scope
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.pipeline.resolve import as_pinned
from toolcrib.pipeline.services import Services


async def _for_discovery(catalog: Catalog, services: Services, selection: Selection) -> list[Tool]:
    scope, preloaded = selection.scope or Scope(), []
    if scope.preload:
        slugs = () if EVERY_TOOL in scope.preload else scope.preload
        preloaded = await select(catalog, services, replace(selection, for_model=False, slugs=slugs))
    meta = [
        tool
        for tool in (COMPOSIO if scope.composio_names else DISCOVERY)
        if scope.meta.admits(tool.function or "")
    ]
    return [*meta, *preloaded, READ_RESULT]


async def select(catalog: Catalog, services: Services, selection: Selection) -> list[Tool]:
    user_id = selection.user_id
    agent = None if selection.agent is None else catalog.agent(selection.agent, user_id)
    if agent and not agent.enabled:
        return []
    if selection.for_model and (selection.discovery or (agent and agent.discovery)):
        return await _for_discovery(catalog, services, selection)
    catalog = await as_pinned(catalog, services, selection.toolkit_versions, agent)
    view = catalog.view(agent, user_id)
    tools = selection.narrow(view.values())
    if selection.search and selection.search.strip():
        from toolcrib.pipeline.searching import ranked

        tools = await asyncio.to_thread(
            ranked, catalog, services, view, tools, selection.search, selection.limit
        )
    tools = tools[: selection.limit]
    return [*tools, READ_RESULT] if selection.for_model and tools and READ_RESULT.slug not in view else tools


async def connection_of(services: Services, toolkit: Toolkit, call: Call) -> tuple[bool, str]:
    """Whether a call by this caller would have its credential, and a sentence that says so."""
    account = call.scope.accounts.get(toolkit.slug) if call.scope else None
    try:
        await services.keeper.credential(toolkit, replace(call, dry_run=True, connected_account_id=account))
    except CallError as error:
        return False, str(error)
    return True, "It needs no account." if toolkit.no_auth else "It is ready to use."
