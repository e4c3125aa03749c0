"""Crashes, and several processes on one store."""

import asyncio
import threading
from collections import Counter

from support.event_crashes import kill_under_webhooks
from support.server import command, eventually, running_server
from toolcrib.core.events import Event
from toolcrib.store.database import Database
from toolcrib.store.events import EventFilter, Events, NewEvent


def test_every_acknowledged_webhook_is_stored_once_and_delivered(tmp_path, postgres):
    how = {"servers": 2, "webhooks": 400, "kills": 2, "is_patient": False}
    outcome = asyncio.run(kill_under_webhooks(tmp_path, postgres.new_environment(), **how))
    del outcome["delivered twice"]
    assert outcome == {"acknowledged": 400, "undelivered": 0, "stored twice": 0, "with two ids": 0}


def test_a_reader_cannot_pass_an_event_that_commits_late(database, database_url):
    events, other = Events(database), Database(database_url)
    later = threading.Thread(target=Events(other).add, args=([NewEvent.of(Event(trigger="second"))],))
    with database.transaction():
        events.add([NewEvent.of(Event(trigger="first"))])
        later.start()
        later.join(0.3)
        assert (later.is_alive(), Events(other).latest()) == (True, 0)
    later.join()
    other.close()
    assert [event.trigger for event in events.page(EventFilter(), 0, events.latest(), 9)[0]] == [
        "first",
        "second",
    ]


def test_of_two_servers_one_makes_each_poll(shop, upstream, postgres):
    env, numbers = postgres.new_environment(), iter(range(10**6))
    upstream.on(
        "GET /orders", lambda seen: [{"id": next(numbers), "after": int(seen.query.get("after", -1))}]
    )
    poll = {"tool": "orders", "every": "1s", "cursor": "result[0].id", "arguments": {"after": "{{ cursor }}"}}
    shop.tools(orders={"toolkit": "shop", "api": "GET /orders", "parameters": [{"name": "after"}]})
    shop.write({"tools/t.json": {"triggers": {"placed": {"toolkit": "shop", "poll": poll}}}})
    command(shop.root, "sync", env=env)
    with running_server(shop.root, env=env) as one, running_server(shop.root, env=env):
        rest = one.rest()
        rest.post("/trigger_instances/placed/upsert", json={}).raise_for_status()
        eventually(lambda: len(rest.get("/events").json()["items"]) >= 3)
        found = [event["data"] for event in rest.get("/events").json()["items"]]
    assert found[:3] == [{"id": n + 1, "after": n} for n in range(3)]
    assert set(Counter(seen.raw_query for seen in upstream.seen[:4]).values()) == {1}
