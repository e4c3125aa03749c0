"""A pasted `curl` command as the keys of a hand-written tool."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from toolcrib.core.documents import parse_json, whole_characters
from toolcrib.core.errors import DefinitionError
from toolcrib.core.media import FORM, JSON, MULTIPART, OCTETS, essence, kind_of
from toolcrib.core.tool import Json
from toolcrib.sources.http.shell_words import split_words

MAX_COMMAND = 1_000_000  # characters

_SHORT = {
    "X": "request",
    "H": "header",
    "d": "data",
    "F": "form",
    "u": "user",
    "b": "cookie",
    "G": "get",
    "I": "head",
    "T": "upload-file",
    "A": "user-agent",
    "e": "referer",
    **dict.fromkeys("ocmxwEKDrUYyzC", "output"),
}
_WITH_VALUE = re.compile(
    r"request|header|data.*|json|form(-string)?|user|cookie(-jar)?|url(-query)?|upload-file|user-agent|referer"
    r"|oauth2-bearer|output(-dir)?|max-(time|redirs|filesize)|connect-(timeout|to)|retry(-delay|-max-time)?"
    r"|proxy(-user|-header)?|ca(cert|path)|(cert|key)(-type)?|pass|write-out|resolve|config|dump-header|range"
    r"|limit-rate|interface|noproxy|unix-socket|aws-sigv4|ciphers"
)
# A browser adds these by itself.
_NOISE = re.compile(
    r"sec-.*|accept(-language|-encoding)|user-agent|referer|origin|host|connection|content-(length|type)|dnt|te"
    r"|priority|pragma|cache-control|upgrade-insecure-requests|if-(none-match|modified-since)|authority"
)
_SECRET_NAME = re.compile(
    r"(^|[-_])((?<!idempotency-)key|auth|sig|appid|session|jwt)$|api[-_]?key|secret|passw|signature"
    r"|(?<!page)(?<!page_)(?<!next)(?<!next_)token(?!s)|authorization|credential",
    re.IGNORECASE,
)
_FILE = {"type": "string", "format": "binary"}


def parse_curl(text: str) -> Json:
    """Returns `api`, `parameters` and, with a body, `request_body`; and apart from those:

    - `headers`: constant headers, for the toolkit;
    - `credentials`: each `{type: bearer, token}`, `{type: basic, username, password}` or
      `{type: api-key, in, name, value, prefix}`. None of their values is in any other key.
    """
    options = list(_options(text))

    def given(*names: str) -> list[str]:
        return [value for name, value in options if name in names]

    if not given("url"):
        raise DefinitionError("curl: the command has no URL.")
    address = given("url")[0]
    try:
        url = urlsplit(address if "://" in address else f"https://{address}")
    except ValueError as error:
        raise DefinitionError(f"curl: the URL cannot be read: {error}") from None
    if url.scheme not in ("http", "https") or not url.netloc:
        raise DefinitionError("curl: the URL must start with http:// or https://.")
    sent = {
        n.strip(): v.strip() for n, _, v in (line.partition(":") for line in given("header")) if n.strip()
    }
    media_type = next((value for name, value in sent.items() if name.lower() == "content-type"), "")
    data = [
        _urlencoded(v) if n == "data-urlencode" else v
        for n, v in options
        if n.startswith("data") or n == "json"
    ]
    query = [url.query, *map(_urlencoded, given("url-query"))]
    if given("get"):
        query, data = query + data, []

    credentials: list[Json] = [{"type": "bearer", "token": token} for token in given("oauth2-bearer")]
    login, _, host = url.netloc.rpartition("@")
    credentials += [_basic(pair) for pair in [*given("user"), unquote(login)] if pair]
    headers = {}
    for name, value in [*sent.items(), *(("Cookie", cookie) for cookie in given("cookie") if "=" in cookie)]:
        if name.lower() == "cookie" or _SECRET_NAME.search(name):
            credentials.append(_header_credential(name, value))
        elif not _NOISE.fullmatch(name.lower()) and value and "*/*" not in value:
            headers[name] = value
    values = _grouped(parse_qsl("&".join(query), keep_blank_values=True))
    for name in [name for name in values if _SECRET_NAME.search(name)]:
        credentials.append(
            {"type": "api-key", "in": "query", "name": name, "value": str(values.pop(name)), "prefix": ""}
        )

    path = re.sub(r"\$?\{\{?\s*([\w.-]+)\s*\}?\}|(?<=/)[:$]([A-Za-z_]\w*)|<([\w-]+)>", _placeholder, url.path)
    rows = [
        {"name": n, "in": "path", "type": "string", "required": True}
        for n in dict.fromkeys(re.findall(r"\{(.+?)\}", path))
    ]
    rows += [{"name": name, "in": "query", **_schema(value, 0)} for name, value in values.items()]
    body = _body(
        data, given("form", "form-string"), given("upload-file"), media_type or JSON * bool(given("json"))
    )
    default = "HEAD" if given("head") else "PUT" if given("upload-file") else "POST" if body else "GET"
    tool: Json = {
        "api": f"{[default, *given('request')][-1].upper()} {url.scheme}://{host}{path}",
        "parameters": rows,
    }
    if body:
        tool["request_body"] = {"required": True, "content": {body[0]: {"schema": body[1]}}}
    return tool | {"headers": headers, "credentials": credentials}


def _options(text: str) -> Iterator[tuple[str, str]]:
    if len(text) > MAX_COMMAND:
        raise DefinitionError(f"curl: the command is longer than {MAX_COMMAND:,} characters.")
    start = re.search(r"(?im)^[\s\ufeff]*?(?:[$>%] *)?curl(\.exe)?(?=\s)", text[:2000])
    if start is None:
        raise DefinitionError(
            "curl: expected a command that starts with curl. In a browser, use Copy as cURL."
        )
    words = iter(split_words(text[start.end() :].strip().removesuffix("```")))
    for word in map(whole_characters, words):
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            yield (
                name,
                value if equals else whole_characters(next(words, "")) if _WITH_VALUE.fullmatch(name) else "",
            )
        elif word.startswith("-"):
            for at, letter in enumerate(word[1:], 2):
                name = _SHORT.get(letter, "")
                if _WITH_VALUE.fullmatch(name):
                    yield name, word[at:] or whole_characters(next(words, ""))
                    break
                yield name, ""
        else:
            yield "url", word


def _placeholder(found: re.Match[str]) -> str:
    return f"{{{found[1] or found[2] or found[3]}}}"


def _urlencoded(field: str) -> str:
    name, equals, value = field.partition("=")
    return f"{name}={quote(value)}" if equals else quote(field)


def _basic(pair: str) -> Json:
    username, _, password = pair.partition(":")
    return {"type": "basic", "username": username, "password": password}


def _header_credential(name: str, value: str) -> Json:
    scheme, _, rest = value.partition(" ")
    if name.lower() != "authorization" or not rest:
        return {"type": "api-key", "in": "header", "name": name, "value": value, "prefix": ""}
    if scheme.lower() == "bearer":
        return {"type": "bearer", "token": rest}
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return _basic(base64.b64decode(rest, validate=True).decode())
    return {"type": "api-key", "in": "header", "name": name, "value": rest, "prefix": f"{scheme} "}


def _grouped(pairs: list[tuple[str, str]]) -> Json:
    """Repeated names as lists. Values stay text, since 007 or 1.10 only look like numbers."""
    found: dict[str, list[str]] = {}
    for name, value in pairs:
        found.setdefault(name, []).append(value)
    return {
        name: items if len(items) > 1 or name.endswith("[]") else items[0]
        for name, items in found.items()
        if name
    }


def _body(data: list[str], parts: list[str], uploads: list[str], media_type: str) -> tuple[str, Json] | None:
    content = "&".join(data)
    fields = {name: value.startswith("@") for name, _, value in (part.partition("=") for part in parts)}
    if kind_of(media_type) == "multipart":
        fields |= {name: bool(file) for name, file in re.findall(r'; name="([^"]+)"(; filename)?', content)}
    if fields:
        properties = {name: _FILE if is_file else {"type": "string"} for name, is_file in fields.items()}
        return MULTIPART, {"type": "object", "properties": properties}
    if uploads or content.startswith("@"):
        return (
            (media_type, {"type": "object"})
            if kind_of(media_type) == "json"
            else (media_type or OCTETS, _FILE)
        )
    if not data:
        return None
    if kind_of(media_type) == "json" or (not media_type and content.lstrip()[:1] in ("{", "[")):
        try:
            return media_type or JSON, _schema(parse_json(content), 0)
        except ValueError as error:
            raise DefinitionError(f"curl: the body is not valid JSON: {error}") from None
    if essence(media_type) in ("", FORM):
        return FORM, _schema(_grouped(parse_qsl(content, keep_blank_values=True)), 0)
    return media_type, {"type": "string"}


def _schema(example: Any, depth: int) -> Json:
    """The types of an example, and none of its values, which may be private."""
    if example is None or depth > 20:
        return {}
    if isinstance(example, dict):
        properties = {name: _schema(value, depth + 1) for name, value in example.items()}
        return {"type": "object", "properties": properties} if properties else {"type": "object"}
    if isinstance(example, list):
        shapes = [_schema(item, depth + 1) for item in example[:20]]
        if len({shape.get("type") for shape in shapes}) != 1:
            return {"type": "array", "items": {}}
        properties = {
            name: member for shape in shapes for name, member in shape.get("properties", {}).items()
        }
        return {"type": "array", "items": shapes[0] | ({"properties": properties} if properties else {})}
    # One whole number does not show that fractions are refused.
    return {
        "type": "string" if isinstance(example, str) else "boolean" if isinstance(example, bool) else "number"
    }
