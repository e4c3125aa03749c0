"""Finds a description's operations, with what each inherits: servers, parameters and security."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from toolcrib.core.http import FIELD_NAME
from toolcrib.core.tool import Json
from toolcrib.openapi.description import Description
from toolcrib.openapi.loose import Fixes, UnreadableError, mapping, sequence, text

METHODS = frozenset({"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"})
_BARE_HOST = re.compile(r"(localhost|[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}|[\d.]{7,15})(:\d+)?(/|$)")


class Operation(NamedTuple):
    method: str
    path: str
    node: Json
    item: Json  # the path item that holds it

    @property
    def key(self) -> str:
        return f"{self.method} {self.path}"


def find_operations(description: Description, skipped: dict[str, str]) -> Iterator[Operation]:
    paths = description.lenient(description.document.get("paths"))
    for path, raw in (paths | mapping(description.document.get("x-ms-paths"))).items():
        if path.startswith("x-"):
            continue
        try:
            item = description.resolve(raw)
        except UnreadableError as error:
            skipped[path] = str(error)
            continue
        nodes = {name.upper(): node for name, node in item.items() if name.lower() in METHODS}
        for method, node in (mapping(item.get("additionalOperations")) | nodes).items():
            try:
                if (
                    not isinstance(node, dict | None)
                    or not FIELD_NAME.fullmatch(method)
                    or method.upper() == "CONNECT"
                ):
                    raise UnreadableError("it is not an operation")
                yield Operation(method.upper(), path, description.resolve(node), item)
            except UnreadableError as error:
                skipped[f"{method} {path}"] = str(error)


def parameters_of(description: Description, operation: Operation, fixes: Fixes) -> list[Json]:
    """The path item's parameters and the operation's own, which replace those of the same name and place."""
    found: dict[tuple[str, str], Json] = {}
    for owner in (operation.item, operation.node):
        listed = owner.get("parameters")
        if isinstance(listed, dict) and not listed.keys() & {"name", "$ref"}:
            listed = [{"name": name, **mapping(raw)} for name, raw in listed.items()]
        for raw in sequence(listed):
            parameter = description.resolve(raw)
            name, where = text(parameter.get("name")), text(parameter.get("in")).lower()
            if not name and where not in ("body", "querystring"):
                fixes.note("A parameter with no name was dropped")
                continue
            if (name, where) != (parameter.get("name"), parameter.get("in")):
                parameter = {**parameter, "name": name, "in": where}
            found[name.lower() if where == "header" else name, where] = parameter
    return list(found.values())


def server_of(description: Description, operation: Operation, fixes: Fixes) -> str:
    document = description.document
    for owner in (operation.node, operation.item, document):
        for server in sequence(owner.get("servers")):
            if url := text(mapping(server).get("url") or server):
                return _tidy(_filled(url, mapping(mapping(server).get("variables")), fixes))
    base = "/" + text(document.get("basePath")).strip("/")
    host = text(document.get("host")).rstrip("/")
    if not host or "://" in host:
        return _tidy(host + base)
    schemes = [
        text(name).lower() for name in sequence(operation.node.get("schemes") or document.get("schemes"))
    ]
    return _tidy(f"{'http' if 'http' in schemes and 'https' not in schemes else 'https'}://{host}{base}")


def scopes_of(description: Description, operation: Operation) -> tuple[str, ...]:
    """The scopes of the first way to sign in that names any."""
    for requirement in sequence(operation.node.get("security", description.document.get("security"))):
        scopes = [text(scope) for listed in mapping(requirement).values() for scope in sequence(listed)]
        if any(scopes):
            return tuple(dict.fromkeys(filter(None, scopes)))
    return ()


def joint_schemes(description: Description) -> tuple[str, ...]:
    """The security schemes that most operations need together, having no way in with fewer."""
    if len(description.security_schemes) < 2:
        return ()
    least: Counter[tuple[str, ...]] = Counter()
    for operation in find_operations(description, {}):
        ways = sequence(operation.node.get("security", description.document.get("security")))
        least[min((tuple(way) for way in ways if mapping(way)), key=len, default=())] += 1
    return next((names for names, _ in least.most_common() if len(names) > 1), ())


def _filled(url: str, variables: Json, fixes: Fixes) -> str:
    def value(placeholder: re.Match[str]) -> str:
        variable: Any = variables.get(placeholder[1])
        choices = [mapping(variable).get("default"), *sequence(mapping(variable).get("enum")), variable]
        for choice in choices:
            if isinstance(choice, str | int | float):
                return text(choice)
        fixes.note("A server variable has no default, so the toolkit needs a `base_url`", placeholder[1])
        return placeholder[0]

    return re.sub(r"\{([^{}]*)\}", value, url)


@lru_cache(maxsize=64)
def _tidy(url: str) -> str:
    url = re.split("[?#]", url)[0]
    if url.startswith("//") and url.strip("/"):
        url = "https:" + url
    elif _BARE_HOST.match(url):
        url = "https://" + url
    return url.rstrip("/")
