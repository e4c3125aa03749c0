"""Importing vendors' GraphQL schemas, and the CPU and memory of SQL calls."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import Figure, upstream
from sqlalchemy import create_engine, text

from support.databases import PASSWORD, Shop, mariadb
from support.node import NODE_FOLDER
from support.outside import SHARED
from support.postgres import postgres
from support.server import write_files
from toolcrib import AsyncToolcrib, Toolcrib

ROUNDS, CALLS = 15, 200
SCHEMAS = {
    "GitHub": NODE_FOLDER / "node_modules/@octokit/graphql-schema/schema.graphql",
    "GitHub, as introspection JSON": NODE_FOLDER / "node_modules/@octokit/graphql-schema/schema.json",
    "Linear": SHARED / "vendors/linear/schema.graphql",
}
QUERY = "SELECT id, total FROM orders WHERE customer = :customer"
DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}
TEN_MILLION = {
    "sqlite": "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000000) SELECT i FROM n",
    "postgresql": "SELECT generate_series(1, 10000000) AS i",
    "mysql": "SELECT seq AS i FROM seq_1_to_10000000",
}
# Prints its CPU seconds and its peak memory in MB, which, unlike ru_maxrss, owes nothing to its parent.
COMMAND = """
import atexit, re, time
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000
atexit.register(lambda: print(time.process_time(), peak()))
from toolcrib.cli import main
main()
"""


def command(root, *words):
    done = subprocess.run(
        [sys.executable, "-c", COMMAND, "-w", root, *words], capture_output=True, text=True, check=True
    )
    return tuple(map(float, done.stdout.splitlines()[-1].split()))


def imports():
    for name, file in SCHEMAS.items():
        with tempfile.TemporaryDirectory() as root:
            seconds, peak = command(
                root, "import", file, "--graphql", "--name", "api", "--base-url", "http://127.0.0.1:9"
            )
            with Toolcrib(root) as crib:
                shown = [[tool.slug, tool.description, tool.input_parameters] for tool in crib.list_tools()]
        yield Figure(f"{name}: the whole command, for {len(shown)} tools", seconds, "s", at_most=5)
        yield Figure(f"{name}: its peak memory", peak, "MB", at_most=300)
        yield Figure(
            f"{name}: the median definition",
            median(len(json.dumps(each)) for each in shown),
            "B",
            at_most=2000,
        )


async def call_costs(root, engine):
    def alone():
        with engine.connect() as connection:
            return [dict(row) for row in connection.execute(text(QUERY), {"customer": "c1"}).mappings()]

    async def cost(slug=None, arguments=None):
        began = time.process_time()
        for _ in range(CALLS):
            assert (await crib.execute(slug, arguments)).successful if slug else alone()
        await crib.logs(limit=1)  # so that each side pays for its own rows
        return (time.process_time() - began) / CALLS * 1e6

    async with AsyncToolcrib(root) as crib:
        return [
            (await cost(), await cost("plain"), await cost("ordersOf", {"customer": "c1"}))
            for _ in range(ROUNDS)
        ]


def database(kind, server, api):
    with tempfile.TemporaryDirectory() as root:
        db = Shop(kind, server, Path(root))
        db.run(f"CREATE TABLE many AS {TEN_MILLION[kind]}")
        sales = {"database": {"url": db.url, "explore": True}} | ({"secret": "login"} if server else {})
        tools = {
            "plain": {"toolkit": "shop", "api": "GET /orders/7"},
            "ordersOf": {"toolkit": "sales", "sql": QUERY, "parameters": ["customer"]},
            "many": {"toolkit": "sales", "sql": "SELECT * FROM many"},
        }
        file = {"toolkits": {"sales": sales, "shop": {"base_url": api}}, "tools": tools}
        with Toolcrib(write_files(root, {"tools/all.json": json.dumps(file)})) as crib:
            crib.set_secret("login", PASSWORD, type="basic", username=db.user)
            crib.sync()
        url = (
            db.url_with_login.replace(kind, DRIVERS[kind], 1) if server else f"sqlite:///{root}/data/shop.db"
        )
        taken = asyncio.run(call_costs(root, engine := create_engine(url)))
        engine.dispose()
        for index, name in enumerate(("SQLAlchemy alone", "a plain call", "an SQL call")):
            yield Figure(f"{kind}: {name}", round(median(each[index] for each in taken)), "µs")
        share = median(ours / (2 * alone + plain) for alone, plain, ours in taken)
        yield Figure(f"{kind}: against twice the first plus the second", share, "x", at_most=1)
        few = command(root, "call", "ordersOf", "--args", '{"customer": "c1"}')[1]
        free = ("SALES_QUERY", "--args", '{"sql": "SELECT * FROM many"}')
        most = max(command(root, "call", *words)[1] for words in (("many",), free))
        yield Figure(
            f"{kind}: more memory for a table of ten million rows than for two", most - few, "MB", at_most=8
        )


def measure():
    yield from imports()
    with upstream() as api:
        yield from database("sqlite", None, api)
        with postgres() as server:
            yield from database("postgresql", server, api)
        with mariadb() as server:
            yield from database("mysql", server, api)
