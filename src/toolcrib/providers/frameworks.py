"""Tools as agent frameworks' own objects. The framework runs the loop, and a failed call is text for the model."""

from abc import abstractmethod
from importlib import import_module
from typing import Any, ClassVar

from toolcrib.core.call import Result
from toolcrib.core.errors import UsageError
from toolcrib.dialects.vendors import OPENAI, Exported
from toolcrib.providers.base import Crib, Provider


class _Framework(Provider[Crib]):
    module: ClassVar[str]
    extra: ClassVar[str]

    @abstractmethod
    def _native(self, library: Any, shown: Exported) -> Any: ...

    def _definitions(self, tools: list[Exported]) -> list[Any]:
        try:
            library = import_module(self.module)
        except ImportError as error:
            raise UsageError(f"This provider needs an extra: pip install 'toolcrib[{self.extra}]'") from error
        return [self._native(library, shown) for shown in tools]

    async def _call_from_any_loop(self, shown: Exported, arguments: Any) -> Result:
        work = self._call(shown.tool.slug, arguments)
        return await (self._thread.awaited(work) if self._thread else work)


class LangChain(_Framework[Crib]):
    """For LangChain and LangGraph. The tools of an `AsyncToolcrib` can only be awaited."""

    module, extra = "langchain_core.tools", "langchain"

    def _native(self, library: Any, shown: Exported) -> Any:
        thread = self._thread

        def text(result: Result) -> str:
            if not result.successful:
                raise library.ToolException(result.to_text())
            return result.to_text()

        # StructuredTool would take arguments named `config`, `callbacks` or `run_manager` for its own.
        class CribTool(library.BaseTool):  # type: ignore[misc]
            def _to_args_and_kwargs(_, tool_input: Any, tool_call_id: str | None) -> tuple[Any, Any]:
                return (tool_input,), {}

            def _run(_, arguments: Any) -> str:
                if thread is None:
                    raise UsageError("The tools of an AsyncToolcrib are async. Use ainvoke.")
                return text(thread.wait(self._call(shown.tool.slug, arguments)))

            async def _arun(_, arguments: Any) -> str:
                return text(await self._call_from_any_loop(shown, arguments))

        return CribTool(
            name=shown.tool.slug,
            description=shown.description,
            args_schema=shown.schema,
            handle_tool_error=True,
        )


class PydanticAI(_Framework[Crib]):
    module, extra = "pydantic_ai", "pydantic-ai"

    def _native(self, library: Any, shown: Exported) -> Any:
        async def run(**arguments: Any) -> str:
            return (await self._call_from_any_loop(shown, arguments)).to_text()

        return library.Tool.from_schema(run, shown.tool.slug, shown.description, shown.schema)


class OpenAIAgents(_Framework[Crib]):
    module, extra = "agents", "openai-agents"
    dialect = OPENAI

    def _native(self, library: Any, shown: Exported) -> Any:
        async def run(context: Any, arguments: str) -> str:
            return (await self._call_from_any_loop(shown, arguments)).to_text()

        return library.FunctionTool(
            name=shown.tool.slug,
            description=shown.description,
            params_json_schema=shown.schema,
            on_invoke_tool=run,
            strict_json_schema=shown.strict,
        )
