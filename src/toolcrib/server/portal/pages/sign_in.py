"""Signing in with a password, joining by a one-time link, and signing out."""

import time

from starlette.responses import Response

from toolcrib.core.errors import NotFoundError
from toolcrib.core.records import Person
from toolcrib.people.members import SHORTEST_PASSWORD, hash_password, user_name
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, blaming
from toolcrib.server.portal.request import PageRequest, local_path
from toolcrib.server.portal.routing import action, form_page, view

# Wrong passwords in a quarter of an hour. The first is low, and lets no stranger lock a person out.
FROM_ONE_ADDRESS_FOR_ONE_NAME = 10
FOR_ONE_NAME = 100
FROM_ONE_ADDRESS = 200

SPENT_LINK = "This link has been used, or has expired. Ask an admin for a new one."


def admitted(request: PageRequest, person: Person, destination: str) -> Response:
    request.sign_in(request.site.people.change(person.name, signed_in_at=time.time()))
    request.audit("member.sign_in", person.name)
    return request.redirect(local_path(destination))


def check_password(request: PageRequest, name: str, password: str, field: str, message: str) -> Person:
    address = request.raw.client.host if request.raw.client else ""
    limits = {
        f"pair {address} {name}": FROM_ONE_ADDRESS_FOR_ONE_NAME,
        f"name {name}": FOR_ONE_NAME,
        f"address {address}": FROM_ONE_ADDRESS,
    }
    if not request.site.sign_ins.attempt(limits):
        raise FieldError(WHOLE_FORM, "Too many wrong passwords. Try again in 15 minutes.", 429)
    if (person := request.site.people.with_password(name, password)) is None:
        raise FieldError(field, message)
    request.site.sign_ins.forgive(list(limits))
    return person


@view("/")
def home(request: PageRequest) -> Response:
    return request.redirect("/toolkits")


@form_page("/sign-in", "anyone")
def sign_in(request: PageRequest) -> Response:
    form, destination = request.form(), local_path(request.query("next", "/"))
    if request.person and not request.posted:
        return request.redirect(destination)
    if request.posted and not request.catalog.settings.sign_in_issuer:
        with form.attempt():
            name, message = form.required("name").lower(), "The user name or the password is wrong."
            return admitted(
                request, check_password(request, name, form.raw("password"), "password", message), destination
            )
    return request.page(
        "sign_in.html", form=form, destination=destination, has_admin=bool(request.site.people.admins())
    )


@form_page("/welcome/{token}", "anyone")
def join(request: PageRequest, token: str) -> Response:
    if (holder := request.site.sign_ins.invited(token)) is None:
        raise NotFoundError(SPENT_LINK)
    form = request.form()
    if request.posted and not request.catalog.settings.sign_in_issuer:
        with form.attempt():
            with blaming("name"):
                name = holder.name or user_name(form.required("name"))
            with blaming("password"):
                password = hash_password(form.raw("password"))
            if (person := request.site.sign_ins.accept(token, name, password=password)) is None:
                raise NotFoundError(SPENT_LINK)
            return admitted(request, person, "/")
    leaves = bool(request.catalog.settings.sign_in_issuer)
    return request.page(
        "welcome.html", leaves=leaves, form=form, name=holder.name, token=token, shortest=SHORTEST_PASSWORD
    )


@action("/sign-out")
def sign_out(request: PageRequest) -> Response:
    request.site.sign_ins.end(request.cookie)
    return request.redirect("/sign-in", "You are signed out.")
