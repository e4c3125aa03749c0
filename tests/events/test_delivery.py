"""From a stored event to each kind of reader."""

import json
import subprocess
import threading
import time
from itertools import islice

import pytest

from support.hooks import Subscriber, github_headers
from support.node import NODE_FOLDER, node_with
from support.server import TOOLCRIB, environment, eventually
from support.upstream import Answer
from toolcrib import ForbiddenError, NotFoundError, Toolcrib, UsageError


def test_a_subscriber_is_retried_with_the_same_id(remote, service, hook, user):
    answers = iter([500, 200, 200])
    subscriber = Subscriber(service, f"/{user}", lambda _: next(answers)).subscribe(remote, user_id=user)
    hook.send({"n": 1})
    (event,) = eventually(lambda: subscriber.taken)
    assert (event["trigger"], event["user_id"], event["data"]) == ("github", user, {"n": 1})
    (delivery,) = eventually(lambda: remote.list_deliveries(subscriber.id, "delivered"))
    assert [attempt.status for attempt in delivery.attempts] == [500, 200]
    assert remote.resend_events(subscriber.id, event["id"]) == 1
    eventually(lambda: len(subscriber.tried) == 3)
    assert len({seen.body for seen in subscriber.tried}) == 1


def test_after_a_day_it_is_kept_as_failed_and_can_be_sent_again(server, remote, service, hook, user):
    subscriber = Subscriber(service, f"/{user}", 503).subscribe(remote, user_id=user)
    hook.send({})
    eventually(lambda: remote.list_deliveries(subscriber.id)[0].attempts)
    with server.database() as database, database.transaction() as connection:
        connection.exec_driver_sql(
            "UPDATE deliveries SET begun_at = begun_at - 86400, tries = 40, due_at = 0 WHERE subscription_id = ?",
            (subscriber.id,),
        )
    eventually(lambda: remote.list_deliveries(subscriber.id, "failed"))
    assert "toolcrib_deliveries_failed 1.0" in server.rest().get(f"{server.url}/metrics").text
    subscriber.answer = 200
    assert remote.resend_events(subscriber.id) == 1
    eventually(lambda: subscriber.taken)


def test_a_subscriber_that_hangs_delays_no_other(remote, service, hook, user):
    release = threading.Event()
    dead = Subscriber(service, f"/{user}/dead", lambda _: release.wait(9) and 200).subscribe(
        remote, user_id=user
    )
    live = Subscriber(service, f"/{user}/live").subscribe(remote, user_id=user)
    for n in range(40):
        hook.send({"n": n})
    eventually(lambda: len(live.taken) == 40, 5)
    assert dead.taken == []
    release.set()
    eventually(lambda: len(dead.taken) == 40)


def test_a_redirect_is_no_delivery(remote, service, hook, user):
    service.on(f"POST /{user}", Answer(status=302, headers={"Location": "/sign-in"}))
    id = remote.add_subscription(f"{service.url}/{user}", user_id=user, allow_private=True).id
    hook.send({})
    assert (
        eventually(lambda: remote.list_deliveries(id)[0].attempts)[0].error == "The subscriber answered 302."
    )
    remote.delete_subscription(id)


def test_subscribers_obey_the_address_rules(server, remote, service, hook, user):
    with pytest.raises(UsageError, match="private address"):
        remote.add_subscription(service.url)
    with pytest.raises(UsageError, match="cannot be used"):
        remote.add_subscription("example.test/events")
    with pytest.raises(NotFoundError, match="Did you mean github"):
        remote.add_subscription(service.url, "githb", allow_private=True)
    with Toolcrib(url=server.url, api_key=server.key()) as plain, pytest.raises(ForbiddenError):
        plain.add_subscription(service.url, allow_private=True)


