"""Whose events are whose, and what happens on the second day."""

import threading
import time

import httpx2
import pytest

from support.hooks import Sender, Subscriber
from support.server import eventually, running_server


def waiting(rest, **arguments):
    asked = {"arguments": {"timeout": 0, "after": f"evt_{0:024}"} | arguments}
    answer = rest.post("/tools/execute/wait_for_event", json=asked).json()
    return answer if "data" in answer else {"error": answer["error"]["message"]}


def test_a_users_events_reach_only_that_user(server, remote, service, hook, user):
    other = Subscriber(service, f"/{user}").subscribe(remote, user_id=f"{user}-other")
    hook.send({"mine": user})
    (event,) = server.rest(user_id=user).get("/events").json()["items"]
    assert len(waiting(server.rest(agent="watcher", user_id=user))["data"]["events"]) == 1
    strangers = [{"user_id": "mallory"}, {"agent": "watcher", "user_id": "mallory"}, {"agent": "watcher"}]
    for keys in (*strangers, {"agent": "deaf", "user_id": user}):
        rest = server.rest(**keys)
        assert rest.get("/events").json()["items"] == []
        assert rest.get("/trigger_instances/active").json()["items"] == []
        assert rest.get(f"/events/{event['id']}").status_code == 404
        assert rest.delete(f"/trigger_instances/manage/{hook.id}").status_code == 404
        assert rest.get(f"/subscriptions/{other.id}/deliveries").status_code in (403, 404)
    assert server.rest(user_id="mallory").get("/events", params={"user_id": user}).status_code == 403
    assert remote.list_deliveries(other.id) == []


def test_an_agents_fixed_argument_binds_what_it_enables_and_reads(server, remote, http, user):
    for team in ("red", "blue"):
        Sender(http, remote.enable_trigger("github", {"team": team}, user_id=user)).send({"team": team})
    rest = server.rest(agent="team", user_id=user)
    assert [event["data"] for event in waiting(rest, trigger="github")["data"]["events"]] == [
        {"team": "blue"}
    ]
    assert "sets team itself" in waiting(rest, trigger="github", arguments={"team": "red"})["error"]
    assert "no trigger 'placed'" in waiting(rest, trigger="placed")["error"]
    assert [each["path"] for each in rest.get("/trigger_instances/active").json()["items"]] == [None]


def test_an_agent_enables_what_it_may(server, remote, service, user):
    service.on(f"GET /{user}", [])
    rest, asked = (
        server.rest(agent="watcher", user_id=user),
        {"trigger": "placed", "arguments": {"list": user}},
    )
    threading.Timer(0.7, service.on, (f"GET /{user}", [{"id": 1}])).start()
    assert [event["data"] for event in waiting(rest, **asked, timeout=20)["data"]["events"]] == [{"id": 1}]
    remote.disable_trigger(remote.list_triggers(user)[0].id)
    assert "only a person can enable it again" in waiting(rest, **asked)["error"]
    assert "A person must enable it" in waiting(rest, trigger="github")["error"]
    careful = server.rest(agent="careful", user_id=user)
    assert "may not call" in waiting(careful, trigger="registered", arguments={"list": user})["error"]
    assert server.rest(agent="deaf").post("/tools/execute/wait_for_event", json={}).status_code == 404


def test_a_disabled_account_or_member_hears_nothing(server, admin, remote, http, user, heard):
    account = remote.connect_account("own", user, "own-token-1")
    sender = Sender(http, remote.enable_trigger("ownHook", user_id=user))
    remote.set_account_enabled(account.id, False)
    assert sender.send({"n": 1}).status_code == 404
    assert remote.list_triggers(user)[0].status == "paused"
    remote.set_account_enabled(account.id, True)
    assert sender.send({"n": 2}).status_code == 200
    admin.invite(user)
    admin.post(f"/members/{user}", do="disable").ok()
    assert "is disabled" in remote.list_triggers(user)[0].paused
    assert sender.send({"n": 3}).status_code == 404
    assert [
        event["data"] for event in server.rest(admin=True).get("/events?trigger=ownHook").json()["items"]
    ] == [{"n": 2}]


