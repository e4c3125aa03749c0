"""What all providers share: showing tools to a model, and running the calls that it makes."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, overload

from toolcrib.core.call import Result
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import UsageError, did_you_mean
from toolcrib.core.scope import Scope
from toolcrib.core.tool import Json
from toolcrib.crib.asynchronous import AsyncToolcrib
from toolcrib.crib.blocking import Toolcrib
from toolcrib.crib.modifiers import Names
from toolcrib.crib.sessions import Session
from toolcrib.dialects.vendors import PORTABLE, Dialect, Exported, excess, export

logger = logging.getLogger("toolcrib")

Crib = TypeVar("Crib", Toolcrib, AsyncToolcrib)
R = TypeVar("R")

CONCURRENCY = 16


class ToolCall(NamedTuple):
    id: str | None
    name: str
    arguments: Any  # an object, or JSON text that may be malformed


def _parsed(arguments: Any) -> Any:
    return parse_json(arguments.strip() or "{}") if isinstance(arguments, str) else arguments


class Provider(ABC, Generic[Crib]):
    """Its methods block for a `Toolcrib`, and are awaited for an `AsyncToolcrib`."""

    dialect: ClassVar[Dialect] = PORTABLE

    def __init__(
        self,
        crib: Crib | Session[Crib],
        *,
        agent: str | None = None,
        user_id: str | None = None,
        toolkit: Names = None,
        tool_slugs: Names = None,
        discovery: bool = False,
        code_mode: bool = False,
        strict: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> None:
        if strict and not self.dialect.has_strict:
            raise UsageError(f"{type(self).__name__} has no strict mode. OpenAI's providers do.")
        if isinstance(crib, Session) and (agent or user_id or toolkit or tool_slugs or code_mode):
            raise UsageError(
                "A session has its own agent, user, tools and code mode. Pass those to `session`."
            )
        scope = Scope.of(toolkit, tool_slugs, None, code_mode)
        session = crib if isinstance(crib, Session) else Session(crib, user_id, agent, scope)
        self._session: Session[Any] = session
        self._crib, self._thread = session.asynchronous, session.thread
        self._caller: dict[str, Any] = session.caller | {"discovery": discovery or session is crib}
        self._strict, self._on_progress = strict, on_progress
        self._shown: dict[str, Exported] | None = None
        self.notes: dict[str, list[str]] = {}  # by slug, what the vendor is not told of the tools last given

    def _wait(self, work: Coroutine[Any, Any, R]) -> R | Awaitable[R]:
        return self._thread.wait(work) if self._thread else work

    async def _show(self) -> dict[str, Exported]:
        tools = await self._crib.list_tools(for_model=True, **self._caller)
        self._shown = {tool.slug: export(tool, self.dialect, strict=self._strict) for tool in tools}
        self.notes = {slug: shown.notes for slug, shown in self._shown.items() if shown.notes}
        if refusal := excess(len(tools), self.dialect):
            logger.warning("%s", refusal)
        if self._strict and (
            loose := [s for s, shown in self._shown.items() if s in self.notes and not shown.strict]
        ):
            logger.warning(
                "These tools are sent without strict mode. The provider's `notes` give the reasons: %s",
                ", ".join(loose[:20]),
            )
        return self._shown

    async def _call(self, name: str, arguments: Any) -> Result:
        """Only a tool that was shown runs, at the version that was shown."""
        known = await self._show() if self._shown is None else self._shown
        if (shown := known.get(name)) is None:
            advice = did_you_mean(name, known) or " Use one of the tools that you were given."
            return Result(False, error=f"There is no tool {name[:80]!r}.{advice}", code="unknown_tool")
        try:
            arguments = shown.restored(_parsed(arguments))
        except (ValueError, RecursionError) as error:
            message = f"The arguments are not valid JSON ({error}). Call {name} again with one JSON object."
            return Result(False, error=message, code="invalid_arguments")
        result = await self._crib.execute(
            name,
            arguments,
            version=shown.tool.version or None,
            capped=True,
            on_progress=self._on_progress,
            **self._caller,
        )
        return result.without_file_data()

    @abstractmethod
    def _definitions(self, tools: list[Exported]) -> Any: ...

    async def _tools(self) -> Any:
        return self._definitions(list((await self._show()).values()))

    @overload
    def tools(self: "Provider[Toolcrib]") -> Any: ...
    @overload
    def tools(self: "Provider[AsyncToolcrib]") -> Awaitable[Any]: ...
    def tools(self) -> Any:
        """The tools, to pass to the vendor's SDK or the framework as they are."""
        return self._wait(self._tools())

    @overload
    def call(self: "Provider[Toolcrib]", name: str, arguments: Any) -> Result: ...
    @overload
    def call(self: "Provider[AsyncToolcrib]", name: str, arguments: Any) -> Awaitable[Result]: ...
    def call(self, name: str, arguments: Any) -> Any:
        """Run one call as a model made it, for a loop of your own."""
        return self._wait(self._call(name, arguments))


class VendorProvider(Provider[Crib]):
    @abstractmethod
    def calls_in(self, reply: Json) -> list[ToolCall]: ...

    @abstractmethod
    def messages(self, outcomes: list[tuple[ToolCall, Result]]) -> list[Json]: ...

    async def _run(self, reply: Any) -> list[Json]:
        plain = reply.model_dump(by_alias=True, warnings=False) if hasattr(reply, "model_dump") else reply
        calls, turns = self.calls_in(plain) if isinstance(plain, dict) else [], asyncio.Semaphore(CONCURRENCY)

        async def outcome(call: ToolCall) -> tuple[ToolCall, Result]:
            async with turns:
                return call, await self._call(call.name, call.arguments)

        return self.messages(await asyncio.gather(*map(outcome, calls))) if calls else []

    @overload
    def run(self: "VendorProvider[Toolcrib]", reply: Any) -> list[Json]: ...
    @overload
    def run(self: "VendorProvider[AsyncToolcrib]", reply: Any) -> Awaitable[list[Json]]: ...
    def run(self, reply: Any) -> Any:
        """Run the calls in the vendor's reply, side by side. Gives the messages to append: none for prose."""
        return self._wait(self._run(reply))
