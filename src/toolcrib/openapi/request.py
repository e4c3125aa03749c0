"""Validated arguments to the request that goes on the wire."""

import re
from typing import Any

from toolcrib.core.complaints import refusal
from toolcrib.core.endpoint import Endpoint, Parameter
from toolcrib.core.http import Request, merge_headers
from toolcrib.core.tool import Json
from toolcrib.openapi.payloads import encode_body
from toolcrib.openapi.styles import (
    DELIMITERS,
    as_json,
    as_text,
    escape,
    escape_lightly,
    in_path,
    joined,
    pairs,
)

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# Also between escaped slashes, and before a semicolon: some proxies and servers decode those, and then climb.
_DOT_SEGMENT = re.compile(r"(?:^|/|%2F|%5C)(?:\.\.(?:$|/|%2F|%5C|;|%3B))|(?:^|/)\.(?:$|/)")
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
_COOKIE_OCTETS = re.compile(r"[!#-+\--:<-\[\]-~]*")


def build_request(endpoint: Endpoint, arguments: Json) -> Request:
    """Raises CallError for a value that cannot be sent as it was meant."""
    headers = endpoint.constant_headers
    placed: dict[str, str] = {}
    query: list[str] = []
    cookies: list[str] = []
    for parameter in endpoint.parameters:
        value = arguments.get(parameter.argument)
        location = parameter.location
        if value is None and (value := parameter.default) is None:
            if location == "path":
                raise refusal([((parameter.argument,), "required, because it is part of the URL")])
        elif location == "path":
            placed[parameter.name] = in_path(parameter.name, value, parameter.style, parameter.explode)
        elif location == "query":
            if isinstance(value, dict):
                _refuse_clashes(endpoint, parameter, value, arguments)
            encode = escape_lightly if parameter.allow_reserved else escape
            query += map("=".join, pairs(parameter.name, value, parameter.style, parameter.explode, encode))
        elif location == "header":
            headers = merge_headers(headers, {parameter.name: _header(parameter, value)})
        elif location == "cookie":
            cookies += _cookies(parameter, value)
        elif isinstance(value, dict) and parameter.style == "form":
            query += map("=".join, pairs("", value, "form", True, escape))
        elif parameter.style == "json":
            query.append(escape(as_json(value)))
        else:
            query.append("&".join(map(escape_lightly, as_text(value).split("&"))))

    url = endpoint.server + (_filled_path(endpoint, placed) if placed else endpoint.path)
    if endpoint.query:
        query.insert(0, _PLACEHOLDER.sub(lambda found: placed[found[1]], endpoint.query))
    if query:
        url += "?" + "&".join(query)
    if cookies:
        own = [headers.pop(name) for name in list(headers) if name.lower() == "cookie"]
        headers["Cookie"] = "; ".join(own + cookies)
    content = None
    if endpoint.body is not None and (encoded := encode_body(endpoint, endpoint.body, arguments)):
        headers["Content-Type"], content = encoded
    return Request(endpoint.method, url, headers, content)


def _filled_path(endpoint: Endpoint, placed: dict[str, str]) -> str:
    path = endpoint.path
    suspect = False
    for name, text in placed.items():
        # An escaped value holds no brace, so it cannot pass for a later placeholder.
        path = path.replace(f"{{{name}}}", text)
        suspect = suspect or not text or "." in text
    if suspect:
        for segment in endpoint.path.split("/"):
            names = _PLACEHOLDER.findall(segment)
            filled = _PLACEHOLDER.sub(lambda found: placed[found[1]], segment)
            for parameter in endpoint.parameters:
                if parameter.location != "path" or parameter.name not in names:
                    continue
                if not placed[parameter.name]:
                    raise refusal(
                        [((parameter.argument,), "must not be empty, because it is part of the URL")]
                    )
                if _DOT_SEGMENT.search(filled):
                    raise refusal([((parameter.argument,), "`.` and `..` would address another resource")])
    return path


def _refuse_clashes(endpoint: Endpoint, parameter: Parameter, value: Json, arguments: Json) -> None:
    """The keys of an exploded object become query names, and must not overrule another argument."""
    if parameter.explode and parameter.style not in ("deepObject", "json"):
        taken = {pair.partition("=")[0] for pair in endpoint.query.split("&") if pair}
        taken.update(
            other.name
            for other in endpoint.parameters
            if other.location == "query"
            and other is not parameter
            and arguments.get(other.argument) is not None
        )
        if clashes := sorted(taken & value.keys()):
            raise refusal(
                [((parameter.argument, key), "another argument already sets this") for key in clashes]
            )


def _header(parameter: Parameter, value: Any) -> str:
    if parameter.style == "json":
        text = as_json(value)
    else:
        text = joined(value, DELIMITERS.get(parameter.style, ","), parameter.explode, str)
    if _CONTROL.search(text):
        raise refusal([((parameter.argument,), "a header cannot contain line breaks or control characters")])
    return text.strip(" \t")


def _cookies(parameter: Parameter, value: Any) -> list[str]:
    def encode(text: str) -> str:
        # Session values hold = / + and %, and servers compare them as they are.
        return text if _COOKIE_OCTETS.fullmatch(text) else escape(text)

    found = pairs(parameter.name, value, parameter.style, parameter.explode, encode)
    return [f"{name.replace('=', '%3D')}={text}" for name, text in found]
