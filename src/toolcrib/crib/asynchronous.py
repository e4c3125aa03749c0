"""`AsyncToolcrib`. Each method only translates: the work is its backend's."""

import asyncio
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toolcrib.app.app import App
from toolcrib.core.apps import AppChoices, AppInfo
from toolcrib.core.call import (
    BroughtCredential,
    Call,
    GeneratedInputs,
    InputsOnly,
    Proxied,
    ProxyResult,
    Result,
)
from toolcrib.core.checkup import Finding
from toolcrib.core.errors import UsageError
from toolcrib.core.evals import EvalReport
from toolcrib.core.pins import as_pins
from toolcrib.core.principal import as_owner
from toolcrib.core.remedies import SIGN_IN_NEEDED
from toolcrib.core.scope import Scope, with_code_mode
from toolcrib.core.selection import Selection, names
from toolcrib.core.tool import PROXY, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.crib.batch import Asked, in_order
from toolcrib.crib.extras import Extras
from toolcrib.crib.files import Files, Folder
from toolcrib.crib.modifiers import Modifier, Names
from toolcrib.crib.sessions import Session
from toolcrib.crib.trigger_methods import TriggerMethods

if TYPE_CHECKING:
    from toolcrib.core.log_records import AuditRecord, CallRecord
    from toolcrib.core.records import Approval, Secret
    from toolcrib.crib.local import LocalRecords
    from toolcrib.crib.remote import RemoteBackend
    from toolcrib.publishing.importing import ImportReport
    from toolcrib.publishing.sync import SyncReport
    from toolcrib.remote.records import RemoteRecords
    from toolcrib.review.change import Change

logger = logging.getLogger("toolcrib")

Versions = Mapping[str, str] | str | None


def _reported(report: "ImportReport") -> Toolkit:
    for problem in report.mended:
        logger.info("Fixed: %s", problem)
    for problem in (*report.skipped, *report.warnings):
        logger.warning("%s", problem)
    return report.toolkit


