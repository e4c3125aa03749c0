"""What is valid in a tool or agent file, and almost never what its author meant."""

import re
from collections.abc import Iterator
from typing import Any

from toolcrib.core.errors import Problem
from toolcrib.openapi.bare_values import UNQUOTED_REF, empty_refs
from toolcrib.workspace.locations import FileLocation

Path = tuple[str | int, ...]

_MOST = 20
_SUSPECT = re.compile(rb"[$%\\\x80-\xff]|\{\{")  # every slip has one of these, and most files have none
_QUOTED = re.compile(r"[“”„‘’‚«][^“”]*[“”‘’»]")
_OF_ANOTHER_PROGRAM = re.compile(
    r"(?<![\w$])\$(?:env:)?([A-Za-z_]\w*+)(?![\w$.])|\$\{env:(\w++)\}|\$\((\w++)\)|(?<!\w)%([A-Z_]{3,}+)%"
    r"|\{\{ *+(?:env\.)?(\w++) *+\}\}"
)
_VARIABLE = re.compile(r"\$\{\w++\}|\$[A-Z][A-Z0-9_]++")


def _texts(node: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(node, str):
        yield path, node
    elif isinstance(node, dict | list):
        for key, member in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _texts(member, (*path, key))


def _slip(path: Path, text: str) -> str | None:
    if not (text.isascii() and str(path[-1]).isascii()) and any(
        map(_QUOTED.fullmatch, (text, str(path[-1])))
    ):
        return "typographic quotes do not quote in YAML, so they are part of the text. Use plain ones."
    is_filled_in = path[0] == "toolkits" and path[-2:-1] in (("headers",), ("env",))
    if is_filled_in and (found := _OF_ANOTHER_PROGRAM.search(text)):
        name = found[found.lastindex or 0]
        return f"{found[0]} is sent as written. For the variable's value, write ${{{name}}} with braces."
    if "fixed" in path[:3] and _VARIABLE.fullmatch(text):
        return f"{text} is sent as written. Variables are filled in only in `headers` and `env`."
    return None


def slips_in(document: Any, location: FileLocation) -> list[Problem]:
    if not isinstance(document, dict) or (location.text and not _SUSPECT.search(location.text)):
        return []
    found = [(path, slip) for path, text in _texts(document, ()) if (slip := _slip(path, text))]
    found += [((*path, "$ref"), f"{UNQUOTED_REF}.") for path in empty_refs(document)]
    return [location.problem(f"{'.'.join(map(str, path))}: {slip}", *path) for path, slip in found[:_MOST]]
