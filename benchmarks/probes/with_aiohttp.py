"""The upstream API, and bare aiohttp as the floor."""

import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

from aiohttp import ClientSession, web
from measuring import ORDER, allow_many_sockets, cpu_per_call, main


async def listen(*routes):
    application = web.Application()
    application.add_routes(routes)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()


async def upstream():
    async def order(request):
        await request.read()
        return web.json_response({"id": 7, "state": "paid", **ORDER})

    async def slow_order(request):
        await asyncio.sleep(1)
        return await order(request)

    allow_many_sockets()
    await listen(
        web.get("/orders/{id}", order), web.post("/orders", order), web.get("/slow/orders/{id}", slow_order)
    )


async def relay(url):
    """The least that a server can do for a call: no key, no validation, no log."""
    async with ClientSession() as session:

        async def execute(request):
            arguments = (await request.json())["arguments"]
            async with session.get(f"{url}/orders/{arguments.pop('id')}", params=arguments) as reply:
                return web.json_response({"data": await reply.json()})

        await listen(web.post("/{path:.*}", execute))


async def inbox(store):
    """The least that a server can do for a webhook: it commits each body, with no signature and no second table."""
    is_sqlite, own = not store.startswith("postgres"), threading.local()

    def connect():
        if not is_sqlite:
            import psycopg

            return psycopg.connect(store, autocommit=True)
        connection = sqlite3.connect(store, isolation_level=None, timeout=30)
        connection.execute("PRAGMA synchronous = FULL")
        return connection

    def commit(body):
        if not hasattr(own, "connection"):
            own.connection = connect()
        own.connection.execute(f"INSERT INTO inbox VALUES ({'?' if is_sqlite else '%s'})", [body])

    async def receive(request):
        await asyncio.get_running_loop().run_in_executor(threads, commit, await request.text())
        return web.Response()

    connect().execute("CREATE TABLE inbox (body TEXT)")
    threads = ThreadPoolExecutor(1 if is_sqlite else 8)
    await listen(web.post("/{path:.*}", receive))


async def call(_description, url, method):
    path, body = ("/orders/7?expand=lines", None) if method == "GET" else ("/orders", ORDER)
    async with ClientSession() as session:

        async def once():
            async with session.request(method, url + path, json=body) as reply:
                assert (await reply.json())["id"] == 7

        await cpu_per_call(once)


main(globals())
