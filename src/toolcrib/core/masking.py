"""Finding credentials in what comes back, however the upstream spelled them.

Every spelling of a value keeps its runs of ASCII letters and digits. So the longest run of the value, and
of each of its base64 forms, is a needle: a text with no needle is clean, which a few substring searches
settle. Only a text with a needle pays for the pattern, and the pattern is compiled only then.
"""

import builtins
import io
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cached_property, lru_cache
from operator import is_
from typing import Any

import msgspec

from toolcrib.core.large_json import encoded_pieces

MASK = "***"
SHORTEST = 4  # "1" or "eu" is no secret, and masking it would wreck every result
SHORTEST_INSIDE_WORDS = 8  # a shorter value is masked only where it stands alone

_WINDOW = 32768
_LONGEST_SPELLING = 32  # of one character, as when each of its four bytes is URL-encoded twice
_RUN = re.compile(r"[A-Za-z0-9]+")
_ALIASES = {
    " ": r"\+|%2[Bb]",
    "\n": r"\\+n",
    "\r": r"\\+r",
    "\t": r"\\+t",
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "'": "&apos;",
}
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt]))"
_encode = msgspec.json.Encoder().encode


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _character(char: str) -> str:
    """One character: as it is, URL-encoded once or twice, JSON-escaped, or as an HTML entity."""
    if char.isascii() and char.isalnum():
        return char
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escapes = (
        "".join(f"%(?:25)?{byte:02x}" for byte in _utf8(char)),
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        f"&#0*{ord(char)};|&#x0*{ord(char):x};",
    )
    spellings = [f"(?i:{'|'.join(escapes)})", r"\\{0,7}" * (char in '"/\\') + re.escape(char)]
    if not char.isascii():
        spellings.append(re.escape(_utf8(char).decode("latin-1")))  # how bytes are searched
    if char in _ALIASES:
        spellings.append(_ALIASES[char])
    return f"(?:{'|'.join(spellings)})"


def _base64_cores(value: str) -> list[str]:
    """At each of the three alignments, the base64 characters that depend on the value alone."""
    raw = _utf8(value)
    if len(raw) < SHORTEST_INSIDE_WORDS:
        return [b64encode(raw).decode().rstrip("=")]
    return [
        b64encode(bytes(shift) + raw).decode()[(0, 2, 3)[shift] : (shift + len(raw)) * 4 // 3]
        for shift in range(3)
    ]


def _base64_pattern(core: str) -> str:
    either = {"+": f"(?:-|{_character('+')})", "/": f"(?:_|{_character('/')})"}
    # The character after the core still holds some bits of the value.
    return "".join(either.get(char, char) for char in core) + r"[A-Za-z0-9+/_-]?(?:=|%3[Dd]){0,2}"


class _Finder:
    def __init__(self, values: frozenset[str]) -> None:
        self.values = sorted(values, key=lambda value: (-len(value), value))
        forms = [form for value in self.values for form in (value, *_base64_cores(value))]
        self.needles = tuple({max(_RUN.findall(form), key=len, default="") for form in forms})
        self.byte_needles = tuple(needle.encode() for needle in self.needles)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        choices = []
        for value in self.values:
            plain = "".join(map(_character, value))
            alone = len(value) < SHORTEST_INSIDE_WORDS
            choices.append(f"{_WORD_START}{plain}(?![A-Za-z0-9])" if alone else plain)
            choices.extend(map(_base64_pattern, _base64_cores(value)))
        return re.compile("|".join(choices))

    def masked(self, text: str) -> str:
        """A long text is searched a window at a time, since a search holds the interpreter's lock."""
        if len(text) <= _WINDOW:
            return self.pattern.sub(MASK, text)
        overlap, done = _LONGEST_SPELLING * (len(self.values[0]) + 1), 0
        masked = io.StringIO()
        for start in range(0, len(text), _WINDOW):
            end = start + _WINDOW
            if all(text.find(needle, start, end + overlap) < 0 for needle in self.needles):
                continue
            for found in self.pattern.finditer(text, max(start, done), end + overlap):
                if found.start() >= end:
                    break
                masked.write(text[done : found.start()] + MASK)
                done = found.end()
        return masked.getvalue() + text[done:] if done else text


@lru_cache(maxsize=2048)
def _finder(values: frozenset[str]) -> _Finder | None:
    kept = frozenset(value for value in map(str.strip, values) if len(value) >= SHORTEST)
    return _Finder(kept) if kept else None


class Masker:
    """Replaces given values with `***`. Whatever holds none of them comes back as the same object."""

    __slots__ = ("_finder", "_values")

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values = frozenset(values)
        self._finder = _finder(self._values)

    def __bool__(self) -> bool:
        return self._finder is not None

    def __repr__(self) -> str:
        return f"Masker({len(self._values)} values)"

    def adding(self, values: Iterable[str]) -> "Masker":
        wider = self._values.union(values)
        return self if len(wider) == len(self._values) else Masker(wider)

    def joined(self, other: "Masker") -> "Masker":
        return self.adding(other._values) if self._values else other

    def text(self, text: str) -> str:
        if self._finder is not None:
            for needle in self._finder.needles:
                if needle in text:
                    return self._finder.masked(text)
        return text

    def bytes(self, content: builtins.bytes) -> builtins.bytes:
        if not self._suspects(content):
            return content
        text = content.decode("latin-1")
        masked = self.text(text)
        return content if masked is text else masked.encode("latin-1")

    def data(self, value: Any, *, is_small: bool = False) -> Any:
        """A JSON value with its strings, keys and numbers masked. Unless it `is_small`, it is searched in pieces."""
        if self._finder is None:
            return value
        try:
            if not (
                self._suspects(_encode(value))
                if is_small
                else any(map(self._suspects, encoded_pieces(value)))
            ):
                return value
        except (TypeError, ValueError):
            pass  # not quite JSON: look at every part
        return self._walk(value)

    def _suspects(self, content: builtins.bytes) -> bool:
        return self._finder is not None and max(map(content.find, self._finder.byte_needles)) >= 0

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return self._walk_object(value)
        if isinstance(value, list | tuple):
            items = [self._walk(item) for item in value]
            return value if type(value) is list and all(map(is_, items, value)) else items
        if isinstance(value, bytes):
            return self.bytes(value)
        is_number = type(value) is float or (type(value) is int and value.bit_length() < 4096)
        return MASK if is_number and self.text(str(value)) != str(value) else value

    def _walk_object(self, value: dict[Any, Any]) -> dict[Any, Any]:
        masked: dict[Any, Any] = {}
        for key, item in value.items():
            name = self._walk(key)
            # Two keys may be masked alike, and neither member may be lost.
            is_taken = name != key and (name in masked or name in value)
            masked[f"{name} ({len(masked) + 1})" if is_taken else name] = self._walk(item)
        is_same = all(map(is_, masked, value)) and all(map(is_, masked.values(), value.values()))
        return value if is_same else masked
