"""Toolkits and agents that arrive over HTTP. Each change is checked, stored and published in one transaction."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select

from toolcrib.core.catalog import Catalog, ReadBlob
from toolcrib.core.drafts import Document, DocumentKind, Draft
from toolcrib.core.errors import ConflictError, DefinitionError, NotFoundError, Problem, UsageError
from toolcrib.core.tool import BUILTIN_TOOLKIT, DEFAULT_TOOLKIT, Json
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.publishing.numbering import version_for
from toolcrib.publishing.portal_compiler import compile_agent, compile_toolkit, laid_over, of_files, owned
from toolcrib.publishing.portal_trust import (
    Author,
    agent_guards,
    granted_origins,
    guard_of,
    is_privileged,
    needs_admin,
    reliance_on,
    runs_code,
    toolkit_keys,
)
from toolcrib.publishing.published import Published
from toolcrib.store.documents import Documents
from toolcrib.store.tables import secrets
from toolcrib.workspace.codec import with_version
from toolcrib.workspace.folder import content_hash
from toolcrib.workspace.formats import TOOLKIT_SLUG, ToolFile
from toolcrib.workspace.locations import FileLocation, checked

__all__ = ["Author", "Portal", "Saved"]

# A version freezes the rest. These stay as they are today when an earlier one is brought back.
_TODAYS_KEYS = ("base_url", "origins", "allow_private", "secret", "per_user", "oauth", "headers", "mcp")


class Saved(Struct, frozen=True):
    id: str
    revision: int
    version: str = ""  # of a toolkit
    warnings: list[Problem] = []


def _tool_file(slug: str, file: Any) -> Json:
    """The file, checked, with each tool in its one toolkit."""
    if not TOOLKIT_SLUG.fullmatch(slug) or slug in (BUILTIN_TOOLKIT, DEFAULT_TOOLKIT):
        rule = "Use a letter, then up to 39 letters, digits, _ and -, and neither builtin nor workspace."
        raise DefinitionError(f"slug: {slug[:80]!r} cannot name a toolkit. {rule}")
    written = checked(ToolFile, file, FileLocation("")).model_dump(exclude_unset=True)
    toolkits, tools = written.get("toolkits", {}), written.get("tools", {})
    homes = {name.lower() for name in [*toolkits, *(keys.get("toolkit") or slug for keys in tools.values())]}
    if homes - {slug} or len(toolkits) > 1:
        raise DefinitionError(f"This document may hold only the toolkit {slug} and its tools.")
    if len({name.lower() for name in tools}) < len(tools):
        raise DefinitionError("slug: two tools differ only in letter case. Rename one.")
    return {
        "toolkits": {slug: next(iter(toolkits.values()), {})},
        "tools": {name: {"toolkit": slug} | keys | {"toolkit": slug} for name, keys in tools.items()},
    }


def _refuse_stale(kind: DocumentKind, slug: str, stored: Document | None, revision: int) -> None:
    if stored is None and revision:
        raise ConflictError(f"The {kind} {slug} has been deleted since you opened it.")
    if stored and not revision:
        raise ConflictError(f"There is a {kind} called {slug} already. Choose another name.")
    if stored and stored.revision != revision:
        raise ConflictError(f"{stored.updated_by} changed the {kind} {slug} since you opened it.")


def _refuse_clashes(toolkit: Toolkit, catalog: Catalog) -> None:
    """Portal tools never override."""
    slugs = {tool.slug.lower() for tool in toolkit.tools}
    for other in catalog.toolkits.values():
        if other.owner not in (None, toolkit.owner) or (other.id == toolkit.id and other.in_portal):
            continue
        if other.slug == toolkit.slug and (other.id == toolkit.id or toolkit.id not in catalog.toolkits):
            raise ConflictError(f"There is a toolkit called {toolkit.slug} already. Choose another name.")
        for tool in other.tools:
            if tool.slug.lower() in slugs:
                raise ConflictError(f"The toolkit {other.slug} has a tool {tool.slug} already. Rename yours.")


def _reading(fresh: Mapping[str, bytes], otherwise: ReadBlob) -> ReadBlob:
    return lambda digest: fresh[digest] if digest in fresh else otherwise(digest)


class Portal:
    """It blocks. `revision` is the one that the author last saw, or 0 for something new."""

    def __init__(self, published: Published) -> None:
        self._published = published
        self._database = published.store.database
        self.documents = Documents(self._database)

    def toolkit_guard(self, document: Document, catalog: Catalog) -> str | None:
        """What a member is refused who would change this toolkit, or None where anyone may."""
        toolkit = catalog.toolkits.get(document.id)
        reason = guard_of(document.draft, document.owner)
        if toolkit and not toolkit.in_portal:
            reason = "files have taken over"
        elif toolkit and any(map(runs_code, toolkit.tools)):
            reason = "runs Python code"
        elif not reason and document.owner is None and self._has_accounts(document.id):
            reason = "people have connected accounts to"
        return reason and f"change a toolkit that {reason}"

    def agent_guard(self, document: Document, catalog: Catalog) -> str | None:
        agent = compile_agent(document.slug, document.owner, document.draft)[0]
        if not document.draft.by_admin:  # it has lost whatever a member may not give
            agent = catalog.agents.get(document.id, agent)
        relied_on = reliance_on(agent, catalog) if document.draft.by_admin else None
        return next(agent_guards(agent, document.draft.file, catalog), relied_on)

    def save_toolkit(
        self,
        author: Author,
        slug: str,
        file: Any,
        *,
        owner: str | None = None,
        revision: int = 0,
        attachments: Mapping[str, bytes | None] | None = None,
        personal_secret: bool | None = None,
        described_origins: Collection[str] = (),
    ) -> Saved:
        """`file` is a tool file with this one toolkit. An attachment that is None is taken away.

        `described_origins` were copied from a description and not typed, so they are not granted as private.
        """
        slug = slug.lower()
        file, id = _tool_file(slug, file), scoped(owner, slug)
        stored = self.documents.get("toolkit", id)
        _refuse_stale("toolkit", slug, stored, revision)
        draft, given = stored.draft if stored else Draft(file=file), attachments or {}
        hashes = {name: content_hash(content) for name, content in given.items() if content is not None}
        draft = replace(
            draft,
            file=file,
            attachments={name: d for name, d in draft.attachments.items() if name not in given} | hashes,
            personal_secret=draft.personal_secret if personal_secret is None else personal_secret,
        )
        fresh = {digest: given[name] or b"" for name, digest in hashes.items()}
        return self._publish_toolkit(author, slug, owner, stored, draft, fresh, described_origins)

    def restore(self, author: Author, id: str, version: str, *, revision: int) -> Saved:
        """Publishes an earlier version's tools as the next version."""
        stored, edition = self.documents.get("toolkit", id), self.documents.get("edition", f"{id}@{version}")
        if stored is None or edition is None:
            raise NotFoundError(f"The portal holds no version {version[:40]!r} of this toolkit.")
        _refuse_stale("toolkit", stored.slug, stored, revision)
        keys = {key: value for key, value in toolkit_keys(edition.draft).items() if key not in _TODAYS_KEYS}
        keys |= {key: value for key, value in toolkit_keys(stored.draft).items() if key in _TODAYS_KEYS}
        file = edition.draft.file | {"toolkits": {stored.slug: keys}}
        draft = replace(
            stored.draft, file=file, attachments=edition.draft.attachments, slugs=edition.draft.slugs
        )
        return self._publish_toolkit(author, stored.slug, stored.owner, stored, draft, {})

    def save_agent(
        self, author: Author, slug: str, file: Any, *, owner: str | None = None, revision: int = 0
    ) -> Saved:
        id, draft = scoped(owner, slug), Draft(file={} if file is None else file, by_admin=author.is_admin)
        with self._publishing() as catalog:
            agent, warnings = compile_agent(slug, owner, draft, catalog)
            stored = self.documents.get("agent", id)
            _refuse_stale("agent", slug, stored, revision)
            for other in catalog.agents.values():
                is_namesake = other.slug.lower() == slug.lower() and other.owner in (None, owner)
                if is_namesake and (stored is None or (other.id == id and not other.in_portal)):
                    raise ConflictError(f"There is an agent called {slug} already. Choose another name.")
            needs_admin(author, self.agent_guard(stored, catalog) if stored else None)
            needs_admin(author, next(agent_guards(agent, draft.file, catalog), None))
            self.documents.put("agent", id, owner, draft, revision + 1, author.name)
            self._publish(catalog)
        return Saved(id, revision + 1, warnings=warnings)

    def delete(self, author: Author, kind: DocumentKind, id: str, *, revision: int | None = None) -> None:
        """A toolkit's versions stay, so that its numbers are never given out twice."""
        with self._publishing() as catalog:
            if (stored := self.documents.get(kind, id)) is None:
                raise NotFoundError(f"The portal has no {kind} {id[:80]!r}. One from files is deleted there.")
            _refuse_stale(kind, stored.slug, stored, revision or stored.revision)
            guard = self.agent_guard if kind == "agent" else self.toolkit_guard
            needs_admin(author, guard(stored, catalog))
            self.documents.delete(kind, id)
            self._publish(catalog, {id: None} if kind == "toolkit" else {})

    def over_files(
        self, files: Catalog, before: Catalog, cache: Path | None, *, check: bool
    ) -> tuple[Catalog, list[Problem]]:
        """For `sync`, in its transaction: the new files' catalog with the portal's part, which never fails it."""
        toolkits, warnings, fresh = [], [], dict[str, bytes]()
        for document in self.documents.all("toolkit"):
            draft, earlier = document.draft, before.toolkits.get(document.id)
            try:
                compiled = compile_toolkit(document.slug, draft, files, self._published.read_blob, cache)
                if not draft.by_admin and any(is_privileged(parent, files) for parent in compiled.parents):
                    raise DefinitionError("it extends a tool that now carries a secret or code.")
            except DefinitionError as error:
                is_kept = earlier and earlier.in_portal and not any(map(runs_code, earlier.tools))
                toolkits += [earlier] if earlier and is_kept else []
                fate = "stays as it was" if is_kept else "is left out"
                warnings.append(Problem(f"The portal's toolkit {document.id} {fate}: {error}"))
                continue
            toolkit, fresh = owned(compiled.toolkit, document.owner, draft), fresh | compiled.blobs
            if not check and toolkit.id not in files.toolkits:
                toolkit = self._numbered(toolkit, compiled.locked.hash, draft, before, "sync")
            toolkits.append(toolkit)
        read_blob = _reading(fresh, files.read_blob)
        catalog, clashes = laid_over(files, toolkits, self.documents.all("agent"), read_blob)
        return catalog, warnings + clashes

    def _publish_toolkit(
        self,
        author: Author,
        slug: str,
        owner: str | None,
        stored: Document | None,
        draft: Draft,
        fresh: dict[str, bytes],
        described_origins: Collection[str] = (),
    ) -> Saved:
        id, revision, catalog = scoped(owner, slug), stored.revision if stored else 0, self._catalog()
        if draft.personal_secret and owner is None:
            raise UsageError("A personal secret serves only a personal toolkit.")
        needs_admin(author, self.toolkit_guard(stored, catalog) if stored else None)
        wanted = Document(
            kind="toolkit", id=id, owner=owner, revision=0, updated_at=0, updated_by=None, draft=draft
        )
        needs_admin(author, self.toolkit_guard(wanted, Catalog()))
        keys, old_keys = toolkit_keys(draft), toolkit_keys(stored.draft) if stored else {}
        allows_private = bool(keys.get("allow_private") and not old_keys.get("allow_private"))
        needs_admin(author, "allow private addresses" if allows_private else None)

        # Compiling a large description takes a second, which the store's writers should not wait for.
        compiled = compile_toolkit(slug, draft, catalog, _reading(fresh, self._published.read_blob))
        for parent in compiled.parents:
            if is_privileged(parent, catalog):
                needs_admin(author, f"extend {parent.slug}, which carries an organization's secret or code")
        known = [*described_origins, *(catalog.toolkits[id].origins if id in catalog.toolkits else ())]
        granted = granted_origins(
            author, stored.draft if stored else None, known, compiled.toolkit, allow_private=allows_private
        )
        draft = replace(
            draft,
            slugs=compiled.locked.slugs,
            origins=compiled.locked.origins,
            private_origins=granted,
            by_admin=author.is_admin,
        )
        toolkit = owned(compiled.toolkit, owner, draft)
        with self._publishing() as catalog:
            _refuse_stale("toolkit", slug, self.documents.get("toolkit", id), revision)
            _refuse_clashes(toolkit, catalog)
            blobs = fresh | compiled.blobs
            self._published.store.add_blobs(blobs, blobs.__getitem__)
            self.documents.put("toolkit", id, owner, draft, revision + 1, author.name)
            toolkit = self._numbered(toolkit, compiled.locked.hash, draft, catalog, author.name)
            self._publish(catalog, {id: toolkit})
        return Saved(id, revision + 1, toolkit.version, compiled.warnings)

    def _numbered(self, toolkit: Toolkit, digest: str, draft: Draft, before: Catalog, by: str) -> Toolkit:
        history, earlier = self._published.store.versions(toolkit.id), before.toolkits.get(toolkit.id)
        version = version_for(digest, history, locked=None, published=earlier.version if earlier else None)
        toolkit = with_version(toolkit, version)
        if all(known.version != version for known in history):
            self._published.add_version(toolkit, digest)
            self.documents.put("edition", f"{toolkit.id}@{version}", toolkit.owner, draft, 1, by)
        return toolkit

    def _publish(self, catalog: Catalog, changed: Mapping[str, Toolkit | None] | None = None) -> None:
        current = {id: toolkit for id, toolkit in catalog.toolkits.items() if toolkit.in_portal}
        toolkits = [toolkit for toolkit in {**current, **(changed or {})}.values() if toolkit]
        agents = self.documents.all("agent")
        self._published.save(laid_over(of_files(catalog), toolkits, agents, catalog.read_blob)[0])

    def _catalog(self) -> Catalog:
        # Verified, since publishing signs it anew.
        return (self._published.load() or (0, Catalog(read_blob=self._published.read_blob)))[1]

    @contextmanager
    def _publishing(self) -> Iterator[Catalog]:
        with self._database.transaction() as connection:
            self._database.lock(connection, "publish")
            yield self._catalog()

    def _has_accounts(self, toolkit_id: str) -> bool:
        query = select(secrets.c.id).where(secrets.c.toolkit == toolkit_id).limit(1)
        with self._database.read() as connection:
            return connection.scalar(query) is not None
