"""Asks for a list's further pages. `shaping.joining` decides which, and joins them."""

from string import punctuation
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy, heavy_if
from toolcrib.core.context import with_query
from toolcrib.core.endpoint import Endpoint
from toolcrib.core.errors import CallError
from toolcrib.core.fixed import wire_names
from toolcrib.core.http import Request
from toolcrib.core.tool import Json, Pagination, Tool
from toolcrib.openapi.request import build_request
from toolcrib.shaping.joining import Joiner, next_finder
from toolcrib.shaping.page_facts import Path, at
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution
from toolcrib.sources.http.asking import ask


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


def _with_value(holder: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    holder = holder if isinstance(holder, dict) else {}
    return holder | {path[0]: _with_value(holder.get(path[0]), path[1:], value)}


def _with_query_value(request: Request, name: str, value: Any) -> Request:
    address, _, query = request.url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and unquote(pair.partition("=")[0]) != name)
    return replace(request, url=with_query(f"{address}?{kept}" if kept else address, {name: value}))


async def read_pages(
    execution: Execution, endpoint: Endpoint, arguments: Json, rule: Pagination, first: Request
) -> Output:
    output = latest = await ask(execution, first)
    if output.failure or output.reply is None:
        return output
    param, request, size, number = rule.param or rule.by, first, 0, 1
    path = _argument_path(execution.tool, endpoint, param)
    start = at(arguments, path) if path else None
    start = dict(parse_qsl(urlsplit(first.url).query)).get(param) if start is None else start
    pages = Joiner(rule, execution.memo("next", lambda: next_finder(rule)), start)

    def following() -> Request:
        if rule.by == "link":
            return replace(first, url=quote(urljoin(request.url, str(pages.position)), safe=punctuation))
        if path:
            return build_request(endpoint, _with_value(arguments, path, pages.position))
        return _with_query_value(first, param, pages.position)

    while (reply := latest.reply) and not latest.failure:
        try:
            await heavy(pages.add, latest.value, reply.headers)
        except CallError as failure:
            return Output(reply=reply, failure=failure)
        output.gap, size, number = output.gap or latest.gap, size + len(reply.body), number + 1
        if latest.incomplete:
            pages.stop(latest.incomplete)
        elif pages.position is not None and size > execution.catalog.settings.max_reply_bytes:
            pages.stop("the pages together passed the size limit.")
        if pages.position is None:
            break
        try:
            latest = await ask(execution, request := await heavy_if(execution.has_large_arguments, following))
        except (CallError, ValueError) as error:  # the API's own link or cursor cannot be sent
            latest = Output(failure=CallError(str(error)))
    else:
        pages.refused(reply.status if reply else 0, f"page {number} failed. {latest.failure}")
    # They say where to go on, or when to.
    headers = latest.headers if pages.incomplete else {}
    return replace(output, value=await heavy(pages.whole), incomplete=pages.incomplete, headers=headers)
