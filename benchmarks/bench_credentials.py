"""CPU of a call whose key is kept in a real Vault, and the time to list accounts when there are 50,000."""

import asyncio
import json
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import Figure, upstream

from support.portal import first_admin
from support.programs import VAULT_ROOT_TOKEN, vault
from support.server import running_server, write_files
from toolcrib import AsyncToolcrib
from toolcrib.store.tables import secrets

ROUNDS, CALLS, ACCOUNTS, VISITS = 61, 200, 50_000, 9
PLACES = {"stored": None, "Vault": "vault:secret/shop#key", "environment": "env:BENCH_KEY"}
KEY = "a-key-of-the-usual-length-0123456789"


def files(url):
    toolkits = {name.lower(): {"base_url": url, "secret": name} for name in PLACES}
    tools = {name: {"toolkit": name.lower(), "api": "GET /orders/7"} for name in PLACES}
    toolkits["mail"] = {"base_url": url, "per_user": True}
    return {"tools/shop.json": json.dumps({"toolkits": toolkits, "tools": tools})}


async def rounds(root):
    async def cost(name):
        began = time.process_time()
        for _ in range(CALLS):
            assert (await crib.execute(name)).successful
        await crib.logs(limit=1)  # so that each side pays for its own rows
        return (time.process_time() - began) / CALLS

    async with AsyncToolcrib(root) as crib:
        for name, place in PLACES.items():
            await crib.set_secret(name, KEY, "bearer", from_=place)
        return [{name: await cost(name) for name in PLACES} for _ in range(ROUNDS)]


def typical(client, path, **query):
    def once():
        began = time.perf_counter()
        client.get(path, params=query).raise_for_status()
        return (time.perf_counter() - began) * 1000

    return round(median(once() for _ in range(VISITS)))


def listing(server):
    same = {"kind": "bearer", "toolkit": "mail", "status": "ACTIVE", "allow_private": False}
    rows = [
        same | {"id": f"ca_{n}", "name": f"ca_{n}", "owner": f"user-{n}", "created_at": n, "updated_at": n}
        for n in range(ACCOUNTS)
    ]
    with server.database() as database, database.transaction() as connection:
        connection.execute(secrets.insert(), rows)
    rest, admin, path = server.rest(), first_admin(server), "/connected_accounts"
    admin.open("/toolkits/mail/connect").submit(token=KEY).ok()
    middle = rest.get(path, params={"limit": ACCOUNTS // 2}).json()["next_cursor"]
    yield Figure("REST, the first 100 accounts", typical(rest, path, limit=100), "ms", at_most=200)
    yield Figure(
        "REST, 100 from the middle", typical(rest, path, limit=100, cursor=middle), "ms", at_most=200
    )
    yield Figure("REST, one user's", typical(rest, path, user_ids="user-7"), "ms", at_most=200)
    for page in ("/accounts", "/secrets", "/toolkits/mail/authentication"):
        yield Figure(f"the portal's {page}", typical(admin.http, page), "ms", at_most=200)


def measure():
    with upstream() as url, tempfile.TemporaryDirectory() as folder:
        root = write_files(Path(folder, "workspace"), files(url))
        with vault(Path(folder)) as client:
            client.post("/secret/data/shop", json={"data": {"key": KEY}}).raise_for_status()
            os.environ.update(VAULT_ADDR=client.url, VAULT_TOKEN=VAULT_ROOT_TOKEN, BENCH_KEY=KEY)
            taken = asyncio.run(rounds(root))
        yield Figure("a stored key", round(median(each["stored"] for each in taken) * 1e6), "µs")
        for name in list(PLACES)[1:]:
            ratio = median(each[name] / each["stored"] for each in taken)
            yield Figure(f"from {name}, times as much", ratio, "x", at_most=1.10)
        with running_server(root) as server:
            yield from listing(server)
