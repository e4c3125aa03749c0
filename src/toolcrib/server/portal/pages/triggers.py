"""A toolkit's triggers: defining, testing and enabling one. And the triggers that are enabled."""

from copy import deepcopy

from starlette.responses import Response

from toolcrib.core.errors import CallError, NotFoundError, UsageError
from toolcrib.core.events import EnabledTrigger
from toolcrib.core.principal import for_organization
from toolcrib.core.tool import Json, Tool
from toolcrib.core.trigger import Trigger
from toolcrib.policy.events import definition_of
from toolcrib.server.portal.arguments import arguments_in, arguments_of, as_fields, is_open
from toolcrib.server.portal.editing import SEEN, OpenToolkit, apply_edits, open_toolkit, stamp
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import as_json, paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.workspace.writing import as_yaml

_TEXTS = ("description", "when")
_DOCUMENTS = ("parameters", "mapping", "sample")
_SOURCES = ("webhook", "poll")
_FIELDS = {key: key for key in (*_TEXTS, *_DOCUMENTS, *_SOURCES)} | {
    "'s slug": "slug",
    " already": "slug",
}
_EXAMPLES = {"webhook": "verify: github\n", "poll": "tool: \nevery: 5m\nid: id\n"}


def _trigger(opened: OpenToolkit, slug: str) -> Trigger:
    for trigger in opened.toolkit.triggers:
        if trigger.slug.lower() == slug.lower():
            return trigger
    raise NotFoundError(f"The toolkit {opened.toolkit.slug} has no trigger {slug[:80]!r}.")


def _written(opened: OpenToolkit) -> Json:
    triggers: Json = deepcopy(opened.editable().draft.file.get("triggers", {}))
    return triggers


@view("/toolkits/{kit}/triggers")
def toolkit_triggers(request: PageRequest, kit: str) -> Response:
    opened = open_toolkit(request, kit)
    pairs = [(opened.toolkit, trigger) for trigger in opened.toolkit.triggers]
    return request.page("toolkit_triggers.html", opened=opened, pairs=pairs)


def _fields_of(slug: str, keys: Json) -> Json:
    documents = {
        key: as_yaml(keys[key]).removesuffix("...\n") for key in (*_DOCUMENTS, *_SOURCES) if keys.get(key)
    }
    kind = next((kind for kind in _SOURCES if keys.get(kind)), "" if keys else "webhook")
    return {"slug": slug, "kind": kind, **{key: keys.get(key) for key in _TEXTS}, **_EXAMPLES, **documents}


def _keys_in(form: Form) -> Json:
    keys = {key: form[key] for key in _TEXTS} | {key: form.document(key) for key in _DOCUMENTS}
    return keys | {key: form.document(key) if form["kind"] == key else None for key in _SOURCES}


def _editor(request: PageRequest, opened: OpenToolkit, slug: str) -> Response:
    """With no `slug`, of a new one."""
    triggers = _written(opened)
    stored = triggers.get(slug, {})
    shown = _fields_of(slug, stored)
    form = request.form(shown | {SEEN: stamp(stored)})
    if request.posted and form["do"] != "back":
        with form.attempt(_FIELDS):
            new, keys = form.required("slug"), dict(stored)
            if new.lower() != slug.lower() and new.lower() in map(str.lower, triggers):
                raise FieldError("slug", "This toolkit already has a trigger with that slug.")
            apply_edits(keys, _keys_in(Form(shown)) if stored else {}, _keys_in(form))
            with opened.editing("toolkit.change", form, stored) as edit:
                edit.triggers = {name: each for name, each in triggers.items() if name != slug} | {new: keys}
                if slug and new.lower() != slug.lower():
                    edit.confirmed = request.confirmation(f"Rename {slug}", "Rename", None)
            return request.redirect(f"{opened.url}/triggers/{new}", edit.notice)
    return request.page("trigger_edit.html", opened=opened, form=form, slug=slug)


