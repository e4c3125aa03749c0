import asyncio
import time

import pytest

from toolcrib.net.deadlines import Deadlines

pytestmark = pytest.mark.anyio


async def test_each_block_ends_at_its_own_deadline():
    deadlines, start, ended = Deadlines(asyncio.get_running_loop()), time.monotonic(), []

    async def wait(allowed, needed):
        try:
            with deadlines.at(start + allowed):
                await asyncio.sleep(needed)
        except TimeoutError:
            ended.append((allowed, time.monotonic() >= start + allowed, asyncio.current_task().cancelling()))

    await asyncio.gather(wait(60, 0.3), wait(0.2, 60), wait(0.05, 60), wait(0.1, 60))
    assert sorted(ended) == [(0.05, True, 0), (0.1, True, 0), (0.2, True, 0)]


async def test_a_block_that_has_ended_is_not_cancelled_later():
    with Deadlines(asyncio.get_running_loop()).at(time.monotonic() + 0.01):
        pass
    await asyncio.sleep(0.05)
    assert not asyncio.current_task().cancelling()


async def test_a_cancellation_at_the_same_moment_wins():
    async def wait():
        with Deadlines(asyncio.get_running_loop()).at(time.monotonic()):
            try:
                await asyncio.sleep(60)
            finally:
                asyncio.current_task().cancel()

    task = asyncio.create_task(wait())
    await asyncio.wait([task])
    assert task.cancelled()