class AsyncToolcrib(TriggerMethods):
    """Tools in memory, those of the workspace in a folder, or those of the server at `url`.

    A path given for a file argument is sent only from `upload_dirs`. With `download_dir`, files in results are
    saved there. `timeout` (seconds) and `retries` are for each request to a server.
    """

    def __init__(
        self,
        workspace: Folder | None = None,
        *,
        url: str | None = None,
        api_key: str | None = None,
        toolkit_versions: Versions = None,
        modifiers: Iterable[Modifier] | None = None,
        upload_dirs: Folder | Iterable[Folder] | None = None,
        download_dir: Folder | None = None,
        timeout: float = 300,
        retries: int = 3,
        environment: str | None = None,
    ) -> None:
        self._backend: App | RemoteBackend
        if environment and workspace is None:
            raise UsageError(
                "environment= works only with a workspace. A server's environment is set when the server starts."
            )
        if url is None:
            if api_key is not None or re.match("https?://", str(workspace)):
                raise UsageError("Name a server with url= and its key with api_key=.")
            self._backend = App(None if workspace is None else Path(workspace), environment=environment)
        elif workspace is not None:
            raise UsageError("Give a workspace or a url, not both.")
        else:
            from toolcrib.crib import remote
            from toolcrib.remote.client import Client

            key = api_key or os.environ.get("TOOLCRIB_API_KEY")
            self._backend = remote.RemoteBackend(Client(url, key, timeout=timeout, retries=retries))
        self._pins = as_pins(toolkit_versions)
        self._extras = Extras(self._backend, modifiers, Files(upload_dirs, download_dir))

    @cached_property
    def _records(self) -> "LocalRecords | RemoteRecords":
        if isinstance(self._backend, App):
            from toolcrib.crib.local import LocalRecords

            return LocalRecords(self._backend)
        from toolcrib.remote.records import RemoteRecords

        return RemoteRecords(self._backend.client, self._backend.refresh)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Write what is left of the log, and close connections."""
        await self._backend.close()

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
        return _reported(await self._records.import_openapi(os.fspath(path_or_url), name, keys))

    async def list_apps(self, words: str = "") -> list[AppInfo]:
        """The ready apps, or those that match these words."""
        return await self._records.list_apps(words)

    async def add_app(
        self,
        app: str,
        name: str | None = None,
        *,
        base_url: str | None = None,
        variables: Mapping[str, str] | None = None,
        per_user: bool | None = None,
        oauth: bool | None = None,
    ) -> Toolkit:
        """Add a ready app, such as "github". In a workspace it is written to tools/<name>/ and published."""
        choices = AppChoices(
            base_url=base_url, variables=dict(variables or {}), per_user=per_user, oauth=oauth
        )
        return await self._records.add_app(app, name, choices)

    async def import_graphql(
        self,
        url_or_path: str | os.PathLike[str],
        name: str,
        *,
        base_url: str | None = None,
        headers: Mapping[str, str] | None = None,
        secret: str | None = None,
        per_user: bool = False,
    ) -> Toolkit:
        """Make a toolkit of a GraphQL endpoint, or of a schema file whose endpoint is `base_url`."""
        keys = {"base_url": base_url, "headers": dict(headers or {}), "secret": secret, "per_user": per_user}
        return _reported(await self._records.import_source("graphql", os.fspath(url_or_path), name, keys))

    async def import_sql(
        self,
        url: str,
        name: str,
        *,
        secret: str | None = None,
        per_user: bool = False,
        tables: Sequence[str] = (),
    ) -> Toolkit:
        """Make a toolkit that explores a database, or only its `tables`. A password in `url` is stored as a secret."""
        narrowed = {"tables": [tables] if isinstance(tables, str) else list(tables)} if tables else None
        keys = {"secret": secret, "per_user": per_user, "database": narrowed}
        return _reported(await self._records.import_source("sql", url, name, keys))

    async def import_mcp(
        self,
        url_or_command: str | Sequence[str],
        name: str,
        *,
        headers: Mapping[str, str] | None = None,
        secret: str | None = None,
        env: Mapping[str, str] | None = None,
        trust_hints: bool = False,
        per_user: bool = False,
        list_as: str | None = None,
        show: Callable[[str], None] | None = None,
    ) -> Toolkit:
        """Make a toolkit of another MCP server, which a client's mcp.json may name.

        A Toolcrib server takes only a server that has a URL. If the server asks for OAuth, `show` gets the
        link with which the organization, or the user `list_as`, signs in.
        """
        from toolcrib.publishing.mcp_import import server_keys

        server = {"env": dict(env or {}), "trust_hints": trust_hints, "list_as": list_as}
        given = {"mcp": server, "headers": dict(headers or {}), "secret": secret, "per_user": per_user}
        keys, left_out = server_keys(url_or_command, name, given)
        for problem in left_out:
            logger.warning("%s", problem)
        report = await self._records.import_mcp(name, keys)
        if report.needs_sign_in and show and (list_as or not per_user):
            await self.authorize_account(name.lower(), list_as, show=show)
            report = await self._records.import_mcp(name, keys)
        if report.needs_sign_in:
            logger.warning(
                "%s has no tools yet. %s Call authorize_account, and import it again.", name, SIGN_IN_NEEDED
            )
        return _reported(report)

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
        return self._backend.register(definition, function, keys)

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
        code_mode: bool = False,
        within: Scope | None = None,
        modifiers: Iterable[Modifier] | None = None,
    ) -> list[Tool]:
        """The tools that pass every filter given, in order of slug or, with `search`, best first.

        `for_model` adds `read_result` and, where the agent or `discovery` says so, gives the meta tools instead.
        `code_mode` adds `run_code` to those.
        """
        selection = Selection(
            principal=as_owner("library", user_id, agent, with_code_mode(within, code_mode), discovery),
            toolkit_versions=self._pins | as_pins(toolkit_versions),
            slugs=names(tool_slugs),
            toolkits=names(toolkit),
            tags=names(tags),
            scopes=names(scopes),
            search=search,
            important=important,
            include_deprecated=include_deprecated,
            limit=limit,
            for_model=for_model or discovery or code_mode,
        )
        return await self._extras.shown(await self._backend.list_tools(selection), modifiers)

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
        self,
        slug: str,
        *,
        version: str | None = None,
        agent: str | None = None,
        user_id: str | None = None,
        modifiers: Iterable[Modifier] | None = None,
    ) -> Tool:
        """Raises NotFoundError."""
        call = Call(
            principal=as_owner("library", user_id, agent),
            slug=slug,
            version=version,
            toolkit_versions=self._pins,
        )
        return (await self._extras.shown([await self._backend.get_tool(call)], modifiers))[0]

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
        within: Scope | None = None,
        dry_run: bool = False,
        on_progress: Callable[[str], None] | None = None,
        modifiers: Iterable[Modifier] | None = None,
        dangerously_skip_version_check: bool = False,
    ) -> Result:
        """Call a tool. A call that fails is a Result too, with `successful` false.

        `capped` says that a model reads the result, as `agent` does. With a server, it raises
        VersionRequiredError unless something names a version or the check is skipped.
        """
        call = Call(
            slug=slug,
            arguments=arguments,
            principal=as_owner("library", user_id, agent, within, discovery),
            version=version,
            toolkit_versions=self._pins,
            text=text,
            connected_account_id=connected_account_id,
            brought=BroughtCredential.of(custom_auth_params, custom_connection_data),
            capped=capped,
            dry_run=dry_run,
            progress=None if on_progress is None else lambda text, *_: on_progress(text),
        )
        if not (dangerously_skip_version_check or isinstance(self._backend, App)):
            await self._backend.require_version(call)
        return await self._extras.execute(call, modifiers)

    async def execute_many(
        self,
        /,
        calls: Iterable[Asked],
        concurrency: int = 16,
        *,
        on_result: Callable[[int, Result], None] | None = None,
        **shared: Any,
    ) -> list[Result]:
        """Results in the order of the calls. One that fails, or is misspelt, spoils no other.

        A call is `(slug, arguments)`, or a dict of `execute`'s parameters. `shared` are those for all of them.
        `on_result` is told each call's position and result as it ends.
        """
        return await in_order(self.execute, calls, concurrency, shared, on_result)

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
            raise UsageError("Choose the request's toolkit with toolkit= or connected_account_id=.")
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
            principal=as_owner("library", user_id, agent),
            connected_account_id=connected_account_id,
            brought=BroughtCredential.of(None, custom_connection_data),
        )
        return ProxyResult.of(await self._backend.execute(call))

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
        call = Call(
            principal=as_owner("library", user_id, agent),
            slug=slug,
            text=text,
            inputs_only=InputsOnly(custom_description, system_prompt),
            version=version,
            toolkit_versions=self._pins,
        )
        return GeneratedInputs.of(await self._backend.execute(call))

    async def evaluate(
        self,
        agent: str | None = None,
        cases: Iterable[Mapping[str, Any]] | None = None,
        *,
        use_model: bool = True,
    ) -> EvalReport:
        """Test whether search and the configured model pick the right tools. No tool runs.

        `cases` stand in for the lines of the agent's `evals.yaml`.
        """
        given = None if cases is None else [dict(case) for case in cases]
        if isinstance(self._backend, App):
            return await self._backend.evals.run(as_owner("library", agent=agent), given, use_model=use_model)
        return await self._backend.evaluate(agent, given, use_model=use_model)

    def session(
        self,
        user_id: str | None = None,
        *,
        agent: str | None = None,
        toolkits: Names = None,
        tool_slugs: Names = None,
        tags: Names = None,
        code_mode: bool = False,
    ) -> "Session[AsyncToolcrib]":
        """One user's view, narrowed to these toolkits, tools and tags. It is not awaited."""
        return Session(self, user_id, agent, Scope.of(toolkits, tool_slugs, tags, code_mode))

    async def _session_url(self, user_id: str | None, agent: str | None, within: Scope) -> str:
        if isinstance(self._backend, App):
            raise UsageError("An MCP URL needs a server. Without one, run `toolcrib mcp --discovery`.")
        return await self._backend.session_url(user_id, agent, within)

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
        """Create or replace a secret. `fields` are the flags of `toolcrib secret set`: `header`, `from_` and so on."""
        return await self._records.set_secret(name, value, type, user_id, expires, fields)

    async def list_secrets(self, user_id: str | None = None) -> list["Secret"]:
        """Everyone's or one user's, without their values."""
        return await self._records.list_secrets(user_id)

    async def delete_secret(self, name: str, user_id: str | None = None) -> None:
        await self._records.delete_secret(name, user_id)

    async def rotate_key(self) -> int:
        """Encrypt everything under a new key. Gives the number of secrets."""
        return await self._records.rotate_key()

    async def connect_account(
        self,
        toolkit: str,
        user_id: str | None,
        key: str,
        *,
        alias: str | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> "Secret":
        """Store a user's own key or token for a toolkit, with their values for its variables.

        With None for the user, the account is the organization's.
        """
        return await self._records.connect_account(toolkit, user_id, key, alias, dict(variables or {}))

    async def authorize_account(
        self,
        toolkit: str,
        user_id: str | None = None,
        *,
        show: Callable[[str], None] = print,
        alias: str | None = None,
        variables: Mapping[str, str] | None = None,
        device: bool = False,
        port: int | None = None,
    ) -> "Secret":
        """Connect an account by OAuth, and wait until the user has signed in. With no user it is the organization's.

        `show` gets the link to open or, with `device`, a sentence with the link and the code to type there.
        """
        account = await self._records.authorize_account(
            toolkit, user_id, show, alias, dict(variables or {}), device=device, port=port
        )
        if account.status != "ACTIVE":
            raise UsageError(f"The account was not connected. {account.status_reason}")
        if account.status_reason:
            logger.warning("%s", account.warning)
        return account

    async def list_accounts(self, user_id: str | None = None, toolkit: Names = None) -> list["Secret"]:
        """Connected accounts, newest first."""
        return await self._records.list_accounts(user_id, names(toolkit))

    async def set_account_enabled(self, id: str, enabled: bool) -> "Secret":
        return await self._records.set_account_enabled(id, enabled)

    async def revoke_account(self, id: str) -> "Secret":
        """Erase its key and tokens, and tell its OAuth provider."""
        return await self._records.revoke_account(id)

    async def list_approvals(self, status: str | None = "pending", *, limit: int = 100) -> list["Approval"]:
        """Calls that wait for a person, newest first."""
        return await self._records.list_approvals(status, limit)

    async def decide_approval(
        self, id: str, *, approve: bool, by: str, reason: str | None = None
    ) -> "Approval":
        """Record a person's decision. `by` names them in the log. The `reason` of a denial goes to the model."""
        return await self._records.decide_approval(id, approve, by, reason)

    async def sync(self, *, check: bool = False) -> "SyncReport":
        """Publish the workspace's files. Raises a DefinitionError that names every broken one."""
        return await self._records.sync(check)

    async def review(self, base: str | None = None) -> list["Change"]:
        """How the files differ from what is published, or from the files at the git commit `base`."""
        return await self._records.review(base)

    async def doctor(self, public_url: str | None = None) -> list[Finding]:
        """Check the store, the key, the public URL, each toolkit, and what expires soon. It runs no tool."""
        return await self._records.doctor(public_url)

    async def reload(self) -> bool:
        """Pick up changes to the workspace's files. Says whether there were any. With a server, forget its schemas."""
        return await asyncio.to_thread(self._backend.refresh)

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
        return await self._records.logs(limit, tool=tool, agent=agent, user_id=user_id, since=since)

    async def audit(
        self,
        *,
        actor: str | None = None,
        action: str | None = None,
        target: str | None = None,
        since: float | None = None,
        limit: int = 50,
    ) -> list["AuditRecord"]:
        """Who changed what, newest first."""
        return await self._records.audit(limit, actor=actor, action=action, target=target, since=since)
