"""Writing a tool by hand, and editing any tool of the portal."""

import re
from urllib.parse import urlsplit

from starlette.responses import Response

from toolcrib.core.addresses import origins_of
from toolcrib.core.tool import ONLY_REQUEST, SLUG, Json, Tool
from toolcrib.server.portal import tool_form
from toolcrib.server.portal.editing import SEEN, Edit, OpenToolkit, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page
from toolcrib.shaping.failures import FAILURE_KEYS
from toolcrib.sources.http.curl import parse_curl
from toolcrib.sources.http.written import request_keys
from toolcrib.workspace.servers import is_absolute

_REQUEST = ("api", "parameters", "request_body")
_FIELDS = {"api": "url"} | {key: key for key in ("slug", "request_body", "description", *FAILURE_KEYS)}
_PHRASES = {" already": "slug", "private address": "url"}


def own_keys(edit: Edit, tool: Tool) -> Json:
    """The tool's written keys. An imported one gets some, which extend it under its own slug."""
    keys: Json = edit.tools.setdefault(tool.slug, {"extends": tool.slug})
    return keys


def drop_if_idle(edit: Edit, slug: str) -> None:
    if edit.tools[slug].keys() <= {"extends", "toolkit"} and edit.tools[slug].get("extends") == slug:
        del edit.tools[slug]


def _leave_out(opened: OpenToolkit, edit: Edit, slug: str) -> None:
    """Where the slug is an imported tool's, the import stops offering it."""
    operations = [key for key, name in opened.editable().draft.slugs.items() if name == slug]
    for operation in operations:
        if operation in edit.keys.get("include", ()):
            edit.keys["include"].remove(operation)
        else:
            edit.keys.setdefault("exclude", []).append(operation)


def _request_of(opened: OpenToolkit, tool: Tool) -> Json | None:
    """None where the form cannot hold it: several requests, or none."""
    written = opened.written.get(tool.slug, {})
    if list(tool.api) != [ONLY_REQUEST]:
        return None
    is_whole = "api" in written and ("parameters" in written or not written.get("extends"))
    return written if is_whole else request_keys(tool, opened.toolkit.base_url)


def _allow_origin(opened: OpenToolkit, edit: Edit, line: str) -> None:
    """A full URL widens a toolkit that has no credential. One that has is widened only on purpose."""
    url, toolkit = line.partition(" ")[2], opened.toolkit
    if not is_absolute(url) and not toolkit.base_url and url.startswith("/"):
        raise FieldError("url", "Write the whole URL, or give the toolkit a base URL under Settings.")
    for origin in origins_of([url]):
        if origin in toolkit.origins and (
            origin in edit.keys.get("origins", ()) or edit.keys.get("base_url")
        ):
            continue
        if origin not in toolkit.origins and toolkit.origins and not toolkit.no_auth:
            message = f"The toolkit's credential would go to {origin}. To allow that, add it under Settings."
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
    taken = {name.lower() for name in [*opened.written, *(other.slug for other in opened.toolkit.tools)]}
    if slug.lower() in taken - {tool.slug.lower() if tool else ""}:
        raise FieldError("slug", f"This toolkit has a tool {slug} already.")
    return slug


def _save(opened: OpenToolkit, form: Form, tool: Tool | None, shown: Form) -> Response:
    slug, base_url = _slug(opened, form, tool), opened.toolkit.base_url
    part = opened.written.get(tool.slug) if tool else None
    with opened.editing("tool.change" if tool else "tool.create", form, part) as edit:
        keys = own_keys(edit, tool) if tool else edit.tools.setdefault(slug, {})
        if form.required("description") != shown["description"]:
            keys["description"] = form["description"]
        if not tool or shown["url"]:
            definition = tool_form.request_in(form, base_url)
            if not tool or definition != tool_form.request_in(shown, base_url):
                _allow_origin(opened, edit, definition["api"])
                for key in _REQUEST:
                    keys.pop(key, None)
                keys |= definition
        if form["effect"] != shown["effect"]:
            keys.pop("read_only", None)
            keys |= {"read_only": form["effect"] == "reads"} if form["effect"] else {}
        if form["constant_headers"]:
            edit.keys["headers"] = edit.keys.get("headers", {}) | form.pairs("constant_headers", ":")
        put(
            keys,
            "timeout",
            form.number("timeout") if form["timeout"] != shown["timeout"] else keys.get("timeout"),
        )
        for key in FAILURE_KEYS:
            if form[key] != shown[key]:
                put(keys, key, form[key])
        if tool and slug != tool.slug:
            edit.tools[slug] = edit.tools.pop(tool.slug)
            if slug.lower() != tool.slug.lower():
                _leave_out(opened, edit, tool.slug)
        drop_if_idle(edit, slug)
    return opened.request.redirect(f"{opened.url}/tools/{slug}", edit.notice)


def _from_curl(form: Form) -> tuple[list[str], list[str]]:
    """Fills the form. Gives the credentials that were left out of it, and notes on all else."""
    with blaming("curl"):
        parsed = parse_curl(form.required("curl"))
    for name, value in tool_form.request_fields(parsed).items():
        form.set(name, value)
    words = re.findall(r"[A-Za-z][A-Za-z0-9]+", re.sub(r"\{.*?\}", "", urlsplit(form["url"]).path))
    form.set("slug", form["slug"] or "_".join([form["method"], *words[-2:]]).lower())
    form.set("constant_headers", "\n".join(f"{name}: {value}" for name, value in parsed["headers"].items()))
    form.set("curl", "")  # it may hold a key
    credentials = [each.get("name") or f"{each['type']} authentication" for each in parsed["credentials"]]
    return credentials, parsed.get("notes", [])


def _edit_page(opened: OpenToolkit, tool: Tool | None, defaults: Json) -> Response:
    request, credentials, notes = opened.request, list[str](), list[str]()
    form = request.form(defaults)
    if request.posted:
        parameters = {"parameters": "parameters" if form["mode"] == "text" else "rows", "timeout": "timeout"}
        with form.attempt(_FIELDS | parameters | _PHRASES | {"headers": "constant_headers"}):
            if form["do"] != "curl":
                return _save(opened, form, tool, Form(defaults))
            credentials, notes = _from_curl(form)
    return request.page(
        "tool_edit.html",
        opened=opened,
        tool=tool,
        form=form,
        rows=tool_form.rows_in(form),
        choices=tool_form,
        has_request="url" in defaults,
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
        "effect": effects[(written or {}).get("read_only")],
        "timeout": tool.timeout and f"{tool.timeout:g}",
        **{key: (written or {}).get(key) for key in FAILURE_KEYS},
        SEEN: stamp(written),
    }
    return _edit_page(opened, tool, defaults | (tool_form.request_fields(definition) if definition else {}))


@action("/toolkits/{kit}/tools/{slug}/delete")
def delete_tool(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    tool = opened.tool(slug)
    with opened.editing("tool.delete") as edit:
        edit.tools.pop(tool.slug, None)
        _leave_out(opened, edit, tool.slug)
    return request.redirect(opened.url, f"{tool.slug} is deleted. {edit.notice}")
