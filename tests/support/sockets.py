"""Loopback servers that misbehave below HTTP, and a client for them."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

from toolcrib.core.addresses import AddressRule, origin_of
from toolcrib.core.http import Request
from toolcrib.core.settings import Settings
from toolcrib.net.client import HttpClient

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


@asynccontextmanager
async def raw_server(behave, ssl=None):
    """Yield a URL and the request heads seen. `behave(writer, nth on this connection)` answers each."""
    heads, tasks = [], []

    async def serve(reader, writer):
        tasks.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            for nth in range(1000):
                heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
                await behave(writer, nth)
        writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=ssl, backlog=512)
    try:
        yield f"{'https' if ssl else 'http'}://127.0.0.1:{server.sockets[0].getsockname()[1]}", heads
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks)


def private(*urls):
    origins = tuple(map(origin_of, urls))
    return AddressRule(origins, origins)


@asynccontextmanager
async def client(**settings):
    """Yield `send(method, url, ...)`, which by default may reach just that URL's origin."""
    http = HttpClient(lambda: Settings(**settings))

    def send(method, url, reach=None, *, headers=None, body=None, seconds=10, **more):
        request = Request(method, url, headers or {}, body)
        return http.send(request, reach or private(url), deadline=time.monotonic() + seconds, **more)

    send.http = http
    try:
        yield send
    finally:
        await http.close()
