"""Browsers that are signed in, one-time links, and the throttle. All are tickets, which every server sees."""

import hashlib
from secrets import token_urlsafe

import msgspec
from msgspec import Struct

from toolcrib.core.records import Person
from toolcrib.people.members import Members
from toolcrib.store.database import Database
from toolcrib.store.expiring import ExpiringValues

SIGN_IN_SECONDS = 7 * 86400
LINK_SECONDS = 7 * 86400
THROTTLE_SECONDS = 900


class Holder(Struct, frozen=True):
    """Whom a sign-in or a link is for. It lapses when their epoch moves on."""

    name: str | None  # None: whoever becomes the first admin
    epoch: int = 0


def digest(token: str) -> str:
    """Tokens are 256 random bits, so a fast hash is enough to keep them out of the store."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class SignIns:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tickets = ExpiringValues(database)
        self._people = Members(database)

    def begin(self, person: Person) -> str:
        """The cookie's value."""
        return self._issue("sign-in", Holder(person.name, person.epoch), SIGN_IN_SECONDS)

    def person(self, cookie: str) -> Person | None:
        holder = self._holder("sign-in", cookie)
        return self._people.find(holder.name) if holder and holder.name else None

    def end(self, cookie: str) -> None:
        self._tickets.delete("sign-in", digest(cookie))

    def link(self, person: Person | None) -> str:
        """The token of a link that sets the person's password, or with None makes the first admin."""
        holder = Holder(person.name, person.epoch) if person else Holder(None)
        return self._issue("welcome", holder, LINK_SECONDS)

    def invited(self, token: str) -> Holder | None:
        return self._holder("welcome", token)

    def accept(self, token: str, name: str, **credential: str) -> Person | None:
        """Spends the link, and with it every other link and sign-in of that person. None if it is spent."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "people")
            if (holder := self.invited(token)) is None:
                return None
            self._tickets.delete("welcome", digest(token))
            if holder.name:
                return self._people.change(holder.name, sign_out=True, **credential)
            person = self._people.find(name) or self._people.add(name)
            return self._people.change(person.name, sign_out=True, role="admin", enabled=True, **credential)

    def attempt(self, limits: dict[str, int]) -> bool:
        """Counts an attempt under each name, unless one has reached its limit within a quarter of an hour."""
        with self._database.transaction(fsync=False) as connection:
            self._database.lock(connection, "throttle")
            counts = {name: int(self._tickets.get("attempts", digest(name)) or 0) for name in limits}
            if any(counts[name] >= limit for name, limit in limits.items()):
                return False
            for name, count in counts.items():
                self._tickets.put("attempts", digest(name), b"%d" % (count + 1), THROTTLE_SECONDS)
        return True

    def forgive(self, names: list[str]) -> None:
        """Takes back the attempt that succeeded. Earlier failures stand, or one account could clear them."""
        with self._database.transaction(fsync=False) as connection:
            self._database.lock(connection, "throttle")
            for name in names:
                if count := int(self._tickets.get("attempts", digest(name)) or 0):
                    self._tickets.put("attempts", digest(name), b"%d" % (count - 1), THROTTLE_SECONDS)

    def _issue(self, kind: str, holder: Holder, seconds: float) -> str:
        token = token_urlsafe(32)
        self._tickets.put(kind, digest(token), msgspec.json.encode(holder), seconds)
        return token

    def _holder(self, kind: str, token: str) -> Holder | None:
        if (ticket := self._tickets.get(kind, digest(token))) is None:
            return None
        holder = msgspec.json.decode(ticket, type=Holder)
        if holder.name is None:
            return None if self._people.admins() else holder
        person = self._people.find(holder.name)
        return holder if person and person.enabled and person.epoch == holder.epoch else None
