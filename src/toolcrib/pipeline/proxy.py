"""A proxy call is a tool made for the occasion, so it meets the same rules and leaves the same record."""

import asyncio

from toolcrib.core.call import Proxied
from toolcrib.core.errors import CallError, NotFoundError
from toolcrib.core.http import SAFE_METHODS, Request
from toolcrib.core.tool import PROXY, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.pipeline.exchange import send_to_toolkit
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.proxy_request import authorize_proxy, proxy_data, proxy_request
from toolcrib.pipeline.resolve import begin
from toolcrib.pipeline.run import upstream_failure
from toolcrib.pipeline.trace import shown_request


def _toolkit(flight: Flight, name: str) -> Toolkit:
    agent, scope = flight.agent, flight.call.scope
    if (agent and name.lower() not in agent.proxy) or (scope and not scope.has_whole(name.lower())):
        raise CallError(f"This caller has no `proxy:` grant on {name[:80]}.", "forbidden")
    try:
        return flight.catalog.toolkit(name, flight.call.user_id)
    except NotFoundError as error:
        raise CallError(str(error), "unknown_tool") from None


async def _toolkit_of_account(flight: Flight) -> str:
    call, accounts = flight.call, flight.services.keeper.accounts
    try:
        account = await asyncio.to_thread(accounts.get, call.connected_account_id or "", call.user_id)
    except NotFoundError as error:
        raise CallError(str(error), "not_connected") from None
    return (account.toolkit or account.name).rpartition("/")[2]


async def resolve_proxy(flight: Flight, asked: Proxied) -> Request:
    toolkit = _toolkit(flight, asked.toolkit or await _toolkit_of_account(flight))
    is_safe = asked.method.upper() in SAFE_METHODS
    begin(
        flight,
        Tool(
            slug=PROXY, toolkit=toolkit.slug, owner=toolkit.owner, version=toolkit.version, read_only=is_safe
        ),
    )
    request = proxy_request(
        toolkit, asked.endpoint, asked.method, headers=asked.headers, query=asked.query, body=asked.body
    )
    flight.arguments = shown_request(request)
    authorize_proxy(flight.agent, toolkit, request)
    return request


async def run_proxy(flight: Flight, request: Request) -> None:
    flight.may_act = True
    flight.reply = reply = await send_to_toolkit(flight, request)
    flight.value = proxy_data(reply, flight.masker)
    if not reply.ok:
        raise CallError(str(upstream_failure(reply)), "upstream_error", flight.value)
