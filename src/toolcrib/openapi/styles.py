"""OpenAPI's parameter styles: how one value is spelt in a path, query, header or form."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

import msgspec

DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
Escape = Callable[[str], str]

_is_unreserved = re.compile(r"[A-Za-z0-9_.~-]*").fullmatch


def escape(text: str) -> str:
    return text if _is_unreserved(text) else quote(text, safe="")


def escape_lightly(text: str) -> str:
    """For `allowReserved`. What would end the value or change its meaning (& # +) is still escaped."""
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", text), safe="%:/?@!$'()*,;=[]")


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def as_text(value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is float and value.is_integer() and abs(value) < 1e16:
        return str(int(value))  # 5.0 is a valid integer in JSON Schema, but not to most servers
    return "" if value is None else as_json(value)


def joined(value: Any, delimiter: str, explode: bool, encode: Escape) -> str:
    if isinstance(value, list):
        return delimiter.join([encode(as_text(item)) for item in value if item is not None])
    if isinstance(value, dict):
        between = "=" if explode else delimiter
        members = (
            encode(key) + between + encode(as_text(item)) for key, item in value.items() if item is not None
        )
        return delimiter.join(members)
    return encode(as_text(value))


def in_path(name: str, value: Any, style: str, explode: bool) -> str:
    if style == "label":
        return "." + joined(value, "." if explode else ",", explode, escape)
    if style == "matrix":
        found = pairs(name, value, "form", explode, escape)
        return "".join(f";{key}={text}" if text else f";{key}" for key, text in found)
    if style == "json":
        return escape(as_json(value))
    return joined(value, escape(DELIMITERS[style]) if style in DELIMITERS else ",", explode, escape)


def pairs(name: str, value: Any, style: str, explode: bool, encode: Escape) -> list[tuple[str, str]]:
    """The names and values of a query, form or cookie, both passed through `encode`."""
    if style == "json":
        return [(encode(name), encode(as_json(value)))]
    if not isinstance(value, list | dict):
        return [(encode(name), encode(as_text(value)))]
    if style == "deepObject":
        return [(encode(key), encode(text)) for key, text in _bracketed(name, value)]
    if not explode:
        delimiter = encode(DELIMITERS[style]) if style in DELIMITERS else ","
        return [(encode(name), joined(value, delimiter, False, encode))] if value else []
    members = value.items() if isinstance(value, dict) else [(name, value)]
    return [
        (encode(key), encode(as_text(item)))
        for key, member in members
        for item in (member if isinstance(member, list) else [member])
        if item is not None
    ]


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _bracketed(f"{name}[{key}]", item)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _bracketed(f"{name.removesuffix('[]')}[{index}]", item)
    elif value is not None:
        yield name, as_text(value)
