"""Writes a request's body."""

import base64
import hashlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from toolcrib.core.complaints import refusal
from toolcrib.core.endpoint import Body, Encoding, Endpoint
from toolcrib.core.media import JSON, MEDIA_TYPE, OCTETS, charset_of, essence, kind_of
from toolcrib.core.tool import Json
from toolcrib.openapi.styles import as_json, as_text, escape, pairs
from toolcrib.openapi.xml_writer import write_xml

_BY_TYPE = Encoding()
_PART_NAME = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\0": "%00", "\\": "\\\\"})


def encode_body(endpoint: Endpoint, body: Body, arguments: Json) -> tuple[str, bytes] | None:
    """The content type and the content, or None where there is nothing to send."""
    value: Any
    if body.argument is None:
        value = {name: arguments[argument] for argument, name in body.fields.items() if argument in arguments}
        if body.open:
            declared = {*body.fields, *body.fields.values(), *(p.argument for p in endpoint.parameters)}
            value |= {name: item for name, item in arguments.items() if name not in declared}
        if not value and not body.required:
            return None
    else:
        value = arguments.get(body.argument)
        if value is None and not (body.required and body.kind == "json" and body.argument in arguments):
            return None

    if body.kind == "json":
        return body.media_type, msgspec.json.encode(value)
    field = body.argument or "body"
    if body.kind == "binary":
        if not _is_file(value):
            raise refusal([((field,), "expected a file: an object with name, mimetype and content_base64")])
        own_type, content = _file(field, value)
        return (own_type or OCTETS) if "*" in body.media_type else body.media_type, content
    if body.kind == "multipart":
        if not isinstance(value, dict):
            raise refusal([((field,), "expected an object with one key for each part")])
        return _multipart(body, value)
    if isinstance(value, str):
        text = value
    elif body.kind == "form" and isinstance(value, dict):
        text = "&".join(map("=".join, _form(body, value)))
    elif body.kind == "xml":
        text = write_xml(value, body.xml, field)
    elif body.kind == "lines":
        text = "".join(as_json(item) + "\n" for item in (value if isinstance(value, list) else [value]))
    else:
        text = as_text(value)
    return _encoded_text(text, body.media_type, field)


def _encoded_text(text: str, media_type: str, field: str) -> tuple[str, bytes]:
    charset = charset_of(media_type)
    if charset is None and media_type.startswith("text/") and not text.isascii():
        media_type += "; charset=utf-8"
    try:
        return media_type, text.encode(charset or "utf-8")
    except LookupError:
        return f"{essence(media_type)}; charset=utf-8", text.encode()
    except UnicodeError:
        raise refusal([((field,), f"contains a character that {charset} cannot encode")]) from None


def _form(body: Body, fields: Json) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        encoding = body.encoding.get(name, _BY_TYPE)
        if value is None:
            continue
        if encoding.style:
            yield from pairs(name, value, encoding.style, encoding.explode, escape)
        else:
            is_json = isinstance(value, dict) or kind_of(encoding.media_type) == "json"
            yield from pairs(name, value, "json" if is_json else "form", True, escape)


def _multipart(body: Body, fields: Json) -> tuple[str, bytes]:
    parts = [
        part
        for name, value in fields.items()
        if value is not None
        for part in _parts(name, value, body.encoding.get(name, _BY_TYPE))
    ]
    # No content can hold its own hash, and the same call gives the same bytes, which a replay relies on.
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    boundary = digest.hexdigest()[:40]
    opening = f"--{boundary}\r\n".encode()
    content = b"".join(
        [*(piece for part in parts for piece in (opening, part, b"\r\n")), f"--{boundary}--\r\n".encode()]
    )
    return f"{essence(body.media_type)}; boundary={boundary}", content


def _parts(name: str, value: Any, encoding: Encoding) -> Iterator[bytes]:
    items = value if isinstance(value, list) else [value]
    if not any(map(_is_file, items)):
        if encoding.style:
            for key, text in pairs(name, value, encoding.style, encoding.explode, str):
                yield _part(key, text.encode())
            return
        if kind_of(encoding.media_type) == "json":
            yield _part(
                name, (value if isinstance(value, str) else as_json(value)).encode(), encoding.media_type
            )
            return
    for item in items:
        if _is_file(item):
            own_type, content = _file(name, item)
            yield _part(
                name, content, own_type or encoding.media_type or OCTETS, as_text(item.get("name")) or name
            )
        elif item is not None:
            media_type = JSON if isinstance(item, dict | list) else encoding.media_type
            yield _part(name, as_text(item).encode(), media_type)


def _part(name: str, content: bytes, media_type: str = "", filename: str = "") -> bytes:
    head = f'Content-Disposition: form-data; name="{name.translate(_PART_NAME)}"'
    if filename:
        head += f'; filename="{filename.translate(_PART_NAME)}"'
    if media_type:
        head += f"\r\nContent-Type: {media_type}"
    return f"{head}\r\n\r\n".encode() + content


def _is_file(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("content_base64"), str)


def _file(field: str, file: Json) -> tuple[str, bytes]:
    media_type = as_text(file.get("mimetype")).strip()
    if media_type and not MEDIA_TYPE.fullmatch(media_type):
        raise refusal([((field, "mimetype"), "expected a media type, such as image/png")])
    # Line breaks, missing padding, the URL-safe alphabet and a data: prefix all have one reading.
    text = "".join(re.sub(r"^data:[^,]{0,200};base64,", "", file["content_base64"]).split()).rstrip("=")
    try:
        return media_type, base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)
    except ValueError:
        raise refusal([((field, "content_base64"), "expected the file's bytes in base64")]) from None
