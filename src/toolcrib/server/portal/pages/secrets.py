"""Secrets. A value goes in, and no page shows it again."""

from starlette.responses import Response

from toolcrib.core.errors import NotFoundError
from toolcrib.core.records import Secret
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.finding import holds_words
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.secret_form import KINDS, kind_label, secret_in


def visible_secrets(request: PageRequest) -> list[Secret]:
    stored = request.services.keeper.secrets
    return [*stored.list(), *stored.list(request.me.name)]


def _users(request: PageRequest, secret: Secret) -> list[Toolkit]:
    return [
        toolkit
        for toolkit in request.catalog.toolkits.values()
        if toolkit.owner in (None, request.me.name)
        and toolkit.secret_owner == secret.owner
        and secret.name in (toolkit.secret, toolkit.oauth)
    ]


def _list_url(owner: str | None) -> str:
    return "/secrets?place=personal" if owner else "/secrets"


def _changeable(request: PageRequest, reference: str) -> Secret:
    owner, name = request.named(reference)
    needs_admin(request.author, None if owner else "change a secret of the organization")
    secret = request.services.keeper.secrets.get(name, owner)
    if secret.toolkit:
        raise NotFoundError("That is a connected account, not a secret.")
    return secret


@view("/secrets")
def secrets(request: PageRequest) -> Response:
    seen, owner, holds = (
        visible_secrets(request),
        request.owner(request.query("place")),
        holds_words(request.query("q")),
    )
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
    return request.page("secret.html", form=form, kinds=KINDS, secret=None)


@form_page("/secrets/{name}")
def replace_secret(request: PageRequest, name: str) -> Response:
    secret = _changeable(request, name)
    form = request.form({"kind": secret.kind})
    if request.posted:
        with form.attempt():
            secret_in(request, form, secret).store(request)
            return request.redirect(_list_url(secret.owner), f"{secret.name} has its new value.")
    return request.page("secret.html", form=form, kinds=KINDS, secret=secret, users=_users(request, secret))


@action("/secrets/{name}/delete")
def delete_secret(request: PageRequest, name: str) -> Response:
    secret = _changeable(request, name)
    request.services.keeper.secrets.delete(secret.name, secret.owner)
    request.audit("secret.delete", secret.title)
    return request.redirect(_list_url(secret.owner), f"{secret.name} is deleted.")
