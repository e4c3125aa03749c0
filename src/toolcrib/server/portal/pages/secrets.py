"""Secrets. A value goes in, and no page shows it again."""

from starlette.responses import Response

from toolcrib.core.header_references import fitted_headers, stale_headers
from toolcrib.core.records import Secret
from toolcrib.core.tool import Json
from toolcrib.core.toolkit import Toolkit
from toolcrib.server.portal.editing import open_toolkit, put
from toolcrib.server.portal.finding import holds_words
from toolcrib.server.portal.forms import FieldError, Form
from toolcrib.server.portal.rendering import paged, reference
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.secret_form import edit_secret, kind_forms, kind_label, secret_in, stored_form

_NEW_KIND = "new_kind"


def _users(request: PageRequest, secret: Secret) -> list[Toolkit]:
    return [
        toolkit
        for toolkit in request.catalog.toolkits_of(request.me.name)
        if toolkit.secret_owner == secret.owner and secret.name in toolkit.secret_names
    ]


def _refit(request: PageRequest, toolkit: Toolkit, secret: Secret) -> str:
    """A new value may have other keys than those that a toolkit's headers name."""
    if toolkit.secret != secret.name or toolkit.per_user:
        return ""
    keys = request.app.secrets.keys_of(request.principal, secret)
    if not (stale := stale_headers(toolkit.headers, keys)):
        return ""
    opened = open_toolkit(request, reference(toolkit.owner, toolkit.slug))
    if not opened.can_edit:
        return (
            f"Change the header {stale[0]} of {toolkit.slug}, which uses a key that this secret does not "
            "have."
        )
    with opened.editing("toolkit.authenticate") as edit:
        put(edit.keys, "headers", fitted_headers(toolkit.headers, stale, keys))
    return f"The headers of {toolkit.slug} were updated to match the secret."


def _list_url(owner: str | None) -> str:
    return "/secrets?place=personal" if owner else "/secrets"


@view("/secrets")
def secrets(request: PageRequest) -> Response:
    seen = request.app.secrets.list(request.principal)
    owner, holds = request.owner(request.query("place")), holds_words(request.query("q"))
    page = paged([each for each in seen if each.owner == owner and holds(each.name)], request.query("page"))
    rows = [(secret, kind_label(secret.kind), _users(request, secret)) for secret in page.items]
    return request.page("secrets.html", page=page, rows=rows, owners=[secret.owner for secret in seen])


@form_page("/new/secret")
def new_secret(request: PageRequest) -> Response:
    is_personal = request.query("place") == "personal" or not request.me.is_admin
    form = request.form({"kind": "api-key", "secret_place": "personal" if is_personal else "organization"})
    if request.posted:
        with form.attempt():
            secret = secret_in(request, form).store(request)
            return request.redirect(_list_url(secret.owner), f"{secret.name} is stored, encrypted.")
    return request.page("secret.html", form=form, kinds=kind_forms(), secret=None)


def _changed(request: PageRequest, form: Form, secret: Secret, stored: Json | None) -> Secret:
    if form["kind"] == secret.kind and stored is not None:
        return edit_secret(request, form, secret, stored)
    typed = secret_in(request, form, secret)
    if form["kind"] != secret.kind and _users(request, secret) and not form[_NEW_KIND]:
        raise FieldError(_NEW_KIND, "This secret is in use. Tick this box to change its type.", 409)
    return typed.store(request)


@form_page("/secrets/{name}")
def change_secret(request: PageRequest, name: str) -> Response:
    owner, name = request.named(name)
    secret = request.app.secrets.changeable(request.principal, name, owner)
    settings, users = request.app.secrets.settings(request.principal, name, owner), _users(request, secret)
    form = request.form(stored_form(secret, settings.fields if settings else {}))
    if request.posted:
        with form.attempt():
            changed = _changed(request, form, secret, settings.fields if settings else None)
            if changed == secret:
                return request.redirect(_list_url(owner), "Nothing was changed.")
            notes = [_refit(request, toolkit, changed) for toolkit in users]
            return request.redirect(_list_url(owner), " ".join([f"{secret.name} is changed.", *notes]))
    values: Json = {"secret": secret, "settings": settings, "users": users}
    return request.page("secret.html", form=form, kinds=kind_forms(), **values)


@action("/secrets/{name}/delete")
def delete_secret(request: PageRequest, name: str) -> Response:
    owner, name = request.named(name)
    confirmed = request.confirmation(f"The secret {name} will be deleted", "Delete", _list_url(owner))
    request.app.secrets.delete(request.principal, name, owner, confirmed=confirmed)
    return request.redirect(_list_url(owner), f"{name} is deleted.")
