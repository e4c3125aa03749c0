"""Taking a toolkit's tools from a server, such as an MCP server or a database."""

from typing import Any, get_origin

from starlette.responses import Response

from toolcrib.app.publishing import Saved
from toolcrib.core.errors import CallError, NotFoundError, UsageError
from toolcrib.core.form_fields import Control, FormField
from toolcrib.core.remedies import SIGN_IN_NEEDED, SignInNeededError
from toolcrib.core.tool import Json
from toolcrib.publishing.mcp_import import with_sign_in
from toolcrib.server.portal.editing import SEEN, OpenToolkit, open_toolkit, put, stamp, with_warnings
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import counted
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.portal.schema_form import schema_page
from toolcrib.sources.base import Source, server_sources, source_in
from toolcrib.workspace.locations import nested_model


def _fields(source: type[Source]) -> list[FormField]:
    model = nested_model(source.key_types()[source.toolkit_key or ""][0])
    controls: dict[Any, Control] = {bool: "switch", int: "number", float: "number", list: "words"}
    return [
        FormField(
            key.title or name,
            (key.description or "")
            + (f" Defaults to {key.default:,g}." if type(key.default) in (int, float) else ""),
            controls.get(get_origin(key.annotation) or key.annotation, "line"),
            name=name,
        )
        for name, key in (model.model_fields.items() if model else ())
        if name not in source.files_only
    ]


def _typed(form: Form, field: FormField) -> Any:
    if field.control in ("words", "number"):
        return form.words(field.name) if field.control == "words" else form.decimal(field.name)
    return field.control == "switch" or form[field.name]


def _shown(value: Any) -> Any:
    return " ".join(value) if isinstance(value, list) else f"{value:g}" if isinstance(value, float) else value


def _save(opened: OpenToolkit, kit: str, form: Form, earlier: Json, fields: list[FormField]) -> Response:
    request, first, (key, _) = opened.request, fields[0].name, earlier
    form.required(first)
    settings = {field.name: _typed(form, field) for field in fields if form[field.name]}
    is_again = key in opened.keys and not opened.unread_source

    def store(*, relist: bool, signs_in: bool = False) -> Saved:
        with opened.editing(
            "toolkit.import" if relist else "toolkit.change", form, earlier, relist=relist
        ) as edit:
            opened.forget_unread_source(edit)
            edit.keys[key] = settings
            if signs_in and not edit.keys.get("oauth"):
                edit.keys |= with_sign_in(edit.keys, is_personal=opened.toolkit.owner is not None)
            put(edit.keys, "exclude", form.words("exclude"))
            if is_again:
                edit.confirmed = request.confirmation("The server's current tools", "Publish", None)
        return edit.saved

    try:
        saved = store(relist=True)
    except SignInNeededError:
        was_signing_in = opened.toolkit.uses_oauth and opened.keys.get(key, {}).get("url") == settings.get(
            "url"
        )
        if not was_signing_in:
            store(relist=False, signs_in=True)
        return request.redirect(f"{opened.url}/authentication", SIGN_IN_NEEDED)
    except CallError as error:
        # A slip must not break a toolkit that works. A new one keeps the address, to be given a credential.
        if not (is_again or opened.toolkit.tools):
            store(relist=False)
            form.set(SEEN, stamp({name: open_toolkit(request, kit).keys.get(name) for name in earlier}))
        raise FieldError(first, f"The server's tools could not be read. {error}") from None
    tools = counted(len(open_toolkit(request, kit).toolkit.tools), "tool")
    return request.redirect(opened.url, with_warnings(f"{tools} ready, as version {saved.version}.", saved))


@form_page("/toolkits/{kit}/{slug}")
def source_settings(request: PageRequest, kit: str, slug: str) -> Response:
    opened, source = open_toolkit(request, kit), server_sources().get(slug)
    if source is None:
        raise NotFoundError("There is no page at this address.")
    opened.editable()
    if (present := source_in(opened.keys)[0]) not in (None, source) and not opened.unread_source:
        raise UsageError(
            f"This toolkit already has {present and present.title}. Create another toolkit for {source.title}."
        )
    if source.kept_file:
        return schema_page(opened, source)
    part, fields = (
        {key: opened.keys.get(key) for key in (source.toolkit_key or "", "exclude")},
        _fields(source),
    )
    # A new database starts with its exploration tools, as it does with `import`.
    settings = opened.keys.get(source.toolkit_key or "") or {"explore": True}
    form = request.form(
        {name: _shown(value) for name, value in settings.items()}
        | {"exclude": "\n".join(part["exclude"] or ()), SEEN: stamp(part)}
    )
    if request.posted and form["do"] != "back":
        with form.attempt({"exclude": "exclude"}, otherwise=fields[0].name):
            return _save(opened, kit, form, part, fields)
    return request.page("source.html", opened=opened, form=form, source=source, fields=fields)
