"""One key's plain calls, by the clock, while another key sends each of the worst inputs without pause to one worker."""

import asyncio
import gzip
import json
import os
import random
import re
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import aiohttp
from harness import ENVIRONMENT, HERE, Figure, upstream
from probes.measuring import allow_many_sockets
from traffic import over_rest, send, write_shop

from support import generated
from support.server import running_server
from support.upstream import Answer, serve

SECONDS = 6  # of each input, and until the first answers to it have come
CONNECTIONS = 8
CAP_BYTES = 3_000_000_000
MB = 1024 * 1024
WORDS = ("repo", "issue", "pull", "comment", "label", "team", "member", "hook", "release", "branch", "runner")
SECRET = b"a-key-for-the-shop"
PASSWORD = r"(?=.*\d)(?=.*[A-Z]).{8,}"
TEMPLATE = (
    "{% for row in response.json %}{% for other in response.json %}"
    "{% if other.id == row.id %}{{ other.name }}{% endif %}{% endfor %}{% endfor %}"
)


def replies():
    rows, json_type = generated.numbered(generated.ROW, 34 * MB), {"Content-Type": "application/json"}
    largest = rows[: rows.rindex(b',{"id"', 0, 32 * MB - 1)] + b"]"
    bodies = {
        "small": generated.numbered(generated.ROW, 400_000),
        "medium": generated.numbered(generated.ROW, MB),
        "largest": largest,
        "dense": generated.repeated(b"[[]]", 32 * MB),
        "secrets": generated.repeated(b'"%b"' % SECRET, 8 * MB),
    }
    answers = {name: Answer(body, headers=json_type) for name, body in bodies.items()}
    return answers | {
        "packed": Answer(gzip.compress(largest, 1), headers=json_type | {"Content-Encoding": "gzip"})
    }


def files(api_url, names):
    def taking(rule, **more):
        return {"api": "POST /it", "parameters": {"type": "object", "properties": {"a": rule}, **more}}

    tools = {name: {"api": f"GET /{name}"} for name in names} | {
        "find": taking({"$ref": "#/$defs/one"}, **{"$defs": generated.filter_tree(is_tagged=False)}),
        "ship": taking({"type": "array", "items": {"enum": [f"country-{n}" for n in range(250)]}}),
        "join": taking({"type": "string", "pattern": PASSWORD}),
        "count": taking({"type": "array", "items": {"type": "integer"}, "uniqueItems": True}),
        "store": taking({}),
        "tree": {"api": "GET /small", "template": TEMPLATE},
    }
    tools = {slug: {"toolkit": "shop2", "description": "A tool.", **keys} for slug, keys in tools.items()}
    rng, words = (
        random.Random(1),
        WORDS,
    )
    slugs = {"_".join(rng.choices(words, k=6)) for _ in range(5000)}
    paths = {f"/{slug}": {"get": {"operationId": slug, "summary": slug.replace("_", " ")}} for slug in slugs}
    toolkits = {
        "shop2": {"base_url": api_url, "secret": "shop-key"},
        "forge": {"base_url": api_url, "openapi": "_forge.json"},
    }
    return {
        "tools/noisy.json": json.dumps({"toolkits": toolkits, "tools": tools}),
        "tools/_forge.json": json.dumps({"openapi": "3.0.3", "info": {"title": "Forge"}, "paths": paths}),
        "agents/noisy/agent.yaml": "tools: ['*']\ndiscovery: true",
    }


def inputs():
    """For each: whose key sends it, the path, and the body."""

    def call(slug, arguments=b"{}", who="agent"):
        return who, f"/api/v3.1/tools/execute/{slug}", b'{"arguments":%b}' % arguments

    def with_a(slug, value):
        return call(slug, b'{"a":%b}' % value)

    def batch(slugs):
        return call("call_tools", generated.encoded({"tools": [{"tool_slug": slug} for slug in slugs]}))

    def mcp(who, method, params):
        return who, "/mcp", b'{"jsonrpc":"2.0","id":1,"method":"%b","params":%b}' % (method, params)

    rows = generated.numbered(generated.ROW, 10 * MB - 100)
    return {
        "a wrong leaf under 48 unions": with_a("find", generated.nested(b'{"id":1}', 48)),
        "10 MB of wrong items": with_a("ship", generated.repeated(b'"a-country"', 10 * MB - 100)),
        "a look-ahead on 1 MB": with_a("join", b'"%b"' % (b"a" * MB)),
        "100,000 items to repair": with_a("count", generated.numbered(b'"#"', 1_000_000)),
        "numbers with one hash": with_a(
            "count", generated.encoded([2**70 + n * (2**61 - 1) for n in range(50_000)])
        ),
        "10 MB of unknown arguments": call("store", generated.numbered(b'"k#":1', 10 * MB - 100, b"{}")),
        "10 MB of right arguments": with_a("store", rows),
        "the same over MCP": mcp("agent", b"tools/call", b'{"name":"store","arguments":{"a":%b}}' % rows),
        "50 wrong names among 5,000": batch(f"FORGE_ISSUE_COMMENT_REPOSITORY_HOOK_{n}" for n in range(50)),
        "a search among 5,000": call("search_tools", b'{"query":"%b"}' % (b"issue comment team hook " * 80)),
        "a list of 5,000 over REST": ("program", "/api/v3.1/tools", None),
        "a list of 5,000 over MCP": mcp("program", b"tools/list", b"{}"),
        "a template of 2 seconds": call("tree"),
        "50 replies of 1 MB": batch(["medium"] * 50),
        "a reply of 32 MB, cut": call("largest"),
        "a reply of 32 MB, whole": call("largest", who="program"),
        "a reply of 32 MB, compressed": call("packed"),
        "32 MB of empty arrays": call("dense"),
        "8 MB of the credential": call("secrets"),
    }


