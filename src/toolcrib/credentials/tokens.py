"""Keeping tokens fresh, with one request for any number of calls and processes.

Calls in a process share one task. Processes share a lease in the store: its holder asks the provider with
no transaction open, and stores the answer. A holder that dies loses the lease in time.

The provider may have spent the old refresh token, so the answer is all that is left of the account. If the store
fails just then, the token is used from memory, and stored when the store is back.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from secrets import token_hex
from typing import Any

import msgspec
from sqlalchemy import Row, delete, insert, select, update

from toolcrib.capacity.memory import HOLD
from toolcrib.capacity.shares import CALLER
from toolcrib.core.errors import StoreError
from toolcrib.core.records import Secret
from toolcrib.credentials.grants import GRANT_SECONDS, GrantError, Token
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.vault import token_binding
from toolcrib.store.tables import secrets, tokens

LEASE_SECONDS = GRANT_SECONDS + 10
GRACE_SECONDS = 2  # for the holder of a lease that has run out to store its token, if the store was down
POLL_SECONDS = 0.05
RETRY_EARLY_SECONDS = 5
MAX_CACHED = 10_000

Obtain = Callable[[Token | None], Awaitable[Token]]  # given the token that it replaces
_Key = tuple[str, float]  # a secret, as of one change


def _usable(token: Token, rejected: str | None) -> bool:
    return token.access != rejected and (token.renew_at is None or time.time() < token.renew_at)


class Tokens:
    def __init__(self, stored: Secrets) -> None:
        self._secrets = stored
        self._database = stored.database
        self._vault = stored.vault
        self._cached: dict[_Key, Token] = {}
        self._renewals: dict[tuple[_Key, str | None], asyncio.Task[Token]] = {}
        self._unstored: dict[str, Future[None]] = {}  # by secret

    async def get(self, secret: Secret, obtain: Obtain, rejected: str | None = None) -> Token:
        """A live token, other than the one that the API has just `rejected`."""
        key = (secret.id, secret.updated_at)
        if (token := self._cached.get(key)) and _usable(token, rejected):
            return token
        if (task := self._renewals.get((key, rejected))) is None:
            context = copy_context()
            context.run(
                CALLER.set, None
            )  # others may wait for it too, so it is not held to this caller's share
            context.run(HOLD.set, None)
            task = asyncio.create_task(self._renew(secret, obtain, rejected), context=context)
            self._renewals[key, rejected] = task
            task.add_done_callback(lambda done: self._finished(key, rejected, done))
        # A caller that gives up must not stop it: the provider may have spent the old refresh token.
        return await asyncio.shield(task)

    async def close(self) -> None:
        await asyncio.gather(*self._renewals.values(), return_exceptions=True)

    def keep(self, id: str, token: Token | None) -> None:
        """In place of any earlier one. With None, that is erased."""
        with self._database.transaction() as connection:
            connection.execute(delete(tokens).where(tokens.c.secret_id == id))
            if token:
                sealed = self._vault.seal(msgspec.json.encode(token), token_binding(id))
                connection.execute(insert(tokens).values(secret_id=id, sealed=sealed))

    def stored(self, id: str) -> Token | None:
        with self._database.read() as connection:
            row = connection.execute(select(tokens).where(tokens.c.secret_id == id)).first()
        return self._token_in(row) if row else None

    def _finished(self, key: _Key, rejected: str | None, task: asyncio.Task[Token]) -> None:
        del self._renewals[key, rejected]
        if not task.cancelled() and task.exception() is None:
            if len(self._cached) >= MAX_CACHED:
                self._cached.clear()
            self._cached[key] = task.result()

    async def _renew(self, secret: Secret, obtain: Obtain, rejected: str | None) -> Token:
        if storing := self._unstored.get(secret.id):  # what the store holds is spent
            if not (await asyncio.wait([asyncio.wrap_future(storing)], timeout=GRACE_SECONDS))[0]:
                raise StoreError("The token cannot be refreshed until the store is back. Try again shortly.")
            self._unstored.pop(secret.id, None)
        lease = token_hex(8)
        lapsed = watched = None
        until = 0.0
        while True:
            old, holder, left = await asyncio.to_thread(self._claim, secret, rejected, lease, lapsed)
            if holder == lease:
                break
            if old and _usable(old, rejected):
                return old
            if holder != watched:  # timed by our own clock, which nobody sets
                watched, until = holder, time.monotonic() + max(min(left, LEASE_SECONDS), GRACE_SECONDS)
            lapsed = holder if time.monotonic() > until else None
            await asyncio.sleep(POLL_SECONDS)
        new = None
        try:
            new = await obtain(old)
            return new
        except GrantError as error:
            error.refused = old
            if old and old.access != rejected and time.time() < (old.expires_at or 0):
                again = min(time.time() + RETRY_EARLY_SECONDS, old.expires_at or 0)
                return msgspec.structs.replace(old, renew_at=again)  # it was only early
            raise
        finally:
            release, what = (
                partial(self._release, secret, lease, old, new),
                f"The token of the {secret.title}",
            )
            if not (storing := await asyncio.to_thread(self._database.pending.write, release, what)).done():
                self._unstored[secret.id] = storing

    def _claim(
        self, secret: Secret, rejected: str | None, lease: str, lapsed: str | None
    ) -> tuple[Token | None, str | None, float]:
        """The stored token, the lease of whoever is to replace it, and the seconds that this has left."""
        this = tokens.c.secret_id == secret.id
        with self._database.transaction(fsync=False) as connection:
            self._database.lock(connection, "vault")
            if (
                connection.scalar(select(secrets.c.updated_at).where(secrets.c.id == secret.id))
                != secret.updated_at
            ):
                raise GrantError("it has just been changed; try again", "changed")
            connection.execute(
                self._database.insert(tokens).values(secret_id=secret.id).on_conflict_do_nothing()
            )
            row = connection.execute(select(tokens).where(this)).one()
            token = self._token_in(row)
            if (token and _usable(token, rejected)) or row.lease not in (None, lapsed):
                return token, row.lease, (row.lease_until or 0) - time.time()
            connection.execute(
                update(tokens).where(this).values(lease=lease, lease_until=time.time() + LEASE_SECONDS)
            )
            return token, lease, LEASE_SECONDS

    def _token_in(self, row: Row[Any]) -> Token | None:
        plain = row.sealed and self._vault.unseal(row.sealed, token_binding(row.secret_id))
        return msgspec.json.decode(plain, type=Token) if plain else None

    def _release(self, secret: Secret, lease: str, old: Token | None, new: Token | None) -> None:
        this = tokens.c.secret_id == secret.id
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")
            # Where the secret was replaced or revoked meanwhile, its row is gone and nothing is written.
            if (row := connection.execute(select(tokens).where(this)).first()) is None:
                return
            # Another process may have taken the lease over, and tried the spent token in vain.
            is_late = row.lease != lease and old is not None and self._token_in(row) == old
            if new is not None and (row.lease == lease or is_late):
                sealed = self._vault.seal(msgspec.json.encode(new), token_binding(secret.id))
                connection.execute(update(tokens).where(this).values(sealed=sealed))
                for ended in self._secrets.find(secrets.c.id == secret.id, secrets.c.status == "EXPIRED"):
                    self._secrets.change(ended, status="ACTIVE", status_reason=None, rejected_at=None)
            connection.execute(
                update(tokens).where(this).filter_by(lease=lease).values(lease=None, lease_until=None)
            )

    def expire(self, secret: Secret, refused: Token | None, reason: str) -> bool:
        """Ends an account whose token the provider `refused`, unless another has been stored since."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "vault")
            row = connection.execute(select(tokens).where(tokens.c.secret_id == secret.id)).first()
            if row and self._token_in(row) != refused:
                return False
            self._secrets.change(secret, status="EXPIRED", status_reason=reason, rejected_at=None)
        return True
