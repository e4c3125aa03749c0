"""`import`: a description, a server or a database as a toolkit, in memory or in the workspace's files."""

import asyncio
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from toolcrib.app.components import Components
from toolcrib.app.live_catalog import LiveCatalog
from toolcrib.core.errors import ConflictError
from toolcrib.core.principal import Principal
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.policy.identity import need_owner
from toolcrib.publishing.importing import ImportReport, declared_toolkit, import_description
from toolcrib.sources.base import SOURCES, Examined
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

    async def source(
        self,
        principal: Principal,
        kind: str,
        named: str,
        name: str,
        given: Json,
        *,
        user_id: str | None = None,
        publish: bool = True,
    ) -> ImportReport:
        """`named` is what the source `kind` imports: an endpoint, a schema file or a database's URL."""
        from toolcrib.app.secrets import SecretCases
        from toolcrib.publishing.listing import Lister
        from toolcrib.publishing.source_import import import_source, read_file, source_keys

        need_owner(principal, "import into files")
        source, slug, root, parts = SOURCES[kind], name.lower(), self._live.root, self._parts
        subject = source.subject(named, root or Path.cwd())
        folder, settings = await asyncio.to_thread(open_folder, root) if root else (None, Settings())
        key = source.toolkit_key or ""
        declared = await asyncio.to_thread(declared_toolkit, folder, slug, key) if folder else None
        keys, content = source_keys(source, subject, name, given, declared.keys if declared else {}), None
        if subject.file:
            content = await read_file(source, subject.file, HttpClient(lambda: settings, root))

        def examine(toolkit: Toolkit) -> Examined:
            if content is not None:
                return Examined(content)
            found = Lister(parts.database, parts.vault, settings, root).examined(
                toolkit, user_id, subject.login
            )
            if not (subject.login and toolkit.secret):
                return found
            is_own = toolkit.secret in (given.get("secret"), declared and declared.keys.get("secret"))
            if not is_own and parts.resolver.secrets.lookup(toolkit.secret, None):
                raise ConflictError(
                    f"A secret called {toolkit.secret} already exists. "
                    "Name the secret in which to store this login."
                )
            user, password = subject.login
            SecretCases(parts, self._live).set(
                principal, toolkit.secret, "basic", password, {"username": user}
            )
            return found

        report = await asyncio.to_thread(import_source, source, slug, keys, folder, declared, examine)
        return await self._adopt(principal, report, publish)

    async def _adopt(self, principal: Principal, report: ImportReport, publish: bool) -> ImportReport:
        if self._live.root is None:
            self._live.add(report.toolkit, report.blobs)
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
