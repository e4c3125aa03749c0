"""Too much at once, APIs that misbehave, and the end of a server."""

import asyncio
import re
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from pathlib import Path

import httpx2
import pytest

from support.server import command, eventually, running_server, write_files
from support.sockets import raw_server


def toolkits(**urls):
    """A toolkit for each name, with one tool of that name."""
    return {
        f"tools/{name}.yaml": f"toolkits: {{{name}: {{base_url: '{url}'}}}}\n"
        f"tools: {{{name}: {{toolkit: {name}, description: A tool., api: GET /{name}}}}}\n"
        for name, url in urls.items()
    }


@pytest.fixture
def held(upstream):
    """GET /slow answers once this is set."""
    release = threading.Event()
    upstream.on("GET /slow", lambda _: {"released": release.wait(30)})
    yield release
    release.set()


def test_a_slow_toolkit_starves_no_other(tmp_path, upstream, held):
    write_files(
        tmp_path, toolkits(slow=upstream.url, quick=upstream.url) | {"toolcrib.yaml": "max_in_flight: 4"}
    )
    with running_server(tmp_path) as server, ThreadPoolExecutor(4) as pool:
        rest = server.rest()
        calls = [pool.submit(rest.post, "/tools/execute/slow") for _ in range(4)]
        eventually(lambda: len(upstream.seen) == 4)
        refused = rest.post("/tools/execute/slow", headers={"idempotency-key": "k"})
        assert (refused.status_code, refused.json()["error"]["slug"]) == (503, "busy")
        assert refused.headers["retry-after"] == "1"
        assert rest.post("/tools/execute/quick").json()["successful"]
        assert 'toolcrib_calls_in_flight{toolkit="slow"} 4' in rest.get(f"{server.url}/metrics").text
        held.set()
        assert all(call.result().json()["successful"] for call in calls)
        assert rest.post("/tools/execute/slow", headers={"idempotency-key": "k"}).json()["successful"]


def test_a_full_server_refuses_and_stays_healthy(tmp_path, upstream, held):
    write_files(tmp_path, toolkits(slow=upstream.url))
    with running_server(tmp_path, "--max-requests", 2) as server, ThreadPoolExecutor(2) as pool:
        rest = server.rest()
        calls = [pool.submit(rest.post, "/tools/execute/slow") for _ in range(2)]
        eventually(lambda: len(upstream.seen) == 2)
        refused = rest.get("/tools")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert rest.get(f"{server.url}/healthz").is_success
        held.set()
        assert [call.result().status_code for call in calls] == [200, 200]
        assert rest.get("/tools").is_success


def is_listening(url):
    try:
        return httpx2.get(f"{url}/healthz", trust_env=False, timeout=0.5).is_success
    except httpx2.TransportError:
        return False


def test_sigterm_finishes_the_calls_in_flight_and_ends_streams(tmp_path, upstream, held):
    write_files(tmp_path, toolkits(slow=upstream.url))
    with running_server(tmp_path) as server, ThreadPoolExecutor(4) as pool:
        rest, url = server.rest(), f"{server.url}/mcp"
        older = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}
        newer = older | {"mcp-protocol-version": "2026-07-28", "mcp-method": "subscriptions/listen"}
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        listen = {
            "method": "subscriptions/listen",
            "params": {"_meta": meta, "notifications": {"toolsListChanged": True}},
        }
        call = {"method": "tools/call", "params": {"name": "slow", "_meta": {"progressToken": 1}}}
        envelope = {"jsonrpc": "2.0", "id": 1}
        with (
            rest.stream("GET", url, headers=older) as one,
            rest.stream("POST", url, json=envelope | listen, headers=newer) as two,
        ):
            calls = [
                pool.submit(rest.post, "/tools/execute/slow"),
                pool.submit(rest.post, url, json=envelope | call, headers=older),
            ]
            eventually(lambda: len(upstream.seen) == 2)
            server.process.terminate()
            assert (one.read(), b'"result"' in two.read()) == (b": ping\r\n\r\n" * 2, True)
        eventually(lambda: not is_listening(server.url))
        held.set()
        assert ['"released":true' in call.result().text for call in calls] == [True, True]
        server.process.wait(10)
        assert "Traceback" not in server.output
    assert command(tmp_path, "logs").stdout.count("slow") == 2


def test_workers(tmp_path, upstream, store_env):
    write_files(tmp_path, toolkits(quick=upstream.url))
    command(tmp_path, "sync", env=store_env)
    with running_server(tmp_path, "--workers", 2, env=store_env) as server, ThreadPoolExecutor(8) as pool:
        rest = server.rest()
        replies = pool.map(
            lambda _: rest.post("/tools/execute/quick", headers={"connection": "close"}), range(60)
        )
        assert all(reply.json()["successful"] for reply in replies)
        counted = 'toolcrib_call_duration_seconds_count{outcome="ok",toolkit="quick",via="rest"} 60.0'
        assert counted in rest.get(f"{server.url}/metrics").text
        eventually(lambda: len(rest.get("/logs?limit=100").json()["items"]) == 60)
        server.process.terminate()
        server.process.wait(30)
        assert not is_listening(server.url)
        assert "Traceback" not in server.output


def _bomb():
    packer = zlib.compressobj(wbits=31)
    first = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)) * 2000  # 2 GB of zeros


async def hangs(writer, _):
    await asyncio.sleep(60)


async def drips(writer, _):
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
    while not writer.is_closing():
        writer.write(b" ")
        await asyncio.sleep(0.1)


async def resets(writer, _):
    writer.transport.abort()


async def loops(writer, _):
    writer.write(b"HTTP/1.1 302 Found\r\nLocation: /again\r\nContent-Length: 0\r\n\r\n")


async def explodes(writer, _):
    body = _bomb()
    writer.write(
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
    )


FAULTS = {
    hangs: "timeout",
    drips: "timeout",
    resets: "unreachable",
    loops: "unreachable",
    explodes: "reply_too_large",
}


@pytest.mark.anyio
async def test_faulty_apis_fail_in_time_while_a_healthy_one_answers(tmp_path, upstream):
    async with AsyncExitStack() as stack:
        urls = {fault.__name__: (await stack.enter_async_context(raw_server(fault)))[0] for fault in FAULTS}
        write_files(tmp_path, toolkits(quick=upstream.url, **urls) | {"toolcrib.yaml": "timeout: 3"})
        server = stack.enter_context(running_server(tmp_path))
        how = {"base_url": f"{server.url}/api/v3.1/tools/execute", "headers": {"x-api-key": server.key()}}
        client = await stack.enter_async_context(httpx2.AsyncClient(**how, trust_env=False, timeout=15))
        failing = asyncio.gather(*(client.post(f"/{name}") for name in urls for _ in range(3)))
        answered = 0
        while not failing.done():
            answered += (await client.post("/quick")).json()["successful"] or pytest.fail(
                "The healthy one failed."
            )
            await asyncio.sleep(0.02)
        assert [reply.json()["code"] for reply in await failing] == [
            code for code in FAULTS.values() for _ in range(3)
        ]
        assert answered > 5
        if (status := Path(f"/proc/{server.process.pid}/status")).exists():
            assert (
                int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) < 600_000
            )  # kB, against 6 GB unpacked
