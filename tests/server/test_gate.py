"""Keys, hosts and limits: what is refused before any route."""

import json
import re
import socket
import time
from urllib.parse import urlsplit

import httpx2
import pytest

from support.server import eventually

ORDER = {"arguments": {"id": 7}}


def refusal(response):
    error = response.json()["error"]
    assert (error["code"], error["status"]) == (response.status_code,) * 2
    assert error["message"]
    return response.status_code, error["slug"]


def test_every_route_needs_a_key(depot, rest):
    paths = rest.get("/openapi.json").json()["paths"]
    routes = [(method, f"/api/v3.1{re.sub('{.*?}', 'x', path)}") for path in paths for method in paths[path]]
    routes += [("get", "/api/v3/tools"), ("get", "/api/v3.1/openapi.json"), ("get", "/metrics")]
    routes += [("post", "/mcp"), ("post", "/mcp/support"), ("get", "/api/nothing")]
    assert len(routes) > 40
    with httpx2.Client(base_url=depot.url, trust_env=False) as client:
        for headers in ({}, {"x-api-key": "tc_" + "a" * 43}, {"authorization": "Bearer nonsense"}):
            assert {refusal(client.request(*route, headers=headers)) for route in routes} == {
                (401, "unauthorized")
            }
        assert "resource_metadata" in client.post("/mcp/support").headers["www-authenticate"]
        assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


def test_a_key_is_printed_once_stored_hashed_and_revoked(depot):
    key = depot.command("key", "create", "deploy", "--expires", "2099-01-01").stdout
    assert re.fullmatch(r"tc_\S{43}\n", key)
    client = depot.rest(key := key.strip())
    assert client.get("/tools").status_code == 200
    assert not any(key.encode() in file.read_bytes() for file in (depot.root / ".toolcrib").glob("store.db*"))
    listed = depot.command("key", "list").stdout
    assert key not in listed
    assert re.search(rf"deploy +…{re.escape(key[-4:])} +active .*2099-01-01", listed)

    depot.command("key", "revoke", "deploy")
    eventually(lambda: client.get("/tools").status_code == 401, 2)
    changes = json.loads(depot.command("audit", "--action", "key", "--json").stdout)
    assert [change["action"] for change in changes[:3]] == ["key.refuse", "key.revoke", "key.create"]


