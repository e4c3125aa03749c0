"""Requests to a server: the key, retries, pages, and the error envelope as typed errors."""

import asyncio
import random
from collections.abc import Mapping
from secrets import token_hex
from typing import Any
from urllib.parse import quote

import aiohttp
import msgspec

from toolcrib.core.addresses import origin_of
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import (
    AuthenticationError,
    ConflictError,
    DefinitionError,
    ForbiddenError,
    NotFoundError,
    ServerError,
    ToolcribError,
    UsageError,
)
from toolcrib.core.release import RELEASE
from toolcrib.core.tool import Json
from toolcrib.net.tracing import trace_headers

API = "/api/v3.1"
PAGE = 200
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 5.0
_ERRORS = {401: AuthenticationError, 403: ForbiddenError, 404: NotFoundError, 409: ConflictError}
_PASSING = (408, 502, 503, 504)


def segment(name: str) -> str:
    """A name as one part of a path. Dots alone would be read as steps."""
    return quote(name, safe="", errors="replace").replace(".", "%2E") or "%20"


def _query(given: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, str(item).lower() if isinstance(item, bool) else str(item))
        for name, value in given.items()
        for item in (value if isinstance(value, tuple | list) else (value,))
        if item is not None
    ]


def error_of(fault: Json) -> ToolcribError:
    status, message = fault["status"], fault["message"]
    if fault["slug"] == "invalid_definition":
        return DefinitionError(*fault["errors"])
    if status >= 500 or fault["slug"] in ("outcome_unknown", "not_toolcrib"):
        return ServerError(message)
    return _ERRORS.get(status, UsageError)(message)


class Client:
    def __init__(self, url: str, api_key: str | None, *, timeout: float, retries: int) -> None:
        self.url, self._key = url.strip().rstrip("/").removesuffix(API), (api_key or "").strip()
        try:
            origin_of(self.url)
        except ValueError as error:
            raise UsageError(f"The url cannot be used: {error}. Write it as http://127.0.0.1:8765.") from None
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise UsageError(
                "Pass api_key=, or set TOOLCRIB_API_KEY. Create a key with `toolcrib key create NAME`."
            )
        self._timeout = aiohttp.ClientTimeout(total=timeout, sock_connect=10)
        self.timeout, self._retries = timeout, retries
        self._sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}

    def _session(self) -> aiohttp.ClientSession:
        loop = asyncio.get_running_loop()
        if (session := self._sessions.get(loop)) is None:
            session = self._sessions[loop] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=self._timeout,
                headers={"user-agent": f"toolcrib/{RELEASE}"},
            )
        return session

    async def ask(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """The reply's JSON. Raises the error that fits a refusal."""
        reply, fault = await self.attempt(method, path, body, query)
        if fault:
            raise error_of(fault)
        return reply

    async def pages(self, path: str, most: int | None = None, **query: Any) -> list[Any]:
        items: list[Any] = []
        cursor = None
        while most is None or len(items) < most:
            limit = PAGE if most is None else min(PAGE, most - len(items))
            page = await self.ask("GET", path, None, limit=limit, cursor=cursor, **query)
            items += page["items"]
            if not (cursor := page["next_cursor"]):
                break
        return items

    async def attempt(
        self, method: str, path: str, body: Any, query: Mapping[str, Any], *, runs: str | None = None
    ) -> tuple[Any, Json | None]:
        """The reply, or else the envelope's `error`. `runs` is "reading" or "acting" where a tool runs."""
        headers = {"x-api-key": self._key, "content-type": "application/json"} | trace_headers()
        if runs == "acting":
            headers["idempotency-key"] = token_hex(16)
        try:
            content = None if body is None else msgspec.json.encode(body)
        except (TypeError, ValueError) as error:
            raise UsageError(f"This cannot be sent as JSON: {error}.") from None
        is_repeatable = bool(runs) or method in ("GET", "PUT")
        return await self._send(method, self.url + API + path, _query(query), headers, content, is_repeatable)

    async def upload(self, url: str, content: bytes) -> None:
        """To a signed URL, with no key. It is sent to the address that we know the server by."""
        path = f"/files/{url.rpartition('/')[2]}"
        if fault := (await self._send("PUT", self.url + path, [], {}, content, True))[1]:
            raise error_of(fault)

    async def _send(
        self,
        method: str,
        url: str,
        query: list[tuple[str, str]],
        headers: dict[str, str],
        content: bytes | None,
        is_repeatable: bool,
    ) -> tuple[Any, Json | None]:
        left, pause = self._retries, FIRST_PAUSE_SECONDS
        while True:
            wait = pause * random.uniform(0.5, 1)
            try:
                # A redirect would carry the key to wherever it points.
                async with self._session().request(
                    method, url, params=query, headers=headers, data=content, allow_redirects=False
                ) as response:
                    reply, fault = self._read(response.status, await response.read())
            except (aiohttp.ClientError, TimeoutError) as error:
                was_sent = not isinstance(error, aiohttp.ClientConnectorError)
                if not left or (was_sent and not is_repeatable):
                    doubt = " The request may have taken effect." if was_sent and method != "GET" else ""
                    raise ServerError(
                        f"{self.url} gave no answer: {str(error) or 'it timed out'}.{doubt}"
                    ) from error
            else:
                # Our own refusals say whether to repeat. A proxy's say nothing.
                is_allowed = response.headers.get("x-should-retry") != "false" and is_repeatable
                if not (left and is_allowed and response.status in _PASSING):
                    return reply, fault
                asked = response.headers.get("retry-after", "")
                wait += min(int(asked), LONGEST_PAUSE_SECONDS) if asked.isdecimal() else 0
            await asyncio.sleep(wait)
            left, pause = left - 1, min(pause * 2, LONGEST_PAUSE_SECONDS)

    def _read(self, status: int, content: bytes) -> tuple[Any, Json | None]:
        try:
            reply = parse_json(content)
            if 200 <= status < 300:
                return reply, None
            if reply["error"].keys() >= {"message", "slug", "status"}:
                return None, reply["error"]
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        message = (
            f"{self.url} answered {status}, but the reply is not from a Toolcrib server. "
            "Check the url and any proxy."
        )
        return None, {"message": message, "slug": "not_toolcrib", "status": status}

    async def close(self) -> None:
        sessions, self._sessions = self._sessions, {}
        for loop, session in sessions.items():
            if loop is asyncio.get_running_loop() or loop.is_closed():
                await session.close()
            else:
                asyncio.run_coroutine_threadsafe(session.close(), loop)