@form_page("/toolkits/{kit}/new-trigger")
def new_trigger(request: PageRequest, kit: str) -> Response:
    return _editor(request, open_toolkit(request, kit), "")


@form_page("/toolkits/{kit}/triggers/{slug}/definition")
def edit_trigger(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    return _editor(request, opened, _trigger(opened, slug).slug)


@action("/toolkits/{kit}/triggers/{slug}/delete")
def delete_trigger(request: PageRequest, kit: str, slug: str) -> Response:
    opened = open_toolkit(request, kit)
    slug = _trigger(opened, slug).slug
    with opened.editing("toolkit.change") as edit:
        edit.triggers = {name: keys for name, keys in _written(opened).items() if name != slug}
        edit.confirmed = request.confirmation(f"Delete {slug}", "Delete", f"{opened.url}/triggers/{slug}")
    return request.redirect(f"{opened.url}/triggers", edit.notice)


def _enabled_page(request: PageRequest, one: EnabledTrigger) -> Response:
    """A secret is shown on this page alone, and never put into an address or a cookie."""
    if one.secret:
        return request.page("trigger_secret.html", one=one, url=request.base_url + (one.path or ""))
    return request.redirect("/triggers", f"{one.trigger} is enabled. {one.error or ''}")


@form_page("/toolkits/{kit}/triggers/{slug}")
def try_trigger(request: PageRequest, kit: str, slug: str) -> Response:
    opened, triggers, outcome = open_toolkit(request, kit), request.app.triggers, None
    trigger = _trigger(opened, slug)
    asking = Tool(slug=trigger.slug, input_parameters=trigger.input_parameters)
    headers = "\n".join(f"{name}: {value}" for name, value in trigger.sample_headers.items())
    sample = "" if trigger.sample is None else as_json(trigger.sample)
    form = request.form(
        {"payload": sample, "headers": headers, "whose": "own"} | as_fields(trigger.args_fixture)
    )
    if request.posted:
        with form.attempt():
            arguments, me = arguments_in(form, asking), request.principal
            if form["do"] == "enable":
                principal = for_organization(me) if form["whose"] == "organization" else me
                enabling = triggers.enable(
                    principal,
                    trigger.slug,
                    arguments,
                    secret=form["secret"] or None,
                    base_url=request.public_url,
                )
                return _enabled_page(request, request.wait(enabling))
            form.required("payload")
            outcome = triggers.test(
                me, trigger.slug, form.document("payload"), arguments, form.pairs("headers", ":")
            )
    values: Json = {"arguments": arguments_of(asking), "is_open": is_open(asking), "outcome": outcome}
    return request.page("trigger.html", opened=opened, trigger=trigger, form=form, **values)


@view("/triggers")
def enabled_triggers(request: PageRequest) -> Response:
    found = sorted(
        request.app.triggers.list(request.principal),
        key=lambda one: (one.status != "failing", -one.created_at),
    )
    page = paged(found, request.query("page"))
    homes = {one.id: pair[0] for one in page.items if (pair := definition_of(one, request.catalog))}
    return request.page(
        "triggers.html", page=page, homes=homes, defined=request.app.triggers.definitions(request.principal)
    )


@action("/triggers/{id}")
def switch_trigger(request: PageRequest, id: str) -> Response:
    triggers, wish = request.app.triggers, request.form()["do"]
    triggers.get(request.principal, id)
    if wish == "enable":
        try:
            return _enabled_page(
                request, request.wait(triggers.enable_again(request.principal, id, request.public_url))
            )
        except CallError as error:
            raise UsageError(str(error)) from None
    if wish not in ("disable", "delete"):
        raise UsageError("A trigger has no such action.")
    one = request.wait((triggers.delete if wish == "delete" else triggers.disable)(request.principal, id))
    return request.redirect("/triggers", f"{one.trigger} is {wish}d. {one.error or ''}")
