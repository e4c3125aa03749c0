"""Connected accounts: a user's own credential for a toolkit.

INITIALIZING (waits for a key) or INITIATED (waits for the provider) → ACTIVE ⇄ INACTIVE.
FAILED is final. An account that is EXPIRED or REVOKED becomes ACTIVE when its user connects it again.
"""

import builtins
import time
from collections.abc import Sequence
from typing import Any, get_args

from sqlalchemy import ColumnElement, delete, select

from toolcrib.core.addresses import origin_of
from toolcrib.core.errors import ConflictError, NotFoundError, UsageError
from toolcrib.core.inputs import check_user
from toolcrib.core.records import PENDING, PENDING_SECONDS, TOOLKIT_DELETED, AccountStatus, Secret, Window
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials.kind import CredentialKind
from toolcrib.credentials.secrets import Secrets, new_id, status_now
from toolcrib.store.tables import secrets, tokens

REFUSED_SECONDS = 600  # of nothing but refusals, after which an account counts as expired


def _matching(
    *,
    user_ids: Sequence[str] | None = None,
    toolkits: Sequence[str] | None = None,
    auth_config_ids: Sequence[str] | None = None,
    ids: Sequence[str] | None = None,
    statuses: Sequence[str] | None = None,
) -> list[ColumnElement[bool]]:
    columns = (secrets.c.owner, secrets.c.toolkit, secrets.c.auth_config_id, secrets.c.id, status_now())
    wanted = zip(columns, (user_ids, toolkits, auth_config_ids, ids, statuses), strict=True)
    return [
        secrets.c.toolkit.is_not(None),
        *(column.in_(values) for column, values in wanted if values is not None),
    ]


def check_connecting(toolkit: Toolkit, user_id: str | None, callback_url: str | None) -> None:
    check_user(user_id)
    if toolkit.per_user and user_id is None:
        raise UsageError(f"Each user connects their own account to {toolkit.slug}. Name the user.")
    if callback_url is not None:
        try:
            origin_of(callback_url)
        except ValueError as error:
            raise UsageError(f"The callback_url cannot be used: {error}.") from None


