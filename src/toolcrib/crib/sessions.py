"""A session: one user's view of a crib, narrowed, with the meta tools in front."""

from collections.abc import Awaitable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from toolcrib.core.call import Result
from toolcrib.core.errors import UsageError
from toolcrib.core.scope import Scope
from toolcrib.core.tool import Tool

if TYPE_CHECKING:
    from toolcrib.crib.asynchronous import AsyncToolcrib
    from toolcrib.crib.blocking import Toolcrib
    from toolcrib.crib.loop_thread import LoopThread

Crib = TypeVar("Crib", "Toolcrib", "AsyncToolcrib")


class Session(Generic[Crib]):
    """Its methods block for a `Toolcrib`, and are awaited for an `AsyncToolcrib`. A provider takes one too."""

    def __init__(self, crib: Crib, user_id: str | None, agent: str | None, scope: Scope) -> None:
        self._owner: Any = crib  # a Toolcrib closes once nothing holds it
        self.asynchronous: AsyncToolcrib = getattr(crib, "asynchronous", self._owner)
        self.thread: LoopThread | None = getattr(crib, "thread", None)
        self.caller: dict[str, Any] = {"user_id": user_id, "agent": agent, "within": scope}

    def _wait(self, work: Coroutine[Any, Any, Any]) -> Any:
        return self.thread.wait(work) if self.thread else work

    async def _execute(self, slug: str, arguments: Mapping[str, Any] | None) -> Result:
        """A model has just read the schema, so `latest` is what it means."""
        return await self.asynchronous.execute(
            slug, arguments, capped=True, discovery=True, dangerously_skip_version_check=True, **self.caller
        )

    async def _toolkits(self) -> list[str]:
        return sorted({tool.toolkit for tool in await self.asynchronous.list_tools(**self.caller)})

    async def _link(self, toolkit: str) -> str | None:
        result = await self._execute("connect_account", {"toolkits": [toolkit]})
        answer = result.data["results"][toolkit.lower()] if result.successful else {"message": result.error}
        if answer.get("status") not in ("active", "initiated"):
            raise UsageError(answer["message"])
        link: str | None = answer.get("redirect_url")
        return link

    @overload
    def tools(self: "Session[Toolcrib]") -> list[Tool]: ...
    @overload
    def tools(self: "Session[AsyncToolcrib]") -> Awaitable[list[Tool]]: ...
    def tools(self) -> Any:
        """The meta tools."""
        return self._wait(self.asynchronous.list_tools(discovery=True, **self.caller))

    @overload
    def search(self: "Session[Toolcrib]", query: str, limit: int = 5) -> list[Tool]: ...
    @overload
    def search(self: "Session[AsyncToolcrib]", query: str, limit: int = 5) -> Awaitable[list[Tool]]: ...
    def search(self, query: str, limit: int = 5) -> Any:
        return self._wait(self.asynchronous.list_tools(search=query, limit=limit, **self.caller))

    @overload
    def execute(
        self: "Session[Toolcrib]", slug: str, arguments: Mapping[str, Any] | None = None
    ) -> Result: ...
    @overload
    def execute(
        self: "Session[AsyncToolcrib]", slug: str, arguments: Mapping[str, Any] | None = None
    ) -> Awaitable[Result]: ...
    def execute(self, slug: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Run a tool or a meta tool. The result is capped."""
        return self._wait(self._execute(slug, arguments))

    @overload
    def toolkits(self: "Session[Toolcrib]") -> list[str]: ...
    @overload
    def toolkits(self: "Session[AsyncToolcrib]") -> Awaitable[list[str]]: ...
    def toolkits(self) -> Any:
        return self._wait(self._toolkits())

    @overload
    def link(self: "Session[Toolcrib]", toolkit: str) -> str | None: ...
    @overload
    def link(self: "Session[AsyncToolcrib]", toolkit: str) -> Awaitable[str | None]: ...
    def link(self, toolkit: str) -> Any:
        """The server's page where the user connects an account, or None if none is needed."""
        return self._wait(self._link(toolkit))

    @overload
    def mcp_url(self: "Session[Toolcrib]") -> str: ...
    @overload
    def mcp_url(self: "Session[AsyncToolcrib]") -> Awaitable[str]: ...
    def mcp_url(self) -> Any:
        """A URL on the server that serves this session to an MCP client with the same key."""
        return self._wait(self.asynchronous._session_url(**self.caller))
