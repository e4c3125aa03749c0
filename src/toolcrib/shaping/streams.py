"""Replies that hold several records: JSON lines and server-sent events."""

import re
from typing import Any

from toolcrib.core.documents import parse_json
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


def read_lines(text: str) -> list[Any]:
    """One value a line, or after each record separator (RFC 7464). Raises ValueError."""
    records = text.split("\x1e" if text.startswith("\x1e") else "\n")
    return [parse_json(record) for record in records if record.strip()]


def read_events(text: str) -> list[Json]:
    """By the HTML Standard, 9.2.6, except that no field is lost. Raises ValueError for what is no stream."""
    events: list[Json] = []
    event: Json = {}
    data: list[str] = []
    for line in [*re.split("\r\n?|\n", text), ""]:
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
