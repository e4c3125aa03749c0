"""What the caller's own process adds around a call, local or remote: modifiers and the file helper."""

import asyncio
import logging
from collections.abc import Awaitable, Iterable, Mapping
from typing import Protocol

from msgspec.structs import replace

from toolcrib.core.call import Call, Result
from toolcrib.core.errors import CallError, NotFoundError
from toolcrib.core.tool import Tool
from toolcrib.crib.files import Files
from toolcrib.crib.modifiers import Modifier, checked, modified_arguments, modified_result, modified_tool

logger = logging.getLogger("toolcrib")


class Backend(Protocol):
    async def get_tool(self, call: Call) -> Tool: ...
    async def execute(self, call: Call) -> Result: ...


class Extras:
    def __init__(self, backend: Backend, modifiers: Iterable[Modifier] | None, files: Files) -> None:
        self._backend = backend
        self._modifiers = checked(modifiers)
        self._files = files
        self._is_plain = not (self._modifiers or files.allowed or files.download_dir)

    async def shown(self, tools: list[Tool], more: Iterable[Modifier] | None) -> list[Tool]:
        if self._files.allowed:
            tools = [self._files.shown(tool) for tool in tools]
        modifiers = self._modifiers + checked(more)
        return [await modified_tool(modifiers, tool) for tool in tools] if modifiers else tools

    def execute(self, call: Call, more: Iterable[Modifier] | None) -> Awaitable[Result]:
        if self._is_plain and not more:
            return self._backend.execute(call)
        return self._execute(call, self._modifiers + checked(more))

    async def _execute(self, call: Call, modifiers: tuple[Modifier, ...]) -> Result:
        try:
            tool = await self._backend.get_tool(call)
        except NotFoundError:  # a meta tool, or one that the pipeline will refuse in its own words
            return await self._backend.execute(call)
        try:
            if call.text is None and isinstance(call.arguments, Mapping | None):
                arguments = await modified_arguments(modifiers, tool, call.arguments or {})
                if self._files.allowed:
                    arguments = await asyncio.to_thread(self._files.attach, tool, arguments)
                call = replace(call, arguments=arguments)
        except CallError as refusal:
            return Result(False, refusal.data, str(refusal), code=refusal.code)
        result = await self._backend.execute(call)
        if result.content and (folder := self._files.download_dir):
            try:
                result = await asyncio.to_thread(self._files.saved, result, folder)
            except (OSError, ValueError) as error:  # the tool has run, and its files are still in the result
                logger.warning("A file from %s could not be saved in %s: %s", tool.slug, folder, error)
        return await modified_result(modifiers, tool, result)
