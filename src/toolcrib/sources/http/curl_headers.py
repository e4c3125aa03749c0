"""Sorts the headers of a pasted `curl` command into credentials, constants and parameters."""

import base64
import re
from contextlib import suppress
from typing import NamedTuple

from toolcrib.core.http import FIELD_NAME
from toolcrib.core.media import JSON
from toolcrib.core.tool import Json
from toolcrib.openapi.parameters import is_transport_header
from toolcrib.sources.http.curl_names import is_credential, is_per_request
from toolcrib.sources.http.curl_options import Options, listed

# A shell's variable, or a manual's blank to fill in.
VARIABLE = re.compile(r"\$[{(A-Za-z_]|%[A-Z_]{3,}+%|\{\{|^\{[\w-]++\}$|^<[\w -]++>$|^YOUR[_-]|^`")

_FROM_OPTIONS = {"user-agent": "User-Agent", "referer": "Referer", "range": "Range", "cookie": "Cookie"}
_OF_A_BROWSER = re.compile(
    r"sec-.*|accept-language|user-agent|referer|origin|dnt|priority|pragma|cache-control|authority"
    r"|upgrade-insecure-requests|if-(none-match|modified-since)"
)


class Headers(NamedTuple):
    constants: dict[str, str]
    rows: list[Json]
    credentials: list[Json]
    media_type: str


def basic_credential(pair: str) -> Json:
    username, _, password = pair.partition(":")
    return {"type": "basic", "username": username, "password": password}


def _credential(name: str, value: str) -> Json:
    scheme, _, rest = value.partition(" ")
    if name.lower() != "authorization" or not rest:
        return {"type": "api-key", "in": "header", "name": name, "value": value, "prefix": ""}
    if scheme.lower() == "bearer":
        return {"type": "bearer", "token": rest}
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return basic_credential(base64.b64decode(rest, validate=True).decode())
    return {"type": "api-key", "in": "header", "name": name, "value": rest, "prefix": f"{scheme} "}


def _sent(options: Options, notes: list[str]) -> list[tuple[str, str]]:
    """`-H` overrules the option for the same header. `Name:` takes a header away, and `Name;` sends it empty."""
    values = {name: options.last(option) for option, name in _FROM_OPTIONS.items()}
    values["Referer"] = values["Referer"].removesuffix(";auto")
    values["Range"] = values["Range"] and f"bytes={values['Range']}"
    values["Cookie"] = "; ".join(cookie for cookie in options.all("cookie") if "=" in cookie)
    values["Accept"] = JSON * bool(options.all("json"))
    if any("=" not in cookie for cookie in options.all("cookie")):
        notes.append("--cookie names a file, whose cookies were left out.")
    written: dict[str, tuple[str, list[str]]] = {}
    for number, line in enumerate(options.all("header"), 1):
        name, colon, value = (piece.strip() for piece in line.partition(":"))
        is_empty = not colon and name.endswith(";")
        name = name.removesuffix(";") if is_empty else name
        if not FIELD_NAME.fullmatch(name) or not (colon or is_empty):
            cause = "names a file" if line.startswith("@") else "is not of the form `Name: value`"
            notes.append(f"Header {number} of the command {cause}, and was left out.")
            continue
        written.setdefault(name.lower(), (name, []))[1].extend([value] if value or is_empty else [])
    sent = [(name, value) for name, value in values.items() if value and name.lower() not in written]
    for name, given in written.values():
        if given:
            sent.append((name, given[-1] if name.lower() == "content-type" else ", ".join(given)))
    return sent


def read_headers(options: Options, notes: list[str]) -> Headers:
    sent = _sent(options, notes)
    is_copied = any(
        name.lower().startswith("sec-") or (name.lower() == "user-agent" and "Gecko" in value)
        for name, value in sent
    )
    constants, credentials, media_type = {}, [], ""
    left_out: list[str] = []
    changing: list[str] = []
    unknown: list[str] = []
    for name, value in sent:
        key = name.lower()
        if key == "content-type":
            media_type = value
        elif (key, value) == ("accept", "*/*"):
            continue
        elif is_transport_header(key) or (
            is_copied and (_OF_A_BROWSER.fullmatch(key) or (key == "accept" and "*/*" in value))
        ):
            left_out.append(name)
        elif is_per_request(name):
            changing.append(name)
        elif is_credential(name, value, is_header=True):
            credentials.append(_credential(name, value))
        elif VARIABLE.search(value) or not value:
            unknown.append(name)
        else:
            constants[name] = value
    for names, note in (
        (left_out, "These headers are set by the browser or the HTTP client, and were left out"),
        (changing, "These headers change with each request, so they are parameters and not constants"),
        (unknown, "The command does not give the values of these headers, so they are parameters"),
    ):
        if names:
            notes.append(f"{note}: {listed(names)}.")
    about = {"description": "Its value belongs to one request. Do not use it again for another."}
    rows = [{"name": name, "in": "header", "type": "string", **about} for name in changing]
    rows += [{"name": name, "in": "header", "type": "string"} for name in unknown]
    return Headers(constants, rows, credentials, media_type)
