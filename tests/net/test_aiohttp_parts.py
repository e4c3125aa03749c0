"""What we rely on in aiohttp beyond its public interface. If these pass on a new release, raise its upper bound."""

import asyncio
import gzip
import re
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest

import toolcrib
from toolcrib.net import aiohttp_parts as parts

pytestmark = pytest.mark.anyio
GET = b"GET / HTTP/1.1\r\nHost: here\r\n\r\n"
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n"


@asynccontextmanager
async def serving(reply, *, closes=False):
    """Yields a function that makes one exchange, and the list of connections that were opened."""
    opened = []

    async def answer(reader, writer):
        opened.append(writer)
        while await reader.read(1000):
            writer.write(reply)
            if closes:
                break
        writer.close()

    async def exchange(end=parts.release, is_head=False):
        connection = await destination.connect(connector, aiohttp.ClientTimeout())
        assert parts.send(connection, GET, is_head=is_head)
        try:
            status, headers, body = await parts.receive(connection)
            return status, list(headers.items()), await body.read()
        finally:
            end(connection)

    async with (
        await asyncio.start_server(answer, "127.0.0.1", 0) as server,
        aiohttp.TCPConnector() as connector,
    ):
        destination = parts.Destination(
            f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", {}, None, None
        )
        assert (
            destination.headers["Host"].startswith("127.0.0.1:")
            and "gzip" in destination.headers["Accept-Encoding"]
        )
        yield exchange, opened


@pytest.mark.parametrize(("end", "connections"), [(parts.release, 1), (parts.abort, 2)])
async def test_only_a_released_connection_is_used_again(end, connections):
    async with serving(OK + b"hi") as (exchange, opened):
        assert [(await exchange(end))[2] for _ in range(2)] == [b"hi"] * 2 and len(opened) == connections


async def test_the_parser_skips_interim_replies_keeps_long_and_repeated_headers_and_decompresses():
    body, long = gzip.compress(b"hello"), "x" * 60_000
    head = f"HTTP/1.1 201 Made\r\nA: {long}\r\nA: 2\r\nContent-Encoding: gzip\r\nContent-Length: {len(body)}\r\n\r\n"
    async with serving(b"HTTP/1.1 103 Early\r\n\r\n" + head.encode() + body) as (exchange, _):
        status, headers, content = await exchange()
    assert (status, headers[:2], content) == (201, [("A", long), ("A", "2")], b"hello")


async def test_where_a_body_ends():
    async with serving(OK) as (exchange, _):
        assert (await exchange(is_head=True))[2] == b""
    async with serving(b"HTTP/1.0 200 OK\r\n\r\nall of it", closes=True) as (exchange, _):
        assert (await exchange())[2] == b"all of it"


@pytest.mark.parametrize(
    ("reply", "error"), [(b"SSH-2.0\r\n\r\n", parts.HttpProcessingError), (b"", aiohttp.ClientError)]
)
async def test_the_errors_that_we_tell_apart(reply, error):
    async with serving(reply, closes=True) as (exchange, _):
        with pytest.raises(error):
            await exchange(parts.abort)


def test_no_other_module_reaches_into_aiohttp():
    inner = re.compile(r"aiohttp\.(connector|client_proto|http|ClientRequest)\b|connection\.protocol")
    files = [
        file.name for file in Path(toolcrib.__file__).parent.rglob("*.py") if inner.search(file.read_text())
    ]
    assert files == ["aiohttp_parts.py"]
