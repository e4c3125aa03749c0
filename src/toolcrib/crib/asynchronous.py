"""`AsyncToolcrib`. Each method only translates: the work is the runtime's."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toolcrib.core.call import Call, Result
from toolcrib.core.pins import as_pins
from toolcrib.core.selection import Selection, names
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.runtime import Runtime

if TYPE_CHECKING:
    from toolcrib.publishing.sync import SyncReport
    from toolcrib.store.log_records import CallRecord

logger = logging.getLogger("toolcrib")

Names = str | Iterable[str] | None
Versions = Mapping[str, str] | str | None


class AsyncToolcrib:
    """Tools in memory, or those of the workspace in a folder."""

    def __init__(
        self, workspace: str | os.PathLike[str] | None = None, *, toolkit_versions: Versions = None
    ) -> None:
        self._runtime = Runtime(None if workspace is None else Path(workspace))
        self._pins = as_pins(toolkit_versions)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Write what is left of the log, and close connections."""
        await self._runtime.close()

    async def import_openapi(
        self,
        path_or_url: str | os.PathLike[str],
        name: str,
        base_url: str | None = None,
        allow_private: bool = False,
        headers: Mapping[str, str] | None = None,
        secret: str | None = None,
    ) -> Toolkit:
        """Make a toolkit of an API description. In a workspace it is written to tools/<name>/ and published."""
        keys = {
            "base_url": base_url,
            "allow_private": allow_private,
            "headers": dict(headers or {}),
            "secret": secret,
        }
        report = await self._runtime.import_openapi(os.fspath(path_or_url), name, keys)
        for problem in report.mended:
            logger.info("Mended: %s", problem)
        for problem in (*report.skipped, *report.warnings):
            logger.warning("%s", problem)
        return report.toolkit

    def register(
        self,
        definition: Callable[..., Any] | Tool | Mapping[str, Any],
        function: Callable[..., Any] | None = None,
        **keys: Any,
    ) -> Tool:
        """Add a tool that runs in this process: a typed function, or a definition and a function.

        `keys` are those of a tool file, and `slug`. It waits for nothing, so it is not awaited.
        """
        return self._runtime.register(definition, function, keys)

    async def list_tools(
        self,
        toolkit: Names = None,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        tool_slugs: Names = None,
        tags: Names = None,
        scopes: Names = None,
        important: bool = False,
        include_deprecated: bool = True,
        toolkit_versions: Versions = None,
        limit: int | None = None,
    ) -> list[Tool]:
        """The tools that pass every filter given, in order of slug."""
        selection = Selection(
            agent=agent,
            user_id=user_id,
            toolkit_versions=self._pins | as_pins(toolkit_versions),
            slugs=names(tool_slugs),
            toolkits=names(toolkit),
            tags=names(tags),
            scopes=names(scopes),
            important=important,
            include_deprecated=include_deprecated,
            limit=limit,
        )
        return await self._runtime.list_tools(selection)

    async def get_tool(
        self, slug: str, *, version: str | None = None, agent: str | None = None, user_id: str | None = None
    ) -> Tool:
        """Raises NotFoundError."""
        selection = Selection(agent=agent, user_id=user_id, toolkit_versions=self._pins)
        return await self._runtime.get_tool(slug, version, selection)

    async def execute(
        self,
        slug: str,
        arguments: Mapping[str, Any] | None = None,
        user_id: str | None = None,
        agent: str | None = None,
        version: str | None = None,
        *,
        dry_run: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> Result:
        """Call a tool. A call that fails is a Result too, with `successful` false."""
        call = Call(
            slug=slug,
            arguments=arguments,
            user_id=user_id,
            agent=agent,
            version=version,
            toolkit_versions=self._pins,
            dry_run=dry_run,
            progress=None if on_progress is None else lambda text, *_: on_progress(text),
        )
        return await self._runtime.execute(call)

    async def sync(self, *, check: bool = False) -> "SyncReport":
        """Publish the workspace's files. Raises a DefinitionError that names every broken one."""
        return await asyncio.to_thread(self._runtime.sync, check=check)

    async def reload(self) -> bool:
        """Pick up changes to the workspace's files. Says whether there were any."""
        return await asyncio.to_thread(self._runtime.refresh)

    async def logs(
        self,
        *,
        tool: str | None = None,
        agent: str | None = None,
        user_id: str | None = None,
        since: float | None = None,
        limit: int = 50,
    ) -> list["CallRecord"]:
        """Recorded calls, newest first. `since` is in seconds since the epoch."""
        services = self._runtime.services
        return await asyncio.to_thread(
            lambda: services.log.find(tool=tool, agent=agent, user_id=user_id, since=since, limit=limit)
        )
