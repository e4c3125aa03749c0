"""CPU of a call among 50,000 tools and among 50, in process and over REST."""

import json
from contextlib import ExitStack

from harness import Figure, cpu_per_call, medians, upstream
from probes.measuring import NOWHERE
from traffic import calls_per_cpu_second, over_rest, resident_megabytes, shop_server

COUNTS = (50, 50_000)
TOOLKIT_SIZE = 500


def other_toolkits(count):
    """Files for this many further tools. The agent may call them all."""
    files = {"agents/clerk/agent.yaml": "tools: ['SHOP_*', 'KIT*']"}
    id = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    for first in range(0, count, TOOLKIT_SIZE):
        paths = {
            f"/things{n}/{{id}}": {"get": {"summary": f"Look up a thing of kind {n}.", "parameters": [id]}}
            for n in range(first, min(first + TOOLKIT_SIZE, count))
        }
        toolkit = {"base_url": NOWHERE, "openapi": f"_kit{first}.json"}
        files[f"tools/_kit{first}.json"] = json.dumps({"openapi": "3.0.3", "paths": paths})
        files[f"tools/kit{first}.json"] = json.dumps({"toolkits": {f"kit{first}": toolkit}})
    return files


def measure():
    with upstream() as url, ExitStack() as stack:
        in_process, served = {}, {}
        for count in COUNTS:
            server, key = stack.enter_context(shop_server(url, other_toolkits(count - 2)))
            assert len(server.rest(key).get("/tools/enum").json()) == count
            in_process[count] = (1000, "toolcrib", "call_among", server.root)
            served[count] = (server.process.pid, over_rest(server.url, key), 3000)
        costs = {
            "over REST": {count: 1e6 / rate for count, rate in medians(calls_per_cpu_second, served).items()},
            "in process": cpu_per_call(in_process),
        }
        yield Figure(f"a server's memory, {count:,} tools", resident_megabytes(server.process.pid), "MB")
    for way, cost in costs.items():
        for count in COUNTS:
            yield Figure(f"{way}, {count:,} tools", round(cost[count]), "µs")
        yield Figure(f"{way}, 50,000 / 50", cost[50_000] / cost[50], "x", at_most=1.2)
