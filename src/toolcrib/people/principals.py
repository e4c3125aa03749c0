"""From a token or a name to the principal that it stands for today."""

from typing import Any

from toolcrib.core.catalog import Catalog
from toolcrib.core.principal import Principal
from toolcrib.core.records import Consent, Key, Person
from toolcrib.people.consents import Consents
from toolcrib.people.keys import Keys, looks_like_key
from toolcrib.people.members import Members
from toolcrib.policy.identity import of_key, of_person, of_sign_in
from toolcrib.store.database import Database
from toolcrib.store.recent import RecentReads


class Principals:
    def __init__(self, database: Database) -> None:
        self._members, self._keys, self._consents = Members(database), Keys(database), Consents(database)
        self._recent = RecentReads[Any](database)

    async def of_key(self, token: str, catalog: Catalog) -> Principal | None:
        def read() -> tuple[Key, dict[str, Person]] | None:
            return (key, self._members.named_by(key)) if (key := self._keys.by_token(token)) else None

        found = await self._recent.get(token, read) if looks_like_key(token) else None
        return of_key(found[0], found[1], catalog) if found else None

    async def of_sign_in(self, token: str, resource: str, catalog: Catalog) -> Principal | None:
        """A token is good at one URL only."""

        def read() -> tuple[Consent, Person] | None:
            return (
                (consent, self._members.get(consent.person))
                if (consent := self._consents.by_access(token))
                else None
            )

        found = None if looks_like_key(token) else await self._recent.get(("sign-in", token), read)
        return of_sign_in(found[0], found[1], catalog) if found and found[0].resource == resource else None

    async def is_disabled(self, user_id: str) -> bool:
        return user_id in await self._recent.get(None, self._members.disabled)

    async def member(self, user_id: str) -> Person | None:
        person: Person | None = await self._recent.get(
            ("member", user_id), lambda: self._members.find(user_id)
        )
        return person

    def decider(self, reference: str, catalog: Catalog) -> Principal | None:
        """As an approval names them. It blocks."""
        kind, _, name = reference.partition(":")
        if kind == "person":
            return of_person(person) if (person := self._members.find(name)) and person.enabled else None
        return of_key(key, self._members.named_by(key), catalog) if (key := self._keys.by_id(name)) else None
