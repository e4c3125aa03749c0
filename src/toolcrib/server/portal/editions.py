"""Takes the chosen operations of uploaded descriptions into a toolkit, and leaves its other tools as they were."""

from collections.abc import Iterable
from itertools import count
from urllib.parse import urljoin

from toolcrib.core.addresses import address_kind, host_of, origins_of
from toolcrib.core.tool import ONLY_REQUEST, Json, servers_of
from toolcrib.publishing.base_urls import left_in_place, split_base, with_origin_moved
from toolcrib.publishing.portal_compiler import hidden
from toolcrib.server.portal.editing import Edit, OpenToolkit, put
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError
from toolcrib.server.portal.overlays import reduce_whole_requests
from toolcrib.server.portal.uploads import Files, Operation, Upload, copied
from toolcrib.sources.http.descriptions import operations_of
from toolcrib.sources.http.request_changes import written_line
from toolcrib.sources.http.written import request_keys
from toolcrib.workspace.servers import resolved_server, with_servers


def _widen(opened: OpenToolkit, edit: Edit, urls: Iterable[str | None]) -> None:
    allowed = origins_of([edit.keys.get("base_url"), *edit.keys.get("origins", ())])
    origins = [origin for origin in origins_of(urls) if origin not in allowed]
    for origin in set(origins) - set(opened.toolkit.origins):
        # A description grants no private address, and leads no credential to a new place.
        if address_kind(host_of(origin)) == "private" or not opened.toolkit.no_auth:
            message = (
                f"The spec names the origin {origin}. "
                "To allow it, first add it under Settings, Other origins."
            )
            raise FieldError(WHOLE_FORM, message)
    if origins:
        edit.keys["origins"] = [*edit.keys.get("origins", ()), *origins]
        edit.described_origins.update(origins)


def _keep_written_tools(opened: OpenToolkit, edit: Edit, base_url: str, *, is_edition: bool) -> None:
    old = opened.toolkit.base_url
    (old_origin, old_path), (origin, path) = split_base(old), split_base(base_url)
    if is_edition and old_path == path:  # the same API at another address
        edit.tools = with_origin_moved(edit.tools, old_origin, origin)
    elif any(map(written_line, edit.tools.values())):
        edit.tools = left_in_place(edit.tools, old, base_url)
        _widen(opened, edit, [old] if old_origin != origin else [])


def _take_as_own(
    opened: OpenToolkit, edit: Edit, upload: Upload, files: Files, chosen: set[str], typed: str
) -> str:
    """Gives the toolkit's base URL from now on."""
    own = [each for each in upload.operations if each.source == upload.own]
    server, is_edition = upload.server(upload.own or 0), bool(opened.keys.get("openapi"))
    reduce_whole_requests(opened, edit)
    edit.describe_by(opened.editable(), files)
    edit.keys.pop("exclude", None)
    edit.keys.pop("include", None)
    if len(chosen) < len(own):
        edit.keys["include"] = [each.key for each in own if each.key in chosen]
    put(edit.keys, "base_url", typed)
    put(edit.keys, "imported_from", upload.imported_from)
    # Release 1.0.0 left out the operation of a tool that was renamed. Ticked, it must not come back beside it.
    for slug in {keys.get("extends") for keys in edit.tools.values()} & {each.slug for each in own}:
        if slug.lower() in opened.toolkit.disabled:
            edit.tools.setdefault(slug, hidden(slug))
    if not typed:
        _widen(
            opened,
            edit,
            [server] if is_edition else [urljoin(upload.imported_from, each.url) for each in own],
        )
    base_url = resolved_server(server, edit.keys)
    _keep_written_tools(opened, edit, base_url, is_edition=is_edition)
    return base_url


def _write_out(
    opened: OpenToolkit,
    edit: Edit,
    files: Files,
    chosen: set[str],
    taken: set[str],
    placing: Json,
    base_url: str | None,
) -> None:
    """A toolkit has one description. Operations of any other become tools as if written by hand."""
    found = operations_of(copied(files, opened.toolkit.slug), opened.toolkit.slug, {})
    placed = with_servers(found.toolkit.tools, placing)
    if not servers_of(placed):
        has_path = any(servers_of(found.toolkit.tools))
        placed = with_servers(
            found.toolkit.tools, {"base_url": split_base(base_url)[0] if has_path else base_url}
        )
    for key, tool in zip(found.slugs, placed, strict=True):
        if key not in chosen:
            continue
        names = (f"{tool.slug[:59]}_{number}" if number > 1 else tool.slug for number in count(1))
        taken.add((slug := next(name for name in names if name.lower() not in taken)).lower())
        edit.tools[slug] = keys = {"description": tool.description, **request_keys(tool, base_url)}
        put(keys, "headers", tool.api[ONLY_REQUEST].constant_headers)
        put(keys, "tags", list(tool.tags))
        put(keys, "deprecated", tool.deprecated)
        _widen(opened, edit, servers_of([tool]))


def take_operations(
    opened: OpenToolkit, edit: Edit, upload: Upload, copies: list[Files], chosen: list[Operation], typed: str
) -> None:
    """`typed` is the base URL in the form: the toolkit's, or where all are second APIs, the first one's."""
    opened.forget_unread_source(edit)
    keys = [{each.key for each in chosen if each.source == index} for index in range(len(copies))]
    slugs = [each.slug for each in upload.operations if each.source == upload.own]
    taken = {slug.lower() for slug in [*edit.tools, *opened.editable().draft.slugs.values(), *slugs]}
    base_url = opened.toolkit.base_url
    if upload.own is not None:
        base_url = _take_as_own(opened, edit, upload, copies[upload.own], keys[upload.own], typed)
    for index, files in enumerate(copies):
        if index != upload.own and keys[index]:
            placing = {
                "imported_from": upload.imported_from,
                "base_url": typed if upload.own is None and not index else "",
            }
            _write_out(opened, edit, files, keys[index], taken, placing, base_url)
