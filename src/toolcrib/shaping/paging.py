"""One page of a value that is too large to read at once."""

from bisect import bisect_right
from typing import Any

import msgspec

from toolcrib.core.large_json import encode_json, encoded_size
from toolcrib.core.tool import Json
from toolcrib.shaping.cap import cap

_encode = msgspec.json.Encoder().encode
_FRAME_BYTES = 160  # for the keys around the page


def _items(items: list[Any], offset: int, room: int) -> list[Any]:
    taken: list[Any] = []
    for index in range(offset, len(items)):
        if (size := encoded_size(items[index], room) + 1) > room:
            note = f"Select parts of it with a path that ends in [{index}]."
            return taken or [cap({"item": items[index]}, room, note)]
        taken.append(items[index])
        room -= size
    return taken


def _characters(text: str, offset: int, room: int) -> str:
    count = bisect_right(range(room), room, key=lambda count: len(_encode(text[offset : offset + count])))
    return text[offset : offset + count - 1]


def page_of(value: Any, offset: int, limit: int) -> Json:
    """Lists page by item and texts by character. An object pages as its one list or text, or else as JSON text."""
    room = limit - _FRAME_BYTES
    if offset == 0 and encoded_size(value, room) <= room:
        return {"result": value}
    while isinstance(value, dict) and len(value) == 1:
        (value,) = value.values()
    whole = value if isinstance(value, list | str) else encode_json(value).decode()
    page = _items(whole, offset, room) if isinstance(whole, list) else _characters(whole, offset, room)
    end = offset + len(page)
    return {
        "result": page,
        "offset": offset,
        "total": len(whole),
        "next_offset": end if end < len(whole) else None,
    }
