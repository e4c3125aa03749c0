"""Reading the log of calls and the audit trail."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from toolcrib.app.use_cases import UseCases
from toolcrib.core.errors import NotFoundError
from toolcrib.core.log_records import AuditFilter, AuditRecord, CallFilter, CallRecord, Series, ToolStats
from toolcrib.core.principal import Principal
from toolcrib.policy.approvals import sees_approval
from toolcrib.policy.identity import need_admin
from toolcrib.policy.records import log_user, shown_call
from toolcrib.store.approvals import Approvals
from toolcrib.store.audit import EVERY_CHANGE, Audit
from toolcrib.store.log import EVERY_CALL


def _narrowed(principal: Principal, wanted: CallFilter) -> CallFilter:
    return replace(wanted, user_id=log_user(principal, wanted.user_id))


class RecordCases(UseCases):
    """Lists are newest first. `before` is the id of the last row on the page before."""

    def calls(
        self,
        principal: Principal,
        wanted: CallFilter = EVERY_CALL,
        *,
        before: str | None = None,
        limit: int = 50,
    ) -> list[CallRecord]:
        found = self._parts.log.find(_narrowed(principal, wanted), before=before, limit=limit)
        return [shown_call(principal, call) for call in found]

    def call_pages(self, principal: Principal, wanted: CallFilter) -> Iterator[list[CallRecord]]:
        pages = self._parts.log.pages(_narrowed(principal, wanted))
        return ([shown_call(principal, call) for call in page] for page in pages)

    def call(self, principal: Principal, id: str) -> CallRecord:
        """Whoever could have approved it sees what they were shown then, and how it ended."""
        whose, call = log_user(principal, None), self._parts.log.get(id)
        if call and whose in (None, call.user_id):
            return shown_call(principal, call)
        if call and any(sees_approval(principal, each) for each in Approvals(self._database).find(log_id=id)):
            return replace(shown_call(principal, call), reply=None, result=None, error=None)
        raise NotFoundError(f"The log has no call {id[:80]!r}. It may be older than `log_retention_days`.")

    def calls_inside(
        self, principal: Principal, parents: Sequence[CallRecord], limit: int
    ) -> list[CallRecord]:
        """Oldest first."""
        whose, found = log_user(principal, None), self._parts.log.inside([call.id for call in parents], limit)
        return [shown_call(principal, call) for call in found if whose in (None, call.user_id)]

    def call_values(self, principal: Principal, wanted: CallFilter) -> dict[str, list[str]]:
        return self._parts.log.values(_narrowed(principal, wanted))

    def stats(self, principal: Principal, wanted: CallFilter) -> list[ToolStats]:
        return self._parts.log.stats(_narrowed(principal, wanted))

    def series(self, principal: Principal, wanted: CallFilter, steps: int) -> Series:
        return self._parts.log.series(_narrowed(principal, wanted), steps)

    def _trail(self, principal: Principal) -> Audit:
        need_admin(principal, "read the audit trail")
        return Audit(self._database)

    def changes(
        self,
        principal: Principal,
        wanted: AuditFilter = EVERY_CHANGE,
        *,
        before: int | None = None,
        limit: int = 50,
    ) -> list[AuditRecord]:
        return self._trail(principal).find(wanted, before=before, limit=limit)

    def change_pages(self, principal: Principal, wanted: AuditFilter) -> Iterator[list[AuditRecord]]:
        return self._trail(principal).pages(wanted)

    def change_values(self, principal: Principal) -> dict[str, list[str]]:
        return self._trail(principal).values()
