"""One exchange over aiohttp's connector, with the address checked at the socket."""

import asyncio
import os
import socket
import ssl
from functools import cached_property, lru_cache, partial
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult

from toolcrib.core.addresses import AddressKind, address_kind, host_of, may_connect
from toolcrib.core.http import ClientCertificate, Listener, Reply, Request
from toolcrib.core.release import RELEASE
from toolcrib.net import aiohttp_parts
from toolcrib.net.aiohttp_parts import Connection, Destination, HttpProcessingError
from toolcrib.net.faults import Fault, refusal
from toolcrib.net.spooled import Spooled
from toolcrib.net.tls import tls_context
from toolcrib.net.wire import head_of, header_lines, joined_headers, read_body

CONNECT_SECONDS = 10
# A write that meets a connection just closed by the server cannot be sent again. Common servers keep
# an idle connection for two seconds or more, so writes use none that has idled for over one.
IDLE_SECONDS = {True: 30.0, False: 1.0}
_PATIENCE = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS)


class _Refused(OSError):
    def __init__(self, kind: AddressKind | None) -> None:
        # One text for all, or aiohttp merges the errors of a name's addresses into a plain OSError.
        super().__init__("address refused")
        self.kind = kind


class _Resolver(aiohttp.ThreadedResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        """Every name under `localhost` is this machine (RFC 6761), as browsers and curl have it."""
        if not host.endswith(".localhost"):
            return await super().resolve(host, port, family)
        return [found | {"hostname": host} for found in await super().resolve("localhost", port, family)]


class _Route:
    """What is the same for every request to an origin."""

    def __init__(self, origin: str, context: ssl.SSLContext | None, proxy: str | None) -> None:
        # Through a proxy, plain http names the whole address, and https goes through a tunnel.
        self.prefix = origin if proxy and origin.startswith("http:") else ""
        self.destination = Destination(origin, {"User-Agent": f"toolcrib/{RELEASE}"}, context, proxy)

    @cached_property
    def headers(self) -> dict[str, str]:
        """First read after connecting, which may add one."""
        return header_lines(self.destination.headers)

    def head(self, request: Request, target: str) -> bytes:
        path = target.partition("#")[0]
        return head_of(request, f"{self.prefix}/{path.removeprefix('/')}", self.headers)


class Pool:
    """The connections made under one address rule. A pooled one is not checked again, so rules never mix."""

    def __init__(self, proxy: str | None, ca_bundle: str | None, *, private: bool, repeatable: bool) -> None:
        self._private, self._proxy, self._ca_bundle = private, proxy, ca_bundle
        self._opened = 0
        self._route = lru_cache(maxsize=1024)(partial(_Route, proxy=self._proxy))
        self._connector = aiohttp.TCPConnector(
            limit=0,
            keepalive_timeout=IDLE_SECONDS[repeatable],
            socket_factory=self._open_socket,
            resolver=_Resolver(),
            ssl=tls_context(ca_bundle) if ca_bundle else True,
        )

    def _open_socket(self, info: Any) -> socket.socket:
        family, kind, protocol, _, address = info
        # With a proxy this is the proxy's address, which the owner typed.
        if not may_connect(address[0], private=self._private or bool(self._proxy)):
            raise _Refused(address_kind(address[0]))
        self._opened += 1
        return socket.socket(family, kind, protocol)

    async def _check_name(self, origin: str) -> None:
        """The socket shows only the proxy, so judge the name as it resolves here, if it does."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host_of(origin).strip("[]"), None)
        except OSError:
            return
        for *_, address in found:
            if not may_connect(str(address[0]), private=self._private):
                raise refusal(origin, address_kind(str(address[0])))

    async def _connect(self, origin: str, certificate: ClientCertificate | None) -> tuple[_Route, Connection]:
        if self._proxy:
            await self._check_name(origin)
        context = tls_context(self._ca_bundle, certificate) if certificate else None
        try:
            route = self._route(origin, context)
            return route, await route.destination.connect(self._connector, _PATIENCE)
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, _Refused):
                raise refusal(origin, error.os_error.kind) from None
            raise _connect_fault(error) from None
        except TimeoutError:
            raise Fault(f"accepted no connection within {CONNECT_SECONDS} seconds", sent=False) from None
        except aiohttp.ClientHttpProxyError as error:
            reason = f"is refused by the outbound proxy (status {error.status})"
            raise Fault(reason, sent=False, passing=False) from None
        except (ValueError, AssertionError):  # a URL with no host, or with no port that it can guess
            raise Fault("cannot be called: check outbound_proxy", sent=False, passing=False) from None
        except (aiohttp.ClientError, OSError):
            raise Fault("cannot be reached (the connection broke off)", sent=False) from None

    async def exchange(
        self,
        request: Request,
        origin: str,
        target: str,
        limit: int,
        listener: Listener | None,
        certificate: ClientCertificate | None = None,
    ) -> Reply:
        opened = self._opened
        route, connection = await self._connect(origin, certificate)
        has_replied = False
        try:
            head = route.head(request, target)
            whole = head + request.body if request.body else head
            if not aiohttp_parts.send(connection, whole, is_head=request.method == "HEAD"):
                raise Fault("closed the connection at once", sent=False)
            status, lines, content = await aiohttp_parts.receive(connection)
            has_replied, headers = True, joined_headers(lines)
            body = await read_body(status, headers, content, origin, limit, listener)
        except BaseException as error:
            aiohttp_parts.abort(connection)
            if not isinstance(error, aiohttp.ClientError | HttpProcessingError | OSError):
                raise
            if has_replied:
                raise Fault("sent a reply that broke off or cannot be decoded") from None
            if isinstance(error, HttpProcessingError):
                raise Fault("sent a reply that is not valid HTTP", passing=False) from None
            raise Fault("closed the connection without a reply", stale=opened == self._opened) from None
        aiohttp_parts.release(connection)
        if isinstance(body, bytes):
            return Reply(status, headers, body, origin + target)
        return Spooled(status, headers, b"", origin + target, spool=body)

    async def close(self) -> None:
        await self._connector.close()


def _connect_fault(error: aiohttp.ClientConnectorError) -> Fault:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        detail = getattr(error.certificate_error, "verify_message", "it cannot be verified")
        reason = f"has a certificate that is not trusted ({detail}). For a private authority, set ca_bundle"
        return Fault(reason, sent=False, passing=False)
    if isinstance(error, aiohttp.ClientSSLError):
        return Fault(
            "failed the TLS handshake. It may speak plain http, or want a client certificate",
            sent=False,
            passing=False,
        )
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        reason = f"cannot be found: the name {error.host} does not resolve"
        return Fault(reason, sent=False, passing=error.errno == socket.EAI_AGAIN)
    through = " through the outbound proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    cause = os.strerror(error.errno).lower() if error.errno else "no connection"
    return Fault(f"cannot be reached{through} ({cause})", sent=False)
