"""`import`: a description or an MCP server as a toolkit, in memory or in the workspace's files."""

import asyncio
from functools import partial

from msgspec.structs import replace

from toolcrib.app.components import Components
from toolcrib.app.live_catalog import LiveCatalog
from toolcrib.core.principal import Principal
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.policy.identity import need_owner
from toolcrib.publishing.importing import ImportReport, import_description
from toolcrib.workspace.compiler import open_folder


class ImportCases:
    """It is no `UseCases`, since a toolkit in memory needs no store, nor the time to load one."""

    def __init__(self, parts: Components, live: LiveCatalog) -> None:
        self._parts, self._live = parts, live

    async def openapi(
        self, principal: Principal, source: str, name: str, given: Json, *, publish: bool = True
    ) -> ImportReport:
        need_owner(principal, "import into files")
        return await self._adopt(
            principal,
            await import_description(source, name, given, self._live.root, lambda: self._parts.resolver),
            publish,
        )

    async def mcp(
        self, principal: Principal, name: str, given: Json, *, publish: bool = True
    ) -> ImportReport:
        from toolcrib.publishing.listing import Lister
        from toolcrib.publishing.mcp_import import import_server

        need_owner(principal, "import into files")

        def read() -> ImportReport:
            folder, settings = open_folder(root) if (root := self._live.root) else (None, Settings())
            return import_server(
                name, given, folder, Lister(self._parts.database, self._parts.vault, settings, root)
            )

        return await self._adopt(principal, await asyncio.to_thread(read), publish)

    async def _adopt(self, principal: Principal, report: ImportReport, publish: bool) -> ImportReport:
        if self._live.root is None:
            self._live.add(report.toolkit)
            return report
        from toolcrib.app.workspace import WorkspaceCases

        files = WorkspaceCases(self._parts, self._live)
        synced = await asyncio.to_thread(
            partial(files.sync, principal) if publish else files.plan, relist=False
        )
        await asyncio.to_thread(self._live.refresh)
        unlisted = (f"{report.toolkit.slug} offers none", f"the tools of {report.toolkit.slug} could not")
        fresh = [
            warning
            for warning in synced.warnings
            if warning.message not in {p.message for p in report.skipped}
            and not (report.needs_sign_in and warning.message.startswith(unlisted))
        ]
        return replace(
            report, toolkit=self._live.get().toolkit(report.toolkit.slug), warnings=[*report.warnings, *fresh]
        )
