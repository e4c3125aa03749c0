"""validate, preprocess and fix: from what the caller gave to what is sent."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolcrib.capacity.matching import match_apart
from toolcrib.capacity.memory import HOLD, free_later
from toolcrib.capacity.threads import SMALL_VALUES, heavy, heavy_if, is_large
from toolcrib.core.as_shown import Hidden, hidden_arguments, not_requiring
from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import Validator
from toolcrib.openapi.integers import with_integers
from toolcrib.sources.execution import Execution
from toolcrib.sources.hooks import call_hook, copied, plain


async def validated(execution: Execution, given: Any) -> Json:
    """Only arguments that are small and right are settled on the event loop."""
    validator: Validator | None = execution.known("validator")
    is_small = given is None or (type(given) is dict and len(given) <= SMALL_VALUES)
    if validator and is_small and (accepted := _validated(execution, given, validator.accept)) is not None:
        return accepted
    execution.has_large_arguments = is_large(given)
    # In a server they belong to the request, and a copy would double what it holds.
    may_share = execution.has_large_arguments and HOLD.get() is not None

    def check(arguments: Any) -> Json:
        schema, optional = execution.tool.input_parameters, _hidden(execution).credentials
        made = execution.memo(
            "validator", lambda: Validator(not_requiring(schema, optional) if optional else schema)
        )
        return made.check(arguments, match_apart, may_share=may_share)

    checked = await heavy(_validated, execution, given, check) or {}
    if execution.has_large_arguments:
        free_later(checked)
    return checked


def _validated(execution: Execution, given: Any, check: Callable[[Any], Json | None]) -> Json | None:
    tool = execution.tool
    if execution.call.principal.via == "mcp" and isinstance(given, dict):
        given = _with_own_names(execution, given)
    if (tool.fixed or tool.bound) and isinstance(given, dict):
        hidden = tool.fixed | tool.bound
        if refused := [name for name in hidden if given.get(name) is not None]:
            message = (
                f"Invalid arguments. {', '.join(refused)}: this is fixed and cannot be given. Leave it out."
            )
            raise CallError(message, "invalid_arguments")
        given = {name: value for name, value in given.items() if name not in hidden}
    if (unlisted := _hidden(execution)).constants and isinstance(given, dict | None):
        given = unlisted.filled(given or {})
    checked = check(given)
    return checked and with_integers(checked, tool.input_parameters)


def _hidden(execution: Execution) -> Hidden:
    return execution.memo("hidden", lambda: hidden_arguments(execution.tool, execution.catalog))


def _with_own_names(execution: Execution, given: Json) -> Json:
    """An MCP client is shown other names for the arguments that a vendor would refuse."""
    from toolcrib.dialects.vendors import MCP, export

    renamed = execution.memo("mcp names", lambda: export(execution.tool, MCP).renamed)
    return {renamed.get(name, name): value for name, value in given.items()} if renamed else given


async def preprocessed(execution: Execution, reference: str, arguments: Json) -> Json:
    if execution.tool.secrets:
        await execution.authenticate()
    changed = await copied(arguments)
    try:
        returned = await call_hook(execution, reference, changed, is_cleared=False)
    except CallError:
        if execution.withheld is None:
            raise
    if execution.withheld is not None:  # in a dry run it got no reply, so its outcome means nothing
        return arguments
    if not isinstance(returned, dict | None):
        raise CallError(
            f"The tool's preprocess returned {type(returned).__name__}, not the arguments as a dict."
        )
    changed = changed if returned is None else returned
    execution.has_large_arguments = is_large(changed)
    result: Json = await heavy_if(execution.has_large_arguments, plain, changed)
    return result


def with_fixed(tool: Tool, fixed: Json, arguments: Json) -> Json:
    """After each piece of code, so that none can undo it."""
    return arguments | with_integers(deepcopy(fixed), tool.input_parameters) if fixed else arguments
