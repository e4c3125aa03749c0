"""Adding tools from OpenAPI descriptions: give the files or a URL, then choose the operations."""

import posixpath
import re
from collections import Counter
from urllib.parse import urljoin, urlsplit

from starlette.responses import Response

from toolcrib.core.addresses import address_kind, host_of, origin_of, origins_of
from toolcrib.core.tool import Json, servers_of
from toolcrib.openapi.description import Description
from toolcrib.policy.authoring import private_address_guard
from toolcrib.policy.identity import need_admin
from toolcrib.server.portal import uploads
from toolcrib.server.portal.editing import Edit, OpenToolkit, open_toolkit, put
from toolcrib.server.portal.finding import holds_words
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, Form, blaming
from toolcrib.server.portal.rendering import counted, paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.uploads import Files, Upload
from toolcrib.sources.http.descriptions import operations_of
from toolcrib.sources.http.written import request_keys
from toolcrib.workspace.servers import is_absolute, with_servers

_FIELDS = {"base_url": "base_url", "private address": "base_url"}


def typed_origin(request: PageRequest, url: str, field: str) -> str:
    """The origin of a URL that the server is about to fetch."""
    try:
        origin = origin_of(url)
    except ValueError as error:
        raise FieldError(field, f"This is not a URL that can be used: {error}.") from None
    with blaming(field):
        need_admin(request.principal, private_address_guard(origin))
    return origin


def _own_files(opened: OpenToolkit) -> Files:
    attachments = opened.editable().draft.attachments
    read = opened.request.app.toolkits.attachment
    return {name: read(digest) for name, digest in attachments.items() if name.startswith("_")}


def _given(opened: OpenToolkit, form: Form) -> tuple[list[Description], str]:
    request = opened.request
    if form["again"]:
        return [uploads.copied(_own_files(opened), opened.toolkit.slug)], opened.keys.get("imported_from", "")
    if files := form.files("files"):
        named = {posixpath.basename(name.replace("\\", "/")): content for name, content in files}
        if len(named) < len(files):
            raise FieldError("files", "Two of the files have the same name. Rename one, and its references.")
        return uploads.descriptions_in(named), ""
    if not form["url"]:
        raise FieldError("files", "Choose a file, or give a URL.")
    origin = typed_origin(request, form["url"], "url")
    with blaming("url"):
        fetched = request.wait(request.app.toolkits.fetch_description(request.principal, form["url"]))
    return [fetched], origin + urlsplit(form["url"]).path.replace(" ", "%20")


@form_page("/toolkits/{kit}/import")
def upload(request: PageRequest, kit: str) -> Response:
    opened, form = open_toolkit(request, kit), request.form()
    opened.editable()
    if request.posted:
        with form.attempt(otherwise="url" if form["url"] else "files"):
            return request.redirect(f"{opened.url}/import/{uploads.keep(opened, *_given(opened, form))}")
    return request.page("import.html", opened=opened, form=form)


def _server(upload: Upload) -> str:
    """Where the description says that its API is, which may be a path alone."""
    own = [each for each in upload.operations if each.source == (upload.own or 0)]
    servers = Counter(each.url.removesuffix(each.key.partition(" ")[2]) for each in own)
    server = servers.most_common(1)[0][0] if servers else ""
    return urljoin(upload.imported_from, server or "/").rstrip("/") if upload.imported_from else server


def _take_as_own(
    opened: OpenToolkit, edit: Edit, files: Files, operations: dict[str, str], chosen: set[str]
) -> None:
    """`operations` maps each to its slug."""
    edit.describe_by(opened.editable(), files)
    edit.keys.pop("exclude", None)
    edit.keys.pop("include", None)
    if len(chosen) < len(operations):
        edit.keys["include"] = [key for key in operations if key in chosen]
    kept = {operations[key].lower() for key in chosen}
    for slug, keys in list(edit.tools.items()):
        if (keys.get("extends") or "").lower() == slug.lower() and slug.lower() not in kept:
            del edit.tools[slug]  # the edits of a tool that is gone


