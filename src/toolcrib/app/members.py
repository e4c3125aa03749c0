"""Inviting members, their roles, and disabling them."""

import builtins
from collections.abc import Iterable
from typing import Any

from toolcrib.app.publishing import Publishing
from toolcrib.app.use_cases import atomic
from toolcrib.core.addresses import address_kind, host_of, origin_of
from toolcrib.core.errors import UsageError
from toolcrib.core.inputs import EMAIL, user_name
from toolcrib.core.keys import checked_url
from toolcrib.core.principal import Principal
from toolcrib.core.records import ROLES, Person, Role
from toolcrib.core.tool import Json
from toolcrib.people.keys import Keys
from toolcrib.people.members import Members
from toolcrib.people.sign_ins import SignIns
from toolcrib.policy.identity import need_admin
from toolcrib.store.approvals import Approvals


class MemberCases(Publishing):
    def _members(self, principal: Principal) -> Members:
        need_admin(principal, "manage members")
        return Members(self._database)

    def list(self, principal: Principal) -> builtins.list[Person]:
        return self._members(principal).all()

    def get(self, principal: Principal, name: str) -> Person:
        return self._members(principal).get(name)

    @atomic
    def invite(self, principal: Principal, name: str, role: str) -> tuple[Person, str]:
        """With the token of their one-time link."""
        person = self._members(principal).add(name, _role(role))
        self._audit(principal, "member.invite", person.name, {"role": person.role}, after=_standing(person))
        return person, SignIns(self._database).link(person)

    @atomic
    def link(self, principal: Principal, name: str, role: str | None = None) -> tuple[Person, str]:
        """The owner's link also lets a disabled member back in and, with a role, invites whoever is new."""
        members, name = self._members(principal), user_name(name)
        before = _standing(members.find(name))
        if role:
            members.change((members.find(name) or members.add(name)).name, role=_role(role))
        person = (
            members.change(members.get(name).name, enabled=True)
            if principal.kind == "owner"
            else members.get(name)
        )
        self._audit(
            principal,
            "member.link",
            name,
            {"role": role} if role else None,
            before=before,
            after=_standing(person),
        )
        return person, SignIns(self._database).link(person)

    @atomic
    def set_role(self, principal: Principal, name: str, role: str) -> None:
        self._change(principal, name, "member.role", {"role": role}, role=_role(role))

    @atomic
    def set_email(self, principal: Principal, name: str, email: str | None) -> None:
        """What `bound` takes as `user.email`."""
        if (email := (email or "").strip() or None) and not EMAIL.fullmatch(email):
            raise UsageError(f"{email[:80]!r} is not an email address.")
        self._change(principal, name, "member.email", email=email)

    def set_private_origins(self, principal: Principal, name: str, urls: Iterable[str]) -> Person:
        """The private addresses that their personal toolkits may reach. The admin sees nothing of those toolkits."""
        need_admin(principal, "allow private addresses")
        origins = tuple(dict.fromkeys(map(_origin, urls)))
        with self._portal.publishing() as catalog:
            lost = set(self.get(principal, name).private_origins) - set(origins)
            person = self._change(principal, name, "member.addresses", private_origins=" ".join(origins))
            self._after(
                principal, self._portal.publish(catalog, self._portal.regrant(name, origins, lost, catalog))
            )
        self._live.refresh()
        return person

    def _change(
        self, principal: Principal, name: str, action: str, detail: Json | None = None, **fields: Any
    ) -> Person:
        before = self.get(principal, name)
        after = self._members(principal).change(name, **fields)
        self._audit(principal, action, name, detail, before=_standing(before), after=_standing(after))
        return after

    @atomic
    def set_enabled(self, principal: Principal, name: str, enabled: bool) -> Person:
        action = "member.enable" if enabled else "member.disable"
        person = self._change(principal, name, action, enabled=enabled, sign_out=not enabled)
        if not enabled:
            theirs = (key for key in Keys(self._database).list() if name in (key.made_by, key.user_id))
            self._revoke_keys(principal, theirs, f"{name} was disabled")
            self._revoke_consents(principal, person=name)
            Approvals(self._database).expire(user_id=name)
        return person


def _standing(person: Person | None) -> Json | None:
    return (
        {name: getattr(person, name) for name in ("role", "enabled", "email", "private_origins")}
        if person
        else None
    )


def _origin(url: str) -> str:
    try:
        origin = origin_of(checked_url(url))
    except ValueError:
        raise UsageError(f"{url[:80]!r} is not an address. Write it as http://10.0.0.5:8080.") from None
    if address_kind(host_of(origin)) == "closed":
        raise UsageError(f"{origin} is a link-local or cloud metadata address, which no toolkit may reach.")
    return origin


def _role(typed: str) -> Role:
    for role in ROLES:
        if role == typed:
            return role
    raise UsageError(f"The role must be one of {', '.join(ROLES)}.")
