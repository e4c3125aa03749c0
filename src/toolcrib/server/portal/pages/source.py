"""Taking a toolkit's tools from a server that lists them, such as an MCP server."""

from starlette.responses import Response

from toolcrib.core.errors import CallError, DefinitionError, NotFoundError, UsageError
from toolcrib.core.form_fields import FormField
from toolcrib.core.tool import Json
from toolcrib.server.portal.editing import SEEN, OpenToolkit, open_toolkit, put, stamp, with_warnings
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import counted
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.sources.base import Source, listed_sources, source_in


def _fields(source: type[Source]) -> list[FormField]:
    return [
        FormField(
            key.title or name,
            key.description or "",
            "switch" if key.annotation is bool else "line",
            name=name,
        )
        for name, key in source.key_types()[source.toolkit_key or ""][0].model_fields.items()
        if name not in source.files_only
    ]


def _store(opened: OpenToolkit, part: Json, form: Form | None = None) -> None:
    with opened.editing("toolkit.change", form, {key: opened.keys.get(key) for key in part}) as edit:
        for key, value in part.items():
            put(edit.keys, key, value)


def _save(opened: OpenToolkit, kit: str, form: Form, earlier: Json, fields: list[FormField]) -> Response:
    request, first, (key, _) = opened.request, fields[0].name, earlier
    form.required(first)
    settings = {
        field.name: field.control == "switch" or form[field.name] for field in fields if form[field.name]
    }
    _store(opened, {key: settings, "exclude": form.words("exclude")}, form)
    try:
        saved = request.app.toolkits.read_tools(request.principal, opened.toolkit.id, "toolkit.import")
    except (CallError, DefinitionError, UsageError) as error:
        # A slip must not break a toolkit that works. A new one keeps the address, to be given a credential.
        if opened.toolkit.tools:
            _store(open_toolkit(request, kit), earlier)
        form.set(SEEN, stamp({key: open_toolkit(request, kit).keys.get(key) for key in earlier}))
        raise FieldError(first, f"Its tools could not be read. {error}") from None
    tools = counted(len(open_toolkit(request, kit).toolkit.tools), "tool")
    return request.redirect(opened.url, with_warnings(f"{tools} ready, as version {saved.version}.", saved))


@form_page("/toolkits/{kit}/{slug}")
def source_settings(request: PageRequest, kit: str, slug: str) -> Response:
    opened, source = open_toolkit(request, kit), listed_sources().get(slug)
    if source is None:
        raise NotFoundError("There is no page at this address.")
    opened.editable()
    if (present := source_in(opened.keys)[0]) not in (None, source):
        raise UsageError(f"This toolkit has {present and present.title}. Create another for {source.title}.")
    part, fields = (
        {key: opened.keys.get(key) for key in (source.toolkit_key or "", "exclude")},
        _fields(source),
    )
    form = request.form(
        (source_in(opened.keys)[1] or {}) | {"exclude": "\n".join(part["exclude"] or ()), SEEN: stamp(part)}
    )
    if request.posted:
        with form.attempt({"exclude": "exclude"}, otherwise=fields[0].name):
            return _save(opened, kit, form, part, fields)
    return request.page("source.html", opened=opened, form=form, source=source, fields=fields)
