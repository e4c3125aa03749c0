"""Asks MCP servers for their tools. What they answer is kept in a file, from which the toolkit is compiled."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toolcrib.core.call import Call
from toolcrib.core.errors import CallError
from toolcrib.core.settings import Settings
from toolcrib.core.toolkit import McpServer, Toolkit
from toolcrib.credentials.access import Access
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.vault import Vault
from toolcrib.net.client import HttpClient
from toolcrib.net.faults import MAY_HAVE_ACTED
from toolcrib.store.database import Database
from toolcrib.workspace.declarations import Declarations
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.operations import listing_path
from toolcrib.workspace.toolkits import configured, merge_declarations


class Lister:
    """It blocks, on a loop of its own, so any thread may use it."""

    def __init__(self, database: Database, vault: Vault, settings: Settings, root: Path | None) -> None:
        self._database, self._vault, self._settings, self._root = database, vault, settings, root

    def listing(self, toolkit: Toolkit, user_id: str | None = None) -> bytes:
        """The content of the toolkit's listing file. Raises CallError."""
        if isinstance(found := self._listings([(toolkit, user_id)])[0], CallError):
            raise found
        return found

    def has_account(self, toolkit: Toolkit, user_id: str) -> bool:
        accounts = Accounts(Secrets(self._database, self._vault))
        return bool(accounts.list(user_ids=[user_id], toolkits=[toolkit.id]))

    def stage(self, folder: Folder, found: Declarations, *, again: bool) -> None:
        """Lists the servers that the files declare: all, or those never listed. One that fails keeps its file."""
        declared = [
            toolkit
            for toolkit in merge_declarations(Declarations(toolkits=found.toolkits))
            if toolkit.keys.get("mcp") and (again or not folder.exists(listing_path(toolkit)))
        ]
        asked = [(configured(Toolkit(slug=d.slug), d.keys), d.keys["mcp"].get("list_as")) for d in declared]
        for toolkit, listing in zip(declared, self._listings(asked) if asked else (), strict=True):
            if not isinstance(listing, CallError):
                folder.stage(listing_path(toolkit), listing)
                continue
            kept = " Those last read are kept." if folder.exists(listing_path(toolkit)) else ""
            message = f"the tools of {toolkit.slug} could not be read. {listing}{kept}"
            found.warnings.append(toolkit.location.problem(message, "mcp"))

    def _listings(self, asked: Sequence[tuple[Toolkit, str | None]]) -> list[bytes | CallError]:
        async def read_all() -> list[bytes | CallError]:
            keeper = CredentialResolver(self._database, self._vault, HttpClient(self._settings))
            try:
                return await asyncio.gather(*(self._read(keeper, *one) for one in asked))
            finally:
                await keeper.close()
                await keeper.http.close()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, read_all()).result()

    async def _read(
        self, keeper: CredentialResolver, toolkit: Toolkit, user_id: str | None
    ) -> bytes | CallError:
        from toolcrib.sources.mcp.servers import read_listing
        from toolcrib.sources.mcp.target import target_of

        server, is_nobody = toolkit.mcp or McpServer(), toolkit.per_user and not user_id
        if is_nobody:  # many servers list their tools for anyone
            headers = {name: value for name, value in toolkit.headers.items() if "${secret." not in value}
            toolkit = replace(toolkit, per_user=False, secret=None, oauth=None, headers=headers)
            server = replace(server, env={n: v for n, v in server.env.items() if "${secret." not in v})
        try:
            access = await Access.open(keeper, toolkit, Call(slug="", user_id=user_id))
            deadline = time.monotonic() + self._settings.timeout
            listing = await read_listing(target_of(server, access, self._root, deadline))
        except CallError as error:
            advice = " To list them with someone's account, name that user in `list_as`." if is_nobody else ""
            return CallError(f"{error}{advice}".replace(MAY_HAVE_ACTED, ""), error.code)
        return msgspec.json.format(msgspec.json.encode(listing), indent=2) + b"\n"
