"""A person's consent to one MCP client for one agent, and the tokens that stand for it. Only hashes are stored."""

import re
import time
from secrets import token_hex, token_urlsafe

import msgspec
from sqlalchemy import ColumnElement, delete, insert, select, update

from toolcrib.core.records import Consent
from toolcrib.people.sign_ins import digest
from toolcrib.store.database import Database
from toolcrib.store.portal_tables import consents, people

ACCESS_SECONDS = 3600
IDLE_SECONDS = 30 * 86400  # a consent ends when its client has not refreshed for this long

_TOKEN = re.compile(r"tc[ar]_([0-9a-f]{24})_[\w-]{43}", re.ASCII)


def new_consent_id() -> str:
    return f"con_{token_hex(12)}"


def _holding(token: str, column: str) -> list[ColumnElement[bool]]:
    found = _TOKEN.fullmatch(token)
    return [consents.c.id == f"con_{found[1] if found else ''}", consents.c[column] == digest(token)]


_INFO = [consents.c[name] for name in Consent.__struct_fields__]


class Consents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, consent: Consent) -> tuple[str, str]:
        """Its access token and refresh token."""
        tokens, row = self._fresh(consent.id)
        with self._database.transaction() as connection:
            connection.execute(delete(consents).where(consents.c.expires_at <= time.time()))
            row = msgspec.structs.asdict(consent) | row | {"created_at": time.time()}
            connection.execute(insert(consents), row)
        return tokens

    def renew(self, consent: Consent, refresh_token: str) -> tuple[str, str] | None:
        """New tokens in place of the old. Of any number who race, one gets them."""
        tokens, row = self._fresh(consent.id)
        change = update(consents).where(*_holding(refresh_token, "refresh"))
        with self._database.transaction() as connection:
            done = connection.execute(change.values(spent_refresh=digest(refresh_token), **row))
        return tokens if done.rowcount else None

    def by_access(self, token: str) -> Consent | None:
        found = self._find(*_holding(token, "access"), consents.c.access_until > time.time())
        return found[0] if found else None

    def by_refresh(self, token: str) -> Consent | None:
        """A token that comes a second time may have been stolen, which ends its consent."""
        for consent in self._find(*_holding(token, "spent_refresh")):
            self.revoke(id=consent.id)
        found = self._find(*_holding(token, "refresh"))
        return found[0] if found else None

    def of(self, person: str) -> list[Consent]:
        return self._find(consents.c.person == person)

    def revoke(self, **where: str) -> int:
        with self._database.transaction() as connection:
            return connection.execute(delete(consents).filter_by(**where)).rowcount

    def _fresh(self, id: str) -> tuple[tuple[str, str], dict[str, str | float]]:
        access, refresh = (f"{kind}_{id.removeprefix('con_')}_{token_urlsafe(32)}" for kind in ("tca", "tcr"))
        now = time.time()
        times = {"access_until": now + ACCESS_SECONDS, "expires_at": now + IDLE_SECONDS, "renewed_at": now}
        return (access, refresh), {"access": digest(access), "refresh": digest(refresh), **times}

    def _find(self, *where: ColumnElement[bool]) -> list[Consent]:
        query = (
            select(*_INFO)
            .join(people, people.c.name == consents.c.person)
            .where(*where, people.c.enabled, consents.c.expires_at > time.time())
            .order_by(consents.c.created_at.desc())
        )
        with self._database.read() as connection:
            return [Consent(**row._asdict()) for row in connection.execute(query)]