def test_the_second_day(shop, upstream, monkeypatch, database_url):
    """A mapping is fixed, the key is rotated, the store is moved, a flood arrives, and the trigger is renamed."""

    def define(slug="paid", mapping="abs(total)"):
        trigger = {"toolkit": "shop", "webhook": {"verify": "github"}, "mapping": {"total": mapping}}
        return shop.write({"tools/t.json": {"triggers": {slug: trigger}}})

    define().write({"toolcrib.yaml": "webhooks_per_minute: 5"}).run("sync")
    crib = shop.crib()
    enabled, subscriber = crib.enable_trigger("paid"), Subscriber(upstream, "/in").subscribe(crib)
    crib.rotate_key()
    shop.run("store", "copy", database_url)
    monkeypatch.setenv("TOOLCRIB_DATABASE_URL", database_url)
    with (
        running_server(shop.root, env={"TOOLCRIB_DATABASE_URL": database_url}) as server,
        httpx2.Client(base_url=server.url, trust_env=False) as http,
    ):
        sender = Sender(http, enabled)
        assert sender.send({"total": "7"}, "first").status_code == 200
        assert shop.json("events") == []
        assert "`mapping` failed" in shop.json("events", "--failed")[0]["error"]
        assert shop.json("trigger", "rerun", status=1) == {"emitted": 0, "skipped": 0, "failed": 1}
        define(mapping="to_number(total)").run("sync")
        assert shop.json("trigger", "rerun") == {"emitted": 1, "skipped": 0, "failed": 0}
        assert eventually(lambda: subscriber.taken)[0]["data"] == {"total": 7}
        assert sender.send({"total": "7"}, "first").status_code == 200
        assert (len(shop.json("events")), shop.json("events", "--failed")) == (1, [])

        statuses = [sender.send({"total": n}).status_code for n in range(8)]
        assert statuses[-3:] == [429] * 3
        assert len(shop.json("events")) == 1 + statuses.count(200)

        assert "The trigger paid was removed" in define("settled").run("sync").output
        define("paid").run("sync")
        assert [one["status"] for one in shop.json("trigger", "list")] == ["disabled"]
        assert enabled.id in shop.run("trigger", "disable", "paid", status=2).stderr
        assert shop.json("trigger", "enable", enabled.id)["path"] == enabled.path
        actions = [
            row["action"] for row in shop.json("audit") if row["action"].startswith(("trigger", "event"))
        ]
        assert actions == ["trigger.enable", "trigger.disable", "event.rerun", "trigger.enable"]


def test_what_an_agent_enabled_ends_with_it(shop, upstream):
    upstream.on("GET /orders", [])
    shop.tools(orders={"toolkit": "shop", "api": "GET /orders"}).agent(triggers=["placed"])
    shop.write(
        {"tools/t.json": {"triggers": {"placed": {"toolkit": "shop", "poll": {"tool": "orders"}}}}}
    ).run("sync")
    assert (
        shop.crib().execute("wait_for_event", {"trigger": "placed", "timeout": 0}, agent="support").successful
    )
    assert shop.agent(triggers=["placed"], enabled=False).json("trigger", "list")[0]["status"] == "paused"
    (shop.root / "agents/support/agent.yaml").unlink()
    shop.run("sync")
    assert shop.agent(triggers=["placed"]).json("trigger", "list")[0]["status"] == "disabled"


@pytest.mark.parametrize("is_synced", [True, False])
def test_only_a_published_setting_deletes_events(workspace, is_synced):
    from toolcrib.app.app import App
    from toolcrib.core.events import Event
    from toolcrib.events.worker import tidy
    from toolcrib.store.events import NewEvent

    workspace.write({"toolcrib.yaml": "timeout: 5"}).run("sync")
    workspace.write({"toolcrib.yaml": "event_retention_days: 0.00000001"})
    if is_synced:
        workspace.run("sync")
    context = App(workspace.root)._parts.events
    context.events.add([NewEvent.of(Event(trigger="old"))])
    time.sleep(0.01)
    tidy(context)
    context.database.close()
    assert len(workspace.json("events")) == (not is_synced)
