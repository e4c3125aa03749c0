"""Address rules and redirects. Every address here is a loopback server that the test started."""

import socket

import pytest

from support.sockets import client, private
from support.upstream import Answer, serve
from toolcrib.core.addresses import AddressRule, address_kind, origin_of
from toolcrib.core.errors import CallError, DefinitionError
from toolcrib.core.masking import Masker
from toolcrib.net.fetch import fetch_description

pytestmark = pytest.mark.anyio

CREDENTIALS = {"Authorization": "Bearer token-one", "X-API-Key": "key-number-one", "Cookie": "a=b"}


@pytest.fixture
def other():
    with serve() as running:
        yield running


@pytest.fixture
def names(monkeypatch):
    """A resolver that knows only what the test tells it: a name's answers, one after another."""
    answers, resolve = {}, socket.getaddrinfo

    def scripted(host, *rest, **more):
        queue = answers[host]
        return resolve(queue.pop(0) if len(queue) > 1 else queue[0], *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", scripted)
    return answers


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


async def refused(sending):
    with pytest.raises(CallError) as caught:
        await sending
    assert caught.value.code == "address_refused"
    return str(caught.value)


async def test_only_the_listed_origins_are_reached(upstream, other):
    async with client() as send:
        assert "not one of the toolkit's origins" in await refused(
            send("GET", other.url, private(upstream.url))
        )
        assert "allowed_domains" in await refused(send("GET", other.url, AddressRule()))
    assert other.seen == []


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost"])
async def test_loopback_in_any_spelling_needs_the_owners_word(host, upstream):
    url = upstream.url.replace("127.0.0.1", host)
    async with client() as send:
        assert "private or loopback" in await refused(send("GET", url, AddressRule((origin_of(url),))))
    assert upstream.seen == []


async def test_a_name_is_judged_at_the_socket_and_pools_do_not_mix(upstream, names):
    names["api.test"] = ["127.0.0.1"]
    url = upstream.url.replace("127.0.0.1", "api.test")
    async with client() as send:
        assert (await send("GET", url)).ok  # leaves a connection open
        await refused(send("GET", url, AddressRule((url,))))
    assert len(upstream.seen) == 1


async def test_a_name_that_resolves_differently_the_second_time(upstream, names, monkeypatch):
    # The first answer stands in for a public address, and the second is one that is not.
    monkeypatch.setattr("toolcrib.net.dialing.may_connect", lambda host, private: host == "127.0.0.1")
    names["api.test"] = ["127.0.0.1", "127.0.0.2"]
    url = upstream.url.replace("127.0.0.1", "api.test")
    async with client() as send:
        assert (await send("GET", url, AddressRule((url,)))).ok
        await refused(send("POST", url, AddressRule((url,))))  # another connection, so another look-up
    assert len(upstream.seen) == 1


async def test_behind_a_proxy_a_name_is_still_judged(upstream, other, names):
    names["api.test"] = ["127.0.0.1"]
    url = upstream.url.replace("127.0.0.1", "api.test")
    async with client(outbound_proxy=other.url) as send:
        await refused(send("GET", url, AddressRule((url,))))
    assert other.seen == []


async def test_cookies_do_not_pass_from_one_call_to_the_next(upstream, names):
    names["api.test"] = ["127.0.0.1"]  # a cookie jar might ignore an IP address
    upstream.on("GET /", Answer(headers={"Set-Cookie": "session=first-user"}))
    async with client() as send:
        for _ in range(2):
            await send("GET", upstream.url.replace("127.0.0.1", "api.test"))
    assert "cookie" not in upstream.seen[1].headers


@pytest.mark.parametrize(("status", "method", "body"), [(307, "POST", b"x"), (303, "GET", b"")])
async def test_a_redirect_within_the_origin_keeps_the_credential(status, method, body, upstream):
    upstream.on("POST /old", redirect("/new place", status))
    async with client() as send:
        reply = await send("POST", f"{upstream.url}/old", headers=CREDENTIALS, body=b"x")
    last = upstream.seen[1]
    assert (last.method, last.body, last.headers["x-api-key"]) == (method, body, "key-number-one")
    assert reply.url == f"{upstream.url}/new%20place"


async def test_a_moved_write_does_not_pass_as_a_success(upstream):
    upstream.on("POST /old", redirect("/new", 301))
    async with client() as send:
        assert (await send("POST", f"{upstream.url}/old", body=b"x")).status == 301


async def test_no_credential_follows_to_another_origin_or_back(upstream, other):
    upstream.on("GET /a", redirect(f"{other.url}/b?page=2&key=key-number-one"))
    other.on("GET /b", redirect(f"{upstream.url}/c"))
    async with client() as send:
        reach, masker = private(upstream.url, other.url), Masker(["key-number-one"])
        await send("GET", f"{upstream.url}/a", reach, headers=CREDENTIALS, masker=masker)
    assert other.seen[0].raw_query == "page=2"
    for seen in (other.seen[0], upstream.seen[1]):
        assert not {"authorization", "x-api-key", "cookie"} & set(seen.headers)


async def test_no_body_follows_to_another_origin(upstream, other):
    upstream.on("POST /", redirect(other.url, 307))
    async with client() as send:
        await refused(send("POST", upstream.url, private(upstream.url, other.url), body=b"x"))
    assert other.seen == []


async def test_a_redirect_cannot_lead_to_a_private_address_or_another_scheme(upstream, other):
    async with client() as send:
        for location in (other.url, "file:///nothing", "http://[broken"):
            upstream.on("GET /", redirect(location))
            await refused(send("GET", upstream.url))
    assert other.seen == []


async def test_a_download_may_leave_a_toolkit_but_not_allowed_domains(upstream, other, names, monkeypatch):
    monkeypatch.setattr("toolcrib.net.dialing.may_connect", lambda host, private: host == "127.0.0.1")
    names["files.test"] = ["127.0.0.1"]  # stands in for a public host
    assert address_kind("files.test") is None
    upstream.on("GET /", redirect(other.url.replace("127.0.0.1", "files.test")))
    async with client() as send:
        await refused(send("GET", upstream.url, AddressRule(domains=("127.0.0.1",), private_domains=True)))
        assert other.seen == []
        assert (await send("GET", upstream.url, headers=CREDENTIALS)).ok
    assert "x-api-key" not in other.seen[0].headers


async def test_a_redirect_loop_ends(upstream):
    upstream.on("GET /", redirect("/"))
    async with client() as send:
        with pytest.raises(CallError, match="more than 10 times"):
            await send("GET", upstream.url)


async def test_only_the_typed_origin_of_a_description_may_be_private(upstream, other):
    upstream.on("GET /my%20api.json", b"{}" * 100)
    upstream.on("GET /locked", Answer(status=401))
    async with client(max_reply_bytes=10) as send:

        def fetch(url, **more):
            return fetch_description(
                send.http, url, headers={"X-Key": "k"}, origin_typed=upstream.url, **more
            )

        assert await fetch(f"{upstream.url}/my api.json") == b"{}" * 100
        with pytest.raises(DefinitionError, match=r"/locked: .* 401\. Give the credential"):
            await fetch(f"{upstream.url}/locked?key=hidden")
        for forbidden in (fetch(other.url), fetch(upstream.url, allow_private=False)):
            with pytest.raises(DefinitionError, match="private"):
                await forbidden
    assert (upstream.seen[0].headers["x-key"], len(upstream.seen), other.seen) == ("k", 2, [])
