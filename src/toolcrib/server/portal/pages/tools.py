"""Writing a tool by hand, and editing any tool of the portal."""

import re
from functools import partial
from urllib.parse import urlsplit

from msgspec.structs import replace
from starlette.responses import Response

from toolcrib.app.publishing import SET_ASIDE, SET_ASIDE_SECONDS
from toolcrib.core.addresses import origins_of
from toolcrib.core.patches import difference
from toolcrib.core.tool import ONLY_REQUEST, SLUG, Json, Tool
from toolcrib.publishing.portal_compiler import is_hidden
from toolcrib.server.portal import rule_form, tool_form
from toolcrib.server.portal.editing import SEEN, Edit, OpenToolkit, apply_edits, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.overlays import (
    drop_if_idle,
    inherited,
    own_keys,
    remove,
    rename,
    store_request,
)
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page
from toolcrib.shaping.failures import FAILURE_KEYS
from toolcrib.sources.base import SOURCES, Source
from toolcrib.sources.http.curl import parse_curl
from toolcrib.sources.http.request_changes import REQUEST_KEYS
from toolcrib.sources.http.written import request_keys
from toolcrib.workspace.servers import is_absolute
from toolcrib.workspace.writing import as_yaml

_FIELDS = {"api": "url"} | {
    key: key for key in ("slug", "request_body", "description", "headers", "bound", "redact", *FAILURE_KEYS)
}
_PHRASES = {" already": "slug", "private address": "url"}


def _request_of(opened: OpenToolkit, tool: Tool) -> Json | None:
    """None where the form cannot hold it: several requests, or none."""
    written = opened.written.get(tool.slug, {})
    if list(tool.api) != [ONLY_REQUEST]:
        return None
    return (
        written
        if "api" in written and not written.get("extends")
        else request_keys(tool, opened.toolkit.base_url)
    )


def _allow_origin(opened: OpenToolkit, edit: Edit, line: str) -> None:
    """A full URL widens a toolkit that has no credential. One that has is widened only on purpose."""
    url, toolkit = line.partition(" ")[2], opened.toolkit
    if opened.unread_source:
        toolkit = replace(toolkit, origins=())
    if not is_absolute(url) and not toolkit.base_url and url.startswith("/"):
        raise FieldError("url", "Enter the full URL, or give the toolkit a base URL under Settings.")
    for origin in origins_of([url]):
        if origin in toolkit.origins and (
            origin in edit.keys.get("origins", ()) or edit.keys.get("base_url")
        ):
            continue
        if origin not in toolkit.origins and toolkit.origins and not toolkit.no_auth:
            message = (
                f"The toolkit's credential would be sent to {origin}. "
                "To allow that, add this origin under Settings."
            )
            raise FieldError("url", message)
        if toolkit.base_url:
            edit.keys["origins"] = list(
                dict.fromkeys([*edit.keys.get("origins", ()), *toolkit.origins, origin])
            )
        else:
            edit.keys["base_url"] = origin


def _slug(opened: OpenToolkit, form: Form, tool: Tool | None) -> str:
    slug = re.sub(r"\s+", "_", form.required("slug"))
    if not SLUG.fullmatch(slug):
        raise FieldError("slug", "Use up to 64 letters, digits, _ and -, starting with a letter.")
    if tool and opened.written.get(tool.slug, {}).get("extends") == slug and is_hidden(opened.written, slug):
        return slug  # the name that it was imported under
    taken = {name.lower() for name in [*opened.written, *(other.slug for other in opened.toolkit.tools)]}
    if slug.lower() in taken - {tool.slug.lower() if tool else ""}:
        raise FieldError("slug", f"This toolkit already has a tool {slug}.")
    return slug


def _without_doubled_path(opened: OpenToolkit, form: Form, shown: Form) -> str:
    """An API's manual often gives a path with the base URL's own at its start. Gives a note for the person."""
    path = opened.toolkit.base_path
    if not (path and form["url"] != shown["url"] and form["url"].startswith(f"{path}/")):
        return ""
    form.set("url", form["url"].removeprefix(path))
    return (
        f" The base URL already ends in {path}, so that part is sent only once. "
        "To send it twice, enter the full URL."
    )


