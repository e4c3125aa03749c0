"""Ready apps: listing them, and adding one to the workspace's files, to memory or to the portal."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from toolcrib.app.components import Components
from toolcrib.app.live_catalog import LiveCatalog
from toolcrib.core.account_values import untyped
from toolcrib.core.apps import AppChoices, AppInfo, key_variable
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import toolkit_keys
from toolcrib.core.errors import DefinitionError, Problem, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.policy.identity import need_owner
from toolcrib.workspace.apps import ReadyApp, find_app, listed_apps
from toolcrib.workspace.folder import Folder

if TYPE_CHECKING:
    from toolcrib.publishing.adding import Added


class AppCases:
    """It is no `UseCases`, since listing apps needs no store. Its methods block."""

    def __init__(self, parts: Components, live: LiveCatalog) -> None:
        self._parts, self._live = parts, live

    def search(self, words: str = "") -> list[AppInfo]:
        """Those whose name or description holds every word or, if none does, whose category and tools do."""
        apps, wanted = listed_apps(), words.lower().split()

        def holds(*texts: str) -> bool:
            return all(word in " ".join(texts).lower() for word in wanted)

        return [app for app in apps if holds(app.name, app.title, app.description)] or [
            app for app in apps if holds(app.title, app.category, *app.tools, *app.descriptions.values())
        ]

    def get(self, name: str) -> AppInfo:
        return find_app(name).info

    def add(
        self, principal: Principal, name: str, slug: str | None, choices: AppChoices, *, publish: bool = True
    ) -> "Added":
        """To the workspace's files or, with no workspace, to memory. If it fails, no file has changed."""
        from toolcrib.publishing.adding import Added, copy_of, earlier_copy, files_for, refuse_taken
        from toolcrib.review.catalogs import review

        need_owner(principal, "add an app to files")
        app = find_app(name)
        slug, before = (slug or app.name).lower(), self._live.get()
        folder = Folder(self._live.workspace()) if self._live.root else None
        copy = copy_of(app, slug, choices, earlier_copy(app, slug, folder) if folder else None)
        if not copy.is_again:
            refuse_taken(app, slug, before)
            if folder and self._parts.store_exists and self._parts.published.store.generation():
                published = self._parts.published.catalog(to_run=False)
                refuse_taken(
                    app, slug, Catalog(each for each in published.toolkits_of(None) if each.in_portal)
                )
        files, warnings = files_for(app, slug, copy, folder)
        if folder:
            warnings += self._write(principal, folder, files, publish)
        else:
            self._hold(slug, files)
        after = self._live.get()
        changes = review(before, after) if copy.is_again else None
        return Added(app.info, after.toolkit(slug), app.renamed(app.info.first_call, slug), changes, warnings)

    def add_with_key(self, principal: Principal, name: str, choices: AppChoices) -> str | None:
        """To memory, with the key that the environment holds for it. Gives a warning, if there is one."""
        from toolcrib.app.accounts import AccountCases
        from toolcrib.publishing.adding import copy_of, files_for

        need_owner(principal, "read a key from the environment")
        app = find_app(name)
        copy, variable = copy_of(app, app.name, choices, None), key_variable(app.name)
        if not (key := os.environ.get(variable, "").strip()):
            # The tools can still be listed, and each call then fails with the variable's name.
            copy = copy._replace(own_keys={"secret": None, "headers": {"Authorization": f"${{{variable}}}"}})
        self._hold(app.name, files_for(app, app.name, copy, None)[0])
        if not key:
            return f"{variable} is not set, so the calls of {app.name} will fail. {app.info.key_help}".strip()
        for missing in untyped(self._live.get().toolkit(app.name), {}, by_oauth=False):
            raise UsageError(f"{app.name} needs the variable {missing}. Give it: --var {missing}=VALUE")
        return (
            AccountCases(self._parts, self._live).connect(principal, app.name, key=key).account.status_reason
        )

    def _write(
        self, principal: Principal, folder: Folder, files: Mapping[str, bytes], publish: bool
    ) -> list[Problem]:
        from toolcrib.app.workspace import WorkspaceCases

        earlier = {path: folder.read(path) for path in files if folder.exists(path)}
        workspace = WorkspaceCases(self._parts, self._live)
        try:
            for path, content in files.items():
                folder.write(path, content)
            report = workspace.sync(principal, relist=False) if publish else workspace.plan(relist=False)
        except BaseException:
            for path in files:
                if path in earlier:
                    folder.write(path, earlier[path])
                else:
                    folder.locate(path).unlink(missing_ok=True)
            with suppress(OSError):  # it still holds files
                folder.locate(next(iter(files))).parent.rmdir()
            raise
        self._live.refresh()
        return report.warnings

    def _hold(self, slug: str, files: Mapping[str, bytes]) -> None:
        from toolcrib.workspace.compiler import compile_declarations
        from toolcrib.workspace.declarations import read_layers
        from toolcrib.workspace.files import FileReader

        found = read_layers(reader := FileReader.in_memory(dict(files)))
        compiled = compile_declarations(found, reader, {}, self._live.get().settings)
        if found.problems:
            raise DefinitionError(*found.problems)
        self._live.add(compiled.catalog.toolkits[slug], compiled.blobs)

    def added_as(self, principal: Principal, name: str, owner: str | None) -> AppChoices | None:
        """What was chosen when the portal added the app under its own name."""
        from toolcrib.app.toolkits import ToolkitCases
        from toolcrib.publishing.adding import ORIGINAL, record_in

        toolkits = ToolkitCases(self._parts, self._live)
        stored = toolkits.document(principal, "toolkit", scoped(owner, name))
        if not (stored and (digest := stored.draft.attachments.get(ORIGINAL))):
            return None
        record = record_in(toolkits.attachment(digest), ORIGINAL)
        chosen = {key: record[key] for key in ("base_url", "variables", "oauth") if key in record}
        return AppChoices(**chosen, per_user=toolkit_keys(stored.draft).get("per_user"))

    def add_to_portal(
        self,
        principal: Principal,
        name: str,
        slug: str | None,
        choices: AppChoices,
        *,
        owner: str | None = None,
        confirmed: str | None = None,
        reviews_new: bool = False,
        also: Callable[[], object] | None = None,
    ) -> "Added":
        """It becomes a document like any other, under the same rules. `confirmed` is asked of an app that is there."""
        from msgspec.structs import replace

        from toolcrib.app.toolkit_edits import ToolkitEdit
        from toolcrib.app.toolkits import ToolkitCases
        from toolcrib.publishing.adding import ORIGINAL, Added, copy_of, document_for, taken
        from toolcrib.review.catalogs import review

        app, toolkits = find_app(name), ToolkitCases(self._parts, self._live)
        slug, before = (slug or app.name).lower(), self._live.get()
        _refuse_helpers(app)
        stored = toolkits.document(principal, "toolkit", id := scoped(owner, slug))
        if id in before.toolkits and not (stored and ORIGINAL in stored.draft.attachments):
            raise taken(slug)
        digest = stored and stored.draft.attachments.get(ORIGINAL)
        earlier = toolkits.attachment(digest) if digest else None
        copy = copy_of(app, slug, replace(choices, per_user=True) if owner else choices, earlier)
        document = document_for(slug, copy, earlier, stored.draft.file if stored else None)
        edit = ToolkitEdit(
            document["toolkits"][slug],
            document["tools"],
            {ORIGINAL: copy.text.encode()},
            also=also,
            personal_secret=True if owner else None,
            confirmed=confirmed if copy.is_again or reviews_new else None,
            triggers=document.get("triggers", {}),
        )
        revision = stored.revision if stored else 0
        saved = toolkits.save(principal, slug, edit, owner=owner, revision=revision, action="toolkit.add")
        toolkit: Toolkit = self._live.get().toolkits[id]
        changes = None
        if copy.is_again and id in before.toolkits:
            changes = review(*(Catalog([each]) for each in (before.toolkits[id], toolkit)))
        return Added(app.info, toolkit, app.renamed(app.info.first_call, slug), changes, saved.warnings)


def _refuse_helpers(app: ReadyApp) -> None:
    if app.helpers:
        raise UsageError(
            f"{app.info.title} brings files such as Python, which only a workspace may hold. "
            f"Add it there: toolcrib add {app.name}"
        )
