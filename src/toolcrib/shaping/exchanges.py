"""Requests and replies as people and models read them."""

from base64 import b64encode
from http import HTTPStatus

from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.media import OCTETS, reply_kind
from toolcrib.core.tool import Json
from toolcrib.shaping.cap import cap_text
from toolcrib.shaping.reply import is_file, read_reply, read_with_gap, reply_text

SHOWN_BODY_BYTES = 65536
EXCERPT_CHARACTERS = 300
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def shown_request(request: Request) -> Json:
    body = None if request.body is None else cap_text(request.body.decode(errors="replace"), SHOWN_BODY_BYTES)
    return {"method": request.method, "url": request.url, "headers": request.headers, "body": body}


def shown_reply(reply: Reply) -> Json:
    return {
        "status": reply.status,
        "headers": reply.headers,
        "body": read_reply(reply),
        "bytes": len(reply.body),
    }


def upstream_failure(reply: Reply, *, with_body: bool = True, error_from: str | None = None) -> CallError:
    value, excerpt = read_reply(reply), ""
    if error_from:
        from toolcrib.shaping.failures import message_in

        excerpt = message_in(value, error_from)
    if with_body and not excerpt and value is not None and not is_file(value):
        excerpt = " ".join(reply_text(reply)[: EXCERPT_CHARACTERS * 4].split())[:EXCERPT_CHARACTERS]
    message = (
        f"The API answered {reply.status}{_PHRASES.get(reply.status, '')}{f': {excerpt}' if excerpt else '.'}"
    )
    return CallError(message, "upstream_error", {"status_code": reply.status, "body": value})


def proxy_data(reply: Reply, masker: Masker) -> Json:
    """`status`, `headers`, `data` and `binary_data`, masked. Cookies are credentials, and are dropped.

    Only JSON is parsed, and text that cannot be decoded whole is given as its bytes.
    """
    headers = {name: value for name, value in reply.headers.items() if name != "set-cookie"}
    media_type = headers.get("content-type", "")
    (data, gap), binary = read_with_gap(reply), None
    if gap or is_file(data):
        data, content = None, masker.bytes(reply.body)
        binary = {
            "content_type": masker.text(media_type) or OCTETS,
            "size": len(content),
            "base64": b64encode(content).decode(),
        }
    elif reply.body and reply_kind(media_type) != "json":
        data = reply_text(reply)
    return {
        "status": reply.status,
        "headers": masker.data(headers),
        "data": masker.data(data),
        "binary_data": binary,
    }
