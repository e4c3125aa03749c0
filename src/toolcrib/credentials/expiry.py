"""The event that says that an account has expired."""

import time
from typing import TYPE_CHECKING

from sqlalchemy import select

from toolcrib.core.events import Event
from toolcrib.core.records import Secret
from toolcrib.policy.records import owner_of
from toolcrib.store.event_tables import counters
from toolcrib.store.events import Events, NewEvent
from toolcrib.store.tables import secrets

if TYPE_CHECKING:
    from toolcrib.credentials.secrets import Secrets

_MARK = "expiries announced until"  # in milliseconds


def expiry_event(account: Secret) -> NewEvent:
    data = {
        "account_id": account.id,
        "toolkit": account.toolkit,
        "name": account.alias or account.name,
        "reason": account.status_reason or "The account has reached its expiry time.",
    }
    is_own_secret = account.personal and not account.toolkit
    return NewEvent.of(
        Event(
            trigger="account.expired",
            user_id=account.owner,
            toolkit=account.toolkit,
            account_id=account.id,
            private_to=account.owner if is_own_secret else owner_of(account.toolkit),
            data=data,
        )
    )


def announce_lapsed(stored: "Secrets") -> None:
    """Of accounts that have an end date. Nothing is written when that passes, so someone must look."""
    database, now = stored.database, int(time.time() * 1000)

    def lapsed() -> list[Secret]:
        with database.read() as connection:
            mark = connection.scalar(select(counters.c.value).filter_by(name=_MARK)) or now - 86_400_000
        end, is_account = secrets.c.expires_at, (secrets.c.owner != "") | secrets.c.toolkit.is_not(None)
        return stored.find(end > mark / 1000, end <= now / 1000, secrets.c.status == "ACTIVE", is_account)

    if not lapsed():
        return
    with database.transaction() as connection:
        database.lock(connection, "expiries")
        if found := lapsed():
            insert = database.insert(counters).values(name=_MARK, value=now)
            connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": now}))
            Events(database).add([expiry_event(account) for account in found])
