"""Calls and lists the tools of other MCP servers, and keeps the connections to them."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any

from mcp import types
from mcp.shared.exceptions import SessionNotFoundError

from toolcrib.core.call import Progress
from toolcrib.core.errors import CallError
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import McpServer
from toolcrib.net.faults import MAY_HAVE_ACTED
from toolcrib.sources.mcp.connection import Connection
from toolcrib.sources.mcp.transport import Send, sender

IDLE_SECONDS = 600
MAX_IDLE_CONNECTIONS = 200
MAX_TOOLS = 10_000
MAX_PAGES = 1_000


@dataclass(frozen=True)
class McpTarget:
    """How one call reaches its server."""

    server: McpServer  # with its environment filled in
    send: Send
    masker: Masker
    deadline: float


@dataclass
class _Kept:
    server: McpServer
    connection: Connection
    is_lasting: bool
    calls: int = 0
    idle_since: float = 0


def _timed_out(seconds: float) -> CallError:
    return CallError(f"The MCP server gave no answer within {seconds:.3g} seconds.", "timeout")


async def read_listing(target: McpTarget) -> Json:
    """The server's name and its tools as it sent them, so that one broken tool spoils no other."""
    tools: list[Any] = []

    async def set_aside(message: Any, send_on: Callable[[Any], Awaitable[Json]]) -> Json:
        answer = await send_on(message)
        if message.method != "tools/list" or not isinstance(answer.get("tools"), list):
            return answer
        tools.extend(answer["tools"])
        return answer | {"tools": []}

    sender.set(target.send)
    connection, seconds, cursor = (
        Connection(target.server, target.masker, [set_aside]),
        target.deadline - time.monotonic(),
        None,
    )
    try:
        async with asyncio.timeout(seconds):
            client = await connection.client()
            for _ in range(MAX_PAGES):
                cursor = (await client.list_tools(cursor=cursor)).next_cursor
                if len(tools) > MAX_TOOLS:
                    break
                if not cursor:
                    about = client.server_info
                    name = (about.title or about.name) if about else ""
                    listing: Json = target.masker.data({"name": name, "tools": tools})
                    return listing
        raise CallError(f"The MCP server lists over {MAX_TOOLS:,} tools or {MAX_PAGES:,} pages.")
    except TimeoutError:
        raise _timed_out(seconds) from None
    except CallError:
        raise
    except Exception as error:
        raise connection.failure(error) from None
    finally:
        await connection.close()


class McpServers:
    def __init__(self) -> None:
        self._kept: dict[Hashable, _Kept] = {}
        self._closing: set[asyncio.Task[None]] = set()

    async def call(
        self,
        target: McpTarget,
        toolkit: str,
        caller: Hashable,
        name: str,
        arguments: Json,
        tell: Progress | None,
    ) -> Json:
        """The result as the server sent it. Connections are never shared between callers.

        `caller` is None for a command that serves everyone, which then runs until we end.
        """

        async def report(progress: float, total: float | None, message: str | None) -> None:
            if tell:
                tell(target.masker.text(message or ""), progress, total)

        sender.set(target.send)
        key, seconds = (toolkit, caller), target.deadline - time.monotonic()
        if key in self._kept:
            await self._kept[key].connection.catch_up()
        for is_last in (False, True):
            kept, sent = self._take(key, target, is_lasting=caller is None), False
            try:
                async with asyncio.timeout_at(
                    asyncio.get_running_loop().time() + target.deadline - time.monotonic()
                ):
                    client, sent = await kept.connection.client(), True
                    result = await client.call_tool(name, arguments, progress_callback=tell and report)
                break
            except CallError:
                raise
            except Exception as error:
                # A server that has forgotten our session did nothing with the call.
                is_forgotten = isinstance(error, SessionNotFoundError)
                kept.connection.has_died |= is_forgotten or not sent
                if is_forgotten and not is_last:
                    continue
                failure = (
                    _timed_out(seconds) if isinstance(error, TimeoutError) else kept.connection.failure(error)
                )
                is_unsure = sent and error.__cause__ is None and failure.code in ("timeout", "unreachable")
                raise (
                    CallError(f"{failure}{MAY_HAVE_ACTED}", failure.code) if is_unsure else failure
                ) from None
            finally:
                self._give_back(key, kept)
        return _dumped(result)

    def _take(self, key: Hashable, target: McpTarget, *, is_lasting: bool) -> _Kept:
        kept = self._kept.get(key)
        if kept is None or kept.connection.has_died or kept.server != target.server:
            self._close_idle(key)
            kept = self._kept[key] = _Kept(
                target.server, Connection(target.server, target.masker), is_lasting
            )
        kept.calls += 1
        return kept

    def _give_back(self, key: Hashable, kept: _Kept) -> None:
        kept.calls -= 1
        kept.idle_since = time.monotonic()
        if kept.calls:
            return
        if self._kept.get(key) is not kept:  # it was replaced while it served this call
            self._close(kept)
        elif kept.connection.has_died:
            self._close(self._kept.pop(key))

    def _close_idle(self, replaced: Hashable) -> None:
        idle = {key: kept for key, kept in self._kept.items() if not kept.calls}
        passing = sorted((key for key in idle if not idle[key].is_lasting), key=lambda k: -idle[k].idle_since)
        stale = [key for key in passing if idle[key].idle_since < time.monotonic() - IDLE_SECONDS]
        for key in {*passing[MAX_IDLE_CONNECTIONS:], *stale, replaced} & idle.keys():
            self._close(self._kept.pop(key))

    def _close(self, kept: _Kept) -> None:
        task = asyncio.create_task(kept.connection.close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        while self._kept:
            self._close(self._kept.popitem()[1])
        await asyncio.gather(*self._closing)


def _dumped(result: types.CallToolResult) -> Json:
    return result.model_dump(by_alias=True, mode="json", exclude_none=True, exclude={"meta"})
