"""shape: `postprocess`, then `mapping` or `template`.

It is masked on both sides, or a template could disguise a secret.
"""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy, heavy_if, is_large
from toolcrib.core.errors import CallError
from toolcrib.core.http import Reply
from toolcrib.core.large_json import encode_json
from toolcrib.core.masking import Masker
from toolcrib.core.tool import ONLY_REQUEST, Json
from toolcrib.shaping.exchanges import upstream_failure
from toolcrib.shaping.reply import read_reply, reply_text
from toolcrib.sources.base import Output
from toolcrib.sources.execution import Execution
from toolcrib.sources.hooks import call_hook, copied, with_returned


def _masked(masker: Masker, value: Any) -> tuple[Any, bytes]:
    """The value, and its JSON."""
    return (masked := masker.data(value)), encode_json(masked)


def _variables(
    execution: Execution, arguments: Json, reply: Reply | None, value: Any, unshaped: bytes
) -> Json:
    from toolcrib.shaping.template import response_variables

    tool = execution.tool
    is_untouched = ONLY_REQUEST in tool.api and not (tool.handler or tool.postprocess or tool.paginate)
    if reply and (is_untouched or not reply.ok):
        raw = reply_text(reply)
    else:
        raw = value if isinstance(value, str) else unshaped.decode()
    status, headers = (reply.status, reply.headers) if reply else (200, {})
    arguments = execution.redactor.arguments(arguments) if execution.redactor else arguments
    return response_variables(status, headers, raw, value) | {"args": execution.masker.data(arguments)}


async def _transformed(
    execution: Execution, arguments: Json, reply: Reply | None, value: Any, unshaped: bytes
) -> Any:
    template, mapping = execution.tool.template, execution.tool.mapping

    def transform() -> Any:
        if template:
            from toolcrib.shaping.template import Template

            variables = _variables(execution, arguments, reply, value, unshaped)
            return {"result": execution.memo("template", lambda: Template(template)).render(variables)}
        from toolcrib.shaping.mapping import Mapping

        if not mapping:
            return value
        named = (
            value.values() if isinstance(value, dict) and execution.tool.api.keys() - {ONLY_REQUEST} else ()
        )
        return execution.memo("mapping", lambda: Mapping(mapping)).trim(value, named)

    # Even on a small reply, a loop in a loop takes all the time that it is allowed.
    return await heavy_if(template or mapping, transform)


async def shaped(execution: Execution, arguments: Json, output: Output) -> tuple[Output, bytes | None]:
    """The output as the tool's author wants it, and its value as JSON before that."""
    tool, masker, reply = execution.tool, execution.masker, output.reply
    if failure := output.failure:
        if not (tool.template and reply and not reply.ok):
            return output, None
        # A template runs on error replies too. If it cannot, or has nothing to say, the reply goes on as it came.
        value, unshaped = await heavy(lambda: _masked(masker, read_reply(reply)))
        with suppress(CallError):
            data = await _transformed(execution, arguments, reply, value, unshaped)
            if data["result"].strip():
                failure.data = data
                return output, unshaped
        as_it_came = await heavy(lambda: upstream_failure(reply, error_from=tool.error_from))
        return replace(output, failure=as_it_came), None
    value, unshaped = await heavy_if(is_large(output.value), _masked, masker, output.value)
    try:
        if tool.postprocess:
            returned = await call_hook(execution, tool.postprocess, value, await copied(arguments))
            output = await with_returned(output, value if returned is None else returned, execution.masker)
            if output.failure:
                raise output.failure
            value = (
                await heavy(execution.redactor.result, output.value) if execution.redactor else output.value
            )
            value = await heavy_if(is_large(value), execution.masker.data, value)
        return replace(
            output, value=await _transformed(execution, arguments, reply, value, unshaped)
        ), unshaped
    except CallError as error:
        # Told only of a failure, a model would do it again.
        made = CallError(
            f"The call was made, but its reply could not be shaped: {error}", error.code, error.data
        )
        return replace(output, failure=error if tool.read_only else made), unshaped
