"""Taking a toolkit's tools from a schema, which its API gives or a person uploads."""

from starlette.responses import Response

from toolcrib.core.errors import CallError
from toolcrib.server.portal.editing import SEEN, OpenToolkit, open_toolkit, put, stamp
from toolcrib.server.portal.forms import FieldError, Form, blaming
from toolcrib.server.portal.rendering import counted, reference
from toolcrib.server.portal.request import CONFIRMED
from toolcrib.sources.base import Source

_UPLOAD = "schema upload"
_UPLOAD_SECONDS = 3600


def _uploaded(opened: OpenToolkit, source: type[Source], form: Form) -> bytes | None:
    """The page that reviews a change cannot send a file again, so it is kept until that is confirmed."""
    state, id = opened.request.app.door_state, f"{opened.toolkit.id} {opened.request.principal.name}"
    if form[CONFIRMED]:
        return state.get(_UPLOAD, id)
    state.delete(_UPLOAD, id)
    for name, given in form.files("file"):
        with blaming("file"):
            state.put(_UPLOAD, id, content := source.kept_form(given, name), _UPLOAD_SECONDS)
            return content
    return None


def _save(opened: OpenToolkit, source: type[Source], form: Form, part: object) -> Response:
    request, key, content = opened.request, source.toolkit_key or "", _uploaded(opened, source, form)
    try:
        with opened.editing("toolkit.import", form, part, relist=content is None) as edit:
            edit.keys |= {"base_url": form.required("base_url"), key: source.kept_file}
            put(edit.keys, "exclude", form.words("exclude"))
            if content is not None:
                edit.keep_file(source, content)
            if key in opened.keys:
                edit.confirmed = request.confirmation("The schema's current tools", "Publish", None)
    except CallError as error:
        raise FieldError("base_url", f"The schema could not be read. {error}") from None
    tools = counted(
        len(open_toolkit(request, reference(opened.toolkit.owner, opened.toolkit.slug)).toolkit.tools), "tool"
    )
    return request.redirect(opened.url, f"{tools} ready. {edit.notice}")


def schema_page(opened: OpenToolkit, source: type[Source]) -> Response:
    request, part = opened.request, {key: opened.keys.get(key) for key in ("base_url", "exclude")}
    form = request.form(
        {"base_url": part["base_url"], "exclude": "\n".join(part["exclude"] or ()), SEEN: stamp(part)}
    )
    if request.posted and form["do"] != "back":
        with form.attempt({"exclude": "exclude", "base_url": "base_url", "private address": "base_url"}):
            return _save(opened, source, form, part)
    return request.page("schema.html", opened=opened, form=form, source=source)
