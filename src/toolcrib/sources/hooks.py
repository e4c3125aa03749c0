"""Calls a tool's Python, and takes what it returns as data."""

import base64
import inspect
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import msgspec
from msgspec.structs import replace

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.call import Content, Result
from toolcrib.core.documents import parse_json
from toolcrib.core.errors import CallError
from toolcrib.core.large_json import encode_json
from toolcrib.core.masking import Masker
from toolcrib.core.media import OCTETS
from toolcrib.core.tool import Json
from toolcrib.sources.base import Output
from toolcrib.sources.context import context_for
from toolcrib.sources.execution import Execution
from toolcrib.usercode.modules import load_function
from toolcrib.usercode.running import run_code


async def load(execution: Execution, reference: str) -> Callable[..., Any]:
    if registered := execution.host.functions.get(reference):
        return registered
    loaded: dict[str, Callable[..., Any]] = execution.memo("functions", dict)
    if reference not in loaded:
        files, read = execution.toolkit.files, execution.catalog.read_blob
        loaded[reference] = await run_code(
            lambda: load_function(reference, files, read), is_async=False, deadline=execution.deadline
        )
    return loaded[reference]


async def call_hook(execution: Execution, reference: str, *leading: Any, is_cleared: bool = True) -> Any:
    """Run a handler, preprocess or postprocess, with `ctx` last."""
    function, context = await load(execution, reference), context_for(execution, is_cleared=is_cleared)
    is_async = inspect.iscoroutinefunction(function)
    return await run_code(lambda: function(*leading, context), is_async=is_async, deadline=execution.deadline)


async def copied(arguments: Json) -> Json:
    """For code, which may change what it is given."""
    return await heavy_if(is_large(arguments), deepcopy, arguments)


def _convertible(value: Any) -> Any:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


_encode = msgspec.json.Encoder(enc_hook=_convertible).encode


def plain(value: Any) -> Any:
    """A copy made of JSON's types alone."""
    try:
        return parse_json(encode_json(value, _encode))
    except (TypeError, ValueError, RecursionError) as error:
        raise CallError(f"The tool's code returned something that JSON cannot represent: {error}") from error


async def with_returned(output: Output, returned: Any, masker: Masker) -> Output:
    """Code may return data, bytes, one `Content` or a list of them, or a whole `Result`."""
    value = returned.data if isinstance(returned, Result) else returned
    return await heavy_if(is_large(value), _with_returned, output, returned, masker)


def _with_returned(output: Output, returned: Any, masker: Masker) -> Output:
    returned = [returned] if isinstance(returned, Content) else returned
    if isinstance(returned, Result):
        data = plain(returned.data)
        failure = CallError(returned.error or "The tool failed.", returned.code or "tool_error", data)
        return replace(
            output,
            value=data,
            content=tuple(returned.content),
            failure=None if returned.successful else failure,
        )
    if isinstance(returned, bytes):
        encoded = base64.b64encode(masker.bytes(returned)).decode()
        return replace(output, value={"name": "file", "mimetype": OCTETS, "content_base64": encoded})
    if isinstance(returned, list) and returned and all(isinstance(item, Content) for item in returned):
        return replace(output, value=None, content=tuple(returned))
    return replace(output, value=plain(returned))
