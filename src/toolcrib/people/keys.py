"""API keys. Only a hash is stored: a key is 256 random bits, so a fast hash is enough."""

import builtins
import time
from datetime import date
from secrets import token_hex, token_urlsafe

import msgspec
from sqlalchemy import ColumnElement, insert, select, update

from toolcrib.core.errors import UsageError
from toolcrib.core.inputs import check_user, digest, parse_expiry
from toolcrib.core.records import Key
from toolcrib.store.database import Database
from toolcrib.store.server_tables import keys

PREFIX = "tc_"
LENGTH = len(PREFIX) + 43


def looks_like_key(token: str) -> bool:
    return len(token) == LENGTH and token.startswith(PREFIX) and token.isascii()


_INFO = [keys.c[name] for name in Key.__struct_fields__]


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        name: str,
        *,
        agent: str | None = None,
        user_id: str | None = None,
        admin: bool = False,
        approver: bool = False,
        expires: str | date | float | None = None,
        made_by: str | None = None,
        created_by: str | None = None,
    ) -> tuple[Key, str]:
        """Its record, and the key itself, which can never be read again."""
        name = name.strip()
        if not (0 < len(name) <= 100 and name.isprintable()):
            raise UsageError("A key's name must have 1 to 100 printable characters.")
        check_user(user_id)
        if admin and (agent or user_id):
            raise UsageError(
                "An admin key cannot be bound to an agent or a user, because it could create a key without "
                "that limit."
            )
        if approver and agent:
            raise UsageError(
                "An agent's key cannot be an approver key, because the agent could then approve its own calls."
            )
        expires_at = parse_expiry(expires)
        if expires_at is not None and expires_at <= time.time():
            raise UsageError("That expiry date is in the past. Give a later date, or none.")
        token = PREFIX + token_urlsafe(32)
        key = Key(
            id=f"key_{token_hex(8)}",
            name=name,
            hint=token[-4:],
            owner=made_by if user_id else None,
            made_by=made_by,
            created_by=created_by,
            agent=agent,
            user_id=user_id,
            admin=admin,
            approver=approver,
            created_at=time.time(),
            expires_at=expires_at,
        )
        with self._database.transaction() as connection:
            connection.execute(insert(keys), msgspec.structs.asdict(key) | {"hash": digest(token)})
        return key, token

    def list(self) -> builtins.list[Key]:
        """Newest first."""
        return self._find()

    def by_id(self, id: str) -> Key | None:
        return next(iter(self._find(keys.c.id == id)), None)

    def revoke(self, key: Key) -> Key:
        """The record stays, so that the log's rows still name it."""
        key = msgspec.structs.replace(key, revoked_at=key.revoked_at or time.time())
        with self._database.transaction() as connection:
            connection.execute(update(keys).filter_by(id=key.id).values(revoked_at=key.revoked_at))
        return key

    def by_token(self, token: str) -> Key | None:
        return next(iter(self._find(keys.c.hash == digest(token))), None)

    def _find(self, *where: ColumnElement[bool]) -> builtins.list[Key]:
        query = select(*_INFO).where(*where).order_by(keys.c.created_at.desc(), keys.c.id)
        with self._database.read() as connection:
            return [Key(**row._asdict()) for row in connection.execute(query)]
