"""The source of tools that are one Python function."""

import inspect

from toolcrib.core.tool import Json
from toolcrib.sources.base import Output, Source
from toolcrib.sources.context import context_for
from toolcrib.sources.execution import Execution
from toolcrib.sources.hooks import copied, load, with_returned
from toolcrib.usercode.running import run_code


class PythonSource(Source):
    async def run(self, execution: Execution, arguments: Json) -> Output:
        from toolcrib.usercode.signatures import Signature

        function, context = await load(execution, execution.tool.function or ""), context_for(execution)
        signature, arguments = (
            execution.memo("signature", lambda: Signature(function)),
            await copied(arguments),
        )
        returned = await run_code(
            lambda: function(**signature.keywords(arguments, context)),
            is_async=inspect.iscoroutinefunction(function),
            deadline=execution.deadline,
        )
        return await with_returned(Output(), returned, execution.masker)
