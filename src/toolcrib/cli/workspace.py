"""What a command works on: the workspace's runtime, and one event loop to run it on."""

from collections.abc import Coroutine
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import asyncio

    from toolcrib.core.toolkit import Toolkit
    from toolcrib.credentials.resolver import CredentialResolver
    from toolcrib.runtime import Runtime

T = TypeVar("T")


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def runtime(self) -> "Runtime":
        from toolcrib.runtime import Runtime

        return Runtime(self.root)

    @cached_property
    def _runner(self) -> "asyncio.Runner":
        import asyncio

        return asyncio.Runner()

    @property
    def keeper(self) -> "CredentialResolver":
        self.runtime.workspace()
        return self.runtime.services.keeper

    def toolkit(self, name: str, user_id: str | None) -> "Toolkit":
        return self.runtime.catalog.toolkit(name, user_id)

    def audit(self, action: str, target: str | None = None, detail: Any = None) -> None:
        from toolcrib.store.audit import local_actor

        self.runtime.services.audit.add(local_actor(), action, target, detail)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return self._runner.run(work)

    def close(self) -> None:
        if "runtime" in vars(self):
            self.run(self.runtime.close())
        if "_runner" in vars(self):
            self._runner.close()
