"""What the steps use that lives longer than a call. Each part is made, and its library imported, on first use."""

import os
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from toolcrib.core.call import Call
from toolcrib.core.settings import Settings
from toolcrib.core.toolkit import Toolkit
from toolcrib.net.client import HttpClient
from toolcrib.workspace.folder import STATE_FOLDER, state_folder

if TYPE_CHECKING:
    from toolcrib.core.log_records import CallRecord
    from toolcrib.credentials.access import Access
    from toolcrib.credentials.resolver import CredentialResolver
    from toolcrib.credentials.vault import Vault
    from toolcrib.people.keys import Keys
    from toolcrib.publishing.published import Published
    from toolcrib.sources.mcp.servers import McpServers
    from toolcrib.store.approvals import Approvals
    from toolcrib.store.audit import Audit
    from toolcrib.store.database import Database
    from toolcrib.store.expiring import ExpiringValues
    from toolcrib.store.log import CallLog

T = TypeVar("T")


class _Once(Generic[T]):
    """A cached property that threads cannot make twice."""

    def __init__(self, make: Callable[["Services"], T]) -> None:
        self._make = make

    def __get__(self, services: "Services", owner: type | None = None) -> T:
        with services.lock:
            made = vars(services)
            if self._make.__name__ not in made:
                made[self._make.__name__] = self._make(services)
            part: T = made[self._make.__name__]
            return part


class Services:
    def __init__(self, root: Path | None, settings: Callable[[], Settings]) -> None:
        self.root = root  # None: everything is in memory
        self.lock = threading.RLock()
        self.functions: dict[str, Callable[..., Any]] = {}  # from `register`, by reference
        # A server sets it: a link at which the call's user connects an account.
        self.connect_link: Callable[[Toolkit, Call], Awaitable[str]] | None = None
        self.in_flight: dict[str, int] | None = None  # by toolkit. A server sets it, and so bounds them.
        self.observers: list[Callable[[CallRecord], None]] = []  # each is shown every call's row
        self._settings = settings

    def has(self, part: str) -> bool:
        return part in vars(self)

    @property
    def store_exists(self) -> bool:
        """Whether opening the store would find one, and not make one."""
        return self.root is not None and (
            bool(os.environ.get("TOOLCRIB_DATABASE_URL")) or (self.root / STATE_FOLDER / "store.db").exists()
        )

    @_Once
    def database(self) -> "Database":
        from toolcrib.store.database import Database

        if self.root is None:
            return Database(None)
        return Database(
            os.environ.get("TOOLCRIB_DATABASE_URL") or f"sqlite:///{state_folder(self.root) / 'store.db'}"
        )

    @_Once
    def http(self) -> HttpClient:
        return HttpClient(self._settings())

    @_Once
    def mcp_servers(self) -> "McpServers":
        from toolcrib.sources.mcp.servers import McpServers

        return McpServers()

    @_Once
    def log(self) -> "CallLog":
        from toolcrib.store.log import CallLog

        return CallLog(self.database, self._settings().log_retention_days)

    @_Once
    def tickets(self) -> "ExpiringValues":
        from toolcrib.store.expiring import ExpiringValues

        return ExpiringValues(self.database)

    @_Once
    def approvals(self) -> "Approvals":
        from toolcrib.store.approvals import Approvals

        return Approvals(self.database)

    @_Once
    def audit(self) -> "Audit":
        from toolcrib.store.audit import Audit

        return Audit(self.database)

    @_Once
    def keys(self) -> "Keys":
        from toolcrib.people.keys import Keys

        return Keys(self.database)

    @_Once
    def vault(self) -> "Vault":
        from toolcrib.credentials.vault import Vault

        return Vault(self.database, self.root / STATE_FOLDER / "secret.key" if self.root else None)

    @_Once
    def keeper(self) -> "CredentialResolver":
        from toolcrib.credentials.resolver import CredentialResolver

        return CredentialResolver(self.database, self.vault, self.http)

    @_Once
    def open_access(self) -> Callable[[Toolkit, Call], Awaitable["Access"]]:
        from toolcrib.credentials.access import Access

        return partial(Access.open, self.keeper)

    @_Once
    def published(self) -> "Published":
        from toolcrib.publishing.published import Published
        from toolcrib.store.catalogs import Catalogs

        return Published(Catalogs(self.database), self.vault)

    async def close(self) -> None:
        if self.has("mcp_servers"):
            await self.mcp_servers.close()
        if self.has("keeper"):
            await self.keeper.close()
        if self.has("http"):
            await self.http.close()
        if self.has("log"):
            self.log.close()
        if self.has("database"):
            self.database.close()
