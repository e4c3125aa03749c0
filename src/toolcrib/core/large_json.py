"""Large JSON, decoded, encoded and freed a piece at a time.

One call into a C library holds the interpreter's lock until it returns, whichever thread makes it. Between two
pieces, other threads get their turn.
"""

import gc
import io
from collections.abc import Callable, Iterator
from itertools import islice
from secrets import token_hex
from threading import Event
from typing import Any

import msgspec

PIECE_BYTES = 65536
PIECE_VALUES = 8000
CHARACTERS_PER_VALUE = 16  # text of this length costs about as much to handle as one value

# Decoded, `[[[]]]` takes over forty times its size. Ordinary JSON takes three to eight times.
FREE_MEMORY = 16_000_000
MAX_GROWTH = 12
MAX_MEMORY = 270_000_000  # or eight times its size, where a setting lets it be larger than 32 MB

SERVING = Event()  # set once this process is a server

_SHARING_BYTES = 4_000_000  # in a larger document, equal short texts are kept once
_SHARED_CHARACTERS = 100
_MOST_SHARED = 20_000
_FEW_VALUES = 256
_LONG_TEXT = 1024  # characters
_MAX_OPEN = 256
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_NOT_MARKS = _NOT_BRACKETS.replace(b",", b"")
_FIRST, _LAST = token_hex(12), token_hex(12)  # members that no document has
_OPENERS = {ord("["): b"[", ord("{"): b'{"%b":' % _FIRST.encode()}
_CLOSERS = {ord("["): b',"%b"]' % _LAST.encode(), ord("{"): b',"%b":0}' % _LAST.encode()}

_encode = msgspec.json.Encoder().encode
encode_sorted = msgspec.json.Encoder(order="sorted").encode


class TooDenseError(ValueError):
    def __init__(self) -> None:
        super().__init__("it has so many small objects and arrays that it would take too much memory")


class Footprint:
    """Estimates what JSON of `size` bytes will take once it is decoded, as CPython lays it out."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._structure = self._numbers = 0.0

    def add(self, bare: bytes, quotes: int, *, records: int = 0, objects: int = 0) -> None:
        """`bare` is a part of it, best without its strings. Raises TooDenseError."""
        objects, arrays, members = objects + bare.count(b"{"), bare.count(b"["), records + bare.count(b",")
        texts = quotes / 2 - bare.count(b'":' if records else b":")
        self._structure += 184 * objects + 72 * arrays + 8 * members + 52 * texts
        self._numbers += 32 * max(members - texts - (objects + arrays) / 2, 0)
        is_dense = self._structure > FREE_MEMORY + MAX_GROWTH * self._size
        if is_dense or self._structure + self._numbers > max(MAX_MEMORY, 8 * self._size):
            raise TooDenseError


def extent(value: Any, most: int, *, counts_text: bool = True) -> tuple[int, int]:
    """About how many values it has, and how deep they lie. Counting ends soon after `most`."""
    level, size, depth = [value], 1, -1
    while level:
        following: list[Any] = []
        for item in level:
            kind = type(item)
            if kind is str:
                size += counts_text and len(item) // CHARACTERS_PER_VALUE
            elif kind is dict or kind is list:
                if (size := size + len(item) * (2 if kind is dict else 1)) > most:
                    return size, depth
                following += item
                if kind is dict:
                    following += item.values()
            elif kind is int:
                if item.bit_length() > 63:
                    size += item.bit_length()  # libraries handle these by far slower means
            elif kind is msgspec.Raw:
                size += len(item) // CHARACTERS_PER_VALUE
            elif item is not None and kind is not bool and kind is not float:
                return most + 1, depth  # there is no telling what another kind of object holds
        level, depth = following, depth + 1
    return size, depth


def decode_document(data: bytes, decode: Callable[[bytes], Any]) -> Any:
    """In one piece, which is twice as fast, where no server's callers would wait and it is surely not too dense."""
    if not SERVING.is_set():
        marks = data.translate(None, _NOT_MARKS)
        if 92 * len(marks) < min(FREE_MEMORY + MAX_GROWTH * len(data), MAX_MEMORY):  # half an object for each
            return decode(data)
    return decode_in_pieces(data, decode)


