"""Calls that wait for a person."""

import builtins
from collections.abc import Iterable
from contextlib import suppress

from toolcrib.app.use_cases import UseCases, actor_of, atomic
from toolcrib.core.errors import ForbiddenError, NotFoundError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import Approval
from toolcrib.policy.identity import agent_of
from toolcrib.policy.records import SELF, decider_of, may_approve, need_approver, sees_approval
from toolcrib.store.approvals import Approvals


class ApprovalCases(UseCases):
    def list(
        self,
        principal: Principal,
        status: str | None,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        limit: int = 100,
    ) -> builtins.list[Approval]:
        """Newest first."""
        need_approver(principal)
        found = Approvals(self._database).find(
            status, agent=agent, user_id=user_id if principal.approver else principal.user_id, limit=limit
        )
        return [approval for approval in found if sees_approval(principal, approval)]

    def get(self, principal: Principal, id: str) -> Approval:
        need_approver(principal)
        if not sees_approval(principal, approval := Approvals(self._database).get(id)):
            raise NotFoundError("There is no such approval of yours.")
        return approval

    def decide(self, principal: Principal, id: str, *, approve: bool, by: str | None = None) -> Approval:
        """`by` names the person for the log, where the principal is not a user."""
        by = (principal.user_id if principal.is_user else by) or actor_of(principal, "terminal")
        catalog = self._live.get()
        with self._database.transaction():
            approval = self.get(principal, id)
            if approve and approval.status == "pending" and not may_approve(principal, approval, by, catalog):
                refusal = ForbiddenError if principal.kind == "person" else UsageError
                raise refusal(
                    f"The agent {approval.agent} does not let users approve their own calls. Ask someone else."
                )
            return self._decide(principal, approval, approve, by, decider_of(principal, approval, by))

    def own(self, principal: Principal, id: str) -> Approval | None:
        """The approval, if the caller's own user may give it."""
        agent = agent_of(principal, self._live.get())
        with suppress(NotFoundError):
            approval = Approvals(self._database).get(id)
            if (
                agent
                and agent.self_approval
                and (approval.agent, approval.user_id) == (agent.id, principal.user_id)
            ):
                return approval
        return None

    @atomic
    def decide_own(self, principal: Principal, id: str, *, approve: bool) -> None:
        """As an MCP client asked its user. If it is gone or decided, the call that follows says so."""
        if (approval := self.own(principal, id)) and approval.status == "pending":
            self._decide(principal, approval, approve, principal.user_id or "the MCP client's user", SELF)

    def _decide(
        self, principal: Principal, approval: Approval, approve: bool, by: str, decider: str | None
    ) -> Approval:
        self._audit(
            principal,
            "approval.approve" if approve else "approval.deny",
            approval.id,
            {"by": by, "tool": approval.tool},
        )
        return Approvals(self._database).decide(approval.id, approve=approve, by=by, decider=decider)

    def expire(self, agents: Iterable[str]) -> None:
        """Those of agents whose files are gone."""
        for agent in agents:
            Approvals(self._database).expire(agent)
