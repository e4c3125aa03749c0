"""A toolkit's versions, their differences, and the way back to an earlier one."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice
from typing import NamedTuple

from starlette.responses import Response

from toolcrib.core.catalog import Catalog, ReadBlob
from toolcrib.core.errors import NotFoundError
from toolcrib.core.tool import Json, Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.review.catalogs import review
from toolcrib.review.change import Change
from toolcrib.server.portal.editing import OpenToolkit, open_toolkit
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, view
from toolcrib.workspace.writing import as_yaml

_MOST_LINES = 60


def _text(tool: Tool) -> list[str]:
    requests = [f"{endpoint.method} {endpoint.url}" for endpoint in tool.api.values()]
    parts: Json = {"description": tool.description, "api": requests, "parameters": tool.input_parameters}
    parts |= {"template": tool.template, "mapping": tool.mapping}
    return as_yaml({name: part for name, part in parts.items() if part}).splitlines()


def _lines(old: Tool | None, new: Tool | None) -> Iterator[str]:
    lines = unified_diff(_text(old), _text(new), n=1, lineterm="") if old and new else iter(())
    return ("…" if line.startswith("@@") else line for line in islice(lines, 3, _MOST_LINES))


class _Changed(NamedTuple):
    slug: str
    changes: list[Change]
    old: Tool | None
    new: Tool | None


def _changed_tools(old: Toolkit, new: Toolkit, read_blob: ReadBlob) -> list[_Changed]:
    """Those with a breaking change first."""
    before, after = ({tool.slug: tool for tool in toolkit.tools} for toolkit in (old, new))
    by_slug: dict[str, list[Change]] = {}
    for change in review(Catalog([old], read_blob=read_blob), Catalog([new], read_blob=read_blob)):
        by_slug.setdefault(change.slug, []).append(change)
    return [_Changed(slug, changes, before.get(slug), after.get(slug)) for slug, changes in by_slug.items()]


def _as_of(opened: OpenToolkit, version: str) -> Toolkit:
    toolkit = opened.toolkit
    if not version:
        return Toolkit(slug=toolkit.slug, owner=toolkit.owner)
    return opened.request.app.toolkits.at_version(toolkit.id, version)


@view("/toolkits/{kit}/versions")
def versions(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    id = opened.toolkit.id
    page = paged(request.app.toolkits.versions(id), request.query("page"), 25)
    editions = [request.app.toolkits.edition(id, each.version) for each in page.items]
    return request.page("versions.html", opened=opened, page=page, editions=editions)


@view("/toolkits/{kit}/versions/{version}")
def differences(request: PageRequest, kit: str, version: str) -> Response:
    opened = open_toolkit(request, kit)
    id, history = opened.toolkit.id, request.app.toolkits.versions(opened.toolkit.id)
    names = [each.version for each in history]
    if version not in names:
        raise NotFoundError(f"The toolkit {opened.toolkit.slug} has no version {version[:40]!r}.")
    since = (
        request.query("since")
        if request.query("since") in names
        else next(iter(names[names.index(version) + 1 :]), "")
    )
    if (
        key := ("portal differences", id, since, version)
    ) not in request.catalog.memo:  # versions never change
        request.catalog.memo[key] = _changed_tools(
            _as_of(opened, since), _as_of(opened, version), request.app.toolkits.attachment
        )
    page = paged(request.catalog.memo[key], request.query("page"), 25)
    return request.page(
        "version.html",
        opened=opened,
        version=history[names.index(version)],
        since=since,
        names=names,
        page=page,
        rows=[(each.slug, each.changes, list(_lines(each.old, each.new))) for each in page.items],
        can_restore=opened.can_edit and request.app.toolkits.edition(id, version),
    )


@action("/toolkits/{kit}/versions/{version}/restore")
def restore(request: PageRequest, kit: str, version: str) -> Response:
    opened = open_toolkit(request, kit)
    document, seen = opened.editable(), request.form().number("revision")
    confirmed = request.confirmation(
        f"Rolling back to {version}", "Roll back", request.path.removesuffix("/restore")
    )
    saved = request.app.toolkits.restore(
        request.principal, document.id, version, seen or -1, confirmed=confirmed
    )
    return request.redirect(
        f"{opened.url}/versions", f"The tools of {version} are restored, as version {saved.version}."
    )


@action("/toolkits/{kit}/versions/{version}/withdraw")
def withdraw(request: PageRequest, kit: str, version: str) -> Response:
    opened, is_withdrawn = open_toolkit(request, kit), not request.form()["undo"]
    request.app.toolkits.withdraw(request.principal, opened.toolkit.id, version, withdrawn=is_withdrawn)
    state = "withdrawn. Calls pinned to it now fail" if is_withdrawn else "available again"
    return request.redirect(f"{opened.url}/versions", f"{version} is {state}.")
