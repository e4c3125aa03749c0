"""Sends one request of a call. No reply leaves here unmasked."""

from string import punctuation
from urllib.parse import quote, unquote

from toolcrib.core.addresses import Reach
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.tape import request_line
from toolcrib.core.toolkit import Toolkit
from toolcrib.pipeline.credentials import credentials, with_credential
from toolcrib.pipeline.flight import Flight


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


def _masked(reply: Reply, masker: Masker) -> Reply:
    return Reply(reply.status, masker.data(reply.headers), masker.bytes(reply.body), masker.text(reply.url))


async def send(flight: Flight, request: Request, reach: Reach, sent: Request | None = None) -> Reply:
    """`sent` is `request` with the credential added. A tape never sees that."""
    sent, tape, position = sent or request, flight.call.tape, len(flight.exchanges)
    flight.exchanges.append((sent, None))
    if tape and tape.replaying:
        reply = tape.play(request)
    else:
        reply = await flight.services.http.send(sent, reach, deadline=flight.deadline, masker=flight.masker)
        if flight.masker:
            reply = _masked(reply, flight.masker)
        if tape:
            tape.exchanges.append((flight.masker.text(request_line(request)), reply))
    flight.exchanges[position] = (sent, reply)
    return reply


async def send_to_toolkit(flight: Flight, request: Request) -> Reply:
    await credentials(flight)
    reach = Reach(flight.toolkit.origins, flight.toolkit.private_origins)
    return await send(flight, request, reach, with_credential(flight, request))