class Accounts:
    def __init__(self, stored: Secrets) -> None:
        self._secrets = stored
        self._database = stored.database

    def begin(
        self,
        toolkit: Toolkit,
        user_id: str | None,
        *,
        alias: str | None = None,
        callback_url: str | None = None,
        auth_config_id: str | None = None,
        variables: dict[str, str] | None = None,
    ) -> Secret:
        """A pending account, for `activate` or OAuth to complete. With no user it is the organization's."""
        check_connecting(toolkit, user_id, callback_url)
        id = new_id(user_id)
        account = Secret(
            id=id,
            name=id,
            owner=user_id,
            kind="oauth" if toolkit.uses_oauth else "api-key",
            toolkit=toolkit.id,
            status="INITIALIZING",
            expires_at=time.time() + PENDING_SECONDS,
            alias=alias,
            callback_url=callback_url,
            auth_config_id=auth_config_id,
            variables=variables or {},
        )
        return self._secrets.add(account)

    def activate(self, id: str, value: CredentialKind, *, allow_private: bool = False) -> Secret:
        with self._database.transaction():
            return self._secrets.fill(self._locked(id, PENDING), value, allow_private=allow_private)

    def complete(
        self, begun: Secret, value: CredentialKind, variables: dict[str, str], note: str | None = None
    ) -> Secret:
        """Gives a pending account its first credential, or another account a new one. `begun` is how it was then."""
        with self._database.transaction():
            account = self._locked(begun.id, PENDING if begun.status in PENDING else get_args(AccountStatus))
            if account.status in ("INACTIVE", "REVOKED") and account.updated_at != begun.updated_at:
                raise ConflictError(f"The {account.title} was disabled or revoked in the meantime.")
            return self._secrets.fill(account, value, variables=variables, status_reason=note)

    def note_refusal(self, id: str, reason: str) -> None:
        """One refusal may be the API's bad moment, so it takes a long run of them to expire an account."""
        with self._database.transaction():
            account = self._locked(id, get_args(AccountStatus))
            if account.status == "ACTIVE" and account.rejected_at is None:
                self._note(account, rejected_at=time.time(), status_reason=reason)
            elif account.status == "ACTIVE" and time.time() - (account.rejected_at or 0) >= REFUSED_SECONDS:
                self._note(account, status="EXPIRED", status_reason=reason)

    def note_success(self, id: str) -> None:
        with self._database.transaction():
            if (account := self._locked(id, get_args(AccountStatus))).is_usable and account.rejected_at:
                self._note(account, status="ACTIVE", status_reason=None, rejected_at=None)

    def _note(self, account: Secret, **fields: Any) -> None:
        """Its credential is the same, so tokens and links that are bound to `updated_at` stay good."""
        self._secrets.change(account, updated_at=account.updated_at, **fields)

    def connect(
        self,
        toolkit: Toolkit,
        user_id: str | None,
        value: CredentialKind,
        *,
        allow_private: bool = False,
        **more: Any,
    ) -> Secret:
        """Begin and activate in one step."""
        with self._database.transaction():
            return self.activate(self.begin(toolkit, user_id, **more).id, value, allow_private=allow_private)

    def get(self, id: str, user_id: str | None = None) -> Secret:
        """With `user_id`, another user's account looks the same as none."""
        for account in self._secrets.find(secrets.c.id == id) if id.isprintable() else ():
            if (account.owner or account.toolkit) and user_id in (None, account.owner):
                return account
        raise NotFoundError(f"There is no connected account {id[:100]!r}.")

    def list(self, **filters: Sequence[str] | None) -> builtins.list[Secret]:
        """Newest first."""
        return self._secrets.find(*_matching(**filters))

    def page(self, window: Window, **filters: Sequence[str] | None) -> tuple[builtins.list[Secret], int]:
        """Those in the window, and how many there are in all."""
        where, moment = _matching(**filters), secrets.c[window.order_by]
        total = self._secrets.count(*where)
        if window.after:
            at, id = window.after
            where.append(
                (moment < at if window.descending else moment > at) | ((moment == at) & (secrets.c.id > id))
            )
        order = moment.desc() if window.descending else moment.asc()
        return self._secrets.find(*where, order=order, limit=window.limit), total

    def toolkit_ids(self, user_ids: Sequence[str] | None = None) -> set[str]:
        """Those that have accounts."""
        query = select(secrets.c.toolkit).where(*_matching(user_ids=user_ids)).distinct()
        with self._database.read() as connection:
            return set(connection.scalars(query))

    def set_enabled(self, id: str, enabled: bool) -> Secret:
        with self._database.transaction():
            is_still_tried = not enabled and self.get(id).is_usable
            account = self._locked(id, ("ACTIVE", "INACTIVE", *["EXPIRED"] * is_still_tried))
            status, reason = ("ACTIVE", None) if enabled else ("INACTIVE", _lasting_reason(account))
            return self._secrets.change(account, status=status, status_reason=reason, rejected_at=None)

    def suspend(self, account: Secret, reason: str) -> None:
        """Whatever its status, it serves no call from here on, and keeps its credential."""
        if account.status in PENDING:
            self.fail(account.id, reason)
        elif account.is_usable or reason == TOOLKIT_DELETED:
            status = "INACTIVE" if account.is_usable else account.status
            self._secrets.change(account, status=status, status_reason=reason, rejected_at=None)

    def set_alias(self, id: str, alias: str | None) -> Secret:
        return self._secrets.change(self.get(id), alias=alias)

    def initiate(self, id: str, kind: str = "oauth") -> Secret:
        """Note that the user has been sent to the provider, or to our own page."""
        with self._database.transaction():
            return self._secrets.change(self._locked(id, PENDING), status="INITIATED", kind=kind)

    def fail(self, id: str, reason: str) -> Secret:
        with self._database.transaction():
            return self._secrets.change(self._locked(id, PENDING), status="FAILED", status_reason=reason)

    def revoke(self, id: str, note: str | None = None) -> Secret:
        """Erase its key and tokens. The record stays, so that a call can say what happened."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")
            connection.execute(delete(tokens).where(tokens.c.secret_id == id))
            account = self.get(id)
            return self._secrets.change(
                account,
                status="REVOKED",
                status_reason=_lasting_reason(account) or note,
                sealed=None,
                rejected_at=None,
            )

    def delete(self, id: str) -> None:
        account = self.get(id)
        self._secrets.delete(account.name, account.owner)

    def _locked(self, id: str, statuses: Sequence[str]) -> Secret:
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")
            account = self.get(id)
        if account.status not in statuses:
            raise ConflictError(f"The {account.title} is {account.status}, not {' or '.join(statuses)}.")
        return account


def _lasting_reason(account: Secret) -> str | None:
    """Only enabling a deleted toolkit's account gives it to the next toolkit of that name."""
    return TOOLKIT_DELETED if account.status_reason == TOOLKIT_DELETED else None
