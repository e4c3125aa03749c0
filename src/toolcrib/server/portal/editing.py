"""Opening a toolkit for a person, and changing one part of it without losing another person's change."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import msgspec

from toolcrib.app.publishing import Saved
from toolcrib.app.toolkit_edits import ToolkitEdit
from toolcrib.core.drafts import Document
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.policy.identity import need_admin
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, Form
from toolcrib.server.portal.rendering import url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.sources.base import listing_name, source_in
from toolcrib.workspace.folder import content_hash

_TRUE_BY_DEFAULT = ("enabled", "log_payloads")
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
    if value or (value is False and key in _TRUE_BY_DEFAULT):
        keys[key] = value
    else:
        keys.pop(key, None)


def apply_edits(stored: Json, untouched: Json, edited: Json) -> None:
    """Both are what a form's fields come to. A key that the person left alone stays exactly as it is stored."""
    for key, value in edited.items():
        if value != untouched.get(key):
            put(stored, key, value)


def with_warnings(notice: str, saved: Saved) -> str:
    return " ".join([notice, *(warning.message for warning in saved.warnings)])


class Edit(ToolkitEdit):
    saved: Saved  # once it is
    notice = ""  # likewise: the version, and any warning


@dataclass(frozen=True)
class OpenToolkit:
    request: PageRequest
    toolkit: Toolkit
    document: Document | None  # None where it comes from files
    guard: str | None  # what this person would need an admin for
    is_shadowing: bool  # files have taken over the portal's copy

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

    @property
    def unread_source(self) -> str | None:
        """The key of a server that has never given its tools, so that the toolkit may still become another kind."""
        source, attached = source_in(self.keys)[0], self.document.draft.attachments if self.document else ()
        is_unread = source and source.is_listed and listing_name(self.toolkit.slug, source) not in attached
        return source.toolkit_key if source and is_unread else None

    def forget_unread_source(self, edit: Edit) -> None:
        for key in (self.unread_source, "exclude") if self.unread_source else ():
            edit.keys.pop(key, None)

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
        need_admin(self.request.principal, self.guard)
        return self.document

    @contextmanager
    def editing(
        self, action: str, form: Form | None = None, part: Any = None, *, relist: bool = False
    ) -> Iterator[Edit]:
        """Publishes what the block leaves in the edit. `part` is what the form shows, as it is stored now."""
        request, document, slug = self.request, self.editable(), self.toolkit.slug
        if form:
            refuse_overwriting(form, part, document)
        edit = Edit(deepcopy(self.keys), deepcopy(self.written))
        yield edit
        saved = request.app.toolkits.save(
            request.principal,
            slug,
            edit,
            owner=document.owner,
            revision=document.revision,
            action=action,
            relist=relist,
        )
        edit.saved = saved
        edit.notice = with_warnings(
            "Saved." if saved.version == self.toolkit.version else f"Published as version {saved.version}.",
            saved,
        )


def open_toolkit(request: PageRequest, reference: str) -> OpenToolkit:
    found = request.app.toolkits.open(request.principal, request.id_of(reference.lower()))
    return OpenToolkit(request, found.subject, found.document, found.guard, found.is_shadowing)
