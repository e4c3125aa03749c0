"""The catalog of the moment: the workspace's files or the store's, with the tools that this process registered."""

import logging
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from toolcrib.app.components import Components
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import ConflictError, DefinitionError, UsageError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.sources.base import SOURCES
from toolcrib.workspace.cache import Cache
from toolcrib.workspace.folder import SETTINGS_FILES, Folder

logger = logging.getLogger("toolcrib")


class LiveCatalog:
    def __init__(self, root: Path | None, parts: Components, *, published: bool) -> None:
        self.root, self._parts, self.is_published = root, parts, published
        self._loading = threading.RLock()
        self._base: Catalog | None = None if root else Catalog()
        self._catalog: Catalog | None = None  # the base with the registered tools
        self._registered: dict[str, Tool] = {}
        self._folder: Folder | None = None
        self._generation = 0

    @property
    def loaded(self) -> Catalog | None:
        return self._catalog

    def add(self, toolkit: Toolkit, blobs: Mapping[str, bytes]) -> None:
        """To a catalog that lives in memory. `blobs` are the toolkit's files, by their hashes."""
        catalog = (self._base or Catalog()).replacing([toolkit])
        earlier = catalog.read_blob
        if blobs:
            catalog.read_blob = lambda digest: blobs[digest] if digest in blobs else earlier(digest)
        self.swap(catalog)

    def get(self) -> Catalog:
        if (catalog := self._catalog) is None:
            with self._loading:
                self._base = self._base or self._load()
                catalog = self._catalog = self._with_registered(self._base)
        return catalog

    def swap(self, base: Catalog) -> None:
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
            raise UsageError(
                f"There is no folder {self.root}. Create a workspace there with `toolcrib init`."
            )
        return self.root

    def _load_published(self) -> Catalog | None:
        self._parts.published.check_environment(self._parts.environment)
        self._generation, catalog = self._parts.published.load() or (0, None)
        return catalog

    def _load(self) -> Catalog:
        if self.is_published:
            return self._load_published() or Catalog()
        cache = Cache(self.workspace(), self._parts.environment)
        if cached := cache.load():
            catalog, self._folder = cached
            return catalog
        self._folder = Folder(self.workspace())
        if not (
            self._folder.paths or any(map(self._folder.exists, SETTINGS_FILES)) or self._parts.environment
        ):
            return Catalog()  # and nothing is written to a folder that is no workspace
        from toolcrib.workspace.compiler import compile_folder, open_folder

        try:
            self._folder, settings = open_folder(self.workspace())
            compiled = compile_folder(
                self._folder, settings, cache.prepared(), environment=self._parts.environment
            )
        except DefinitionError as error:
            if not self._parts.store_exists or (published := self._load_published()) is None:
                raise
            logger.warning("%s\nUntil that is fixed, the last published catalog is used.", error)
            return published
        empty = [kit for kit in compiled.catalog.toolkits.values() if not (kit.tools or kit.disabled)]
        unread = [kit.slug for kit in empty if SOURCES[kit.source_name].is_listed]
        warnings = [f"To list the tools of the MCP server {slug}, run `toolcrib sync`." for slug in unread]
        warnings += [str(warning) for warning in compiled.warnings if warning.fails_check]
        for warning in warnings:
            logger.warning("%s", warning)
        if not warnings:  # or they would be told only once
            cache.save(compiled.catalog, self._folder)
        return compiled.catalog

    def refresh(self) -> bool:
        """Load the catalog again if what it came from has changed. It blocks. Calls in flight keep the old one."""
        if self.root is None:
            return False
        with self._loading:  # or of two threads, the one with the older catalog could swap last
            if self.is_published:
                changed = self._parts.published.store.generation() != self._generation
            else:
                changed = self._folder is None or self._folder.has_changed()
            if changed:
                self.swap(self._load())
        return changed

    def register(self, definition: Any, function: Callable[..., Any] | None, keys: Json) -> Tool:
        from toolcrib.workspace.registering import custom_tool

        tool, functions = custom_tool(definition, function, keys)
        with self._loading:
            self._base = self._base or self._load()
            if other := self._base.view().get(tool.slug.lower()):
                raise ConflictError(
                    f"The toolkit {other.toolkit} already has a tool {other.slug}. Pass a different slug=."
                )
            self._parts.functions |= functions
            self._registered[tool.slug.lower()] = tool
            self._catalog = None
        return tool
