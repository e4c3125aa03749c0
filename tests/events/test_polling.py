"""Polls, made by a real server."""

import re
from itertools import islice

import pytest

from support.server import eventually
from support.upstream import Answer


@pytest.fixture
def poll(remote, service, user):
    enabled = []

    def enable(slug, answer):
        service.on(f"GET /{user}", answer)
        enabled.append(remote.enable_trigger(slug, {"list": user}, user_id=user))
        return enabled[-1]

    yield enable
    for one in enabled:
        remote.disable_trigger(one.id)


def test_the_first_poll_emits_nothing_and_later_ones_what_is_new_or_changed(poll, remote, user):
    orders = [{"id": 1, "state": "new"}, {"id": 2, "state": "new"}]
    for slug in ("placed", "changed"):
        poll(slug, lambda _: orders)
    orders[:] = [{"id": 1, "state": "paid"}, {"id": 2, "state": "new", "noise": 1}, {"id": 3, "state": "new"}]
    found = sorted((event.trigger, event.data["id"]) for event in islice(remote.events(user_id=user), 3))
    assert found == [("changed", 1), ("changed", 3), ("placed", 3)]
    assert {row.via for row in eventually(lambda: remote.logs(user_id=user))} == {"trigger"}


def test_a_burst_is_read_to_its_end_and_no_further(poll, service, user, heard):
    ids = list(range(20, 0, -1))
    poll("paged", lambda seen: [{"id": id} for id in ids[(int(seen.query["page"]) - 1) * 5 :][:5]])
    before = len(service.seen)
    ids[:0] = range(32, 20, -1)
    assert [data["id"] for data in eventually(heard)] == list(range(21, 33))
    assert max(int(seen.query["page"]) for seen in service.seen[before:] if seen.path == f"/{user}") == 4


def test_a_cursor_a_time_and_page_tokens_are_passed_on(poll, service, user, heard):
    pages = {
        (None, None): {"orders": [{"id": 1}], "last": "c1"},
        ("c1", None): {"orders": [{"id": 2}], "next": "t"},
        ("c1", "t"): {"orders": [{"id": 3}], "last": "c3"},
        ("c3", None): {"orders": []},
    }
    poll("cursored", lambda seen: pages[seen.query.get("after"), seen.query.get("token")])
    (*_, last) = eventually(lambda: [seen for seen in service.seen if seen.query.get("after") == "c3"])
    assert heard() == [{"id": 2}, {"id": 3}]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", last.query["since"])


def test_a_failing_poll_backs_off_shows_it_and_loses_nothing(poll, server, remote, service, user, heard):
    poll("placed", [])
    service.on(f"GET /{user}", Answer({"message": "Token refused."}, 403))
    (failing,) = eventually(lambda: [one for one in remote.list_triggers(user) if one.failures])
    assert (failing.status, "403" in failing.error) == ("failing", True)
    assert failing.next_poll_at - failing.polled_at >= 2
    assert 'toolcrib_polls_total{outcome="failed"}' in server.rest().get(f"{server.url}/metrics").text
    service.on(f"GET /{user}", [{"id": 1}])
    assert eventually(heard) == [{"id": 1}]
    assert remote.list_triggers(user)[0].status == "ok"


def test_a_burst_too_large_for_one_poll_is_finished_by_the_next(shop, upstream, monkeypatch):
    monkeypatch.setattr("toolcrib.events.making.MOST_BYTES_AT_ONCE", 30)
    ids, poll = [0], {"tool": "orders", "every": 1, "newest_first": True, "arguments": {"at": "{{ offset }}"}}
    upstream.on("GET /orders", lambda seen: [{"id": id} for id in ids[int(seen.query["at"]) :][:2]])
    shop.tools(orders={"toolkit": "shop", "api": "GET /orders", "parameters": [{"name": "at"}]})
    crib = shop.write({"tools/t.json": {"triggers": {"placed": {"toolkit": "shop", "poll": poll}}}}).crib()
    crib.enable_trigger("placed")
    ids[:0] = range(6, 0, -1)
    assert [event.data["id"] for event in islice(crib.events(), 6)] == [3, 4, 5, 6, 1, 2]


def test_items_without_an_id_are_named(poll):
    assert "no value at `id: id`" in poll("placed", [{"key": 1}]).error


def test_a_follower_polls_where_no_server_does(shop, upstream):
    shop.tools(orders={"toolkit": "shop", "api": "GET /orders"})
    shop.write(
        {
            "tools/t.json": {
                "triggers": {"placed": {"toolkit": "shop", "poll": {"tool": "orders", "every": 1}}}
            }
        }
    )
    upstream.on("GET /orders", [{"id": 1}])
    assert "Run `toolcrib sync`" in shop.run("trigger", "enable", "placed").output
    upstream.on("GET /orders", [{"id": 1}, {"id": 2}])
    assert next(shop.crib().events()).data == {"id": 2}
    assert [event["data"] for event in shop.json("events")] == [{"id": 2}]
