"""A toolkit's versions, their differences, and the way back to an earlier one."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

from msgspec.structs import replace
from starlette.responses import Response

from toolcrib.core.errors import NotFoundError
from toolcrib.core.tool import Tool
from toolcrib.core.toolkit import Toolkit
from toolcrib.openapi.changes import compare
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.editing import open_toolkit
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.routing import action, view
from toolcrib.server.portal.visit import Visit
from toolcrib.workspace.writing import as_yaml

_MOST_LINES = 60


def _text(tool: Tool) -> list[str]:
    requests = [f"{endpoint.method} {endpoint.url}" for endpoint in tool.api.values()]
    parts = {"description": tool.description, "api": requests, "parameters": tool.input_parameters}
    return as_yaml(parts | {"template": tool.template, "mapping": tool.mapping}).splitlines()


def _lines(old: Tool | None, new: Tool | None) -> Iterator[str]:
    lines = unified_diff(_text(old), _text(new), n=1, lineterm="") if old and new else iter(())
    return ("…" if line.startswith("@@") else line for line in islice(lines, 3, _MOST_LINES))


def _differing(old: Toolkit, new: Toolkit) -> tuple[list[Tool], list[Tool]]:
    """Without the tools that are plainly the same, whose output schemas would be built only to be compared."""
    if old.files.get(old.openapi or "") != new.files.get(new.openapi or ""):
        return list(old.tools), list(new.tools)
    earlier = {tool.slug: replace(tool, version=new.version) for tool in old.tools}
    same = {tool.slug for tool in new.tools if earlier.get(tool.slug) == tool}
    return [t for t in old.tools if t.slug not in same], [t for t in new.tools if t.slug not in same]


@view("/toolkits/{kit}/versions")
def versions(visit: Visit, kit: str) -> Response:
    opened = open_toolkit(visit, kit)
    id = opened.toolkit.id
    page = paged(visit.services.published.store.versions(id), visit.query("page"), 25)
    editions = [visit.site.portal.documents.get("edition", f"{id}@{each.version}") for each in page.items]
    return visit.page("versions.html", opened=opened, page=page, editions=editions)


@view("/toolkits/{kit}/versions/{version}")
def differences(visit: Visit, kit: str, version: str) -> Response:
    opened, published = open_toolkit(visit, kit), visit.services.published
    id, history = opened.toolkit.id, published.store.versions(opened.toolkit.id)
    names = [each.version for each in history]
    if version not in names:
        raise NotFoundError(f"The toolkit {opened.toolkit.slug} has no version {version[:40]!r}.")
    since = (
        visit.query("since")
        if visit.query("since") in names
        else next(iter(names[names.index(version) + 1 :]), "")
    )
    new = published.toolkit(id, version, to_run=False)
    old = published.toolkit(id, since, to_run=False) if since else Toolkit(slug=new.slug)
    key = ("portal differences", id, since, version)
    if (changes := visit.catalog.memo.get(key)) is None:  # versions never change
        changes = visit.catalog.memo[key] = {}
        for change in compare(*_differing(old, new)):
            changes.setdefault(change.slug, []).append(change)
    page = paged(sorted(changes, key=lambda slug: not changes[slug][0].breaking), visit.query("page"), 25)
    before, after = ({tool.slug: tool for tool in each.tools} for each in (old, new))
    return visit.page(
        "version.html",
        opened=opened,
        version=history[names.index(version)],
        since=since,
        names=names,
        page=page,
        rows=[(slug, changes[slug], list(_lines(before.get(slug), after.get(slug)))) for slug in page.items],
        can_restore=opened.can_edit and visit.site.portal.documents.get("edition", f"{id}@{version}"),
    )


@action("/toolkits/{kit}/versions/{version}/restore")
def restore(visit: Visit, kit: str, version: str) -> Response:
    opened = open_toolkit(visit, kit)
    document, seen = opened.editable(), visit.form().number("revision")
    saved = visit.site.portal.restore(visit.author, document.id, version, revision=seen or -1)
    visit.audit("toolkit.restore", saved.id, {"from": version, "version": saved.version})
    return visit.redirect(
        f"{opened.url}/versions", f"The tools of {version} are back, as version {saved.version}."
    )


@action("/toolkits/{kit}/versions/{version}/withdraw")
def withdraw(visit: Visit, kit: str, version: str) -> Response:
    opened, is_withdrawn = open_toolkit(visit, kit), not visit.form()["undo"]
    needs_admin(visit.author, None if opened.can_edit else "withdraw a version of this toolkit")
    visit.services.published.withdraw(opened.toolkit.id, version, withdrawn=is_withdrawn)
    visit.audit(
        "toolkit.withdraw" if is_withdrawn else "toolkit.reinstate", opened.toolkit.id, {"version": version}
    )
    state = "withdrawn. Calls pinned to it now fail" if is_withdrawn else "available again"
    return visit.redirect(f"{opened.url}/versions", f"{version} is {state}.")
