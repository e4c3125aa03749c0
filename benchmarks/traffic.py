"""A Toolcrib server for the shop, requests to send it, and what they cost it. It reads /proc, so it needs Linux."""

import asyncio
import json
import os
import re
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import aiohttp
from harness import SHOP
from probes.measuring import CALLS

from support.server import command, running_server, write_files

SLUG = "SHOP_GET_ORDER"
CONNECTIONS = 32


def write_shop(root, upstream_url, files=None):
    """The shop with a secret, and an agent that may call it."""
    command(
        root,
        "secret",
        "set",
        "shop-key",
        "--type",
        "api-key",
        "--header",
        "X-Key",
        stdin="a-key-for-the-shop",
    )
    command(root, "import", SHOP, "--name", "shop", "--base-url", upstream_url, "--secret", "shop-key")
    return write_files(root, {"agents/clerk/agent.yaml": "tools: ['SHOP_*']"} | (files or {}))


@contextmanager
def shop_server(upstream_url, files=None):
    """Yields the server and the agent's key."""
    with (
        tempfile.TemporaryDirectory() as root,
        running_server(write_shop(root, upstream_url, files)) as server,
    ):
        yield server, server.key(agent="clerk", user_id="ann")


def over_rest(url, key="", method="GET"):
    slug = SLUG if method == "GET" else "SHOP_CREATE_ORDER"
    return f"{url}/api/v3.1/tools/execute/{slug}", {"x-api-key": key}, {"arguments": CALLS[method]}


def over_mcp(url, revision, slug=SLUG, key="", method="GET"):
    headers = {
        "x-api-key": key,
        "accept": "application/json, text/event-stream",
        "mcp-protocol-version": revision,
    }
    params = {"name": slug, "arguments": CALLS[method]}
    if revision >= "2026":
        headers |= {"mcp-method": "tools/call", "mcp-name": slug}
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    return f"{url}/mcp", headers, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def send(request, count, connections=CONNECTIONS):
    """Sends it `count` times, and checks that every reply holds the order."""
    url, headers, body = request
    how = {"headers": headers | {"content-type": "application/json"}, "data": json.dumps(body).encode()}
    turns = iter(range(count))

    async def repeat(session):
        for _ in turns:
            async with session.post(url, **how) as reply:
                content = await reply.read()
                assert reply.status == 200 and b"Leave at the door" in content, content

    async def everything():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(repeat(session) for _ in range(connections)))

    asyncio.run(everything())


def cpu_seconds(pid):
    """User and system time, of all its threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def calls_per_cpu_second(pid, request, count):
    send(request, 100)
    time.sleep(0.3)
    before = cpu_seconds(pid)
    send(request, count)
    time.sleep(0.3)  # work that was put off, such as writing the log, counts too
    return count / (cpu_seconds(pid) - before)
