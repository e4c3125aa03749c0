"""Builds `ctx`, through which a tool's code acts under the same rules as the call itself."""

import asyncio
import threading
from collections.abc import Coroutine
from copy import deepcopy
from pathlib import Path
from string import punctuation
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace
from multidict import CIMultiDict

from toolcrib.core.addresses import AddressRule
from toolcrib.core.call import Result
from toolcrib.core.context import Context, Requests, Response
from toolcrib.core.errors import CallError
from toolcrib.core.http import SAFE_METHODS, Reply, Request
from toolcrib.core.tool import Json
from toolcrib.pipeline.exchange import send, send_to_toolkit, toolkit_url
from toolcrib.pipeline.flight import Flight
from toolcrib.shaping.reply import read_reply, reply_text
from toolcrib.usercode.files import AllowedFiles

MAX_CALL_DEPTH = 8


def _response(reply: Reply) -> Response:
    return Response(
        reply.status, CIMultiDict(reply.headers), reply.body, reply_text(reply), read_reply(reply)
    )


def _permit(flight: Flight, request: Request) -> None:
    if request.method in SAFE_METHODS:
        return
    if flight.agent and flight.agent.read_only:
        raise CallError(
            f"The agent {flight.agent.slug} is read-only, so it cannot send {request.method}.", "forbidden"
        )
    if not flight.may_act:
        raise CallError(f"preprocess may only read: send {request.method} from the handler.", "forbidden")


async def _api(flight: Flight, request: Request) -> Response:
    _permit(flight, request)
    return _response(
        await send_to_toolkit(flight, replace(request, url=toolkit_url(flight.toolkit, request.url)))
    )


async def _http(flight: Flight, request: Request) -> Response:
    _permit(flight, request)
    agent = flight.agent
    domains = agent.allowed_domains if agent else flight.catalog.settings.allowed_domains
    if not domains:
        raise CallError(
            "No domain is allowed. The owner can list some under `allowed_domains`.", "address_refused"
        )
    reach = AddressRule(domains=domains, private_domains=agent.private_domains if agent else True)
    return _response(await send(flight, replace(request, url=quote(request.url, safe=punctuation)), reach))


async def _call(flight: Flight, slug: str, arguments: Json | None) -> Result:
    call = flight.call
    if call.depth >= MAX_CALL_DEPTH:
        raise CallError(f"Tools may call tools at most {MAX_CALL_DEPTH} deep.")
    other = flight.catalog.view(flight.agent, call.user_id).get(slug.lower())
    if other and not other.read_only and not flight.may_act:
        raise CallError(f"preprocess may only read: call {other.slug} from the handler.", "forbidden")
    is_sibling = other is not None and other.toolkit == flight.tool.toolkit
    inner = call.inner(slug, arguments, flight.log_id, same_toolkit=is_sibling)
    # Code at a pinned version calls its own toolkit at that version.
    return await flight.run(replace(inner, version=flight.tool.version or None) if is_sibling else inner)


def _passages(flight: Flight, query: str, base: str | None, limit: int) -> list[Json]:
    from toolcrib.search.knowledge import Knowledge

    prefix = f"knowledge/{base}/" if base else "knowledge/"
    files = {path: digest for path, digest in flight.toolkit.files.items() if path.startswith(prefix)}
    read = flight.catalog.read_blob
    knowledge: Knowledge = flight.memo(
        prefix, lambda: Knowledge({p.removeprefix("knowledge/"): read(d).decode() for p, d in files.items()})
    )
    return knowledge.find(query, limit)


def context_for(flight: Flight) -> Context:
    loop, loop_thread = asyncio.get_running_loop(), threading.get_ident()
    agent, settings, report = flight.agent, flight.catalog.settings, flight.call.progress

    def wait(work: Coroutine[Any, Any, Any]) -> Any:
        """Async code runs on the loop and awaits. Plain code runs in a thread, and blocks."""
        return (
            work
            if threading.get_ident() == loop_thread
            else asyncio.run_coroutine_threadsafe(work, loop).result()
        )

    def progress(text: str = "", done: float | None = None, total: float | None = None) -> None:
        if report:
            loop.call_soon_threadsafe(report, flight.masker.text(str(text)), done, total)

    return Context(
        user_id=flight.call.user_id,
        agent=agent.slug if agent else None,
        options=deepcopy(flight.tool.options),
        secrets=flight.secrets or {},
        deadline=flight.deadline,
        api=Requests(lambda request: wait(_api(flight, request))),
        http=Requests(lambda request: wait(_http(flight, request))),
        files=AllowedFiles(
            flight.services.root or Path.cwd(),
            agent.allowed_paths if agent else settings.allowed_paths,
            shared=settings.shared,
            read_only=bool(agent and agent.read_only) or not flight.may_act,
            max_bytes=settings.max_reply_bytes,
        ),
        knowledge=lambda query, base=None, limit=5: _passages(flight, query, base, limit),
        progress=progress,
        call=lambda slug, arguments=None: wait(_call(flight, slug, arguments)),
    )
