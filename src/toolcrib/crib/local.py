"""Administration in this process, as the workspace's owner. `remote.records` has the same methods."""

import logging
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from datetime import date
from typing import TYPE_CHECKING, Any

from toolcrib.app.app import App
from toolcrib.core.apps import AppChoices, AppInfo
from toolcrib.core.checkup import Finding
from toolcrib.core.log_records import AuditFilter, AuditRecord, CallFilter, CallRecord
from toolcrib.core.principal import as_owner
from toolcrib.core.records import Approval, Secret
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.review.change import Change

if TYPE_CHECKING:
    from toolcrib.publishing.importing import ImportReport
    from toolcrib.publishing.sync import SyncReport

_OWNER = as_owner()


class LocalRecords:
    """Each use case is named inside its thread, since first use loads and opens the store."""

    def __init__(self, app: App) -> None:
        self._app = app

    def import_openapi(self, source: str, name: str, given: Json) -> Awaitable["ImportReport"]:
        return self._app.imports.openapi(_OWNER, source, name, given)

    def import_mcp(self, name: str, given: Json) -> Awaitable["ImportReport"]:
        return self._app.imports.mcp(_OWNER, name, given)

    def import_source(self, kind: str, named: str, name: str, given: Json) -> Awaitable["ImportReport"]:
        return self._app.imports.source(_OWNER, kind, named, name, given)

    async def doctor(self, public_url: str | None) -> list[Finding]:
        return await self._app.doctor.check(_OWNER, public_url and public_url.rstrip("/"))

    async def list_apps(self, words: str) -> list[AppInfo]:
        return await to_thread(lambda: self._app.apps.search(words))

    async def add_app(self, app: str, name: str | None, choices: AppChoices) -> Toolkit:
        added = await to_thread(lambda: self._app.apps.add(_OWNER, app, name, choices))
        for warning in added.warnings:
            logging.getLogger("toolcrib").warning("%s", warning)
        return added.toolkit

    async def sync(self, check: bool) -> "SyncReport":
        return await to_thread(lambda: self._app.workspace.sync(_OWNER, check=check))

    async def review(self, base: str | None) -> list[Change]:
        from toolcrib.publishing.git_base import review_against

        app = self._app
        return (
            await to_thread(
                lambda: (
                    review_against(app.need_workspace(), base, app.environment)
                    if base
                    else app.workspace.review(_OWNER)
                )
            )
        )[0]

    async def set_secret(
        self, name: str, value: Any, type: str, user_id: str | None, expires: str | date | None, fields: Json
    ) -> Secret:
        return await to_thread(
            lambda: self._app.secrets.set(_OWNER, name, type, value, fields, owner=user_id, expires=expires)
        )

    async def list_secrets(self, user_id: str | None) -> list[Secret]:
        return await to_thread(lambda: self._app.secrets.list(_OWNER, user_id))

    async def delete_secret(self, name: str, user_id: str | None) -> None:
        await to_thread(lambda: self._app.secrets.delete(_OWNER, name, user_id))

    async def rotate_key(self) -> int:
        return await to_thread(lambda: self._app.secrets.rotate_key(_OWNER))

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
        from toolcrib.crib.oauth_callback import BrowserFlow

        principal = as_owner(user_id=user_id)
        if not device:
            return await BrowserFlow(self._app, principal, toolkit, show, alias, variables).run(None, port)
        accounts = await to_thread(lambda: self._app.accounts)
        return await accounts.connect_on_device(
            principal,
            toolkit,
            lambda code: show(f"Open {code.url} and enter the code {code.code}"),
            alias=alias,
            variables=variables,
        )

    async def connect_account(
        self, toolkit: str, user_id: str | None, key: str, alias: str | None, variables: Json
    ) -> Secret:
        return await to_thread(
            lambda: (
                self._app.accounts.connect(
                    as_owner(user_id=user_id), toolkit, key=key, alias=alias, variables=variables
                ).account
            )
        )

    async def list_accounts(self, user_id: str | None, toolkits: tuple[str, ...]) -> list[Secret]:
        return await to_thread(
            lambda: self._app.accounts.list(as_owner(user_id=user_id), toolkits=toolkits or None)
        )

    async def set_account_enabled(self, id: str, enabled: bool) -> Secret:
        return await to_thread(lambda: self._app.accounts.set_enabled(_OWNER, id, enabled))

    async def revoke_account(self, id: str) -> Secret:
        return await to_thread(lambda: self._app.accounts.revoke(_OWNER, id))

    async def list_approvals(self, status: str | None, limit: int) -> list[Approval]:
        return await to_thread(lambda: self._app.approvals.list(_OWNER, status, limit=limit))

    async def decide_approval(self, id: str, approve: bool, by: str, reason: str | None) -> Approval:
        return await to_thread(
            lambda: self._app.approvals.decide(_OWNER, id, approve=approve, by=by, reason=reason)
        )

    async def logs(self, limit: int, **wanted: Any) -> list[CallRecord]:
        return await to_thread(lambda: self._app.records.calls(_OWNER, CallFilter(**wanted), limit=limit))

    async def audit(self, limit: int, **wanted: Any) -> list[AuditRecord]:
        return await to_thread(lambda: self._app.records.changes(_OWNER, AuditFilter(**wanted), limit=limit))
