"""Modifiers: a program's own changes to arguments, results and the definitions that its model is shown.

They run in the caller's process, outside the pipeline, so they can undo none of an agent's rules.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal, overload

from msgspec.structs import replace

from toolcrib.core.call import Result
from toolcrib.core.errors import UsageError
from toolcrib.core.selection import names
from toolcrib.core.tool import Json, Tool
from toolcrib.core.wildcards import matches

Stage = Literal["before_execute", "after_execute", "schema_modifier"]
Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Modifier:
    stage: Stage
    function: Callable[..., Any]
    tools: tuple[str, ...] = ()
    toolkits: tuple[str, ...] = ()

    def concerns(self, tool: Tool) -> bool:
        is_narrowed = self.tools or self.toolkits
        return not is_narrowed or matches(self.tools, tool.slug) or matches(self.toolkits, tool.toolkit)

    async def apply(self, kind: type, *given: Any) -> Any:
        """What it returned, or None."""
        returned = self.function(*given)
        returned = await returned if inspect.isawaitable(returned) else returned
        if not (
            returned is None or isinstance(returned, kind) or (kind is Result and isinstance(returned, dict))
        ):
            name = getattr(self.function, "__name__", "a modifier")
            raise UsageError(f"{name} returned {type(returned).__name__}. Return a {kind.__name__}, or None.")
        return returned


class _Decorator:
    def __init__(self, stage: Stage, explanation: str) -> None:
        self._stage = stage
        self.__doc__ = f"{explanation} `tools` and `toolkits` narrow it, and may hold wildcards."

    @overload
    def __call__(
        self, function: Callable[..., Any], /, *, tools: Names = None, toolkits: Names = None
    ) -> Modifier: ...
    @overload
    def __call__(
        self, /, *, tools: Names = None, toolkits: Names = None
    ) -> Callable[[Callable[..., Any]], Modifier]: ...
    def __call__(self, function: Any = None, /, *, tools: Names = None, toolkits: Names = None) -> Any:
        def modifier(function: Callable[..., Any]) -> Modifier:
            if not callable(function):
                raise UsageError(
                    "Name the tools or toolkits that the modifier applies to, as in "
                    f'@{self._stage}(tools=["getOrder"]).'
                )
            return Modifier(self._stage, function, names(tools), names(toolkits))

        return modifier if function is None else modifier(function)


before_execute = _Decorator(
    "before_execute", "`f(tool, arguments)` changes the arguments, or returns new ones."
)
after_execute = _Decorator("after_execute", "`f(tool, result)` returns a new Result, new `data`, or None.")
schema_modifier = _Decorator(
    "schema_modifier", "`f(tool)` changes its `input_parameters`, or returns a new Tool."
)


def checked(modifiers: Iterable[Modifier] | None) -> tuple[Modifier, ...]:
    given = tuple(modifiers or ())
    if not all(isinstance(modifier, Modifier) for modifier in given):
        raise UsageError("Decorate each modifier with @before_execute, @after_execute or @schema_modifier.")
    return given


def _for(modifiers: Iterable[Modifier], stage: Stage, tool: Tool) -> list[Modifier]:
    return [modifier for modifier in modifiers if modifier.stage == stage and modifier.concerns(tool)]


async def modified_tool(modifiers: Iterable[Modifier], tool: Tool) -> Tool:
    for modifier in _for(modifiers, "schema_modifier", tool):
        tool = replace(tool, input_parameters=deepcopy(tool.input_parameters))  # the catalog's stays as it is
        tool = await modifier.apply(Tool, tool) or tool
    return tool


async def modified_arguments(modifiers: Iterable[Modifier], tool: Tool, given: Mapping[str, Any]) -> Json:
    arguments = dict(given)
    for modifier in _for(modifiers, "before_execute", tool):
        returned = await modifier.apply(dict, tool, arguments := deepcopy(arguments))
        arguments = arguments if returned is None else returned
    return arguments


async def modified_result(modifiers: Iterable[Modifier], tool: Tool, result: Result) -> Result:
    for modifier in _for(modifiers, "after_execute", tool):
        returned = await modifier.apply(Result, tool, result)
        result = replace(result, data=returned) if isinstance(returned, dict) else returned or result
    return result
