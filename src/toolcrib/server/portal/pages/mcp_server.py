"""Taking a toolkit's tools from an MCP server."""

from starlette.responses import Response

from toolcrib.core.errors import CallError, DefinitionError, UsageError
from toolcrib.core.tool import Json
from toolcrib.publishing.mcp_import import read_portal_tools
from toolcrib.server.portal.editing import SEEN, Opened, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import counted
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page

_KEYS = ("mcp", "exclude")


def _part(opened: Opened) -> Json:
    return {key: opened.keys.get(key) for key in _KEYS}


def _store(opened: Opened, part: Json, form: Form | None = None) -> None:
    with opened.editing("toolkit.change", form, _part(opened)) as edit:
        for key, value in part.items():
            put(edit.keys, key, value)


def _read_tools(request: PageRequest, kit: str) -> Response:
    opened, catalog = open_toolkit(request, kit), request.catalog
    lister = request.runtime.lister(catalog.settings)
    saved = read_portal_tools(request.site.portal, lister, request.author, opened.toolkit, catalog)
    request.audit("toolkit.import", saved.id, {"version": saved.version})
    request.runtime.refresh()
    tools = counted(len(open_toolkit(request, kit).toolkit.tools), "tool")
    warnings = [warning.message for warning in saved.warnings]
    return request.redirect(opened.url, " ".join([f"{tools} ready, as version {saved.version}.", *warnings]))


def _save(opened: Opened, kit: str, form: Form) -> Response:
    request, server = opened.request, {"url": form.required("url")}
    put(server, "trust_hints", bool(form["trust_hints"]))
    _store(opened, {"mcp": server, "exclude": form.words("exclude")}, form)
    try:
        return _read_tools(request, kit)
    except (CallError, DefinitionError, UsageError) as error:
        # A slip must not break a toolkit that works. A new one keeps the URL, to be given a credential.
        if opened.toolkit.tools:
            _store(open_toolkit(request, kit), _part(opened))
        form.set(SEEN, stamp(_part(open_toolkit(request, kit))))
        raise FieldError("url", f"Its tools could not be read. {error}") from None


@form_page("/toolkits/{kit}/mcp")
def mcp_server(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    opened.editable()
    if opened.keys.get("openapi"):
        raise UsageError("This toolkit has an OpenAPI description. Create another for the MCP server.")
    left_out = "\n".join(opened.keys.get("exclude", ()))
    form = request.form(opened.keys.get("mcp", {}) | {"exclude": left_out, SEEN: stamp(_part(opened))})
    if request.posted:
        with form.attempt({"exclude": "exclude"}, otherwise="url"):
            return _save(opened, kit, form)
    return request.page("mcp_server.html", opened=opened, form=form)
