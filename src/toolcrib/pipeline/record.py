"""record: one row in the log for every call, refused ones included."""

import logging
import time

import msgspec

from toolcrib.core.errors import CallError, StoreError
from toolcrib.core.log_records import CallRecord
from toolcrib.pipeline.flight import Flight

logger = logging.getLogger("toolcrib")
_encode = msgspec.json.Encoder(enc_hook=repr).encode


def _kept(content: bytes | None, limit: int) -> str | None:
    """JSON text. Where it is too long, its start, as a JSON string."""
    if not (content and limit):
        return None
    if len(content) > limit:
        content = _encode(f"{content[:limit].decode(errors='ignore')}… ({len(content):,} bytes in all)")
    return content.decode()


def _arguments(flight: Flight) -> bytes:
    try:
        return flight.masker.bytes(_encode(getattr(flight, "arguments", flight.call.arguments)))
    except (TypeError, ValueError, RecursionError):
        return b'"(not JSON)"'


def _row(flight: Flight) -> CallRecord:
    call, tool, limit = flight.call, flight.found, flight.catalog.settings.log_payload_bytes
    seconds = time.monotonic() - flight.started
    lines = [f"{request.method} {request.url}" for request, _ in flight.exchanges]
    return CallRecord(
        id=flight.log_id,
        at=time.time() - seconds,
        tool=tool.slug if tool else call.slug[:64],
        toolkit=tool.toolkit if tool else None,
        version=(tool.version or None) if tool else None,
        agent=flight.agent.id if flight.agent else None,
        user_id=call.user_id,
        key_id=call.key_id,
        account_id=flight.account_id,
        via=call.via,
        parent=call.parent,
        successful=flight.failure is None,
        code=flight.failure.code if flight.failure else None,
        error=flight.error and flight.error[:2000],
        status=flight.reply.status if flight.reply else None,
        duration_ms=seconds * 1000,
        output_bytes=len(flight.encoded),
        approved_by=flight.approved_by,
        arguments=_kept(_arguments(flight), limit),
        request=_kept(flight.masker.bytes(_encode(lines)), limit) if lines else None,
        reply=_kept(flight.unshaped, limit),
        result=_kept(flight.encoded, limit),
    )


def need_record(flight: Flight) -> None:
    """While the log cannot be written, nothing runs that could change something."""
    if (fault := flight.services.log.fault) and not flight.tool.read_only:
        raise CallError(f"The call was not made, because it could not be recorded. {fault}", "store_error")


def _observed(flight: Flight) -> CallRecord:
    row = _row(flight)
    for observe in flight.services.observers:
        observe(row)
    return row


def record_soon(flight: Flight) -> None:
    flight.services.log.add(_observed(flight))


async def record(flight: Flight) -> None:
    """The row of a call that can change something is durable before its result is returned."""
    try:
        if flight.may_act and not flight.tool.read_only and flight.services.root:
            await flight.services.log.add_durably(_observed(flight))
        else:
            record_soon(flight)
    except StoreError as error:
        # The call has happened. To report a failure now would invite a repeat.
        logger.error("The call %s of %s could not be logged. %s", flight.log_id, flight.call.slug, error)
