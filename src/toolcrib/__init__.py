"""Toolcrib turns APIs and Python functions into tools for LLM agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from toolcrib.core.release import RELEASE as __version__

if TYPE_CHECKING:
    from toolcrib.core.call import Content as Content
    from toolcrib.core.call import Result as Result
    from toolcrib.core.context import Context as Context
    from toolcrib.core.decorator import tool as tool
    from toolcrib.core.errors import AuthenticationError as AuthenticationError
    from toolcrib.core.errors import CallError as CallError
    from toolcrib.core.errors import ConflictError as ConflictError
    from toolcrib.core.errors import DefinitionError as DefinitionError
    from toolcrib.core.errors import ForbiddenError as ForbiddenError
    from toolcrib.core.errors import NotFoundError as NotFoundError
    from toolcrib.core.errors import ServerError as ServerError
    from toolcrib.core.errors import StoreError as StoreError
    from toolcrib.core.errors import ToolcribError as ToolcribError
    from toolcrib.core.errors import UsageError as UsageError
    from toolcrib.core.errors import VersionRequiredError as VersionRequiredError
    from toolcrib.core.events import Event as Event
    from toolcrib.core.tool import Tool as Tool
    from toolcrib.core.toolkit import Toolkit as Toolkit
    from toolcrib.crib.asynchronous import AsyncToolcrib as AsyncToolcrib
    from toolcrib.crib.blocking import Toolcrib as Toolcrib
    from toolcrib.crib.modifiers import after_execute as after_execute
    from toolcrib.crib.modifiers import before_execute as before_execute
    from toolcrib.crib.modifiers import schema_modifier as schema_modifier

# Names load on first use, so that `toolcrib --help` pays for none of them.
_HOMES = {
    "AsyncToolcrib": "crib.asynchronous",
    "AuthenticationError": "core.errors",
    "CallError": "core.errors",
    "ConflictError": "core.errors",
    "Content": "core.call",
    "Context": "core.context",
    "DefinitionError": "core.errors",
    "Event": "core.events",
    "ForbiddenError": "core.errors",
    "NotFoundError": "core.errors",
    "Result": "core.call",
    "ServerError": "core.errors",
    "StoreError": "core.errors",
    "Tool": "core.tool",
    "Toolcrib": "crib.blocking",
    "ToolcribError": "core.errors",
    "Toolkit": "core.toolkit",
    "UsageError": "core.errors",
    "VersionRequiredError": "core.errors",
    "after_execute": "crib.modifiers",
    "before_execute": "crib.modifiers",
    "schema_modifier": "crib.modifiers",
    "tool": "core.decorator",
}
if not TYPE_CHECKING:
    __all__ = ["__version__", *_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'toolcrib' has no attribute {name!r}")
        return getattr(import_module(f"toolcrib.{_HOMES[name]}"), name)
