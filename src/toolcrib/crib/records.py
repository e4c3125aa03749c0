"""What this process's own store keeps. `remote.records` has the same methods."""

from asyncio import to_thread
from datetime import date
from typing import Any

from toolcrib.core.log_records import CallRecord
from toolcrib.core.records import Approval, Secret
from toolcrib.core.tool import Json
from toolcrib.credentials.kinds import secret_value
from toolcrib.credentials.schemes import key_for
from toolcrib.runtime import Runtime
from toolcrib.store.audit import local_actor


class LocalRecords:
    """Each service is named inside its thread, since first use opens the store."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._services = runtime.services

    async def _audit(self, action: str, target: str | None, detail: Any = None) -> None:
        await to_thread(lambda: self._services.audit.add(local_actor(), action, target, detail))

    async def set_secret(
        self, name: str, value: Any, type: str, user_id: str | None, expires: str | date | None, fields: Json
    ) -> Secret:
        parsed = secret_value(type, value, fields)
        secret = await to_thread(
            lambda: self._services.keeper.secrets.set(
                name, parsed, owner=user_id, expires=expires, allow_private=True
            )
        )
        await self._audit("secret.set", name, {"kind": secret.kind, "user_id": user_id})
        return secret

    async def list_secrets(self, user_id: str | None) -> list[Secret]:
        return await to_thread(lambda: self._services.keeper.secrets.list(user_id, everyone=user_id is None))

    async def delete_secret(self, name: str, user_id: str | None) -> None:
        await to_thread(lambda: self._services.keeper.secrets.delete(name, user_id))
        await self._audit("secret.delete", name, {"user_id": user_id})

    async def rotate_key(self) -> int:
        count = await to_thread(lambda: self._services.vault.rotate())
        await self._audit("secret.rotate", None)
        return count

    async def connect_account(self, toolkit: str, user_id: str, key: str, alias: str | None) -> Secret:
        found = self._runtime.catalog.toolkit(toolkit, user_id)
        account = await to_thread(
            lambda: self._services.keeper.accounts.connect(found, user_id, key_for(found, key), alias=alias)
        )
        await self._audit("account.create", account.id, {"toolkit": found.id, "user_id": user_id})
        return account

    async def list_accounts(self, user_id: str | None, toolkits: tuple[str, ...]) -> list[Secret]:
        users = [user_id] if user_id else None
        return await to_thread(
            lambda: self._services.keeper.accounts.list(user_ids=users, toolkits=toolkits or None)
        )

    async def set_account_enabled(self, id: str, enabled: bool) -> Secret:
        account = await to_thread(lambda: self._services.keeper.accounts.set_enabled(id, enabled))
        await self._audit("account.enable" if enabled else "account.disable", id)
        return account

    async def revoke_account(self, id: str) -> Secret:
        account = await to_thread(lambda: self._services.keeper.accounts.revoke(id))
        await self._audit("account.revoke", id)
        return account

    async def list_approvals(self, status: str | None, limit: int) -> list[Approval]:
        return await to_thread(lambda: self._services.approvals.find(status, limit=limit))

    async def decide_approval(self, id: str, approve: bool, by: str) -> Approval:
        return await to_thread(lambda: self._services.approvals.decide(id, approve=approve, by=by))

    async def logs(self, limit: int, **wanted: Any) -> list[CallRecord]:
        return await to_thread(lambda: self._services.log.find(limit=limit, **wanted))
