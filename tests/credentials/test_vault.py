import subprocess
import sys

import pytest

from toolcrib.core.errors import StoreError, UsageError
from toolcrib.credentials.kinds.static import Bearer
from toolcrib.credentials.secrets import Secrets
from toolcrib.credentials.vault import Vault
from toolcrib.store.database import Database

OLD, NEW = "the-old-key-0123456789", "the-new-key-0123456789"

KILLED = """import os, signal, sys
from pathlib import Path
from toolcrib.credentials.key_file import KeySource
from toolcrib.credentials.vault import Vault
from toolcrib.store.database import Database
owner, method, nth = {"saved": (Vault, "_reseal", 1), "halfway": (Vault, "_seal_with", 2),
                      "committed": (KeySource, "write", 2)}[sys.argv[3]]
real, calls = getattr(owner, method), []
def dying(*arguments):
    calls.append(1)
    return os.kill(os.getpid(), signal.SIGKILL) if len(calls) == nth else real(*arguments)
setattr(owner, method, dying)
Vault(Database(sys.argv[1]), Path(sys.argv[2])).rotate()"""


def opened(database, key_file):
    return Secrets(database, Vault(database, key_file))


def values(stored):
    return [stored.open(secret).value for secret in stored.list()]


def test_the_key_file_is_made_when_first_needed_and_for_its_owner_alone(tmp_path):
    vault = Vault(Database(None), tmp_path / "key")
    assert not vault.verify(b"code", "catalog", "00")
    assert not (tmp_path / "key").exists()
    signature = vault.sign(b"code", "catalog")
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600
    assert vault.verify(b"code", "catalog", signature)
    assert not vault.verify(b"code", "other", signature)
    assert not vault.verify(b"edited", "catalog", signature)


def test_a_value_opens_only_in_its_own_place():
    vault = Vault(Database(None), None)
    sealed = vault.seal(b"value", ("secret", "ann", "key"))
    assert vault.unseal(sealed, ("secret", "ann", "key")) == b"value"
    for place in (("secret", "bob", "key"), ("secret", "ann", "other")):
        with pytest.raises(StoreError, match="altered, or copied"):
            vault.unseal(sealed, place)


def test_a_missing_or_wrong_key_is_named_and_loses_nothing(tmp_path, monkeypatch):
    database, file = Database(None), tmp_path / "key"
    opened(database, file).set("a", Bearer("first"))
    key = file.read_text()
    file.unlink()
    with pytest.raises(StoreError, match=r"is missing.*TOOLCRIB_SECRET_KEY"):
        opened(database, file).set("a", Bearer("second"))
    assert not file.exists()
    monkeypatch.setenv("TOOLCRIB_SECRET_KEY", NEW)
    with pytest.raises(StoreError, match="is not the one"):
        values(opened(database, file))
    monkeypatch.setenv("TOOLCRIB_SECRET_KEY", key)
    assert values(opened(database, file)) == ["first"]


def test_running_processes_and_signatures_survive_a_rotation(database, tmp_path):
    file = tmp_path / "key"
    running = opened(database, file)
    running.set("a", Bearer("first"))
    signature, old = running.vault.sign(b"code", "catalog"), file.read_text()
    assert Vault(database, file).rotate() == 1
    running.set("b", Bearer("second"))
    assert old.strip() not in file.read_text()
    assert values(running) == values(opened(database, file)) == ["first", "second"]
    assert Vault(database, file).verify(b"code", "catalog", signature)


def test_a_key_from_the_environment_rotates_by_listing_both(monkeypatch):
    database = Database(None)
    monkeypatch.setenv("TOOLCRIB_SECRET_KEY", OLD)
    opened(database, None).set("a", Bearer("first"))
    with pytest.raises(UsageError, match="NEW,OLD"):
        Vault(database, None).rotate()
    monkeypatch.setenv("TOOLCRIB_SECRET_KEY", f"{NEW},{OLD}")
    Vault(database, None).rotate()
    monkeypatch.setenv("TOOLCRIB_SECRET_KEY", NEW)
    assert values(opened(database, None)) == ["first"]


@pytest.mark.parametrize("moment", ["saved", "halfway", "committed"])
def test_a_rotation_killed_half_way_loses_nothing(moment, tmp_path):
    url, file = f"sqlite:///{tmp_path}/store.db", tmp_path / "key"
    for name in "abc":
        opened(Database(url), file).set(name, Bearer(name))
    assert subprocess.run([sys.executable, "-c", KILLED, url, file, moment]).returncode == -9
    after = opened(Database(url), file)
    assert values(after) == ["a", "b", "c"]
    assert (after.vault.rotate(), len(file.read_text().split())) == (3, 1)