def test_a_subscription_ends_with_the_key_that_made_it(server, remote, service, hook, user):
    with Toolcrib(url=server.url, api_key=server.key(user, admin=True)) as maker:
        subscriber = Subscriber(service, f"/{user}").subscribe(maker, user_id=user)
    admin = server.rest(admin=True)
    key = next(each for each in admin.get("/keys").json()["items"] if each["name"] == user)
    admin.delete(f"/keys/{key['id']}").raise_for_status()
    hook.send({})
    eventually(
        lambda: any(each.id == subscriber.id and not each.enabled for each in remote.list_subscriptions())
    )
    assert subscriber.tried == []
    admin.patch(f"/subscriptions/{subscriber.id}", json={"enabled": True}).raise_for_status()
    eventually(lambda: subscriber.taken)


@pytest.mark.parametrize("where", ["local", "remote"])
def test_the_library_follows_and_resumes(server, remote, hook, user, where):
    with Toolcrib(server.root) as local:
        crib = local if where == "local" else remote
        hook.send({"n": 1})
        coming = crib.events(user_id=user)
        first = next(coming)
        threading.Timer(0.2, lambda: [hook.send({"n": n}) for n in (2, 3)]).start()
        assert [event.data["n"] for event in (first, *islice(coming, 2))] == [1, 2, 3]
        coming.close()
        assert [event.data["n"] for event in crib.events(first.id, False, user_id=user)] == [2, 3]
        assert list(crib.events("now", False)) == []
        for wrong in ("7", f"evt_{'f' * 24}"):
            with pytest.raises(UsageError):
                next(crib.events(wrong))
        with pytest.raises(NotFoundError, match="Did you mean github"):
            next(crib.events(trigger="githb"))


@pytest.mark.parametrize("where", ["local", "remote"])
def test_closing_the_library_ends_a_thread_that_follows(server, hook, user, where, caplog):
    crib = (
        Toolcrib(server.root)
        if where == "local"
        else Toolcrib(url=server.url, api_key=server.key(admin=True))
    )
    seen = []

    def follow():
        seen.extend(event.data for event in crib.events(user_id=user))
        seen.append("ended")

    hook.send({"n": 1})
    threading.Thread(target=follow, daemon=True).start()
    eventually(lambda: seen)
    crib.close()
    eventually(lambda: seen == [{"n": 1}, "ended"])
    assert caplog.text == ""
    with pytest.raises(UsageError, match="is closed"):
        next(crib.events())


