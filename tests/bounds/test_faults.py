"""A store that goes away, a clock that is set back, and settings that change."""

import asyncio
import time
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import func, insert, select, update

from support.server import eventually
from toolcrib.app.app import App
from toolcrib.core.log_records import CallRecord
from toolcrib.core.principal import as_owner
from toolcrib.core.records import Approval
from toolcrib.core.toolkit import Toolkit
from toolcrib.credentials import tokens as tokens_module
from toolcrib.credentials.accounts import Accounts
from toolcrib.credentials.grants import Token
from toolcrib.credentials.kinds.oauth import OAuthGrant
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.tokens import Tokens
from toolcrib.credentials.vault import Vault
from toolcrib.people.members import Members
from toolcrib.people.sign_ins import SignIns
from toolcrib.store.approvals import Approvals
from toolcrib.store.database import Database
from toolcrib.store.expiring import ExpiringValues
from toolcrib.store.log import CallLog
from toolcrib.store.rates import admit
from toolcrib.store.tables import calls, tokens

pytestmark = pytest.mark.anyio

SPENT, NEW = Token("old", "spent", renew_at=0, expires_at=0), Token("new", "fresh")


@contextmanager
def clock_ahead(seconds):
    real = time.time
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: real() + seconds)
        yield


@pytest.fixture
def on_postgres(postgres):
    with closing(Database(postgres.new_database())) as database:
        yield database


def with_account(database, folder):
    stored = Secrets(database, Vault(database, folder / "secret.key"))
    account = Accounts(stored).connect(Toolkit(slug="shop", oauth="app"), "ann", OAuthGrant("app", None))
    Tokens(stored).keep(account.id, SPENT)
    return stored, account


async def never(old):
    raise AssertionError(f"The provider was asked with {old.refresh}.")


def row(id):
    return CallRecord(id=id, at=time.time(), tool="write", via="library", successful=True, duration_ms=1.0)


async def test_what_cannot_be_had_again_outlasts_a_restart_of_the_store(postgres, on_postgres, tmp_path):
    (stored, account), values, log = (
        with_account(on_postgres, tmp_path),
        ExpiringValues(on_postgres),
        CallLog(on_postgres),
    )

    async def obtain(old):
        postgres.stop()
        return NEW

    try:
        assert await Tokens(stored).get(account, obtain) == NEW
        values.put_surely("result", "1", b"the rest", 60, "A result")
        with pytest.raises(Exception, match="cannot be used"):
            await log.add_durably(row("log_1"))
        log.close()
    finally:
        postgres.start()
    assert await Tokens(stored).get(account, never) == NEW  # as another server would
    assert eventually(lambda: values.get("result", "1")) == b"the rest"
    assert eventually(lambda: CallLog(on_postgres).get("log_1"))


async def test_a_token_that_comes_late_revives_the_account(database, tmp_path):
    stored, account = with_account(database, tmp_path)

    async def obtain(old):  # meanwhile another server takes the lease over, and the provider refuses it
        with database.transaction() as connection:
            connection.execute(update(tokens).values(lease=None, lease_until=None))
        assert Tokens(stored).expire(account, old, "It ended.")
        return NEW

    await Tokens(stored).get(account, obtain)
    account = Accounts(stored).get(account.id)
    assert (account.status, await Tokens(stored).get(account, never)) == ("ACTIVE", NEW)
    assert not Tokens(stored).expire(account, SPENT, "It ended.")


async def test_a_revoked_account_gets_no_token_back(database, tmp_path):
    stored, account = with_account(database, tmp_path)

    async def obtain(old):
        Accounts(stored).revoke(account.id)
        return NEW

    await Tokens(stored).get(account, obtain)
    with database.read() as connection:
        assert (Accounts(stored).get(account.id).status, connection.execute(select(tokens)).all()) == (
            "REVOKED",
            [],
        )


async def test_a_lease_from_the_future_lasts_no_longer_than_any(database, tmp_path, monkeypatch):
    monkeypatch.setattr(tokens_module, "LEASE_SECONDS", 0.1)
    monkeypatch.setattr(tokens_module, "GRACE_SECONDS", 0.1)
    stored, account = with_account(database, tmp_path)
    with database.transaction() as connection:
        connection.execute(update(tokens).values(lease="gone", lease_until=time.time() + 7200))
    assert await asyncio.wait_for(Tokens(stored).get(account, lambda _: asyncio.sleep(0, NEW)), 30) == NEW


def test_nothing_lasts_longer_when_the_clock_is_set_back(database, tmp_path):
    sign_ins, approvals = SignIns(database), Approvals(database)
    accounts = Accounts(Secrets(database, Vault(database, tmp_path / "secret.key")))
    person = Members(database).add("ann")
    with clock_ahead(7200):
        assert [admit(database, "a", 1, 60)[0], admit(database, "a", 1, 60)[0]] == [True, False]
        assert [sign_ins.attempt({"ann": 1}), sign_ins.attempt({"ann": 1})] == [True, False]
        cookie, account = sign_ins.begin(person), accounts.begin(Toolkit(slug="shop"), "ann")
        waiting, _ = approvals.present("call", Approval(tool="t", agent="a", arguments="{}"), 60, bool, "log")
        assert sign_ins.person(cookie) and ExpiringValues(database).claim("idempotency", "1", b"", 60)
    assert admit(database, "a", 1, 60)[0] and 0 < admit(database, "a", 1, 60)[1] - time.time() <= 60
    assert sign_ins.attempt({"ann": 1}) and sign_ins.person(cookie) is None
    assert (approvals.get(waiting.id).status, accounts.get(account.id).status) == ("expired", "FAILED")
    assert not ExpiringValues(database).claim("idempotency", "1", b"", 60)  # or the call could be made twice


def test_a_clock_that_jumps_ahead_prunes_nothing(database):
    with closing(CallLog(database, lambda: 30)) as log:
        log.add(row("log_1"))
        log.flush()
        with clock_ahead(365 * 86400):
            assert log.prune() == 0


async def test_only_published_settings_prune_the_log(workspace):
    workspace.write({"toolcrib.yaml": "log_retention_days: 1"})
    app = App(workspace.root)
    log, database = app._parts.log, app._parts.database
    with database.transaction() as connection:
        old = {
            "id": "log_1",
            "at": time.time() - 40 * 86400,
            "tool": "t",
            "via": "library",
            "successful": True,
        }
        connection.execute(insert(calls).values(**old, duration_ms=1, output_bytes=0, lot=0))

    def left():
        log.prune()
        with database.read() as connection:
            return connection.scalar(select(func.count()).select_from(calls)), len(
                app.records.calls(as_owner())
            )

    assert left() == (1, 1)  # nothing is published
    workspace.write({"toolcrib.yaml": "log_retention_days: 365"}).run("sync")
    workspace.write({"toolcrib.yaml": "log_retention_days: 39"})
    assert left() == (1, 1)
    workspace.run("sync")
    assert left() == (0, 0)
    await app.close()
