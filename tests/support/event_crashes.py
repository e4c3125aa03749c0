"""Webhooks into servers that are killed again and again, and on to a subscriber that often fails."""

import asyncio
import json
import random
import time
from collections import Counter
from contextlib import ExitStack, asynccontextmanager

import aiohttp
from aiohttp import web
from sqlalchemy import text

from support.hooks import github_headers
from support.server import command, running_server, write_files

SENDERS = 16
TRIGGER = "triggers: {pinged: {webhook: {verify: github}}}"


@asynccontextmanager
async def subscriber(receive):
    """Yields its URL. `receive` is given each event, and gives the status."""

    async def handle(request):
        return web.Response(status=receive(await request.json()))

    (application := web.Application()).router.add_post("/", handle)
    await (runner := web.AppRunner(application, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


def prepare(root, env, subscriber_url=None):
    """Gives the enabled trigger."""
    write_files(root, {"tools/pinged.yaml": TRIGGER, "toolcrib.yaml": "webhooks_per_minute: 1000000"})
    command(root, "sync", env=env)
    if subscriber_url:
        command(root, "subscription", "add", subscriber_url, "--allow-private", env=env)
    return json.loads(command(root, "trigger", "enable", "pinged", "--json", env=env).stdout)


async def post(session, url, hook, number, **more):
    body = json.dumps({"n": number, **more}).encode()
    headers = github_headers(hook["secret"], body, str(number))
    async with session.post(url + hook["path"], data=body, headers=headers) as reply:
        await reply.read()
        return reply.status


async def kill_under_webhooks(root, env, *, servers, webhooks, kills, is_patient=True):
    """A sender repeats each webhook until it is acknowledged. Unless it `is_patient`, retries are not waited for."""
    chance, delivered, acknowledged, ids = random.Random(1), Counter(), set(), {}

    def receive(event):
        ids.setdefault(event["data"]["n"], set()).add(event["id"])
        if chance.random() < 1 / 3:
            return 500
        delivered[event["data"]["n"]] += 1
        return 200

    async def send(numbers):
        for number in numbers:
            while number not in acknowledged:
                try:
                    if await post(session, chance.choice(running).url, hook, number) == 200:
                        acknowledged.add(number)
                except aiohttp.ClientError:
                    await asyncio.sleep(0.05)

    def start():
        return stack.enter_context(running_server(root, env=env))

    with ExitStack() as stack:
        async with subscriber(receive) as url, aiohttp.ClientSession() as session:
            hook = await asyncio.to_thread(prepare, root, env, url)
            running = [await asyncio.to_thread(start) for _ in range(servers)]
            for turn in range(kills):
                share = range(webhooks * turn // kills, webhooks * (turn + 1) // kills)
                numbers, moment = iter(share), share.start + len(share) * chance.uniform(0.2, 0.8)
                sending = asyncio.gather(*(send(numbers) for _ in range(SENDERS)))
                while len(acknowledged) < moment:
                    await asyncio.sleep(0.001)
                running[turn % servers].process.kill()
                running[turn % servers] = await asyncio.to_thread(start)
                await sending
            deadline = time.monotonic() + (900 if is_patient else 60)
            with running[0].database() as database:
                while len(delivered) < webhooks and time.monotonic() < deadline:
                    await asyncio.sleep(0.3)
                    if not is_patient:
                        with database.transaction() as connection:
                            connection.execute(
                                text("UPDATE deliveries SET due_at = 0 WHERE status = 'pending'")
                            )
                with database.read() as connection:
                    stored = Counter(
                        json.loads(data)["n"] for data in connection.scalars(text("SELECT data FROM events"))
                    )
            await asyncio.to_thread(stack.close)
    return {
        "acknowledged": len(acknowledged),
        "undelivered": len(acknowledged - delivered.keys()),
        "stored twice": sum(count > 1 for count in stored.values()),
        "with two ids": sum(len(each) > 1 for each in ids.values()),
        "delivered twice": sum(count > 1 for count in delivered.values()),
    }
