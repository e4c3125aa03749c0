"""run: the tool's requests with their pages, then its code."""

import asyncio
from copy import deepcopy
from http import HTTPStatus
from typing import Any

from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.tool import ONLY_REQUEST
from toolcrib.openapi.request import build_request
from toolcrib.pipeline.code import call_function, call_hook, take_returned
from toolcrib.pipeline.exchange import no_server, send_to_toolkit, shown
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.mcp import mcp_request, run_mcp
from toolcrib.pipeline.pages import read_pages
from toolcrib.pipeline.trace import shown_request
from toolcrib.shaping.reply import read_reply, reply_text

EXCERPT_CHARACTERS = 300
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def _request(flight: Flight, endpoint: Endpoint) -> Request:
    if not endpoint.server:
        raise no_server(flight.toolkit)
    return build_request(endpoint, flight.arguments)


def upstream_failure(reply: Reply, *, with_body: bool = True) -> CallError:
    value = read_reply(reply)
    body = (
        ""
        if isinstance(value, dict) and "content_base64" in value
        else reply_text(reply)[: EXCERPT_CHARACTERS * 4]
    )
    excerpt = " ".join(body.split())[:EXCERPT_CHARACTERS] if with_body else ""
    message = (
        f"The API answered {reply.status}{_PHRASES.get(reply.status, '')}{f': {excerpt}' if excerpt else '.'}"
    )
    return CallError(message, "upstream_error", {"status_code": reply.status, "body": value})


async def _ask(flight: Flight, endpoint: Endpoint, request: Request) -> Any:
    reply = await send_to_toolkit(flight, request)
    if flight.reply is None or flight.reply.ok:
        flight.reply = reply
    if not reply.ok:
        # A template decides what the model sees of a reply, of an error too.
        raise upstream_failure(reply, with_body=not flight.tool.template)
    if flight.tool.paginate:
        return await read_pages(flight, endpoint, flight.tool.paginate, request, reply)
    return read_reply(reply)


async def _ask_all(flight: Flight) -> Any:
    api = flight.tool.api
    if endpoint := api.get(ONLY_REQUEST):
        return await _ask(flight, endpoint, _request(flight, endpoint))
    # All are built before any is sent, and each runs to its end: one cut short might have acted unseen.
    requests = {name: _request(flight, endpoint) for name, endpoint in api.items()}
    outcomes = await asyncio.gather(
        *(_ask(flight, api[n], r) for n, r in requests.items()), return_exceptions=True
    )
    for name, outcome in zip(api, outcomes, strict=True):
        if isinstance(outcome, CallError):
            raise CallError(f"{name}: {outcome}", outcome.code, outcome.data)
        if isinstance(outcome, BaseException):
            raise outcome
    return dict(zip(api, outcomes, strict=True))


def _announce(flight: Flight) -> None:
    from toolcrib.shaping.template import Template

    messages = flight.tool.status_messages
    for template in flight.memo("status", lambda: [Template(message) for message in messages]):
        try:
            text = template.render({"args": flight.arguments})
        except CallError:
            continue  # a status message is not worth a call
        if flight.call.progress:
            flight.call.progress(flight.masker.text(text), None, None)


def rehearse(flight: Flight, proxied: Request | None) -> None:
    """A dry run is the real path, stopped before anything is sent."""
    requests = [proxied] if proxied else [_request(flight, endpoint) for endpoint in flight.tool.api.values()]
    if flight.tool.mcp:
        requests = [mcp_request(flight)]
    flight.value = {
        "dry_run": True,
        "arguments": flight.arguments,
        "requests": [shown_request(shown(flight, request)) for request in requests],
    }


async def run(flight: Flight) -> None:
    tool = flight.tool
    flight.may_act = True
    if tool.status_messages and flight.call.progress:
        _announce(flight)
    if tool.function:
        take_returned(flight, await call_function(flight, tool.function))
        return
    if tool.mcp:
        await run_mcp(flight, tool.mcp)
    else:
        flight.value = await _ask_all(flight)
    if tool.handler:
        take_returned(flight, await call_hook(flight, tool.handler, flight.value, deepcopy(flight.arguments)))
