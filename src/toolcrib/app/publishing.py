"""What every publication does: whatever was granted to an agent or toolkit that is gone goes with it."""

import time
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from msgspec import Struct, to_builtins

from toolcrib.app.use_cases import UseCases
from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Document, DocumentKind
from toolcrib.core.errors import NotFoundError, Problem
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.principal import Principal
from toolcrib.core.records import TOOLKIT_DELETED
from toolcrib.core.toolkit import Toolkit
from toolcrib.people.keys import Keys
from toolcrib.pipeline.kept import KeptResults
from toolcrib.policy.authoring import check_author
from toolcrib.policy.events import definition_of
from toolcrib.publishing.portal import PortalCatalog, Publication
from toolcrib.review.catalogs import review
from toolcrib.review.pending import need_confirmation
from toolcrib.store.approvals import Approvals
from toolcrib.store.enabled_triggers import EnabledTriggers
from toolcrib.store.events import Events
from toolcrib.store.paused_runs import forget_runs
from toolcrib.store.rates import forget_agent

T = TypeVar("T", Agent, Toolkit)

# A template that is switched off is no part of the tool. It waits as door state, under "TOOLKIT SLUG".
SET_ASIDE = "template"
SET_ASIDE_SECONDS = 365 * 86400


class Saved(Struct, frozen=True):
    id: str
    version: str = ""  # of a toolkit
    warnings: list[Problem] = []


class Editable(Struct, Generic[T], frozen=True):
    """An agent or a toolkit, as a principal may change it."""

    subject: T
    stored: Document | None  # the portal's copy, even where files have taken over
    guard: str | None  # what this principal would need an admin for

    @property
    def document(self) -> Document | None:
        """None where it comes from files."""
        return self.stored if self.subject.in_portal else None

    @property
    def is_shadowing(self) -> bool:
        return self.stored is not None and not self.subject.in_portal

    @property
    def can_edit(self) -> bool:
        return self.document is not None and self.guard is None


