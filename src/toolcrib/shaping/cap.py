"""Fits a result into a model's context, and says what was left out."""

import math
from itertools import islice
from typing import Any

import msgspec

from toolcrib.core.documents import parse_json
from toolcrib.core.large_json import encoded_size
from toolcrib.core.tool import Json

NOTICE = "_truncated"

_encode = msgspec.json.Encoder().encode
_MOST_CUTS_NAMED = 8
_SMALLEST_SHARE = 48  # bytes; a smaller piece of a value says nothing
_DEEPEST = 60


def cap(data: Json, limit: int, note: str = "", size: int | None = None) -> Json:
    """`data` itself if its JSON takes at most `limit` bytes, or else as much of it as fits, with a notice.

    `size` is that of its JSON, if that is known. A part may be JSON already, as a `Raw` of more than `limit` bytes.
    """
    size = encoded_size(data, math.inf) if size is None else size
    if size <= limit:
        return data
    key = NOTICE
    while key in data:
        key += "_"
    opening = f"This result is incomplete: it has {size:,} bytes and the limit is {limit:,}."
    closing = f" {note}" if note else ""
    fixed = len(_encode({key: opening + closing}))
    for_cuts = min(600, max(0, limit - fixed) // 3)
    cuts: list[str] = []
    kept = _shrink_object(data, max(2, limit - fixed - for_cuts), "", cuts, 0)
    listed = cuts[:_MOST_CUTS_NAMED] + [f"{len(cuts) - _MOST_CUTS_NAMED} more cuts"] * (
        len(cuts) > _MOST_CUTS_NAMED
    )
    room = limit - len(_encode({key: opening + closing, **kept}))
    details = _fit_text(f" Left out: {'; '.join(listed)}.", room + 2)
    capped = {key: opening + details + closing, **kept}
    if room >= 0:
        return capped
    bare = len(_encode({key: ""}))
    return {key: _fit_text(opening + closing, limit - bare + 2)} if limit >= bare else {}


def cap_text(text: str, limit: int) -> str:
    """At most `limit` bytes of UTF-8: both ends of the text, with the cut marked."""
    ends = text if len(text) <= 2 * max(limit, 0) + 2 else text[: limit + 1] + text[-limit - 1 :]
    data = ends.encode(errors="replace")
    if len(data) <= limit:
        return text
    room = limit - len(_mark(len(text)).encode())
    if room <= 0:
        return data[: max(limit, 0)].decode(errors="ignore")
    head = data[: room - room // 5].decode(errors="ignore")
    tail = data[len(data) - room // 5 :].decode(errors="ignore")
    return head + _mark(len(text) - len(head) - len(tail)) + tail


def outline(value: Any) -> Any:
    """A sketch of keys, types and lengths, of at most about 4 KB."""
    for depth, width in ((6, 40), (4, 40), (3, 30), (2, 30), (1, 30), (1, 8)):
        sketch = _sketch(value, depth, width, [2000])
        if len(_encode(sketch)) <= 4096:
            break
    return sketch


def _sketch(value: Any, depth: int, width: int, left: list[int]) -> Any:
    left[0] -= 1
    goes_on, value = depth > 0 and left[0] > 0, _decoded(value)
    if isinstance(value, dict):
        if not goes_on and value:
            return f"object of {len(value)} keys"
        sketch = {
            key[:80]: _sketch(item, depth - 1, width, left) for key, item in islice(value.items(), width)
        }
        return sketch | {"…": f"{len(value) - width} more keys"} if len(value) > width else sketch
    if isinstance(value, list):
        label = f"array of {len(value)}"
        return [label, _sketch(value[0], depth - 1, width, left)] if value and goes_on else label
    if isinstance(value, str):
        return "string" if len(value) <= 200 else f"string of {len(value)} characters"
    return "null" if value is None else "boolean" if isinstance(value, bool) else "number"


def _decoded(value: Any) -> Any:
    return parse_json(bytes(value)) if isinstance(value, msgspec.Raw) else value


def _mark(count: int) -> str:
    return f"[… {count:,} characters left out …]"


def _fit_text(text: str, room: int) -> str:
    """Text whose JSON, with its quotes and escapes, takes at most `room` bytes."""
    limit = room - 2
    while limit > 0:
        piece = cap_text(text, limit)
        size = len(_encode(piece))
        if size <= room:
            return piece
        limit = min(limit - 1, min(limit, len(piece.encode())) * room // size)
    return ""


def _shrink(value: Any, room: int, path: str, cuts: list[str], depth: int) -> Any:
    """Something of a value that is too large, in `room` bytes, which is at least `_SMALLEST_SHARE`."""
    value = _decoded(value)
    if isinstance(value, dict) and depth < _DEEPEST:
        return _shrink_object(value, room, path, cuts, depth + 1)
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        return _shrink_list(value, room, path, cuts, depth + 1)
    if not isinstance(value, str):
        cuts.append(f"all of {path}")
        return None
    if path.endswith("content_base64"):  # a part of a file is of no use
        cuts.append(f"all of {path}")
        return ""
    cuts.append(f"the middle of {path}")
    return _fit_text(value, room)


def _shrink_list(items: Any, room: int, path: str, cuts: list[str], depth: int) -> list[Any]:
    """Whole items from the front. Items that are large by themselves are cut, so that several show."""
    kept: list[Any] = []
    left = room - 1
    sizes = [encoded_size(item, room) for item in items[:5]]
    first = sorted(sizes)
    fair = max((room - sum(first[:whole])) // (len(first) - whole) for whole in range(len(first)))
    share = max(fair - 6, min(room - 2, 2000))
    inner: list[str] = []
    for index, item in enumerate(items):
        size = sizes[index] if index < len(sizes) else encoded_size(item, room)
        allowed = min(left - 1, share) if index < len(items) - 1 else left - 1
        if size > allowed:
            if allowed < _SMALLEST_SHARE or (size <= share and kept):
                break
            item = _shrink(item, allowed, f"{path}[{index}]", inner, depth)
            size = len(_encode(item))
        kept.append(item)
        left -= size + 1
    if len(kept) < len(items):
        cuts.append(f"the last {len(items) - len(kept):,} of the {len(items):,} items of {path}")
    cuts += inner
    return kept


def _shrink_object(members: Json, room: int, path: str, cuts: list[str], depth: int) -> Json:
    """Small members stay whole, such as a total or a cursor after a long list. Large ones share the rest."""
    sizes = {}
    left = room - 2
    promised = 0
    # In a map of many like records, a few whole ones say more than a stump of each.
    least = _SMALLEST_SHARE if len(members) <= 50 else max(_SMALLEST_SHARE, room // 50)
    for key, value in members.items():
        label, size = len(_encode(key)) + 2, encoded_size(value, room)
        if promised + label + min(size, least) > left:
            if len(members) > 1000:
                break
            continue
        left -= label
        promised += min(size, least)
        sizes[key] = size
    if len(sizes) < len(members):
        cuts.append(f"{len(members) - len(sizes):,} of the {len(members):,} keys of {path or 'the result'}")
    kept = {}
    for done, key in enumerate(sorted(sizes, key=sizes.__getitem__)):
        share = left // (len(sizes) - done)
        value, size = members[key], sizes[key]
        if size > share:
            name = str(key)[-60:]
            value = _shrink(value, share, f"{path}.{name}" if path else name, cuts, depth)
            size = len(_encode(value))
        kept[key] = value
        left -= size
    return {key: kept[key] for key in sizes}
