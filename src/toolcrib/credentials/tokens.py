"""Keeping tokens fresh, with one request for any number of calls and processes.

Calls in a process share one task. Processes share a lease in the store: its holder asks the provider with
no transaction open, and stores the answer before anyone uses it. A holder that dies loses it in time.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from secrets import token_hex

import msgspec
from sqlalchemy import select, update

from toolcrib.core.records import Secret
from toolcrib.credentials.grants import GRANT_SECONDS, GrantError, Token
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.vault import token_binding
from toolcrib.store.tables import secrets, tokens

LEASE_SECONDS = GRANT_SECONDS + 10
POLL_SECONDS = 0.05
RETRY_EARLY_SECONDS = 5
MAX_CACHED = 10_000

Obtain = Callable[[Token | None], Awaitable[Token]]  # given the token that it replaces
_Key = tuple[str, float]  # a secret, as of one change


def _usable(token: Token, rejected: str | None) -> bool:
    return token.access != rejected and (token.renew_at is None or time.time() < token.renew_at)


class Tokens:
    def __init__(self, stored: Secrets) -> None:
        self._database = stored.database
        self._vault = stored.vault
        self._cached: dict[_Key, Token] = {}
        self._renewals: dict[tuple[_Key, str | None], asyncio.Task[Token]] = {}

    async def get(self, secret: Secret, obtain: Obtain, rejected: str | None = None) -> Token:
        """A live token, other than the one that the API has just `rejected`."""
        key = (secret.id, secret.updated_at)
        if (token := self._cached.get(key)) and _usable(token, rejected):
            return token
        if (task := self._renewals.get((key, rejected))) is None:
            task = self._renewals[key, rejected] = asyncio.create_task(self._renew(secret, obtain, rejected))
            task.add_done_callback(lambda done: self._finished(key, rejected, done))
        # A caller that gives up must not stop it: the provider may have spent the old refresh token.
        return await asyncio.shield(task)

    async def close(self) -> None:
        await asyncio.gather(*self._renewals.values(), return_exceptions=True)

    def put(self, secret: Secret, token: Token) -> None:
        with self._database.transaction() as connection:
            sealed = self._vault.seal(msgspec.json.encode(token), token_binding(secret.id))
            connection.execute(self._database.insert(tokens).values(secret_id=secret.id, sealed=sealed))

    def _finished(self, key: _Key, rejected: str | None, task: asyncio.Task[Token]) -> None:
        del self._renewals[key, rejected]
        if not task.cancelled() and task.exception() is None:
            if len(self._cached) >= MAX_CACHED:
                self._cached.clear()
            self._cached[key] = task.result()

    async def _renew(self, secret: Secret, obtain: Obtain, rejected: str | None) -> Token:
        lease = token_hex(8)
        while True:
            old, leased = await asyncio.to_thread(self._claim, secret, rejected, lease)
            if leased:
                break
            if old and _usable(old, rejected):
                return old
            await asyncio.sleep(POLL_SECONDS)
        new = None
        try:
            new = await obtain(old)
            return new
        except GrantError:
            if old and old.access != rejected and time.time() < (old.expires_at or 0):
                again = min(time.time() + RETRY_EARLY_SECONDS, old.expires_at or 0)
                return msgspec.structs.replace(old, renew_at=again)  # it was only early
            raise
        finally:
            await asyncio.to_thread(self._release, secret, lease, new)

    def _claim(self, secret: Secret, rejected: str | None, lease: str) -> tuple[Token | None, bool]:
        """The stored token, and whether the caller is now the one to replace it."""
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
            token = None
            if row.sealed:
                token = msgspec.json.decode(
                    self._vault.unseal(row.sealed, token_binding(secret.id)), type=Token
                )
            if (token and _usable(token, rejected)) or (row.lease_until or 0) > time.time():
                return token, False
            connection.execute(
                update(tokens).where(this).values(lease=lease, lease_until=time.time() + LEASE_SECONDS)
            )
            return token, True

    def _release(self, secret: Secret, lease: str, token: Token | None) -> None:
        # Where the secret was replaced or revoked meanwhile, its row is gone and nothing is written.
        release = update(tokens).where(tokens.c.secret_id == secret.id, tokens.c.lease == lease)
        with self._database.transaction() as connection:
            if token is not None:
                release = release.values(
                    sealed=self._vault.seal(msgspec.json.encode(token), token_binding(secret.id))
                )
            connection.execute(release.values(lease=None, lease_until=None))
