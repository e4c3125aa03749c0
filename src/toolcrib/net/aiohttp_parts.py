"""All our use of the parts of aiohttp that it does not promise to keep. `tests/net` has their contract.

`ClientSession` costs as much again as an exchange. All that it adds (redirects, cookies, quoting, sending a request
again) is unsafe here or done elsewhere. So we take connections from its connector, and drive its parser ourselves.
"""

import asyncio
import ssl
from collections.abc import Awaitable, Mapping

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from yarl import URL

MAX_HEADER_BYTES = 65536

__all__ = ["Connection", "Destination", "HttpProcessingError", "abort", "receive", "release", "send"]


class Destination:
    """What the connector needs in order to connect, and pools connections by."""

    def __init__(
        self, origin: str, headers: dict[str, str], context: ssl.SSLContext | None, proxy: str | None
    ) -> None:
        self._request = aiohttp.ClientRequest(
            "GET",
            URL(origin, encoded=True),
            headers=headers,
            proxy=URL(proxy) if proxy else None,
            loop=asyncio.get_running_loop(),
            ssl=context or True,
        )

    @property
    def headers(self) -> Mapping[str, str]:
        """With Host and aiohttp's defaults. Connecting adds a proxy's credential, if that proxy reads them."""
        return self._request.headers

    def connect(
        self, connector: aiohttp.TCPConnector, timeout: aiohttp.ClientTimeout
    ) -> Awaitable[Connection]:
        return connector.connect(self._request, [], timeout)


def send(connection: Connection, content: bytes, *, is_head: bool) -> bool:
    """False where the connection has closed already, so that nothing was sent."""
    protocol, transport = connection.protocol, connection.transport
    if protocol is None or transport is None or transport.is_closing():
        return False
    protocol.set_response_params(
        skip_payload=is_head,
        read_until_eof=True,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
    )
    transport.write(content)
    return True


async def receive(connection: Connection) -> tuple[int, Mapping[str, str], aiohttp.StreamReader]:
    """The final reply's status and headers, and its body to come."""
    assert connection.protocol is not None
    message, body = await connection.protocol.read()
    while message.code < 200 and message.code != 101:
        message, body = await connection.protocol.read()
    return message.code, message.headers, body


def abort(connection: Connection) -> None:
    if connection.protocol is not None:
        connection.protocol.abort()
    connection.close()


def release(connection: Connection) -> None:
    """Back to the pool, unless the server answered before it had the whole request."""
    transport = connection.transport
    if transport and not transport.is_closing() and transport.get_write_buffer_size():
        abort(connection)
    else:
        connection.release()
