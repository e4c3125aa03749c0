"""What a command works on: the workspace's application, and one event loop to run it on."""

from collections.abc import Coroutine
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from toolcrib.core.principal import as_owner

if TYPE_CHECKING:
    import asyncio

    from toolcrib.app.app import App

T = TypeVar("T")

OWNER = as_owner("command")


class Workspace:
    def __init__(self, root: Path, environment: str | None = None) -> None:
        self.root, self.environment = root, environment

    @cached_property
    def app(self) -> "App":
        from toolcrib.app.app import App

        return App(self.root, environment=self.environment)

    @property
    def existing(self) -> "App":
        """For what would otherwise make a store in a folder that was mistyped."""
        self.app.need_workspace()
        return self.app

    @cached_property
    def _runner(self) -> "asyncio.Runner":
        import asyncio

        return asyncio.Runner()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return self._runner.run(work)

    def close(self) -> None:
        if "app" in vars(self):
            self.run(self.app.close())
        if "_runner" in vars(self):
            self._runner.close()
