"""Where in a request the position of a list's next page goes."""

from string import punctuation
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy_if
from toolcrib.core.context import with_query
from toolcrib.core.endpoint import Endpoint
from toolcrib.core.fixed import wire_names
from toolcrib.core.http import Request
from toolcrib.core.tool import Json, Pagination, Tool
from toolcrib.shaping.page_facts import Path, at
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution
from toolcrib.sources.http.asking import ask
from toolcrib.sources.http.sends import request_for
from toolcrib.sources.paging import joined_pages, with_value


def _argument_path(tool: Tool, endpoint: Endpoint, param: str) -> Path:
    """Where among the arguments the position goes. Empty for a query parameter that the tool does not declare."""
    arguments = {name: argument for argument, wire in wire_names(tool).items() for name in (argument, wire)}
    if param in arguments:
        return (arguments[param],)
    first, *rest = param.split(".")
    body, properties = endpoint.body, tool.input_parameters.get("properties", {})
    if rest and first in arguments and "object" in properties.get(arguments[first], {}).get("type", "object"):
        return (arguments[first], *rest)
    if body and body.argument and body.kind == "json":
        declared = properties.get(body.argument, {}).get("properties", ())
        return (body.argument, first, *rest) if rest or first in declared else ()
    return (first, *rest) if rest and body and body.open else ()


def _with_query_value(request: Request, name: str, value: Any) -> Request:
    address, _, query = request.url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) != name)
    return replace(request, url=with_query(f"{address}?{kept}" if kept else address, {name: value}))


async def read_pages(
    execution: Execution, endpoint: Endpoint, arguments: Json, rule: Pagination, first: Request
) -> Output:
    param, request = rule.param or rule.by, first
    path = _argument_path(execution.tool, endpoint, param)
    start = at(arguments, path) if path else None
    start = dict(parse_qsl(urlsplit(first.url).query)).get(param) if start is None else start

    def following(position: Any) -> Request:
        if rule.by == "link":
            return replace(first, url=quote(urljoin(request.url, str(position)), safe=punctuation))
        if path:
            return request_for(execution.tool, endpoint, with_value(arguments, path, position))
        return _with_query_value(first, param, position)

    async def ask_at(position: Any) -> Output:
        nonlocal request
        return await ask(
            execution,
            request := await heavy_if(
                execution.has_large_arguments or execution.tool.sends, following, position
            ),
        )

    return await joined_pages(execution, rule, await ask(execution, first), start, ask_at)
