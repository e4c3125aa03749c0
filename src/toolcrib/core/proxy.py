"""A raw request to a toolkit, as `proxy` and `ctx.api` make one."""

from string import punctuation
from urllib.parse import quote, unquote

import msgspec

from toolcrib.core.call import Proxied
from toolcrib.core.context import with_query
from toolcrib.core.errors import CallError
from toolcrib.core.http import CONTROL, Request, is_free_header, merge_headers
from toolcrib.core.toolkit import Toolkit

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


def toolkit_url(toolkit: Toolkit, endpoint: str) -> str:
    """A full URL as it is, or a path under the toolkit's base URL. The origin is checked on sending."""
    url = quote(endpoint.strip().partition("#")[0], safe=punctuation, errors="replace")
    path = unquote(unquote(url.partition("?")[0])).replace("\\", "/")
    if any(segment.partition(";")[0] == ".." for segment in path.split("/")):
        raise CallError("An endpoint cannot contain a `..` segment.", "invalid_arguments")
    if url.lower().startswith(("http://", "https://")):
        return url
    if not toolkit.base_url:
        raise CallError(f"The toolkit {toolkit.slug} has no base_url: give a full URL.", "invalid_arguments")
    return f"{toolkit.base_url.rstrip('/')}/{url.lstrip('/')}"


def proxy_request(toolkit: Toolkit, asked: Proxied) -> Request:
    """Bytes and text are sent as they are, and any other body as JSON."""
    if asked.method.upper() not in METHODS:
        raise CallError(f"The method must be one of {', '.join(METHODS)}.", "invalid_arguments")
    url, body = toolkit_url(toolkit, asked.endpoint), asked.body
    labels = {name: str(value) for name, value in (asked.headers or {}).items()}
    for name, value in labels.items():
        if not is_free_header(name) or CONTROL.search(value):
            raise CallError(
                f"The header {name[:100]!r} cannot be set, or is not one line.", "invalid_arguments"
            )
    if body is not None:
        if isinstance(body, bytes):
            media_type = "application/octet-stream"
        elif isinstance(body, str):
            media_type, body = "text/plain; charset=utf-8", body.encode("utf-8", "replace")
        else:
            media_type, body = "application/json", msgspec.json.encode(body)
        labels = merge_headers({"Content-Type": media_type}, labels)
    return Request(asked.method.upper(), with_query(url, asked.query), labels, body)
