"""Reading the log of calls and the audit trail."""

from typing import Any

from toolcrib.app.use_cases import UseCases
from toolcrib.core.errors import NotFoundError
from toolcrib.core.log_records import AuditRecord, Bucket, CallRecord, ToolStats
from toolcrib.core.principal import Principal
from toolcrib.policy.identity import need_admin
from toolcrib.policy.records import log_user, shown_call
from toolcrib.store.audit import Audit


class RecordCases(UseCases):
    def calls(self, principal: Principal, *, user_id: str | None = None, **filters: Any) -> list[CallRecord]:
        """Newest first."""
        return [
            shown_call(principal, call)
            for call in self._parts.log.find(user_id=log_user(principal, user_id), **filters)
        ]

    def call(self, principal: Principal, id: str) -> CallRecord:
        whose, call = log_user(principal, None), self._parts.log.get(id)
        if call is None or whose not in (None, call.user_id):
            raise NotFoundError(f"The log has no call {id[:80]!r}. It may be older than log_retention_days.")
        return shown_call(principal, call)

    def stats(
        self, principal: Principal, since: float, *, agent: str | None, user_id: str | None
    ) -> list[ToolStats]:
        return self._parts.log.stats(since, agent=agent, user_id=log_user(principal, user_id))

    def series(
        self, principal: Principal, since: float, step: float, *, user_id: str | None, **filters: Any
    ) -> list[Bucket]:
        return self._parts.log.series(since, step, user_id=log_user(principal, user_id), **filters)

    def changes(self, principal: Principal, **filters: Any) -> list[AuditRecord]:
        need_admin(principal, "read the audit trail")
        return Audit(self._database).find(**filters)
