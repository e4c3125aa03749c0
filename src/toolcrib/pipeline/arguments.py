"""validate, preprocess and fix: from what the caller gave to what is sent."""

from copy import deepcopy
from typing import Any

from toolcrib.core.errors import CallError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.validation import Validator
from toolcrib.openapi.integers import with_integers
from toolcrib.sources.execution import Execution
from toolcrib.sources.hooks import call_hook, plain


def validated(execution: Execution, given: Any) -> Json:
    tool = execution.tool
    if execution.call.principal.via == "mcp" and isinstance(given, dict):
        given = _with_own_names(execution, given)
    if tool.fixed and isinstance(given, dict):
        if refused := [name for name in tool.fixed if given.get(name) is not None]:
            message = (
                f"Invalid arguments. {', '.join(refused)}: this is fixed and cannot be given. Leave it out."
            )
            raise CallError(message, "invalid_arguments")
        given = {name: value for name, value in given.items() if name not in tool.fixed}
    checked = execution.memo("validator", lambda: Validator(tool.input_parameters)).check(given)
    return with_integers(checked, tool.input_parameters)


def _with_own_names(execution: Execution, given: Json) -> Json:
    """An MCP client is shown other names for the arguments that a vendor would refuse."""
    from toolcrib.dialects.vendors import MCP, export

    renamed = execution.memo("mcp names", lambda: export(execution.tool, MCP).renamed)
    return {renamed.get(name, name): value for name, value in given.items()} if renamed else given


async def preprocessed(execution: Execution, reference: str, arguments: Json) -> Json:
    if execution.tool.secrets:
        await execution.authenticate()
    changed = deepcopy(arguments | execution.tool.fixed)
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
    result: Json = plain(changed if returned is None else returned)
    return result


def with_fixed(tool: Tool, arguments: Json) -> Json:
    """After `preprocess`, so that no code can undo it."""
    return arguments | with_integers(deepcopy(tool.fixed), tool.input_parameters) if tool.fixed else arguments
