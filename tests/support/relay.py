"""A proxy on loopback, in front of a server that the test started."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from aiohttp import ClientError, ClientSession, ClientTimeout, web

_FRAMING = ("content-length", "transfer-encoding", "connection", "keep-alive")


def _passed_on(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _FRAMING]


@contextmanager
def relay(targets, headers=None, drops=lambda request: False):
    """Yields its URL. Requests go to `targets` in turn, with `headers` added. Replies that it `drops` are lost."""
    loop, turns = asyncio.new_event_loop(), list(targets)

    async def forward(request):
        turns.append(target := turns.pop(0))
        sent = [*_passed_on(request.headers), *(headers or {}).items()]
        how = {"headers": sent, "data": await request.read() or None, "allow_redirects": False}
        async with (
            ClientSession(timeout=ClientTimeout(), skip_auto_headers=("accept", "content-type")) as session,
            session.request(request.method, target + request.raw_path, **how) as reply,
        ):
            response = web.StreamResponse(status=reply.status, headers=_passed_on(reply.headers))
            if drops(request):
                request.transport.abort()
                return response
            with suppress(ConnectionError, ClientError):
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    await response.write(chunk)
            return response

    application = web.Application(client_max_size=2**27)
    application.router.add_route("*", "/{path:.*}", forward)
    runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.1)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
