"""The functions that Toolcrib adds to JMESPath, for what many APIs encode: base64, mail and HTML."""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import Any

from jmespath.functions import Functions, signature

from toolcrib.core.media import charset_of
from toolcrib.core.tool import Json
from toolcrib.shaping.allowance import require

_TEXT: Any = {"types": ["string", "null"]}
_STRING: Any = {"types": ["string"]}
_OBJECT: Any = {"types": ["object", "null"]}
_ARRAY: Any = {"types": ["array", "null"]}
_ANY: Any = {"types": []}
_UNSEEN = re.compile(
    r"<(style|script|head)\b(?>[^<]++|<(?!/\1))*+(?:</\1[^<>]*+>)?|<!--(?>[^-]++|-(?!->))*+(?:-->)?", re.I
)
_LINK = re.compile(r"""<a\s[^<>]{0,500}?href=["'](https?://[^"'<>]{1,500})["'][^<>]*+>([^<]*+)""", re.I)
_BREAK = re.compile(r"<(?:br|/p|/div|/tr|/li|/h[1-6])\b[^<>]*+>", re.I)
_MAIL_HEADERS = ("from", "to", "cc", "bcc", "reply_to", "subject", "in_reply_to", "references")
_LONGEST_HEADER = 10_000


def _decoded(text: str, charset: str = "utf-8") -> str | None:
    """None for what is not text. Both alphabets are read, with or without padding."""
    try:
        content = base64.b64decode(f"{text}==", altchars=b"-_")
        return None if b"\0" in content else content.decode(charset)
    except (binascii.Error, ValueError, LookupError):
        return None


def _without_tags(page: str) -> str:
    from html import unescape

    page = _LINK.sub(r"\2 (\1)", " ".join(_UNSEEN.sub("", page).split()))
    page = re.sub(r"<[^<>]*+>", "", re.sub(r"(?i)</t[dh]>", " ", _BREAK.sub("\n", page)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in unescape(page).split("\n"))))


def _parts(part: Any) -> Iterator[Json]:
    if isinstance(part, dict):
        yield part
        for inner in part.get("parts") or ():
            yield from _parts(inner)


def _part_text(part: Json) -> str | None:
    match part:
        case {"body": {"data": str(data)}} if not part.get("filename"):
            headers = (each for each in part.get("headers") or () if isinstance(each, dict))
            label = next(
                (h.get("value") for h in headers if str(h.get("name")).lower() == "content-type"), ""
            )
            return _decoded(data) or _decoded(data, charset_of(str(label)) or "latin-1")
    return None


class MoreFunctions(Functions):
    """Each gives null for null, so that an optional argument or field needs no guard."""

    @signature(_TEXT)
    def _func_base64(self, text: str | None) -> str | None:
        return None if text is None else base64.b64encode(text.encode()).decode()

    @signature(_TEXT)
    def _func_from_base64(self, text: str | None) -> str | None:
        return None if text is None else _decoded(text)

    @signature(_TEXT)
    def _func_lower(self, text: str | None) -> str | None:
        return text and text.lower()

    @signature(_TEXT, _STRING)
    def _func_split(self, text: str | None, separator: str) -> list[str] | None:
        require(16 * (text or "").count(separator))
        return None if text is None else text.split(separator)

    @signature(_TEXT)
    def _func_quote(self, text: str | None) -> str | None:
        """A string literal of a query language such as SOQL or Drive's, which the text cannot end."""
        if text is None:
            return None
        return "'" + re.sub(r"['\\]", r"\\\g<0>", text).replace("\n", "\\n").replace("\r", "\\r") + "'"

    @signature(_TEXT, _STRING)
    def _func_escape(self, text: str | None, characters: str) -> str | None:
        """With a backslash before each of these characters, and before each quote and backslash."""
        return text and text.translate({ord(each): f"\\{each}" for each in f"{characters}'\\"})

    @signature(_TEXT)
    def _func_html_text(self, page: str | None) -> str | None:
        return page and _without_tags(page)

    @signature(_OBJECT)
    def _func_items(self, value: Json | None) -> list[list[Any]] | None:
        return None if value is None else [[key, member] for key, member in value.items()]

    @signature(_ARRAY)
    def _func_from_items(self, pairs: list[Any] | None) -> Json | None:
        return None if pairs is None else {str(key): member for key, member in pairs}

    @signature(_ANY)
    def _func_compact(self, value: Any) -> Any:
        """Without the members that are null or empty, at any depth. A list keeps its positions."""
        if isinstance(value, list):
            return [self._func_compact(item) for item in value]
        if not isinstance(value, dict):
            return value
        members = ((key, self._func_compact(member)) for key, member in value.items())
        return {key: member for key, member in members if member not in (None, "", [], {})}

    @signature({"types": ["object"]})
    def _func_mail(self, fields: Json) -> str:
        """An RFC 5322 message in URL-safe base64. The library refuses a line break in a header."""
        from email.message import EmailMessage
        from email.policy import SMTP

        if unknown := fields.keys() - {*_MAIL_HEADERS, "body", "html"}:
            raise ValueError(f"mail() has no field {min(unknown)}")
        message = EmailMessage(SMTP.clone(max_line_length=998, cte_type="7bit"))
        for name in (name for name in _MAIL_HEADERS if fields.get(name)):
            text = ", ".join(fields[name]) if isinstance(fields[name], list) else str(fields[name])
            if len(text) > _LONGEST_HEADER or len(f"{text}.".splitlines()) > 1:
                raise ValueError(f"`{name}` must be one line of up to {_LONGEST_HEADER:,} characters")
            try:
                message[name.replace("_", "-").title()] = text
            except (AttributeError, IndexError):  # what its address parser raises on some broken addresses
                raise ValueError(f"`{name}` is not a list of mail addresses") from None
        message.set_content(str(fields.get("body") or ""), "html" if fields.get("html") else "plain")
        return base64.urlsafe_b64encode(message.as_bytes()).decode()

    @signature(_OBJECT)
    def _func_mail_parts(self, payload: Json | None) -> list[Json]:
        return list(_parts(payload))

    @signature(_OBJECT)
    def _func_mail_text(self, payload: Json | None) -> str | None:
        """Of a tree of MIME parts as Gmail gives it: the plain text, or else the HTML's text."""
        for kind in ("text/plain", "text/html"):
            for part in _parts(payload):
                if part.get("mimeType") == kind and (text := (_part_text(part) or "").strip()):
                    return _without_tags(text) if kind == "text/html" else text.replace("\r\n", "\n")
        return None
