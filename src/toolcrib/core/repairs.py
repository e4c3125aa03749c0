"""The mistakes that models make and that have one reading: a null for an argument left out, and JSON sent as text."""

from collections.abc import Sequence
from typing import Any

import msgspec

from toolcrib.core.complaints import is_of_type
from toolcrib.core.documents import levels
from toolcrib.core.faults import Fault, Repair
from toolcrib.core.large_json import PIECE_BYTES, decode_in_pieces
from toolcrib.core.tool import Json

MAX_ARGUMENT_DEPTH = 100
_ABSENT: Any = object()


class Repairs:
    """For one call's arguments."""

    def __init__(self) -> None:
        self._spelled: dict[str, tuple[Any, int]] = {}  # long texts, since each alternative asks again

    def of(self, fault: Fault) -> Sequence[Repair]:
        path, value, schema = fault.path, fault.value, fault.node.schema
        if value is None:
            return ((path, _ABSENT),) if path and isinstance(path[-1], str) else ()
        if fault.branches:
            whole = (faults for faults in fault.branches if faults and all(each.repairs for each in faults))
            fewest = min(whole, key=lambda faults: sum(len(each.repairs) for each in faults), default=())
            return list({repair[0]: repair for each in fewest for repair in each.repairs}.values())
        if not isinstance(value, str) or not path or fault.keyword not in ("type", "enum", "const"):
            return ()
        spelled, depth = self._spelled.get(value) or _spelled(value)
        if len(value) > 100:
            self._spelled[value] = (spelled, depth)
        if spelled is _ABSENT or len(path) + depth > MAX_ARGUMENT_DEPTH:
            return ()
        rule = schema[fault.keyword]
        if fault.keyword == "type":
            fits = any(is_of_type(spelled, name) for name in ([rule] if isinstance(rule, str) else rule))
        else:
            fits = spelled in (rule if fault.keyword == "enum" else [rule])
        return ((path, spelled),) if fits else ()


def _spelled(text: str) -> tuple[Any, int]:
    """The value that a text spells, and its depth."""
    try:
        if len(text) > PIECE_BYTES:
            value = decode_in_pieces(text.encode(), msgspec.json.decode)
        else:
            value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return _ABSENT, 0
    if isinstance(value, dict | list) or (isinstance(value, int | float) and text == text.strip()):
        return value, sum(1 for _ in levels(value))
    return _ABSENT, 0


def repaired(arguments: Json, repairs: Sequence[Repair]) -> Json:
    """A copy, which shares with `arguments` all that it leaves as it was."""
    root = dict(arguments)
    copies = {id(root): root}
    for path, value in dict(repairs).items():
        parent: Any = root
        for step in path[:-1]:
            if id(child := parent[step]) not in copies:
                child = parent[step] = child.copy()
                copies[id(child)] = child
            parent = child
        if value is _ABSENT:
            del parent[path[-1]]
        else:
            parent[path[-1]] = value
    return root
