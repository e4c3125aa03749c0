"""Opening a toolkit for a person, and changing one part of it without losing another person's change."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import msgspec

from toolcrib.core.drafts import Document
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit, scoped
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, Form
from toolcrib.server.portal.rendering import url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.workspace.folder import content_hash

SEEN = "seen"  # the hidden field with the stamp of what the form was filled from


def stamp(part: Any) -> str:
    return content_hash(msgspec.json.encode(part, order="deterministic"))[:20]


def refuse_overwriting(form: Form, part: Any, document: Document) -> None:
    """Once warned, the person may send the same form again and overwrite knowingly."""
    if form[SEEN] != stamp(part):
        form.set(SEEN, stamp(part))
        message = (
            f"While you were editing, {document.updated_by} changed this, so nothing was saved. What you typed "
            "is still here. Open this page in a new tab to see their version, or save again to replace it."
        )
        raise FieldError(WHOLE_FORM, message, 409)


def put(keys: Json, key: str, value: Any) -> None:
    """What is empty is left out, so that an exported file holds only what was said."""
    if value:
        keys[key] = value
    else:
        keys.pop(key, None)


@dataclass
class Edit:
    keys: Json  # the toolkit's
    tools: Json
    attachments: dict[str, bytes | None] = field(default_factory=dict)
    personal_secret: bool | None = None
    described_origins: set[str] = field(default_factory=set)  # nobody typed them, so they stay public
    notice: str = ""  # once saved: the version, and any warning


@dataclass(frozen=True)
class Opened:
    request: PageRequest
    toolkit: Toolkit
    document: Document | None  # None where it comes from files
    guard: str | None  # what this person would need an admin for

    @property
    def url(self) -> str:
        return url_of(self.toolkit)

    @property
    def can_edit(self) -> bool:
        return self.document is not None and self.guard is None

    @property
    def keys(self) -> Json:
        return self.document.draft.file["toolkits"][self.toolkit.slug] if self.document else {}

    @property
    def written(self) -> Json:
        """The tools that are written out, as opposed to imported."""
        return self.document.draft.file.get("tools", {}) if self.document else {}

    def tool(self, slug: str) -> Tool:
        named = [tool for tool in self.toolkit.tools if tool.slug.lower() == slug.lower()]
        if not named:
            raise NotFoundError(f"The toolkit {self.toolkit.slug} has no tool {slug[:80]!r}.")
        return min(named, key=lambda tool: tool.only_for or "")

    def editable(self) -> Document:
        if self.document is None:
            raise ForbiddenError(
                f"This toolkit comes from files. Change it in {self.toolkit.source or 'them'}."
            )
        needs_admin(self.request.author, self.guard)
        return self.document

    @contextmanager
    def editing(self, action: str, form: Form | None = None, part: Any = None) -> Iterator[Edit]:
        """Publishes what the block leaves in the edit. `part` is what the form shows, as it is stored now."""
        request, document, slug = self.request, self.editable(), self.toolkit.slug
        if form:
            refuse_overwriting(form, part, document)
        edit = Edit(deepcopy(self.keys), deepcopy(self.written))
        yield edit
        saved = request.site.portal.save_toolkit(
            request.author,
            slug,
            {"toolkits": {slug: edit.keys}, "tools": edit.tools},
            owner=document.owner,
            revision=document.revision,
            attachments=edit.attachments,
            personal_secret=edit.personal_secret,
            described_origins=edit.described_origins,
        )
        request.audit(action, saved.id, {"version": saved.version})
        is_new = saved.version != self.toolkit.version
        edit.notice = f"Published as version {saved.version}." if is_new else "Saved."
        request.runtime.refresh()


def open_toolkit(request: PageRequest, reference: str) -> Opened:
    owner, slug = request.named(reference)
    toolkit = None if "/" in slug else request.catalog.toolkits.get(scoped(owner, slug.lower()))
    if toolkit is None:
        raise NotFoundError(f"There is no toolkit {slug[:80]!r}.")
    portal = request.site.portal
    document = portal.documents.get("toolkit", toolkit.id) if toolkit.in_portal else None
    guard = document and not request.me.is_admin and portal.toolkit_guard(document, request.catalog)
    return Opened(request, toolkit, document, guard or None)
