"""Exchanges over kept connections. A kept one is not checked again, so each address rule has a pool of its own."""

import asyncio
import time
from functools import lru_cache

from toolcrib.core.http import ClientCertificate, Listener, Reply, Request
from toolcrib.core.release import RELEASE
from toolcrib.net.connection import Connection
from toolcrib.net.dialing import Dialer
from toolcrib.net.spooled import Spooled
from toolcrib.net.wire import ENCODINGS, head_of, header_lines, read_body

# A write that meets a connection just closed by the server cannot be sent again. Common servers keep
# an idle connection for two seconds or more, so writes use none that has idled for over one.
IDLE_SECONDS = {True: 30.0, False: 1.0}

_USUAL_HEADERS = {"User-Agent": f"toolcrib/{RELEASE}", "Accept": "*/*", "Accept-Encoding": ENCODINGS}


class Pool:
    def __init__(self, proxy: str | None, ca_bundle: str | None, *, private: bool, repeatable: bool) -> None:
        self._dialer, self._idle_seconds = Dialer(proxy, ca_bundle, private=private), IDLE_SECONDS[repeatable]
        self._idle: dict[tuple[str, ClientCertificate | None], list[Connection]] = {}  # the newest last
        self._busy: set[Connection] = set()
        self._sweep: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._route = lru_cache(maxsize=1024)(self._route_to)

    def _route_to(self, origin: str) -> tuple[str, dict[str, str]]:
        """How each target starts, and the usual headers. A proxy reads plain http, and tunnels https."""
        headers = {"Host": origin.partition("://")[2]} | _USUAL_HEADERS
        if self._dialer.proxy and origin.startswith("http:"):
            return f"{origin}/", header_lines(headers | self._dialer.proxy_headers)
        return "/", header_lines(headers)

    def _kept(self, key: tuple[str, ClientCertificate | None]) -> Connection | None:
        idle = self._idle.get(key)
        while idle:
            connection = idle.pop()
            if not connection.is_spent and time.monotonic() - connection.idle_since < self._idle_seconds:
                return connection
            connection.abort()
        return None

    async def exchange(
        self,
        request: Request,
        origin: str,
        target: str,
        limit: int,
        listener: Listener | None,
        certificate: ClientCertificate | None = None,
    ) -> Reply:
        start, usual = self._route(origin)
        head = head_of(request, start + target.partition("#")[0].removeprefix("/"), usual)
        connection = self._kept(key := (origin, certificate)) or await self._dialer.dial(origin, certificate)
        self._busy.add(connection)
        try:
            connection.send(head + request.body if request.body else head, has_body=request.method != "HEAD")
            while not connection.status:
                await connection.more()
            body = await read_body(connection, origin, limit, listener)
        except BaseException:
            connection.abort()
            raise
        finally:
            self._busy.discard(connection)
        # A server may answer before it has the whole request.
        if connection.is_spent or (request.body and connection.transport.get_write_buffer_size()):
            connection.abort()
        else:
            connection.idle_since, connection.is_reused = time.monotonic(), True
            self._idle.setdefault(key, []).append(connection)
            self._sweep = self._sweep or self._loop.call_later(self._idle_seconds, self._close_idle)
        if isinstance(body, bytes):
            return Reply(connection.status, connection.headers, body, origin + target)
        return Spooled(connection.status, connection.headers, b"", origin + target, spool=body)

    def _close_idle(self) -> None:
        for key, idle in list(self._idle.items()):
            while idle and time.monotonic() - idle[0].idle_since >= self._idle_seconds:
                idle.pop(0).abort()
            if not idle:
                del self._idle[key]
        self._sweep = self._loop.call_later(self._idle_seconds, self._close_idle) if self._idle else None

    async def close(self) -> None:
        connections, self._idle = [*self._busy, *(each for idle in self._idle.values() for each in idle)], {}
        if self._loop.is_closed():
            return  # their sockets close as they are collected
        if self._sweep:
            self._sweep.cancel()
        for connection in connections:
            connection.abort()
        await asyncio.sleep(0)  # in which the loop closes their sockets
