"""Opens a connection, directly or through a proxy, with the address checked at the socket."""

import asyncio
import os
import socket
import ssl
import time
from base64 import b64encode
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from aiohappyeyeballs import start_connection

from toolcrib.core.addresses import address_kind, may_connect, origin_of, parse_address
from toolcrib.core.http import ClientCertificate
from toolcrib.net.connection import Connection
from toolcrib.net.faults import Fault, refusal
from toolcrib.net.tls import tls_context

CONNECT_SECONDS = 10
NAME_SECONDS = 10  # for which a name's addresses are remembered
_MOST_NAMES = 1024

Addresses = Sequence[Any]  # as getaddrinfo gives them


def _place(origin: str) -> tuple[str, int]:
    url = urlsplit(origin)
    return url.hostname or "", url.port or (443 if url.scheme == "https" else 80)


class Dialer:
    def __init__(self, proxy: str | None, ca_bundle: str | None, *, private: bool) -> None:
        self._ca_bundle, self._private = ca_bundle, private
        self._names: dict[tuple[str, int], tuple[float, asyncio.Future[Addresses]]] = {}
        try:
            self.proxy, login = proxy and origin_of(proxy), urlsplit(proxy or "")
        except ValueError:
            raise Fault("cannot be called: check outbound_proxy", sent=False, passing=False) from None
        pair = f"{unquote(login.username or '')}:{unquote(login.password or '')}".encode()
        self.proxy_headers = (
            {"Proxy-Authorization": f"Basic {b64encode(pair).decode()}"} if login.username else {}
        )

    async def dial(self, origin: str, certificate: ClientCertificate | None) -> Connection:
        """Raises Fault, or CallError for an address that it may not reach."""
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                if self.proxy:
                    return await self._through(self.proxy, origin, certificate)
                return await self._open(origin, certificate, private=self._private)
        except TimeoutError:
            raise Fault(f"accepted no connection within {CONNECT_SECONDS} seconds", sent=False) from None
        except OSError as error:
            raise self._fault(error, self.proxy or origin) from None

    async def _resolve(self, host: str, port: int) -> Addresses:
        if address := parse_address(host):
            family, rest = (socket.AF_INET6, (0, 0)) if address.version == 6 else (socket.AF_INET, ())
            return [(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port, *rest))]
        until, lookup = self._names.get((host, port), (0.0, None))
        # Calls that start together share one look-up. One that failed is not remembered.
        if lookup is None or (
            lookup.done() and (lookup.cancelled() or lookup.exception() or until < time.monotonic())
        ):
            if len(self._names) > _MOST_NAMES:
                self._names.clear()
            # Every name under `localhost` is this machine (RFC 6761), as browsers and curl have it.
            name = "localhost" if host.endswith(".localhost") else host
            lookup = asyncio.ensure_future(
                asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
            )
            self._names[host, port] = time.monotonic() + NAME_SECONDS, lookup
        return await asyncio.shield(lookup)

    async def _open(self, origin: str, certificate: ClientCertificate | None, *, private: bool) -> Connection:
        """The socket is given only addresses that have been judged, so a name cannot resolve anew in between."""
        loop, (host, port) = asyncio.get_running_loop(), _place(origin)
        found = await self._resolve(host, port)
        if not (allowed := [each for each in found if may_connect(each[4][0], private=private)]):
            raise refusal(origin, address_kind(found[0][4][0]))
        context = tls_context(self._ca_bundle, certificate) if origin.startswith("https:") else None
        opened = await start_connection(allowed, happy_eyeballs_delay=0.25)
        try:
            made = loop.create_connection(
                lambda: Connection(loop), sock=opened, ssl=context, server_hostname=host if context else None
            )
            return (await made)[1]
        except BaseException:
            opened.close()
            raise

    async def _through(self, proxy: str, origin: str, certificate: ClientCertificate | None) -> Connection:
        host, port = _place(origin)
        try:  # the socket shows only the proxy, so judge the name as it resolves here, if it does
            found = await self._resolve(host, port)
        except OSError:
            found = ()
        for *_, address in found:
            if not may_connect(address[0], private=self._private):
                raise refusal(origin, address_kind(address[0]))
        connection = await self._open(proxy, None, private=True)  # the owner typed its address
        if origin.startswith("https:"):
            try:
                await self._tunnel(connection, host, port, tls_context(self._ca_bundle, certificate))
            except BaseException:
                connection.abort()
                raise
        return connection

    async def _tunnel(self, connection: Connection, host: str, port: int, context: ssl.SSLContext) -> None:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        lines = "".join(
            f"{name}: {value}\r\n" for name, value in ({"Host": target} | self.proxy_headers).items()
        )
        try:
            connection.send(f"CONNECT {target} HTTP/1.1\r\n{lines}\r\n".encode(), has_body=False)
            while not connection.status:
                await connection.more()
        except Fault:
            raise Fault(
                "cannot be reached through the outbound proxy (the proxy closed the connection)", sent=False
            ) from None
        if connection.status // 100 != 2:
            raise Fault(
                f"is refused by the outbound proxy (status {connection.status})", sent=False, passing=False
            )
        secured = asyncio.get_running_loop().start_tls(
            connection.transport, connection, context, server_hostname=host
        )
        connection.transport, connection.is_spent = await secured or connection.transport, False

    def _fault(self, error: OSError, dialled: str) -> Fault:
        if isinstance(error, ssl.SSLCertVerificationError):
            reason = f"has a certificate that is not trusted ({error.verify_message})"
            return Fault(
                f"{reason}. For a private certificate authority, set ca_bundle", sent=False, passing=False
            )
        if isinstance(error, ssl.SSLError):
            reason = "failed the TLS handshake. It may use plain HTTP, or require a client certificate"
            return Fault(reason, sent=False, passing=False)
        if isinstance(error, socket.gaierror):
            reason = f"cannot be found: the name {_place(dialled)[0]} does not resolve"
            return Fault(reason, sent=False, passing=error.errno == socket.EAI_AGAIN)
        cause = os.strerror(error.errno).lower() if error.errno else "no connection"
        return Fault(
            f"cannot be reached{' through the outbound proxy' * bool(self.proxy)} ({cause})", sent=False
        )
