"""Agents that are written in the portal or over REST. `revision` is the one last seen, or 0 for a new one."""

from typing import Any

from toolcrib.app.audited import audited
from toolcrib.app.publishing import Editable, Publishing, Saved
from toolcrib.app.use_cases import actor_of
from toolcrib.core.agent import Agent
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Document, Draft
from toolcrib.core.errors import ConflictError, NotFoundError
from toolcrib.core.principal import Principal
from toolcrib.core.toolkit import scoped
from toolcrib.people.keys import Keys
from toolcrib.policy.authoring import agent_guard, check_author, refuse_approvers_of_personal
from toolcrib.policy.identity import need_admin
from toolcrib.publishing.portal import refuse_stale
from toolcrib.publishing.portal_compiler import compile_agent


class AgentCases(Publishing):
    def open(self, principal: Principal, id: str) -> Editable[Agent]:
        stored, catalog = self.document(principal, "agent", id), self._live.get()
        if (agent := catalog.agents.get(id)) is None:
            raise NotFoundError(f"There is no agent {id.rpartition('/')[2][:80]!r}.")
        return Editable(agent, stored, _guard(principal, stored, catalog) if agent.in_portal else None)

    def save(
        self,
        principal: Principal,
        slug: str,
        file: Any,
        *,
        owner: str | None = None,
        revision: int | None = 0,
        action: str = "agent.save",
        confirmed: str | None = None,
    ) -> Saved:
        """With no revision, it replaces whatever is there."""
        check_author(principal, id := scoped(owner, slug))
        with self._portal.publishing() as catalog:
            stored, available = (
                self._portal.documents.get("agent", id),
                catalog.available_to(Agent(slug="", owner=owner)),
            )
            # Saving an entry grants the tool that has its name today.
            deleted = (
                {slug: was for slug, was in stored.draft.deleted_tools.items() if slug not in available}
                if stored
                else {}
            )
            draft = Draft(file={} if file is None else file, by_admin=principal.admin, deleted_tools=deleted)
            agent, warnings = compile_agent(slug, owner, draft, catalog, is_new=stored is None)
            refuse_approvers_of_personal(owner, agent.require_approval)
            revision = refuse_stale("agent", slug, stored, revision)
            for other in catalog.agents_of(owner):
                if other.slug.lower() == slug.lower() and (
                    stored is None or (other.id == id and not other.in_portal)
                ):
                    raise ConflictError(f"An agent called {slug} already exists. Choose another name.")
            need_admin(principal, _guard(principal, stored, catalog))
            need_admin(principal, agent_guard(agent, draft, catalog))
            self._portal.documents.put("agent", id, owner, draft, revision + 1, actor_of(principal))
            self._review(principal, confirmed, catalog, {}, notes=map(str, warnings))
            self._audit(
                principal,
                action,
                id,
                before=audited(stored.draft if stored else None, owner),
                after=audited(draft, owner),
            )
            self._after(principal, self._portal.publish(catalog))
        self._live.refresh()
        return Saved(id, warnings=warnings)

    def delete(self, principal: Principal, id: str, *, confirmed: str | None = None) -> None:
        with self._portal.publishing() as catalog:
            stored = self._deletable(principal, "agent", id)
            need_admin(principal, _guard(principal, stored, catalog))
            self._portal.documents.delete("agent", id)
            is_live = id in catalog.agents and catalog.agents[id].in_portal
            keys = sum(key.agent == id and key.revoked_at is None for key in Keys(self._database).list())
            notes = [f"Its keys ({keys}) and its sign-ins are revoked."] * is_live
            self._review(principal, confirmed, catalog, {}, notes=notes)
            self._audit(principal, "agent.delete", id, before=audited(stored.draft, stored.owner))
            self._after(principal, self._portal.publish(catalog))
        self._live.refresh()


def _guard(principal: Principal, stored: Document | None, catalog: Catalog) -> str | None:
    if principal.admin or stored is None:
        return None
    agent = compile_agent(stored.slug, stored.owner, stored.draft)[0]
    if not stored.draft.by_admin:  # it has lost whatever a member may not give
        agent = catalog.agents.get(stored.id, agent)
    return agent_guard(agent, stored.draft, catalog)
