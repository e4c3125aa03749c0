import asyncio
import datetime
import time

import pytest

from support.upstream import Answer, serve
from toolcrib.core.agent import Agent
from toolcrib.core.auth_schemes import set_command
from toolcrib.core.call import Proxied
from toolcrib.core.errors import CallError, UsageError
from toolcrib.core.http import Request
from toolcrib.core.proxy import proxy_request
from toolcrib.credentials.kind import parse_value
from toolcrib.credentials.kinds.static import Bearer
from toolcrib.policy.calls import authorize_proxy
from toolcrib.shaping.exchanges import proxy_data

pytestmark = pytest.mark.anyio

VALUE = "hidden/value+123"


def bearers(upstream):
    return [seen.headers.get("authorization", "").removeprefix("Bearer ") for seen in upstream.seen]


async def test_every_kind_is_sent_masked_and_in_no_file(server, upstream, tmp_path):
    token = "hidden-token-456"
    upstream.on("GET /a", lambda seen: {"headers": seen.headers, "query": seen.raw_query})
    upstream.on("POST /token", {"access_token": token, "data": [{"session": token}]})
    url = f"{upstream.url}/token"
    login = {"url": url, "values": {"password": VALUE}, "token_path": "data.0.session", "header": "X-Session"}
    for kind, fields, place, wanted in [
        ("api-key", {"value": f"{VALUE}\r\n", "header": "X-K", "prefix": "token"}, "x-k", f"token {VALUE}"),
        ("api-key", {"value": VALUE, "query": "key"}, "key", VALUE),
        ("api-key", {"value": VALUE, "cookie": "id"}, "cookie", f"id={VALUE}"),
        ("bearer", {"value": VALUE}, "authorization", f"Bearer {VALUE}"),
        ("basic", {"username": "a", "password": VALUE}, "authorization", "Basic YTpoaWRkZW4vdmFsdWUrMTIz"),
        ("key-value", {"values": {"APP": VALUE}}, "x-app", VALUE),
        ("client-credentials", {"token_url": url, "client_id": "a", "client_secret": VALUE},
         "authorization", f"Bearer {token}"),
        ("login", login, "x-session", token),
    ]:  # fmt: skip
        server.set("key", kind, **fields)
        headers = {"X-App": "${secret.APP}"} if kind == "key-value" else {}
        request = Request("GET", f"{upstream.url}/a?key=mine", {"authorization": "mine"})
        reply = await server.send(server.toolkit(upstream.url, secret="key", headers=headers), request)
        assert (upstream.seen[-1].headers | upstream.seen[-1].query)[place] == wanted
        shown = (
            f"{server.access.masker.bytes(reply.body)} {server.access.shown(request)} {server.secrets.list()}"
        )
        assert "hidden" not in shown + repr(parse_value(kind, fields)) and "aWRkZW4" not in shown
    assert not [file for file in tmp_path.iterdir() if b"hidden" in file.read_bytes()]


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("apikey", {}, "Did you mean api-key"),
        ("api-key", {"value": VALUE}, "exactly one of"),
        ("api-key", {"value": VALUE, "header": "X-Key: a"}, "just a name"),
        ("bearer", {"value": f"{VALUE}\nX: 1"}, "line break"),
        ("bearer", {"value": " "}, "empty"),
        ("client-credentials", {"token_url": "example.com", "client_id": VALUE}, "not a URL"),
    ],
)
def test_a_bad_value_is_named_and_not_shown(kind, fields, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        parse_value(kind, fields)
    assert "hidden" not in str(caught.value)


async def test_nothing_is_sent_with_a_missing_or_expired_secret(server, upstream):
    schemes = {
        "a": {"type": "http", "scheme": "basic"},
        "b": {"type": "apiKey", "in": "header", "name": "X-Key"},
    }
    toolkit = server.toolkit(upstream.url, secret="key", security_schemes=schemes)
    assert set_command(toolkit) == "toolcrib secret set key --type api-key --header X-Key"
    with pytest.raises(CallError, match=set_command(toolkit)):
        await server.send(toolkit)
    server.set("key", "bearer", value=VALUE, expires="2020-01-31")
    with pytest.raises(
        CallError, match=r"secret key expired on 2020-01-31\. Replace it: toolcrib secret set key"
    ):
        await server.send(toolkit)
    assert upstream.seen == []
    for days, warnings in ((12, 1), (16, 0)):
        server.set("key", "bearer", value=VALUE, expires=datetime.date.today() + datetime.timedelta(days))
        assert len(server.secrets.warnings()) == warnings


async def test_each_user_acts_as_that_user_and_never_falls_back(start, database_url, upstream):
    server = start(database_url)
    toolkit = server.toolkit(upstream.url, secret="key", per_user=True)
    server.set("key", "bearer", value="organization")
    server.set("key", "bearer", value="ann", owner="ann")
    first, second = (server.accounts.connect(toolkit, "bob", Bearer(key)) for key in ("bob-1", "bob-2"))
    elsewhere = server.accounts.connect(server.toolkit(upstream.url, slug="other"), "cat", Bearer("cat"))
    for call in ({"user_id": "ann"}, {"user_id": "bob"}, {"connected_account_id": first.id}):
        await server.send(toolkit, **call)
    server.accounts.revoke(first.id)
    server.accounts.set_enabled(second.id, False)
    for call, cause in [
        ({}, "names no user. Name one with --user"),
        ({"user_id": ""}, "names no user"),
        ({"user_id": "cat"}, "toolcrib connect shop --user cat"),
        ({"user_id": "ann", "connected_account_id": second.id}, "no connected account"),
        ({"connected_account_id": elsewhere.id}, "not for the toolkit"),
        ({"connected_account_id": server.secrets.get("key").id}, "no connected account"),
        ({"connected_account_id": first.id}, "was revoked"),
        ({"user_id": "bob"}, "is disabled"),
    ]:
        with pytest.raises(CallError, match=cause):
            await server.send(toolkit, **call)
    assert bearers(upstream) == ["ann", "bob-2", "bob-1"]
    assert [one.id for one in server.accounts.list(user_ids=["bob"], statuses=["REVOKED"])] == [first.id]


async def test_a_change_reaches_another_process_when_the_cache_ends(start, upstream):
    one, other = start(), start()
    toolkit = one.toolkit(upstream.url, secret="key")
    one.set("key", "bearer", value="old")
    await other.send(toolkit)
    one.set("key", "bearer", value="new")
    await asyncio.sleep(1.05)
    await other.send(toolkit)
    assert bearers(upstream) == ["old", "new"]


async def test_credentials_for_one_call_stand_alone(server, upstream, monkeypatch):
    monkeypatch.setenv("TENANT", "from-environment")
    server.set("key", "api-key", value=VALUE, header="X-Key")
    toolkit = server.toolkit(upstream.url, secret="key", headers={"X-Tenant": "${TENANT}"})
    await server.send(
        toolkit, custom_connection_data={"authScheme": "OAUTH2", "val": {"access_token": "mine"}}
    )
    own = {"base_url": f"{upstream.url}/v2", "parameters": [{"name": "k", "value": 1234, "in": "query"}]}
    await server.send(toolkit, custom_auth_params=own)
    first, second = upstream.seen
    assert (first.headers["authorization"], first.headers["x-tenant"]) == ("Bearer mine", "from-environment")
    assert (second.path, second.query) == ("/v2/a", {"k": "1234"})
    assert "x-key" not in first.headers and not {"x-key", "x-tenant"} & set(second.headers)
    with serve() as other, pytest.raises(CallError, match="private"):
        await server.send(toolkit, custom_auth_params={"base_url": other.url})
    with pytest.raises(CallError, match="from the portal"):
        await server.send(server.toolkit(upstream.url, headers=toolkit.headers, in_portal=True))


async def test_declared_secrets_are_read_and_masked(server, upstream):
    server.set("pairs", "key-value", values={"A": VALUE})
    await server.send(server.toolkit(upstream.url))
    assert await server.access.secrets(["pairs"]) == {"pairs": {"A": VALUE}}
    assert server.access.masker.text(VALUE) == "***"


async def test_a_token_endpoint_that_refuses_or_is_private(server, upstream):
    upstream.on("POST /token", Answer({"error": "invalid_client", "error_description": VALUE}, 401))
    toolkit = server.toolkit(upstream.url, secret="key")
    for private, cause in ((False, "private or loopback"), (True, r"invalid_client: \*\*\*.*secret set key")):
        assert upstream.seen == []
        fields = {"token_url": f"{upstream.url}/token", "client_id": "a", "client_secret": VALUE}
        server.set("key", "client-credentials", allow_private=private, **fields)
        with pytest.raises(CallError, match=cause):
            await server.send(toolkit)
    assert {seen.path for seen in upstream.seen} == {"/token"}


async def test_a_hundred_calls_on_two_servers_cause_one_refresh(start, database_url, upstream):
    from urllib.parse import parse_qs, urlsplit

    spent, good = [], set()

    def token(seen):
        form = parse_qs(seen.body.decode())
        spent.extend(form.get("refresh_token", ["code"]))
        time.sleep(0.1)
        good.add(f"Bearer access-{len(spent)}")
        return {"access_token": f"access-{len(spent)}", "refresh_token": f"refresh-{len(spent)}"}

    upstream.on("POST /token", token)
    upstream.on("GET /a", lambda seen: Answer(status=200 if seen.headers["authorization"] in good else 401))
    one, other = start(database_url), start(database_url)
    urls = {"authorize_url": upstream.url, "token_url": f"{upstream.url}/token"}
    one.set("app", "oauth-app", client_id="a", client_secret=VALUE, **urls)
    toolkit = one.toolkit(upstream.url, oauth="app", per_user=True)
    link = one.oauth.start(one.oauth.prepare(toolkit, {}, upstream.url), one.accounts.begin(toolkit, "ann"))
    callback = {"code": "c", "state": parse_qs(urlsplit(link).query)["state"][0]}
    assert (await other.oauth.finish(callback, "", lambda *_: None)).status == "ACTIVE"
    with pytest.raises(UsageError, match="already used"):
        await one.oauth.finish(callback, "", lambda *_: None)
    for _ in range(2):
        good.clear()
        replies = await asyncio.gather(*(s.send(toolkit, user_id="ann") for s in [one, other] * 50))
        assert all(reply.ok for reply in replies)
    assert spent == ["code", "refresh-1", "refresh-2"]

    good.clear()
    upstream.on("POST /token", Answer({"error": "invalid_grant"}, 400))
    with pytest.raises(CallError, match="toolcrib connect shop --user ann"):
        await one.send(toolkit, user_id="ann")
    assert other.accounts.list()[0].status == "EXPIRED"


async def test_a_token_is_renewed_before_it_ends(server, upstream):
    upstream.on("POST /login", lambda seen: {"token": f"token-{len(upstream.seen)}"})
    server.set("key", "login", url=f"{upstream.url}/login", lifetime=0.5)
    toolkit = server.toolkit(upstream.url, secret="key")
    await server.send(toolkit)
    await asyncio.sleep(0.41)
    await server.send(toolkit)
    assert bearers(upstream) == ["", "token-1", "", "token-3"]


async def test_proxy_requests_results_and_grants(server, upstream):
    server.set("key", "bearer", value=VALUE)
    toolkit = server.toolkit(f"{upstream.url}/api", secret="key")
    upstream.on(
        "PUT /api/a", lambda seen: Answer([seen.json, seen.query, seen.headers["authorization"]], 201)
    )
    request = proxy_request(
        toolkit, Proxied(toolkit="shop", endpoint="a?x=1", method="put", query={"y": True}, body={"b": 2})
    )
    result = proxy_data(await server.send(toolkit, request), server.access.masker)
    assert (result["status"], result["data"]) == (201, [{"b": 2}, {"x": "1", "y": "true"}, "Bearer ***"])
    with serve() as other, pytest.raises(CallError, match="not one of the toolkit's origins"):
        await server.send(toolkit, proxy_request(toolkit, Proxied(toolkit="shop", endpoint=other.url)))
    for bad in ({"endpoint": "/%2e%2e/admin"}, {"method": "TRACE"}, {"headers": {"Host": "b"}}):
        with pytest.raises(CallError):
            proxy_request(toolkit, Proxied(**{"toolkit": "shop", "endpoint": "/a", **bad}))
    authorize_proxy(Agent(slug="a", proxy={"shop": ("PUT",)}), toolkit, request)
    for rules in ({}, {"proxy": {"shop": ("GET",)}}, {"proxy": {"shop": ("PUT",)}, "read_only": True}):
        with pytest.raises(CallError):
            authorize_proxy(Agent(slug="a", **rules), toolkit, request)
