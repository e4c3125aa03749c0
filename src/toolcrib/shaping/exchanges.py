"""Requests and replies as people and models read them."""

from base64 import b64encode
from http import HTTPStatus

from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError, ToolcribError
from toolcrib.core.http import Reply, Request
from toolcrib.core.masking import Masker
from toolcrib.core.tool import Json
from toolcrib.shaping.cap import cap_text
from toolcrib.shaping.reply import read_reply, reply_text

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
