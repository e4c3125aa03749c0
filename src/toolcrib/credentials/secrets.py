"""Stored secrets. Values go in, and come out only to make a call."""

import builtins
import time
from datetime import date
from secrets import token_hex
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, case, delete, func, insert, select, update

from toolcrib.core.clock import latest_end
from toolcrib.core.errors import NotFoundError, UsageError, did_you_mean
from toolcrib.core.inputs import SECRET_NAME, check_user, parse_expiry
from toolcrib.core.records import PENDING, PENDING_SECONDS, WARN_SECONDS, Secret
from toolcrib.core.settings import Settings
from toolcrib.credentials.backends import Backends, Reference
from toolcrib.credentials.expiry import expiry_event
from toolcrib.credentials.kind import KINDS, CredentialKind
from toolcrib.credentials.kinds.oauth import OAuthGrant
from toolcrib.credentials.vault import Vault, secret_binding
from toolcrib.net.client import HttpClient
from toolcrib.store.database import Database
from toolcrib.store.events import Events
from toolcrib.store.tables import secrets, tokens


def new_id(owner: str | None) -> str:
    return f"{'ca' if owner else 'sec'}_{token_hex(12)}"


def named(owner: str | None, name: str) -> ColumnElement[bool]:
    return (secrets.c.owner == (owner or "")) & (secrets.c.name == name)


def status_now() -> ColumnElement[str]:
    """The stored status, or what time has made of it."""
    status, end, now = secrets.c.status, secrets.c.expires_at, time.time()
    return case(
        (status.in_(PENDING) & ((end <= now) | (end > latest_end(PENDING_SECONDS))), "FAILED"),
        ((status == "ACTIVE") & (end <= now), "EXPIRED"),
        else_=status,
    )


_INFO = [secrets.c[name] for name in Secret.__struct_fields__]


def _as_row(fields: dict[str, Any]) -> dict[str, Any]:
    if "variables" not in fields:
        return fields
    return fields | {
        "variables": msgspec.json.encode(fields["variables"]).decode() if fields["variables"] else None
    }


_UNTYPED: dict[str, type[CredentialKind]] = {
    "oauth": OAuthGrant,
    "reference": Reference,
}  # nobody picks these


