"""One exchange over aiohttp, with its unsafe defaults turned off and the address checked at the socket."""

import asyncio
import os
import socket
import ssl
from functools import lru_cache
from typing import Any

import aiohttp
from yarl import URL

from toolcrib.core.addresses import AddressKind, address_kind, host_of, may_connect
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Listener, Reply, Request
from toolcrib.core.release import RELEASE
from toolcrib.core.settings import Settings
from toolcrib.runners.http_faults import Fault, refusal, too_large

MAX_HEADER_BYTES = 65536
CONNECT_SECONDS = 10
# A write that meets a connection just closed by the server cannot be sent again. Common servers keep
# an idle connection for two seconds or more, so writes use none that has idled for over one.
IDLE_SECONDS = {True: 30.0, False: 1.0}


class _Refused(OSError):
    def __init__(self, kind: AddressKind | None) -> None:
        # One text for all, or aiohttp merges the errors of a name's addresses into a plain OSError.
        super().__init__("address refused")
        self.kind = kind


class _Dropped(Exception):
    """Not one of aiohttp's errors, on which it would send a PUT or DELETE again by itself."""


async def _no_resend(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError, aiohttp.ClientConnectionResetError):
        raise _Dropped from None


@lru_cache(maxsize=8)
def _trusting(ca_bundle: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_bundle)
    except OSError as error:
        raise CallError(
            f"The setting ca_bundle names {ca_bundle}, which is not a readable PEM file ({error.strerror}).",
            "unreachable",
        ) from None
    return context


class Pool:
    """The connections made under one address rule. A pooled one is not checked again, so rules never mix."""

    def __init__(self, settings: Settings, *, private: bool, repeatable: bool) -> None:
        self._private = private
        self._proxy = settings.outbound_proxy
        self._opened = 0
        connector = aiohttp.TCPConnector(
            limit=0,
            keepalive_timeout=IDLE_SECONDS[repeatable],
            socket_factory=self._open_socket,
            ssl=_trusting(settings.ca_bundle) if settings.ca_bundle else True,
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"toolcrib/{RELEASE}"},
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            middlewares=(_no_resend,),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            proxy=self._proxy,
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

    async def exchange(
        self, request: Request, origin: str, target: str, limit: int, listener: Listener | None
    ) -> Reply:
        if self._proxy:
            await self._check_name(origin)
        opened = self._opened
        url = origin + target
        bare_write = not request.body and request.method not in SAFE_METHODS
        try:
            response = await self._session.request(
                request.method,
                URL(url, encoded=True),
                headers=request.headers,
                data=request.body,
                allow_redirects=False,
                skip_auto_headers=("Content-Type",) if bare_write else None,
            )
            try:
                body = await _read(response, origin, limit, listener)
            except BaseException:
                response.close()
                raise
            response.release()
        except _Dropped:
            raise Fault("closed the connection without a reply", stale=opened == self._opened) from None
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, _Refused):
                raise refusal(origin, error.os_error.kind) from None
            raise _connect_fault(error) from None
        except aiohttp.ConnectionTimeoutError:
            raise Fault(f"accepted no connection within {CONNECT_SECONDS} seconds", sent=False) from None
        except aiohttp.ClientHttpProxyError as error:
            reason = f"is refused by the outbound proxy (status {error.status})"
            raise Fault(reason, sent=False, passing=False) from None
        except aiohttp.InvalidURL:
            raise Fault("cannot be called: check outbound_proxy", sent=False, passing=False) from None
        except aiohttp.ClientResponseError:
            raise Fault("sent a reply that is not valid HTTP", passing=False) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise Fault("sent a reply that broke off or cannot be decoded") from None
        except ValueError:
            message = "The method or a header holds a character that HTTP forbids. Nothing was sent."
            raise CallError(message, "invalid_arguments") from None
        return Reply(response.status, _headers(response), body, url)

    async def close(self) -> None:
        await self._session.close()


async def _read(
    response: aiohttp.ClientResponse, origin: str, limit: int, listener: Listener | None
) -> bytes:
    content = response.content
    if not content.at_eof() and not content.is_eof() and (response.content_length or 0) > limit:
        raise too_large(origin, limit)
    # Piece by piece, because `read()` lifts aiohttp's bound on how much it decompresses at once.
    pieces, size = [], 0
    while piece := await content.readany():
        size += len(piece)
        if size > limit:
            raise too_large(origin, limit)
        pieces.append(piece)
        if listener:
            listener(response.status, _headers(response), piece)
        if content.at_eof():
            break
    return b"".join(pieces)


def _headers(response: aiohttp.ClientResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in response.headers.items():
        name = name.lower()
        if not value.isascii():
            value = value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _connect_fault(error: aiohttp.ClientConnectorError) -> Fault:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        detail = getattr(error.certificate_error, "verify_message", "it cannot be verified")
        reason = f"has a certificate that is not trusted ({detail}). For a private authority, set ca_bundle"
        return Fault(reason, sent=False, passing=False)
    if isinstance(error, aiohttp.ClientSSLError):
        return Fault("failed the TLS handshake. It may speak plain http", sent=False, passing=False)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        reason = f"cannot be found: the name {error.host} does not resolve"
        return Fault(reason, sent=False, passing=error.errno == socket.EAI_AGAIN)
    through = " through the outbound proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    cause = os.strerror(error.errno).lower() if error.errno else "no connection"
    return Fault(f"cannot be reached{through} ({cause})", sent=False)
