"""An OpenTelemetry span for each call, under the GenAI conventions. With no tracer set up, none of this runs."""

import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from toolcrib.core.call import Call, Result
from toolcrib.core.http import Request
from toolcrib.core.release import RELEASE

_NOTHING = nullcontext()
_HEADERS = ("traceparent", "tracestate")  # not `baggage`, which may hold what an API has no business seeing


def is_traced() -> bool:
    """Whoever sets a tracer up has imported the library, so we need not. Its own getter reads the environment."""
    return getattr(sys.modules.get("opentelemetry.trace"), "_TRACER_PROVIDER", None) is not None


async def in_span(call: Call, run: Callable[[], Awaitable[Result]]) -> Result:
    """Arguments, results and error texts stay out of it: they are the log's to keep."""
    from opentelemetry import trace

    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call.slug[:64],
        "gen_ai.tool.type": "extension",
        "toolcrib.via": call.principal.via,
    } | ({"gen_ai.agent.name": call.principal.agent} if call.principal.agent else {})
    tracer = trace.get_tracer("toolcrib", RELEASE)
    with tracer.start_as_current_span(f"execute_tool {call.slug[:64]}", attributes=attributes) as span:
        result = await run()
        span.set_attribute("gen_ai.tool.call.id", result.log_id)
        if result.code:
            span.set_attribute("error.type", result.code)
            span.set_status(trace.StatusCode.ERROR)
        return result


def trace_headers() -> dict[str, str]:
    """What carries the current span to another service."""
    if not is_traced():
        return {}
    from opentelemetry.propagate import inject

    carried: dict[str, str] = {}
    inject(carried)
    return {name: carried[name] for name in _HEADERS if name in carried}


def with_trace(request: Request) -> Request:
    if not is_traced():
        return request
    return Request(request.method, request.url, trace_headers() | request.headers, request.body)


def continuing(headers: Mapping[bytes, bytes]) -> AbstractContextManager[None]:
    """Spans begun inside it belong to the trace that a request's headers name."""
    return _attached(headers) if b"traceparent" in headers and is_traced() else _NOTHING


@contextmanager
def _attached(headers: Mapping[bytes, bytes]) -> Iterator[None]:
    from opentelemetry import context, propagate

    token = context.attach(
        propagate.extract({n: headers.get(n.encode(), b"").decode("latin-1") for n in _HEADERS})
    )
    try:
        yield
    finally:
        context.detach(token)
