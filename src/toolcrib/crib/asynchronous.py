"""`AsyncToolcrib`. Each method only translates: the work is the runtime's."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toolcrib.core.call import Call, GeneratedInputs, Proxied, ProxyResult, Result
from toolcrib.core.errors import UsageError
from toolcrib.core.pins import as_pins
from toolcrib.core.selection import Selection, names
from toolcrib.core.tool import PROXY, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.runtime import Runtime

if TYPE_CHECKING:
    from toolcrib.auth.secrets import Secret
    from toolcrib.publishing.sync import SyncReport
    from toolcrib.store.approvals import Approval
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
        /,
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
        search: str | None = None,
        important: bool = False,
        include_deprecated: bool = True,
        toolkit_versions: Versions = None,
        limit: int | None = None,
        for_model: bool = False,
        discovery: bool = False,
    ) -> list[Tool]:
        """The tools that pass every filter given, in order of slug or, with `search`, best first.

        `for_model` adds `read_result` and, where the agent or `discovery` says so, gives the meta tools instead.
        """
        selection = Selection(
            agent=agent,
            user_id=user_id,
            toolkit_versions=self._pins | as_pins(toolkit_versions),
            slugs=names(tool_slugs),
            toolkits=names(toolkit),
            tags=names(tags),
            scopes=names(scopes),
            search=search,
            important=important,
            include_deprecated=include_deprecated,
            limit=limit,
            for_model=for_model or discovery,
            discovery=discovery,
        )
        return await self._runtime.list_tools(selection)

    async def search_tools(
        self,
        query: str,
        limit: int = 5,
        *,
        toolkit: Names = None,
        agent: str | None = None,
        user_id: str | None = None,
    ) -> list[Tool]:
        """The tools for a need in plain words, best first."""
        if not query.strip():
            return []
        return await self.list_tools(toolkit, agent=agent, user_id=user_id, search=query, limit=limit)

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
        text: str | None = None,
        connected_account_id: str | None = None,
        custom_auth_params: Mapping[str, Any] | None = None,
        custom_connection_data: Mapping[str, Any] | None = None,
        capped: bool = False,
        discovery: bool = False,
        dry_run: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> Result:
        """Call a tool. A call that fails is a Result too, with `successful` false.

        `capped` says that a model reads the result, as `agent` does.
        """
        call = Call(
            slug=slug,
            arguments=arguments,
            user_id=user_id,
            agent=agent,
            version=version,
            toolkit_versions=self._pins,
            text=text,
            connected_account_id=connected_account_id,
            custom_auth_params=dict(custom_auth_params or {}) or None,
            custom_connection_data=dict(custom_connection_data or {}) or None,
            capped=capped,
            discovery=discovery,
            dry_run=dry_run,
            progress=None if on_progress is None else lambda text, *_: on_progress(text),
        )
        return await self._runtime.execute(call)

    async def proxy(
        self,
        endpoint: str,
        method: str = "GET",
        toolkit: str | None = None,
        *,
        headers: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        user_id: str | None = None,
        agent: str | None = None,
        connected_account_id: str | None = None,
        custom_connection_data: Mapping[str, Any] | None = None,
    ) -> ProxyResult:
        """Send any request to a toolkit, with its credential. An account names its own toolkit."""
        if not (toolkit or connected_account_id):
            raise UsageError("Say where the request goes, with toolkit= or connected_account_id=.")
        asked = Proxied(
            toolkit=toolkit or "",
            endpoint=endpoint,
            method=method,
            headers=dict(headers or {}),
            query=dict(query or {}),
            body=body,
        )
        call = Call(
            slug=PROXY,
            proxy=asked,
            user_id=user_id,
            agent=agent,
            connected_account_id=connected_account_id,
            custom_connection_data=dict(custom_connection_data or {}) or None,
        )
        return ProxyResult.of(await self._runtime.execute(call))

    async def generate_inputs(
        self,
        slug: str,
        text: str,
        *,
        custom_description: str | None = None,
        system_prompt: str | None = None,
        version: str | None = None,
        agent: str | None = None,
        user_id: str | None = None,
    ) -> GeneratedInputs:
        """Have the configured model write a tool's arguments from plain words. Nothing is called."""
        selection = Selection(agent=agent, user_id=user_id, toolkit_versions=self._pins)
        return await self._runtime.generate_inputs(
            slug, text, version, selection, description=custom_description, system_prompt=system_prompt
        )

    async def set_secret(
        self,
        /,
        name: str,
        value: str | Mapping[str, str],
        type: str = "api-key",
        *,
        user_id: str | None = None,
        expires: str | date | None = None,
        **fields: Any,
    ) -> "Secret":
        """Create or replace a secret. `fields` are the flags of `toolcrib secret set`, such as `header`."""
        from toolcrib.auth.kinds import secret_value

        parsed, services = secret_value(type, value, fields), self._runtime.services
        return await asyncio.to_thread(
            lambda: services.keeper.secrets.set(
                name, parsed, owner=user_id, expires=expires, allow_private=True
            )
        )

    async def list_secrets(self, user_id: str | None = None) -> list["Secret"]:
        """Everyone's or one user's, without their values."""
        services = self._runtime.services
        return await asyncio.to_thread(
            lambda: services.keeper.secrets.list(user_id, everyone=user_id is None)
        )

    async def delete_secret(self, name: str, user_id: str | None = None) -> None:
        await asyncio.to_thread(lambda: self._runtime.services.keeper.secrets.delete(name, user_id))

    async def rotate_key(self) -> int:
        """Encrypt everything under a new key. Gives the number of secrets."""
        return await asyncio.to_thread(lambda: self._runtime.services.vault.rotate())

    async def connect_account(
        self, toolkit: str, user_id: str, key: str, *, alias: str | None = None
    ) -> "Secret":
        """Store a user's own key or token for a toolkit. OAuth takes `toolcrib connect`, or a server."""
        from toolcrib.auth.schemes import key_for

        found, services = self._runtime.catalog.toolkit(toolkit, user_id), self._runtime.services
        return await asyncio.to_thread(
            lambda: services.keeper.accounts.connect(found, user_id, key_for(found, key), alias=alias)
        )

    async def list_accounts(self, user_id: str | None = None, toolkit: Names = None) -> list["Secret"]:
        """Connected accounts, newest first."""
        wanted = {"user_ids": names(user_id) or None, "toolkits": names(toolkit) or None}
        return await asyncio.to_thread(lambda: self._runtime.services.keeper.accounts.list(**wanted))

    async def set_account_enabled(self, id: str, enabled: bool) -> "Secret":
        return await asyncio.to_thread(
            lambda: self._runtime.services.keeper.accounts.set_enabled(id, enabled)
        )

    async def revoke_account(self, id: str) -> "Secret":
        """Erase its key and tokens."""
        return await asyncio.to_thread(lambda: self._runtime.services.keeper.accounts.revoke(id))

    async def list_approvals(self, status: str | None = "pending", *, limit: int = 100) -> list["Approval"]:
        """Calls that wait for a person, newest first."""
        return await asyncio.to_thread(lambda: self._runtime.services.approvals.find(status, limit=limit))

    async def decide_approval(self, id: str, *, approve: bool, by: str) -> "Approval":
        """Record a person's decision. `by` names them in the log."""
        return await asyncio.to_thread(
            lambda: self._runtime.services.approvals.decide(id, approve=approve, by=by)
        )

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
