import asyncio
import subprocess
import sys
import time
from random import Random

import pytest
from sqlalchemy import text

from toolcrib.core.errors import StoreError
from toolcrib.core.log_records import CallFilter, CallRecord, ToolStats, new_log_id
from toolcrib.store.log import CallLog


@pytest.fixture
def log(database):
    opened = CallLog(database, lambda: 30)
    yield opened
    opened.close()


def record(**fields):
    return CallRecord(**{"id": new_log_id(), "at": time.time(), "tool": "a", **fields})


def stored(database):
    with database.read() as connection:
        return connection.scalar(text("SELECT count(*) FROM calls"))


def eventually(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def rename(database, old, new):
    with database.transaction() as connection:
        connection.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))


def test_a_row_is_written_by_itself_and_comes_back_whole(log, database):
    one = record(agent="x", successful=False, status=502, duration_ms=1.5, arguments='{"é":"%s ?"}')
    log.add(one)
    eventually(lambda: stored(database) == 1)
    assert (log.get(one.id), log.get("absent")) == (one, None)


def test_filters_and_pages(log, monkeypatch):
    monkeypatch.setattr("toolcrib.store.log.PAGE_ROWS", 7)
    now = time.time()
    records = [record(at=now + n // 3, user_id=f"u{n % 2}", successful=n % 5 > 0) for n in range(151)]
    for one in records:
        log.add(one)
    newest = sorted(records, key=lambda one: (one.at, one.id), reverse=True)
    pages = log.find(limit=50)
    while more := log.find(before=pages[-1].id, limit=50):
        pages += more
    assert pages == newest
    wanted = [one for one in newest if one.user_id == "u1" and not one.successful and one.at >= now + 20]
    assert log.find(CallFilter(tool="A", user="U1", successful=False, since=now + 20)) == wanted
    assert log.find(CallFilter(agent="nobody")) == log.find(CallFilter(user_id="U1")) == []
    assert [one for page in log.pages(CallFilter(until=now + 40)) for one in page] == newest[31:]


def test_stats_and_series(log):
    start = time.time() - 100
    for n in range(100):
        log.add(record(at=start + n, duration_ms=n + 1, successful=n >= 10, output_bytes=n))
    log.add(record(at=start - 1, tool="earlier"))
    assert log.stats(CallFilter(since=start)) == [ToolStats("a", 100, 10, 50, 95, 49.5)]
    steps = log.series(CallFilter(since=start, until=start + 150), 3).steps
    assert [(step.calls, step.errors, step.p50_ms) for step in steps] == [
        (50, 10, 25),
        (50, 0, 75),
        (0, 0, 0),
    ]


def test_beyond_the_exact_range_counts_stay_exact(log, monkeypatch):
    monkeypatch.setattr("toolcrib.store.log.EXACT_ROWS", 500)
    monkeypatch.setattr("toolcrib.store.log_writer.random", Random(0).random)
    start = time.time() - 1
    for n in range(6000):
        log.add(record(duration_ms=n, successful=n % 10 > 0, output_bytes=80))
    log.add(record(tool="rare", duration_ms=7, output_bytes=9))
    common, rare = log.stats()
    (step,) = log.series(CallFilter(since=start, tool="a"), 1).steps
    for summary in (common, step):
        assert (summary.calls, summary.errors, summary.p50_ms) == (6000, 600, pytest.approx(3000, abs=500))
    assert (common.mean_output_bytes, rare) == (80, ToolStats("rare", 1, 0, 7, 7, 9))


def test_text_that_a_database_refuses_spoils_no_row(log):
    endless = "".join(new_log_id() for _ in range(2000))
    for user_id in ("plain", "nul\0", "half\ud800", endless):
        log.add(record(user_id=user_id))
    assert len(log.find()) == 4


def test_old_rows_go_by_themselves(log, database):
    log.add(record(at=time.time() - 31 * 86400))
    log.add(record())
    log.flush()
    eventually(lambda: stored(database) == 1)


@pytest.mark.anyio
async def test_a_durable_row_is_committed_on_return(log, database):
    await asyncio.gather(*(log.add_durably(record()) for _ in range(50)))
    assert stored(database) == 50


@pytest.mark.anyio
async def test_a_failing_store_is_reported_and_rows_wait_within_a_bound(log, database, monkeypatch):
    monkeypatch.setattr("toolcrib.store.log_writer.MAX_QUEUED", 5)
    rename(database, "calls", "away")
    with pytest.raises(StoreError):
        await log.add_durably(record())
    for _ in range(9):
        log.add(record())
    rename(database, "away", "calls")
    assert log.dropped > 0
    assert len(log.find()) == 10 - log.dropped


def test_rows_are_written_at_exit(tmp_path):
    program = (
        "import sys, time; from toolcrib.store.database import Database; from toolcrib.store.log import *\n"
        "log = CallLog(Database(sys.argv[1])); print(len(log.find()))\n"
        "log.add(CallRecord(id=new_log_id(), at=time.time(), tool='a'))"
    )
    command = [sys.executable, "-c", program, f"sqlite:///{tmp_path}/store.db"]
    assert [subprocess.check_output(command).strip() for _ in range(2)] == [b"0", b"1"]
