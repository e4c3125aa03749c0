"""Two servers on one PostgreSQL. Neither has the workspace's files."""

import asyncio
import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import parse_qsl

import httpx2
import pytest

from support.depot import PNG, mcp_client, write_depot
from support.relay import relay
from support.server import command, eventually, running_server
from support.upstream import Answer, serve

ORDER = {"arguments": {"id": 7}}


@pytest.fixture(scope="module")
def running_pair(tmp_path_factory, postgres):
    env, empty = postgres.new_environment(), tmp_path_factory.mktemp("empty")
    with serve() as upstream:
        root = write_depot(tmp_path_factory.mktemp("depot"), upstream, env)
        command(root, "sync", env=env)
        with running_server(empty, env=env) as one, running_server(empty, env=env) as two:

            def clients(**keys):
                key = one.key(**keys)
                return one.rest(key), two.rest(key)

            yield SimpleNamespace(root=root, env=env, upstream=upstream, one=one, two=two, clients=clients)
    assert list(empty.iterdir()) == []


@pytest.fixture
def pair(running_pair):
    running_pair.upstream.seen.clear()
    return running_pair


def at_once(clients, count, work):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, itertools.islice(itertools.cycle(clients), count)))


def test_python_tools_run_from_the_store(pair):
    asked = {"arguments": {"net": 4}}
    assert [c.post("/tools/execute/gross", json=asked).json()["data"] for c in pair.clients()] == [
        {"gross": 5}
    ] * 2


def test_changes_reach_both_within_two_seconds(pair):
    clients = pair.clients(name="passing")

    def sent_key(client):
        client.post("/tools/execute/getOrder", json=ORDER)
        return pair.upstream.seen[-1].headers["x-key"]

    (pair.root / "tools" / "late.yaml").write_text("tools: {late: {extends: getOrder}}")
    command(pair.root, "sync", env=pair.env)
    eventually(lambda: all(client.get("/tools/late").is_success for client in clients), 2)

    assert "changed-value" not in map(sent_key, clients)
    pair.clients(admin=True)[0].put(
        "/secrets/depot-key", json={"value": "changed-value", "fields": {"header": "X-Key"}}
    )
    eventually(lambda: set(map(sent_key, clients)) == {"changed-value"}, 2)

    pair.clients(admin=True)[0].delete("/keys/passing").raise_for_status()
    eventually(lambda: {client.get("/tools/late").status_code for client in clients} == {401}, 2)


def test_oauth_ends_on_the_other_server_and_a_hundred_calls_refresh_once(pair):
    grants = []

    def token(seen):
        grants.append(dict(parse_qsl(seen.body.decode()))["grant_type"])
        time.sleep(0.2)
        return {
            "access_token": f"token{len(grants)}-abcdef",
            "refresh_token": "refresh-abcdef",
            "expires_in": 3600,
        }

    def rooms(seen):
        return Answer({}, 200 if seen.headers["authorization"] == "Bearer token2-abcdef" else 401)

    pair.upstream.on("POST /token", token)
    pair.upstream.on("GET /chat/rooms", rooms)
    clients = pair.clients()
    link = clients[0].post("/connected_accounts/link", json={"toolkit_slug": "chat", "user_id": "ann"}).json()
    with httpx2.Client(trust_env=False) as browser:
        callback = browser.get(browser.post(link["redirect_url"]).headers["location"]).headers["location"]
        assert callback.startswith(pair.one.url)
        assert "Connected" in browser.get(callback.replace(pair.one.url, pair.two.url)).text
    replies = at_once(
        clients, 100, lambda c: c.post("/tools/execute/getRooms", json={"user_id": "ann"}).json()
    )
    assert all(reply["successful"] for reply in replies)
    assert grants == ["authorization_code", "refresh_token"]


