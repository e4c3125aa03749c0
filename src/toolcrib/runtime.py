"""What stands behind every front door in this process: the catalog of the moment, and the pipeline."""

import asyncio
import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolcrib.core.call import Call, GeneratedInputs, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, ConflictError, DefinitionError, UsageError
from toolcrib.core.selection import Selection
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.model import configured_model
from toolcrib.pipeline.listing import select
from toolcrib.pipeline.resolve import find_tool
from toolcrib.pipeline.services import Services
from toolcrib.pipeline.spans import in_span, is_traced
from toolcrib.pipeline.steps import execute
from toolcrib.workspace.cache import Cache
from toolcrib.workspace.folder import SETTINGS_FILE, Folder

if TYPE_CHECKING:
    from toolcrib.publishing.importing import ImportReport
    from toolcrib.publishing.mcp_listing import Lister
    from toolcrib.publishing.sync import SyncReport
    from toolcrib.workspace.compiler import Compiled, ListServers

logger = logging.getLogger("toolcrib")


class Runtime:
    """It runs the files of the workspace at `root` or, if `published`, the store's catalog.

    With no `root` its tools live in memory, as do its secrets and log unless it borrows a workspace's `store_of`.
    """

    def __init__(
        self, root: Path | None = None, *, published: bool = False, store_of: Path | None = None
    ) -> None:
        self.root = root.expanduser().absolute() if root else None
        self.services = Services(self.root or store_of, lambda: self.catalog.settings)
        self._runs_published = published
        self._loading = threading.RLock()
        self._base: Catalog | None = None if root else Catalog()
        self._catalog: Catalog | None = None  # the base with the registered tools
        self._registered: dict[str, Tool] = {}
        self._folder: Folder | None = None
        self._generation = 0

    @property
    def catalog(self) -> Catalog:
        if (catalog := self._catalog) is None:
            with self._loading:
                self._base = self._base or self._load()
                catalog = self._catalog = self._with_registered(self._base)
        return catalog

    def _swap(self, base: Catalog) -> None:
        with self._loading:
            self._base, self._catalog = base, self._with_registered(base)

    def _with_registered(self, base: Catalog) -> Catalog:
        added: dict[str, list[Tool]] = {}
        for tool in self._registered.values():
            added.setdefault(tool.toolkit, []).append(tool)
        homes = [base.toolkits.get(slug) or Toolkit(slug=slug, name=slug) for slug in added]
        return (
            base.replacing(replace(home, tools=(*home.tools, *added[home.slug])) for home in homes)
            if added
            else base
        )

    def workspace(self) -> Path:
        if self.root is None:
            raise UsageError('This needs a workspace. Open one with Toolcrib("folder").')
        if not self.root.is_dir():
            raise UsageError(f"There is no folder {self.root}. Make a workspace there with `toolcrib init`.")
        return self.root

    def _load_published(self) -> Catalog | None:
        self._generation, catalog = self.services.published.load() or (0, None)
        return catalog

    def _load(self) -> Catalog:
        if self._runs_published:
            return self._load_published() or Catalog()
        cache = Cache(self.workspace())
        if cached := cache.load():
            catalog, self._folder = cached
            return catalog
        self._folder = Folder(self.workspace())
        if not (self._folder.paths or self._folder.exists(SETTINGS_FILE)):
            return Catalog()  # and nothing is written to a folder that is no workspace
        from toolcrib.workspace.compiler import compile_folder, open_folder

        try:
            self._folder, settings = open_folder(self.workspace())
            catalog = compile_folder(self._folder, settings, cache.prepared()).catalog
        except DefinitionError as error:
            if not self.services.store_exists or (published := self._load_published()) is None:
                raise
            logger.warning("%s\nUntil that is mended, the last published catalog is used.", error)
            return published
        if unread := [
            kit.slug for kit in catalog.toolkits.values() if kit.mcp and not (kit.tools or kit.disabled)
        ]:
            logger.warning(
                "To read the tools of the MCP server of %s, run `toolcrib sync`.", ", ".join(unread)
            )
        else:
            cache.save(catalog, self._folder)
        return catalog

    def refresh(self) -> bool:
        """Load the catalog again if what it came from has changed. It blocks. Calls in flight keep the old one."""
        if self.root is None:
            return False
        with self._loading:  # or of two threads, the one with the older catalog could swap last
            if self._runs_published:
                changed = self.services.published.store.generation() != self._generation
            else:
                changed = self._folder is None or self._folder.has_changed()
            if changed:
                self._swap(self._load())
        return changed

    def lister(self, settings: Settings) -> "Lister":
        from toolcrib.publishing.mcp_listing import Lister

        return Lister(self.services.database, self.services.vault, settings, self.root)

    def _list_servers(self, again: bool) -> "ListServers":
        return lambda folder, settings, found: self.lister(settings).stage(folder, found, again=again)

    def compile(self, *, relist: bool = False) -> "Compiled":
        """The files as they are, with `relist` as a sync would see them. A DefinitionError names each broken one."""
        from toolcrib.workspace.compiler import compile_folder, open_folder

        cache = Cache(self.workspace()).prepared()
        return compile_folder(
            *open_folder(self.workspace()), cache, self._list_servers(again=True) if relist else None
        )

    def sync(self, *, check: bool = False, by: str | None = None, relist: bool = True) -> "SyncReport":
        """Without `relist`, only MCP servers that are new are asked for their tools.

        So a server's changes arrive when someone asks for a sync, and never with a restart or an import.
        """
        from toolcrib.publishing.sync import sync
        from toolcrib.store.audit import local_actor

        report, catalog = sync(
            self.workspace(), self.services.published, check=check, list_servers=self._list_servers(relist)
        )
        if not check and (report.added or report.changed or report.removed or report.new_versions):
            counts = {kind: len(getattr(report, kind)) for kind in ("added", "changed", "removed")}
            versions = {toolkit: report.versions[toolkit] for toolkit in report.new_versions}
            self.services.audit.add(
                by or local_actor(), "catalog.sync", None, counts | {"versions": versions}
            )
        if self._runs_published:
            self.refresh()
        elif not check:
            self._swap(catalog)
        return report

    def register(self, definition: Any, function: Callable[..., Any] | None, keys: Json) -> Tool:
        from toolcrib.workspace.registering import custom_tool

        tool, functions = custom_tool(definition, function, keys)
        with self._loading:
            self._base = self._base or self._load()
            if other := self._base.view().get(tool.slug.lower()):
                raise ConflictError(
                    f"The toolkit {other.toolkit} has a tool {other.slug} already. Pass another slug=."
                )
            self.services.functions |= functions
            self._registered[tool.slug.lower()] = tool
            self._catalog = None
        return tool

    async def import_openapi(
        self, source: str, name: str, given: Json, *, publish: bool = True
    ) -> "ImportReport":
        from toolcrib.publishing.importing import import_description

        return await self._adopt(await import_description(source, name, given, self.root), publish)

    async def import_mcp(self, name: str, given: Json, *, publish: bool = True) -> "ImportReport":
        from toolcrib.publishing.mcp_import import import_server
        from toolcrib.workspace.compiler import open_folder

        def read() -> "ImportReport":
            folder, settings = open_folder(self.root) if self.root else (None, Settings())
            return import_server(name, given, folder, self.lister(settings))

        return await self._adopt(await asyncio.to_thread(read), publish)

    async def _adopt(self, report: "ImportReport", publish: bool) -> "ImportReport":
        if self.root is None:
            self._swap((self._base or Catalog()).replacing([report.toolkit]))
            return report
        synced = await asyncio.to_thread(self.sync, check=not publish, relist=False)
        await asyncio.to_thread(self.refresh)
        fresh = [
            warning
            for warning in synced.warnings
            if warning.message not in {p.message for p in report.skipped}
        ]
        return replace(
            report, toolkit=self.catalog.toolkit(report.toolkit.slug), warnings=[*report.warnings, *fresh]
        )

    async def list_tools(self, selection: Selection) -> list[Tool]:
        return await select(self.catalog, self.services, selection)

    async def get_tool(self, slug: str, version: str | None, selection: Selection) -> Tool:
        catalog, user_id = self.catalog, selection.user_id
        agent = None if selection.agent is None else catalog.agent(selection.agent, user_id)
        pins = selection.toolkit_versions
        return (await find_tool(catalog, self.services, slug, agent, user_id, version, pins))[1]

    async def execute(self, call: Call) -> Result:
        if is_traced():
            return await in_span(call, lambda: execute(call, self.catalog, self.services, self.execute))
        return await execute(call, self.catalog, self.services, self.execute)

    @property
    def has_model(self) -> bool:
        return configured_model() is not None

    async def generate_inputs(
        self,
        slug: str,
        text: str,
        version: str | None,
        selection: Selection,
        *,
        description: str | None = None,
        system_prompt: str | None = None,
    ) -> GeneratedInputs:
        from toolcrib.pipeline.words import arguments_from

        tool = await self.get_tool(slug, version, selection)
        try:
            return GeneratedInputs(
                True, await arguments_from(text, tool, self.services.http, description, system_prompt)
            )
        except CallError as error:
            return GeneratedInputs(False, error=str(error))

    async def close(self) -> None:
        await self.services.close()