def _set_request(
    opened: OpenToolkit, edit: Edit, keys: Json, form: Form, tool: Tool | None, shown: Form
) -> None:
    base_url, headers = opened.toolkit.base_url, form.pairs("headers", ":")
    request = tool_form.request_in(form, base_url)
    is_changed = not tool or request != tool_form.request_in(shown, base_url)
    if not (is_changed or headers != shown.pairs("headers", ":") or (keys.get("extends") and "api" in keys)):
        return
    if not tool or (form["url"], form["method"]) != (shown["url"], shown["method"]):
        _allow_origin(opened, edit, request["api"])
    if tool and (parent := inherited(opened, [tool.slug]).get(tool.slug)):
        constants = parent.api[ONLY_REQUEST].constant_headers
        # A request that 1.0.0 stored whole had lost the description's Accept, which nobody meant to take away.
        put(keys, "headers", difference(constants, constants | headers if "api" in keys else headers))
        store_request(opened, keys, parent, request)
        return
    put(keys, "headers", headers)
    if is_changed:
        for key in REQUEST_KEYS:
            keys.pop(key, None)
        keys |= request


def _text_source(opened: OpenToolkit, tool: Tool | None) -> type[Source] | None:
    """The source whose text the tool is, such as SQL. A new tool is of its toolkit's."""
    source = SOURCES[(tool or opened.toolkit).source_name]
    is_own = tool is None or source.tool_key in opened.written.get(tool.slug, {})
    return source if source.text_hint and is_own else None


def _text_keys(form: Form, source: type[Source]) -> Json:
    return {source.tool_key or "": form.required("text"), "parameters": tool_form.pasted_parameters(form)}


def _move_set_aside(opened: OpenToolkit, old: str, new: str | None) -> None:
    state, id = opened.request.app.door_state, opened.toolkit.id
    if (template := state.take(SET_ASIDE, f"{id} {old}")) and new:
        state.put(SET_ASIDE, f"{id} {new}", template, SET_ASIDE_SECONDS)


def _keys_in(form: Form) -> Json:
    return (
        {key: form[key] for key in FAILURE_KEYS}
        | {"bound": form.document("bound")}
        | rule_form.privacy_in(form)
    )


def _save(opened: OpenToolkit, form: Form, tool: Tool | None, shown: Form) -> Response:
    slug, note = _slug(opened, form, tool), _without_doubled_path(opened, form, shown)
    part = opened.written.get(tool.slug) if tool else None
    with opened.editing("tool.change" if tool else "tool.create", form, part) as edit:
        opened.forget_unread_source(edit)
        keys = own_keys(edit, tool) if tool else edit.tools.setdefault(slug, {})
        if form.required("description") != shown["description"]:
            keys["description"] = form["description"]
        if form["keywords"] != shown["keywords"]:
            keys["keywords"] = [phrase for part in form["keywords"].split(",") if (phrase := part.strip())]
        if source := _text_source(opened, tool):
            apply_edits(keys, _text_keys(shown, source) if tool else {}, _text_keys(form, source))
        elif not tool or shown["url"]:
            _set_request(opened, edit, keys, form, tool, shown)
        if form["effect"] != shown["effect"]:
            keys.pop("read_only", None)
            keys |= {"read_only": form["effect"] == "reads"} if form["effect"] else {}
        if form["timeout"] != shown["timeout"]:
            put(keys, "timeout", form.decimal("timeout"))
        apply_edits(keys, _keys_in(shown), _keys_in(form))
        if tool and slug != tool.slug:
            rename(opened, edit, tool.slug, slug)
            edit.also = partial(_move_set_aside, opened, tool.slug, slug)
        drop_if_idle(edit, slug)
    return opened.request.redirect(f"{opened.url}/tools/{slug}", edit.notice + note)


