"""The pipeline.

    resolve → authorize → validate → preprocess → fix → credentials → approve → run → shape → cap → record

Arguments are validated as the caller gave them, and fixed after any code has had them. Credentials come before
approval, so that a person sees the account too, and no approval is spent on a call that lacks one. The cap
comes after shaping, which may make it needless, and the log keeps what the caller was given.
"""

import asyncio
from collections.abc import Awaitable, Callable

from toolcrib.core.call import Call, Proxied, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, StoreError
from toolcrib.core.http import Request
from toolcrib.core.tool import Tool
from toolcrib.pipeline.approve import approve
from toolcrib.pipeline.arguments import fix, given_arguments, preprocess, validate
from toolcrib.pipeline.bulkhead import leave_place, take_place
from toolcrib.pipeline.cap import cap, conclude
from toolcrib.pipeline.credentials import credentials
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.rate import hold_to_rate
from toolcrib.pipeline.record import need_record, record, record_soon
from toolcrib.pipeline.resolve import meta_tool, resolve
from toolcrib.pipeline.run import rehearse, run
from toolcrib.pipeline.services import Services
from toolcrib.pipeline.shape import shape, shape_error
from toolcrib.pipeline.trace import steps_of


async def _limit(flight: Flight) -> None:
    take_place(flight)
    if (agent := flight.agent) and agent.rate_limit and not flight.call.dry_run:
        await hold_to_rate(flight, agent, agent.rate_limit)


async def _is_cleared(flight: Flight, proxied: Request | None) -> bool:
    """False for a dry run, which ends here."""
    await credentials(flight)
    if flight.call.dry_run:
        rehearse(flight, proxied)
        return False
    need_record(flight)
    if (agent := flight.agent) and agent.require_approval:
        await approve(flight, agent, proxied)
    return True


async def _attempt_proxy(flight: Flight, asked: Proxied) -> None:
    from toolcrib.pipeline.proxy import resolve_proxy, run_proxy

    request = await resolve_proxy(flight, asked)
    await _limit(flight)
    if await _is_cleared(flight, request):
        await run_proxy(flight, request)


async def _attempt_meta(flight: Flight, tool: Tool) -> None:
    from toolcrib.pipeline.meta import run_meta, without_extras

    flight.found = flight.tool = tool
    validate(flight, without_extras(flight.call.arguments, tool.input_parameters))
    if flight.call.dry_run:
        rehearse(flight, None)
    else:
        await run_meta(flight)


async def _attempt_tool(flight: Flight) -> None:
    call = flight.call
    await resolve(flight)
    await _limit(flight)
    validate(flight, call.arguments if call.text is None else await given_arguments(flight, call.text))
    if flight.tool.preprocess:
        await preprocess(flight, flight.tool.preprocess)
    fix(flight)
    if not await _is_cleared(flight, None):
        return
    try:
        await run(flight)
    except CallError as failure:
        await shape_error(flight, failure)
        raise
    await shape(flight)


def _attempt(flight: Flight) -> Awaitable[None]:
    if asked := flight.call.proxy:
        return _attempt_proxy(flight, asked)
    return _attempt_meta(flight, tool) if (tool := meta_tool(flight)) else _attempt_tool(flight)


async def execute(
    call: Call, catalog: Catalog, services: Services, inner: Callable[[Call], Awaitable[Result]]
) -> Result:
    """Raises only for a misuse, such as an unknown agent, or for a store that cannot be opened."""
    flight = Flight(call, catalog, services, inner)
    if call.agent is not None:
        flight.agent = catalog.agent(call.agent, call.user_id)
    if not services.has("open_access"):
        # Nothing runs that could not be recorded.
        await asyncio.to_thread(lambda: (services.log, services.open_access))
    try:
        await _attempt(flight)
    except CallError as failure:
        flight.failure = failure
    except StoreError as error:
        flight.failure = CallError(str(error), "store_error")
    except asyncio.CancelledError:
        flight.failure = CallError("The caller cancelled the call.", "cancelled")
        if not call.dry_run:
            conclude(flight)
            record_soon(flight)
        raise
    finally:
        leave_place(flight)
    conclude(flight)
    await cap(flight)
    if not call.dry_run:
        await record(flight)
    return Result(
        flight.failure is None,
        flight.data,
        flight.error,
        flight.log_id,
        flight.content,
        flight.failure.code if flight.failure else None,
        steps_of(flight) if call.trace else None,
    )
