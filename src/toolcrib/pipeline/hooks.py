"""The organization's own checks, before and after every call. One that raises or takes too long stops the call."""

import inspect
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace as replace_field
from typing import Any

from msgspec.structs import replace

from toolcrib.capacity.threads import heavy_if, is_large
from toolcrib.core.call import Result
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json
from toolcrib.pipeline.arguments import validated
from toolcrib.sources.base import Output
from toolcrib.sources.context import context_for
from toolcrib.sources.execution import Execution
from toolcrib.sources.hooks import copied, plain, with_returned
from toolcrib.usercode.modules import load_function
from toolcrib.usercode.running import run_code

_IS_IN_HOOK = ContextVar("is in hook", default=False)  # the calls that a hook makes would otherwise never end


async def _run(execution: Execution, key: str, reference: str, given: Any, *, is_cleared: bool) -> Any:
    catalog, whose = execution.catalog, f"The hook {key}"
    context = replace_field(context_for(execution, is_cleared=is_cleared), secrets={})
    token = _IS_IN_HOOK.set(True)
    try:
        if (name := ("hook", reference)) not in catalog.memo:
            catalog.memo[name] = await run_code(
                lambda: load_function(reference, catalog.settings.hook_files, catalog.read_blob),
                is_async=False,
                deadline=execution.deadline,
                whose=whose,
            )
        function: Callable[..., Any] = catalog.memo[name]
        return await run_code(
            lambda: function(execution.tool, given, context),
            is_async=inspect.iscoroutinefunction(function),
            deadline=execution.deadline,
            whose=whose,
        )
    except CallError as error:
        raise CallError(
            str(error), "forbidden" if error.code == "tool_error" else error.code, error.data
        ) from None
    finally:
        _IS_IN_HOOK.reset(token)


async def before_call(execution: Execution, reference: str, arguments: Json, fixed: Json) -> Json:
    """`arguments` hold the `fixed` ones, which the hook sees and cannot change. It may leave them out of its answer."""
    if _IS_IN_HOOK.get():
        return arguments
    try:
        returned = await _run(
            execution, "before_call", reference, given := await copied(arguments), is_cleared=False
        )
    except CallError:
        if execution.withheld is None:
            raise
        return arguments  # in a dry run it got no reply, so its outcome means nothing
    if not isinstance(returned, dict | None):
        raise CallError(
            f"The hook before_call returned {type(returned).__name__}, not the arguments or None.",
            "forbidden",
        )
    if (changed := given if returned is None else returned) == arguments:
        return arguments
    if execution.call.proxy:
        raise CallError("The hook before_call can refuse a raw request, but cannot change it.", "forbidden")
    changed = await heavy_if(
        is_large(changed), plain, {name: changed[name] for name in changed if name not in fixed}
    )
    try:
        return await validated(execution, changed)
    except CallError as error:
        raise CallError(f"The hook before_call returned invalid arguments. {error}", "forbidden") from None


async def after_call(execution: Execution, reference: str, result: Result) -> Output | None:
    """What stands in the result's place, if the hook changed or refused it."""
    if _IS_IN_HOOK.get():
        return None
    tool, given = execution.tool, replace(result, data=await copied(result.data))
    # A call that used up its time is checked too.
    execution.as_parent.deadline = time.monotonic() + (tool.timeout or execution.catalog.settings.timeout)
    try:
        returned = await _run(execution, "after_call", reference, given, is_cleared=True)
        if not isinstance(returned, Result | dict | None):
            raise CallError(
                f"The hook after_call returned {type(returned).__name__}, not a result, its data or None.",
                "forbidden",
            )
        changed = replace(given, data=returned) if isinstance(returned, dict) else returned or given
        return None if changed == result else await with_returned(Output(), changed, execution.masker)
    except CallError as error:
        # Told only of a failure, a model would do it again.
        start = (
            ""
            if tool.read_only or not result.successful
            else "The call was made, but its result is withheld. "
        )
        return Output(failure=CallError(f"{start}{error}", error.code, error.data))
