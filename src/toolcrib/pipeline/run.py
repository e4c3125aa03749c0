"""run: the tool's source, then its handler. A dry run is the real path, stopped before anything is sent."""

from contextlib import suppress

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json
from toolcrib.shaping.exchanges import shown_request
from toolcrib.sources.base import Output, Source
from toolcrib.sources.execution import Execution
from toolcrib.sources.hooks import call_hook, copied, with_returned


def shown_requests(execution: Execution, source: Source, arguments: Json) -> list[Json]:
    """What it would send, to be masked. A redacted value that no mask could find is left out first."""
    if redactor := execution.redactor:
        redacted = redactor.arguments(arguments)
        arguments = arguments if redactor.in_arguments.is_complete else redacted
    return [shown_request(execution.shown(request)) for request in source.preview(execution, arguments)]


def previewed(execution: Execution, source: Source, arguments: Json) -> Output:
    value: Json = {
        "dry_run": True,
        "arguments": execution.redactor.arguments(arguments) if execution.redactor else arguments,
    }
    if execution.withheld is not None:
        note = (
            "A hook or the tool's preprocess needs a reply to continue, so only its first request is shown."
        )
        return Output(value=value | {"requests": execution.withheld, "note": note})
    return Output(value=value | {"requests": shown_requests(execution, source, arguments)})


def _status_messages(execution: Execution, arguments: Json) -> list[str]:
    from toolcrib.shaping.template import Template

    sources, texts = execution.tool.status_messages, []
    arguments = execution.redactor.arguments(arguments) if execution.redactor else arguments
    for template in execution.memo("status", lambda: [Template(source) for source in sources]):
        with suppress(CallError):  # a status message is not worth a call
            texts.append(execution.masker.text(template.render({"args": arguments})))
    return texts


async def run(execution: Execution, source: Source, arguments: Json) -> Output:
    tool = execution.tool
    if tool.status_messages and execution.call.progress:
        for text in await heavy(_status_messages, execution, arguments):
            execution.call.progress(text, None, None)
    output = await source.run(execution, arguments)
    if tool.fails_when and not (tool.api or output.failure):  # requests are judged one by one, as they return
        from toolcrib.shaping.failures import failure_in

        output.failure = await heavy(failure_in, output.value, 200, tool.fails_when, tool.error_from)
    if tool.handler and not output.failure:
        try:
            returned = await call_hook(execution, tool.handler, output.value, await copied(arguments))
            return await with_returned(output, returned, execution.masker)
        except CallError as failure:
            return replace(output, failure=failure)
    return output
