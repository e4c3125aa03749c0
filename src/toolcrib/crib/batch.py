"""Many calls, a few at a time."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from toolcrib.core.call import Result
from toolcrib.core.errors import (
    AuthenticationError,
    Failure,
    ForbiddenError,
    ServerError,
    StoreError,
    UsageError,
)

Asked = tuple[str, Mapping[str, Any] | None] | Mapping[str, Any] | str
Execute = Callable[..., Awaitable[Result]]

_CODES: dict[type, Failure] = {
    AuthenticationError: "forbidden",
    ForbiddenError: "forbidden",
    ServerError: "unreachable",
    StoreError: "store_error",
}


def _parameters(asked: Any) -> dict[str, Any]:
    if isinstance(asked, str):
        asked = {"slug": asked}
    elif isinstance(asked, tuple | list) and len(asked) == 2:
        asked = {"slug": asked[0], "arguments": asked[1]}
    if not (isinstance(asked, Mapping) and isinstance(asked.get("slug"), str)):
        raise UsageError("A call must be (slug, arguments), or a dict with `slug` and `arguments`.")
    return dict(asked)


async def in_order(
    execute: Execute,
    calls: Iterable[Any],
    concurrency: int,
    shared: Mapping[str, Any],
    on_result: Callable[[int, Result], None] | None,
) -> list[Result]:
    known = inspect.signature(execute).parameters.keys()

    def refuse_unknown(names: Iterable[str]) -> None:
        if unknown := [name for name in names if name not in known]:
            raise UsageError(f"{unknown[0]!r} is not a key of a call. The keys are: {', '.join(known)}.")

    if concurrency < 1:
        raise UsageError("concurrency must be at least 1.")
    refuse_unknown(shared)
    listed = list(calls)
    waiting, results = enumerate(listed), dict[int, Result]()

    async def work() -> None:
        for position, asked in waiting:
            try:
                refuse_unknown(parameters := _parameters(asked))
                result = await execute(**{**shared, **parameters})
            except Exception as error:  # raising would lose the results of calls that have already acted
                fallback: Failure = "invalid_arguments" if isinstance(error, UsageError) else "tool_error"
                result = Result(
                    False, error=str(error) or repr(error), code=_CODES.get(type(error), fallback)
                )
            results[position] = result
            if on_result:
                on_result(position, result)

    async with asyncio.TaskGroup() as workers:
        for _ in range(min(concurrency, len(listed))):
            workers.create_task(work())
    return [results[position] for position in range(len(listed))]
