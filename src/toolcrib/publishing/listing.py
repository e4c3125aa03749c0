"""Asks toolkits' servers for their tools. What they answer is kept in a file, from which the toolkit is compiled."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toolcrib.core.call import Call
from toolcrib.core.errors import CallError, DefinitionError, UsageError
from toolcrib.core.http import CREDENTIAL_NAME
from toolcrib.core.principal import Principal, as_owner
from toolcrib.core.remedies import SignInNeededError
from toolcrib.core.settings import Settings
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.credentials.kinds.static import Basic
from toolcrib.credentials.resolver import CredentialResolver
from toolcrib.credentials.vault import Vault
from toolcrib.net.client import HttpClient
from toolcrib.net.faults import MAY_HAVE_ACTED
from toolcrib.sources.base import SOURCES, Examined, source_in
from toolcrib.store.database import Database
from toolcrib.workspace.declarations import Declarations
from toolcrib.workspace.environments import Overrides, overridden, with_variables
from toolcrib.workspace.folder import Folder
from toolcrib.workspace.operations import listing_path
from toolcrib.workspace.toolkits import configured, merge_declarations


class Lister:
    """It blocks, on a loop of its own, so any thread may use it."""

    def __init__(
        self,
        database: Database,
        vault: Vault,
        settings: Settings,
        root: Path | None,
        reader: Principal | None = None,
    ) -> None:
        """`reader` is whoever will read an error, if not the workspace's owner."""
        self._resolver = CredentialResolver(database, vault, HttpClient(lambda: settings, root))
        self._settings, self._root, self._reader = settings, root, reader or as_owner()

    def listing(self, toolkit: Toolkit, user_id: str | None = None) -> bytes:
        """The content of the toolkit's listing file. Raises CallError."""
        if not isinstance(found := self._listings([(toolkit, user_id)])[0], CallError):
            return found
        raise SignInNeededError() if self._wants_sign_in(toolkit, found) else found

    def examined(
        self, toolkit: Toolkit, user_id: str | None = None, login: tuple[str, str] | None = None
    ) -> Examined:
        """What the server of a source that is not listed says at an import. Raises CallError.

        A `login` is used in place of the toolkit's credential, so that a wrong one is never stored.
        """
        source = SOURCES[toolkit.source_name]
        is_nobody = toolkit.per_user and not (user_id or login)

        async def ask(resolver: CredentialResolver) -> Examined:
            call, deadline = self._call(user_id), time.monotonic() + self._settings.timeout
            if login:
                access = Access(resolver, toolkit, call, Basic(*login).credential(None))
            else:
                access = await Access.open(resolver, _for_nobody(toolkit) if is_nobody else toolkit, call)
            try:
                return await source.examine(toolkit, access, self._root, deadline)
            except CallError as error:
                if (
                    is_nobody and error.code == "credential"
                ):  # it is there, and waits for its users' own logins
                    return Examined()
                raise CallError(
                    access.masker.text(str(error)).replace(MAY_HAVE_ACTED, ""), error.code
                ) from None

        return self._resolver.blocking(ask)

    def _call(self, user_id: str | None) -> Call:
        return Call(principal=replace(self._reader, user_id=user_id), slug="")

    def _wants_sign_in(self, toolkit: Toolkit, failure: CallError) -> bool:
        is_refused = failure.data.get("status_code") == 401 or failure.code == "not_connected"
        if not (toolkit.mcp and toolkit.mcp.url) or toolkit.uses_oauth:
            return bool(toolkit.mcp and toolkit.uses_oauth) and is_refused
        has_own = toolkit.secret or any(map(CREDENTIAL_NAME.search, toolkit.headers))
        if has_own or not is_refused:
            return False
        from toolcrib.credentials.discovery import offers_oauth

        try:
            return self._resolver.blocking(lambda own: offers_oauth(own.http, toolkit))
        except UsageError as error:
            raise CallError(f"{failure} {error}", "address_refused") from None

    def stage(self, folder: Folder, found: Declarations, overrides: Overrides, *, again: bool) -> None:
        """Lists the servers that the files declare: all, or those never listed. One that fails keeps its file."""
        wanted, asked = [], []
        for declared in merge_declarations(Declarations(toolkits=found.toolkits)):
            with suppress(DefinitionError):  # compiling names the line
                keys = with_variables(overridden(declared.keys, overrides.get(declared.slug, {})))
                source, settings = source_in(keys)
                if (
                    source
                    and source.is_listed
                    and (again or not folder.exists(listing_path(declared, source)))
                ):
                    wanted.append((declared, source.toolkit_key or "", listing_path(declared, source)))
                    asked.append((configured(Toolkit(slug=declared.slug), keys), settings.get("list_as")))
        for (declared, key, path), listing in zip(
            wanted, self._listings(asked) if asked else (), strict=True
        ):
            if isinstance(listing, CallError):
                kept = " The tools that were last read are kept." if folder.exists(path) else ""
                found.warnings.append(
                    declared.location.problem(
                        f"the tools of {declared.slug} could not be read. {listing}{kept}", key
                    )
                )
            else:
                folder.stage(path, listing)

    def _listings(self, asked: Sequence[tuple[Toolkit, str | None]]) -> list[bytes | CallError]:
        async def read_all(resolver: CredentialResolver) -> list[bytes | CallError]:
            return await asyncio.gather(*(self._read(resolver, *one) for one in asked))

        return self._resolver.blocking(read_all)

    async def _read(
        self, resolver: CredentialResolver, toolkit: Toolkit, user_id: str | None
    ) -> bytes | CallError:
        if is_nobody := toolkit.per_user and not user_id:  # many servers list their tools for anyone
            toolkit = _for_nobody(toolkit)
        try:
            access = await Access.open(resolver, toolkit, self._call(user_id))
            deadline = time.monotonic() + self._settings.timeout
            listing = await SOURCES[toolkit.source_name].fetch(toolkit, access, self._root, deadline)
        except CallError as error:
            advice = (
                " To list them with someone's account, name that user in `list_as`."
                if is_nobody and not toolkit.in_portal
                else ""
            )
            return CallError(f"{error}{advice}".replace(MAY_HAVE_ACTED, ""), error.code, error.data)
        return msgspec.json.format(msgspec.json.encode(access.masker.data(listing)), indent=2) + b"\n"


def _for_nobody(toolkit: Toolkit) -> Toolkit:
    server = toolkit.mcp and replace(toolkit.mcp, env=_without_secrets(toolkit.mcp.env), oauth=False)
    headers = _without_secrets(toolkit.headers)
    return replace(toolkit, per_user=False, secret=None, oauth=None, headers=headers, mcp=server)


def _without_secrets(templates: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in templates.items() if "${secret." not in value}
