"""Listing, running and proxying over REST."""

import hashlib
import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from support.depot import PNG, SECRET
from support.server import eventually


def slugs(client, **query):
    return [tool["slug"] for tool in client.get("/tools", params=query).raise_for_status().json()["items"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"tool_slugs": "GETORDER,refund", "limit": 9999}, ["getOrder", "refund"]),
        ({"toolkit_slug": ["mail", "chat"]}, ["getInbox", "getRooms"]),
        ({"tags": "orders"}, ["createOrder", "getOrder"]),
        ({"tags": "readOnlyHint", "toolkit_slug": "docs,mail"}, ["getInbox"]),
        ({"scopes": "files:write"}, ["DOCS_UPLOAD"]),
        ({"important": "true", "toolkit_slug": "depot,mail"}, ["getInbox", "getOrder"]),
        ({"tool_slugs": "getBroken,getOrder", "include_deprecated": "false"}, ["getOrder"]),
        ({"query": "give the payment back", "limit": 1}, ["refund"]),
        ({"search": "shipping label", "limit": 1}, ["getLabel"]),
        ({"agent": "limited"}, ["getOrder"]),
        ({"auth_config_ids": "ac_none"}, []),
    ],
)
def test_filters(rest, query, expected):
    assert slugs(rest, **query) == expected


def test_a_cursor_survives_a_change_to_the_list(depot, rest):
    admin, before = depot.rest(admin=True), slugs(rest)
    page = rest.get("/tools", params={"limit": 4}).json()
    assert (page["total_items"], page["current_page"]) == (len(before), 1)
    tools = {"aFirst": {"description": "It sorts before all.", "api": "GET /a"}}
    admin.put(
        "/toolkits/early", json={"toolkit": {"base_url": depot.upstream.url}, "tools": tools}
    ).raise_for_status()
    seen = page["items"]
    while cursor := page["next_cursor"]:
        page = rest.get("/tools", params={"limit": 4, "cursor": cursor}).json()
        seen += page["items"]
    assert slugs(rest) == ["aFirst", *before]
    admin.delete("/toolkits/early").raise_for_status()
    assert [tool["slug"] for tool in seen] == before == slugs(rest)


def test_get(depot, rest):
    tool = rest.get(f"{depot.url}/api/v3/tools/getorder").json()
    assert (tool["slug"], tool["toolkit"]["slug"], tool["no_auth"]) == ("getOrder", "depot", False)
    assert tool["input_parameters"]["required"] == ["id"]
    assert set(tool["output_parameters"]["properties"]) == {"data", "error", "successful"}
    assert tool["available_versions"] == [tool["version"]]
    assert None not in tool.values()
    assert rest.get("/tools/getBroken").json()["deprecated"]["is_deprecated"] is True
    assert rest.get("/tools/getOrder", params={"version": "19990101_00"}).status_code == 404


def test_execute_and_its_record(depot, rest):
    reply = rest.post("/tools/execute/getOrder", json={"arguments": {"id": 7}, "user_id": "ann"}).json()
    log_id = reply.pop("log_id")
    assert reply == {"successful": True, "data": {"id": 7, "state": "paid"}, "error": None}
    sent = depot.upstream.seen[0].headers
    assert sent["x-key"] == SECRET
    assert rest.headers["x-api-key"] not in str(sent)
    record = rest.get(f"/logs/{log_id}").json()
    assert (record["via"], record["user_id"], record["key_id"][:4]) == ("rest", "ann", "key_")
    assert depot.rest(user_id="bob").get(f"/logs/{log_id}").status_code == 404
    assert depot.rest(user_id="ann").get("/logs").json()["items"][0]["id"] == log_id


@pytest.mark.parametrize(
    ("slug", "code"),
    [("getBroken", "upstream_error"), ("getOrder", "invalid_arguments"), ("getInbox", "not_connected")],
)
def test_a_failed_tool_is_a_200(rest, slug, code):
    reply = rest.post(f"/tools/execute/{slug}", json={"arguments": {}}).raise_for_status().json()
    assert (reply["successful"], reply["code"], type(reply["data"])) == (False, code, dict)


