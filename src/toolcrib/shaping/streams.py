"""Replies that hold several records: JSON lines and server-sent events."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from toolcrib.core.documents import parse_json
from toolcrib.core.large_json import PIECE_BYTES, Footprint
from toolcrib.core.tool import Json

_EVENT_FIELDS = ("event", "id", "retry")


def json_or_text(text: str) -> Any:
    """An object or a list where the text is one. `7` or `true` may well be meant as text."""
    if text.lstrip()[:1] in ("{", "["):
        try:
            return parse_json(text)
        except ValueError:
            pass
    return text


def _split(text: str, separator: str, *, are_events: bool = False) -> Iterator[str]:
    """As `str.split`, a piece at a time. Raises TooDenseError."""
    footprint, start = Footprint(len(text)), 0
    while start <= len(text):
        end = found if (found := text.find(separator, start + PIECE_BYTES)) >= 0 else len(text)
        piece = text[start:end]
        if len(piece) < 4 * PIECE_BYTES:  # a longer record is weighed when it is decoded
            records = piece.count(separator) + 1
            objects = piece.count("\n\n") if are_events else 0
            texts = piece.count('"') + 2 * (records - objects) * are_events
            footprint.add(piece.encode(errors="replace"), texts, records=records, objects=objects)
        yield from piece.split(separator)
        start = end + 1


def read_lines(text: str) -> list[Any]:
    """One value a line, or after each record separator (RFC 7464). Raises ValueError."""
    records = _split(text, "\x1e" if text.startswith("\x1e") else "\n")
    return [parse_json(record) for record in records if record.strip()]


def read_events(text: str) -> list[Json]:
    """By the HTML Standard, 9.2.6, except that no field is lost. Raises ValueError for what is no stream."""
    events: list[Json] = []
    event: Json = {}
    data: list[str] = []
    for line in chain(_split(text.replace("\r\n", "\n").replace("\r", "\n"), "\n", are_events=True), [""]):
        field, _, value = line.partition(":")
        if not line:
            event |= {"data": json_or_text("\n".join(data))} if data else {}
            events += [event] if event else []
            event, data = {}, []
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif field in _EVENT_FIELDS:
            event[field] = value.removeprefix(" ")
        elif field:
            raise ValueError("not an event stream")
    return events
