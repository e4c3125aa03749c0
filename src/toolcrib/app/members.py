"""Inviting members, their roles, and disabling them."""

import builtins

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.errors import UsageError
from toolcrib.core.inputs import user_name
from toolcrib.core.principal import Principal
from toolcrib.core.records import ROLES, Person, Role
from toolcrib.people.keys import Keys
from toolcrib.people.members import Members
from toolcrib.people.sign_ins import SignIns
from toolcrib.policy.identity import need_admin


class MemberCases(UseCases):
    def _members(self, principal: Principal) -> Members:
        need_admin(principal, "manage members")
        return Members(self._database)

    def list(self, principal: Principal) -> builtins.list[Person]:
        return self._members(principal).all()

    @atomic
    def invite(self, principal: Principal, name: str, role: str) -> tuple[Person, str]:
        """With the token of their one-time link."""
        person = self._members(principal).add(name, _role(role))
        self._audit(principal, "member.invite", person.name, {"role": person.role})
        return person, SignIns(self._database).link(person)

    @atomic
    def link(self, principal: Principal, name: str, role: str | None = None) -> tuple[Person, str]:
        """The owner's link also lets a disabled member back in and, with a role, invites whoever is new."""
        members, name = self._members(principal), user_name(name)
        if role:
            members.change((members.find(name) or members.add(name)).name, role=_role(role))
        person = (
            members.change(members.get(name).name, enabled=True)
            if principal.kind == "owner"
            else members.get(name)
        )
        self._audit(principal, "member.link", name, {"role": role} if role else None)
        return person, SignIns(self._database).link(person)

    @atomic
    def set_role(self, principal: Principal, name: str, role: str) -> None:
        self._members(principal).change(name, role=_role(role))
        self._audit(principal, "member.role", name, {"role": role})

    @atomic
    def set_enabled(self, principal: Principal, name: str, enabled: bool) -> None:
        self._members(principal).change(name, enabled=enabled, sign_out=not enabled)
        self._audit(principal, "member.enable" if enabled else "member.disable", name)
        if not enabled:
            theirs = (key for key in Keys(self._database).list() if name in (key.made_by, key.user_id))
            self._revoke_keys(principal, theirs, f"{name} was disabled")
            self._revoke_consents(principal, person=name)


def _role(typed: str) -> Role:
    for role in ROLES:
        if role == typed:
            return role
    raise UsageError(f"A role is one of {', '.join(ROLES)}.")
