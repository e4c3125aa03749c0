"""Bytes to plain JSON data, within limits, with errors that say where."""

import gc
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from toolcrib.core.errors import DefinitionError, Problem
from toolcrib.core.large_json import PIECE_BYTES, TooDenseError, decode_document, decode_in_pieces
from toolcrib.core.spellings import Spellings

MAX_BYTES = 100 * 1024 * 1024
MAX_DEPTH = 200
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

_SURROGATE = re.compile("[\ud800-\udfff]")
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_OPENS_AS_JSON = re.compile(r'\s*(\{\s*["}/]|\[\s*(["\[\]]|\{\s*["}/]))')
_OPENS_AS_MARKUP = re.compile(r"\s*<[!?A-Za-z]")
_HTML = re.compile(r"<(!doctype html|html|head|body|h1|title|div|script)\b", re.IGNORECASE)
_JSON_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|[\[\]{},]')


def decode_text(data: bytes, file: str) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        name = encoding.upper().removesuffix("-SIG")
        message = f"byte 0x{error.object[error.start]:02X} is not {name} text. Save the file as UTF-8."
        raise DefinitionError(Problem(message, file, line)) from None


def parse_document(
    data: bytes, file: str, *, unique_keys: bool = False, spellings: Spellings | None = None
) -> Any:
    """JSON or YAML as plain JSON data. Parts that a YAML alias repeats are one shared object."""
    if len(data) > MAX_BYTES:
        raise DefinitionError(Problem(f"larger than the limit of {MAX_BYTES >> 20} MB", file))
    with collector_paused():
        if not unique_keys:
            try:
                return decode_document(data, lambda piece: _shallow(msgspec.json.decode(piece)))
            except TooDenseError as error:
                raise DefinitionError(Problem(str(error), file)) from None
            except (ValueError, RecursionError):
                pass  # the slower readers below either manage, or say where it is wrong
        text = decode_text(data, file)
        if _OPENS_AS_MARKUP.match(text):
            kind = "an HTML page" if _HTML.search(text, 0, 4096) else "XML or HTML"
            message = f"this is {kind}, not JSON or YAML. Give the URL of the raw file."
            raise DefinitionError(Problem(message, file, 1, 1))
        if _is_json(text, file):
            return _read_json(text, file, unique_keys)
        from toolcrib.core.yaml_reader import read_yaml

        return read_yaml(text, file, unique_keys, MAX_DEPTH, Spellings() if spellings is None else spellings)


def parse_json(data: bytes | str) -> Any:
    """Untrusted JSON. Raises ValueError."""
    if len(data) <= 2 * PIECE_BYTES:
        return _parse_whole(data)
    if isinstance(data, bytes) and (encoding := json.detect_encoding(data)) != "utf-8":
        data = data.decode(encoding, "surrogatepass")
    return decode_in_pieces(
        data.encode(errors="surrogatepass") if isinstance(data, str) else data, _parse_whole
    )


def _parse_whole(data: bytes | str) -> Any:
    try:
        try:
            value = msgspec.json.decode(data)
        except ValueError:
            # What msgspec refuses and servers send: a byte order mark, UTF-16, half an emoji, NaN.
            value = _lenient_json(data)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    return value if len(data) <= 2 * MAX_DEPTH else _shallow(value)


def line_of(data: bytes, path: Sequence[str | int]) -> int | None:
    """The line of the deepest key or item on `path` that the document has."""
    from toolcrib.core.yaml_reader import yaml_line

    try:
        text = decode_text(data, "")
    except DefinitionError:
        return None
    wanted = [str(step) for step in path]
    if not _is_json(text, ""):
        return yaml_line(text, wanted, MAX_DEPTH)
    found = [(len(at), start) for at, start in _json_places(text) if at == wanted[: len(at)]]
    return _position(text, max(found)[1])[0] if found else None


def levels(value: Any) -> Iterator[list[Any]]:
    """The values of plain JSON data, one list for each depth, found at the speed of C."""
    level = [value]
    while level:
        yield level
        level = gc.get_referents(*level)


def whole_characters(text: str) -> str:
    """Joins surrogate pairs, and replaces lone surrogates, which UTF-8 cannot carry."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building a large tree makes no garbage, yet the collector would scan it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > 20_000 and not gc.get_freeze_count():
                gc.freeze()
                gc.unfreeze()  # the tree is now in the oldest generation, without a scan for each one
            gc.enable()


def _shallow(value: Any) -> Any:
    for depth, level in enumerate(levels(value)):
        if depth == MAX_DEPTH and any(isinstance(item, dict | list) for item in level):
            raise ValueError(TOO_DEEP)
    return value


def _is_json(text: str, file: str) -> bool:
    name = file.lower()
    if name.endswith(".json"):
        return text.lstrip()[:1] in ("{", "[", "/")
    return not name.endswith((".yaml", ".yml")) and bool(_OPENS_AS_JSON.match(text))


def _lenient_json(data: bytes | str) -> Any:
    def finite(text: str) -> float | str:
        return number if math.isfinite(number := float(text)) else text

    value = json.loads(data, strict=False, parse_constant=str, parse_float=finite)
    return json.loads(whole_characters(json.dumps(value, ensure_ascii=False)))


def _read_json(text: str, file: str, unique_keys: bool) -> Any:
    try:
        value = _parse_whole(text)
    except json.JSONDecodeError as error:
        cause, start = error.msg.removesuffix(" at").removesuffix(" starting"), error.pos
        # From 3.13 on, Python points at a trailing comma, and before that at the bracket after it.
        comma = _TRAILING_COMMA.match(text, max(text.rfind(",", 0, start + 1), 0))
        if text.startswith(("//", "/*"), start):
            cause = "JSON has no comments"
        elif text.startswith(("“", "”", "‘"), start):
            cause = "replace the typographic quotes with plain ones"
        elif comma and start in (comma.start(), comma.end()):
            cause, start = "remove the comma before the closing bracket", comma.start()
        elif not text[start:].strip():
            cause = "the file ends too early"
        raise DefinitionError(Problem(f"not valid JSON: {cause}", file, *_position(text, start))) from None
    except ValueError as error:
        raise DefinitionError(Problem(str(error).partition(";")[0], file)) from None
    if unique_keys:
        seen = set()
        for at, start in _json_places(text):
            if tuple(at) in seen:
                raise DefinitionError(
                    Problem(f"the key {at[-1]!r} is repeated", file, *_position(text, start))
                )
            seen.add(tuple(at))
    return value


def _json_places(text: str) -> Iterator[tuple[list[str], int]]:
    """The path and the offset of each key and list item of valid JSON."""
    path: list[str] = []
    brackets: list[str] = []
    blank = re.compile(r"\s*")
    for token in _JSON_TOKEN.finditer(text):
        sign = token[0]
        if sign in "[{":
            brackets.append(sign)
            path.append("-1")
        if not brackets or len(brackets) > MAX_DEPTH:
            return
        if sign in "]}":
            del brackets[-1], path[-1]
        elif token[1] and brackets[-1] == "{":
            try:
                path[-1] = json.loads(sign[: -len(token[1])], strict=False)
            except ValueError:
                return
            yield path, token.start()
        elif sign in "[," and brackets[-1] == "[":
            path[-1] = str(int(path[-1]) + 1)
            yield path, (blank.match(text, token.end()) or token).end()


def _position(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