def test_a_rate_limit_is_a_429(depot):
    client = depot.rest(agent="limited", user_id="eager")
    replies = [client.post("/tools/execute/getOrder", json={"arguments": {"id": 7}}) for _ in range(6)]
    assert [reply.status_code for reply in replies] == [200] * 5 + [429]
    assert 3500 < int(replies[-1].headers["retry-after"]) <= 3600


def order(client, key, customer="ann"):
    body = {"arguments": {"customer": customer}}
    return client.post("/tools/execute/createOrder", json=body, headers={"idempotency-key": key})


def test_an_idempotency_key_runs_the_tool_once(depot, rest):
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: order(rest, "k"), range(10)))
    assert len({reply.text for reply in replies}) == len(depot.upstream.seen) == 1
    assert sum("idempotent-replayed" in reply.headers for reply in replies) == 9
    assert order(rest, "k", "bob").json()["error"]["slug"] == "idempotency_mismatch"
    assert (
        order(depot.rest(), "k").json()["log_id"] != replies[0].json()["log_id"]
    )  # each API key has its own


def test_an_idempotency_key_is_not_spent_on_waiting_for_approval(depot):
    client, approver = depot.rest(agent="support", user_id="ann"), depot.rest(approver=True)

    def refund():
        headers = {"idempotency-key": "refund"}
        return client.post("/tools/execute/refund", json={"arguments": {"id": 1}}, headers=headers).json()

    waiting = refund()["data"]["approval_id"]
    assert client.post(f"/approvals/{waiting}/approve").status_code == 403
    assert approver.post(f"/approvals/{waiting}/approve", json={"by": "boss"}).json()["decided_by"] == "boss"
    assert refund() == refund()
    assert refund()["successful"]
    assert len(depot.upstream.seen) == 1


def test_proxy(depot, rest):
    parameters = [{"name": "q", "value": 1, "type": "query"}, {"name": "X-A", "value": "b", "type": "header"}]
    asked = {
        "toolkit_slug": "depot",
        "endpoint": "/orders",
        "method": "POST",
        "parameters": parameters,
        "body": {"a": 1},
    }
    reply = rest.post("/tools/execute/proxy", json=asked).json()
    assert (reply["status"], reply["data"]) == (201, {"placed": {"a": 1}})
    seen = depot.upstream.seen[0]
    assert (seen.query, seen.headers["x-a"], seen.headers["x-key"]) == ({"q": "1"}, "b", SECRET)

    def get(endpoint, client=rest, method="GET"):
        return client.post(
            "/tools/execute/proxy", json={"toolkit_slug": "depot", "endpoint": endpoint, "method": method}
        )

    assert (get("/broken").status_code, get("/broken").json()["status"]) == (200, 404)
    assert httpx2.get(get("/label").json()["binary_data"]["url"], trust_env=False).content == PNG
    assert get(f"{depot.url}/healthz").json()["error"]["slug"] == "address_refused"
    agent = depot.rest(agent="support")
    assert (get("/orders/7", agent).status_code, get("/orders", agent, "POST").status_code) == (200, 403)


def test_files_go_up_by_a_signed_url(depot, rest):
    content = PNG * 50_000  # more than a request's body may hold
    offer = rest.post("/files/upload/request", json={"md5": hashlib.md5(content).hexdigest()}).json()
    url = offer["new_presigned_url"]
    with httpx2.Client(trust_env=False, timeout=30) as keyless:
        assert keyless.put(url, content=b"other").status_code == 400
        assert keyless.put(url[:-1] + ("0" if url[-1] != "0" else "1"), content=b"").status_code == 404
        assert keyless.get(url).status_code == 404
        assert keyless.put(url, content=content).status_code == 200
    asked = {"arguments": {"file": {"name": "a.png", "mimetype": "image/png", "s3key": offer["key"]}}}
    assert depot.rest().post("/tools/execute/DOCS_UPLOAD", json=asked).status_code == 400  # another key's
    assert rest.post("/tools/execute/DOCS_UPLOAD", json=asked).json()["successful"]
    (seen,) = depot.upstream.seen
    assert content in seen.body
    assert b'filename="a.png"' in seen.body