def decode_in_pieces(data: bytes, decode: Callable[[bytes], Any]) -> Any:
    """What `decode` would make of the whole UTF-8 document. Raises ValueError.

    It is cut at commas. Each piece opens again what was open at its start, and closes what is open at its end,
    which makes it a document of its own. Its members are then moved into the containers that they continue.
    """
    root, start, opened = None, 0, b""
    growing: list[Any] = []
    texts: dict[str, str] = {}
    for end, still_open in list(_cuts(data)):  # all first, so that what is too dense is never built
        head = b"".join(map(_OPENERS.__getitem__, opened)) + b"0," if opened else b""
        tail = b"".join(map(_CLOSERS.__getitem__, reversed(still_open)))
        try:
            piece = decode(head + data[start:end] + tail)
        except ValueError as error:
            root = None
            let_go(growing)
            cause = getattr(error, "msg", None) or str(error).partition(" (byte")[0]
            raise ValueError(f"{cause}, between bytes {start:,} and {end:,}") from None
        if len(data) > _SHARING_BYTES:
            _share_texts(piece, texts)
        root = root if opened else piece
        growing, start, opened = _merged(growing, piece, len(still_open)), end + 1, still_open
    return root


def _share_texts(piece: Any, texts: dict[str, str]) -> None:
    """A long list repeats its states, names and URLs, and each copy would take 50 bytes more than its letters."""
    if len(texts) > _MOST_SHARED:
        texts.clear()
    containers = [piece] if type(piece) in (dict, list) else []
    for container in containers:
        for key, value in container.items() if type(container) is dict else enumerate(container):
            if (kind := type(value)) is str:
                if len(value) <= _SHARED_CHARACTERS:
                    container[key] = texts.setdefault(value, value)
            elif kind is dict or kind is list:
                containers.append(value)


def _merged(growing: list[Any], piece: Any, still_open: int) -> list[Any]:
    """Moves a piece's members into the containers that were `growing`, and gives those that still are."""
    unfinished = list(_unfinished(piece, still_open))
    for level, container in enumerate(growing):
        if type(piece) is list:
            inner = piece.pop(0)
            container += piece
        else:
            inner = piece.pop(_FIRST)
            container |= piece
        if level < len(unfinished) and unfinished[level] is piece:
            unfinished[level] = container
        piece = inner
    return unfinished


def _unfinished(container: Any, count: int) -> Iterator[Any]:
    """The containers that were closed only to end the piece, outermost first."""
    for _ in range(count):
        if type(container) not in (list, dict):
            raise ValueError("its brackets do not match")
        container.pop(-1 if type(container) is list else _LAST)
        yield container
        # It is the last member, unless its key is a repeated one.
        members = reversed(container if type(container) is list else container.values())
        container = next(filter(_is_unfinished, members), None)


def _is_unfinished(value: Any) -> bool:
    return value[-1:] == [_LAST] if type(value) is list else type(value) is dict and _LAST in value


