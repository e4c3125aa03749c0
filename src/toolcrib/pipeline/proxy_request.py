"""A proxy call: who may make one, its request, and its result. Pure."""

from base64 import b64encode
from collections.abc import Mapping
from string import punctuation
from typing import Any
from urllib.parse import quote, unquote

import msgspec

from toolcrib.core.agent import Agent
from toolcrib.core.context import with_query
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, ToolcribError
from toolcrib.core.http import CONTROL, SAFE_METHODS, Reply, Request, is_free_header, merge_headers
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")

# With these, many servers carry out another method than the one that was granted.
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")


def authorize_proxy(agent: Agent | None, toolkit: Toolkit, request: Request) -> None:
    if agent is None:
        return
    granted = [method.upper() for method in agent.proxy.get(toolkit.slug, ())] if agent.enabled else []
    if request.method not in granted and "*" not in granted:
        message = f"The agent {agent.slug} has no `proxy:` grant for {request.method} on {toolkit.slug}."
        raise CallError(message, "forbidden")
    if agent.read_only and request.method not in SAFE_METHODS:
        raise CallError(f"The agent {agent.slug} is read-only.", "forbidden")
    names = [unquote(pair.partition("=")[0]) for pair in request.url.partition("?")[2].split("&")]
    if "_method" in names or any(name.lower() in _OVERRIDES for name in request.headers):
        raise CallError("An agent's proxy call cannot override its method.", "forbidden")


def proxy_request(
    toolkit: Toolkit,
    endpoint: str,
    method: str = "GET",
    *,
    headers: Mapping[str, Any] | None = None,
    query: Mapping[str, Any] | None = None,
    body: Any = None,
) -> Request:
    """Bytes and text are sent as they are, and any other body as JSON. The origin is checked on sending."""
    if method.upper() not in METHODS:
        raise CallError(f"The method must be one of {', '.join(METHODS)}.", "invalid_arguments")
    url = quote(endpoint.strip().partition("#")[0], safe=punctuation, errors="replace")
    path = unquote(unquote(url.partition("?")[0])).replace("\\", "/")
    if any(segment.partition(";")[0] == ".." for segment in path.split("/")):
        raise CallError("An endpoint cannot hold a `..` segment.", "invalid_arguments")
    if not url.lower().startswith(("http://", "https://")):
        if not toolkit.base_url:
            raise CallError(
                f"The toolkit {toolkit.slug} has no base_url: give a full URL.", "invalid_arguments"
            )
        url = f"{toolkit.base_url.rstrip('/')}/{url.lstrip('/')}"
    labels = {name: str(value) for name, value in (headers or {}).items()}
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
    return Request(method.upper(), with_query(url, query), labels, body)


def proxy_data(reply: Reply, masker: Masker) -> Json:
    """`status`, `headers`, `data` and `binary_data`, masked. Cookies are credentials, and are dropped."""
    headers = {name: value for name, value in reply.headers.items() if name != "set-cookie"}
    media_type = headers.get("content-type", "")
    data, binary = None, None
    if reply.body:
        charset = media_type.lower().partition("charset=")[2].partition(";")[0].strip('" ')
        textual = (
            not media_type or charset or any(sign in media_type for sign in ("text/", "json", "+xml", "/xml"))
        )
        try:
            data = reply.body.decode(charset or "utf-8").removeprefix("\ufeff") if textual else None
        except (ValueError, LookupError):
            data = None
        if data is None:
            content = masker.bytes(reply.body)
            binary = {
                "content_type": masker.text(media_type) or "application/octet-stream",
                "size": len(content),
                "base64": b64encode(content).decode(),
            }
        elif "json" in media_type:
            try:
                data = parse_json(data)
            except (ValueError, ToolcribError):
                data = str(data)
    return {
        "status": reply.status,
        "headers": masker.data(headers),
        "data": masker.data(data),
        "binary_data": binary,
    }