def test_the_stream_resumes_and_ends_with_its_key(server, hook, user):
    rest, admin = server.rest(server.key(user, user_id=user)), server.rest(admin=True)
    for n in (1, 2):
        hook.send({"n": n})
    first = rest.get("/events").json()["items"][0]["id"]
    with rest.stream("GET", "/events/stream", headers={"Last-Event-ID": first}) as stream:
        data = (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: "))
        assert next(data)["data"] == {"n": 2}
        hook.send({"n": 3})
        assert next(data)["data"] == {"n": 3}
        key = next(each for each in admin.get("/keys").json()["items"] if each["name"] == user)
        admin.delete(f"/keys/{key['id']}")
        hook.send({"n": 4})
        assert list(data) == [{"message": "This key may no longer be used."}]


def test_the_command_follows(server, hook, user):
    words = [TOOLCRIB, "-w", server.root, "events", "--follow", "--json", "--user", user]
    with subprocess.Popen(words, env=environment(), stdout=subprocess.PIPE) as follower:
        try:
            for n in (1, 2):
                hook.send({"n": n})
                assert json.loads(follower.stdout.readline())["data"] == {"n": n}
        finally:
            follower.terminate()


def test_composios_sdk(server, service, http, user):
    from composio import Composio

    composio = Composio(api_key=server.key(admin=True), base_url=server.url, allow_tracking=False)
    triggers = composio.triggers
    assert [each.slug for each in triggers.list(toolkit_slugs=["own"]).items] == ["ownHook"]
    assert "placed" in triggers.list_enum()
    assert triggers.get_type("placed").config["required"] == ["list"]
    made = triggers.create("github", user_id=user, trigger_config={"team": "red"})
    (listed,) = triggers.list_active(trigger_ids=[made.trigger_id]).items
    assert (listed.trigger_name, listed.user_id, listed.trigger_config) == ("github", user, {"team": "red"})

    first = triggers.set_webhook_subscription(webhook_url=f"{service.url}/elsewhere")
    assert triggers.set_webhook_subscription(webhook_url=f"{service.url}/{user}")["id"] == first["id"]
    secret = composio.webhooks.subscriptions.rotate_secret(first["id"]).secret
    http.post(made.path, content=b'{"n": 1}', headers=github_headers(made.secret, b'{"n": 1}'))
    (seen,) = eventually(lambda: [seen for seen in service.seen if seen.path == f"/{user}"])
    parsed = triggers.parse(body=seen.body, headers=seen.headers, verify_secret=secret)["payload"]
    assert (parsed["payload"], parsed["trigger_slug"], parsed["user_id"], parsed["id"]) == (
        {"n": 1},
        "github",
        user,
        made.trigger_id,
    )
    composio.webhooks.subscriptions.delete(first["id"])

    assert triggers.disable(made.trigger_id).status == "success"
    assert triggers.list_active(trigger_ids=[made.trigger_id]).items == []
    assert triggers.list_active(trigger_ids=[made.trigger_id], show_disabled=True).items[0].disabled_at
    triggers.enable(made.trigger_id)
    assert triggers.list_active(trigger_ids=[made.trigger_id]).items[0].disabled_at is None
    assert triggers.delete(made.trigger_id).trigger_id == made.trigger_id
    assert triggers.list_active(trigger_ids=[made.trigger_id], show_disabled=True).items == []


def test_composios_typescript_sdk(server, remote, service, hook, user):
    subscriber = Subscriber(service, f"/{user}").subscribe(remote, user_id=user)
    hook.send({"n": 1})
    (seen,) = eventually(lambda: subscriber.tried)
    delivery = {name: seen.headers[f"webhook-{name}"] for name in ("id", "timestamp", "signature")}
    delivery |= {"payload": seen.body.decode(), "secret": subscriber.secret}
    words = [
        node_with("@composio/core"),
        NODE_FOLDER / "composio_triggers.mjs",
        server.url,
        server.key(),
        user,
    ]
    printed = subprocess.run(
        [*words, json.dumps(delivery)], env=environment(), capture_output=True, text=True
    )
    assert printed.returncode == 0, printed.stderr
    expected = {"types": ["ownHook"], "active": [1, 0, 1, 0], "payload": {"n": 1}}
    assert json.loads(printed.stdout.splitlines()[-1]) == expected


def test_approvals_are_events(remote, user):
    def wait(**arguments):
        return remote.execute(
            "wait_for_event", arguments | {"timeout": 0}, agent="watcher", user_id=user
        ).data

    after = wait()["after"]
    waiting = remote.execute(
        "refund", {"card": "4242"}, agent="watcher", user_id=user, dangerously_skip_version_check=True
    )
    remote.decide_approval(waiting.data["approval_id"], approve=False, by="ada", reason="Too much.")
    events = wait(after=after)["events"]
    assert [event["trigger"] for event in events] == ["approval.waiting", "approval.denied"]
    assert events[1]["data"]["reason"] == "Too much."
    assert "arguments" not in events[0]["data"]


def test_an_account_that_expires_is_an_event_once(database, tmp_path):
    from toolcrib.credentials.expiry import announce_lapsed
    from toolcrib.credentials.kinds.static import Bearer
    from toolcrib.credentials.secrets import Secrets
    from toolcrib.credentials.vault import Vault
    from toolcrib.store.events import EventFilter, Events

    secrets = Secrets(database, Vault(database, tmp_path / "key"))
    refused, dated = (secrets.set(name, Bearer("token"), owner=name) for name in ("ann", "bo"))
    secrets.change(dated, expires_at=time.time() - 1)
    for _ in range(2):
        secrets.change(refused, status="EXPIRED", status_reason="Refused.")
        announce_lapsed(secrets)
    found = Events(database).page(EventFilter(), 0, 100, 100)[0]
    assert [(each.trigger, each.user_id) for each in found] == [
        ("account.expired", "ann"),
        ("account.expired", "bo"),
    ]
