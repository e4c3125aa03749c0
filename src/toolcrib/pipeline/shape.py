"""shape: `postprocess`, then `mapping` or `template`.

It is masked on both sides, or a template could disguise a secret.
"""

import asyncio
from copy import deepcopy
from typing import Any

import msgspec

from toolcrib.core.errors import CallError
from toolcrib.core.tool import ONLY_REQUEST, Json
from toolcrib.pipeline.code import call_hook, take_returned
from toolcrib.pipeline.flight import Flight
from toolcrib.shaping.reply import read_reply, reply_text

_OFF_THE_LOOP_BYTES = 100_000  # shaping more than this could hold up other calls


def _variables(flight: Flight, value: Any) -> Json:
    from toolcrib.shaping.template import response_variables

    tool, reply = flight.tool, flight.reply
    is_untouched = ONLY_REQUEST in tool.api and not (tool.handler or tool.postprocess or tool.paginate)
    if reply and (is_untouched or not reply.ok):
        raw = reply_text(reply)
    else:
        raw = value if isinstance(value, str) else (flight.unshaped or b"").decode()
    status, headers = (reply.status, reply.headers) if reply else (200, {})
    return response_variables(status, headers, raw, value) | {"args": flight.masker.data(flight.arguments)}


def _transform(flight: Flight, value: Any) -> Any:
    from toolcrib.shaping.mapping import Mapping

    template, mapping = flight.tool.template, flight.tool.mapping
    if template:
        from toolcrib.shaping.template import Template

        return {
            "result": flight.memo("template", lambda: Template(template)).render(_variables(flight, value))
        }
    return flight.memo("mapping", lambda: Mapping(mapping)).apply(value) if mapping else value


async def _transformed(flight: Flight, value: Any) -> Any:
    is_large = len(flight.unshaped or b"") > _OFF_THE_LOOP_BYTES
    return await asyncio.to_thread(_transform, flight, value) if is_large else _transform(flight, value)


async def shape(flight: Flight) -> None:
    tool = flight.tool
    if not (tool.postprocess or tool.mapping or tool.template):
        return
    flight.value = flight.masker.data(flight.value)
    flight.unshaped = msgspec.json.encode(flight.value)
    try:
        if tool.postprocess:
            returned = await call_hook(flight, tool.postprocess, flight.value, deepcopy(flight.arguments))
            take_returned(flight, flight.value if returned is None else returned)
            flight.value = flight.masker.data(flight.value)
        flight.value = await _transformed(flight, flight.value)
    except CallError as error:
        if tool.read_only:
            raise
        # Told only of a failure, a model would do it again.
        raise CallError(
            f"The call was made, but its reply could not be shaped: {error}", error.code, error.data
        ) from error


async def shape_error(flight: Flight, failure: CallError) -> None:
    """A template runs on error replies too. If it cannot, the reply goes on as it came."""
    if flight.tool.template and flight.reply and not flight.reply.ok:
        value = flight.masker.data(read_reply(flight.reply))
        flight.unshaped = msgspec.json.encode(value)
        try:
            failure.data = await _transformed(flight, value)
        except CallError:
            flight.unshaped = None
