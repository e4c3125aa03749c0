"""A proxy call is a tool made for the occasion, so it meets the same rules and leaves the same record."""

import asyncio

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.agent import Agent
from toolcrib.core.call import Call, Proxied
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, NotFoundError
from toolcrib.core.http import SAFE_METHODS, Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.tool import PROXY, Json, Tool
from toolcrib.credentials.accounts import Accounts
from toolcrib.policy.calls import may_proxy
from toolcrib.shaping.exchanges import proxy_data, upstream_failure
from toolcrib.sources.base import Output, Source
from toolcrib.sources.execution import Execution


async def proxy_tool(
    call: Call, asked: Proxied, agent: Agent | None, catalog: Catalog, accounts: Accounts
) -> Tool:
    principal, name = call.principal, asked.toolkit
    if not name:
        try:
            account = await asyncio.to_thread(
                accounts.get, call.connected_account_id or "", principal.user_id
            )
        except NotFoundError as error:
            raise CallError(str(error), "not_connected") from None
        name = (account.toolkit or account.name).rpartition("/")[2]
    if not may_proxy(principal, agent, name.lower()):
        raise CallError(f"This caller has no `proxy:` permission on {name[:80]}.", "forbidden")
    toolkit, is_safe = catalog.toolkit(name, principal.personal_owner), asked.method.upper() in SAFE_METHODS
    return Tool(
        slug=PROXY,
        kind=PROXY,
        toolkit=toolkit.slug,
        owner=toolkit.owner,
        version=toolkit.version,
        read_only=is_safe,
        destructive=asked.method.upper() in ("PUT", "PATCH", "DELETE"),
    )


class RawRequest(Source):
    def __init__(self, request: Request) -> None:
        self.request = request

    def preview(self, execution: Execution, arguments: Json) -> list[Request]:
        return [self.request]

    async def run(self, execution: Execution, arguments: Json) -> Output:
        reply = await execution.send(self.request)
        return await heavy_if(is_large(reply.body), _passed_on, reply, execution.masker)


def _passed_on(reply: Reply, masker: Masker) -> Output:
    message = None if reply.ok else str(upstream_failure(reply))
    value = proxy_data(reply, masker)
    return Output(
        value=value, reply=reply, failure=CallError(message, "upstream_error", value) if message else None
    )
