"""Sends one request of a call. No reply leaves here unmasked."""

from collections.abc import Awaitable, Callable
from string import punctuation
from urllib.parse import quote, unquote

from toolcrib.core.addresses import AddressRule
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.replay import request_line
from toolcrib.core.toolkit import Toolkit
from toolcrib.pipeline.credentials import credentials
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.spans import with_trace


def no_server(toolkit: Toolkit) -> CallError:
    advice = "Give it a `base_url` in its file, or import it with --base-url."
    return CallError(f"The toolkit {toolkit.slug} has no server to send this to. {advice}", "address_refused")


def toolkit_url(toolkit: Toolkit, endpoint: str) -> str:
    """A full URL as it is, or a path under the toolkit's base URL."""
    endpoint = quote(endpoint, safe=punctuation)
    if endpoint.lower().startswith(("http://", "https://")):
        return endpoint
    if not toolkit.base_url:
        raise no_server(toolkit)
    if ".." in unquote(endpoint.partition("?")[0]).replace("\\", "/").split("/"):
        raise CallError("A path cannot hold a `..` segment.", "invalid_arguments")
    return f"{toolkit.base_url}/{endpoint.lstrip('/')}"


def shown(flight: Flight, request: Request) -> Request:
    """With a mask wherever the credential goes."""
    return flight.access.shown(request) if flight.access else request


async def exchange(
    flight: Flight, request: Request, logged: Request, transmit: Callable[[], Awaitable[Reply]]
) -> Reply:
    replay, position = flight.call.replay, len(flight.exchanges)
    flight.exchanges.append((logged, None))
    if replay and replay.replaying:
        reply = replay.play(request)
    else:
        reply = await transmit()
        if masker := flight.masker:
            reply = Reply(
                reply.status, masker.data(reply.headers), masker.bytes(reply.body), masker.text(reply.url)
            )
        if replay:
            replay.exchanges.append((masker.text(request_line(request)), reply))
    flight.exchanges[position] = (logged, reply)
    return reply


async def send(flight: Flight, request: Request, reach: AddressRule) -> Reply:
    """With no credential."""
    http = flight.services.http
    return await exchange(
        flight,
        request,
        request,
        lambda: http.send(request, reach, deadline=flight.deadline, masker=flight.masker),
    )


async def send_to_toolkit(flight: Flight, request: Request) -> Reply:
    if flight.access is None:
        await credentials(flight)
    if (access := flight.access) is None:  # a replay answers
        return await send(flight, request, AddressRule())
    return await exchange(
        flight,
        request,
        access.shown(request),
        lambda: access.send(with_trace(request), deadline=flight.deadline),
    )
