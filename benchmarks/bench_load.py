"""A server under 1,000 slow calls at once, and its memory over 200,000 calls."""

import time

from harness import Figure, upstream
from probes.measuring import allow_many_sockets
from traffic import over_mcp, over_rest, resident_megabytes, send, shop_server


def measure():
    allow_many_sockets()
    with upstream() as url:
        with shop_server(f"{url}/slow", {"toolcrib.yaml": "max_in_flight: 1000"}) as (server, key):
            began = time.monotonic()
            send(over_rest(server.url, key), 1000, connections=1000)
            yield Figure("1,000 calls at once that take 1 s each", time.monotonic() - began, "s", at_most=3)

        with shop_server(url) as (server, key):

            def memory_after(count):
                send(over_rest(server.url, key), count // 2)
                send(over_mcp(server.url, "2026-07-28", key=key), count // 2)
                return resident_megabytes(server.process.pid)

            warm, late = memory_after(20_000), memory_after(200_000)
    yield Figure("memory after 20,000 calls, half REST and half MCP", warm, "MB")
    yield Figure("memory after 200,000 more", late, "MB")
    yield Figure("growth", (late / warm - 1) * 100, "%", at_most=10)
