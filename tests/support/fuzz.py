"""Sends a server generated calls and replies, and checks what each costs it. It reads /proc, so it needs Linux.

    cd tests && python -m support.fuzz --minutes 20

The server runs in this process, under a cap on memory. Time is the CPU time of the event loop's thread between two
chances to serve someone else, so other work on the machine does not count. A round's seed repeats it.
"""

import argparse
import asyncio
import ctypes
import faulthandler
import gc
import http.client
import json
import random
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import uvicorn
import uvloop

from support import generated
from support.server import command, write_files
from support.upstream import Answer, serve
from toolcrib.app.app import App
from toolcrib.core.principal import as_owner
from toolcrib.server import running
from toolcrib.server.options import MAX_BODY_BYTES, Options

CAP_BYTES = 4_000_000_000
LOOP_SECONDS = 0.1
TIMES_ITS_SIZE, FREE_BYTES = 20, 30_000_000
MAX_REPLY_BYTES = 32 * 1024 * 1024
SECRET = "the-key-of-the-shop"
TOOLS, CALLS = 6, 24  # in a round
SHAPING = (
    *({},) * 4,
    {"mapping": "[*].{id: id, name: name}"},
    {"mapping": "[@, @]"},
    {"template": "{% for row in response.json %}{{ row }}\n{% endfor %}"},
    {"template": "{{ response.json | length }} {{ response.raw_data[:20] }}"},
    {"fails_when": "length(@) > `1000`"},
    {"paginate": {"by": "page", "max_pages": 2}},
)


def memory(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def size_up_to(rng, most):
    """Small sizes are the most common, and those near the limit are common too."""
    most = int(most * 0.98)
    return rng.choice((int(most ** rng.random()), int(most ** rng.random()), rng.randrange(most)))


class LoopWatch:
    longest = 0.0

    async def run(self):
        while True:
            began = time.thread_time()
            await asyncio.sleep(0.002)
            self.longest = max(self.longest, time.thread_time() - began)


class Fuzz:
    def __init__(self, root, upstream, app, port, watch, scale):
        self.root, self.upstream, self.app, self.port = root, upstream, app, port
        self.watch, self.scale = watch, scale
        self.keys, self.is_warm = {}, False
        self.failures, self.outcomes = [], Counter()
        self.longest = self.fullest = 0.0

    def round(self, seed):
        rng = random.Random(seed)
        tools = {
            f"tool{n}": {"toolkit": "shop", "description": "A tool.", "api": "POST /it"}
            | {"parameters": generated.parameters(rng)}
            for n in range(TOOLS)
        }
        for n, keys in enumerate(SHAPING):
            tools[f"read{n}"] = {"toolkit": "shop", "description": "A tool.", "api": "GET /it", **keys}
        shop = {"base_url": self.upstream.url, "secret": "shop-key"}
        write_files(self.root, {"tools/shop.json": json.dumps({"toolkits": {"shop": shop}, "tools": tools})})
        self.app.workspace.sync(as_owner())
        self.app.refresh()
        for name, flags in (("program", ()), ("agent", ("--agent", "clerk"))) if not self.keys else ():
            self.keys[name] = re.search(r"tc_\S+", command(self.root, "key", "create", name, *flags).stdout)[
                0
            ]
        if not self.is_warm:  # the first call by each door imports libraries
            for number in range(20):
                self.call(random.Random(number), "", 1e-4)
            self.is_warm = True
        for number in range(CALLS):
            self.call(rng, f"round {seed}, call {number}", self.scale)

    def call(self, rng, label, scale):
        who, copies = rng.choice(sorted(self.keys)), 1
        if rng.random() < 0.5:
            slug, size, answer = f"tool{rng.randrange(TOOLS)}", 0, Answer({"ok": True})
            argument, shape = generated.document(rng, size_up_to(rng, MAX_BODY_BYTES * scale))
            argument = generated.encoded(generated.value(rng)) if rng.random() < 0.2 else argument
            arguments = argument if shape == "keys" and rng.random() < 0.5 else b'{"a":%b}' % argument
        else:
            slug, arguments = f"read{rng.randrange(len(SHAPING))}", b"{}"
            copies = rng.choice((1, 1, 1, 1, 5, 50)) if who == "agent" else 1
            most = MAX_REPLY_BYTES * 2 // (copies + 1)
            content, headers, size, shape = generated.reply(
                rng, size_up_to(rng, most * scale), SECRET.encode()
            )
            size *= copies * (2 if "paginate" in SHAPING[int(slug[4:])] else 1)
            answer = Answer(content, rng.choice((200, 200, 200, 500)), headers)
        label = f"{label}: {who} calls {slug} {copies} times with {shape}"
        if copies > 1:
            slug, arguments = "call_tools", generated.encoded({"tools": [{"tool_slug": slug}] * copies})
        self.upstream.routes = dict.fromkeys(("GET /it", "POST /it"), answer)
        headers = {"x-api-key": self.keys[who], "accept": "application/json, text/event-stream"}
        path, body = f"/api/v3.1/tools/execute/{slug}", b'{"arguments":%b}' % arguments
        if (door := rng.choice(("rest", "rest", "mcp", "once", "dry run"))) == "mcp":
            path, params = "/mcp", b'{"name":"%b","arguments":%b}' % (slug.encode(), arguments)
            body = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%b}' % params
            headers |= {"content-type": "application/json", "mcp-protocol-version": "2025-06-18"}
        elif door == "once":
            headers["idempotency-key"] = f"{rng.random()}"
        elif door == "dry run" and not size:
            body = body[:-1] + b',"dry_run":true}'
        start = self.measured(f"{label}, by {door}", size + len(body), path, body, headers)
        if who == "agent" and (kept := re.search(rb'"handle":"(res_\w+)"', start)):
            asked = {"handle": kept[1].decode(), "offset": rng.choice((0, 1000))}
            asked |= {"path": rng.choice(("result[-1]", "@", "result[?id > `5`].name"))}
            path, body = "/api/v3.1/tools/execute/read_result", generated.encoded({"arguments": asked})
            headers.pop("idempotency-key", None)
            size = int(
                re.search(rb"it has ([\d,]+) bytes", start)[1].replace(b",", b"")
            )  # of the kept result
            self.measured(f"{label}, and reads the rest", size, path, body, headers)

    def measured(self, label, size, path, body, headers):
        """Gives the start of the answer."""
        self.upstream.seen.clear()
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # the peak starts anew
        time.sleep(0.005)
        before, self.watch.longest = memory("VmRSS"), 0.0
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=170)) as connection:
            try:
                connection.request("POST", path, body, headers)
            except ConnectionError:  # it was refused before all was sent
                return b""
            try:
                answer = connection.getresponse()
            except TimeoutError:
                faulthandler.dump_traceback()
                raise TimeoutError(f"{label}: {size:,} bytes got no answer") from None
            start = answer.read(16384)
            while answer.read(65536):
                pass
        time.sleep(0.01 + size / 100e6)  # freeing what it held counts too
        seconds, grown = self.watch.longest, memory("VmHWM") - before
        share = grown / (TIMES_ITS_SIZE * size + FREE_BYTES)
        if self.is_warm:
            self.outcomes[answer.status] += 1
            self.longest, self.fullest = max(self.longest, seconds), max(self.fullest, share)
            if seconds > LOOP_SECONDS or share > 1 or answer.status >= 500 or SECRET.encode() in start:
                cost = f"{size:,} bytes took {seconds * 1000:.0f} ms on the loop and {grown / 1e6:.0f} MB"
                self.failures.append(f"{label}: {cost}, and gave {answer.status} {start[:150]}")
                print(self.failures[-1], flush=True)
        return start


