"""The list of toolkits, a toolkit's tools, and its settings."""

import mimetypes
import re
from typing import Any

from anyascii import anyascii
from starlette.responses import Response

from toolcrib.core.approval_rules import written_entries
from toolcrib.core.errors import NotFoundError
from toolcrib.core.media import ZIP
from toolcrib.core.selection import names
from toolcrib.core.tool import BUILTIN_TOOLKIT, Json
from toolcrib.publishing.base_urls import split_base, with_origin_moved
from toolcrib.publishing.portal_export import zipped
from toolcrib.server.portal import rule_form
from toolcrib.server.portal.editing import SEEN, Edit, apply_edits, open_toolkit, put, stamp
from toolcrib.server.portal.finding import holds_words, searched
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import paged, reference, url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.shaping.failures import FAILURE_KEYS
from toolcrib.sources.base import server_sources

_SETTINGS = (
    "name",
    "description",
    "logo",
    "base_url",
    "origins",
    *FAILURE_KEYS,
    "require_approval",
    "redact",
    "log_payloads",
)
_FIELDS = (
    {key: key for key in _SETTINGS}
    | rule_form.FIELDS
    | {
        "slug": "name",
        " already": "name",
        "private address": "base_url",
    }
)
_LOGOS = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8",
    ".webp": rb"RIFF....WEBP",
    ".svg": rb"(\xef\xbb\xbf)?\s*(<[?!].*?>\s*)?<svg\b",
}


def slug_of(name: str, separator: str, longest: int) -> str:
    return re.sub(r"[^a-z0-9_-]+", separator, anyascii(name).lower()).strip("_-")[:longest]


def _keys_in(form: Form) -> Json:
    return {
        "name": form["name"][:100],
        **{key: form[key] for key in ("description", "base_url", *FAILURE_KEYS)},
        "origins": form.words("origins"),
        "require_approval": rule_form.approvals_in(form),
        **rule_form.privacy_in(form),
    }


def _apply_settings(shown: Form, form: Form, edit: Edit) -> None:
    form.required("name")
    apply_edits(edit.keys, _keys_in(shown), _keys_in(form))
    uploads = form.files("logo")
    if (uploads or form["remove_logo"]) and "logo" in edit.keys:
        edit.attachments[edit.keys.pop("logo")] = None
    for _, content in uploads[:1]:
        endings = [ending for ending, start in _LOGOS.items() if re.match(start, content[:2000], re.DOTALL)]
        if not endings:
            raise FieldError("logo", "Choose a PNG, JPEG, GIF, WebP or SVG image.")
        edit.keys["logo"] = f"logo{endings[0]}"
        edit.attachments[edit.keys["logo"]] = content


@view("/toolkits")
def toolkits(request: PageRequest) -> Response:
    holds = holds_words(request.query("q"))
    seen = sorted(
        request.catalog.toolkits_of(request.me.name),
        key=lambda kit: (kit.slug == BUILTIN_TOOLKIT, kit.name.lower()),
    )
    owner = request.owner(request.query("place"))
    shown = [kit for kit in seen if kit.owner == owner and holds(kit.slug, kit.name, kit.description)]
    page = paged(shown, request.query("page"), 48)
    return request.page("toolkits.html", page=page, owners=[kit.owner for kit in seen])


@form_page("/new/toolkit")
def new_toolkit(request: PageRequest) -> Response:
    form = request.form({"place": request.query("place") or "organization"})
    if request.posted:
        with form.attempt(_FIELDS):
            edit, owner = Edit({}, {}), request.owner(form["place"])
            _apply_settings(Form({}), form, edit)
            slug = slug_of(form["slug"] or form["name"], "_", 40)
            if not slug[:1].isalpha():
                raise FieldError("slug", "Enter a short name that starts with a letter from a to z.")
            request.app.toolkits.save(request.principal, slug, edit, owner=owner, action="toolkit.create")
            return request.redirect(
                f"/toolkits/{reference(owner, slug)}", "The toolkit is created. Now add some tools to it."
            )
    return request.page("toolkit_new.html", form=form)


@view("/toolkits/{kit}")
def toolkit(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    tools = sorted((tool for tool in opened.toolkit.tools if not tool.only_for), key=lambda t: t.slug.lower())
    page = paged(searched(tools, request.query("q"), request.catalog), request.query("page"))
    return request.page(
        "toolkit.html", opened=opened, page=page, is_shadowing=opened.is_shadowing, sources=server_sources()
    )


@view("/toolkits/{kit}/logo")
def logo(request: PageRequest, kit: str) -> Response:
    found = open_toolkit(request, kit).toolkit
    if not found.logo:
        raise NotFoundError("This toolkit has no logo.")
    # Opened by itself, an SVG is a document. The sandbox keeps its scripts from running.
    headers = {
        "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "cache-control": "private, max-age=86400",
    }
    media_type = mimetypes.guess_type(found.logo)[0] or "image/webp"
    return Response(
        request.catalog.read_blob(found.files[found.logo]), headers=headers, media_type=media_type
    )


@form_page("/toolkits/{kit}/settings")
def settings(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    found, part = opened.toolkit, [opened.keys.get(key) for key in _SETTINGS]
    defaults: dict[str, Any] = opened.keys | {"name": found.name, "description": found.description}
    defaults |= {"origins": "\n".join(names(opened.keys.get("origins"))), SEEN: stamp(part)}
    defaults |= rule_form.approval_fields(
        written_entries(opened.keys.get("require_approval"))
    ) | rule_form.privacy_fields(opened.keys)
    form = request.form(defaults)
    if request.posted:
        with form.attempt(_FIELDS):
            with opened.editing("toolkit.change", form, part) as edit:
                _apply_settings(shown := Form(defaults), form, edit)
                if form["base_url"] != shown["base_url"] and found.base_origin not in form.words("origins"):
                    edit.tools = with_origin_moved(
                        edit.tools, found.base_origin, split_base(form["base_url"])[0]
                    )
                if request.me.is_admin and form["allow_private"] != shown["allow_private"]:
                    put(edit.keys, "allow_private", bool(form["allow_private"]))
            return request.redirect(f"{opened.url}/settings", edit.notice)
    return request.page("toolkit_settings.html", opened=opened, form=form)


@view("/toolkits/{kit}/export")
def export(request: PageRequest, kit: str) -> Response:
    found = open_toolkit(request, kit).toolkit
    content = zipped(request.app.toolkits.export(request.principal, found.id))
    return Response(
        content, headers={"content-disposition": f'attachment; filename="{found.slug}.zip"'}, media_type=ZIP
    )


@action("/toolkits/{kit}/delete")
def delete_toolkit(request: PageRequest, kit: str) -> Response:
    found = open_toolkit(request, kit).toolkit
    what = found.name if found.in_portal else f"The portal's copy of {found.name}"
    confirmed = request.confirmation(f"{what} will be deleted", "Delete", f"{url_of(found)}/settings")
    request.app.toolkits.delete(request.principal, found.id, erase_accounts=True, confirmed=confirmed)
    return request.redirect("/toolkits?place=personal" if found.owner else "/toolkits", f"{what} is deleted.")
