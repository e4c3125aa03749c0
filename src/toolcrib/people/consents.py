"""A person's consent to one MCP client for one agent, and the tokens that stand for it. Only hashes are stored."""

import re
import time
from collections.abc import Callable
from secrets import token_hex, token_urlsafe

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, delete, insert, select, update

from toolcrib.core.clock import latest_end
from toolcrib.core.inputs import digest
from toolcrib.core.records import ACCESS_SECONDS, CODE_SECONDS, Consent
from toolcrib.store.database import Database
from toolcrib.store.portal_tables import consents

IDLE_SECONDS = 30 * 86400  # a consent ends when its client has not refreshed for this long
GRACE_SECONDS = 30  # in which a spent refresh token gets the same answer again, for clients that share one

_TOKEN = re.compile(r"tc[ar]_([0-9a-f]{24})_[\w-]{43}", re.ASCII)


def _holding(token: str, column: str) -> list[ColumnElement[bool]]:
    found = _TOKEN.fullmatch(token)
    return [consents.c.id == f"con_{found[1] if found else ''}", consents.c[column] == digest(token)]


_INFO = [consents.c[name] for name in Consent.__struct_fields__]


class Consents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, consent: Consent) -> Consent:
        """It has no tokens until its client redeems the code."""
        now = time.time()
        consent = replace(
            consent, id=f"con_{token_hex(12)}", created_at=now, renewed_at=now, expires_at=now + CODE_SECONDS
        )
        with self._database.transaction() as connection:
            connection.execute(delete(consents).where(consents.c.expires_at <= now))
            connection.execute(insert(consents), msgspec.structs.asdict(consent))
        return consent

    def redeem(self, id: str) -> tuple[str, str] | None:
        """Its first access token and refresh token, unless it was revoked meanwhile."""
        tokens, row = self._fresh(id, lambda _: token_urlsafe(32))
        with self._database.transaction() as connection:
            done = connection.execute(update(consents).filter_by(id=id, access=None).values(**row))
        return tokens if done.rowcount else None

    def renew(
        self, consent: Consent, refresh_token: str, sign: Callable[[str], str]
    ) -> tuple[str, str] | None:
        """New tokens in place of the old. All who race with one refresh token get the same pair.

        The pair is derived from that token with `sign`, so it can be given again though only its hashes are stored.
        """
        tokens, row = self._fresh(consent.id, lambda kind: sign(f"{kind} {refresh_token}")[:43])
        change = update(consents).where(*_holding(refresh_token, "refresh"))
        with self._database.transaction() as connection:
            done = connection.execute(change.values(spent_refresh=digest(refresh_token), **row))
            return tokens if done.rowcount or self.just_spent(refresh_token) else None

    def just_spent(self, refresh_token: str) -> Consent | None:
        now = time.time()
        is_recent = consents.c.renewed_at.between(now - GRACE_SECONDS, now + GRACE_SECONDS)
        return next(iter(self._find(*_holding(refresh_token, "spent_refresh"), is_recent)), None)

    def by_access(self, token: str) -> Consent | None:
        is_live = consents.c.access_until.between(time.time(), latest_end(ACCESS_SECONDS))
        found = self._find(*_holding(token, "access"), is_live)
        return found[0] if found else None

    def by_refresh(self, token: str, *, spent: bool = False) -> Consent | None:
        return next(iter(self._find(*_holding(token, "spent_refresh" if spent else "refresh"))), None)

    def find(self, **where: str) -> list[Consent]:
        return self._find(*(consents.c[name] == value for name, value in where.items()))

    def revoke(self, id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(consents).filter_by(id=id))

    def _fresh(self, id: str, secret: Callable[[str], str]) -> tuple[tuple[str, str], dict[str, str | float]]:
        access, refresh = (f"{kind}_{id.removeprefix('con_')}_{secret(kind)}" for kind in ("tca", "tcr"))
        now = time.time()
        times = {"access_until": now + ACCESS_SECONDS, "expires_at": now + IDLE_SECONDS, "renewed_at": now}
        return (access, refresh), {"access": digest(access), "refresh": digest(refresh), **times}

    def _find(self, *where: ColumnElement[bool]) -> list[Consent]:
        query = (
            select(*_INFO)
            .where(*where, consents.c.expires_at > time.time())
            .order_by(consents.c.created_at.desc())
        )
        with self._database.read() as connection:
            return [Consent(**row._asdict()) for row in connection.execute(query)]
