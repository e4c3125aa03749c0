"""An upstream reply as data."""

import base64
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from toolcrib.core.documents import parse_json
from toolcrib.core.http import Reply
from toolcrib.core.large_json import TooDenseError, encode_json, encoded_pieces, let_go
from toolcrib.core.masking import Masker
from toolcrib.core.media import JSON, OCTETS, charset_of, essence, reply_kind
from toolcrib.core.tool import Json
from toolcrib.shaping.streams import json_or_text, read_events, read_lines

REPLACEMENT = "\ufffd"

_AS_TEXT = "The reply is given as text, and not as data, because {}."
_FILE_KEYS = {"name", "mimetype", "content_base64"}
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_OPENS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*+[{\[]")
_MAY_HOLD_JSON = ("text/plain", "text/html", "text/javascript", "application/javascript")


def read_reply(reply: Reply) -> Any:
    """Parsed JSON, a list of records or events, text, a file object, or None for an empty reply."""
    return read_with_gap(reply)[0]


def read_with_gap(reply: Reply) -> tuple[Any, str | None]:
    """The value, and what it lacks where the reply's bytes were not all text in its charset."""
    body = reply.body
    if not body:
        return None, None
    media_type = reply.headers.get("content-type", "")
    kind = "json" if media_type == JSON else reply_kind(media_type)
    if kind == "unlabelled":
        kind = (
            "json" if not media_type and _OPENS_AS_JSON.match(body) else "text" if _is_text(body) else "file"
        )
    if kind == "file":
        return _file(reply), None
    if kind == "json" and (";" not in media_type or (charset_of(media_type) or "utf-8").lower() == "utf-8"):
        try:
            return parse_json(body), None
        except TooDenseError as error:
            return reply_text(reply), _AS_TEXT.format(error)
        except ValueError:
            pass  # the label is wrong, and the call has already happened: pass on what came
    encoding, text = _decoded(reply)
    try:
        value = _parsed(text, kind, media_type)
    except TooDenseError as error:
        return text, _AS_TEXT.format(error)
    if value is text and kind != "text" and _NOT_TEXT.search(body):
        return _file(reply), None
    return value, _gap(reply, encoding, text)


def as_data(value: Any) -> Json:
    """A result's `data`: an object as it is, nothing as `{}`, a file or any other value under `result`."""
    if isinstance(value, dict) and not is_file(value):
        return value
    return {} if value is None else {"result": value}


def shows_in(gap: str, data: Json) -> bool:
    """Shaping may have left out every character that was lost."""
    return REPLACEMENT not in gap or any(REPLACEMENT.encode() in piece for piece in encoded_pieces(data))


def is_file(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == _FILE_KEYS


def reply_text(reply: Reply) -> str:
    return _decoded(reply)[1]


def masked_reply(reply: Reply, masker: Masker) -> Reply:
    """Data stays data. Where masking its text would not give the masked value, that is written anew as JSON."""
    headers, body, url = (
        masker.data(reply.headers, is_small=True),
        masker.bytes(reply.body),
        masker.text(reply.url),
    )
    if body is reply.body and headers is reply.headers and url is reply.url:  # as on most calls
        return reply
    masked = replace(reply, headers=headers, body=body, url=url)
    if masked.body == reply.body or is_file((values := [read_reply(reply)])[0]):
        return masked
    # Compared as JSON, so that a large reply is not held twice as objects.
    was_text, wanted = isinstance(values[0], str), encode_json(masker.data(values[0]))
    let_go(values)
    values.append(read_reply(masked))
    is_right = (was_text and isinstance(values[0], str)) or encode_json(values[0]) == wanted
    let_go(values)
    return (
        masked if is_right else replace(masked, headers=masked.headers | {"content-type": JSON}, body=wanted)
    )


def _decoded(reply: Reply) -> tuple[str, str]:
    from w3lib.encoding import html_to_unicode

    media_type = reply.headers.get("content-type", "")
    # These formats are UTF-8 unless their label says otherwise, whatever markup they may hold.
    is_utf8 = reply_kind(media_type) in ("json", "lines", "events")
    return html_to_unicode(media_type + "; charset=utf-8" * is_utf8, reply.body)


@contextmanager
def _unless_malformed() -> Iterator[None]:
    try:
        yield
    except TooDenseError:
        raise
    except ValueError:
        pass


def _parsed(text: str, kind: str, media_type: str) -> Any:
    with _unless_malformed():
        if kind == "events":
            return read_events(text)
        if kind == "lines":
            return read_lines(text)
        if kind == "json":
            return parse_json(text) if text.strip() else None
    if kind == "text" and essence(media_type) not in _MAY_HOLD_JSON:
        return text
    if (value := json_or_text(text)) is text and text.lstrip().startswith("{"):
        with _unless_malformed():
            return read_lines(text)
    return value


def _gap(reply: Reply, encoding: str, text: str) -> str | None:
    from w3lib.encoding import resolve_encoding

    named = charset_of(reply.headers.get("content-type", ""))
    if named and not resolve_encoding(named) and (encoding != "utf-8" or "\0" in text):
        return (
            f"The reply's charset {named} is not known. It was read as {encoding}, so letters may be wrong."
        )
    if text.count(REPLACEMENT) > reply.body.count(REPLACEMENT.encode()):
        return f"Some bytes of the reply are not valid in its encoding, {encoding}. {REPLACEMENT} stands for them."
    return None


def _file(reply: Reply) -> Json:
    media_type = essence(reply.headers.get("content-type", "")) or OCTETS
    content = base64.b64encode(reply.body).decode()
    return {"name": _file_name(reply), "mimetype": media_type, "content_base64": content}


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