async def make_noise(url, key, path, body):
    """Prints a line as it begins, and the statuses that it got as it ends."""
    headers = {
        "x-api-key": key,
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
    }
    statuses, end = Counter(), time.monotonic() + SECONDS

    async def repeat(session):
        while time.monotonic() < end:
            async with session.request("POST" if body else "GET", url + path, data=body) as reply:
                async for _ in reply.content.iter_any():
                    pass
                statuses[reply.status] += 1

    async with aiohttp.ClientSession(headers=headers | {"mcp-protocol-version": "2025-06-18"}) as session:
        print(flush=True)
        await asyncio.gather(*(repeat(session) for _ in range(CONNECTIONS)))
    print(json.dumps(statuses))


async def plain_calls(request, goes_on):
    """Fifty a second. Each is sent when it is due, so a stall delays all that fall into it."""
    url, headers, body = request

    async def one(session, due):
        with suppress(aiohttp.ClientError):
            async with session.post(url, headers=headers, json=body) as reply:
                if b"Leave at the door" in await reply.read():
                    return time.monotonic() - due
        return None

    async with aiohttp.ClientSession() as session:
        calls = []
        while goes_on():
            calls.append(asyncio.create_task(one(session, time.monotonic())))
            await asyncio.sleep(0.02)
        return await asyncio.gather(*calls)


def percentile(waits):
    return sorted(waits)[int(len(waits) * 0.99)] * 1000


def measure():
    only = os.environ.get("BENCH_INPUTS", "")
    allow_many_sockets()
    with ExitStack() as stack:
        url, api = stack.enter_context(upstream()), stack.enter_context(child("api"))
        root = stack.enter_context(tempfile.TemporaryDirectory())
        api_url, *names = api.stdout.readline().split()
        server = stack.enter_context(running_server(write_shop(root, url, files(api_url, names))))
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
        keys = {"agent": server.key("agent", agent="noisy"), "program": server.key("program")}
        plain, status = (
            over_rest(server.url, server.key(agent="clerk")),
            Path(f"/proc/{server.process.pid}/status"),
        )
        send(plain, 10)
        waits = {}
        for name, (who, path, body) in inputs().items():
            if not re.search(only, name):
                continue
            Path(root, "body").write_bytes(body or b"")
            with child("noise", server.url, keys[who], path, Path(root, "body")) as noise:
                noise.stdout.readline()
                waits[name] = asyncio.run(plain_calls(plain, lambda noise=noise: noise.poll() is None))
                statuses = json.loads(noise.stdout.readline())
            assert statuses.keys() <= {"200", "503"} and "200" in statuses, (name, statuses)
            peak = int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 // 10**6
            yield Figure(
                f"{name} ({statuses['200']}; {peak} MB)",
                percentile(list(filter(None, waits[name]))),
                "ms",
                at_most=250,
            )
        with ExitStack() as streams:
            head = f"Host: 127.0.0.1\r\nx-api-key: {keys['agent']}\r\naccept: text/event-stream"
            for _ in range(5000):
                stream = streams.enter_context(
                    socket.create_connection(("127.0.0.1", int(server.url.split(":")[2])))
                )
                stream.sendall(
                    f"GET /mcp HTTP/1.1\r\n{head}\r\nmcp-protocol-version: 2025-06-18\r\n\r\n".encode()
                )
                stream.recv(1)
            end = time.monotonic() + 16  # in which each is sent a ping
            waits["streams"] = asyncio.run(plain_calls(plain, lambda: time.monotonic() < end))
        yield Figure(
            "5,000 idle MCP streams", percentile(list(filter(None, waits["streams"]))), "ms", at_most=250
        )
        every = [wait for each in waits.values() for wait in each]
        yield Figure(f"plain calls that failed, of {len(every):,}", every.count(None), "", at_most=0)
        yield Figure("the 99th percentile of all", percentile(list(filter(None, every))), "ms", at_most=250)
        peak = int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 // 10**6
        yield Figure("the server's peak memory", peak, "MB", at_most=500)


def child(*words):
    """The noisy key and its API have processes of their own, so that they do not delay the plain calls' client."""
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = ENVIRONMENT | {"PYTHONPATH": str(HERE.parent / "tests")}
    return subprocess.Popen([sys.executable, __file__, *map(str, words)], env=environment, **how)


if __name__ == "__main__":
    if sys.argv[1] == "noise":
        asyncio.run(make_noise(*sys.argv[2:5], Path(sys.argv[5]).read_bytes()))
    else:
        with serve() as scripted:
            answers = replies()
            scripted.routes = {f"GET /{name}": answer for name, answer in answers.items()}
            scripted.on("POST /it", lambda _: scripted.seen.clear() or {"ok": True})
            print(scripted.url, *answers, flush=True)
            sys.stdin.read()
