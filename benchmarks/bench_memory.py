"""A server's resident memory over 200,000 calls, half over REST and half over MCP."""

from harness import Figure, upstream
from traffic import over_mcp, over_rest, resident_megabytes, send, shop_server


def measure():
    with upstream() as url, shop_server(url) as (server, key):

        def memory_after(count):
            send(over_rest(server.url, key), count // 2)
            send(over_mcp(server.url, "2026-07-28", key=key), count // 2)
            return resident_megabytes(server.process.pid)

        warm, late = memory_after(20_000), memory_after(200_000)
    yield Figure("after 20,000 calls to warm up", warm, "MB")
    yield Figure("after 200,000 more", late, "MB")
    yield Figure("growth", (late / warm - 1) * 100, "%", at_most=10)
