"""The templates, and the filters that they share. Everything is escaped."""

import hashlib
import re
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

from toolcrib.core.agent import Agent
from toolcrib.core.fixed import unbound_tools
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.rules import rules_of
from toolcrib.server.portal.forms import Form
from toolcrib.sources.base import SOURCES

T = TypeVar("T")

PAGE_SIZE = 50
SHOWN_CHARACTERS = 60_000
MEDIA_TYPES = {"portal.css": "text/css", "portal.js": "text/javascript", "icon.svg": "image/svg+xml"}


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    first_item: int
    total: int


def paged(items: Sequence[T], wanted: str, size: int = PAGE_SIZE) -> Paged[T]:
    last = max(1, -(-len(items) // size))
    number = min(max(int(wanted), 1), last) if re.fullmatch("[0-9]{1,9}", wanted) else 1
    start = (number - 1) * size
    return Paged(items[start : start + size], number, last, start + 1, len(items))


@cache
def static_file(name: str) -> bytes:
    return files(__package__).joinpath("static", name).read_bytes()


@cache
def static_url(name: str) -> str:
    return f"/static/{name}?{hashlib.sha256(static_file(name)).hexdigest()[:10]}"


def reference(owner: str | None, name: str) -> str:
    """`~name` is the person's own, so no address can even name another person's."""
    return ("~" if owner else "") + quote(name, safe="")


def url_of(thing: Toolkit | Agent) -> str:
    return f"/{'agents' if isinstance(thing, Agent) else 'toolkits'}/{reference(thing.owner, thing.slug)}"


def as_json(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode()


def shown(value: Any) -> str:
    text = value if isinstance(value, str) else as_json(value)
    rest = len(text) - SHOWN_CHARACTERS
    return f"{text[:SHOWN_CHARACTERS]}\n… and {rest:,} more characters" if rest > 0 else text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def size(count: float) -> str:
    if count < 1000:
        return f"{count:,.0f} B"
    return f"{count / 1e3:,.1f} KB" if count < 1e6 else f"{count / 1e6:,.1f} MB"


def duration(milliseconds: float) -> str:
    if milliseconds >= 1000:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds:.1f} ms" if milliseconds < 10 else f"{milliseconds:.0f} ms"


def moment(at: float, pattern: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    return datetime.fromtimestamp(at, UTC).strftime(pattern)


def ago(at: float) -> str:
    seconds = abs(time.time() - at)
    if seconds < 60:
        return "just now" if at <= time.time() else "within a minute"
    if seconds >= 14 * 86400:
        return moment(at, "%d %b %Y").lstrip("0")
    unit, length = next(u for u in (("day", 86400), ("hour", 3600), ("minute", 60)) if seconds >= u[1])
    span = counted(round(seconds / length), unit)
    return f"{span} ago" if at < time.time() else f"in {span}"


def first_line(text: str, width: int = 160) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= width else f"{line[: width - 1]}…"


def request_text(request: dict[str, Any]) -> str:
    lines = [f"{request['method']} {request['url']}", *(f"{k}: {v}" for k, v in request["headers"].items())]
    return "\n".join([*lines, "", request["body"]] if request["body"] else lines)


def indented(json: str) -> str:
    return msgspec.json.format(json, indent=2)


def compact(value: Any) -> str:
    return value if isinstance(value, str) and value else msgspec.json.encode(value).decode()


def door(via: str | None) -> str:
    return {"mcp": "MCP", "rest": "REST"}.get(via or "", (via or "").capitalize())


def paired(choices: Sequence[str]) -> list[tuple[str, str]]:
    return [(choice, choice) for choice in choices]


def given(field: str, form: Form) -> bool:
    return bool(form[field]) or field in form.errors


def _hue(name: str) -> int:
    return zlib.crc32(name.encode()) % 6


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        url_of,
        shown,
        counted,
        size,
        duration,
        moment,
        ago,
        first_line,
        as_json,
        request_text,
        compact,
        indented,
        door,
        paired,
        given,
    )
    environment.filters |= {function.__name__: function for function in filters}
    environment.filters |= {"hue": _hue, "number": "{:,}".format}
    environment.tests["same_name"] = lambda one, other: one.casefold() == other.casefold()
    environment.globals |= {
        "unbound_tools": unbound_tools,
        "rules_of": rules_of,
        "source_of": lambda tool: SOURCES[tool.source_name],
        "static_url": static_url,
        "reference": reference,
    }
    return environment