class Secrets:
    def __init__(self, database: Database, vault: Vault, http: HttpClient | None = None) -> None:
        self.database = database
        self.vault = vault
        self.backends = Backends(http or HttpClient(Settings))

    def set(
        self,
        name: str,
        value: CredentialKind,
        *,
        owner: str | None = None,
        expires: str | date | float | None = None,
        allow_private: bool = False,
        personal: bool = False,
    ) -> Secret:
        """Create or replace. `allow_private` is for what the workspace's owner or an admin typed."""
        if not SECRET_NAME.fullmatch(name):
            raise UsageError(
                "A secret's name may have up to 100 letters, digits, dots, dashes and underscores."
            )
        check_user(owner)
        fields: dict[str, Any] = {
            "expires_at": parse_expiry(expires) or value.ends_at(),
            "allow_private": allow_private,
        }
        with self.database.transaction() as connection:
            self.database.lock(connection, "vault")
            blank = Secret(id=new_id(owner), owner=owner, name=name, kind="")
            secret = self.lookup(name, owner) or self.add(blank)
            return self.fill(secret, value, personal=personal or secret.personal, **fields)

    def list(self, owner: str | None = None, *, everyone: bool = False) -> builtins.list[Secret]:
        whose = [] if everyone else [secrets.c.owner == (owner or "")]
        found = self.find(secrets.c.toolkit.is_(None), *whose)
        return sorted(found, key=lambda secret: (secret.owner or "", secret.name))

    def get(self, name: str, owner: str | None = None) -> Secret:
        check_user(owner)
        if secret := self.lookup(name, owner):
            return secret
        advice = did_you_mean(name, [secret.name for secret in self.list(owner)])
        raise NotFoundError(f"There is no secret {name!r}{f' of {owner}' if owner else ''}.{advice}")

    def lookup(self, name: str, owner: str | None) -> Secret | None:
        return next(iter(self.find(named(owner, name))), None)

    def delete(self, name: str, owner: str | None = None) -> None:
        secret = self.get(name, owner)
        with self.database.transaction() as connection:
            connection.execute(delete(secrets).where(secrets.c.id == secret.id))
            connection.execute(delete(tokens).where(tokens.c.secret_id == secret.id))
            self.database.note_change()

    def warnings(self) -> builtins.list[str]:
        soon = self.find(secrets.c.expires_at < time.time() + WARN_SECONDS, secrets.c.toolkit.is_(None))
        return [secret.warning for secret in soon if secret.warning]

    def find(
        self, *where: ColumnElement[bool], order: ColumnElement[Any] | None = None, limit: int | None = None
    ) -> builtins.list[Secret]:
        """Newest first, unless an `order` is given."""
        first = secrets.c.created_at.desc() if order is None else order
        query = (
            select(*_INFO, status_now().label("now")).where(*where).order_by(first, secrets.c.id).limit(limit)
        )
        with self.database.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
        for row in rows:
            status, row["owner"] = row.pop("now"), row["owner"] or None
            if status == "FAILED" and row["status"] in PENDING:
                row["status_reason"] = "The connection was not completed in time."
            row["status"] = status
            row["variables"] = msgspec.json.decode(row["variables"]) if row["variables"] else {}
        return [Secret(**row) for row in rows]

    def count(self, *where: ColumnElement[bool]) -> int:
        with self.database.read() as connection:
            return connection.execute(select(func.count()).select_from(secrets).where(*where)).scalar_one()

    def open(self, secret: Secret) -> CredentialKind | None:
        """The value, for making a call. None if it has been deleted or revoked. It may ask a vault."""
        value = self.stored(secret)
        return self.backends.resolve(value) if isinstance(value, Reference) else value

    def stored(self, secret: Secret) -> CredentialKind | None:
        """The same, but of a value that is kept elsewhere only the `Reference`."""
        with self.database.read() as connection:
            sealed = connection.scalar(select(secrets.c.sealed).where(secrets.c.id == secret.id))
        if sealed is None:
            return None
        plain = self.vault.unseal(sealed, secret_binding(secret.owner, secret.name))
        tag = msgspec.json.decode(plain)["type"]
        return msgspec.json.decode(plain, type=_UNTYPED.get(tag) or KINDS[tag])

    def add(self, secret: Secret) -> Secret:
        secret = msgspec.structs.replace(secret, created_at=time.time(), updated_at=time.time())
        with self.database.transaction() as connection:
            connection.execute(
                insert(secrets), _as_row(msgspec.structs.asdict(secret)) | {"owner": secret.owner or ""}
            )
        return secret

    def fill(self, secret: Secret, value: CredentialKind, **fields: Any) -> Secret:
        """Give it this value and make it active. Tokens got with an earlier value go."""
        with self.database.transaction() as connection:
            sealed = self.vault.seal(msgspec.json.encode(value), secret_binding(secret.owner, secret.name))
            connection.execute(delete(tokens).where(tokens.c.secret_id == secret.id))
            fields = {
                "status": "ACTIVE",
                "status_reason": None,
                "expires_at": None,
                "rejected_at": None,
                **fields,
            }
            return self.change(
                secret,
                sealed=sealed,
                kind=value.kind if isinstance(value, Reference) else value.__struct_config__.tag,
                **fields,
            )

    def change(self, secret: Secret, **fields: Any) -> Secret:
        this = secrets.c.id == secret.id
        with self.database.transaction() as connection:
            expires = fields.get("status") == "EXPIRED" and self.count(this, secrets.c.status == "ACTIVE")
            if not connection.execute(
                update(secrets).where(this).values({"updated_at": time.time()} | _as_row(fields))
            ).rowcount:
                raise NotFoundError(f"The {secret.title} has been deleted.")
            self.database.note_change()
            changed = self.find(this)[0]
            if expires and (changed.owner or changed.toolkit):
                Events(self.database).add([expiry_event(changed)])
            return changed
