import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, insert, select, text

from toolcrib.core.errors import ConflictError, StoreError
from toolcrib.store.database import Database
from toolcrib.store.expiring import ExpiringValues
from toolcrib.store.tables import REVISION, blobs, metadata, state

OPEN = """import sys
from toolcrib.store.database import Database
Database(sys.argv[1])
print("alembic" in sys.modules)"""


def count(database, table):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_the_migrations_build_the_declared_tables(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == REVISION


def test_processes_may_open_a_new_store_together_and_later_ones_skip_alembic(database_url):
    command = [sys.executable, "-c", OPEN, database_url]
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert subprocess.check_output(command, text=True).strip() == "False"


def test_older_code_refuses_a_newer_store(database, database_url):
    with database.transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match=r"newer Toolcrib.*pip install --upgrade"):
        Database(database_url)


def test_a_transaction_is_all_or_nothing_also_when_nested(database):
    with pytest.raises(ConflictError), database.transaction() as outer:
        with database.transaction() as inner:
            inner.execute(insert(state).values(name="a", value="1"))
        outer.execute(insert(state).values(name="a", value="2"))
    assert count(database, state) == 0


def test_the_store_in_memory_is_shared_by_threads():
    database = Database(None)

    def write(number):
        with database.transaction() as connection:
            connection.execute(insert(state).values(name=str(number), value=""))
        return count(database, state)

    with ThreadPoolExecutor(8) as pool:
        assert max(pool.map(write, range(200))) == 200


def test_a_full_disk_names_the_remedy_and_the_store_still_opens(tmp_path):
    url = f"sqlite:///{tmp_path}/odd ?%20 name/store.db"
    database = Database(url)
    with pytest.raises(StoreError, match=r"full\. Free some"), database.transaction() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 100")
        connection.execute(insert(blobs).values(hash="a", content=bytes(2_000_000)))
    assert count(Database(url), blobs) == 0


def test_what_cannot_be_opened_says_why_and_shows_no_password(tmp_path, postgres, monkeypatch):
    (tmp_path / "junk").write_text("not a database at all" * 100)
    absent = f"postgresql://toolcrib:hidden@127.0.0.1:{postgres.port}/absent"
    for url, cause in {
        f"sqlite:///{tmp_path}/junk": "restore it from a backup",
        f"sqlite:///{tmp_path}/junk/store.db": "cannot be created",
        "mysql://a:hidden@b/c": "must look like",
        absent: "TOOLCRIB_DATABASE_URL",
    }.items():
        with pytest.raises(StoreError, match=cause) as caught:
            Database(url)
        assert "hidden" not in str(caught.value)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r"toolcrib\[postgres\]"):
        Database(absent)


def test_a_ticket_lives_for_its_time(database):
    tickets = ExpiringValues(database)
    tickets.put("kind", "a", b"old", 60)
    tickets.put("kind", "a", b"new", 60)
    tickets.put("kind", "gone", b"x", -1)
    tickets.put("kind", "again", b"x", -1)
    assert (tickets.get("kind", "a"), tickets.get("other", "a")) == (b"new", None)
    assert tickets.get("kind", "gone") is tickets.take("kind", "gone") is None
    assert tickets.claim("kind", "again", b"y", 60)
    assert tickets.prune() == 1
    tickets.delete("kind", "a")
    assert tickets.get("kind", "a") is None


def test_one_racer_claims_a_ticket_and_one_takes_it(database):
    tickets = ExpiringValues(database)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: tickets.claim("kind", "a", b"x", 60), range(16))) == 1
        assert list(pool.map(lambda _: tickets.take("kind", "a"), range(16))).count(b"x") == 1
