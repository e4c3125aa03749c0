"""What the use cases of triggers and events share: which triggers an agent may use."""

from typing import Any

from toolcrib.app.use_cases import UseCases
from toolcrib.core.errors import UsageError
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.principal import Principal
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.trigger import Trigger
from toolcrib.events.context import Context
from toolcrib.people.members import Members
from toolcrib.policy.events import triggers_of, visible_users
from toolcrib.policy.identity import agent_of

Pins = dict[tuple[str, str], Json]


class TriggerAccess(UseCases):
    @property
    def _context(self) -> Context:
        return self._parts.events

    def _enabled_of(self, principal: Principal) -> list[EnabledTrigger]:
        store = self._context.enabled
        users = visible_users(principal)
        return store.find() if users is None else [one for user in users for one in store.find(user_id=user)]

    def _pins(self, principal: Principal) -> Pins | None:
        """For an agent or a session: each trigger that it may use, by toolkit and slug, with its set arguments.

        A bound argument that has no value for this caller is None, which no enabled trigger fits.
        """
        catalog = self._live.get()
        if (agent := agent_of(principal, catalog)) is None and principal.scope is None:
            return None
        fixed, bound = (agent.fixed, agent.bound) if agent else ({}, {})
        return {
            (toolkit.id, trigger.slug.lower()): {
                name: fixed[name] if name in fixed else self._fact(principal, toolkit, bound[name])
                for name in trigger.input_parameters.get("properties", ())
                if name in fixed or name in bound
            }
            for toolkit, trigger in triggers_of(principal, catalog)
        }

    def _with_pins(self, principal: Principal, toolkit: Toolkit, trigger: Trigger, arguments: Any) -> Json:
        if not (pinned := (self._pins(principal) or {}).get((toolkit.id, trigger.slug.lower()))):
            return arguments or {}
        for name, value in pinned.items():
            if value is None or (arguments or {}).get(name, value) != value:
                end = "but has no value for it" if value is None else "so leave it out"
                raise UsageError(f"The agent sets {name} itself, {end}.")
        return (arguments or {}) | pinned

    def _fact(self, principal: Principal, toolkit: Toolkit, fact: str) -> str | None:
        if not (user_id := principal.user_id) or fact == "user_id":
            return user_id
        if fact == "user.email":
            return person.verified_email if (person := Members(self._database).find(user_id)) else None
        accounts = self._parts.resolver.accounts.list(
            user_ids=[user_id], toolkits=[toolkit.id], statuses=["ACTIVE"]
        )
        return accounts[0].variables.get(fact.removeprefix("account.")) if accounts else None
