"""Calls a tool's Python, and takes what it returns as data."""

import base64
import inspect
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import msgspec

from toolcrib.core.call import Content, Result
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.pipeline.context import context_for
from toolcrib.pipeline.flight import Flight
from toolcrib.usercode.modules import load_function
from toolcrib.usercode.running import run_code


async def _function(flight: Flight, reference: str) -> Callable[..., Any]:
    if registered := flight.services.functions.get(reference):
        return registered
    loaded: dict[str, Callable[..., Any]] = flight.memo("functions", dict)
    if reference not in loaded:
        files, read = flight.toolkit.files, flight.catalog.read_blob
        loaded[reference] = await run_code(
            lambda: load_function(reference, files, read), is_async=False, deadline=flight.deadline
        )
    return loaded[reference]


async def call_hook(flight: Flight, reference: str, *leading: Any) -> Any:
    """Run a handler, preprocess or postprocess, with `ctx` last."""
    function, context = await _function(flight, reference), context_for(flight)
    is_async = inspect.iscoroutinefunction(function)
    return await run_code(lambda: function(*leading, context), is_async=is_async, deadline=flight.deadline)


async def call_function(flight: Flight, reference: str) -> Any:
    from toolcrib.usercode.signatures import Signature

    function, context = await _function(flight, reference), context_for(flight)
    signature, arguments = flight.memo("signature", lambda: Signature(function)), deepcopy(flight.arguments)
    return await run_code(
        lambda: function(**signature.keywords(arguments, context)),
        is_async=inspect.iscoroutinefunction(function),
        deadline=flight.deadline,
    )


def _convertible(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


def plain(value: Any) -> Any:
    """A copy made of JSON's types alone."""
    try:
        return parse_json(msgspec.json.encode(value, enc_hook=_convertible))
    except (TypeError, ValueError, RecursionError) as error:
        raise CallError(f"The tool's code returned something that JSON cannot carry: {error}") from error


def take_returned(flight: Flight, returned: Any) -> None:
    """Code may return data, bytes, one `Content` or a list of them, or a whole `Result`."""
    if isinstance(returned, Result):
        flight.content, flight.value = tuple(returned.content), plain(returned.data)
        if not returned.successful:
            raise CallError(returned.error or "The tool failed.", returned.code or "tool_error", flight.value)
    elif isinstance(returned, bytes):
        encoded = base64.b64encode(returned).decode()
        flight.value = {"name": "file", "mimetype": "application/octet-stream", "content_base64": encoded}
    elif isinstance(returned, Content):
        flight.content, flight.value = (returned,), None
    elif isinstance(returned, list) and returned and all(isinstance(item, Content) for item in returned):
        flight.content, flight.value = tuple(returned), None
    else:
        flight.value = plain(returned)
