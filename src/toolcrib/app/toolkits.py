"""Toolkits that are written in the portal or over REST."""

import asyncio
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from toolcrib.app.audited import audited
from toolcrib.app.publishing import Editable, Saved
from toolcrib.app.toolkit_edits import ToolkitEdit, drafted, rolled_back
from toolcrib.app.use_cases import actor_of, atomic
from toolcrib.app.versions import VersionCases
from toolcrib.core.addresses import origin_of
from toolcrib.core.catalog import Catalog
from toolcrib.core.drafts import Document, Draft, toolkit_keys
from toolcrib.core.errors import NotFoundError, Problem, UsageError
from toolcrib.core.principal import Principal
from toolcrib.core.records import TOOLKIT_DELETED
from toolcrib.core.remedies import SignInNeededError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.openapi.description import Description
from toolcrib.people.members import Members
from toolcrib.policy.authoring import (
    granted_origins,
    need_private_address,
    newly_unbound,
    refuse_approvers_of_personal,
    toolkit_guard,
)
from toolcrib.policy.calls import is_privileged
from toolcrib.policy.identity import need_admin
from toolcrib.publishing.importing import read_source
from toolcrib.publishing.listing import Lister
from toolcrib.publishing.mcp_import import with_sign_in
from toolcrib.publishing.portal import reading, refuse_clashes, refuse_stale
from toolcrib.publishing.portal_compiler import CompiledToolkit, compile_toolkit, owned
from toolcrib.publishing.portal_export import toolkit_files
from toolcrib.review.change import listed
from toolcrib.sources.base import (
    Examined,
    Source,
    listing_name,
    server_sources,
    source_in,
    source_name,
)
from toolcrib.sources.http.request_changes import REQUEST_KEYS


class _Checked(NamedTuple):
    """A toolkit that this principal may publish."""

    toolkit: Toolkit
    draft: Draft
    compiled: CompiledToolkit


def _source_guard(draft: Draft) -> str | None:
    source = source_in(toolkit_keys(draft))[0]
    return f"change a toolkit that connects to {source.title}" if source and source.takes_admin else None


