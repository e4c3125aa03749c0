"""API keys."""

import builtins
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from toolcrib.app.agents import AgentCases
from toolcrib.app.use_cases import UseCases, actor_of, atomic
from toolcrib.core.agent import Agent
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import Key
from toolcrib.people.keys import Keys
from toolcrib.people.members import Members
from toolcrib.policy.identity import key_guard, need_admin
from toolcrib.policy.records import sees_key
from toolcrib.store.audit import Audit


class KeyCases(UseCases):
    def list(self, principal: Principal) -> builtins.list[Key]:
        """Newest first."""
        need_admin(principal, None if principal.kind == "person" else "list keys")
        return [key for key in Keys(self._database).list() if sees_key(principal, key)]

    def guard(self, principal: Principal, agent: Agent | None, user_id: str | None) -> str | None:
        """Why it would take an admin to make this key."""
        if principal.admin:
            return None
        if (
            principal.kind != "person"
            or agent is None
            or not AgentCases(self._parts, self._live).open(principal, agent.id).can_edit
        ):
            return "create a key for this agent"
        return key_guard(principal.name, agent, user_id)

    def create(
        self,
        principal: Principal,
        name: str,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        **rights: Any,
    ) -> tuple[Key, str]:
        """Its record, and the key itself. `rights` are `admin`, `approver` and `expires`."""
        need_admin(principal, None if principal.kind == "person" else "create a key")
        found = (
            None
            if agent is None
            else self._agent(agent, principal.user_id if principal.kind != "owner" else user_id)
        )
        with self._database.transaction():
            need_admin(principal, self.guard(principal, found, user_id))
            if (person := Members(self._database).find(user_id or "")) and not person.enabled:
                raise ConflictError(f"The member {person.name} is disabled, so no key can act as them.")
            made_by = principal.name if principal.kind == "person" else None
            key, token = Keys(self._database).create(
                name,
                agent=found.id if found else None,
                user_id=user_id,
                made_by=made_by,
                created_by=actor_of(principal),
                **rights,
            )
            expires = key.expires_at and datetime.fromtimestamp(key.expires_at, UTC).isoformat()
            self._audit(
                principal,
                "key.create",
                key.id,
                key.rights,
                name=key.name,
                after=key.rights | {"expires": expires},
            )
        return key, token

    def _agent(self, name: str, user_id: str | None) -> Agent:
        """What is published counts too: the portal's agents, and all of them where there are no files."""
        with suppress(NotFoundError):
            return self._parts.published.catalog(to_run=False).agent(name, user_id)
        return self._live.get().agent(name, user_id)

    @atomic
    def revoke(self, principal: Principal, id_or_name: str) -> Key:
        found = [key for key in self.list(principal) if id_or_name in (key.id, key.name)]
        live = [key for key in found if key.status == "active"] or found[:1]
        if not live:
            raise NotFoundError(f"There is no key {id_or_name[:100]!r}.")
        if len(live) > 1:
            ids = ", ".join(key.id for key in live)
            raise UsageError(f"Several keys are named {id_or_name!r}. Give the id of one: {ids}.")
        return (self._revoke_keys(principal, live) or live)[0]

    def note_refusal(self, token: str, via: str, address: str, repeats: int) -> None:
        """Nothing of a token that we do not know is kept: it may be another service's."""
        key = Keys(self._database).by_token(token)
        why = (
            "unknown"
            if key is None
            else key.status.replace("active", "its creator no longer has permission to use it")
        )
        detail = {"why": why, "address": address} | ({"refused_before_this": repeats} if repeats else {})
        actor = f"key {key.name} ({key.id})" if key else None
        Audit(self._database).add(
            actor, "key.refuse", key.id if key else None, detail, name=key.name if key else None, via=via
        )
