"""An upstream reply as data."""

import base64
import codecs
import json
import posixpath
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from toolcrib.core.documents import parse_json, whole_characters
from toolcrib.core.http import Reply
from toolcrib.core.media import JSON, OCTETS, charset_of, essence, kind_of
from toolcrib.core.tool import Json

_FILE_KEYS = {"name", "mimetype", "content_base64"}
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,80}encoding=["']([\w-]{1,40})""")


def read_reply(reply: Reply) -> Any:
    """Parsed JSON, text, a file object, or None for an empty reply."""
    if not reply.body:
        return None
    media_type = reply.headers.get("content-type", "")
    kind = "json" if media_type == JSON else kind_of(media_type)
    if kind == "json" or (not media_type and reply.body.lstrip()[:1] in (b"{", b"[")):
        charset = charset_of(media_type) if ";" in media_type else None
        try:
            return parse_json(reply.body if (charset or "utf-8").lower() == "utf-8" else reply_text(reply))
        except ValueError:
            pass  # the label is wrong, and the call has already happened: pass on what came
    if kind in ("binary", "multipart") and not charset_of(media_type):
        is_text = not media_type and _is_text(reply.body)
    else:
        is_text = kind != "json" or _is_text(reply.body)
    if is_text:
        text = reply_text(reply)
        return text if kind != "json" or text.strip() else None
    content = base64.b64encode(reply.body).decode()
    return {"name": _file_name(reply), "mimetype": essence(media_type) or OCTETS, "content_base64": content}


def as_data(value: Any) -> Json:
    """A result's `data`: an object as it is, nothing as `{}`, a file or any other value under `result`."""
    if isinstance(value, dict) and value.keys() != _FILE_KEYS:
        return value
    return {} if value is None else {"result": value}


def reply_text(reply: Reply) -> str:
    body = reply.body
    declared = _XML_ENCODING.match(body)
    charset = charset_of(reply.headers.get("content-type", "")) or (declared and declared[1].decode())
    if not charset or body.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        charset = json.detect_encoding(body)
    try:
        return whole_characters(body.decode(charset, "replace"))
    except (LookupError, ValueError):
        return body.decode("utf-8", "replace")


def _is_text(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return not _NOT_TEXT.search(body)


def _file_name(reply: Reply) -> str:
    from email.message import Message

    message = Message()
    disposition = reply.headers.get("content-disposition", "")
    message["content-disposition"] = disposition
    extended = re.search(r"filename\*\s*=\s*utf-8'[^']*'([^;\s]+)", disposition, re.IGNORECASE)
    name = unquote(extended[1]) if extended else message.get_filename() or unquote(urlsplit(reply.url).path)
    # Callers save files under this name, so it must not lead anywhere.
    name = posixpath.basename(name.replace("\\", "/").replace(":", "_"))
    return "".join(char for char in name if char.isprintable()).strip(". ")[-200:] or "file"
