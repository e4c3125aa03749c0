"""The upstream API, and bare aiohttp as the floor."""

import asyncio

from aiohttp import ClientSession, web
from measuring import ORDER, cpu_per_call, main


async def serve():
    async def order(request):
        await request.read()
        return web.json_response({"id": 7, "state": "paid", **ORDER})

    application = web.Application()
    application.add_routes([web.get("/orders/{id}", order), web.post("/orders", order)])
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
    await asyncio.Event().wait()


async def call(_description, url, method):
    path, body = ("/orders/7?expand=lines", None) if method == "GET" else ("/orders", ORDER)
    async with ClientSession() as session:

        async def once():
            async with session.request(method, url + path, json=body) as reply:
                assert (await reply.json())["id"] == 7

        return await cpu_per_call(once)


main(globals())
