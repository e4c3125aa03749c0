"""Threads, memory and places, as callers share them."""

import asyncio
import random
import threading
from contextvars import Context

import pytest

from toolcrib.capacity import memory
from toolcrib.capacity.memory import Budget, Hold, Spool
from toolcrib.capacity.shares import CALLER, Places, Turns
from toolcrib.capacity.threads import FairPool

pytestmark = pytest.mark.anyio


def submit(pool, caller, *work):
    return Context().run(lambda: (CALLER.set(caller), pool.submit(*work))[1])


def test_a_backlog_holds_one_thread_and_waits_behind_others():
    release, order = threading.Event(), []
    with FairPool(2, 1, "test") as pool:
        backlog = [submit(pool, "noisy", release.wait, 10) for _ in range(50)]
        assert submit(pool, "quiet", str, 1).result(10) == "1"
        assert sum(job.running() for job in backlog) == 1
        release.set()
    assert all(job.result() for job in backlog)
    release.clear()
    with FairPool(1, 1, "test") as pool:
        submit(pool, "noisy", release.wait, 10)
        jobs = [submit(pool, caller, order.append, caller) for caller in ["noisy"] * 5 + ["quiet"]]
        release.set()
        jobs[4].result(10)
    assert order[0] == "quiet"


def test_one_caller_cannot_take_the_reserve():
    places = Places()
    assert [sum(places.enter(caller, 4096) for _ in range(5000)) for caller in "ab"] == [4096, 65]
    for caller in "cdefghijk":
        while places.enter(caller, 4096):
            pass
    assert places.taken == 4096 + 512
    places.leave("a")
    assert not places.enter("a", 4096) and places.enter("z", 4096)


async def test_a_callers_requests_run_a_few_at_a_time():
    turns, running, most = Turns(4), [], []

    async def request(caller):
        async with turns.of(caller):
            running.append(caller)
            await asyncio.sleep(0)
            most.append((running.count("noisy"), "quiet" in running))
            running.remove(caller)

    await asyncio.gather(*map(request, ["noisy"] * 40 + ["quiet"]))
    assert most[0] == max(most) == (4, True)


async def test_a_caller_past_its_share_waits_and_another_does_not():
    budget = Budget(200, 100)
    first, second, third, other = (Hold(budget, caller) for caller in "aaab")
    await first.take(100)
    await second.take(500)  # the one request that may go past
    with pytest.raises(TimeoutError):
        await third.take(1, 0)
    second.end()
    await other.take(100, 0)
    first.end()
    await third.take(100, 0)
    assert budget.held == 200


@pytest.mark.parametrize("seed", range(20))
async def test_requests_that_ask_again_and_again_all_end_within_the_bound(seed, monkeypatch):
    monkeypatch.setattr(memory, "CALLER_PEAK_BYTES", 150)
    rng, budget, most = random.Random(seed), Budget(200, 100), []

    async def hold_some(hold, depth):
        try:
            for _ in range(2):
                await hold.take(rng.choice((5, 40, 120)))
                most.append(budget.held)
                for _ in range(rng.randrange(4)):
                    await asyncio.sleep(0)
            if depth and rng.random() < 0.4:
                await asyncio.gather(*(hold_some(hold.branch(), depth - 1) for _ in range(4)))
        finally:
            hold.end()

    requests = [asyncio.create_task(hold_some(Hold(budget, rng.choice("abc")), 2)) for _ in range(30)]
    for request in requests[::7]:
        await asyncio.sleep(0)
        request.cancel()
    assert not (await asyncio.wait(requests, timeout=10))[1]
    assert all(request.cancelled() or not request.exception() for request in requests)
    assert budget.held == 0 and max(most) <= 200 + 3 * 240  # one request, with a branch and a branch of that


@pytest.mark.parametrize("has_disk", [True, False])
async def test_a_body_waits_on_the_disk_or_is_kept_without_one(has_disk, monkeypatch, peak, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path if has_disk else tmp_path / "missing"))
    spool = Spool(hold := Hold(Budget(), "a"))
    with peak() as most:
        for number in range(100):
            spool.write(bytes([number]) * 50_000)
    assert (most[0] < 1_000_000, hold.spooled) == ((True, 5_000_000) if has_disk else (False, 0))
    assert await spool.read() == b"".join(bytes([number]) * 50_000 for number in range(100))
    assert hold.spooled == 0
