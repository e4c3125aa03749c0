"""What all use cases share. They block, so the event loop calls them in a thread."""

import getpass
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from toolcrib.app.components import Components
from toolcrib.app.live_catalog import LiveCatalog
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.field_changes import field_changes
from toolcrib.core.principal import Principal
from toolcrib.core.records import AuthConfig, Key, Secret
from toolcrib.core.tool import Json
from toolcrib.credentials.summaries import account_name, account_summary, config_summary
from toolcrib.people.consents import Consents
from toolcrib.people.keys import Keys
from toolcrib.store.audit import Audit
from toolcrib.store.database import Database

P = ParamSpec("P")
R = TypeVar("R")
U = TypeVar("U", bound="UseCases")


class UseCases:
    def __init__(self, parts: Components, live: LiveCatalog) -> None:
        self._parts, self._live = parts, live

    @property
    def _database(self) -> Database:
        return self._parts.database

    def _audit(
        self,
        by: Principal | str | None,
        action: str,
        target: str | None = None,
        detail: Any = None,
        *,
        name: str | None = None,
        before: Json | None = None,
        after: Json | None = None,
        via: str = "portal",
    ) -> None:
        """It fails outside a transaction, so no change can be parted from its row.

        `name` is the target's, where that is an id. `via` is for someone who is no principal yet.
        """
        self._database.note_change()
        actor, via = (actor_of(by), by.via) if isinstance(by, Principal) else (by, via)
        changes = field_changes(before, after)
        Audit(self._database).add(actor, action, target, detail, name=name, via=via, changes=changes)

    def _audit_account(
        self,
        by: Principal | str | None,
        action: str,
        was: Secret | None,
        now: Secret | None,
        detail: Any = None,
    ) -> None:
        if account := now or was:
            before, after = account_summary(was), account_summary(now)
            self._audit(
                by, action, account.id, detail, name=account_name(account), before=before, after=after
            )

    def _audit_config(
        self, by: Principal, action: str, was: AuthConfig | None, now: AuthConfig | None, detail: Any = None
    ) -> None:
        if config := now or was:
            before, after = config_summary(was), config_summary(now)
            self._audit(by, action, config.id, detail, name=config.name, before=before, after=after)

    def _audit_trigger(
        self, by: Principal, action: str, one: EnabledTrigger, *, enabled: bool | None, why: str | None = None
    ) -> None:
        name = f"{'a personal trigger' if '/' in one.toolkit else one.trigger} for {one.user_id or 'the organization'}"
        after = None if enabled is None else {"enabled": enabled}
        self._audit(by, action, one.id, why, name=name, before={"enabled": one.enabled}, after=after)

    def _revoke_keys(self, principal: Principal, keys: Iterable[Key], why: str | None = None) -> list[Key]:
        """Gives those that were still good."""
        revoked = [Keys(self._database).revoke(key) for key in keys if key.revoked_at is None]
        for key in revoked:
            self._audit(
                principal,
                "key.revoke",
                key.id,
                f"{key.name}: {why}" if why else key.name,
                name=key.name,
                before={"status": "active"},
                after={"status": "revoked"},
            )
        return revoked

    def _revoke_consents(self, by: Principal | str, **where: str) -> int:
        consents = Consents(self._database)
        for consent in (found := consents.find(**where)):
            consents.revoke(consent.id)
            self._audit(
                by, "consent.revoke", consent.id, name=consent.title, before=consent.summary, via="mcp"
            )
        return len(found)


def atomic(method: Callable[Concatenate[U, P], R]) -> Callable[Concatenate[U, P], R]:
    """Its checks, its change and its audit row are one transaction."""

    @wraps(method)
    def within(self: U, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with self._database.transaction():
            return method(self, *args, **kwargs)

    return within


def actor_of(principal: Principal, door: str = "local") -> str:
    try:
        return principal.name or f"{getpass.getuser()} ({door})"
    except (KeyError, OSError):  # in a container, a user may have only a number
        return f"someone ({door})"
