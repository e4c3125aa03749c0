"""CPU of a call under rules that do not match it, against the same call under none."""

import asyncio
import json
import tempfile
import time
from statistics import median

from harness import Figure, upstream

from support.server import write_files
from toolcrib import AsyncToolcrib

ROUNDS, CALLS = 61, 200
OTHERS = [{"writes": True}, {"destructive": True}, {"tags": ["money"]}, "refund"]
AGENTS = {
    "no rules": [],
    "rules for other tools": OTHERS,
    "also a condition that does not hold": [*OTHERS, {"tools": ["read"], "when": "limit > `100`"}],
}


def files(url):
    limit = [{"name": "limit", "in": "query", "type": "integer"}]
    tools = {
        "read": {"toolkit": "shop", "api": "GET /orders/7", "parameters": limit},
        "refund": {"toolkit": "shop", "api": "POST /orders", "tags": ["money"]},
    }
    agents = {
        f"agents/a{number}/agent.json": {"tools": ["*"], "require_approval": rules}
        for number, rules in enumerate(AGENTS.values())
    }
    written = agents | {"tools/shop.json": {"toolkits": {"shop": {"base_url": url}}, "tools": tools}}
    return {name: json.dumps(content) for name, content in written.items()}


async def rounds(root):
    async def cost(agent):
        began = time.process_time()
        for _ in range(CALLS):
            assert (await crib.execute("read", {"limit": 5}, agent=agent)).successful
        await crib.logs(limit=1)  # so that each side pays for its own rows
        return (time.process_time() - began) / CALLS

    async with AsyncToolcrib(root) as crib:
        return [[await cost(f"a{number}") for number in range(len(AGENTS))] for _ in range(ROUNDS)]


def measure():
    with upstream() as url, tempfile.TemporaryDirectory() as root:
        taken = asyncio.run(rounds(write_files(root, files(url))))
    for number, name in enumerate(AGENTS):
        if number:
            yield Figure(
                f"{name}, times as much", median(each[number] / each[0] for each in taken), "x", at_most=1.05
            )
        else:
            yield Figure(name, round(median(each[0] for each in taken) * 1e6), "µs")
