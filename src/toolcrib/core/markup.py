"""Descriptions that were written as HTML, as the plain text or Markdown that a model reads best."""

import html
import re

_BLOCKS = "p|div|ul|ol|dl|table|blockquote|pre|h[1-6]|details|section|note|important|fullname"
_LINES = "br|hr|tr|dt|dd|summary"
_INLINE = "a|b|i|u|em|strong|span|sub|sup|small|font|img|thead|tbody|td|th|li|code|tt|kbd"
_NAMES = f"{_BLOCKS}|{_LINES}|{_INLINE}"
# `<name>` alone may be a placeholder, or a tag that the text speaks of. An end tag or a line break is markup.
_SIGN = re.compile(rf"</(?:{_NAMES})>|<br ?/?>", re.IGNORECASE)
_CODE = r"```.*?```|`[^`\n]*`"
_PIECE = re.compile(rf"{_CODE}|<(/?)([a-z][\w-]*)(\s[^<>]{{0,1000}})?/?>|&#?\w{{1,10}};", re.I | re.S)
_CLOSED = re.compile(r"</([\w-]+)>")
_QUOTED = re.compile(_CODE, re.S)
_ADDRESS = re.compile(r"""href=["'](https?://[^"']+)""")
_KNOWN, _BLOCK, _LINE = (frozenset(names.split("|")) for names in (_NAMES, _BLOCKS, _LINES))


def may_hold_html(encoded: bytes) -> bool:
    return b"</" in encoded or b"<br" in encoded or b"<BR" in encoded


def without_html(text: str) -> str:
    """Code in backticks stays as it is, and so does a text with no sign of markup."""
    if "<" not in text or not _SIGN.search(_QUOTED.sub("", text)):
        return text
    tags = _KNOWN | {name.lower() for name in _CLOSED.findall(text)}
    links: list[str] = []

    def plain(piece: re.Match[str]) -> str:
        is_end, name = piece[1], (piece[2] or "").lower()
        if name not in tags:
            return html.unescape(piece[0]) if piece[0].startswith("&") else piece[0]
        if name == "a" and is_end:
            return links.pop() if links else ""
        if name == "a":
            links.append(f" ({address[1]})" if (address := _ADDRESS.search(piece[3] or "")) else "")
        if name in ("code", "tt", "kbd"):
            return "`"
        if name in ("li", "td", "th"):
            return "" if is_end else "\n- " if name == "li" else " "
        return "\n\n" if name in _BLOCK else "\n" if name in _LINE else ""

    lines = "\n".join(line.rstrip() for line in _PIECE.sub(plain, text).splitlines())
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"\n\n+(?=- )", "\n", lines)).strip()
