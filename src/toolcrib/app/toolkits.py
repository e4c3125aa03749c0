"""Toolkits that are written in the portal or over REST, and every toolkit's versions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from toolcrib.app.publishing import Editable, Publishing, Saved
from toolcrib.app.use_cases import actor_of, atomic
from toolcrib.core.addresses import origin_of
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Document, Draft, toolkit_keys
from toolcrib.core.errors import NotFoundError, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import TOOLKIT_DELETED, Version
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import IMPORTED_DESCRIPTION, Toolkit, scoped
from toolcrib.openapi.description import Description
from toolcrib.policy.authoring import granted_origins, newly_unbound, private_address_guard, toolkit_guard
from toolcrib.policy.calls import is_privileged
from toolcrib.policy.identity import need_admin
from toolcrib.publishing.importing import read_source
from toolcrib.publishing.listing import Lister
from toolcrib.publishing.portal import reading, refuse_clashes, refuse_stale, tool_file
from toolcrib.publishing.portal_compiler import compile_toolkit, owned
from toolcrib.sources.base import SOURCES, listing_name
from toolcrib.workspace.folder import content_hash

# A version freezes the rest. These, and a server's address, stay as they are when an earlier one is brought back.
_TODAYS_KEYS = ("base_url", "origins", "allow_private", "secret", "per_user", "oauth", "headers")


@dataclass
class ToolkitEdit:
    keys: Json  # the toolkit's, as in a tool file
    tools: Json
    attachments: dict[str, bytes | None] = field(default_factory=dict)  # None takes one away
    personal_secret: bool | None = None
    described_origins: set[str] = field(default_factory=set)  # nobody typed them, so they stay public
    also: Callable[[], object] | None = None  # a further use case, for the same transaction

    def describe_by(self, stored: Document | None, files: Mapping[str, bytes]) -> None:
        """An API description, with the files that it refers to, in place of any earlier one."""
        self.attachments |= dict.fromkeys(
            name for name in (stored.draft.attachments if stored else ()) if name[0] == "_"
        )
        self.attachments |= files
        self.keys["openapi"] = IMPORTED_DESCRIPTION


class ToolkitCases(Publishing):
    def open(self, principal: Principal, id: str) -> Editable[Toolkit]:
        stored, catalog = self.document(principal, "toolkit", id), self._live.get()
        if (toolkit := catalog.toolkits.get(id)) is None:
            raise NotFoundError(f"There is no toolkit {id.rpartition('/')[2][:80]!r}.")
        return Editable(
            toolkit, stored, self._guard(principal, stored, catalog) if toolkit.in_portal else None
        )

    def _guard(self, principal: Principal, stored: Document | None, catalog: Catalog) -> str | None:
        if principal.admin or stored is None:
            return None
        accounts = self._parts.resolver.accounts.list(toolkits=[stored.id])
        has_accounts = any(account.status_reason != TOOLKIT_DELETED for account in accounts)
        return toolkit_guard(
            stored.draft, stored.owner, catalog.toolkits.get(stored.id), has_accounts=has_accounts
        )

    def attachment(self, digest: str) -> bytes:
        return self._parts.published.read_blob(digest)

    def save(
        self,
        principal: Principal,
        slug: str,
        edit: ToolkitEdit,
        *,
        owner: str | None = None,
        revision: int = 0,
        action: str = "toolkit.save",
    ) -> Saved:
        """`revision` is the one that was last seen, or 0 for a new toolkit."""
        stored = self.document(principal, "toolkit", scoped(owner, slug := slug.lower()))
        file = tool_file(slug, {"toolkits": {slug: edit.keys}, "tools": edit.tools})
        refuse_stale("toolkit", slug, stored, revision)
        draft, given = stored.draft if stored else Draft(file=file), edit.attachments
        hashes = {name: content_hash(content) for name, content in given.items() if content is not None}
        draft = replace(
            draft,
            file=file,
            attachments={name: d for name, d in draft.attachments.items() if name not in given} | hashes,
            personal_secret=draft.personal_secret if edit.personal_secret is None else edit.personal_secret,
        )
        fresh = {digest: given[name] or b"" for name, digest in hashes.items()}
        return self._publish(principal, slug, owner, stored, draft, fresh, edit, action)

    def read_tools(self, principal: Principal, id: str, action: str = "toolkit.save") -> Saved:
        """Asks the toolkit's server for its tools, and publishes them. Raises CallError if it cannot be asked.

        The toolkit is saved first, with no tools, so that it is asked only at the addresses that were granted.
        """
        opened, parts = self.open(principal, id), self._parts
        toolkit, stored, source = opened.subject, opened.document, SOURCES[opened.subject.source_name]
        if stored is None or not source.is_listed:
            raise NotFoundError(f"The portal has no toolkit {toolkit.slug} with a server to ask.")
        need_admin(principal, opened.guard)
        has_account = toolkit.per_user and parts.resolver.accounts.list(
            user_ids=[principal.name], toolkits=[id]
        )
        lister = Lister(self._database, parts.vault, self._live.get().settings, parts.root)
        listing = lister.listing(toolkit, principal.name if has_account or toolkit.owner else None)
        edit = ToolkitEdit(
            toolkit_keys(stored.draft),
            stored.draft.file["tools"],
            {listing_name(stored.slug, source): listing},
        )
        return self.save(
            principal, stored.slug, edit, owner=stored.owner, revision=stored.revision, action=action
        )

    async def fetch_description(self, principal: Principal, url: str) -> Description:
        need_admin(principal, private_address_guard(origin_of(url)))
        return await read_source(url, {}, self._parts.http, allow_private=principal.admin)

    def restore(self, principal: Principal, id: str, version: str, revision: int) -> Saved:
        """Publishes an earlier version's tools as the next version."""
        stored, edition = self.document(principal, "toolkit", id), self.edition(id, version)
        if stored is None or edition is None or version not in (each.version for each in self.versions(id)):
            raise NotFoundError(f"The portal holds no version {version[:40]!r} of this toolkit.")
        refuse_stale("toolkit", stored.slug, stored, revision)
        todays = (*_TODAYS_KEYS, *(source.toolkit_key for source in SOURCES.all.values() if source.is_listed))
        keys = {key: value for key, value in toolkit_keys(edition.draft).items() if key not in todays}
        keys |= {key: value for key, value in toolkit_keys(stored.draft).items() if key in todays}
        file = edition.draft.file | {"toolkits": {stored.slug: keys}}
        draft = replace(
            stored.draft, file=file, attachments=edition.draft.attachments, slugs=edition.draft.slugs
        )
        edit = ToolkitEdit(
            keys,
            {},
            also=lambda: self._portal.grant_again(self._parts.published.toolkit(id, version, to_run=False)),
        )
        return self._publish(
            principal,
            stored.slug,
            stored.owner,
            stored,
            draft,
            {},
            edit,
            "toolkit.restore",
            {"from": version},
        )

    def _publish(
        self,
        principal: Principal,
        slug: str,
        owner: str | None,
        stored: Document | None,
        draft: Draft,
        fresh: dict[str, bytes],
        edit: ToolkitEdit,
        action: str,
        detail: Json | None = None,
    ) -> Saved:
        id, published, portal = scoped(owner, slug), self._parts.published, self._portal
        catalog, old = published.catalog(), stored.draft if stored else None
        if draft.personal_secret and owner is None:
            raise UsageError("A personal secret serves only a personal toolkit.")
        need_admin(principal, self._guard(principal, stored, catalog))
        need_admin(principal, toolkit_guard(draft, owner, None, has_accounts=False))
        allows_private = bool(
            toolkit_keys(draft).get("allow_private") and not (old and toolkit_keys(old).get("allow_private"))
        )
        need_admin(principal, "allow private addresses" if allows_private else None)

        # Compiling a large description takes a second, which the store's writers should not wait for.
        compiled = compile_toolkit(slug, draft, catalog, reading(fresh, published.read_blob))
        for parent in (parent for parent in compiled.parents if is_privileged(parent, catalog)):
            need_admin(principal, f"extend {parent.slug}, which carries an organization's secret or code")
        known = [*edit.described_origins, *(catalog.toolkits[id].origins if id in catalog.toolkits else ())]
        granted = granted_origins(principal, old, known, compiled.toolkit, allow_private=allows_private)
        locked = compiled.locked
        draft = replace(
            draft,
            slugs=locked.slugs,
            origins=locked.origins,
            private_origins=granted,
            by_admin=principal.admin,
        )
        toolkit, blobs = owned(compiled.toolkit, owner, draft), fresh | compiled.blobs
        with portal.publishing() as catalog:
            revision = refuse_stale(
                "toolkit", slug, portal.documents.get("toolkit", id), stored.revision if stored else 0
            )
            need_admin(
                principal, self._guard(principal, stored, catalog)
            )  # someone may have connected meanwhile
            refuse_clashes(toolkit, catalog)
            if stored is None:
                self._end_toolkit(principal, id)  # nothing of an earlier namesake is this one's
            if edit.also:
                edit.also()
            published.store.add_blobs(blobs, blobs.__getitem__)
            portal.documents.put("toolkit", id, owner, draft, revision + 1, actor_of(principal))
            toolkit = portal.numbered(toolkit, locked.hash, draft, catalog, actor_of(principal))
            self._audit(principal, action, id, {**(detail or {}), "version": toolkit.version})
            self._after(principal, publication := portal.publish(catalog, {id: toolkit}))
        self._live.refresh()
        return Saved(
            id,
            toolkit.version,
            compiled.warnings + newly_unbound(catalog, publication.after, principal.personal_owner),
        )

    def delete(self, principal: Principal, id: str, *, erase_accounts: bool = False) -> None:
        with self._portal.publishing() as catalog:
            need_admin(principal, self._guard(principal, self._deletable(principal, "toolkit", id), catalog))
            self._portal.documents.delete("toolkit", id)
            self._audit(principal, "toolkit.delete", id)
            publication = self._portal.publish(catalog, {id: None})
            if id not in publication.after.toolkits:
                self._end_toolkit(principal, id, erase_accounts=erase_accounts)
            self._after(principal, publication)
        self._live.refresh()

    def versions(self, id: str | None = None) -> list[Version]:
        """Newest first."""
        return self._parts.published.store.versions(id)

    def recent_versions(self, id: str) -> list[Version]:
        """The same as of a second ago at most, for a list of many tools."""
        return self._parts.published.versions(id)

    def at_version(self, id: str, version: str) -> Toolkit:
        return self._parts.published.toolkit(id, version, to_run=False)

    def edition(self, id: str, version: str) -> Document | None:
        """The portal's document as it stood when the version was made."""
        return self._portal.documents.get("edition", f"{id}@{version}")

    @atomic
    def withdraw(self, principal: Principal, id: str, version: str, *, withdrawn: bool) -> None:
        need_admin(
            principal,
            None
            if principal.admin or self.open(principal, id).can_edit
            else "withdraw a version of this toolkit",
        )
        self._parts.published.withdraw(id, version, withdrawn=withdrawn)
        self._audit(principal, "version.withdraw" if withdrawn else "version.restore", id, version)