def test_one_approval_raced_on_both_runs_once(pair):
    clients = pair.clients(agent="support", user_id="ann")
    waiting = clients[0].post("/tools/execute/refund", json=ORDER).json()["data"]["approval_id"]
    pair.clients(approver=True)[1].post(f"/approvals/{waiting}/approve").raise_for_status()
    replies = at_once(clients, 20, lambda client: client.post("/tools/execute/refund", json=ORDER).json())
    assert sum(reply["successful"] for reply in replies) == len(pair.upstream.seen) == 1


def test_a_decision_raced_on_both_is_made_once_and_reaches_the_other(pair):
    clients, deciders = pair.clients(agent="support", user_id="bo"), pair.clients(approver=True)
    ids = {
        reply.json()["data"]["approval_id"]
        for reply in at_once(clients, 8, lambda c: c.post("/tools/execute/refund", json=ORDER))
    }
    [waiting] = ids
    denials = at_once(
        deciders, 8, lambda c: c.post(f"/approvals/{waiting}/deny", json={"reason": "Not today."})
    )
    assert sorted(reply.status_code for reply in denials) == [200] + [409] * 7
    assert all("Not today." in client.post("/tools/execute/refund", json=ORDER).text for client in clients)
    assert not pair.upstream.seen


def test_one_idempotency_key_raced_on_both_runs_once(pair):
    how = {"json": ORDER, "headers": {"idempotency-key": "once"}}
    replies = at_once(pair.clients(), 20, lambda client: client.post("/tools/execute/refund", **how))
    assert len({reply.text for reply in replies}) == len(pair.upstream.seen) == 1
    assert replies[0].json()["successful"]


def test_a_rate_limit_holds_across_both(pair):
    clients = pair.clients(agent="limited", user_id="eager")
    statuses = at_once(
        clients, 20, lambda client: client.post("/tools/execute/getOrder", json=ORDER).status_code
    )
    assert sorted(statuses) == [200] * 5 + [429] * 15


def test_files_and_kept_results_cross_over(pair):
    one, two = pair.clients()
    offer = one.post("/files/upload/request").json()
    two.put(offer["new_presigned_url"].replace(pair.one.url, pair.two.url), content=PNG).raise_for_status()
    one.post("/tools/execute/DOCS_UPLOAD", json={"arguments": {"file": {"name": "a", "s3key": offer["key"]}}})
    assert PNG in pair.upstream.seen[0].body
    url = one.post("/tools/execute/getLabel").json()["data"]["result"]["s3url"]
    assert two.get(url.replace(pair.one.url, pair.two.url)).content == PNG

    one, two = pair.clients(agent="support")
    handle = re.search(r"res_\w+", one.post("/tools/execute/getStock").text)[0]
    asked = {"arguments": {"handle": handle, "path": "items[-1].sku"}}
    assert "A-1999" in two.post("/tools/execute/read_result", json=asked).text


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["2026-07-28", "legacy"])
async def test_mcp_needs_no_sticky_connection(pair, mode):
    release, rest = threading.Event(), pair.one.rest()
    pair.upstream.on("GET /slow", lambda _: {"waited": release.wait(20)})
    with ExitStack() as stack:
        stack.callback(release.set)
        url = await asyncio.to_thread(stack.enter_context, relay([pair.one.url, pair.two.url]))
        async with mcp_client(f"{url}/mcp?user_id={mode}", pair.one.key(), mode=mode) as client:
            assert [(await client.call_tool("getOrder", {"id": 7})).is_error for _ in range(4)] == [False] * 4
            call = asyncio.create_task(client.call_tool("getSlow"))
            await asyncio.to_thread(eventually, lambda: len(pair.upstream.seen) == 5)
            call.cancel()  # its notice goes to the server that is not running it
            query = {"user_id": mode, "tool": "getSlow"}
            (row,) = await asyncio.to_thread(
                eventually, lambda: rest.get("/logs", params=query).json()["items"]
            )
            assert row["code"] == "cancelled"