class Publishing(UseCases):
    @property
    def _portal(self) -> PortalCatalog:
        return PortalCatalog(self._parts.published)

    def document(self, principal: Principal, kind: DocumentKind, id: str) -> Document | None:
        check_author(principal, id)
        return self._portal.documents.get(kind, id)

    def _deletable(self, principal: Principal, kind: DocumentKind, id: str) -> Document:
        if (stored := self.document(principal, kind, id)) is None:
            raise NotFoundError(
                f"The portal has no {kind} {id[:80]!r}. If it comes from files, delete it in the files."
            )
        return stored

    def _review(
        self,
        principal: Principal,
        confirmed: str | None,
        before: Catalog,
        changed: Mapping[str, Toolkit | None],
        *,
        notes: Iterable[str] = (),
        fresh: Mapping[str, bytes] | None = None,
        content: str = "",
    ) -> None:
        """In the publication's transaction, which a ReviewNeeded undoes. With None, nobody asked for a review."""
        if confirmed is not None:
            after = self._portal.preview(before, changed, fresh or {})
            viewer = principal.personal_owner
            need_confirmation(confirmed, review(before, after), notes, (before, after), viewer, content)

    def _after(
        self, principal: Principal, publication: Publication, *, is_sync: bool = False
    ) -> list[Problem]:
        """In the publication's transaction. Gives a warning for each kind of thing that it ended."""
        before, after, database = publication.before, publication.after, self._database
        for id in publication.reguarded:
            was, now = (
                {"require_approval": to_builtins(agent.require_approval)}
                if (agent := each.agents.get(id)) and not agent.owner
                else None
                for each in (before, after)
            )
            self._audit(
                principal,
                "agent.change",
                id,
                "Its approval rule was updated for a renamed tool.",
                before=was,
                after=now,
            )
        # What is new in the portal starts with nothing. Only a sync knows of all that files define.
        agents = before.agents.keys() ^ after.agents.keys()
        toolkits = before.toolkits.keys() - after.toolkits.keys()
        if is_sync:
            agents |= {key.agent for key in Keys(database).list() if key.agent and key.revoked_at is None}
            agents = (agents | Approvals(database).live_agents()) - after.agents.keys()
            toolkits |= self._parts.resolver.accounts.toolkit_ids() - after.toolkits.keys()
            toolkits -= {document.id for document in self._portal.documents.all("toolkit")}
        notes = self._follow_triggers(principal, before, after, is_sync=is_sync)
        notes += [self._end_agent(principal, id) for id in sorted(agents)]
        notes += [self._end_toolkit(principal, id) for id in sorted(toolkits)]
        return [Problem(note) for note in notes if note]

    def _follow_triggers(
        self, principal: Principal, before: Catalog, after: Catalog, *, is_sync: bool
    ) -> list[str | None]:
        store, ended = EnabledTriggers(self._database), []
        for one in store.find(enabled=True):
            was, now = definition_of(one, before), definition_of(one, after)
            if (was or is_sync) and not now:
                self._end_trigger(principal, one, "Its trigger was removed or renamed.")
                ended.append(one.trigger)
            elif is_sync and one.agent and one.agent not in after.agents:
                self._end_trigger(principal, one, "The agent that enabled it was deleted.")
            elif now and now[1].poll and not (was and was[1].poll == now[1].poll):
                store.change(one.id, next_poll_at=time.time())
        advice = "If the service still has its webhook, remove the webhook there."
        return [f"The trigger {slug} was removed, so it is disabled. {advice}" for slug in sorted(set(ended))]

    def _end_trigger(self, principal: Principal, one: EnabledTrigger, why: str) -> None:
        EnabledTriggers(self._database).switch_off(one.id, error=why)
        self._audit_trigger(principal, "trigger.disable", one, enabled=False, why=why)

    def _end_agent(self, principal: Principal, id: str) -> str | None:
        for one in EnabledTriggers(self._database).find(agent=id, enabled=True):
            self._end_trigger(principal, one, "The agent that enabled it was deleted.")
        Events(self._database).forget(agent=id)
        Approvals(self._database).expire(agent=id)
        forget_agent(self._database, id)
        KeptResults(self._parts.expiring).forget_agent(id)
        forget_runs(self._parts.expiring, id)
        self._revoke_consents(principal, agent=id)
        keys = self._revoke_keys(
            principal,
            (key for key in Keys(self._database).list() if key.agent == id),
            f"the agent {id} was deleted",
        )
        return (
            f"The agent {id} was removed, so its keys are revoked: {', '.join(key.name for key in keys)}."
            if keys
            else None
        )

    def _end_toolkit(self, principal: Principal, id: str, *, erase_accounts: bool = False) -> str | None:
        """Accounts are only disabled unless someone asked for more, since a file can go missing by accident."""
        accounts, configs = self._parts.resolver.accounts, self._parts.auth_configs
        self._parts.published.store.retire(id)
        for one in EnabledTriggers(self._database).find(toolkit=id, enabled=True):
            self._end_trigger(principal, one, "Its toolkit was deleted.")
        Events(self._database).forget(toolkit=id)
        Approvals(self._database).expire(toolkit=id)
        for name in (name for name in self._parts.expiring.ids(SET_ASIDE) if name.startswith(f"{id} ")):
            self._parts.expiring.delete(SET_ASIDE, name)
        theirs = [
            each
            for each in accounts.list(toolkits=[id])
            if erase_accounts or each.status_reason != TOOLKIT_DELETED
        ]
        for account in theirs:
            if erase_accounts:
                accounts.delete(account.id)
            else:
                accounts.suspend(account, TOOLKIT_DELETED)
            action, now = (
                ("account.delete", None) if erase_accounts else ("account.disable", accounts.get(account.id))
            )
            self._audit_account(principal, action, account, now, TOOLKIT_DELETED)
        for config in (config for config in configs.list() if config.toolkit == id):
            configs.delete(config.id)
            self._audit_config(principal, "auth_config.delete", config, None, TOOLKIT_DELETED)
        return f"The toolkit {id} was removed, so its connected accounts are disabled." if theirs else None
