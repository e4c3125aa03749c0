"""Administering a server: its toolkits, secrets, connected accounts, approvals and log."""

import asyncio
from collections.abc import Callable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

import msgspec

from toolcrib.core.apps import AppChoices, AppInfo
from toolcrib.core.checkup import Finding
from toolcrib.core.errors import ConflictError, Problem, UsageError
from toolcrib.core.log_records import AuditRecord, CallRecord
from toolcrib.core.principal import as_owner
from toolcrib.core.records import PENDING, Approval, Secret
from toolcrib.core.remedies import SIGN_IN_NEEDED
from toolcrib.core.selection import Selection
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.publishing.importing import ImportReport, checked_keys, import_keys, read_source
from toolcrib.publishing.source_import import read_file, source_keys
from toolcrib.publishing.sync import SyncReport
from toolcrib.remote.client import Client, segment
from toolcrib.remote.definitions import Definitions
from toolcrib.review.change import Change
from toolcrib.sources.base import SOURCES

_ACCOUNTS = "/connected_accounts"
POLL_SECONDS = 1


def _connection(user_id: str | None, alias: str | None, variables: Json) -> Json:
    """A server of release 1.0.0 refuses keys that it does not know, so those are sent only when they are used."""
    whose = {"organization": True} if user_id is None else {"user_id": user_id}
    return {**whose, "alias": alias, **({"variables": variables} if variables else {})}


def _account(shown: Json) -> Secret:
    return Secret(
        id=shown["id"],
        name=shown["id"],
        owner=shown["user_id"] or None,
        kind=shown["kind"],
        toolkit=shown["toolkit"]["slug"],
        auth_config_id=shown["auth_config"]["id"] or None,
        alias=shown["alias"],
        status=shown["status"],
        status_reason=shown["status_reason"],
        variables=shown.get("variables", {}),
        created_at=datetime.fromisoformat(shown["created_at"]).timestamp(),
        updated_at=datetime.fromisoformat(shown["updated_at"]).timestamp(),
    )


