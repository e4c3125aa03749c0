"""Whether the company's provider still knows the members who signed in through it."""

import time

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.credentials.grants import Token
from toolcrib.people.members import Members

PROVIDER = "the sign-in provider"  # as the audit trail calls it
RETRY_SECONDS = 60
_NOT_DUE = "company-recheck"  # a member has such a value until they are due
_UNTIL_NEXT_SIGN_IN = 20 * 365 * 86400


def _token_id(name: str) -> str:
    return f"member:{name}"


class RecheckCases(UseCases):
    @property
    def _interval(self) -> float:
        return self._live.get().settings.sign_in_recheck_minutes * 60

    def _confirmed(self, name: str, refresh_token: str | None) -> None:
        with self._database.transaction():
            if refresh_token:  # Google gives one only at the first sign-in
                self._parts.resolver.tokens.keep(_token_id(name), Token("", refresh_token))
            self._parts.expiring.put(_NOT_DUE, name, b"%f" % time.time(), self._interval)

    def note_sign_in(self, subject: str, refresh_token: str | None) -> None:
        if person := Members(self._database).with_subject(subject):
            self._confirmed(person.name, refresh_token)

    def due(self) -> list[str]:
        waiting, since = set(self._parts.expiring.ids(_NOT_DUE)), time.time() - self._interval
        return [
            person.name
            for person in Members(self._database).all()
            if person.subject
            and person.enabled
            and person.name not in waiting
            and (person.signed_in_at or 0) <= since
        ]

    def claim(self, name: str) -> bool:
        """Of several servers, one gets True. If it has no answer within a minute, the member is due again."""
        return self._parts.expiring.claim(_NOT_DUE, name, b"", min(RETRY_SECONDS, max(self._interval, 5)))

    def refresh_token(self, name: str) -> str | None:
        token = self._parts.resolver.tokens.stored(_token_id(name))
        return token.refresh if token else None

    @atomic
    def settle(self, name: str, refresh_token: str | None) -> None:
        """With no token the member is signed out everywhere, and gets back in only through the provider."""
        if self._parts.expiring.get(_NOT_DUE, name):  # they have signed in meanwhile
            return
        if refresh_token:
            self._confirmed(name, refresh_token)
            return
        Members(self._database).change(name, sign_out=True)
        self._revoke_consents(PROVIDER, person=name)
        self._parts.resolver.tokens.keep(_token_id(name), None)
        self._parts.expiring.put(_NOT_DUE, name, b"signed out", _UNTIL_NEXT_SIGN_IN)
        self._audit(PROVIDER, "member.sign_out", name, "The provider no longer confirms this member.")
