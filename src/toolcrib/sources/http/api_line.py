"""The `api` line of a hand-written tool."""

import re
from collections.abc import Iterable
from typing import Any

from toolcrib.core.errors import DefinitionError, did_you_mean
from toolcrib.openapi.loose import brief
from toolcrib.openapi.operations import METHODS
from toolcrib.openapi.parameters import PLACEHOLDER

EXAMPLE = "as in `GET /orders/{id}` or `GET https://example.com/orders`"


def split_line(line: Any) -> tuple[str, str, str]:
    """Method, server, and the path with its query."""
    words = line.split(None, 1) if isinstance(line, str) else []
    if len(words) == 1 and re.match("/|https?://", words[0]):
        words.insert(0, "GET")
    if len(words) != 2 or "\n" in words[1].strip():
        raise DefinitionError(f"api: expected a method and a path, {EXAMPLE}")
    method, target = words[0].upper(), re.sub(r"\s+HTTP/[\d.]+$", "", words[1].strip())
    if method.lower() not in METHODS and method not in (
        "PROPFIND",
        "REPORT",
        "MKCOL",
        "COPY",
        "MOVE",
        "PURGE",
    ):
        advice = did_you_mean(method, sorted(name.upper() for name in METHODS))
        raise DefinitionError(f"api: {brief(method, 20)} is not an HTTP method.{advice}")
    if not target.isprintable():
        raise DefinitionError(f"api: the URL contains an invisible character: {target[:80]!a}")
    if "${" in target:
        raise DefinitionError(
            "api: ${...} is filled in only in a toolkit's `headers`. Use a secret for a key."
        )
    target = re.sub(r"\{\{\s*([\w.-]+)\s*\}\}", r"{\1}", target)
    target = re.sub(r"(?<=/):([A-Za-z_]\w*)(?=$|[/?])", r"{\1}", target)
    if re.search("[{}]", PLACEHOLDER.sub("", target)):
        raise DefinitionError("api: a brace is not closed, or contains no name")
    origin = re.match(r"(https?://)([^/?#]*)", target, re.IGNORECASE)
    if origin is None:
        if not target.startswith("/") or target.startswith("//"):
            raise DefinitionError(f"api: the URL must start with / or with https://, {EXAMPLE}")
        return method, "", target
    if "@" in origin[2]:
        raise DefinitionError("api: keep the user name and password in a secret, not in the URL")
    if not re.fullmatch(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?", origin[2]):
        raise DefinitionError(
            "api: expected a fixed host after ://. Placeholders belong in the path or query."
        )
    return method, origin[0].lower(), target[origin.end() :]


def query_placeholders(target: str) -> tuple[str, dict[str, str]]:
    """Takes `q={text}` out of the query: it is an ordinary parameter, left out when it has no value."""
    path, _, query = target.partition("?")
    renamed, kept = {}, []
    for pair in query.split("&"):
        if found := re.fullmatch(r"([^={}%]+)=\{([^{}]+)\}", pair):
            renamed[found[1]] = found[2]
        elif pair:
            kept.append(pair)
    return f"{path}?{'&'.join(kept)}" if kept else path, renamed


def refuse_near_miss(placeholder: str, unplaced: Iterable[str]) -> None:
    for name in unplaced:
        if re.sub(r"[\W_]", "", name).lower() == re.sub(r"[\W_]", "", placeholder).lower():
            raise DefinitionError(f"api: no parameter is named {placeholder}. Did you mean {{{name}}}?")
