"""Stored secrets. Values go in, and come out only to make a call."""

import builtins
import re
import time
from datetime import date
from secrets import token_hex
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, delete, insert, select, update

from toolcrib.core.errors import NotFoundError, UsageError, did_you_mean
from toolcrib.core.inputs import check_user, parse_expiry
from toolcrib.core.records import PENDING, WARN_SECONDS, Secret
from toolcrib.credentials.kinds import Value, kind_of
from toolcrib.credentials.vault import Vault, secret_binding
from toolcrib.store.database import Database
from toolcrib.store.tables import secrets, tokens

NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")


def new_id(owner: str | None) -> str:
    return f"{'ca' if owner else 'sec'}_{token_hex(12)}"


def named(owner: str | None, name: str) -> ColumnElement[bool]:
    return (secrets.c.owner == (owner or "")) & (secrets.c.name == name)


_INFO = [secrets.c[name] for name in Secret.__struct_fields__]


class Secrets:
    def __init__(self, database: Database, vault: Vault) -> None:
        self.database = database
        self.vault = vault
        self.changes = 0  # lets this process's caches see its own writes at once

    def set(
        self,
        name: str,
        value: Value,
        *,
        owner: str | None = None,
        expires: str | date | float | None = None,
        allow_private: bool = False,
    ) -> Secret:
        """Create or replace. `allow_private` is for what the workspace's owner or an admin typed."""
        if not NAME.fullmatch(name):
            raise UsageError("A secret's name has up to 100 letters, digits, dots, dashes and underscores.")
        check_user(owner)
        fields: dict[str, Any] = {"expires_at": parse_expiry(expires), "allow_private": allow_private}
        with self.database.transaction() as connection:
            self.database.lock(connection, "vault")
            found = self.find(named(owner, name))
            secret = (
                found[0] if found else self.add(Secret(id=new_id(owner), owner=owner, name=name, kind=""))
            )
            secret = self.fill(secret, value, **fields)
        self.changes += 1
        return secret

    def list(self, owner: str | None = None, *, everyone: bool = False) -> builtins.list[Secret]:
        whose = [] if everyone else [secrets.c.owner == (owner or "")]
        found = self.find(secrets.c.toolkit.is_(None), *whose)
        return sorted(found, key=lambda secret: (secret.owner or "", secret.name))

    def get(self, name: str, owner: str | None = None) -> Secret:
        check_user(owner)
        for secret in self.find(named(owner, name)):
            return secret
        advice = did_you_mean(name, [secret.name for secret in self.list(owner)])
        raise NotFoundError(f"There is no secret {name!r}{f' of {owner}' if owner else ''}.{advice}")

    def delete(self, name: str, owner: str | None = None) -> None:
        secret = self.get(name, owner)
        with self.database.transaction() as connection:
            connection.execute(delete(secrets).where(secrets.c.id == secret.id))
            connection.execute(delete(tokens).where(tokens.c.secret_id == secret.id))
        self.changes += 1

    def warnings(self) -> builtins.list[str]:
        soon = self.find(secrets.c.expires_at < time.time() + WARN_SECONDS, secrets.c.toolkit.is_(None))
        return [secret.warning for secret in soon if secret.warning]

    def find(self, *where: ColumnElement[bool]) -> builtins.list[Secret]:
        """Newest first."""
        query = select(*_INFO).where(*where).order_by(secrets.c.created_at.desc(), secrets.c.id)
        with self.database.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
        for row in rows:
            row["owner"] = row["owner"] or None
            if row["status"] in PENDING and row["expires_at"] <= time.time():
                row.update(status="FAILED", status_reason="The connection was not completed in time.")
            elif row["status"] == "ACTIVE" and (row["expires_at"] or float("inf")) <= time.time():
                row["status"] = "EXPIRED"
        return [Secret(**row) for row in rows]

    def open(self, secret: Secret) -> Value | None:
        """The value, for making a call. None if it has been deleted or revoked."""
        with self.database.read() as connection:
            sealed = connection.scalar(select(secrets.c.sealed).where(secrets.c.id == secret.id))
        if sealed is None:
            return None
        plain = self.vault.unseal(sealed, secret_binding(secret.owner, secret.name))
        value: Value = msgspec.json.decode(plain, type=Value)
        return value

    def add(self, secret: Secret) -> Secret:
        secret = msgspec.structs.replace(secret, created_at=time.time(), updated_at=time.time())
        with self.database.transaction() as connection:
            connection.execute(
                insert(secrets), msgspec.structs.asdict(secret) | {"owner": secret.owner or ""}
            )
        self.changes += 1
        return secret

    def fill(self, secret: Secret, value: Value, **fields: Any) -> Secret:
        """Give it this value and make it active. Tokens got with an earlier value go."""
        with self.database.transaction() as connection:
            sealed = self.vault.seal(msgspec.json.encode(value), secret_binding(secret.owner, secret.name))
            connection.execute(delete(tokens).where(tokens.c.secret_id == secret.id))
            fields = {"status": "ACTIVE", "status_reason": None, "expires_at": None, **fields}
            return self.change(secret, sealed=sealed, kind=kind_of(value), **fields)

    def change(self, secret: Secret, **fields: Any) -> Secret:
        this = secrets.c.id == secret.id
        with self.database.transaction() as connection:
            if not connection.execute(
                update(secrets).where(this).values(updated_at=time.time(), **fields)
            ).rowcount:
                raise NotFoundError(f"The {secret.title} has been deleted.")
            secret = self.find(this)[0]
        self.changes += 1
        return secret
