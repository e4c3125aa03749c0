"""An edit of an imported tool holds only what was changed. It extends the tool, under the tool's own slug."""

from collections.abc import Collection
from contextlib import suppress

from toolcrib.core.approval_rules import with_slugs_replaced
from toolcrib.core.errors import DefinitionError
from toolcrib.core.tool import ONLY_REQUEST, Json, Tool
from toolcrib.publishing.portal_compiler import hidden, is_hidden
from toolcrib.server.portal import tool_form
from toolcrib.server.portal.editing import Edit, OpenToolkit, put
from toolcrib.server.portal.forms import Form
from toolcrib.sources.http.request_changes import REQUEST_KEYS, changes_between
from toolcrib.sources.http.written import request_keys


def own_keys(edit: Edit, tool: Tool) -> Json:
    keys: Json = edit.tools.setdefault(tool.slug, {"extends": tool.slug})
    return keys


def drop_if_idle(edit: Edit, slug: str) -> None:
    if edit.tools[slug].keys() <= {"extends", "toolkit"} and edit.tools[slug].get("extends") == slug:
        del edit.tools[slug]


def _follow_in_rules(edit: Edit, old: str, new: str | None) -> None:
    put(
        edit.keys,
        "require_approval",
        with_slugs_replaced(edit.keys.get("require_approval"), {old.lower(): new}),
    )


def rename(opened: OpenToolkit, edit: Edit, old: str, new: str) -> None:
    edit.tools[new] = edit.tools.pop(old)
    if old.lower() != new.lower() and old in opened.editable().draft.slugs.values():
        edit.tools[old] = hidden(old)
    _follow_in_rules(edit, old, new)


def remove(opened: OpenToolkit, edit: Edit, slug: str) -> None:
    """Where it is an imported tool, under whichever name, the import stops offering it."""
    _follow_in_rules(edit, slug, None)
    parent = edit.tools.pop(slug, {}).get("extends")
    if (
        parent
        and is_hidden(edit.tools, parent)
        and sum(k.get("extends") == parent for k in edit.tools.values()) == 1
    ):
        slug = parent
        del edit.tools[parent]
    for operation in (
        key for key, name in opened.editable().draft.slugs.items() if name.lower() == slug.lower()
    ):
        if operation in edit.keys.get("include", ()):
            edit.keys["include"].remove(operation)
        elif operation not in edit.keys.setdefault("exclude", []):
            edit.keys["exclude"].append(operation)


def store_request(opened: OpenToolkit, keys: Json, parent: Tool, request: Json) -> None:
    """Both requests have been through the form, so that what it cannot show is no difference."""
    base_url = opened.toolkit.base_url
    described = tool_form.request_in(Form(tool_form.request_fields(request_keys(parent, base_url))), base_url)
    changes = changes_between(described, request)
    for key in REQUEST_KEYS:
        keys.pop(key, None)
    put(keys, "request_changes", changes)


def inherited(opened: OpenToolkit, slugs: Collection[str]) -> dict[str, Tool]:
    """Those of them that extend a tool with one request, as they would be with no change to it."""
    extending = [slug for slug in slugs if opened.written.get(slug, {}).get("extends")]
    found = opened.request.app.toolkits.inherited(opened.editable(), extending) if extending else {}
    found |= {slug: opened.tool(slug) for slug in slugs if slug not in opened.written}
    return {slug: tool for slug, tool in found.items() if list(tool.api) == [ONLY_REQUEST]}


def reduce_whole_requests(opened: OpenToolkit, edit: Edit) -> None:
    """Release 1.0.0 stored an edited request whole, which would hide a new edition's changes to it."""
    whole = [
        slug for slug, keys in edit.tools.items() if isinstance(keys.get("api"), str) and "parameters" in keys
    ]
    for slug, parent in inherited(opened, whole).items():
        with suppress(DefinitionError):  # then it stays as it is
            store_request(opened, edit.tools[slug], parent, dict(edit.tools[slug]))
