"""The workspace's files: compiling them, importing into them, and publishing them."""

from collections.abc import Collection
from pathlib import Path

from toolcrib.app.audited import synced
from toolcrib.app.components import shared_store_url
from toolcrib.app.publishing import Publishing
from toolcrib.core.errors import DefinitionError, Problem, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.settings import Settings
from toolcrib.policy.authoring import narrowed
from toolcrib.policy.identity import need_admin, need_owner
from toolcrib.publishing.listing import Lister
from toolcrib.publishing.portal import Publication
from toolcrib.publishing.portal_export import Exported, export
from toolcrib.publishing.sync import SyncReport, sync
from toolcrib.review.catalogs import review
from toolcrib.review.change import Change
from toolcrib.workspace.cache import Cache
from toolcrib.workspace.compiler import Compiled, ListServers, compile_folder, open_folder
from toolcrib.workspace.folder import LOCK_FILE


class WorkspaceCases(Publishing):
    def _lister(self, settings: Settings) -> Lister:
        return Lister(self._database, self._parts.vault, settings, self._live.root)

    def _list_servers(self, again: bool) -> ListServers:
        return lambda folder, settings, *more: self._lister(settings).stage(folder, *more, again=again)

    def compile(self, *, relist: bool = False) -> Compiled:
        """The files as they are, with `relist` as a sync would see them. A DefinitionError names each broken one."""
        root = self._live.workspace()
        return compile_folder(
            *open_folder(root),
            Cache(root).prepared(),
            self._list_servers(again=True) if relist else None,
            self._parts.environment,
        )

    def review(self, principal: Principal, toolkit: str | None = None) -> tuple[list[Change], list[Problem]]:
        """What a sync would change, and the files' warnings."""
        need_admin(principal)
        if not (self._parts.store_exists and self.is_published()):
            raise UsageError(
                "Nothing is published here, so there is nothing to compare the files with. "
                "Compare them with a commit: toolcrib diff --base origin/main"
            )
        self._parts.published.check_environment(self._parts.environment, may_adopt=True)
        compiled, before = self.compile(relist=True), self._parts.published.catalog(to_run=False)
        after = self._portal.over_files(compiled.catalog, before, None, check=True)[0].after
        return review(*(narrowed(each, principal, toolkit) for each in (before, after))), compiled.warnings

    def is_published(self) -> bool:
        return self._parts.published.store.generation() > 0

    def plan(self, *, relist: bool = True) -> SyncReport:
        """What a sync would publish."""
        return sync(
            self._live.workspace(),
            self._parts.published,
            self._parts.environment,
            self._list_servers(relist),
            None,
        )[0]

    def _need_files(self) -> None:
        """A store that was restored or moved without its files must not lose its tools to a restart or an import."""
        if (self._live.workspace() / LOCK_FILE).exists() or not self.is_published():
            return
        if missing := self.plan(relist=False).removed:
            raise DefinitionError(
                f"This folder has no {LOCK_FILE}, and lacks the files of what its store has published, such as "
                f"{missing[0]}. Copy the workspace's files here. Or, to remove what they defined, run `toolcrib sync`."
            )

    def sync(self, principal: Principal, *, check: bool = False, relist: bool = True) -> SyncReport:
        """Without `relist`, only servers that are new are asked for their tools.

        So a server's changes arrive when someone asks for a sync, and never with a restart or an import.
        """
        need_admin(principal)
        if principal.kind != "owner" and shared_store_url():
            raise UsageError(
                "This server has a shared store and no files. "
                "Run `toolcrib sync` on a machine that has the workspace's files."
            )
        if check:
            report = self.plan(relist=relist)
            if failing := [warning for warning in report.warnings if warning.fails_check]:
                raise DefinitionError(*failing)
            return report
        if not relist:
            self._need_files()

        generation = self._parts.published.store.generation()

        def on_publish(publication: Publication, report: SyncReport) -> list[Problem]:
            if self._parts.published.store.generation() != generation:
                counts = {kind: len(getattr(report, kind)) for kind in ("added", "changed", "removed")}
                versions = {toolkit: report.versions[toolkit] for toolkit in report.new_versions}
                before, after = publication.before, publication.after
                self._audit(
                    principal,
                    "catalog.sync",
                    None,
                    counts | {"versions": versions},
                    before=synced(before, after),
                    after=synced(after, before),
                )
            return self._after(principal, publication, is_sync=True)

        report, catalog = sync(
            self._live.workspace(),
            self._parts.published,
            self._parts.environment,
            self._list_servers(relist),
            on_publish,
        )
        if self._live.is_published:
            self._live.refresh()
        else:
            self._live.swap(catalog)
        return report

    def export(
        self,
        principal: Principal,
        target: Path | None,
        names: Collection[str],
        *,
        owner: str | None,
        force: bool,
    ) -> Exported:
        need_owner(principal, "export to files")
        root = self._live.workspace()
        return export(self._parts.published, target or root, names, owner=owner, force=force)