def _cuts(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The last comma of each block that is not inside a string, with the brackets that are open there."""
    start, is_in_string, opened = 0, 0, b""
    footprint = Footprint(len(data))
    while start < len(data):
        block = data[start : start + PIECE_BYTES].replace(b"\\\\", b"__").replace(b'\\"', b"__")
        parts = block.split(b'"')
        bare = b"".join(parts[is_in_string::2])
        footprint.add(bare, len(parts) - 1)
        before, comma, after = bare.rpartition(b",")
        if comma and (opened := _still_open(opened, before)):
            yield start + _last_comma(parts, is_in_string, len(block)), opened
        opened = _still_open(opened, after)
        is_in_string ^= (len(parts) - 1) % 2
        start += len(block) + block.endswith(b"\\")
    yield len(data), b""


def _last_comma(parts: list[bytes], is_in_string: int, end: int) -> int:
    for index in reversed(range(len(parts))):
        end -= len(parts[index])
        if index % 2 == is_in_string and (at := parts[index].rfind(b",")) >= 0:
            break
        end -= 1
    return end + at


def _still_open(opened: bytes, bare: bytes) -> bytes:
    brackets = opened + bare.translate(None, _NOT_BRACKETS)
    for _ in range(_MAX_OPEN):
        brackets, before = brackets.replace(b"[]", b"").replace(b"{}", b""), len(brackets)
        if len(brackets) == before:
            break
    if len(brackets) > _MAX_OPEN:
        raise ValueError("it is nested too deeply")
    if brackets.strip(b"[{"):
        raise ValueError("its brackets do not match")
    return brackets


def encode_json(value: Any, encode: Callable[[Any], bytes] = _encode) -> bytes:
    """What `encode` would make of the whole value."""
    whole = io.BytesIO()  # which, unlike a join, does not need the memory twice
    whole.writelines(encoded_pieces(value, encode))
    return whole.getvalue()


def encoded_size(value: Any, most: float) -> int:
    """The bytes that its JSON takes, or else some number above `most`. The work grows with the smaller one."""
    if extent(value, _FEW_VALUES)[0] <= _FEW_VALUES:
        return len(_encode(value))
    size, waiting = 0, [value]
    while waiting and size <= most:
        taken, plain = waiting[-_FEW_VALUES:], []
        del waiting[-_FEW_VALUES:]
        for item in taken:
            kind = type(item)
            if (kind is dict or kind is list) and item:
                if (size := size + 1 + len(item) * (2 if kind is dict else 1)) > most:  # its punctuation
                    return size
                waiting += item
                if kind is dict:
                    waiting += item.values()
            elif (kind is str or kind is msgspec.Raw) and len(item) > _LONG_TEXT:
                if (size := size + (len(item) if len(item) > most else len(_encode(item)))) > most:
                    return size
            else:
                plain.append(item)
        size += len(_encode(plain)) - len(plain) - 1 if plain else 0
    return size


def encoded_pieces(value: Any, encode: Callable[[Any], bytes] = _encode) -> Iterator[bytes]:
    if type(value) in (dict, list) and extent(value, PIECE_VALUES)[0] > PIECE_VALUES:
        return _pieces_of_large(value, encode)
    return iter((encode(value),))


def _pieces_of_large(value: Any, encode: Callable[[Any], bytes]) -> Iterator[bytes]:
    """A member that is large by elimination is not measured, or each level of nesting would measure it again."""
    kind = type(value)
    yield b"{" if kind is dict else b"["
    members, count, comma = iter(value.items() if kind is dict else value), 16, b""
    if kind is dict and encode is encode_sorted:
        members = ((key, value[key]) for key in sorted(value))
    while taken := list(islice(members, count)):
        if len(value) > 1 and (size := extent(group := kind(taken), PIECE_VALUES)[0]) <= PIECE_VALUES:
            yield comma + encode(group)[1:-1]
            count, comma = count * 2 if size < PIECE_VALUES // 3 else count, b","
            continue
        count = max(count // 4, 1)
        for member in taken:
            yield comma + encode({member[0]: 0})[1:-2] if kind is dict else comma
            inner = member[1] if kind is dict else member
            is_large = len(taken) == 1 and type(inner) in (dict, list)
            yield from (_pieces_of_large if is_large else encoded_pieces)(inner, encode)
            comma = b","
    yield b"}" if kind is dict else b"]"


def let_go(values: list[Any]) -> None:
    """Empties the list, and frees what only it held. No value is changed, so others may still hold any part."""
    # Code may have tied a value into a loop, so this ends when no JSON that we accept would be left.
    for _ in range(MAX_MEMORY // 8 // PIECE_VALUES):
        if not values:
            break
        last = [
            value for value in filter(gc.is_tracked, values[-PIECE_VALUES:]) if type(value) in (dict, list)
        ]
        del values[-PIECE_VALUES:]
        values += gc.get_referents(*last)
    values.clear()
