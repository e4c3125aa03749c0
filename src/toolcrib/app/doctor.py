"""`doctor`: checks an installation, and says what to do about each fault. It runs no tool."""

import asyncio
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from toolcrib.app.components import shared_store_url
from toolcrib.app.use_cases import UseCases
from toolcrib.core.addresses import AddressRule, address_kind, host_of, origin_of
from toolcrib.core.call import Call
from toolcrib.core.catalog import Catalog
from toolcrib.core.checkup import Finding, expiry
from toolcrib.core.errors import CallError, ToolcribError
from toolcrib.core.http import Request
from toolcrib.core.principal import Principal
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.access import Access
from toolcrib.credentials.checking import try_credential
from toolcrib.people.keys import Keys
from toolcrib.policy.identity import need_admin
from toolcrib.sources.base import SOURCES
from toolcrib.workspace.folder import Folder

SECONDS = 10  # for each server to answer
AT_ONCE = 16


class _Reached(NamedTuple):
    message: str
    warnings: Sequence[str] = ()


class DoctorCases(UseCases):
    async def check(self, principal: Principal, public_url: str | None) -> list[Finding]:
        """Members' personal toolkits, secrets and keys are left out."""
        need_admin(principal, "check the installation")
        findings = await asyncio.to_thread(lambda: list(self._basic_checks(principal)))
        if any(each.status == "failed" for each in findings):
            return findings  # all else would fail for the same reason
        places = asyncio.Semaphore(AT_ONCE)

        async def of(toolkit: Toolkit) -> list[Finding]:
            async with places:
                return await self._toolkit(principal, toolkit)

        toolkits = [each for each in (await asyncio.to_thread(self._catalog)).toolkits_of(None) if each.tools]
        for found in await asyncio.gather(self._public_url(public_url), *map(of, toolkits)):
            findings += found
        return findings + await asyncio.to_thread(lambda: list(self._expiring()))

    def _catalog(self) -> Catalog:
        """Beside a shared store there may be no files, and what counts is what its servers run."""
        return self._parts.published.catalog(to_run=False) if shared_store_url() else self._live.get()

    def _basic_checks(self, principal: Principal) -> Iterator[Finding]:
        subject = "store"
        try:
            with self._database.transaction() as connection:
                connection.exec_driver_sql("UPDATE state SET value = value WHERE 1 = 0")
            yield Finding("ok", subject, f"{self._database.name} is up to date and writable.")
            subject = "encryption key"
            self._parts.vault.check()
            yield Finding("ok", subject, "The key decrypts the stored secrets.")
            subject = "tools"
            catalog = self._catalog()
            yield Finding("ok", subject, f"The catalog loads. Tools in it: {len(catalog.view()):,}.")
        except ToolcribError as error:
            yield Finding("failed", subject, str(error))
            return
        if principal.kind == "owner" and self._live.root and Folder(self._live.root).paths:
            yield from self._unpublished(principal)

    def _unpublished(self, principal: Principal) -> Iterator[Finding]:
        from toolcrib.app.workspace import WorkspaceCases

        files = WorkspaceCases(self._parts, self._live)
        try:
            if files.is_published() and files.review(principal)[0]:
                message = (
                    "The files differ from what is published. "
                    "Review them with `toolcrib diff`, then run `toolcrib sync`."
                )
                yield Finding("warning", "files", message)
        except ToolcribError as error:
            yield Finding("warning", "files", f"The files cannot be published until this is fixed: {error}")

    async def _public_url(self, url: str | None) -> list[Finding]:
        if not url:
            message = (
                "No public URL is set, so links use the host name of each request. "
                "Behind a proxy, set --public-url."
            )
            return [Finding("ok", "public URL", message)]
        origins, deadline = (origin_of(url),), time.monotonic() + SECONDS
        request, issuer = Request("GET", f"{url}/.well-known/oauth-authorization-server"), None
        try:
            reply = await self._parts.http.send(request, AddressRule(origins, origins), deadline=deadline)
        except CallError as error:
            return [
                Finding("failed", "public URL", f"{error} Check that the server and its proxy are running.")
            ]
        with suppress(msgspec.DecodeError):
            issuer = msgspec.json.decode(reply.body, type=dict).get("issuer")
        if issuer != url:
            said = (
                f"The server at this URL reports its public URL as {str(issuer)[:200]}."
                if issuer
                else f"The URL answers with status {reply.status}."
            )
            advice = f"Check the proxy, and start the server with --public-url {url}."
            return [Finding("failed", "public URL", f"{said} {advice}")]
        if url.startswith("http:") and address_kind(host_of(origins[0])) != "private":
            return [
                Finding("warning", "public URL", f"{url} sends keys and passwords unencrypted. Use HTTPS.")
            ]
        return [
            Finding("ok", "public URL", f"{url} reaches a Toolcrib server that is configured with this URL.")
        ]

    async def _toolkit(self, principal: Principal, toolkit: Toolkit) -> list[Finding]:
        subject, access = f"toolkit {toolkit.slug}", None
        call = Call(principal=replace(principal, user_id=None), slug="")
        try:
            if not toolkit.per_user:
                access = await Access.open(self._parts.resolver, toolkit, call)
            reached = await self._reached(toolkit, access)
        except CallError as error:
            return [Finding("failed", subject, access.masker.text(str(error)) if access else str(error))]
        said = "Each user has their own account." if toolkit.per_user else "The toolkit's credential is set."
        found = [
            Finding("ok", subject, " ".join(filter(None, ("" if toolkit.no_auth else said, reached.message))))
        ]
        return (found if found[0].message else []) + [
            Finding("warning", subject, each) for each in reached.warnings
        ]

    async def _reached(self, toolkit: Toolkit, access: Access | None) -> _Reached:
        source, deadline = SOURCES[toolkit.source_name], time.monotonic() + SECONDS
        if source.has_settings and access:
            examined = await source.examine(toolkit, access, self._live.root, deadline)
            return _Reached("The server accepts the connection.", examined.warnings)
        if toolkit.connect_check and access:
            verdict = await try_credential(access, toolkit)
            if verdict.is_refusal:
                command = f"toolcrib connect {toolkit.slug}{' --key' * (not toolkit.uses_oauth)}"
                advice = f"Replace its secret, or connect again: {command}"
                raise CallError(f"The service refuses the toolkit's credential. {verdict.fault} {advice}")
            if verdict.fault:
                return _Reached("", [f"The toolkit's credential could not be checked. {verdict.fault}"])
            return _Reached("The service accepts it.")
        if toolkit.mcp and toolkit.mcp.command:
            program = toolkit.mcp.command[0]
            if "/" not in program and not shutil.which(program):
                raise CallError(f"The program {program} is not on PATH. Install it.")
            return _Reached("")
        url = (toolkit.mcp and toolkit.mcp.url) or toolkit.base_url or ""
        if not url or "{" in toolkit.base_origin:  # each account has a server of its own
            return _Reached("")
        # Any answer will do. The request has no credential, and asks for nothing that could have an effect.
        request, rule = (
            Request("OPTIONS", origin := origin_of(url)),
            AddressRule(toolkit.origins, toolkit.private_origins),
        )
        http = self._parts.http.presenting(access.certificate) if access else self._parts.http
        try:
            await http.send(request, rule, deadline=deadline, follows_redirects=False)
        except CallError as error:
            raise CallError(f"{error} Check the toolkit's URL and the network.") from None
        return _Reached(f"{origin} answers.")

    def _expiring(self) -> Iterator[Finding]:
        now, resolver = time.time(), self._parts.resolver
        for secret in resolver.secrets.list():
            yield from expiry(
                f"secret {secret.name}", secret.expires_at, now, "Store a new value under the same name."
            )
        for key in Keys(self._database).list():
            if key.status == "active" and key.owner is None:
                yield from expiry(
                    f"key {key.name}", key.expires_at, now, "Create a new key for the program that uses it."
                )
        shared = [each.id for each in self._catalog().toolkits_of(None)]
        accounts = resolver.accounts.list(toolkits=shared, statuses=["EXPIRED"])
        for toolkit, count in sorted(Counter(each.toolkit or "" for each in accounts).items()):
            message = f"Accounts that have expired: {count:,}. Their users must connect again."
            yield Finding("warning", f"toolkit {toolkit}", message)
