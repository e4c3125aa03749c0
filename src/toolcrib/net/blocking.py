"""Sending requests from code that blocks."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from toolcrib.net.client import HttpClient

T = TypeVar("T")


def wait_for(work: Callable[[HttpClient], Awaitable[T]], like: HttpClient) -> T:
    """The work gets a loop and a client of its own, so any thread may call this."""

    async def run() -> T:
        http = HttpClient(like.settings, like.root)
        try:
            return await work(http)
        finally:
            await http.close()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()
