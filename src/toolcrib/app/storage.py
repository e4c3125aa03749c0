"""The store as a whole: its health, and moving it."""

from contextlib import closing
from pathlib import Path

from toolcrib.app.components import shared_store_url
from toolcrib.app.use_cases import UseCases, atomic
from toolcrib.core.principal import Principal
from toolcrib.credentials.key_file import KeySource
from toolcrib.policy.identity import need_owner
from toolcrib.store.copying import back_up, copy_store, restore_from
from toolcrib.store.database import Database
from toolcrib.workspace.folder import STATE_FOLDER


class StorageCases(UseCases):
    @property
    def exists(self) -> bool:
        return self._parts.store_exists

    @property
    def is_shared(self) -> bool:
        return shared_store_url() is not None

    @property
    def log_fault(self) -> str | None:
        return self._parts.log.fault

    @property
    def dropped_calls(self) -> int:
        return self._parts.log.dropped

    def flush(self) -> None:
        self._parts.log.flush()

    def check_key(self) -> None:
        self._parts.vault.check()

    def key_source(self) -> str | None:
        """The variable or the file that holds the encryption key, if there is one."""
        source = KeySource(self._live.workspace() / STATE_FOLDER / "secret.key")
        return str(source) if source.read() else None

    @atomic
    def set_environment(self, principal: Principal, name: str | None) -> None:
        need_owner(principal, "assign the store to another environment")
        self._parts.published.store.belong_to(environment=name)
        self._audit(principal, "store.environment", name)

    def copy(self, principal: Principal, url: str) -> tuple[int, str]:
        """The number of rows, and where they went. So too in the next two."""
        need_owner(principal, "copy the store")
        with closing(Database(url)) as target:
            return copy_store(self._database, target), target.name

    def back_up(self, principal: Principal, file: Path) -> tuple[int, str]:
        need_owner(principal, "back up the store")
        return back_up(self._database, file), str(file)

    def restore(self, principal: Principal, file: Path) -> tuple[int, str]:
        need_owner(principal, "restore the store")
        return restore_from(file, self._database), self._database.name
