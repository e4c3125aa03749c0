"""Secrets. A value goes in, and no page shows it again."""

from starlette.responses import Response

from toolcrib.auth.secrets import Secret
from toolcrib.core.errors import NotFoundError
from toolcrib.core.toolkit import Toolkit
from toolcrib.publishing.portal_trust import needs_admin
from toolcrib.server.portal.finding import holds_words
from toolcrib.server.portal.rendering import paged
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.secret_form import KINDS, kind_label, secret_in
from toolcrib.server.portal.visit import Visit


def visible_secrets(visit: Visit) -> list[Secret]:
    stored = visit.services.keeper.secrets
    return [*stored.list(), *stored.list(visit.me.name)]


def _users(visit: Visit, secret: Secret) -> list[Toolkit]:
    return [
        toolkit
        for toolkit in visit.catalog.toolkits.values()
        if toolkit.owner in (None, visit.me.name)
        and toolkit.secret_owner == secret.owner
        and secret.name in (toolkit.secret, toolkit.oauth)
    ]


def _list_url(owner: str | None) -> str:
    return "/secrets?place=personal" if owner else "/secrets"


def _changeable(visit: Visit, reference: str) -> Secret:
    owner, name = visit.named(reference)
    needs_admin(visit.author, None if owner else "change a secret of the organization")
    secret = visit.services.keeper.secrets.get(name, owner)
    if secret.toolkit:
        raise NotFoundError("That is a connected account, not a secret.")
    return secret


@view("/secrets")
def secrets(visit: Visit) -> Response:
    seen, owner, holds = (
        visible_secrets(visit),
        visit.owner(visit.query("place")),
        holds_words(visit.query("q")),
    )
    page = paged([each for each in seen if each.owner == owner and holds(each.name)], visit.query("page"))
    rows = [(secret, kind_label(secret.kind), _users(visit, secret)) for secret in page.items]
    return visit.page("secrets.html", page=page, rows=rows, owners=[secret.owner for secret in seen])


@form_page("/new/secret")
def new_secret(visit: Visit) -> Response:
    is_personal = visit.query("place") == "personal" or not visit.me.is_admin
    form = visit.form({"kind": "api-key", "secret_place": "personal" if is_personal else "organization"})
    if visit.posted:
        with form.attempt():
            secret = secret_in(visit, form).store(visit)
            return visit.redirect(_list_url(secret.owner), f"{secret.name} is stored, encrypted.")
    return visit.page("secret.html", form=form, kinds=KINDS, secret=None)


@form_page("/secrets/{name}")
def replace_secret(visit: Visit, name: str) -> Response:
    secret = _changeable(visit, name)
    form = visit.form({"kind": secret.kind})
    if visit.posted:
        with form.attempt():
            secret_in(visit, form, secret).store(visit)
            return visit.redirect(_list_url(secret.owner), f"{secret.name} has its new value.")
    return visit.page("secret.html", form=form, kinds=KINDS, secret=secret, users=_users(visit, secret))


@action("/secrets/{name}/delete")
def delete_secret(visit: Visit, name: str) -> Response:
    secret = _changeable(visit, name)
    visit.services.keeper.secrets.delete(secret.name, secret.owner)
    visit.audit("secret.delete", secret.title)
    return visit.redirect(_list_url(secret.owner), f"{secret.name} is deleted.")
