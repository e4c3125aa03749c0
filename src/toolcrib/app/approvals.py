"""Calls that wait for a person."""

import asyncio
import builtins
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice

from msgspec import Struct

from toolcrib.app.use_cases import UseCases, actor_of, atomic
from toolcrib.core.errors import ConflictError, ForbiddenError, NotFoundError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import Approval, Signature
from toolcrib.net.client import HttpClient
from toolcrib.people.members import Members
from toolcrib.pipeline.approval_webhook import ApprovalWebhook
from toolcrib.policy.approvals import (
    SELF,
    Vote,
    allows_self,
    awaited,
    need_approver,
    private_to,
    refusal,
    sees_approval,
    signature_of,
    unmet,
    vote_of,
    votes_of,
)
from toolcrib.policy.identity import agent_of, need_admin, of_person
from toolcrib.store.approvals import Approvals
from toolcrib.store.paused_runs import forget_runs

LONGEST_REASON = 1000


class Standing(Struct, frozen=True):
    """Where a waiting call stands, for one person."""

    refusal: str | None  # why they cannot approve it
    awaited: str  # whose approval it still needs
    has_approver: bool  # whether any member could give that


class ApprovalCases(UseCases):
    @property
    def _approvals(self) -> Approvals:
        return Approvals(self._database)

    def list(
        self,
        principal: Principal,
        status: str | None,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        before: str | None = None,
        limit: int = 100,
    ) -> builtins.list[Approval]:
        """Newest first. `before` is the id of the last one on the page before."""
        need_approver(principal)
        if status != "pending":
            self._parts.log.catch_up()  # for the outcomes
        found = self._approvals.find(
            status,
            agent=agent,
            user_id=user_id,
            before=self.get(principal, before) if before else None,
            concerning=None if principal.approver else principal.user_id,
        )
        return builtins.list(
            islice((approval for approval in found if sees_approval(principal, approval)), limit)
        )

    def get(self, principal: Principal, id: str) -> Approval:
        need_approver(principal)
        if not sees_approval(principal, approval := self._approvals.get(id)):
            raise NotFoundError("There is no such approval among those that you may see.")
        if approval.log_id and not approval.outcome:
            self._parts.log.catch_up()
            return self._approvals.get(id)
        return approval

    def _votes(self, approval: Approval) -> builtins.list[Vote]:
        return builtins.list(
            votes_of(approval, partial(self._parts.principals.decider, catalog=self._live.get()))
        )

    def standings(self, principal: Principal, waiting: Iterable[Approval]) -> builtins.list[Standing]:
        catalog = self._live.get()
        members = [
            of_person(person)
            for person in Members(self._database).all()
            if person.enabled and person.has_joined
        ]

        def standing(approval: Approval) -> Standing:
            earlier = self._votes(approval)
            others = (vote_of(each, approval, each.name) for each in members if sees_approval(each, approval))
            return Standing(
                refusal(approval, vote_of(principal, approval, principal.name), earlier, catalog),
                awaited(unmet(approval, earlier, catalog)),
                not unmet(approval, [*earlier, *others], catalog),
            )

        return [standing(approval) for approval in waiting]

    def decide(
        self,
        principal: Principal,
        id: str,
        *,
        approve: bool,
        by: str | None = None,
        reason: str | None = None,
    ) -> Approval:
        """`by` names the person, where the principal is not a user. The `reason` of a denial goes to the model."""
        by = (principal.user_id if principal.is_user else by) or actor_of(principal, "terminal")
        if (reason := " ".join((reason or "").replace("\0", "").split()) or None) and approve:
            raise UsageError("A reason can be given only when you deny a call.")
        if reason and len(reason) > LONGEST_REASON:
            raise UsageError(f"A reason may have at most {LONGEST_REASON:,} characters.")
        approval = self.get(principal, id)
        yes = (signature_of(principal, approval, by), vote_of(principal, approval, by))
        return self._decide(principal, id, by, yes if approve else None, reason)

    def own(self, principal: Principal, id: str) -> Approval | None:
        """The approval, if the caller's own user may give it."""
        agent = agent_of(principal, catalog := self._live.get())
        with suppress(NotFoundError):
            approval = self._approvals.get(id)
            is_theirs = (approval.agent, approval.user_id) == (agent and agent.id, principal.user_id)
            if (
                is_theirs
                and not unmet(approval, [*self._votes(approval), _own_vote(principal)], catalog)
                and allows_self(approval, catalog)
            ):
                return approval
        return None

    def decide_own(self, principal: Principal, id: str, *, approve: bool) -> None:
        """As an MCP client asked its user. If it is gone or decided, the call that follows says so."""
        vote = _own_vote(principal)
        with suppress(ConflictError):
            if self.own(principal, id):
                self._decide(
                    principal,
                    id,
                    vote.names[0],
                    (Signature(vote.names[0], SELF), vote) if approve else None,
                )

    def _decide(
        self,
        principal: Principal,
        id: str,
        by: str,
        yes: tuple[Signature, Vote] | None,
        reason: str | None = None,
    ) -> Approval:
        catalog = self._live.get()
        with self._database.transaction() as connection:
            approval = self._approvals.pending(connection, id)
            if yes:
                earlier = self._votes(approval)
                if why := refusal(approval, yes[1], earlier, catalog):
                    may_name = principal.admin and not (principal.is_user or yes[1].is_caller)
                    advice = (
                        f" Name the approver with {'--by' if principal.via == 'command' else '`by`'}."
                        * may_name
                    )
                    raise (ForbiddenError if principal.kind == "person" else UsageError)(why + advice)
                is_last = not unmet(approval, [*earlier, yes[1]], catalog)
                decided = self._approvals.sign(connection, approval, yes[0], is_last=is_last)
            else:
                decided = self._approvals.deny(connection, approval, by, reason)
            detail = {"by": by, "tool": approval.tool} | (
                {"reason": reason} if reason and not private_to(approval) else {}
            )
            self._audit(
                principal,
                "approval.approve" if yes else "approval.deny",
                id,
                detail,
                name=f"{approval.tool} for {approval.user_id or approval.agent or 'no user'}",
                before={"status": approval.status},
                after={"status": decided.status},
            )
        if decided.status != "pending" and (webhook := catalog.settings.approval_webhook):
            self._tell(webhook, decided)
        return decided

    @property
    def _webhook(self) -> ApprovalWebhook:
        return ApprovalWebhook(self._approvals, self._parts.vault)

    def _tell(self, webhook: str, approval: Approval) -> None:
        """On a loop of its own, since a command has none and `chat` is inside one."""

        async def tell() -> None:
            http = HttpClient(lambda: self._live.get().settings)
            try:
                await self._webhook.tell(http, webhook, approval)
            finally:
                await http.close()

        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, tell()).result()

    @atomic
    def webhook_secret(self, principal: Principal, *, renew: bool = False) -> str:
        need_admin(principal, "see the secret of the approval webhook")
        if renew:
            self._approvals.renew_webhook_salt()
        self._audit(principal, "approval_webhook.renew" if renew else "approval_webhook.read")
        return self._webhook.secret()

    def expire(self, agents: Iterable[str]) -> None:
        """Those of agents whose files are gone, and the runs that wait for them."""
        for agent in agents:
            self._approvals.expire(agent=agent)
            forget_runs(self._parts.expiring, agent)


def _own_vote(principal: Principal) -> Vote:
    return Vote((principal.user_id or "the MCP client's user",), has_role=False, is_caller=True)
