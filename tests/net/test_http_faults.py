import asyncio
import gzip
import ssl
import time
import tracemalloc

import pytest

from support.sockets import OK, client, raw_server
from support.tls import write_certificate
from support.upstream import Answer
from toolcrib.core.errors import CallError

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("toolcrib.net.client.FIRST_BACKOFF_SECONDS", 0.002)


async def failure(sending):
    with pytest.raises(CallError) as caught:
        await sending
    assert "hidden" not in str(caught.value)
    return caught.value


async def answer(writer, nth):
    writer.write(OK)


async def hang_up(writer, nth):
    writer.close()


async def test_the_request_goes_out_as_it_stands(upstream):
    upstream.on("POST /a/%2E%2E/b%2Fc", Answer("fine", headers={"X-Long": "x" * 20_000}))
    async with client() as send:
        reply = await send("POST", f"{upstream.url}/a/%2E%2E/b%2Fc?q=a%2Cb,c")
    assert (reply.body, len(reply.headers["x-long"])) == (b"fine", 20_000)
    assert upstream.seen[0].raw_query == "q=a%2Cb,c"
    assert "content-type" not in upstream.seen[0].headers


async def test_no_value_adds_a_header(upstream):
    async with client() as send:
        await failure(send("GET", upstream.url, headers={"X-A": "hidden\r\nX-B: 1"}))
        await failure(send("GET", f"{upstream.url}/?hidden HTTP/1.1\r\nX-B: 1"))
    assert upstream.seen == []


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
async def test_a_write_is_never_sent_twice(method, upstream):
    upstream.on(f"{method} /", Answer(status=503, headers={"Retry-After": "0"}))
    async with client() as send, raw_server(hang_up) as (url, heads):
        error = await failure(send(method, f"{url}/?key=hidden"))
        assert (await send(method, upstream.url)).status == 503
    assert (error.code, len(heads), len(upstream.seen)) == ("unreachable", 1, 1)
    assert "may have taken effect" in str(error)


async def test_a_refused_connection_does_not_claim_a_write():
    async with raw_server(answer) as (url, _):
        pass
    async with client() as send:
        error = await failure(send("POST", f"{url}/?key=hidden"))
    assert str(error) == f"{url} cannot be reached (connection refused)."


async def test_a_read_is_tried_again_as_often_as_set():
    async with client(retries=2) as send, raw_server(hang_up) as (url, heads):
        assert "taken effect" not in str(await failure(send("GET", url)))
    assert len(heads) == 3


async def test_retry_after_is_obeyed_within_the_deadline(upstream):
    times = []

    def busy_once(seen):
        times.append(time.monotonic())
        return "done" if len(times) > 1 else Answer(status=429, headers={"Retry-After": "0.3"})

    upstream.on("GET /soon", busy_once)
    upstream.on("GET /late", Answer(status=429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}))
    async with client() as send:
        assert (await send("GET", f"{upstream.url}/soon")).body == b"done"
        assert (await send("GET", f"{upstream.url}/late")).status == 429
    assert times[1] - times[0] >= 0.3
    assert len(upstream.seen) == 3


async def test_a_stale_connection_costs_no_retry():
    async def once(writer, nth):
        await (hang_up if nth else answer)(writer, nth)

    async with client(retries=0) as send, raw_server(once) as (url, _):
        assert [(await send("GET", url)).body for _ in range(3)] == [b"ok"] * 3


async def test_a_write_takes_no_connection_that_has_idled(monkeypatch):
    monkeypatch.setattr("toolcrib.net.pool.IDLE_SECONDS", {False: 0.05})

    async def once(writer, nth):
        await (hang_up if nth else answer)(writer, nth)

    async with client() as send, raw_server(once) as (url, _):
        await send("POST", url)
        await asyncio.sleep(0.1)
        assert (await send("POST", url)).ok


@pytest.mark.parametrize("head", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"])
async def test_hanging_and_dripping_end_at_the_deadline(head):
    async def drip(writer, nth):
        writer.write(head)
        while not writer.is_closing():
            writer.write(b"x" if head else b"")
            await asyncio.sleep(0.02)

    async with client() as send, raw_server(drip) as (url, _):
        error = await failure(send("POST", f"{url}/?key=hidden", seconds=0.2))
    assert error.code == "timeout"
    assert "may have taken effect" in str(error)


@pytest.mark.parametrize(
    "sent",
    [
        b"SSH-2.0 hello\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 8\r\n\r\nnot gzip",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
)
async def test_a_broken_reply_is_a_failure(sent):
    async def junk(writer, nth):
        writer.write(sent)
        writer.close()

    async with client() as send, raw_server(junk) as (url, _):
        assert (await failure(send("GET", f"{url}/?key=hidden"))).code == "unreachable"


async def test_the_limit_holds_after_decompression_in_bounded_memory(upstream):
    upstream.on("GET /bomb", Answer(gzip.compress(bytes(64_000_000)), headers={"Content-Encoding": "gzip"}))
    upstream.on("GET /fits", Answer(gzip.compress(bytes(1_000_000)), headers={"Content-Encoding": "gzip"}))
    async with client(max_reply_bytes=1_000_000) as send:
        assert (await send("GET", f"{upstream.url}/fits")).body == bytes(1_000_000)
        tracemalloc.start()
        error = await failure(send("GET", f"{upstream.url}/bomb"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert error.code == "reply_too_large"
    assert peak < 8_000_000


async def test_connections_are_not_limited():
    everyone = asyncio.Barrier(150)

    async def together(writer, nth):
        await everyone.wait()
        writer.write(OK)

    async with client() as send, raw_server(together) as (url, _):
        assert all(reply.ok for reply in await asyncio.gather(*(send("GET", url) for _ in range(150))))


async def test_the_outbound_proxy_carries_requests_under_the_same_rules(upstream):
    from toolcrib.core.addresses import AddressRule

    async with raw_server(answer) as (proxy, heads), client(outbound_proxy=proxy) as send:
        assert (await send("GET", f"{upstream.url}/a")).body == b"ok"
        error = await failure(send("GET", upstream.url, AddressRule((upstream.url,))))
    assert [head.split("\r\n")[0] for head in heads] == [f"GET {upstream.url}/a HTTP/1.1"]
    assert (error.code, upstream.seen) == ("address_refused", [])


async def test_a_private_authority_is_trusted_only_when_set(tmp_path):
    file = write_certificate(tmp_path / "ca.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)

    async with raw_server(answer, context) as (url, _):
        async with client(ca_bundle=str(file)) as send:
            assert (await send("GET", url)).ok
        async with client() as send:
            assert "set ca_bundle" in str(await failure(send("GET", url)))
        async with client(ca_bundle=str(tmp_path / "absent.pem")) as send:
            assert "absent.pem" in str(await failure(send("GET", url)))