async def fuzz(root, upstream, asked):
    options, app, watch = Options(port=0), App(root, published=True), LoopWatch()
    listener = running.listen(options)
    server = uvicorn.Server(uvicorn.Config(running.application(app, options), log_level="warning"))
    serving, watching = asyncio.create_task(server.serve([listener])), asyncio.create_task(watch.run())
    sender = Fuzz(root, upstream, app, listener.getsockname()[1], watch, asked.scale)

    def rounds():
        seed, end = asked.seed, time.monotonic() + asked.minutes * 60
        while seed < asked.seed + asked.rounds or time.monotonic() < end:
            sender.round(seed)
            seed += 1
        return seed

    while not server.started:
        await asyncio.sleep(0.01)
    try:
        last = await asyncio.to_thread(rounds)
    finally:
        server.should_exit = True
        watching.cancel()
        await serving
    print(
        f"Rounds {asked.seed} to {last - 1}: {sender.outcomes.total()} requests, by status {dict(sender.outcomes)}."
    )
    print(
        f"At most {sender.longest * 1000:.0f} ms on the loop, and {sender.fullest:.0%} of the memory allowed."
    )
    return len(sender.failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=0, help="of the first round")
    parser.add_argument("--rounds", type=int, default=1, help="at least this many")
    parser.add_argument("--minutes", type=float, default=0, help="at least this long")
    parser.add_argument("--scale", type=float, default=1, help="the largest input, as a share of its limit")
    asked = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    with tempfile.TemporaryDirectory() as folder, serve() as upstream:
        root = write_files(Path(folder), {"agents/clerk/agent.yaml": "tools: ['*']\ndiscovery: true"})
        command(root, "secret", "set", "shop-key", "--type", "api-key", "--header", "X-Key", stdin=SECRET)
        return min(uvloop.run(fuzz(root, upstream, asked)), 1)


if __name__ == "__main__":
    sys.exit(main())
