"""The pipeline.

    resolve → authorize → validate → preprocess → fix → approve → credentials → run → shape → cap → record

Arguments are validated as the caller gave them, and fixed after any code has had them. What is approved is then
final. Credentials are fetched only for a call that will run. The cap comes after shaping, which may make it
needless, and the log keeps what the caller was given.
"""

import asyncio
from collections.abc import Awaitable, Callable

from toolcrib.core.call import Call, Result
from toolcrib.core.catalog import Catalog
from toolcrib.core.errors import CallError, StoreError
from toolcrib.pipeline.arguments import fix, preprocess, validate
from toolcrib.pipeline.cap import cap, conclude
from toolcrib.pipeline.credentials import credentials
from toolcrib.pipeline.flight import Flight
from toolcrib.pipeline.record import record, record_soon
from toolcrib.pipeline.resolve import resolve
from toolcrib.pipeline.run import rehearse, run
from toolcrib.pipeline.services import Services
from toolcrib.pipeline.shape import shape, shape_error
from toolcrib.pipeline.trace import steps_of


async def _attempt(flight: Flight) -> None:
    await resolve(flight)
    validate(flight)
    if flight.tool.preprocess:
        await preprocess(flight, flight.tool.preprocess)
    fix(flight)
    await credentials(flight)
    if flight.call.dry_run:
        rehearse(flight)
        return
    try:
        await run(flight)
    except CallError as failure:
        await shape_error(flight, failure)
        raise
    await shape(flight)


async def execute(
    call: Call, catalog: Catalog, services: Services, inner: Callable[[Call], Awaitable[Result]]
) -> Result:
    """Raises only for a misuse, such as an unknown agent, or for a store that cannot be opened."""
    flight = Flight(call, catalog, services, inner)
    if call.agent is not None:
        flight.agent = catalog.agent(call.agent, call.user_id)
    if not call.dry_run and not services.has("log"):
        await asyncio.to_thread(lambda: services.log)  # nothing runs that could not be recorded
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
    conclude(flight)
    cap(flight)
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
