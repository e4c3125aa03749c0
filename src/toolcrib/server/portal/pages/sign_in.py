"""Signing in with a password, changing it, joining by a one-time link, and signing out."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.responses import Response

from toolcrib.app.sign_in import TooManyAttemptsError
from toolcrib.core.errors import AuthenticationError, NotFoundError
from toolcrib.core.inputs import user_name
from toolcrib.core.records import SHORTEST_PASSWORD
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError, blaming
from toolcrib.server.portal.request import PageRequest, local_path
from toolcrib.server.portal.routing import action, form_page, view


@contextmanager
def guessing(field: str, message: str | None = None) -> Iterator[None]:
    try:
        yield
    except TooManyAttemptsError as error:
        raise FieldError(WHOLE_FORM, str(error), 429) from None
    except AuthenticationError as error:
        raise FieldError(field, message or str(error)) from None


@view("/")
def home(request: PageRequest) -> Response:
    return request.redirect("/toolkits")


@form_page("/sign-in", "anyone")
def sign_in(request: PageRequest) -> Response:
    form, destination = request.form(), local_path(request.query("next", "/"))
    if request.person and not request.posted:
        return request.redirect(destination)
    if request.posted and not request.catalog.settings.sign_in_issuer:
        with form.attempt(), guessing("password"):
            typed = (form.required("name").lower(), form.raw("password"))
            request.cookie = request.app.sign_in.with_password(*typed, request.address, request.cookie)
            return request.redirect(destination)
    return request.page(
        "sign_in.html", form=form, destination=destination, has_admin=request.app.sign_in.has_admin()
    )


@form_page("/welcome/{token}", "anyone")
def join(request: PageRequest, token: str) -> Response:
    invited, form = request.app.sign_in.invited(token), request.form()
    if request.posted and not request.catalog.settings.sign_in_issuer:
        with form.attempt():
            with blaming("name"):
                name = invited or user_name(form.required("name"))
            with blaming("password"):
                request.cookie = request.app.sign_in.with_link(
                    token, name, form.raw("password"), request.cookie
                )
            return request.redirect(
                "/toolkits",
                "Your password is set. If you were signed in anywhere else, you are now signed out there.",
            )
    leaves = bool(request.catalog.settings.sign_in_issuer)
    return request.page(
        "welcome.html", leaves=leaves, form=form, name=invited, token=token, shortest=SHORTEST_PASSWORD
    )


@action("/sign-out")
def sign_out(request: PageRequest) -> Response:
    request.app.sign_in.sign_out(request.cookie)
    return request.redirect("/sign-in", "You are signed out.")


@form_page("/password")
def password(request: PageRequest) -> Response:
    form, clients = request.form({"end_clients": True}), len(request.app.consents.list(request.principal))
    if request.catalog.settings.sign_in_issuer:
        raise NotFoundError("You sign in through your company, so there is no password here.")
    if request.posted:
        with form.attempt():
            typed, ends = (form.raw("current"), form.raw("password")), bool(form["end_clients"])
            with blaming("password"), guessing("current", "The current password is wrong."):
                request.cookie = request.app.sign_in.change_password(
                    request.me.name, *typed, request.address, request.cookie, end_clients=ends
                )
            fate = f" Your MCP clients {'are signed out too' if ends else 'stay signed in'}." * bool(clients)
            return request.redirect(
                "/password", f"Your password is changed, and your other browsers are signed out.{fate}"
            )
    return request.page("password.html", form=form, shortest=SHORTEST_PASSWORD, clients=clients)