def test_a_path_is_never_opened_on_the_server(depot, rest):
    asked = {"arguments": {"file": str(depot.root / "tools" / "depot.yaml")}}
    assert rest.post("/tools/execute/DOCS_UPLOAD", json=asked).json()["code"] == "invalid_arguments"


def test_files_come_down_by_a_signed_url(rest):
    file = rest.post("/tools/execute/getLabel").json()["data"]["result"]
    download = httpx2.get(file["s3url"], trust_env=False)
    assert download.content == b64decode(file["content_base64"]) == PNG
    assert download.headers["content-disposition"].startswith("attachment")


def test_a_link_expires(depot):
    from toolcrib.credentials.links import sign_link
    from toolcrib.credentials.vault import Vault

    with depot.database() as database:
        vault = Vault(database, depot.root / ".toolcrib" / "secret.key")
        tokens = [sign_link(vault, "upload", ["x", None], until) for until in (1e11, 1e9)]
    assert [httpx2.put(f"{depot.url}/files/{token}", trust_env=False).status_code for token in tokens] == [
        200,
        404,
    ]


def test_a_sync_reaches_the_server_and_drops_no_call(depot, rest):
    file, done, outcomes = depot.root / "tools" / "late.yaml", threading.Event(), []

    def load():
        while not done.is_set():
            outcomes.append(
                rest.post("/tools/execute/getOrder", json={"arguments": {"id": 7}}).json().get("successful")
            )
            done.wait(0.005)

    (thread := threading.Thread(target=load)).start()
    try:
        file.write_text(f"tools:\n  late: {{description: New., api: GET {depot.upstream.url}/late}}\n")
        depot.command("sync")
        eventually(lambda: "late" in slugs(rest), 2)
    finally:
        done.set()
        thread.join()
        file.unlink()
        depot.rest(admin=True).post("/sync").raise_for_status()
    assert set(outcomes) == {True}
    assert "late" not in slugs(rest)


def test_toolkits_and_agents_are_changed_over_rest(depot):
    admin, tools = depot.rest(admin=True), {"ping": {"description": "Ping.", "api": "GET /one"}}
    saved = admin.put(
        "/toolkits/made", json={"toolkit": {"base_url": depot.upstream.url}, "tools": tools}
    ).json()
    first = saved["toolkit"]["meta"]["version"]
    tools["ping"]["api"] = "GET /two"
    admin.put("/toolkits/made", json={"tools": tools}).raise_for_status()
    assert admin.put("/agents/pinger", json={"tools": ["ping"]}).json()["tools"] == ["ping"]
    client = depot.rest(admin.post("/keys", json={"name": "pinger", "agent": "pinger"}).json()["key"])
    paths = [
        client.post("/tools/execute/ping", json={"version": v}).json()["data"]["path"]
        for v in (first, "latest")
    ]
    assert paths == ["/one", "/two"]
    assert (
        client.get("/tools", params={"toolkit_versions[made]": first}).json()["items"][0]["version"] == first
    )

    for change in ({"toolkit": {"headers": {"X": "${HOME}"}}}, {"tools": {"t": {"handler": "_a.py:f"}}}):
        assert admin.put("/toolkits/made", json=change).status_code == 422
    assert admin.put("/toolkits/depot", json={}).status_code == 409  # it is the files'
    admin.delete("/agents/pinger").raise_for_status()
    admin.delete("/toolkits/made").raise_for_status()
    assert client.get("/tools").status_code == 401
    trail = admin.get("/audit", params={"target": "made"}).json()["items"]
    assert [change["action"] for change in trail] == ["toolkit.delete", "toolkit.save", "toolkit.save"]
    assert trail[0]["actor"].startswith("key test")
