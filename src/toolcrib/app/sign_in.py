"""Signing in to the portal: by password, by a one-time link, or as a company's provider says."""

import time

from toolcrib.app.rechecks import PROVIDER
from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.errors import AuthenticationError, ForbiddenError, NotFoundError, UsageError
from toolcrib.core.inputs import EMAIL, USER_NAME
from toolcrib.core.records import Person, Role
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.core.wildcards import matches
from toolcrib.credentials.kinds.oauth import OAuthClient
from toolcrib.credentials.kinds.static import Basic
from toolcrib.people.members import Members, hash_password
from toolcrib.people.sign_ins import SignIns
from toolcrib.policy.identity import of_person
from toolcrib.store.audit import Audit

# Wrong passwords in a quarter of an hour. The first is low, and lets no stranger lock a person out.
FROM_ONE_ADDRESS_FOR_ONE_NAME = 10
FOR_ONE_NAME = 100
FROM_ONE_ADDRESS = 200
SPENT_LINK = "This link has been used, or has expired. Ask an admin for a new one."


class TooManyAttemptsError(UsageError):
    pass


class SignInCases(UseCases):
    """Whatever signs someone in ends the browser's `cookie`, which may have been planted, and gives a new one."""

    def person(self, cookie: str) -> Person | None:
        return SignIns(self._database).person(cookie)

    def is_member(self, name: str | None) -> bool:
        return Members(self._database).find(name or "") is not None

    def has_admin(self) -> bool:
        return bool(Members(self._database).admins())

    def first_admin_link(self) -> str | None:
        """The token of a link that makes the first admin, for as long as there can be none otherwise."""
        settings = self._live.get().settings
        is_settled = self.has_admin() or (settings.sign_in_issuer and settings.sign_in_admins)
        return None if is_settled else SignIns(self._database).link(None)

    def invited(self, token: str) -> str | None:
        """Whom the link is for. None is whoever becomes the first admin."""
        if (grantee := SignIns(self._database).invited(token)) is None:
            raise NotFoundError(SPENT_LINK)
        return grantee.name

    def attempt(self, limits: dict[str, int]) -> bool:
        return SignIns(self._database).attempt(limits)

    def _verified(self, name: str, password: str, address: str) -> Person:
        known = Members(self._database).find(name)
        whose = f"{name} {known.epoch if known else 0}"  # a new password starts a new count
        limits = {
            f"pair {address} {whose}": FROM_ONE_ADDRESS_FOR_ONE_NAME,
            f"name {whose}": FOR_ONE_NAME,
            f"address {address}": FROM_ONE_ADDRESS,
        }
        if not self.attempt(limits):
            raise TooManyAttemptsError("Too many wrong passwords. Try again in 15 minutes.")
        if (person := Members(self._database).with_password(name, password)) is None:
            # A name that nobody has may be a password in the wrong field.
            why = "unknown name" if known is None else "wrong password" if known.enabled else "disabled"
            self._refused(known.name if known else None, why, address)
            raise AuthenticationError("The user name or the password is wrong.")
        SignIns(self._database).forgive(list(limits))
        return person

    def _refused(self, name: str | None, why: str, address: str | None = None) -> None:
        detail = {"why": why} | ({"address": address} if address else {})
        Audit(self._database).add(name, "member.refuse", name, detail, via="portal")

    def with_password(self, name: str, password: str, address: str, cookie: str) -> str:
        return self._begin(
            self._verified(name, password, address), cookie, {"with": "password", "address": address}
        )

    def with_link(self, token: str, name: str, password: str, cookie: str) -> str:
        hashed = hash_password(password)
        with self._database.transaction():
            person = self._accept(token, name, password=hashed)
            self._revoke_consents(
                of_person(person), person=person.name
            )  # whoever had the old password may hold one
            return self._begin(person, cookie, {"with": "link"})

    def with_identity(self, subject: str, name: str, email: str | None, link: str, cookie: str) -> str:
        """`email` is an address that the provider has verified."""
        try:
            with self._database.transaction():
                person = self._identified(subject, name.lower(), link)
                if email and email != person.email and EMAIL.fullmatch(email):
                    Members(self._database).change(person.name, email=email)
                    before, after = {"email": person.email}, {"email": email}
                    self._audit(PROVIDER, "member.email", person.name, before=before, after=after)
                return self._begin(person, cookie, {"with": "company"})
        except ForbiddenError as error:
            self._refused(name.lower()[:100], str(error))
            raise

    def change_password(
        self, name: str, current: str, password: str, address: str, cookie: str, *, end_clients: bool
    ) -> str:
        """It signs their other browsers out."""
        self._verified(name, current, address)
        hashed = hash_password(password)
        with self._database.transaction():
            person = Members(self._database).change(name, password=hashed, sign_out=True)
            if end_clients:
                self._revoke_consents(of_person(person), person=name)
            return self._begin(person, cookie, {"address": address}, "member.password")

    def sign_out(self, cookie: str) -> None:
        SignIns(self._database).end(cookie)

    def provider_client(self) -> tuple[str, str]:
        """Our client id and secret at the company's provider."""
        name, stored = self._live.get().settings.sign_in_secret, self._parts.resolver.secrets
        match (
            stored.open(found) if (found := stored.lookup(name, None)) and found.status == "ACTIVE" else None
        ):
            case Basic(username=id, password=secret) | OAuthClient(client_id=id, client_secret=secret):
                return id, secret
        command = f"toolcrib secret set {name} --type basic --username CLIENT_ID"
        raise UsageError(
            "The client secret for company sign-in is missing or has expired. "
            f"An operator can set it with: {command}"
        )

    @atomic
    def _begin(self, person: Person, cookie: str, detail: Json, action: str = "member.sign_in") -> str:
        self.sign_out(cookie)
        self._audit(person.name, action, person.name, detail)
        return SignIns(self._database).begin(
            Members(self._database).change(person.name, signed_in_at=time.time())
        )

    def _accept(self, token: str, name: str, **credential: str) -> Person:
        if (person := SignIns(self._database).accept(token, name, **credential)) is None:
            raise NotFoundError(SPENT_LINK)
        self._audit(person.name, "member.join", person.name, {"role": person.role})
        return person

    def _identified(self, subject: str, name: str, link: str) -> Person:
        """A name can change hands at the provider, so it never opens an account that is here already. A link does."""
        people, sign_ins = Members(self._database), SignIns(self._database)
        known = people.with_subject(subject)
        if link and (grantee := sign_ins.invited(link)):
            if known and grantee.name not in (None, known.name):
                raise ForbiddenError(
                    f"You are already a member, as {known.name}. This link is for {grantee.name}."
                )
            if grantee.name or known or USER_NAME.fullmatch(name):
                joined = sign_ins.accept(link, known.name if known else name, subject=subject)
                if joined:
                    return joined
        elif link:
            raise NotFoundError(SPENT_LINK)
        if known and known.enabled:
            return known
        if known:
            raise ForbiddenError("Your account here is disabled. Ask an admin.")
        if not USER_NAME.fullmatch(name):
            raise ForbiddenError(
                "Your provider gave no user name or verified address that can be used. Ask for an invitation."
            )
        if people.find(name):
            raise ForbiddenError(
                f"A member called {name} already exists. If that is you, ask an admin for a sign-in link."
            )
        if (role := _first_role(name, self._live.get().settings)) is None:
            raise ForbiddenError(f"{name} is not a member here. Ask an admin for an invitation.")
        self._audit(name, "member.join", name, {"role": role})
        return people.change(people.add(name, role).name, subject=subject)


def _first_role(name: str, settings: Settings) -> Role | None:
    lists: dict[Role, tuple[str, ...]] = {
        "admin": settings.sign_in_admins,
        "approver": settings.sign_in_approvers,
        "member": settings.sign_in_members,
    }
    return next((role for role, patterns in lists.items() if matches(patterns, name)), None)
