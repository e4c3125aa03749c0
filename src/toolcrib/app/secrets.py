"""Secrets, and the key that they are encrypted with. A value goes in and never comes out."""

import builtins
from datetime import date
from typing import Any

from msgspec import UNSET, UnsetType

from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import NotFoundError, StoreError, UsageError
from toolcrib.core.header_references import SecretKeys
from toolcrib.core.inputs import check_user, parse_expiry
from toolcrib.core.principal import Principal
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.credentials.backends import Reference
from toolcrib.credentials.editing import SecretSettings, edited, settings_of
from toolcrib.credentials.kind import CredentialKind, kind_named, secret_value
from toolcrib.credentials.summaries import Stored, secret_summaries
from toolcrib.policy.identity import need_admin, need_owner
from toolcrib.policy.records import check_secret_change, sees_secret
from toolcrib.review.pending import need_confirmation
from toolcrib.review.secrets import secret_removal


class SecretCases(UseCases):
    def set(
        self,
        principal: Principal,
        name: str,
        kind: str,
        hidden: Any,
        fields: Json,
        *,
        owner: str | None = None,
        expires: str | date | None = None,
    ) -> Secret:
        """Create or replace one. With `from` among the fields, the hidden part stays where that names."""
        fields, stored = dict(fields), self._parts.resolver.secrets
        check_user(owner)
        check_secret_change(principal, owner, stored.lookup(name, owner))
        value: CredentialKind
        if location := fields.pop("from", None) or fields.pop("from_", None):
            need_owner(principal, "set a secret that is read from an external source")
            value = Reference(str(kind_named(kind).__struct_config__.tag), location.strip(), fields)
            stored.backends.resolve(value)  # it may ask a vault, so no transaction is open yet
        else:
            value = secret_value(kind, hidden, fields)
        with self._database.transaction():
            check_secret_change(principal, owner, earlier := stored.lookup(name, owner))
            before = (earlier, self._value(earlier)) if earlier else None
            # An admin who types a private token URL allows it.
            secret = stored.set(
                name,
                value,
                owner=owner,
                expires=expires,
                allow_private=principal.admin,
                personal=principal.kind == "person" and owner is not None,
            )
            self._audit_secret(principal, secret, before, (secret, value), kind=secret.kind)
        return secret

    def _value(self, secret: Secret) -> CredentialKind | None:
        try:
            return self._parts.resolver.secrets.stored(secret)
        except (StoreError, UsageError):  # its key is lost, or its kind is not installed
            return None

    def _audit_secret(
        self, principal: Principal, secret: Secret, was: Stored | None, now: Stored | None, **detail: Any
    ) -> None:
        before, after = secret_summaries(was, now)
        action, detail = "secret.set" if now else "secret.delete", detail | {"user_id": secret.owner}
        name = f"{secret.name} of {secret.owner}" if secret.owner else None
        self._audit(principal, action, secret.name, detail, name=name, before=before, after=after)

    def settings(self, principal: Principal, name: str, owner: str | None) -> SecretSettings | None:
        """All of a secret but its hidden part, for whoever may change it. None if it can only be replaced."""
        value = self._value(self.changeable(principal, name, owner))
        return settings_of(value) if value else None

    @atomic
    def edit(
        self,
        principal: Principal,
        name: str,
        owner: str | None,
        changes: Json,
        hidden: Any = None,
        expires: str | date | UnsetType | None = UNSET,
    ) -> Secret:
        """Changes only what is given. With no `hidden`, the key or password stays as it is."""
        secret, stored = self.changeable(principal, name, owner), self._parts.resolver.secrets
        if not changes and hidden is None and expires is UNSET:
            return secret
        before = (secret, self._value(secret))
        ends = secret.expires_at if expires is UNSET else parse_expiry(expires)
        if changes or hidden is not None:
            if (value := stored.stored(secret)) is None:
                raise NotFoundError(f"The {secret.title} was revoked. Delete it, and store a new one.")
            # A private address that an admin allowed stays allowed until the hidden part is typed again.
            private = secret.allow_private if hidden is None else principal.admin
            value = edited(value, secret.kind, changes, hidden)
            if hidden is not None and (expires is UNSET or not ends):  # a new certificate has its own end
                ends = value.ends_at() or ends
            secret = stored.fill(secret, value, expires_at=ends, allow_private=private)
        else:
            secret = stored.change(secret, expires_at=ends)
        if hidden is not None and principal.kind == "person" and owner is not None:
            secret = stored.change(secret, personal=True)
        changed = [*changes, *["value"] * (hidden is not None), *["expires"] * (expires is not UNSET)]
        after = (secret, self._value(secret))
        self._audit_secret(principal, secret, before, after, kind=secret.kind, changed=changed)
        return secret

    def list(self, principal: Principal, user_id: str | None = None) -> builtins.list[Secret]:
        """One user's, or all that the principal may know of."""
        need_admin(principal, None if principal.kind == "person" else "list secrets")
        stored = self._parts.resolver.secrets
        if principal.kind == "person":
            return [*stored.list(), *stored.list(principal.user_id)]
        return [
            secret
            for secret in stored.list(user_id, everyone=user_id is None)
            if sees_secret(principal, secret)
        ]

    def changeable(self, principal: Principal, name: str, owner: str | None) -> Secret:
        check_secret_change(principal, owner, None)
        secret = self._parts.resolver.secrets.get(name, owner)
        if secret.toolkit:
            raise NotFoundError("That is a connected account, not a secret.")
        check_secret_change(principal, owner, secret)
        return secret

    @atomic
    def delete(
        self, principal: Principal, name: str, owner: str | None = None, *, confirmed: str | None = None
    ) -> None:
        secret = self.changeable(principal, name, owner)
        if confirmed is not None:
            catalog, viewer = self._live.get(), principal.personal_owner
            seen = Catalog(catalog.toolkits_of(viewer), catalog.agents.values())
            notes = ["The secret's value cannot be recovered."]
            need_confirmation(confirmed, secret_removal(seen, secret.name, owner), notes, [catalog], viewer)
        self._audit_secret(principal, secret, (secret, self._value(secret)), None)
        self._parts.resolver.secrets.delete(secret.name, owner)

    def keys_of(self, principal: Principal, secret: Secret) -> SecretKeys:
        """What `${secret.KEY}` may name, for whoever may attach this secret to a toolkit."""
        need_admin(
            principal, None if secret.owner == principal.user_id else "attach a secret of the organization"
        )
        value = self._parts.resolver.secrets.open(secret)
        return value.secret_keys() if value else SecretKeys()

    def warnings(self) -> builtins.list[str]:
        return self._parts.resolver.secrets.warnings()

    def rotate_key(self, principal: Principal) -> int:
        need_owner(principal, "change the encryption key")
        return self._parts.vault.rotate(lambda: self._audit(principal, "secret.rotate"))

    @atomic
    def reset_key(self, principal: Principal) -> int:
        need_owner(principal, "reset the encryption key")
        self._audit(principal, "secret.reset")
        return self._parts.vault.reset()
