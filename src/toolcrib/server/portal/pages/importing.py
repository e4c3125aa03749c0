"""Adding tools from OpenAPI descriptions: give the files or a URL, then choose the operations."""

import posixpath
import re
from urllib.parse import urlsplit

from starlette.responses import Response

from toolcrib.core.addresses import address_kind, host_of, origin_of, origins_of
from toolcrib.core.tool import Json
from toolcrib.openapi.description import Description
from toolcrib.policy.authoring import need_private_address
from toolcrib.publishing.base_urls import for_edition
from toolcrib.server.portal import uploads
from toolcrib.server.portal.editing import OpenToolkit, open_toolkit
from toolcrib.server.portal.editions import take_operations
from toolcrib.server.portal.finding import holds_words
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, Form, blaming
from toolcrib.server.portal.rendering import counted, paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.uploads import Upload
from toolcrib.workspace.formats import ToolkitKeys
from toolcrib.workspace.locations import FileLocation, checked
from toolcrib.workspace.servers import is_absolute

_FIELDS = {"base_url": "base_url", "private address": "base_url"}


def _origin(url: str, field: str) -> str:
    try:
        origin = origin_of(url)
    except ValueError as error:
        raise FieldError(field, f"This URL cannot be used: {error}.") from None
    return origin


def typed_origin(request: PageRequest, url: str, field: str) -> str:
    """The origin of a URL that the server is about to fetch."""
    with blaming(field):
        need_private_address(request.principal, origin := _origin(url, field), is_personal=False)
    return origin


def _given(opened: OpenToolkit, form: Form) -> tuple[list[Description], str]:
    request = opened.request
    if form["again"]:
        return [uploads.copied(uploads.own_files(opened), opened.toolkit.slug)], opened.keys.get(
            "imported_from", ""
        )
    if files := form.files("files"):
        named = {posixpath.basename(name.replace("\\", "/")): content for name, content in files}
        if len(named) < len(files):
            raise FieldError(
                "files", "Two of the files have the same name. Rename one, and update the references to it."
            )
        return uploads.descriptions_in(named), ""
    if not form["url"]:
        raise FieldError("files", "Choose a file, or give a URL.")
    origin = _origin(form["url"], "url")
    with blaming("url"):
        fetched = request.wait(
            request.app.toolkits.fetch_description(request.principal, form["url"], opened.toolkit.owner)
        )
    return [fetched], origin + urlsplit(form["url"]).path.replace(" ", "%20")


@form_page("/toolkits/{kit}/import")
def upload(request: PageRequest, kit: str) -> Response:
    opened, form = open_toolkit(request, kit), request.form()
    opened.editable()
    if request.posted:
        with form.attempt(otherwise="url" if form["url"] else "files"):
            return request.redirect(f"{opened.url}/import/{uploads.keep(opened, *_given(opened, form))}")
    return request.page("import.html", opened=opened, form=form)


def _offered_base_url(opened: OpenToolkit, upload: Upload) -> str:
    server, typed = upload.server(upload.own or 0), opened.keys.get("base_url")
    if upload.own is None:
        return (
            server if is_absolute(server) else opened.toolkit.base_origin + server if server else typed or ""
        )
    if typed:
        return for_edition(typed, upload.old_server, server)
    # A private address is shown for an admin to confirm, since a description cannot grant one.
    return (
        server if any(address_kind(host_of(origin)) == "private" for origin in origins_of([server])) else ""
    )


def _add(opened: OpenToolkit, form: Form, id: str, upload: Upload, kept: int) -> Response:
    chosen = [each for index, each in enumerate(upload.operations) if kept >> index & 1]
    if not chosen:
        raise FieldError(WHOLE_FORM, "Tick at least one operation.")
    if upload.own is not None and not form["base_url"] and not is_absolute(upload.server(upload.own)):
        raise FieldError("base_url", "The spec does not give the API's address. Enter the base URL.")
    with opened.editing("toolkit.import") as edit:
        take_operations(opened, edit, upload, uploads.kept_files(opened, id), chosen, _typed_base_url(form))
        if opened.keys.get("openapi"):
            what = "A second API" if upload.own is None else "An updated spec"
            edit.confirmed = opened.request.confirmation(f"{what} for {opened.toolkit.name}", "Publish", None)
    uploads.discard(opened, id)
    return opened.request.redirect(opened.url, f"{counted(len(chosen), 'tool')} ready. {edit.notice}")


def _typed_base_url(form: Form) -> str:
    return checked(ToolkitKeys, {"base_url": form["base_url"] or None}, FileLocation("")).base_url or ""


def _mask(indexes: list[int]) -> int:
    return sum(1 << index for index in set(indexes))


def _ticked(form: Form, count: int) -> int:
    """The choice travels as one hexadecimal number, a bit an operation, so that it survives paging."""
    shown, ticked = (
        _mask([int(n) for n in numbers if re.fullmatch("[0-9]{1,6}", n) and int(n) < count])
        for numbers in (form.words("shown"), form.all("keep"))
    )
    earlier = int(form["kept"], 16) if re.fullmatch("[0-9a-f]+", form["kept"]) else 0
    return (earlier & ~shown | ticked) & ((1 << count) - 1)


@form_page("/toolkits/{kit}/import/{id}")
def choose(request: PageRequest, kit: str, id: str) -> Response:
    opened = open_toolkit(request, kit)
    upload = uploads.kept_upload(opened, id)
    operations, edition = upload.operations, uploads.SECOND_API if upload.own is None else str(upload.own)
    form = request.form({"base_url": _offered_base_url(opened, upload), "edition": edition})
    if form["edition"] not in ("", edition):
        descriptions = [
            uploads.copied(files, opened.toolkit.slug) for files in uploads.kept_files(opened, id)
        ]
        again = uploads.keep(opened, descriptions, upload.imported_from, form["edition"])
        return request.redirect(f"{opened.url}/import/{again}")
    holds = holds_words(form["q"])
    matching = [i for i, each in enumerate(operations) if holds(each.slug, each.description, each.key)]
    kept = _mask([index for index, each in enumerate(operations) if each.is_offered])
    if request.posted:
        kept = _ticked(form, len(operations))
        kept = {"all": kept | _mask(matching), "none": kept & ~_mask(matching)}.get(form["do"], kept)
        if form["do"] == "add":
            with form.attempt(_FIELDS):
                return _add(opened, form, id, upload, kept)
    page = paged(matching, form["page"])
    rows = [(index, operations[index], bool(kept >> index & 1)) for index in page.items]
    values: Json = {
        "page": page,
        "rows": rows,
        "kept": f"{kept:x}",
        "count": kept.bit_count(),
        "server": upload.server(upload.own or 0),
        "editions": {str(number): f"An updated spec: {title}" for number, title in enumerate(upload.titles)}
        | {uploads.SECOND_API: "A second API, in addition to the current one"},
    }
    return request.page("import_choose.html", opened=opened, form=form, upload=upload, **values)
