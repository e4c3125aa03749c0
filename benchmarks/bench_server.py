"""Calls per CPU-second of a server on a GET tool and a POST tool at 32 connections; the median of five rounds."""

from harness import SHOP, Figure, medians, serving, upstream
from traffic import calls_per_cpu_second, over_mcp, over_rest, shop_server

REVISIONS = ("2025-11-25", "2026-07-28")


def measure():
    with (
        upstream() as url,
        serving("aiohttp", "relay", url) as (floor, floor_pid),
        serving("fastmcp", "http", SHOP, url) as (peer, peer_pid),
        shop_server(url) as (server, key),
    ):
        pid = server.process.pid
        sides = {
            "aiohttp relay": (floor_pid, over_rest(floor), 3000),
            "toolcrib REST": (pid, over_rest(server.url, key), 3000),
            "toolcrib REST, POST": (pid, over_rest(server.url, key, "POST"), 2000),
        }
        for revision in REVISIONS:
            posting = over_mcp(peer, revision, "createOrder", method="POST")
            sides[f"fastmcp {revision}, POST"] = (peer_pid, posting, 400)
            sides[f"fastmcp {revision}"] = (peer_pid, over_mcp(peer, revision, "getOrder"), 400)
            sides[f"toolcrib MCP {revision}"] = (pid, over_mcp(server.url, revision, key=key), 1500)
        rate = medians(calls_per_cpu_second, sides)
    for name, calls in rate.items():
        yield Figure(name, round(calls), "calls")
    best = max(rate[f"fastmcp {revision}"] for revision in REVISIONS)
    yield Figure("REST / fastmcp's better revision", rate["toolcrib REST"] / best, "x", at_least=7)
    ratio = rate["toolcrib REST, POST"] / max(rate[f"fastmcp {revision}, POST"] for revision in REVISIONS)
    yield Figure("the same for a POST", ratio, "x", at_least=5)
    for revision in REVISIONS:
        ratio = rate[f"toolcrib MCP {revision}"] / rate[f"fastmcp {revision}"]
        yield Figure(f"MCP {revision} / fastmcp", ratio, "x", at_least=2)
