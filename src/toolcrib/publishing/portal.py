"""The portal's part of the catalog: checking its documents, numbering its toolkits, and publishing them."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from toolcrib.core.catalog import Catalog, ReadBlob
from toolcrib.core.drafts import Document, DocumentKind, Draft
from toolcrib.core.errors import ConflictError, DefinitionError, Problem
from toolcrib.core.pins import version_order
from toolcrib.core.tool import BUILTIN_TOOLKIT, DEFAULT_TOOLKIT, Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.calls import is_privileged
from toolcrib.policy.pins import following_deletions
from toolcrib.publishing.numbering import version_for
from toolcrib.publishing.portal_compiler import (
    compile_toolkit,
    of_files,
    owned,
    with_portal_agents,
    with_portal_toolkits,
)
from toolcrib.publishing.published import Published
from toolcrib.store.documents import Documents
from toolcrib.workspace.codec import with_version
from toolcrib.workspace.formats import TOOLKIT_SLUG, ToolFile
from toolcrib.workspace.locations import FileLocation, checked


class Publication(Struct, frozen=True):
    before: Catalog
    after: Catalog
    reguarded: list[str]  # the agents whose `require_approval` followed a renamed tool


def tool_file(slug: str, file: Any) -> Json:
    """The file, checked, with each tool in its one toolkit."""
    if not TOOLKIT_SLUG.fullmatch(slug) or slug in (BUILTIN_TOOLKIT, DEFAULT_TOOLKIT):
        rule = (
            "Use a letter, then up to 39 letters, digits, _ and -. "
            "The names builtin and workspace are reserved."
        )
        raise DefinitionError(f"slug: {slug[:80]!r} is not a valid toolkit name. {rule}")
    written = checked(ToolFile, file, FileLocation("")).model_dump(exclude_unset=True)
    toolkits, tools = written.get("toolkits", {}), written.get("tools", {})
    triggers = checked(ToolFile, {"triggers": file.get("triggers")}, FileLocation("")).model_dump(
        exclude_unset=True, by_alias=True
    )["triggers"]
    members = (*tools.values(), *triggers.values())
    homes = {name.lower() for name in [*toolkits, *(keys.get("toolkit") or slug for keys in members)]}
    if homes - {slug} or len(toolkits) > 1:
        raise DefinitionError(f"This document may contain only the toolkit {slug} and its tools.")
    if len({name.lower() for name in tools}) < len(tools):
        raise DefinitionError("slug: two tools differ only in letter case. Rename one.")
    return {
        "toolkits": {slug: next(iter(toolkits.values()), {})},
        "tools": {name: {"toolkit": slug} | keys | {"toolkit": slug} for name, keys in tools.items()},
    } | (
        {"triggers": {name: keys | {"toolkit": slug} for name, keys in triggers.items()}} if triggers else {}
    )


def refuse_stale(kind: DocumentKind, slug: str, stored: Document | None, revision: int | None) -> int:
    """Gives the stored revision. With None, any will do."""
    if stored is None and revision:
        raise ConflictError(f"The {kind} {slug} has been deleted since you opened it.")
    if stored and revision == 0:
        raise ConflictError(
            f"{'An' if kind == 'agent' else 'A'} {kind} called {slug} already exists. Choose another name."
        )
    if stored and revision not in (None, stored.revision):
        raise ConflictError(f"{stored.updated_by} changed the {kind} {slug} since you opened it.")
    return stored.revision if stored else 0


def refuse_clashes(toolkit: Toolkit, catalog: Catalog) -> None:
    """Portal tools never override."""
    slugs = {tool.slug.lower() for tool in toolkit.tools}
    triggers = {trigger.slug.lower() for trigger in toolkit.triggers}
    for home, trigger in catalog.triggers_of(toolkit.owner):
        if home.id != toolkit.id and trigger.slug.lower() in triggers:
            raise ConflictError(
                f"The toolkit {home.slug} already has a trigger {trigger.slug}. Rename yours."
            )
    for other in catalog.toolkits_of(toolkit.owner):
        if other.id == toolkit.id and other.in_portal:
            continue
        if other.slug == toolkit.slug and (other.id == toolkit.id or toolkit.id not in catalog.toolkits):
            raise ConflictError(f"A toolkit called {toolkit.slug} already exists. Choose another name.")
        for tool in other.tools:
            if tool.slug.lower() in slugs:
                raise ConflictError(f"The toolkit {other.slug} already has a tool {tool.slug}. Rename yours.")


def reading(fresh: Mapping[str, bytes], otherwise: ReadBlob) -> ReadBlob:
    return lambda digest: fresh[digest] if digest in fresh else otherwise(digest)


class PortalCatalog:
    """It blocks."""

    def __init__(self, published: Published) -> None:
        self._published = published
        self._database = published.store.database
        self.documents = Documents(self._database)

    @contextmanager
    def publishing(self) -> Iterator[Catalog]:
        """A transaction in which nobody else publishes. The catalog is verified, since publishing signs it anew."""
        with self._database.transaction() as connection:
            self._database.lock(connection, "publish")
            yield self._published.catalog()

    def publish(self, before: Catalog, changed: Mapping[str, Toolkit | None] | None = None) -> Publication:
        toolkits = _portal_toolkits(before, changed or {})
        publication = self._laid_over(of_files(before), toolkits, before, before.read_blob, check=False)[0]
        self._published.save(publication.after)
        return publication

    def preview(
        self, before: Catalog, changed: Mapping[str, Toolkit | None], fresh: Mapping[str, bytes]
    ) -> Catalog:
        """What `publish` would give."""
        toolkits, read_blob = _portal_toolkits(before, changed), reading(fresh, before.read_blob)
        return self._laid_over(of_files(before), toolkits, before, read_blob, check=True)[0].after

    def grant_again(self, restored: Toolkit) -> None:
        """Going back to a version brings back the very tools that agents were given."""
        slugs = {tool.slug.lower() for tool in restored.tools}
        for each in self.documents.all("agent"):
            left = {
                slug: (home, last)
                for slug, (home, last) in each.draft.deleted_tools.items()
                if slug not in slugs
                or home != restored.id
                or version_order(restored.version) > version_order(last)
            }
            if left != each.draft.deleted_tools:
                self._rewrite(each, replace(each.draft, deleted_tools=left))

    def regrant(
        self, owner: str, allowed: Collection[str], lost: Collection[str], catalog: Catalog
    ) -> dict[str, Toolkit]:
        """A person's own toolkits, once an admin has changed which private addresses they may reach."""
        changed = {}
        for each in self.documents.all("toolkit"):
            if each.owner == owner and (toolkit := catalog.toolkits.get(each.id)):
                kept = [origin for origin in each.draft.private_origins if origin not in lost]
                granted = tuple(origin for origin in toolkit.origins if origin in kept or origin in allowed)
                if set(granted) != set(each.draft.private_origins):
                    self._rewrite(each, replace(each.draft, private_origins=granted))
                    changed[each.id] = replace(toolkit, private_origins=granted)
        return changed

    def _rewrite(self, stored: Document, draft: Draft) -> None:
        self.documents.put(
            stored.kind, stored.id, stored.owner, draft, stored.revision, stored.updated_by or ""
        )

    def over_files(
        self, files: Catalog, before: Catalog, cache: Path | None, *, check: bool
    ) -> tuple[Publication, list[Problem]]:
        """For `sync`, in its transaction: the new files' catalog with the portal's part, which never fails it."""
        toolkits, warnings, fresh = [], [], dict[str, bytes]()
        for document in self.documents.all("toolkit"):
            draft, earlier = document.draft, before.toolkits.get(document.id)
            try:
                compiled = compile_toolkit(document.slug, draft, files, self._published.read_blob, cache)
                if not draft.by_admin and any(is_privileged(parent, files) for parent in compiled.parents):
                    raise DefinitionError("it extends a tool that now uses a secret or code.")
            except DefinitionError as error:
                is_kept = earlier and earlier.in_portal and not earlier.runs_code()
                toolkits += [earlier] if earlier and is_kept else []
                fate = "stays as it was" if is_kept else "is left out"
                warnings.append(Problem(f"The portal's toolkit {document.id} {fate}: {error}"))
                continue
            toolkit, fresh = owned(compiled.toolkit, document.owner, draft), fresh | compiled.blobs
            if not check and toolkit.id not in files.toolkits:
                toolkit = self.numbered(toolkit, compiled.locked.hash, draft, before, "sync")
            toolkits.append(toolkit)
        publication, clashes = self._laid_over(
            files, toolkits, before, reading(fresh, files.read_blob), check=check
        )
        return publication, warnings + clashes

    def numbered(self, toolkit: Toolkit, digest: str, draft: Draft, before: Catalog, by: str) -> Toolkit:
        history, earlier = self._published.store.versions(toolkit.id), before.toolkits.get(toolkit.id)
        retired = [version for version in self._published.store.retired() if version.toolkit == toolkit.id]
        version = version_for(
            digest, history, retired, locked=None, published=earlier.version if earlier else None
        )
        toolkit = with_version(toolkit, version)
        if all(known.version != version for known in history):
            self._published.add_version(toolkit, digest)
            self.documents.put("edition", f"{toolkit.id}@{version}", toolkit.owner, draft, 1, by)
        return toolkit

    def _laid_over(
        self, files: Catalog, toolkits: list[Toolkit], before: Catalog, read_blob: ReadBlob, *, check: bool
    ) -> tuple[Publication, list[Problem]]:
        tools, warnings = with_portal_toolkits(files, toolkits)
        has_changed = _tool_names(before) != _tool_names(tools)
        documents, reguarded = [], []
        for document in self.documents.all("agent"):
            draft = (
                following_deletions(document.draft, document.owner, before, tools)
                if has_changed
                else document.draft
            )
            if draft != document.draft and not check:
                self._rewrite(document, draft)
                reguarded += [document.id] * (draft.file != document.draft.file)
            documents.append(replace(document, draft=draft))
        after, clashes = with_portal_agents(files, tools, documents, read_blob)
        return Publication(before, after, reguarded), warnings + clashes


def _portal_toolkits(before: Catalog, changed: Mapping[str, Toolkit | None]) -> list[Toolkit]:
    current = {id: toolkit for id, toolkit in before.toolkits.items() if toolkit.in_portal}
    return [toolkit for toolkit in {**current, **changed}.values() if toolkit]


def _tool_names(catalog: Catalog) -> set[tuple[str | None, str]]:
    return {
        (tool.owner, tool.slug.lower()) for toolkit in catalog.toolkits.values() for tool in toolkit.tools
    }
