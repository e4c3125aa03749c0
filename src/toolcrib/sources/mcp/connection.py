"""One connection to another MCP server, through the official SDK's client."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from tempfile import TemporaryFile
from typing import Any, TextIO

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError

from toolcrib.core.errors import CallError
from toolcrib.core.masking import Masker
from toolcrib.core.release import RELEASE
from toolcrib.core.toolkit import McpServer
from toolcrib.sources.mcp.transport import Failed, Transport

LAST_WORDS_CHARACTERS = 400
CLOSING_SECONDS = 8
_TURNS = 30

# The SDK logs a server's junk with a traceback. The call's result says it, masked.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())


class Connection:
    """`server` has its environment filled in. A task of its own holds the client, which outlives any call."""

    def __init__(self, server: McpServer, masker: Masker, middleware: Sequence[Any] = ()) -> None:
        self._server, self._masker, self._middleware = server, masker, middleware
        self._errors: TextIO | None = None  # what a command writes to stderr
        self._ending = asyncio.Event()
        self._opened: asyncio.Future[Client | CallError] = asyncio.get_running_loop().create_future()
        self._holder = asyncio.create_task(self._hold())
        self.has_died = False

    async def client(self) -> Client:
        if isinstance(opened := await asyncio.shield(self._opened), CallError):
            raise CallError(str(opened), opened.code, opened.data)
        return opened

    async def catch_up(self) -> None:
        """News that a command has just died takes some turns of the loop to pass the SDK's streams."""
        for _ in range(_TURNS if self._server.command else 0):
            await asyncio.sleep(0)

    async def close(self) -> None:
        self._ending.set()
        if not self._opened.done():
            self._holder.cancel()
        await asyncio.wait([self._holder], timeout=CLOSING_SECONDS)
        self._holder.cancel()

    def failure(self, error: BaseException) -> CallError:
        """What the SDK raised, as a model or a person can read it."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error.__cause__, Failed):
            return error.__cause__.error
        if isinstance(error, OSError) and self._server.command:
            named = error.filename or self._server.command[0]
            return CallError(f"The MCP server cannot be started: {named}: {error.strerror}.", "unreachable")
        if isinstance(error, ConnectionClosedError):
            return CallError(f"The MCP server exited without answering.{self._last_output()}", "unreachable")
        if isinstance(error, MCPError) and error.code != types.PARSE_ERROR:
            message = self._masker.text(error.message)
            return CallError(f"The MCP server gave the error {error.code}: {message}", "upstream_error")
        return CallError("The MCP server sent an answer that is not valid MCP.", "upstream_error")

    def _give_up(self) -> None:
        self.has_died = True

    def _last_output(self) -> str:
        if self._errors is None or self._errors.closed:
            return ""
        self._errors.seek(max(0, self._errors.seek(0, 2) - 65536))
        words = " ".join(self._masker.text(self._errors.read()).split())[-LAST_WORDS_CHARACTERS:]
        return f" Its last output was: {words}" if words else ""

    async def _hold(self) -> None:
        failure = CallError("The connection to the MCP server was closed.", "unreachable")
        with TemporaryFile("a+", errors="replace") as errors:
            self._errors = errors if self._server.command else None
            try:
                async with Client(
                    self._command(errors) if self._server.command else self._url(),
                    client_info=types.Implementation(name="toolcrib", version=RELEASE),
                    validate_tool_results=False,
                    middleware=self._middleware,
                    cache=None,
                ) as client:
                    self._opened.set_result(client)
                    await self._ending.wait()
            except Exception as error:
                failure = self.failure(error)
            finally:
                self.has_died = True
                if not self._opened.done():
                    self._opened.set_result(failure)

    @asynccontextmanager
    async def _url(self) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(transport=Transport(self._give_up), timeout=None, trust_env=False) as http,
            # Our own sending bounds each reply's size.
            streamable_http_client(
                self._server.url or "",
                http_client=http,
                max_sse_event_size=None,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    @asynccontextmanager
    async def _command(self, errors: TextIO) -> AsyncIterator[Any]:
        program, *arguments = self._server.command
        started = StdioServerParameters(
            command=program, args=arguments, env=self._server.env, cwd=self._server.cwd
        )
        passing, passed = anyio.create_memory_object_stream[Any]()

        async def watch(output: Any) -> None:
            """The end of its output is how we learn, before the next call, that the program has died."""
            with passing:
                async for message in output:
                    await passing.send(message)
                self.has_died = True

        async with stdio_client(started, errors) as (output, writing), anyio.create_task_group() as watching:
            watching.start_soon(watch, output)
            with passed:
                yield passed, writing
                watching.cancel_scope.cancel()
