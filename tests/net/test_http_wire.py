"""The bytes that go out, and each way in which a reply can be framed."""

import asyncio
import gzip
import random
import ssl
import zlib
from contextlib import suppress
from itertools import pairwise

import pytest

from support.sockets import OK, client, raw_server
from support.tls import write_certificate
from toolcrib.core.errors import CallError

pytestmark = pytest.mark.anyio

ZIPPED = gzip.compress(b"ok", mtime=0)  # part of a test id, which every worker must see alike


def saying(reply, *, then_close=False):
    async def behave(writer, _):
        writer.write(reply)
        if then_close:
            writer.close()

    return behave


@pytest.mark.parametrize(
    ("method", "reply", "body"),
    [
        ("GET", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n", b"ok"),
        ("GET", b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n" + OK, b"ok"),
        ("GET", b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 22\r\n\r\n" + ZIPPED, b"ok"),
        ("GET", b"HTTP/1.1 204 No Content\r\n\r\n", b""),
        ("HEAD", b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", b""),
    ],
)
async def test_a_connection_serves_the_next_request(method, reply, body):
    turns = []

    async def behave(writer, nth):
        turns.append(nth)
        writer.write(reply)

    async with raw_server(behave) as (url, _), client() as send:
        assert [(await send(method, url)).body for _ in range(2)] == [body, body]
    assert turns == [0, 1]


async def test_any_framing_and_compression_in_any_pieces_gives_the_same_body():
    chance, pending = random.Random(23), []
    encodings = {
        "identity": lambda body: body,
        "gzip": gzip.compress,
        "GZIP": lambda body: gzip.compress(body[:9]) + gzip.compress(body[9:]) + bytes(3),
        "deflate": zlib.compress,
        "Deflate": lambda body: zlib.compress(body, wbits=-15),
    }

    def cut(data):
        places = sorted(chance.sample(range(1, len(data)), min(6, len(data) - 1))) if data else []
        return [data[start:end] for start, end in pairwise([0, *places, len(data)]) if data]

    async def behave(writer, _):
        reply, closes = pending.pop()
        for piece in cut(reply):
            writer.write(piece)
            await asyncio.sleep(0)
        if closes:
            writer.close()

    async with raw_server(behave) as (url, _), client(retries=0) as send:
        for _ in range(300):
            body = chance.randbytes(chance.choice((0, 1, 50))) * chance.choice((1, 1, 20_000))
            encoding, line = chance.choice(list(encodings)), chance.choice(("\r\n", "\n"))
            sent = encodings[encoding](body)
            chunks = b"".join(b"%x;a=b\r\n%b\r\n" % (len(piece), piece) for piece in cut(sent))
            framing, framed = chance.choice(
                [
                    (f"content-length: {len(sent)}", sent),
                    ("Transfer-Encoding: chunked", chunks + b"0\r\nA: trailer\r\n\r\n"),
                    ("Connection: close", sent),
                ]
            )
            head = line.join(
                ["HTTP/1.1 200 OK", "A: é ", "a:2", f"Content-Encoding: {encoding}", framing, "", ""]
            )
            pending.append((head.encode() + framed, "close" in framing))
            reply = await send("GET", url)
            assert (reply.body, reply.headers["a"]) == (body, "é, 2")


@pytest.mark.parametrize(
    "reply",
    [
        b"HTTP/1.1 200 OK\r\nA: " + b"x" * 300_000,
        b"HTTP/1.1 200 OK\r\n" + b"A: 1\r\n" * 600 + b"Content-Length: 0\r\n\r\n",
        b"HTTP/1.1 100 Continue\r\n\r\n" * 12_000,
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: " + b"x" * 600_000,
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nok!",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 15\r\n\r\n" + ZIPPED[:15],
        b"HTTP/1.1 200 OK\r\nContent-Encoding: br\r\nContent-Length: 2\r\n\r\nok",
    ],
    ids=["long header", "many headers", "only interim", "long trailer", "two lengths", "cut gzip", "brotli"],
)
async def test_a_reply_that_is_endless_or_unclear_fails_at_once(reply):
    async with raw_server(saying(reply)) as (url, _), client(retries=0) as send:
        with pytest.raises(CallError) as failed:
            await send("GET", url)
    assert failed.value.code == "unreachable"


@pytest.mark.parametrize("is_proxy_secure", [False, True])
async def test_https_goes_through_a_proxys_tunnel(tmp_path, is_proxy_secure):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate := write_certificate(tmp_path / "own.pem"))

    async def tunnel(writer, nth):
        """It answers for the API itself, on the same connection."""
        writer.write(OK if nth else b"HTTP/1.1 200 Connection established\r\n\r\n")
        if not nth:
            await writer.start_tls(context)

    async with raw_server(tunnel, context if is_proxy_secure else None) as (proxy, heads):
        settings = {"outbound_proxy": proxy.replace("//", "//me:pass@"), "ca_bundle": str(certificate)}
        async with client(**settings) as send:
            assert [(await send("GET", "https://127.0.0.1:9/a")).body for _ in range(2)] == [b"ok"] * 2
    assert [head.split()[:2] for head in heads] == [["CONNECT", "127.0.0.1:9"], ["GET", "/a"], ["GET", "/a"]]
    assert ["Proxy-Authorization" in head for head in heads] == [True, False, False]


async def test_a_reply_may_end_with_its_connection():
    async with (
        raw_server(saying(b"HTTP/1.0 200 OK\r\n\r\nok", then_close=True)) as (url, _),
        client() as send,
    ):
        assert [(await send("GET", url)).body for _ in range(2)] == [b"ok", b"ok"]


async def test_a_reply_that_nobody_asked_for_reaches_no_later_call():
    async with raw_server(saying(OK + OK.replace(b"ok", b"no"))) as (url, _), client() as send:
        assert [(await send("GET", url)).body for _ in range(2)] == [b"ok", b"ok"]


async def test_a_late_reply_reaches_no_later_call():
    async def behave(writer, _):
        is_first = len(heads) == 1
        await asyncio.sleep(0.3 * is_first)
        writer.write(OK.replace(b"ok", b"no") if is_first else OK)

    async with raw_server(behave) as (url, heads), client() as send:
        call = asyncio.create_task(send("GET", url))
        while not heads:
            await asyncio.sleep(0.01)
        call.cancel()
        with suppress(asyncio.CancelledError):
            await call
        assert (await send("GET", url)).body == b"ok"


async def test_an_answer_before_the_whole_body_is_sent_ends_the_connection():
    async def behave(writer, _):
        writer.write(OK)
        await asyncio.sleep(60)

    async with raw_server(behave) as (url, _), client() as send:
        assert [(await send("PUT", url, body=bytes(30_000_000))).body for _ in range(2)] == [b"ok", b"ok"]


async def test_no_header_says_where_a_request_ends(upstream):
    headers = {"content-length": "1", "Transfer-Encoding": "chunked", "accept": "text/csv"}
    async with client() as send:
        await send("POST", f"{upstream.url}?a=1#part", headers=headers, body=b"whole")
    (seen,) = upstream.seen
    assert (seen.path, seen.raw_query, seen.body) == ("/", "a=1", b"whole")
    assert (seen.headers["accept"], seen.headers["host"]) == (
        "text/csv",
        upstream.url.removeprefix("http://"),
    )
    assert "transfer-encoding" not in seen.headers


@pytest.mark.parametrize(
    ("method", "headers"),
    [("GET /x", {}), ("GET", {"a: b\r\nc": "d"}), ("GET", {"a": "\0"}), ("GET", {"a": "\ud800"})],
)
async def test_what_http_cannot_carry_is_not_sent(method, headers, upstream):
    async with client() as send:
        with pytest.raises(CallError, match="Nothing was sent"):
            await send(method, upstream.url, headers=headers)
    assert not upstream.seen


async def test_a_proxy_gets_its_credential_and_its_refusal_is_named(upstream):
    async with (
        raw_server(saying(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")) as (url, heads),
        client(outbound_proxy=url.replace("//", "//ann:pass@")) as send,
    ):
        assert (await send("GET", f"{upstream.url}/a")).status == 407
        with pytest.raises(CallError, match="refused by the outbound proxy"):
            await send("GET", upstream.url.replace("http", "https"))
    assert [head.split()[:2] for head in heads] == [
        ["GET", f"{upstream.url}/a"],
        ["CONNECT", upstream.url.removeprefix("http://")],
    ]
    assert all("Proxy-Authorization: Basic YW5uOnBhc3M=" in head for head in heads)


@pytest.mark.parametrize(
    ("bypass", "is_direct"),
    [
        ("127.0.0.1", True),
        ("127.0.0.0/8", True),
        ("${DIRECT}", True),
        ("${UNSET} .example.com 10.0.0.0/8", False),
    ],
)
async def test_a_proxy_from_the_environment_and_what_bypasses_it(upstream, monkeypatch, bypass, is_direct):
    monkeypatch.setenv("DIRECT", "a.example, 127.0.0.1")
    async with raw_server(saying(b"HTTP/1.1 204 Fine\r\n\r\n")) as (url, heads):
        monkeypatch.setenv("PROXY", url)
        async with client(outbound_proxy="${PROXY}", outbound_proxy_bypass=tuple(bypass.split())) as send:
            assert (await send("GET", upstream.url)).ok
    assert (len(upstream.seen), len(heads)) == ((1, 0) if is_direct else (0, 1))


async def test_a_proxy_whose_variable_is_not_set_is_not_passed_by(upstream):
    async with client(outbound_proxy="${NO_SUCH_PROXY}") as send:
        with pytest.raises(CallError, match="NO_SUCH_PROXY, which is not set"):
            await send("GET", upstream.url)
    assert upstream.seen == []


async def test_a_proxy_that_is_no_url_is_named(upstream):
    async with client(outbound_proxy="proxy") as send:
        with pytest.raises(CallError, match="check outbound_proxy"):
            await send("GET", upstream.url)
