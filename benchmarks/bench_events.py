"""Triggers: the rate of ingest, the time to a delivery, 1,000 polls, and what idle triggers cost a call."""

import asyncio
import os
import tempfile
import time
from collections import defaultdict
from itertools import count, pairwise
from pathlib import Path
from statistics import median

import aiohttp
from aiohttp import web
from harness import Figure, medians, serving, upstream
from traffic import calls_per_cpu_second, over_rest, shop_server

from support.event_crashes import post, prepare, subscriber
from support.postgres import postgres
from support.server import running_server, write_files

CONNECTIONS, WEBHOOKS = 32, 2000
POLLS, EVERY = 1000, 10
PADDING = "x" * 1000
_numbers = count()


def ingest_rate(url, hook):
    async def run():
        left = iter(range(WEBHOOKS))

        async def send():
            for _ in left:
                assert await post(session, url, hook, next(_numbers), text=PADDING) == 200

        async with aiohttp.ClientSession() as session:
            began = time.perf_counter()
            await asyncio.gather(*(send() for _ in range(CONNECTIONS)))
            return WEBHOOKS / (time.perf_counter() - began)

    return asyncio.run(run())


def ingest(store, env):
    with tempfile.TemporaryDirectory() as folder:
        hook = prepare(folder, env)
        where = env.get("TOOLCRIB_DATABASE_URL") or Path(folder, ".toolcrib/store.db")
        with running_server(folder, env=env) as server, serving("aiohttp", "inbox", where) as (bare, _):
            rate = medians(ingest_rate, {"bare server": (bare, hook), "toolcrib": (server.url, hook)})
    for name, each in rate.items():
        yield Figure(f"{store}, ingest, {name}", round(each), "webhooks/s")
    yield Figure(
        f"{store}, toolcrib / bare server", rate["toolcrib"] / rate["bare server"], "x", at_least=0.34
    )


async def lags(folder, env):
    found = []

    def receive(event):
        found.append(time.time() - event["data"]["sent"])
        return 200

    async with subscriber(receive) as url, aiohttp.ClientSession() as session:
        hook = prepare(folder, env, url)
        with running_server(folder, env=env) as server:
            for number in range(300):
                await post(session, server.url, hook, number, sent=time.time())
                await asyncio.sleep(0.02)
            while len(found) < 300:
                await asyncio.sleep(0.1)
    return sorted(found)


def delivery(store, env):
    with tempfile.TemporaryDirectory() as folder:
        found = asyncio.run(lags(folder, env))
    yield Figure(f"{store}, sending to delivery, median", median(found) * 1000, "ms", at_most=200)
    yield Figure(f"{store}, sending to delivery, 99th percentile", found[-4] * 1000, "ms")


def polling_file(url, every, items="result"):
    poll = f"{{tool: listed, every: {every}, items: '{items}', arguments: {{n: '{{{{ args.n }}}}'}}}}"
    return f"""
tools: {{listed: {{api: "GET {url}/orders/{{n}}"}}}}
triggers:
  polled: {{parameters: [{{name: n}}], poll: {poll}}}
  hooked: {{parameters: [{{name: n}}], webhook: {{verify: github}}}}
"""


def enable_many(server, slug):
    rest = server.rest(admin=True)
    for n in range(POLLS):
        rest.post(
            f"/trigger_instances/{slug}/upsert", json={"trigger_config": {"n": str(n)}}
        ).raise_for_status()


async def poll_times(folder, env):
    times = defaultdict(list)

    async def listed(request):
        (own := times[request.match_info["n"]]).append(time.time())
        return web.json_response([{"id": id} for id in range(len(own), len(own) + 20)])

    (application := web.Application()).router.add_get("/orders/{n}", listed)
    await (runner := web.AppRunner(application, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    write_files(
        folder, {"tools/polled.yaml": polling_file(f"http://127.0.0.1:{runner.addresses[0][1]}", EVERY)}
    )
    prepare(folder, env)
    with running_server(folder, env=env) as server:
        await asyncio.to_thread(enable_many, server, "polled")
        began = time.time()
        await asyncio.sleep(3 * EVERY + 1)
        due = {
            one["record"]["arguments"]["n"]: one["record"]["next_poll_at"]
            for one in server.rest().get("/trigger_instances/active?trigger_names=polled").json()["items"]
        }
    await runner.cleanup()
    return {n: [at for at in each if began < at < began + 3 * EVERY] for n, each in times.items()}, due


def polls(store, env):
    with tempfile.TemporaryDirectory() as folder:
        times, due = asyncio.run(poll_times(folder, env))
    # A poll that keeps its schedule is due at whole intervals before its next time.
    late = sorted((at - due[n]) % EVERY for n, each in times.items() for at in each)
    longest = max(after - before for each in times.values() for before, after in pairwise(each))
    yield Figure(
        f"{store}, polls in three intervals of {EVERY} s", len(late), "polls", at_least=0.98 * 3 * POLLS
    )
    yield Figure(f"{store}, lateness, median", median(late), "s")
    yield Figure(f"{store}, lateness, worst", late[-1], "s", at_most=EVERY / 5)
    yield Figure(f"{store}, longest gap between two polls", longest, "s", at_most=EVERY * 1.2)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def idle():
    with upstream() as url, shop_server(url) as (plain, plain_key), shop_server(url) as (loaded, loaded_key):
        write_files(loaded.root, {"tools/polled.yaml": polling_file(url, "1d", "[@]")})
        loaded.command("sync")
        loaded.command("subscription", "add", url, "--allow-private")
        for slug in ("polled", "hooked"):
            enable_many(loaded, slug)
        assert 'toolcrib_polls_total{outcome="ok"} 1000' in loaded.rest().get(f"{loaded.url}/metrics").text
        sides = {
            "no triggers": (plain.process.pid, over_rest(plain.url, plain_key), 3000),
            "2,000 idle triggers": (loaded.process.pid, over_rest(loaded.url, loaded_key), 3000),
        }
        rate = medians(calls_per_cpu_second, sides, rounds=9)
        before = cpu_seconds(loaded.process.pid)
        time.sleep(10)
        share = (cpu_seconds(loaded.process.pid) - before) * 10
    for name, calls in rate.items():
        yield Figure(f"calls per CPU-second, {name}", round(calls), "calls")
    yield Figure(
        "with idle triggers / without", rate["2,000 idle triggers"] / rate["no triggers"], "x", at_least=0.95
    )
    yield Figure("processor time of that server at rest", share, "% of a core")


def measure():
    with postgres() as running:
        for part in (ingest, delivery, polls):
            yield from part("SQLite", {})
            yield from part("PostgreSQL", running.new_environment())
    yield from idle()
