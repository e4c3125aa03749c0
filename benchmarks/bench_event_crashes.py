"""10,000 webhooks through 20 `kill -9`s, to a subscriber that fails a third of the time."""

import asyncio
import tempfile
from pathlib import Path

from harness import Figure

from support.event_crashes import kill_under_webhooks
from support.postgres import postgres

WEBHOOKS, KILLS = 10_000, 20


def on(store, env, servers):
    with tempfile.TemporaryDirectory() as folder:
        outcome = asyncio.run(
            kill_under_webhooks(Path(folder), env, servers=servers, webhooks=WEBHOOKS, kills=KILLS)
        )
    yield Figure(f"{store}, acknowledged", outcome["acknowledged"], "events", at_least=WEBHOOKS)
    for name in ("undelivered", "stored twice", "with two ids"):
        yield Figure(f"{store}, {name}", outcome[name], "events", at_most=0)
    yield Figure(f"{store}, delivered twice", outcome["delivered twice"], "events")


def measure():
    with postgres() as running:
        yield from on("PostgreSQL, two servers", running.new_environment(), 2)
    yield from on("SQLite, one server", {}, 1)