def _from_curl(opened: OpenToolkit, form: Form) -> tuple[list[str], list[str]]:
    """Fills the form. Gives the credentials that were left out of it, and notes on all else."""
    with blaming("curl"):
        parsed = parse_curl(form.required("curl"))
    for name, value in tool_form.request_fields(parsed).items():
        form.set(name, value)
    words = re.findall(r"[A-Za-z][A-Za-z0-9]+", re.sub(r"\{.*?\}", "", urlsplit(form["url"]).path))
    form.set("slug", form["slug"] or "_".join([form["method"], *words[-2:]]).lower())
    form.set("headers", tool_form.as_lines(parsed["headers"]))
    shared = {name.lower(): value for name, value in opened.toolkit.headers.items()}
    notes = [
        f"The toolkit has its own header {name}, which takes precedence. Change it under Authentication."
        for name, value in parsed["headers"].items()
        if shared.get(name.lower(), value) != value
    ]
    form.set("curl", "")  # it may hold a key
    credentials = [each.get("name") or f"{each['type']} authentication" for each in parsed["credentials"]]
    return credentials, parsed.get("notes", []) + notes


def _edit_page(opened: OpenToolkit, tool: Tool | None, defaults: Json) -> Response:
    request, credentials, notes = opened.request, list[str](), list[str]()
    if source := _text_source(opened, tool):
        written = opened.written[tool.slug] if tool else {}
        text = {
            "text": written.get(source.tool_key or ""),
            "parameters": tool_form.as_text(written.get("parameters")),
        }
        defaults = {name: value for name, value in defaults.items() if name != "url"} | text
    form = request.form(defaults)
    if request.posted:
        parameters = {"parameters": "parameters" if tool_form.is_text(form) else "rows", "timeout": "timeout"}
        with form.attempt(
            _FIELDS | parameters | _PHRASES | ({source.tool_key or "": "text"} if source else {})
        ):
            if form["do"] == "curl":
                credentials, notes = _from_curl(opened, form)
            elif form["do"] == "switch":
                tool_form.switch_mode(form)
            else:
                return _save(opened, form, tool, Form(defaults))
    return request.page(
        "tool_edit.html",
        opened=opened,
        tool=tool,
        form=form,
        rows=tool_form.rows_in(form),
        choices=tool_form,
        has_request="url" in defaults,
        source=source,
        credentials=credentials,
        notes=notes,
    )


@form_page("/toolkits/{kit}/new-tool")
def new_tool(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    opened.editable()
    return _edit_page(opened, None, tool_form.request_fields({}) | {SEEN: stamp(None)})


@form_page("/toolkits/{kit}/tools/{slug}/definition")
def edit_tool(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    tool = opened.tool(slug)
    if not (opened.can_edit or request.posted):
        return request.page("tool_definition.html", opened=opened, tool=tool)
    opened.editable()
    written, definition = opened.written.get(tool.slug), _request_of(opened, tool)
    effects = {True: "reads", False: "writes", None: ""}
    defaults = {
        "slug": tool.slug,
        "description": tool.description,
        "keywords": ", ".join(tool.keywords),
        "effect": effects[(written or {}).get("read_only")],
        "timeout": tool.timeout and f"{tool.timeout:g}",
        **{key: (written or {}).get(key) for key in FAILURE_KEYS},
        "headers": tool_form.as_lines(tool.api[ONLY_REQUEST].constant_headers) if definition else "",
        "bound": as_yaml(written["bound"]) if written and written.get("bound") else "",
        **rule_form.privacy_fields(written or {}),
        SEEN: stamp(written),
    }
    return _edit_page(opened, tool, defaults | (tool_form.request_fields(definition) if definition else {}))


@action("/toolkits/{kit}/tools/{slug}/delete")
def delete_tool(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    tool = opened.tool(slug)
    with opened.editing("tool.delete") as edit:
        remove(opened, edit, tool.slug)
        edit.also = partial(_move_set_aside, opened, tool.slug, None)
        edit.confirmed = request.confirmation(
            f"{tool.slug} will be deleted", "Delete", f"{opened.url}/tools/{tool.slug}/definition"
        )
    return request.redirect(opened.url, f"{tool.slug} is deleted. {edit.notice}")
