"""A server's tools behind the methods of `App`, with the registered ones beside them in this process."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.app.app import App
from toolcrib.core.call import Call, Result
from toolcrib.core.evals import EvalReport
from toolcrib.core.meta import META_TOOLS
from toolcrib.core.scope import Scope
from toolcrib.core.selection import Selection
from toolcrib.core.tool import Json, Tool
from toolcrib.remote.calls import Calls
from toolcrib.remote.client import Client
from toolcrib.remote.definitions import Definitions


class RemoteBackend:
    """The server's agents know nothing of a registered tool, so it is offered whatever the agent."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._definitions = Definitions(client)
        self._calls = Calls(client, self._definitions)
        self._own = App()

    def _registered(self, slug: str) -> Tool | None:
        return self._own.catalog.view().get(slug.lower())

    def register(self, definition: Any, function: Callable[..., Any] | None, keys: Json) -> Tool:
        return self._own.register(definition, function, keys)

    async def list_tools(self, selection: Selection) -> list[Tool]:
        theirs = await self._definitions.list(selection)
        if not self._own.catalog.view():
            return theirs
        ours = await self._own.list_tools(
            replace(
                selection,
                principal=replace(selection.principal, agent=None),
                toolkit_versions={},
                for_model=False,
            )
        )
        tools = [*ours, *(tool for tool in theirs if not self._registered(tool.slug))]
        if not selection.search:  # two rankings cannot be compared, so in a search ours stay first
            tools.sort(key=lambda tool: (tool.slug.lower() in META_TOOLS, tool.slug.lower()))
        return tools[: selection.limit]

    async def get_tool(self, call: Call) -> Tool:
        slug, version, selection = call.slug, call.version, Selection.of(call)
        if tool := self._registered(slug):
            return tool
        known = self._definitions.recall(slug, version, selection)
        return (known or await self._definitions.fetch(slug, version, selection)).tool

    async def require_version(self, call: Call) -> None:
        if not self._registered(call.slug) and call.slug.lower() not in META_TOOLS:
            await self._calls.require_version(call)

    async def execute(self, call: Call) -> Result:
        if call.proxy or not self._registered(call.slug):
            return await self._calls.execute(call)
        is_capped = call.capped or call.principal.agent is not None
        return await self._own.execute(
            replace(
                call,
                principal=replace(call.principal, agent=None),
                version=None,
                toolkit_versions={},
                capped=is_capped,
            )
        )

    async def session_url(self, user_id: str | None, agent: str | None, within: Scope) -> str:
        choices = {"toolkits": within.toolkits, "tool_slugs": within.slugs, "tags": within.tags}
        asked = {name: {"enable": choice.enable} for name, choice in choices.items()}
        more = {"code_mode": True} if within.code_mode else {}
        made = await self.client.ask(
            "POST", "/tool_router/session", {"user_id": user_id, "agent": agent, **asked, **more}
        )
        return str(made["mcp"]["url"])

    async def evaluate(self, agent: str | None, cases: list[Json] | None, *, use_model: bool) -> EvalReport:
        asked = {"agent": agent, "cases": cases, "use_model": use_model}
        return msgspec.convert(await self.client.ask("POST", "/evals", asked), EvalReport)

    def refresh(self) -> bool:
        self._definitions.forget()
        return True

    async def close(self) -> None:
        await self.client.close()
        await self._own.close()
