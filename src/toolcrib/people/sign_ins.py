"""Browsers that are signed in, one-time links, and the throttle. Every server sees them."""

from secrets import token_urlsafe

import msgspec
from msgspec import Struct

from toolcrib.core.inputs import digest
from toolcrib.core.records import SIGN_IN_SECONDS, Person
from toolcrib.people.members import Members
from toolcrib.store.database import Database
from toolcrib.store.expiring import ExpiringValues

LINK_SECONDS = 7 * 86400
THROTTLE_SECONDS = 900
_NEWEST_LINK = "newest link"
_LIFETIMES = {"sign-in": SIGN_IN_SECONDS, "welcome": LINK_SECONDS}


class Grantee(Struct, frozen=True):
    """Whom a sign-in or a link is for. It lapses when their epoch moves on."""

    name: str | None  # None: whoever becomes the first admin
    epoch: int = 0


class SignIns:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._values = ExpiringValues(database)
        self._members = Members(database)

    def begin(self, person: Person) -> str:
        """The cookie's value."""
        return self._issue("sign-in", Grantee(person.name, person.epoch))

    def person(self, cookie: str) -> Person | None:
        grantee = self._grantee("sign-in", cookie)
        return self._members.find(grantee.name) if grantee and grantee.name else None

    def end(self, cookie: str) -> None:
        self._values.delete("sign-in", digest(cookie))

    def link(self, person: Person | None) -> str:
        """The token of a link that sets the person's password, or with None makes the first admin."""
        token = self._issue("welcome", Grantee(person.name, person.epoch) if person else Grantee(None))
        if person:  # their earlier links end
            self._values.put(_NEWEST_LINK, person.name, digest(token).encode(), LINK_SECONDS)
        return token

    def invited(self, token: str) -> Grantee | None:
        grantee = self._grantee("welcome", token)
        newest = self._values.get(_NEWEST_LINK, grantee.name) if grantee and grantee.name else None
        return grantee if newest in (None, digest(token).encode()) else None

    def accept(self, token: str, name: str, **credential: str) -> Person | None:
        """Spends the link, and with it every other link and sign-in of that person. None if it is spent."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "people")
            if (grantee := self.invited(token)) is None:
                return None
            self._values.delete("welcome", digest(token))
            if grantee.name:
                return self._members.change(grantee.name, sign_out=True, **credential)
            person = self._members.find(name) or self._members.add(name)
            return self._members.change(person.name, sign_out=True, role="admin", enabled=True, **credential)

    def attempt(self, limits: dict[str, int]) -> bool:
        """Counts an attempt under each name, unless one has reached its limit within a quarter of an hour."""
        with self._database.transaction(fsync=False) as connection:
            self._database.lock(connection, "throttle")
            counts = {name: self._attempts(name) for name in limits}
            if any(counts[name] >= limit for name, limit in limits.items()):
                return False
            for name, count in counts.items():
                self._values.put("attempts", digest(name), b"%d" % (count + 1), THROTTLE_SECONDS)
        return True

    def forgive(self, names: list[str]) -> None:
        """Takes back the attempt that succeeded. Earlier failures stand, or one account could clear them."""
        with self._database.transaction(fsync=False) as connection:
            self._database.lock(connection, "throttle")
            for name in names:
                if count := self._attempts(name):
                    self._values.put("attempts", digest(name), b"%d" % (count - 1), THROTTLE_SECONDS)

    def _attempts(self, name: str) -> int:
        return int(self._values.get("attempts", digest(name), THROTTLE_SECONDS) or 0)

    def _issue(self, kind: str, grantee: Grantee) -> str:
        token = token_urlsafe(32)
        self._values.put(kind, digest(token), msgspec.json.encode(grantee), _LIFETIMES[kind])
        return token

    def _grantee(self, kind: str, token: str) -> Grantee | None:
        if (stored := self._values.get(kind, digest(token), _LIFETIMES[kind])) is None:
            return None
        grantee = msgspec.json.decode(stored, type=Grantee)
        if grantee.name is None:
            return None if self._members.admins() else grantee
        person = self._members.find(grantee.name)
        return grantee if person and person.enabled and person.epoch == grantee.epoch else None
