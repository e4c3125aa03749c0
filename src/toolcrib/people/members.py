"""The people who sign in. A person's name is their `user_id` in calls."""

import time
import unicodedata
from functools import cache
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import ColumnElement, insert, select, update

from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.core.inputs import USER_NAME, user_name
from toolcrib.core.records import SHORTEST_PASSWORD, Key, Person, Role
from toolcrib.store.database import Database
from toolcrib.store.portal_tables import people

LONGEST_PASSWORD = 1000

_hasher = PasswordHasher()


def _comparable(password: str) -> str:
    # Keyboards differ in how they compose an accent.
    return unicodedata.normalize("NFKC", password)


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UsageError(f"A password must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters.")
    return _hasher.hash(_comparable(password))


@cache
def _dummy_hash() -> str:
    return _hasher.hash("")


_COLUMNS = [
    people.c.password.is_not(None).label(name) if name == "has_password" else people.c[name]
    for name in Person.__struct_fields__
]


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Person]:
        return self._find()

    def find(self, name: str) -> Person | None:
        return next(iter(self._find(people.c.name == name)), None) if USER_NAME.fullmatch(name) else None

    def get(self, name: str) -> Person:
        if person := self.find(name):
            return person
        raise NotFoundError(f"There is no member {name[:100]!r}.")

    def with_subject(self, subject: str) -> Person | None:
        return next(iter(self._find(people.c.subject == subject)), None)

    def disabled(self) -> frozenset[str]:
        return frozenset(person.name for person in self._find(~people.c.enabled))

    def named_by(self, key: Key) -> dict[str, Person]:
        """Whoever made the key, and whoever it acts as."""
        return {person.name: person for person in self._find(people.c.name.in_([key.made_by, key.user_id]))}

    def admins(self) -> list[Person]:
        """Those who can sign in."""
        return [p for p in self._find(people.c.role == "admin", people.c.enabled) if p.has_joined]

    def add(self, name: str, role: Role = "member") -> Person:
        name = user_name(name)
        with self._database.transaction() as connection:
            self._database.lock(connection, "people")
            if self.find(name):
                raise ConflictError(f"A member called {name} already exists.")
            row = {"name": name, "role": role, "enabled": True, "epoch": 0, "created_at": time.time()}
            connection.execute(insert(people), row)
            return self.get(name)

    def change(self, name: str, *, sign_out: bool = False, **fields: Any) -> Person:
        """`password` is a hash. The last admin stays one."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "people")
            had_admin = bool(self.admins())
            epoch = people.c.epoch + int(sign_out)
            connection.execute(update(people).filter_by(name=name).values(epoch=epoch, **fields))
            if had_admin and not self.admins():
                raise ConflictError(f"{name} is the only admin. Make someone else an admin first.")
            return self.get(name)

    def with_password(self, name: str, password: str) -> Person | None:
        """It takes as long for a name that nobody has."""
        stored = None
        if USER_NAME.fullmatch(name):
            with self._database.read() as connection:
                stored = connection.scalar(select(people.c.password).filter_by(name=name, enabled=True))
        try:
            _hasher.verify(stored or _dummy_hash(), _comparable(password[: LONGEST_PASSWORD + 1]))
        except (VerificationError, InvalidHashError):
            return None
        return self.get(name) if stored else None

    def _find(self, *where: ColumnElement[bool]) -> list[Person]:
        query = select(*_COLUMNS).where(*where).order_by(people.c.name)
        with self._database.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
        for row in rows:
            row["private_origins"] = tuple((row["private_origins"] or "").split())
        return [Person(**row) for row in rows]
