"""A person's consent to an MCP client, from the code to the end of its tokens."""

import builtins
from contextlib import suppress

from msgspec.structs import replace

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.agent import Agent
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.principal import Principal
from toolcrib.core.records import Consent
from toolcrib.people.consents import Consents
from toolcrib.people.members import Members
from toolcrib.policy.identity import agent_named, of_sign_in


class ConsentCases(UseCases):
    @property
    def _consents(self) -> Consents:
        return Consents(self._database)

    def agent_for(self, principal: Principal, name: str) -> Agent | None:
        """The agent at /mcp/<name>, if this person may sign in to it."""
        with suppress(NotFoundError):
            agent = agent_named(name, replace(principal, kind="key"), self._live.get())
            return agent if agent.admits(principal.name) else None
        return None

    def agents_for(self, principal: Principal) -> builtins.list[tuple[str, Agent]]:
        """Those that this person may sign in to, each with its name in a URL."""
        named = ((agent.id, agent) for agent in self._live.get().agents_of(principal.personal_owner))
        return [(name, agent) for name, agent in named if self.agent_for(principal, name) is agent]

    @atomic
    def give(
        self, principal: Principal, agent: str, resource: str, client_id: str, client_name: str
    ) -> Consent:
        if (found := self.agent_for(principal, agent)) is None:
            raise ForbiddenError("You do not have access to this agent.")
        asked = Consent(
            person=principal.name,
            agent=found.id,
            resource=resource,
            client_id=client_id,
            client_name=client_name,
        )
        consent = self._consents.add(asked)
        detail = {"agent": found.id, "client": client_name}
        self._audit(principal, "consent.give", consent.id, detail, name=consent.title, after=consent.summary)
        return consent

    def redeem(self, id: str) -> tuple[str, str] | None:
        return self._consents.redeem(id)

    def by_access(self, token: str) -> Consent | None:
        return self._consents.by_access(token)

    def by_refresh(self, token: str) -> Consent | None:
        """A token that comes a second time, after a short grace, may have been stolen. That ends its consent."""
        if consent := self._consents.by_refresh(token) or self._consents.just_spent(token):
            return consent
        if spent := self._consents.by_refresh(token, spent=True):
            self.end(spent.id)
        return None

    def renew(self, token: str) -> tuple[str, str] | None:
        consent = self.by_refresh(token)
        holds = consent and of_sign_in(consent, Members(self._database).get(consent.person), self._live.get())
        if not (consent and holds):
            return None
        return self._consents.renew(consent, token, self._sign)

    def _sign(self, text: str) -> str:
        return self._parts.vault.sign(text.encode(), "consent tokens")

    def list(self, principal: Principal) -> builtins.list[Consent]:
        return [consent for consent in self._consents.find(person=principal.name) if consent.access_until]

    @atomic
    def revoke(self, principal: Principal, id: str) -> None:
        if not self._revoke_consents(principal, id=id, person=principal.name):
            raise NotFoundError("You have no such client. It may have been revoked already.")

    @atomic
    def end(self, id: str) -> None:
        """For its client, which showed a token or a code."""
        self._revoke_consents("an MCP client", id=id)