class RemoteRecords:
    def __init__(self, client: Client, forget: Callable[[], object]) -> None:
        """`forget` drops the definitions that this process remembers."""
        self._client, self._forget = client, forget

    async def import_openapi(self, source: str, name: str, given: Json) -> ImportReport:
        """The description is read here, with what it refers to, so the server opens no path and fetches nothing."""
        keys, http = import_keys(source, name, given), HttpClient(Settings)
        try:
            description = await read_source(source, keys, http)
        finally:
            await http.close()
        documents = {path: msgspec.json.decode(content) for path, content in description.export().items()}
        asked = {"toolkit": keys, "openapi": documents.pop(next(iter(documents))), "referenced": documents}
        return await self._save(name, asked)

    async def import_source(self, kind: str, named: str, name: str, given: Json) -> ImportReport:
        """A file is read here. An endpoint or a database is asked by the server."""
        source = SOURCES[kind]
        subject = source.subject(named, Path.cwd())
        keys = source_keys(source, subject, name, given, {})
        asked: Json = {"toolkit": keys}
        if subject.file:
            asked["schema_file"] = (await read_file(source, subject.file, HttpClient(Settings))).decode()
        if subject.login and (secret := keys.get("secret")):
            if not given.get("secret") and any(each.name == secret for each in await self.list_secrets(None)):
                raise ConflictError(
                    f"A secret called {secret} already exists. Name the secret in which to store this login."
                )
            await self.set_secret(
                secret, subject.login[1], "basic", None, None, {"username": subject.login[0]}
            )
        return await self._save(name, asked)

    async def import_mcp(self, name: str, given: Json) -> ImportReport:
        try:
            return await self._save(name, {"toolkit": checked_keys(name, given)})
        except UsageError as error:
            if SIGN_IN_NEEDED not in str(error):
                raise
            return ImportReport(Toolkit(slug=name.lower(), in_portal=True), [], [], [], needs_sign_in=True)

    async def _save(self, name: str, asked: Json) -> ImportReport:
        self._forget()
        saved = await self._client.ask("PUT", f"/toolkits/{segment(name)}", asked)
        return await self._report(saved, asked["toolkit"].get("secret"))

    async def list_apps(self, words: str) -> list[AppInfo]:
        listed = await self._client.ask("GET", f"/apps?search={segment(words)}" if words else "/apps")
        return msgspec.convert(listed["items"], list[AppInfo])

    async def add_app(self, app: str, name: str | None, choices: AppChoices) -> Toolkit:
        self._forget()
        saved = await self._client.ask(
            "POST", f"/apps/{segment(app)}", msgspec.to_builtins(choices) | {"name": name}
        )
        return (await self._report(saved, saved["toolkit"]["slug"])).toolkit

    async def _report(self, saved: Json, secret: str | None) -> ImportReport:
        shown = saved["toolkit"]
        toolkit = Toolkit(
            slug=shown["slug"],
            name=shown["name"],
            description=shown["meta"]["description"],
            version=shown["meta"]["version"],
            base_url=shown["base_url"] or None,
            secret=secret,
            in_portal=True,
            tools=tuple(
                await Definitions(self._client).list(
                    Selection(principal=as_owner(), toolkits=(shown["slug"],))
                )
            ),
        )
        return ImportReport(toolkit, [], [], [Problem(warning) for warning in saved["warnings"]])

    async def doctor(self, public_url: str | None) -> list[Finding]:
        if public_url:
            raise UsageError("A server checks its own public URL, so leave public_url out.")
        return msgspec.convert((await self._client.ask("GET", "/doctor"))["items"], list[Finding])

    async def sync(self, check: bool) -> SyncReport:
        self._forget()
        return msgspec.convert(await self._client.ask("POST", "/sync", {"check": check}), SyncReport)

    async def review(self, base: str | None) -> list[Change]:
        if base:
            raise UsageError(
                "A server cannot compare with a commit. In the workspace, run: toolcrib diff --base"
            )
        return msgspec.convert((await self._client.ask("GET", "/review"))["changes"], list[Change])

    async def set_secret(
        self, name: str, value: Any, type: str, user_id: str | None, expires: str | date | None, fields: Json
    ) -> Secret:
        hidden = dict(value) if isinstance(value, Mapping) else value
        asked = {"type": type, "value": hidden, "fields": fields, "user_id": user_id, "expires": expires}
        return msgspec.convert(await self._client.ask("PUT", f"/secrets/{segment(name)}", asked), Secret)

    async def list_secrets(self, user_id: str | None) -> list[Secret]:
        return msgspec.convert(await self._client.pages("/secrets", user_id=user_id), list[Secret])

    async def delete_secret(self, name: str, user_id: str | None) -> None:
        await self._client.ask("DELETE", f"/secrets/{segment(name)}", user_id=user_id)

    async def rotate_key(self) -> int:
        raise UsageError(
            "The encryption key cannot be changed over REST. On the server, run: toolcrib secret rotate-key"
        )

    async def connect_account(
        self, toolkit: str, user_id: str | None, key: str, alias: str | None, variables: Json
    ) -> Secret:
        state = {"authScheme": "API_KEY", "val": {"api_key": key}}
        asked = {
            "toolkit_slug": toolkit,
            "connection": _connection(user_id, alias, variables) | {"state": state},
        }
        return await self._get_account((await self._client.ask("POST", _ACCOUNTS, asked))["id"])

    async def authorize_account(
        self,
        toolkit: str,
        user_id: str | None,
        show: Callable[[str], None],
        alias: str | None,
        variables: Json,
        *,
        device: bool,
        port: int | None,
    ) -> Secret:
        if device or port is not None:
            raise UsageError(
                "A server connects accounts through its own page, so it takes no device or port."
            )
        asked = {"toolkit_slug": toolkit} | _connection(user_id, alias, variables)
        link = await self._client.ask("POST", f"{_ACCOUNTS}/link", asked)
        await asyncio.to_thread(show, link["redirect_url"])
        while (account := await self._get_account(link["connected_account_id"])).status in PENDING:
            await asyncio.sleep(POLL_SECONDS)
        return account

    async def _get_account(self, id: str) -> Secret:
        return _account(await self._client.ask("GET", f"{_ACCOUNTS}/{segment(id)}"))

    async def list_accounts(self, user_id: str | None, toolkits: tuple[str, ...]) -> list[Secret]:
        found = await self._client.pages(_ACCOUNTS, user_ids=user_id, toolkit_slugs=toolkits)
        return [_account(shown) for shown in found]

    async def set_account_enabled(self, id: str, enabled: bool) -> Secret:
        await self._client.ask("PATCH", f"{_ACCOUNTS}/{segment(id)}/status", {"enabled": enabled})
        return await self._get_account(id)

    async def revoke_account(self, id: str) -> Secret:
        return _account(await self._client.ask("POST", f"{_ACCOUNTS}/{segment(id)}/revoke"))

    async def list_approvals(self, status: str | None, limit: int) -> list[Approval]:
        return msgspec.convert(
            await self._client.pages("/approvals", limit, status=status or "all"), list[Approval]
        )

    async def decide_approval(self, id: str, approve: bool, by: str, reason: str | None) -> Approval:
        path = f"/approvals/{segment(id)}/{'approve' if approve else 'deny'}"
        return msgspec.convert(
            await self._client.ask("POST", path, {"by": by} | ({"reason": reason} if reason else {})),
            Approval,
        )

    async def logs(self, limit: int, **wanted: Any) -> list[CallRecord]:
        return msgspec.convert(await self._client.pages("/logs", limit, **wanted), list[CallRecord])

    async def audit(self, limit: int, **wanted: Any) -> list[AuditRecord]:
        return msgspec.convert(await self._client.pages("/audit", limit, **wanted), list[AuditRecord])