class ToolkitCases(VersionCases):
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
        return _source_guard(stored.draft) or toolkit_guard(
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
        relist: bool = False,
    ) -> Saved:
        """`revision` is the one that was last seen, or 0 for a new toolkit.

        With `relist`, the toolkit's server is first asked for its tools. A CallError then leaves all as it was.
        """
        stored = self.document(principal, "toolkit", scoped(owner, slug := slug.lower()))
        draft, fresh = drafted(slug, stored, edit)
        refuse_stale("toolkit", slug, stored, revision)
        source, warnings = source_in(edit.keys)[0], list[str]()
        if relist and source and source.is_listed:
            # It is checked first, so that it is asked only at the addresses that this principal may grant.
            toolkit = self._checked(principal, slug, owner, stored, draft, fresh, edit).toolkit
            lister, user_id = self._lister(principal, toolkit)
            try:
                edit.attachments[listing_name(slug, source)] = lister.listing(toolkit, user_id)
            except SignInNeededError:
                if toolkit.uses_oauth:
                    raise
                edit.keys |= with_sign_in(edit.keys, is_personal=owner is not None)
                return self.save(
                    principal, slug, edit, owner=owner, revision=revision, action=action, relist=True
                )
            draft, fresh = drafted(slug, stored, edit)
        elif relist and source and source in server_sources().values():
            examined = self._examined(principal, source, slug, owner, stored, edit)
            if examined.content is not None:
                edit.keep_file(source, examined.content)
            (draft, fresh), warnings = drafted(slug, stored, edit), examined.warnings
        saved = self._publish(principal, slug, owner, stored, draft, fresh, edit, action)
        return replace(saved, warnings=[*map(Problem, warnings), *saved.warnings])

    def _examined(
        self,
        principal: Principal,
        source: type[Source],
        slug: str,
        owner: str | None,
        stored: Document | None,
        edit: ToolkitEdit,
    ) -> Examined:
        """The toolkit is checked with no tools, since those may depend on what its server is about to say."""
        about_tools = ("include", "exclude", "require_approval", source.kept_file and source.toolkit_key)
        keys = {key: value for key, value in edit.keys.items() if key not in about_tools}
        bare = ToolkitEdit(keys, {}, triggers={}, personal_secret=edit.personal_secret)
        toolkit = self._checked(principal, slug, owner, stored, *drafted(slug, stored, bare), bare).toolkit
        toolkit = replace(toolkit, kind=source_name(source))
        lister, user_id = self._lister(principal, toolkit)
        return lister.examined(toolkit, user_id)

    def _lister(self, principal: Principal, toolkit: Toolkit) -> tuple[Lister, str | None]:
        """With the user whose account it is to use."""
        parts = self._parts
        has_account = toolkit.per_user and parts.resolver.accounts.list(
            user_ids=[principal.name], toolkits=[toolkit.id]
        )
        lister = Lister(self._database, parts.vault, self._live.get().settings, parts.root, principal)
        return lister, principal.name if has_account or toolkit.owner else None

    def inherited(self, document: Document, slugs: Collection[str]) -> dict[str, Tool]:
        """Written tools as they would be with no request and no headers of their own."""
        own = (*REQUEST_KEYS, "request_changes", "headers", "fixed")
        tools = {
            slug: {key: value for key, value in keys.items() if key not in own} if slug in slugs else keys
            for slug, keys in document.draft.file["tools"].items()
        }
        draft = replace(document.draft, file=document.draft.file | {"tools": tools, "triggers": {}})
        compiled = compile_toolkit(document.slug, draft, self._live.get(), self.attachment)
        return {tool.slug: tool for tool in compiled.toolkit.tools if tool.slug in slugs}

    def _allowed_for(self, owner: str | None) -> tuple[str, ...] | None:
        """The private addresses that an admin allowed this person."""
        if owner is None:
            return None
        return person.private_origins if (person := Members(self._database).find(owner)) else ()

    async def fetch_description(
        self, principal: Principal, url: str, owner: str | None = None
    ) -> Description:
        is_allowed = origin_of(url) in (await asyncio.to_thread(self._allowed_for, owner) or ())
        if not is_allowed:
            need_private_address(principal, origin_of(url), is_personal=owner is not None)
        return await read_source(url, {}, self._parts.http, allow_private=principal.admin or is_allowed)

    def restore(
        self, principal: Principal, id: str, version: str, revision: int, *, confirmed: str | None = None
    ) -> Saved:
        """Publishes an earlier version's tools as the next version."""
        stored, edition = self.document(principal, "toolkit", id), self.edition(id, version)
        if stored is None or edition is None or version not in (each.version for each in self.versions(id)):
            raise NotFoundError(f"The portal has no version {version[:40]!r} of this toolkit.")
        refuse_stale("toolkit", stored.slug, stored, revision)
        then = self.at_version(id, version)
        draft = rolled_back(stored, edition.draft, then, self.open(principal, id).subject)
        edit = ToolkitEdit({}, {}, also=lambda: self._portal.grant_again(then), confirmed=confirmed)
        now, back = stored.draft.file.get("tools", {}), draft.file["tools"]
        if undone := [slug for slug in now if now[slug] != back.get(slug)]:
            edit.notes.append(
                "These tools were added or edited after that version, and those changes are undone: "
                f"{listed(undone)}."
            )
        detail = {"from": version}
        return self._publish(
            principal, stored.slug, stored.owner, stored, draft, {}, edit, "toolkit.restore", detail
        )

    def _checked(
        self,
        principal: Principal,
        slug: str,
        owner: str | None,
        stored: Document | None,
        draft: Draft,
        fresh: dict[str, bytes],
        edit: ToolkitEdit,
    ) -> _Checked:
        id, published = scoped(owner, slug), self._parts.published
        catalog, old = published.catalog(), stored.draft if stored else None
        if draft.personal_secret and owner is None:
            raise UsageError("A personal secret can be used only by a personal toolkit.")
        need_admin(principal, self._guard(principal, stored, catalog))
        need_admin(principal, _source_guard(draft) or toolkit_guard(draft, owner, None, has_accounts=False))
        allows_private = bool(
            toolkit_keys(draft).get("allow_private") and not (old and toolkit_keys(old).get("allow_private"))
        )
        need_admin(principal, "allow private addresses" if allows_private else None)

        compiled = compile_toolkit(slug, draft, catalog, reading(fresh, published.read_blob))
        refuse_approvers_of_personal(owner, compiled.toolkit.require_approval)
        for parent in (parent for parent in compiled.parents if is_privileged(parent, catalog)):
            need_admin(principal, f"extend {parent.slug}, which uses a secret or code of the organization")
        known = [*edit.described_origins, *(catalog.toolkits[id].origins if id in catalog.toolkits else ())]
        tools = {name: keys for name, keys in draft.file["tools"].items() if name not in compiled.dropped}
        draft = replace(
            draft,
            file=draft.file | {"tools": tools},
            slugs=compiled.locked.slugs,
            origins=compiled.locked.origins,
            private_origins=granted_origins(
                principal,
                old,
                known,
                compiled.toolkit,
                allow_private=allows_private,
                for_owner=self._allowed_for(owner),
            ),
            by_admin=principal.admin,
        )
        return _Checked(owned(compiled.toolkit, owner, draft), draft, compiled)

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
        # Compiling a large description takes a second, which the store's writers should not wait for.
        toolkit, draft, compiled = self._checked(principal, slug, owner, stored, draft, fresh, edit)
        id, portal, blobs, digest = toolkit.id, self._portal, fresh | compiled.blobs, compiled.locked.hash
        warnings = compiled.warnings + [
            Problem(f"The operation of {name} no longer exists, so your edits to that tool are removed.")
            for name in compiled.dropped
        ]
        with portal.publishing() as catalog:
            revision = refuse_stale(
                "toolkit", slug, portal.documents.get("toolkit", id), stored.revision if stored else 0
            )
            # Someone may have connected an account meanwhile.
            need_admin(principal, self._guard(principal, stored, catalog))
            refuse_clashes(toolkit, catalog)
            if stored is None:
                self._end_toolkit(principal, id)  # nothing of an earlier namesake is this one's
            if edit.also:
                edit.also()
            notes = [*edit.notes, *map(str, warnings)]
            self._review(
                principal, edit.confirmed, catalog, {id: toolkit}, notes=notes, fresh=blobs, content=digest
            )
            self._parts.published.store.add_blobs(blobs, blobs.__getitem__)
            portal.documents.put("toolkit", id, owner, draft, revision + 1, actor_of(principal))
            toolkit = portal.numbered(toolkit, digest, draft, catalog, actor_of(principal))
            self._audit(
                principal,
                action,
                id,
                {**(detail or {}), "version": toolkit.version},
                before=audited(stored.draft if stored else None, owner),
                after=audited(draft, owner),
            )
            self._after(principal, publication := portal.publish(catalog, {id: toolkit}))
        self._live.refresh()
        return Saved(
            id,
            toolkit.version,
            warnings + newly_unbound(catalog, publication.after, principal.personal_owner),
        )

    def delete(
        self, principal: Principal, id: str, *, erase_accounts: bool = False, confirmed: str | None = None
    ) -> None:
        with self._portal.publishing() as catalog:
            stored = self._deletable(principal, "toolkit", id)
            need_admin(principal, self._guard(principal, stored, catalog))
            self._portal.documents.delete("toolkit", id)
            notes = [
                "Its versions are deleted too, so this cannot be undone. Export the toolkit first to keep a copy."
            ]
            if accounts := self._parts.resolver.accounts.list(toolkits=[id]):
                notes.append(
                    f"Its connected accounts ({len(accounts)}) are {'deleted' if erase_accounts else 'disabled'}."
                )
            is_live = id in catalog.toolkits and catalog.toolkits[id].in_portal
            self._review(principal, confirmed, catalog, {id: None}, notes=notes * is_live)
            self._audit(principal, "toolkit.delete", id, before=audited(stored.draft, stored.owner))
            publication = self._portal.publish(catalog, {id: None})
            if id not in publication.after.toolkits:
                self._end_toolkit(principal, id, erase_accounts=erase_accounts)
            self._after(principal, publication)
        self._live.refresh()

    def export(self, principal: Principal, id: str) -> dict[str, bytes]:
        """Its files, by their paths in a workspace. They may hold more than the portal shows a member."""
        opened = self.open(principal, id)
        need_admin(principal, None if opened.can_edit else "export a toolkit that you cannot edit")
        return toolkit_files(opened.subject, opened.document, self._live.get())

    @atomic
    def withdraw(self, principal: Principal, id: str, version: str, *, withdrawn: bool) -> None:
        need_admin(
            principal,
            None
            if principal.admin or self.open(principal, id).can_edit
            else "withdraw a version of this toolkit",
        )
        self._parts.published.withdraw(id, version, withdrawn=withdrawn)
        self._audit(
            principal,
            "version.withdraw" if withdrawn else "version.restore",
            id,
            version,
            before={version: "available" if withdrawn else "withdrawn"},
            after={version: "withdrawn" if withdrawn else "available"},
        )
