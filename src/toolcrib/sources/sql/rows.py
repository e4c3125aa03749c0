"""Rows as JSON, with nothing lost, and no more of them than the limits allow. Pure."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from math import isfinite
from typing import Any, NamedTuple

import msgspec

_AS_THEY_ARE = frozenset({str, int, bool, type(None), dict})
_encode = msgspec.json.Encoder().encode


class Limits(NamedTuple):
    rows: int
    bytes: int


def _exact(text: str) -> float | str:
    return number if Decimal(repr(number := float(text))) == Decimal(text) else text


def from_json(text: str | bytes) -> Any:
    """A number that a float cannot hold stays text."""
    return json.loads(text, parse_float=_exact)


def plain(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is float:
        return value if isfinite(value) else json.dumps(value)
    if kind is bytes:
        return {"base64": b64encode(value).decode()}
    return list(map(plain, value)) if kind is list or kind is tuple else str(value)


def distinct(names: Sequence[str]) -> list[str]:
    """The second `id` becomes `id_2`."""
    taken, seen, found = set(names), set[str](), []
    for name in names:
        own, number = name, 1
        while own in seen or (number > 1 and own in taken):
            own = f"{name}_{(number := number + 1)}"
        seen.add(own)
        found.append(own)
    return found


class Rows:
    """`cut` says why there may be more."""

    def __init__(
        self, rows: Iterable[Sequence[Any]], columns: Callable[[], list[str]], limits: Limits
    ) -> None:
        """`columns` is asked once there is a row."""
        self.cut: str | None = None
        self.encoded: list[bytes] = []
        names, room = list[str](), limits.bytes
        for row in rows:
            if len(self.encoded) == limits.rows:
                self.cut = f"Only the first {limits.rows:,} rows were read, which is this toolkit's limit."
                break
            names = names or distinct(columns())
            encoded = _encode(dict(zip(names, map(plain, row), strict=True)))
            if (room := room - len(encoded)) < 0:
                self.cut = (
                    f"Only the first {len(self.encoded):,} rows were read, because the next would exceed "
                    "the size limit."
                )
                break
            self.encoded.append(encoded)

    def body(self, row_count: int | None = None) -> bytes:
        more = {"row_count": row_count, "cut": self.cut}
        rest = b"".join(
            b',"%b":%b' % (key.encode(), _encode(each)) for key, each in more.items() if each is not None
        )
        return b'{"rows":[%b]%b}' % (b",".join(self.encoded), rest)
