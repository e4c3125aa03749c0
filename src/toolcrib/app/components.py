"""Wires the layers together. Each part is made, and its library imported, on first use."""

import os
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from toolcrib.core.catalog import Catalog
from toolcrib.core.log_records import CallRecord
from toolcrib.core.principal import Principal
from toolcrib.core.settings import Settings
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.pipeline.directory import Directory
from toolcrib.workspace.folder import STATE_FOLDER, state_folder

if TYPE_CHECKING:
    from toolcrib.credentials.auth_configs import AuthConfigs
    from toolcrib.credentials.resolver import CredentialResolver
    from toolcrib.credentials.vault import Vault
    from toolcrib.events.context import Context
    from toolcrib.people.principals import Principals
    from toolcrib.pipeline.pipeline import Pipeline
    from toolcrib.publishing.published import Published
    from toolcrib.sources.execution import Execution
    from toolcrib.store.database import Database
    from toolcrib.store.expiring import ExpiringValues
    from toolcrib.store.log import CallLog

T = TypeVar("T")


class once(Generic[T]):
    """A cached property that threads cannot make twice."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __get__(self, holder: Any, owner: type | None = None) -> T:
        with holder._lock:
            if self._make.__name__ not in vars(holder):
                vars(holder)[self._make.__name__] = self._make(holder)
            part: T = vars(holder)[self._make.__name__]
            return part


async def _no_link(principal: Principal, toolkit: Toolkit) -> str | None:
    return None


class Components:
    def __init__(
        self,
        root: Path | None,
        environment: str | None,
        catalog: Callable[[], Catalog],
        wait_for_event: Callable[["Execution", Json], Awaitable[Json]],
    ) -> None:
        self._wait_for_event = wait_for_event
        self.root = root  # None: everything is in memory
        self.environment = environment
        self.catalog = catalog
        self._lock = threading.RLock()
        self.http = HttpClient(lambda: catalog().settings, root)
        self.directory = Directory(lambda: self.published, lambda: self.expiring, root)
        self.functions: dict[str, Callable[..., Any]] = {}  # from `register`, by reference
        self.observers: list[Callable[[CallRecord], None]] = []

    def has(self, part: str) -> bool:
        return part in vars(self)

    @property
    def store_exists(self) -> bool:
        """Whether opening the store would find one, and not make one."""
        return self.root is not None and (
            bool(shared_store_url()) or (self.root / STATE_FOLDER / "store.db").exists()
        )

    @once
    def database(self) -> "Database":
        from toolcrib.store.database import Database

        if self.root is None:
            return Database(None)
        return Database(shared_store_url() or f"sqlite:///{state_folder(self.root) / 'store.db'}")

    @once
    def log(self) -> "CallLog":
        from toolcrib.store.log import CallLog

        def retention_days() -> float | None:
            return settings.log_retention_days if (settings := self._published_settings()) else None

        return CallLog(self.database, retention_days)

    @once
    def expiring(self) -> "ExpiringValues":
        from toolcrib.store.expiring import ExpiringValues

        return ExpiringValues(self.database)

    @once
    def vault(self) -> "Vault":
        from toolcrib.credentials.vault import Vault

        return Vault(self.database, self.root and self.root / STATE_FOLDER / "secret.key")

    @once
    def resolver(self) -> "CredentialResolver":
        from toolcrib.credentials.resolver import CredentialResolver

        return CredentialResolver(self.database, self.vault, self.http)

    @once
    def auth_configs(self) -> "AuthConfigs":
        from toolcrib.credentials.auth_configs import AuthConfigs

        return AuthConfigs(self.resolver)

    @once
    def principals(self) -> "Principals":
        from toolcrib.people.principals import Principals

        return Principals(self.database)

    @once
    def published(self) -> "Published":
        from toolcrib.publishing.published import Published
        from toolcrib.store.catalogs import Catalogs

        return Published(Catalogs(self.database), self.vault)

    @once
    def pipeline(self) -> "Pipeline":
        from toolcrib.pipeline.approval_webhook import ApprovalWebhook
        from toolcrib.pipeline.approve import ApprovalStep
        from toolcrib.pipeline.kept import KeptResults
        from toolcrib.pipeline.limits import Limits
        from toolcrib.pipeline.pipeline import Pipeline
        from toolcrib.pipeline.record import Recorder
        from toolcrib.store.approvals import Approvals
        from toolcrib.store.paused_runs import PausedRuns

        if (
            self.root and shared_store_url()
        ):  # a workspace's own store serves whoever tries out each environment
            self.published.check_environment(self.environment, may_adopt=True)
        approvals = Approvals(self.database)
        return Pipeline(
            environment=self.environment,
            catalog=self.catalog,
            root=self.root,
            http=self.http,
            functions=self.functions,
            directory=self.directory,
            principals=self.principals,
            limits=Limits(self.database),
            resolver=self.resolver,
            approvals=ApprovalStep(
                approvals, self.principals, ApprovalWebhook(approvals, self.vault), self.http
            ),
            kept=KeptResults(self.expiring),
            paused_runs=PausedRuns(self.expiring, self.vault.sign),
            recorder=Recorder(self.log, self.observers, is_on_disk=self.root is not None),
            connect_link=_no_link,
            wait_for_event=self._wait_for_event,
        )

    @once
    def events(self) -> "Context":
        from toolcrib.events.context import Context

        def retention_days() -> float | None:
            return settings.event_retention_days if (settings := self._published_settings()) else None

        return Context(
            database=self.database,
            vault=self.vault,
            resolver=self.resolver,
            principals=self.principals,
            http=self.http,
            catalog=self.catalog,
            execute=self.pipeline.execute,
            retention_days=retention_days,
        )

    def _published_settings(self) -> Settings | None:
        """Files that were never synced, or a catalog that is out of date, must not delete from a shared store."""
        return self.published.settings() if self.root else self.catalog().settings

    async def close(self) -> None:
        if self.has("pipeline"):
            await self.pipeline.close()
        if self.has("resolver"):
            await self.resolver.close()
        await self.http.close()
        if self.has("events"):
            self.events.close()
        if self.has("log"):
            self.log.close()
        if self.has("database"):
            self.database.close()


def shared_store_url() -> str | None:
    return os.environ.get("TOOLCRIB_DATABASE_URL") or None
