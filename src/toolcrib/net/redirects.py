"""Which request follows a redirect. Pure."""

from string import punctuation
from urllib.parse import quote, urljoin

from toolcrib.core.addresses import split_origin
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import Masker

REDIRECTS = frozenset({301, 302, 303, 307, 308})
MAX_REDIRECTS = 10


def follow(request: Request, origin: str, reply: Reply, masker: Masker | None) -> Request | None:
    """The next request, or None where the redirect itself is the reply."""
    reading = request.method in ("GET", "HEAD")
    # A write that has moved was not carried out, and a GET in its place would report a false success.
    if "location" not in reply.headers or (reply.status == 301 and not reading):
        return None
    try:
        location = quote(reply.headers["location"].strip(), safe=punctuation.replace("\\", ""))
        new_origin, target = split_origin(urljoin(reply.url, location).partition("#")[0])
    except ValueError as error:
        raise CallError(f"{origin} redirects to an unusable address: {error}.", "address_refused") from None

    method, headers, body = request.method, request.headers, request.body
    if reply.status in (302, 303) and not reading:
        method, body = "GET", None
        headers = {name: value for name, value in headers.items() if not name.lower().startswith("content-")}
    if new_origin == origin:
        return Request(method, origin + target, headers, body)

    if method not in ("GET", "HEAD") or body:
        raise CallError(
            f"{origin} redirects this {method} to {new_origin}. A write, or a request with a body, is never "
            "redirected to another origin. If the API has moved, change the toolkit's base_url.",
            "address_refused",
        )
    if masker:  # servers copy the query into the new address, and an API key with it
        path, _, query = target.partition("?")
        query = "&".join(pair for pair in query.split("&") if masker.text(pair) == pair)
        target = f"{path}?{query}" if query else path
        if masker.text(target) != target:
            message = f"{origin} redirects to another origin with a credential in the address."
            raise CallError(message, "address_refused")
    return Request(method, new_origin + target)
