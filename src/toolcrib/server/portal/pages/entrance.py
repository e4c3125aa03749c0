"""Signing in with a password, joining by a one-time link, and signing out."""

import time

from starlette.responses import Response

from toolcrib.auth.people import SHORTEST_PASSWORD, Person, hash_password, user_name
from toolcrib.core.errors import NotFoundError
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, blaming
from toolcrib.server.portal.routing import action, form_page, view
from toolcrib.server.portal.visit import Visit, local_path

# Wrong passwords in a quarter of an hour. The first is low, and lets no stranger lock a person out.
FROM_ONE_ADDRESS_FOR_ONE_NAME = 10
FOR_ONE_NAME = 100
FROM_ONE_ADDRESS = 200

SPENT_LINK = "This link has been used, or has expired. Ask an admin for a new one."


def admitted(visit: Visit, person: Person, destination: str) -> Response:
    visit.sign_in(visit.site.people.change(person.name, signed_in_at=time.time()))
    visit.audit("member.sign_in", person.name)
    return visit.redirect(local_path(destination))


def check_password(visit: Visit, name: str, password: str, field: str, message: str) -> Person:
    address = visit.request.client.host if visit.request.client else ""
    limits = {
        f"pair {address} {name}": FROM_ONE_ADDRESS_FOR_ONE_NAME,
        f"name {name}": FOR_ONE_NAME,
        f"address {address}": FROM_ONE_ADDRESS,
    }
    if not visit.site.sign_ins.attempt(limits):
        raise FieldError(WHOLE_FORM, "Too many wrong passwords. Try again in 15 minutes.", 429)
    if (person := visit.site.people.with_password(name, password)) is None:
        raise FieldError(field, message)
    visit.site.sign_ins.forgive(list(limits))
    return person


@view("/")
def home(visit: Visit) -> Response:
    return visit.redirect("/toolkits")


@form_page("/sign-in", "anyone")
def sign_in(visit: Visit) -> Response:
    form, destination = visit.form(), local_path(visit.query("next", "/"))
    if visit.person and not visit.posted:
        return visit.redirect(destination)
    if visit.posted and not visit.catalog.settings.sign_in_issuer:
        with form.attempt():
            name, message = form.required("name").lower(), "The user name or the password is wrong."
            return admitted(
                visit, check_password(visit, name, form.raw("password"), "password", message), destination
            )
    return visit.page(
        "sign_in.html", form=form, destination=destination, has_admin=bool(visit.site.people.admins())
    )


@form_page("/welcome/{token}", "anyone")
def join(visit: Visit, token: str) -> Response:
    if (holder := visit.site.sign_ins.invited(token)) is None:
        raise NotFoundError(SPENT_LINK)
    form = visit.form()
    if visit.posted and not visit.catalog.settings.sign_in_issuer:
        with form.attempt():
            with blaming("name"):
                name = holder.name or user_name(form.required("name"))
            with blaming("password"):
                password = hash_password(form.raw("password"))
            if (person := visit.site.sign_ins.accept(token, name, password=password)) is None:
                raise NotFoundError(SPENT_LINK)
            return admitted(visit, person, "/")
    leaves = bool(visit.catalog.settings.sign_in_issuer)
    return visit.page(
        "welcome.html", leaves=leaves, form=form, name=holder.name, token=token, shortest=SHORTEST_PASSWORD
    )


@action("/sign-out")
def sign_out(visit: Visit) -> Response:
    visit.site.sign_ins.end(visit.cookie)
    return visit.redirect("/sign-in", "You are signed out.")