def test_a_key_expires(depot):
    client = depot.rest(expires=time.time() + 1.5)
    assert client.get("/tools/enum").status_code == 200
    eventually(lambda: client.get("/tools/enum").status_code == 401, 4)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--agent", "suport"], "Did you mean support"),
        (["--admin", "--user", "ann"], "cannot be bound to an agent or a user"),
    ],
)
def test_a_key_that_makes_no_sense_is_not_made(depot, flags, words):
    done = depot.command("key", "create", "odd", *flags, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_an_agents_key_learns_nothing_beyond_its_agent(depot):
    client = depot.rest(agent="limited", user_id="gate")
    assert client.get("/tools/enum").json() == ["getOrder"]
    assert [toolkit["slug"] for toolkit in client.get("/toolkits").json()["items"]] == ["depot"]
    assert [agent["slug"] for agent in client.get("/agents").json()["items"]] == ["limited"]
    for ask in (
        lambda slug: client.get(f"/tools/{slug}"),
        lambda slug: client.post(f"/tools/execute/{slug}"),
    ):
        withheld, absent = ask("refund"), ask("xyzzy")
        assert withheld.status_code == absent.status_code == 404
        assert (
            withheld.json()["error"]["message"].replace("refund", "xyzzy")
            == absent.json()["error"]["message"]
        )
    assert client.get("/toolkits/mail").status_code == client.get("/agents/support").status_code == 404
    for more in (
        {"agent": "support"},
        {"user_id": "bob"},
        {"entity_id": "bob"},
        {"custom_auth_params": {"parameters": [{"name": "X-Key", "value": "mine"}]}},
        {"custom_connection_data": {"authScheme": "BEARER_TOKEN", "val": {"token": "mine"}}},
    ):
        assert refusal(client.post("/tools/execute/getOrder", json=ORDER | more)) == (403, "forbidden")
    for path in (
        "/logs",
        "/connected_accounts",
        "/auth_configs",
        "/secrets",
        "/approvals",
        "/tools?agent=support",
    ):
        assert client.get(path).status_code == 403
    for path in ("/mcp/support", "/mcp?user_id=bob", "/metrics"):
        assert client.post(depot.url + path, json={}).status_code == 403
    assert not depot.upstream.seen


def test_an_agents_key_with_no_user_acts_as_none(depot):
    client = depot.rest(agent="support")
    for more in ({"user_id": "ann"}, {"connected_account_id": "ca_1"}):
        assert client.post("/tools/execute/getInbox", json=more).status_code == 403


def test_changes_take_an_admin(rest):
    asked = [("put", "/toolkits/x"), ("delete", "/toolkits/x"), ("put", "/agents/x"), ("delete", "/agents/x")]
    asked += [
        ("put", "/secrets/x"),
        ("delete", "/secrets/depot-key"),
        ("post", "/keys"),
        ("delete", "/keys/test"),
    ]
    asked += [("get", "/secrets"), ("get", "/keys"), ("get", "/audit"), ("post", "/sync")]
    assert {refusal(rest.request(method, path, json={})) for method, path in asked} == {(403, "forbidden")}


def test_host_and_origin(depot, rest):
    port = urlsplit(depot.url).port
    for host in (f"localhost:{port}", f"[::1]:{port}", "app.localhost"):
        assert rest.get("/tools/enum", headers={"host": host, "origin": f"http://{host}"}).status_code == 200
    for url in ("/tools/enum", f"{depot.url}/mcp", f"{depot.url}/"):
        for host in ("evil.example", "localhost.evil.example", "localhost@evil.example"):
            assert refusal(rest.get(url, headers={"host": host})) == (421, "wrong_host")
    for url in ("/tools/execute/getOrder", f"{depot.url}/mcp", f"{depot.url}/connect/x"):
        for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
            assert refusal(rest.post(url, json=ORDER, headers={"origin": origin})) == (403, "wrong_origin")


@pytest.mark.parametrize("path", ["/tools/execute/getOrder", "/tools/execute/proxy", "/auth_configs"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b'{"arguments": ', (400, "invalid_json")),
        (b"\xff\x00\xfe", (400, "invalid_json")),
        (b'{"arguments":' + b"[" * 100_000 + b"]" * 100_000 + b"}", (400, "invalid_json")),
        (b"[1]", (400, "invalid_request")),
        (b'{"user_id": "a\\u0000"}', (400, "invalid_request")),
        (b'{"arguments": {"id": 7}, "allowed_tools": []}', (400, "invalid_request")),
    ],
    ids=["cut", "binary", "deep", "list", "nul", "unknown restriction"],
)
def test_bad_bodies(depot, rest, path, body, expected):
    assert refusal(rest.post(path, content=body)) == expected
    assert not depot.upstream.seen


@pytest.mark.parametrize(
    ("path", "size"), [("/api/v3.1/tools/execute/x", 10), ("/mcp", 10), ("/files/x", 100)]
)
def test_a_large_body_is_refused_unread(depot, path, size):
    address = urlsplit(depot.url)
    with socket.create_connection((address.hostname, address.port), 5) as connection:
        head = f"PUT {path} HTTP/1.1\r\nHost: localhost\r\nx-api-key: {depot.key()}\r\n"
        connection.sendall(f"{head}Content-Length: {size * 2**20 + 1}\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_large_body_in_chunks_is_refused(rest):
    chunks = (b" " * 2**20 for _ in range(11))
    assert refusal(rest.post("/tools/execute/getOrder", content=chunks)) == (413, "body_too_large")


def test_bodies_as_people_send_them(rest):
    """With a byte order mark, and with the label that `curl -d` gives."""
    form = {"content-type": "application/x-www-form-urlencoded"}
    for headers in (form, form | {"idempotency-key": "typed"}):
        body = b"\xef\xbb\xbf" + json.dumps(ORDER).encode()
        assert rest.post("/tools/execute/getOrder", content=body, headers=headers).json()["successful"]


@pytest.mark.parametrize("path", ["/tools", "/toolkits", "/connected_accounts", "/auth_configs", "/logs"])
@pytest.mark.parametrize("cursor", ["nonsense", "é", "e30"])
def test_a_bad_cursor(rest, path, cursor):
    assert refusal(rest.get(path, params={"cursor": cursor})) == (400, "invalid_cursor")


def test_unknown_routes_answer_in_the_envelope(depot, rest):
    assert (
        refusal(rest.get("/triggers")) == refusal(rest.get(f"{depot.url}/api/v9/tools")) == (404, "not_found")
    )
    assert refusal(rest.delete("/tools")) == (405, "method_not_allowed")