def _write_out(
    opened: OpenToolkit, edit: Edit, files: Files, chosen: set[str], taken: set[str], keys: Json
) -> None:
    """A toolkit has one description. Operations of any other become tools as if written by hand."""
    found = operations_of(uploads.copied(files, opened.toolkit.slug), opened.toolkit.slug, {})
    base_url = edit.keys.get("base_url") or opened.toolkit.base_url
    placed = with_servers(found.toolkit.tools, keys)
    if not servers_of(placed):
        placed = with_servers(found.toolkit.tools, {"base_url": base_url})
    for key, tool in zip(found.slugs, placed, strict=True):
        if key not in chosen:
            continue
        slug = next(
            s
            for n in range(1, 10_000)
            if (s := f"{tool.slug[:59]}_{n}" if n > 1 else tool.slug).lower() not in taken
        )
        taken.add(slug.lower())
        written = request_keys(tool, edit.keys.get("base_url"))
        edit.tools[slug] = {"description": tool.description, **written}
        put(edit.tools[slug], "tags", list(tool.tags))
        put(edit.tools[slug], "deprecated", tool.deprecated)
        further = [
            o for o in origins_of(servers_of([tool])) if o not in origins_of([edit.keys.get("base_url")])
        ]
        if further := [origin for origin in further if origin not in edit.keys.get("origins", ())]:
            _widen(opened, edit, further)


def _widen(opened: OpenToolkit, edit: Edit, origins: list[str]) -> None:
    for origin in set(origins) - set(opened.toolkit.origins):
        # A description grants no private address, and leads no credential to a new place.
        if address_kind(host_of(origin)) == "private" or not opened.toolkit.no_auth:
            message = (
                f"A description names {origin}. To allow that, first add it under Settings, Further origins."
            )
            raise FieldError(WHOLE_FORM, message)
    edit.keys["origins"] = [*edit.keys.get("origins", ()), *origins]
    edit.described_origins.update(origins)


def _add(opened: OpenToolkit, form: Form, id: str, upload: Upload, kept: int) -> Response:
    chosen = [each for index, each in enumerate(upload.operations) if kept >> index & 1]
    if not chosen:
        raise FieldError(WHOLE_FORM, "Tick at least one operation.")
    copies, source = uploads.kept_files(opened, id), {"imported_from": upload.imported_from}
    if upload.own is not None and not form["base_url"] and not is_absolute(_server(upload)):
        raise FieldError("base_url", "The description does not say where its API is. Give the address.")
    with opened.editing("toolkit.import") as edit:
        taken = {slug.lower() for slug in [*edit.tools, *opened.editable().draft.slugs.values()]}
        if upload.own is not None:
            own = {each.key: each.slug for each in upload.operations if each.source == upload.own}
            wanted = {each.key for each in chosen if each.source == upload.own}
            _take_as_own(opened, edit, copies[upload.own], own, wanted)
            put(edit.keys, "base_url", form["base_url"])
            put(edit.keys, "imported_from", upload.imported_from)
            taken |= {slug.lower() for slug in own.values()}
            urls = [urljoin(upload.imported_from, e.url) for e in upload.operations if e.source == upload.own]
            if not form["base_url"] and not opened.keys.get("openapi"):
                _widen(opened, edit, [o for o in origins_of(urls) if o not in edit.keys.get("origins", ())])
        for index, files in enumerate(copies):
            if index != upload.own and (wanted := {each.key for each in chosen if each.source == index}):
                _write_out(opened, edit, files, wanted, taken, source)
    uploads.discard(opened, id)
    return opened.request.redirect(opened.url, f"{counted(len(chosen), 'tool')} ready. {edit.notice}")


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
    server, operations = _server(upload), upload.operations
    # A private address is shown for an admin to confirm, since a description cannot grant one.
    is_private = any(address_kind(host_of(origin)) == "private" for origin in origins_of([server]))
    form = request.form({"base_url": upload.base_url or (server if is_private else "")})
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
        "server": server,
    }
    return request.page("import_choose.html", opened=opened, form=form, upload=upload, **values)
