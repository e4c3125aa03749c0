"""Connecting one's own account in the portal, also by a link that only the person who was sent it can use."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from starlette.responses import Response

from toolcrib.core.account_values import account_variables
from toolcrib.core.auth_schemes import connect_fields, schemes_of, split_typed
from toolcrib.core.errors import ForbiddenError, NotFoundError
from toolcrib.core.form_fields import FormField
from toolcrib.core.principal import for_organization
from toolcrib.core.toolkit import Toolkit
from toolcrib.core.variables import VariableError
from toolcrib.policy.identity import need_admin
from toolcrib.server.connect import send_to_provider
from toolcrib.server.portal.editing import open_toolkit
from toolcrib.server.portal.forms import WHOLE_FORM, FieldError
from toolcrib.server.portal.rendering import url_of
from toolcrib.server.portal.request import PageRequest
from toolcrib.server.portal.routing import form_page
from toolcrib.server.signin.member_links import wanted_by


@contextmanager
def _blaming_variables(fields: list[FormField]) -> Iterator[None]:
    try:
        yield
    except VariableError as error:
        name = f"var.{error.name}"
        raise FieldError(
            name if any(field.name == name for field in fields) else WHOLE_FORM, str(error)
        ) from None


def _connect(request: PageRequest, toolkit: Toolkit) -> Response:
    """For the person, or for the organization where the toolkit has one account for all."""
    principal, back = request.principal, "/accounts"
    if not toolkit.per_user:
        if toolkit.owner or not (toolkit.uses_oauth or toolkit.takes_key or account_variables(toolkit)):
            raise NotFoundError(f"{toolkit.name} does not use a separate account for each person.")
        need_admin(principal, "connect an account for the organization")
        principal, back = for_organization(principal), f"{url_of(toolkit)}/authentication"
    if app := request.query("app"):  # from the gallery, whose next step is a first call
        back = f"/apps/{request.app.apps.get(app).name}/{url_of(toolkit).rpartition('/')[2]}"
    scheme = schemes_of(toolkit)[0]
    known = next((each.variables for each in request.app.accounts.own(principal, toolkit.id)), {})
    fields, form = connect_fields(toolkit, scheme), request.form({f"var.{n}": v for n, v in known.items()})
    if request.posted:
        with (
            form.attempt(otherwise=fields[-1].name if scheme != "OAUTH2" else ""),
            _blaming_variables(fields),
        ):
            for field in (field for field in fields if field.required):
                form.required(field.name)
            variables, typed = split_typed({field.name: form.raw(field.name) for field in fields})
            connect = partial(
                request.app.accounts.connect, principal, toolkit.id, variables=variables, replaces=True
            )
            if scheme != "OAUTH2":
                return request.redirect(
                    f"{back}?connected_account_id={connect(data={'val': typed}).account.id}"
                )

            def start(redirect_uri: str, browser: str) -> str | None:
                return connect(
                    redirect_uri=redirect_uri, browser=browser, callback_url=request.base_url + back
                ).provider_url

            return send_to_provider(request.base_url, start)
    return request.page(
        "connect.html", leaves=scheme == "OAUTH2", form=form, toolkit=toolkit, fields=fields, scheme=scheme
    )


@form_page("/toolkits/{kit}/connect")
def connect(request: PageRequest, kit: str) -> Response:
    return _connect(request, open_toolkit(request, kit).toolkit)


@form_page("/accounts/connect/{id}")
def connect_by_link(request: PageRequest, id: str) -> Response:
    wanted = wanted_by(request.app, id)
    if wanted is None or (toolkit := request.catalog.toolkits.get(wanted.toolkit)) is None:
        raise NotFoundError("This link has expired. Connect under Your account, or have the agent try again.")
    if wanted.person != request.me.name:
        raise ForbiddenError(
            f"This link was made for someone else, and you are signed in as {request.me.name}."
        )
    return _connect(request, toolkit)
