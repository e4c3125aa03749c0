"""Builds `ctx`, through which a tool's code acts under the same rules as the call itself."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from copy import deepcopy
from pathlib import Path
from string import punctuation
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace
from multidict import CIMultiDict

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.addresses import AddressRule
from toolcrib.core.call import Result
from toolcrib.core.context import Context, Requests, Response
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Reply, Request
from toolcrib.core.proxy import toolkit_url
from toolcrib.core.tool import Json
from toolcrib.policy.calls import READS_ONLY, tools_of, write_refusal
from toolcrib.shaping.reply import read_reply, reply_text
from toolcrib.sources.execution import Execution
from toolcrib.usercode.files import AllowedFiles

MAX_CALL_DEPTH = 8


def _response(reply: Reply) -> Response:
    return Response(
        reply.status, CIMultiDict(reply.headers), reply.body, reply_text(reply), read_reply(reply)
    )


async def _api(execution: Execution, request: Request) -> Response:
    reply = await execution.send(replace(request, url=toolkit_url(execution.toolkit, request.url)))
    return await heavy_if(is_large(reply.body), _response, reply)


async def _http(execution: Execution, request: Request) -> Response:
    agent = execution.agent
    domains = agent.allowed_domains if agent else execution.catalog.settings.allowed_domains
    if not domains:
        raise CallError(
            "No domain is allowed. The workspace's owner can list domains under `allowed_domains`.",
            "address_refused",
        )
    rule = AddressRule(domains=domains, private_domains=agent.private_domains if agent else True)
    reply = await execution.send_plain(replace(request, url=quote(request.url, safe=punctuation)), rule)
    return await heavy_if(is_large(reply.body), _response, reply)


async def _call(execution: Execution, slug: str, arguments: Json | None, *, is_cleared: bool) -> Result:
    if execution.as_parent.depth >= MAX_CALL_DEPTH:
        raise CallError(f"Tools may call tools at most {MAX_CALL_DEPTH} deep.")
    other = tools_of(execution.call.principal, execution.agent, execution.catalog).get(slug.lower())
    if other and not other.read_only and not is_cleared:
        raise CallError(f"{READS_ONLY}: call {other.slug} from the handler.", "forbidden")
    # Code at a pinned version calls its own toolkit at that version.
    is_sibling = other is not None and execution.catalog.toolkit_of(other).id == execution.toolkit.id
    result = await execution.call_tool(
        slug, arguments, execution.tool.version or None if is_sibling else None
    )
    if execution.call.dry_run and result.successful:
        execution.withhold(result.data["requests"])
    return result


def _passages(execution: Execution, query: str, base: str | None, limit: int) -> list[Json]:
    from toolcrib.search.knowledge import Knowledge

    prefix = f"knowledge/{base}/" if base else "knowledge/"
    files = {path: digest for path, digest in execution.toolkit.files.items() if path.startswith(prefix)}
    read = execution.catalog.read_blob
    knowledge: Knowledge = execution.memo(
        prefix, lambda: Knowledge({p.removeprefix("knowledge/"): read(d).decode() for p, d in files.items()})
    )
    return knowledge.find(query, limit)


def context_for(execution: Execution, *, is_cleared: bool = True) -> Context:
    loop, loop_thread = asyncio.get_running_loop(), threading.get_ident()
    agent, settings, report = execution.agent, execution.catalog.settings, execution.call.progress
    refusal = write_refusal(agent, is_cleared=is_cleared)

    def wait(work: Coroutine[Any, Any, Any]) -> Any:
        """Async code runs on the loop and awaits. Plain code runs in a thread, and blocks."""
        return (
            work
            if threading.get_ident() == loop_thread
            else asyncio.run_coroutine_threadsafe(work, loop).result()
        )

    async def send(sender: Callable[[Execution, Request], Awaitable[Response]], request: Request) -> Response:
        if refusal and request.method not in SAFE_METHODS:
            raise CallError(f"{refusal}, so it cannot send {request.method}.", "forbidden")
        return await sender(execution, request)

    def progress(text: str = "", done: float | None = None, total: float | None = None) -> None:
        if report:
            loop.call_soon_threadsafe(report, execution.masker.text(str(text)), done, total)

    return Context(
        user_id=execution.call.principal.user_id,
        agent=agent.slug if agent else None,
        options=deepcopy(execution.tool.options),
        secrets=execution.secrets or {},
        deadline=execution.deadline,
        api=Requests(lambda request: wait(send(_api, request))),
        http=Requests(lambda request: wait(send(_http, request))),
        files=AllowedFiles(
            execution.host.root or Path.cwd(),
            agent.allowed_paths if agent else settings.allowed_paths,
            protected=(settings.shared, *settings.hook_files),
            read_only=refusal is not None,
            max_bytes=settings.max_reply_bytes,
        ),
        knowledge=lambda query, base=None, limit=5: _passages(execution, query, base, limit),
        progress=progress,
        call=lambda slug, arguments=None: wait(_call(execution, slug, arguments, is_cleared=is_cleared)),
        via=execution.call.principal.via,
        log_id=execution.as_parent.log_id,
        dry_run=execution.call.dry_run,
    )
